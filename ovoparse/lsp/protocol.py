"""Where pygls' protocol is changed: the texts are ours, and a malformed request gets its answer."""

from collections.abc import Generator
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.protocol import LanguageServerProtocol, lsp_method

_Steps = Generator[Any, Any, None]
"""pygls runs a built-in method as a generator, which yields each handler to call, with its arguments."""


def content_modified() -> JsonRpcException:
    """The answer to a request about a text that has changed since. Editors drop it in silence, or ask again."""
    return JsonRpcException("the text has changed", types.LSPErrorCodes.ContentModified)


class Protocol(LanguageServerProtocol):
    """Passes the changes of a text straight to our handlers, without keeping pygls' own copy of it.

    That copy breaks lines at form feeds and U+2028, and is rebuilt line by line at each edit.
    """

    def _passed_on(self, method: str, params: object) -> _Steps:
        yield self.fm.features[method], (params,), None

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: object) -> _Steps:
        yield from self._passed_on(types.TEXT_DOCUMENT_DID_OPEN, params)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: object) -> _Steps:
        yield from self._passed_on(types.TEXT_DOCUMENT_DID_CHANGE, params)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: object) -> _Steps:
        yield from self._passed_on(types.TEXT_DOCUMENT_DID_CLOSE, params)

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls drops a request whose parameters do not fit, which would leave the editor waiting."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            error = JsonRpcInvalidParams(f"the parameters of {data.get('method')} are malformed")
            is_request = "method" in data and isinstance(data.get("id"), int | str)
            if is_request:
                self._send_response(data["id"], error=error.to_response_error())
            raise error from None

    @property
    def was_shut_down(self) -> bool:
        return self._shutdown
