"""The server: keeps the open files, and answers from one worker thread so that reading edits never waits."""

import asyncio
import logging
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout, suppress
from importlib.metadata import version
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from ovoparse.lsp import messages
from ovoparse.lsp.analysis import Analysis
from ovoparse.lsp.meaning import meaning_at
from ovoparse.lsp.outline import outline
from ovoparse.lsp.protocol import Protocol
from ovoparse.lsp.revision import Revision, Stale
from ovoparse.lsp.settings import Settings, with_initialization
from ovoparse.lsp.text import Text, to_bytes

Result = TypeVar("Result")

FIX_ALL = "source.fixAll.ovoparse"


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self, settings: Settings) -> None:
        super().__init__(messages.NAME, version("ovoparse"), protocol_cls=Protocol)
        self.settings = settings
        self.revisions: dict[str, Revision] = {}
        self._worker = ThreadPoolExecutor(1)
        self._checks: set[asyncio.Task[None]] = set()

    def client_has(self, capability: str) -> Any:
        found: Any = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    def revise(self, uri: str, version: int, text: Text) -> None:
        self.forget(uri)
        self.revisions[uri] = revision = Revision(uri, version, text, self.settings)
        check = asyncio.create_task(self._publish(revision))
        self._checks.add(check)
        check.add_done_callback(self._checks.discard)

    def forget(self, uri: str) -> None:
        if old := self.revisions.pop(uri, None):
            old.is_stale = True

    async def _work(
        self, revision: Revision, question: Callable[[Analysis], Result], otherwise: Callable[[str], Result]
    ) -> Result:
        result = await asyncio.wrap_future(self._worker.submit(revision.answer, question, otherwise))
        if revision.is_stale:
            raise Stale
        return result

    async def _publish(self, revision: Revision) -> None:
        uri = revision.uri
        with suppress(Stale):
            found = await self._work(
                revision,
                lambda analysis: [messages.diagnostic(analysis, found, uri) for found in analysis.diagnostics],
                lambda reason: [messages.failure(reason)],
            )
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, revision.version))

    async def ask(self, uri: str, question: Callable[[Analysis], Result]) -> Result | None:
        """The answer for the file as it is now. None if it is not open, or cannot be checked."""
        if uri not in self.revisions:
            return None
        try:
            return await self._work(self.revisions[uri], question, lambda _reason: None)
        except Stale:
            raise _modified() from None

    def version_for_edits(self, uri: str) -> int | None:
        is_wanted = uri in self.revisions and self.client_has("workspace.workspace_edit.document_changes")
        return self.revisions[uri].version if is_wanted else None


def _modified() -> JsonRpcException:
    return JsonRpcException("the text has changed", types.LSPErrorCodes.ContentModified)


def _initialize(ls: Server, params: types.InitializeParams) -> None:
    ls.settings, complaints = with_initialization(ls.settings, params.initialization_options, ls.workspace.root_path)
    for complaint in complaints:
        ls.window_show_message(types.ShowMessageParams(types.MessageType.Warning, f"{messages.NAME}: {complaint}"))


def _opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    file, encoding = params.text_document, types.PositionEncodingKind(ls.workspace.position_encoding).value
    ls.revise(file.uri, file.version, Text.of(to_bytes(file.text), encoding))


def _changed(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    if (old := ls.revisions.get(params.text_document.uri)) is None:
        return
    text = old.text
    for change in params.content_changes:
        start, end = 0, len(text.data)
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = sorted(text.offset(at.line, at.character) for at in (change.range.start, change.range.end))
        text = text.edited(start, end, to_bytes(change.text))
    ls.revise(old.uri, params.text_document.version, text)


def _saved(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    """The grammar may have changed since the last edit."""
    if ls.settings.options.get("grammar") and (old := ls.revisions.get(params.text_document.uri)):
        ls.revise(old.uri, old.version, old.text)


def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.forget(params.text_document.uri)
    ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))


async def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    as_markdown = types.MarkupKind.Markdown in (ls.client_has("text_document.hover.content_format") or ())

    def question(analysis: Analysis) -> types.Hover | None:
        offset = analysis.text.offset(params.position.line, params.position.character)
        meaning = meaning_at(analysis.survey, offset) if analysis.survey else None
        return messages.hover(analysis.text, meaning, as_markdown) if meaning else None

    return await ls.ask(params.text_document.uri, question)


async def _symbols(ls: Server, params: types.DocumentSymbolParams) -> types.DocumentSymbolResult:
    uri = params.text_document.uri
    nests = ls.client_has("text_document.document_symbol.hierarchical_document_symbol_support")

    def question(analysis: Analysis) -> types.DocumentSymbolResult:
        text, parts = analysis.text, outline(analysis.survey) if analysis.survey else []
        return messages.symbols(text, parts) if nests else list(messages.flat_symbols(text, parts, uri))

    return await ls.ask(uri, question)


async def _actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction] | None:
    uri, only = params.text_document.uri, params.context.only
    if uri not in ls.revisions:
        return None
    version, data = ls.version_for_edits(uri), {"uri": uri, "version": ls.revisions[uri].version}
    # Editors ask at each move of the cursor, and repairing a whole file takes several readings.
    is_lazy = not only and "edit" in (ls.client_has("text_document.code_action.resolve_support.properties") or ())

    def is_wanted(kind: str) -> bool:
        return not only or any(f"{kind}.".startswith(f"{getattr(asked, 'value', asked)}.") for asked in only)

    def question(analysis: Analysis) -> list[types.CodeAction]:
        found = list(messages.quick_fixes(analysis, params.range, uri, version)) if is_wanted("quickfix") else []
        if is_wanted(FIX_ALL) and analysis.has_safe_fixes:
            edit = None if is_lazy else messages.workspace_edit(analysis.text, analysis.all_repairs, uri, version)
            found.append(types.CodeAction("Make all safe fixes", FIX_ALL, edit=edit, data=data))
        return found

    return await ls.ask(uri, question)


async def _resolve(ls: Server, action: types.CodeAction) -> types.CodeAction:
    if action.edit or not isinstance(action.data, dict):
        return action
    uri = str(action.data.get("uri"))
    if uri not in ls.revisions or ls.revisions[uri].version != action.data.get("version"):
        raise _modified()
    version = ls.version_for_edits(uri)
    action.edit = await ls.ask(uri, lambda found: messages.workspace_edit(found.text, found.all_repairs, uri, version))
    return action


def serve(settings: Settings) -> int:
    """Serve on standard input and output until the editor leaves. Gives the exit status."""
    # pygls logs a traceback for each bad message, which the editor is told of anyway.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = Server(settings)
    server.feature(types.INITIALIZE)(_initialize)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_opened)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_changed)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(_saved)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)(_symbols)
    offered = types.CodeActionOptions(["quickfix", FIX_ALL], resolve_provider=True)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, offered)(_actions)
    server.feature(types.CODE_ACTION_RESOLVE)(_resolve)
    # pygls closes the stream that it is given, and what a plug-in prints must stay out of it.
    with open(sys.stdout.fileno(), "wb", closefd=False) as wire, redirect_stdout(sys.stderr):
        server.start_io(stdout=wire)
    for uri in list(server.revisions):
        server.forget(uri)
    return int(not server.protocol.was_shut_down)
