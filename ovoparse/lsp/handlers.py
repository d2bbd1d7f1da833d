"""What the server does for each of the editor's messages. pygls gives itself to a first parameter named `ls`."""

from collections.abc import Sequence

from lsprotocol import types

from ovoparse.lsp import messages
from ovoparse.lsp.analysis import Analysis
from ovoparse.lsp.meaning import meaning_at
from ovoparse.lsp.outline import outline
from ovoparse.lsp.protocol import content_modified
from ovoparse.lsp.session import EditorSession
from ovoparse.lsp.settings import with_initialization
from ovoparse.lsp.text import Text, to_bytes

QUICK_FIX = "quickfix"
FIX_ALL = "source.fixAll.ovoparse"


def register(server: EditorSession) -> None:
    server.feature(types.INITIALIZE)(_initialize)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_opened)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_changed)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(_saved)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)(_symbols)
    offered = types.CodeActionOptions([QUICK_FIX, FIX_ALL], resolve_provider=True)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, offered)(_code_actions)
    server.feature(types.CODE_ACTION_RESOLVE)(_resolve_code_action)


def _initialize(ls: EditorSession, params: types.InitializeParams) -> None:
    ls.settings, complaints = with_initialization(ls.settings, params.initialization_options, ls.workspace.root_path)
    for complaint in complaints:
        ls.window_show_message(types.ShowMessageParams(types.MessageType.Warning, f"{messages.NAME}: {complaint}"))


def _opened(ls: EditorSession, params: types.DidOpenTextDocumentParams) -> None:
    file = params.text_document
    encoding = types.PositionEncodingKind(ls.workspace.position_encoding).value
    ls.revise(file.uri, file.version, Text.of(to_bytes(file.text), encoding))


def _changed(ls: EditorSession, params: types.DidChangeTextDocumentParams) -> None:
    old = ls.revisions.get(params.text_document.uri)
    if old is None:
        return
    text = old.text
    # Each change's positions are in the text that the one before it left.
    for change in params.content_changes:
        start, end = 0, len(text.data)
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = sorted(text.offset(at.line, at.character) for at in (change.range.start, change.range.end))
        text = text.edited(start, end, to_bytes(change.text))
    ls.revise(old.uri, params.text_document.version, text)


def _saved(ls: EditorSession, params: types.DidSaveTextDocumentParams) -> None:
    """The grammar may have changed since the last edit."""
    old = ls.revisions.get(params.text_document.uri)
    if old and ls.settings.options.get("grammar"):
        ls.revise(old.uri, old.version, old.text)


def _closed(ls: EditorSession, params: types.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    ls.forget(uri)
    ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics=[]))


async def _hover(ls: EditorSession, params: types.HoverParams) -> types.Hover | None:
    markups = ls.client_capability("text_document.hover.content_format") or ()

    def question(analysis: Analysis) -> types.Hover | None:
        if analysis.survey is None:
            return None
        offset = analysis.text.offset(params.position.line, params.position.character)
        meaning = meaning_at(analysis.survey, offset)
        if meaning is None:
            return None
        return messages.hover(analysis.text, meaning, as_markdown=types.MarkupKind.Markdown in markups)

    return await ls.ask(params.text_document.uri, question)


async def _symbols(ls: EditorSession, params: types.DocumentSymbolParams) -> types.DocumentSymbolResult:
    uri = params.text_document.uri
    can_nest = ls.client_capability("text_document.document_symbol.hierarchical_document_symbol_support")

    def question(analysis: Analysis) -> types.DocumentSymbolResult:
        parts = outline(analysis.survey) if analysis.survey else []
        if can_nest:
            return messages.symbols(analysis.text, parts)
        return list(messages.flat_symbols(analysis.text, parts, uri))

    return await ls.ask(uri, question)


async def _code_actions(ls: EditorSession, params: types.CodeActionParams) -> list[types.CodeAction] | None:
    uri = params.text_document.uri
    if uri not in ls.revisions:
        return None
    only = params.context.only
    version = ls.version_for_edits(uri)
    # The editor hands this back when it resolves the action.
    origin = {"uri": uri, "version": ls.revisions[uri].version}
    # Editors ask at each move of the cursor, and repairing a whole file takes several readings.
    resolvable = ls.client_capability("text_document.code_action.resolve_support.properties") or ()
    defers_edit = not only and "edit" in resolvable

    def question(analysis: Analysis) -> list[types.CodeAction]:
        actions: list[types.CodeAction] = []
        if _is_wanted(QUICK_FIX, only):
            actions += messages.quick_fixes(analysis, params.range, uri, version)
        if _is_wanted(FIX_ALL, only) and analysis.has_safe_fixes:
            edit = None if defers_edit else _all_safe_fixes(analysis, uri, version)
            actions.append(types.CodeAction(title="Make all safe fixes", kind=FIX_ALL, edit=edit, data=origin))
        return actions

    return await ls.ask(uri, question)


def _is_wanted(kind: str, only: Sequence[types.CodeActionKind | str] | None) -> bool:
    """Kinds are dotted paths, and asking for `source` asks for all below it."""
    if not only:
        return True
    paths = [asked.value if isinstance(asked, types.CodeActionKind) else asked for asked in only]
    return any(kind == path or kind.startswith(f"{path}.") for path in paths)


async def _resolve_code_action(ls: EditorSession, action: types.CodeAction) -> types.CodeAction:
    if action.edit or not isinstance(action.data, dict):
        return action
    uri = str(action.data.get("uri"))
    if uri not in ls.revisions or ls.revisions[uri].version != action.data.get("version"):
        raise content_modified()
    version = ls.version_for_edits(uri)
    action.edit = await ls.ask(uri, lambda analysis: _all_safe_fixes(analysis, uri, version))
    return action


def _all_safe_fixes(analysis: Analysis, uri: str, version: int | None) -> types.WorkspaceEdit:
    return messages.workspace_edit(analysis.text, analysis.all_repairs, uri, version)
