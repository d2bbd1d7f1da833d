"""An editor for the tests and benchmarks: pygls' client, talking to the real command over its standard streams."""

import asyncio
import sys
from collections import defaultdict
from contextlib import contextmanager
from itertools import count

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.protocol import default_converter

PATIENCE = 60
MODERN = {
    "workspace": {"workspaceEdit": {"documentChanges": True}},
    "textDocument": {
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "codeAction": {"resolveSupport": {"properties": ["edit"]}},
    },
}


def span(line, character, end_line, end_character):
    return types.Range(types.Position(line, character), types.Position(end_line, end_character))


class Editor:
    def __init__(self):
        self.loop = asyncio.new_event_loop()
        self.client = LanguageClient("editor", "1")
        self.shown, self.published, self.versions = [], defaultdict(asyncio.Queue), {}
        self._numbers = count()
        self.client.feature(types.WINDOW_SHOW_MESSAGE)(lambda params: self.shown.append(params.message))
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self.published[params.uri].put_nowait(params)
        )

    def wait(self, awaitable):
        return self.loop.run_until_complete(asyncio.wait_for(awaitable, PATIENCE))

    def request(self, method, params):
        return self.wait(asyncio.wrap_future(self.client.protocol.send_request(method, params), loop=self.loop))

    def notify(self, method, params):
        async def send():
            self.client.protocol.notify(method, params)

        self.wait(send())

    def open(self, text):
        uri = f"file:///models/a%20file-{next(self._numbers)}"
        self.versions[uri] = 1
        item = types.TextDocumentItem(uri, "svm", 1, text)
        self.notify(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams(item))
        return uri

    def change(self, uri, *edits):
        """Each edit is a range, or None for the whole, and its new text."""
        self.versions[uri] += 1
        changes = [
            types.TextDocumentContentChangePartial(where, new)
            if where
            else types.TextDocumentContentChangeWholeDocument(new)
            for where, new in edits
        ]
        file = types.VersionedTextDocumentIdentifier(self.versions[uri], uri)
        self.notify(types.TEXT_DOCUMENT_DID_CHANGE, types.DidChangeTextDocumentParams(file, changes))

    def diagnostics(self, uri):
        """Those of the latest version, once they come."""
        while (found := self.wait(self.published[uri].get())).version != self.versions[uri]:
            pass
        return list(found.diagnostics)

    def hover(self, uri, line, character):
        params = types.HoverParams(types.TextDocumentIdentifier(uri), types.Position(line, character))
        return self.request(types.TEXT_DOCUMENT_HOVER, params)

    def symbols(self, uri):
        params = types.DocumentSymbolParams(types.TextDocumentIdentifier(uri))
        return self.request(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, params)

    def actions(self, uri, where, only=None):
        params = types.CodeActionParams(types.TextDocumentIdentifier(uri), where, types.CodeActionContext([], only))
        return list(self.request(types.TEXT_DOCUMENT_CODE_ACTION, params))

    def apply(self, uri, action):
        assert action.edit or self.capabilities.code_action_provider.resolve_provider
        edit = action.edit or self.request(types.CODE_ACTION_RESOLVE, action).edit
        if edit.document_changes:
            assert edit.document_changes[0].text_document.version == self.versions[uri]
        edits = edit.document_changes[0].edits if edit.document_changes else edit.changes[uri]
        self.change(uri, *((one.range, one.new_text) for one in reversed(edits)))
        return edits


@contextmanager
def editing(*arguments, capabilities=MODERN, options=None, root=None):
    """A running server. It must leave when told to, with status 0 and nothing on standard error."""
    editor = Editor()
    editor.wait(editor.client.start_io(sys.executable, "-m", "ovoparse", "lsp", *map(str, arguments)))
    process = editor.client._server
    try:
        can = default_converter().structure(capabilities, types.ClientCapabilities)
        params = types.InitializeParams(can, initialization_options=options, root_uri=root and root.as_uri())
        editor.capabilities = editor.request(types.INITIALIZE, params).capabilities
        editor.notify(types.INITIALIZED, types.InitializedParams())
        yield editor
        editor.request(types.SHUTDOWN, None)
        editor.notify(types.EXIT, None)
        assert (editor.wait(process.stderr.read()), editor.wait(process.wait())) == (b"", 0)
    finally:
        if process.returncode is None:
            process.kill()
        editor.wait(editor.client.stop())
        editor.loop.close()
