"""Diagnostics, fixes, meanings and outlines in the protocol's terms.

All text from a file goes through `printable`, so that it cannot bring control characters into the editor.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from lsprotocol import types

from ovoparse.diagnostics import Diagnostic, Fix, Related, Severity, Span
from ovoparse.diagnostics.wording import printable
from ovoparse.lsp.analysis import Analysis
from ovoparse.lsp.meaning import Meaning
from ovoparse.lsp.outline import Part, PartKind
from ovoparse.lsp.text import Splice, Text, from_bytes

NAME = "ovoparse"

_TOP_OF_FILE = types.Range(types.Position(0, 0), types.Position(0, 0))
_SHORTEST_FENCE = 3
_SEVERITIES: Mapping[str, types.DiagnosticSeverity] = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
}
_SYMBOL_KINDS = {
    PartKind.SECTION: types.SymbolKind.Namespace,
    PartKind.VALUE: types.SymbolKind.Constant,
    PartKind.CLASS: types.SymbolKind.Class,
    PartKind.NUMBERS: types.SymbolKind.Array,
}


def _range(text: Text, start: int, end: int) -> types.Range:
    return types.Range(types.Position(*text.position(start)), types.Position(*text.position(end)))


def _range_of_span(text: Text, span: Span) -> types.Range:
    return _range(text, span.start, span.end)


def _range_of_place(analysis: Analysis, place: Diagnostic | Related) -> types.Range:
    return _range(analysis.text, *analysis.offsets(place))


def _as_lines(*parts: str | None) -> str:
    return "\n".join(printable(part) for part in parts if part)


# ---- Diagnostics


def diagnostic(analysis: Analysis, found: Diagnostic, uri: str) -> types.Diagnostic:
    if not analysis.is_own(found):
        return _grammar_diagnostic(found)
    related = [
        types.DiagnosticRelatedInformation(
            location=types.Location(uri, _range_of_place(analysis, place)),
            message=printable(place.message),
        )
        for place in found.related
    ]
    return types.Diagnostic(
        range=_range_of_place(analysis, found),
        message=_as_lines(found.message, found.label, found.help),
        severity=_SEVERITIES[found.severity],
        code=found.code,
        source=NAME,
        related_information=related or None,
    )


def _grammar_diagnostic(found: Diagnostic) -> types.Diagnostic:
    """A fault of the grammar shows at the top of each file that needs it, and leads to its line."""
    grammar = Path(found.file)
    line = types.Range(types.Position(found.line - 1, 0), types.Position(found.line, 0))
    location = types.Location(grammar.absolute().as_uri(), line)
    return types.Diagnostic(
        range=_TOP_OF_FILE,
        message=printable(f"the grammar is faulty: {grammar.name}:{found.line}:{found.column}: {found.message}"),
        severity=_SEVERITIES[found.severity],
        code=found.code,
        source=NAME,
        related_information=[types.DiagnosticRelatedInformation(location, printable(found.message))],
    )


def failure(reason: str) -> types.Diagnostic:
    return types.Diagnostic(
        range=_TOP_OF_FILE,
        message=printable(f"the file cannot be checked: {reason}"),
        severity=types.DiagnosticSeverity.Error,
        source=NAME,
    )


# ---- Fixes


def workspace_edit(text: Text, splices: Iterable[Splice], uri: str, version: int | None) -> types.WorkspaceEdit:
    """With a `version`, the editor refuses the edit once the text has changed."""
    edits = [types.TextEdit(_range(text, splice.start, splice.end), from_bytes(splice.new)) for splice in splices]
    if version is None:
        return types.WorkspaceEdit(changes={uri: edits})
    document = types.OptionalVersionedTextDocumentIdentifier(uri, version)
    return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, edits)])


def quick_fixes(analysis: Analysis, asked: types.Range, uri: str, version: int | None) -> Iterator[types.CodeAction]:
    """The fixes of the diagnostics on the lines asked for, the nearest first."""
    cursor = analysis.text.offset(asked.start.line, asked.start.character)

    def distance(found: Diagnostic) -> int:
        start, _ = analysis.offsets(found)
        return abs(start - cursor)

    for found in sorted(filter(analysis.is_own, analysis.diagnostics), key=distance):
        shown = diagnostic(analysis, found, uri)
        shares_a_line = shown.range.start.line <= asked.end.line and asked.start.line <= shown.range.end.line
        if found.fix and shares_a_line:
            yield types.CodeAction(
                title=_fix_title(found.fix),
                kind=types.CodeActionKind.QuickFix,
                diagnostics=[shown],
                is_preferred=found.fix.safe,
                edit=workspace_edit(analysis.text, analysis.splices(found.fix.edits), uri, version),
            )


def _fix_title(fix: Fix) -> str:
    title = printable(fix.message)
    if fix.safe:
        # Not `capitalize`, which would put the file's own words in lower case.
        return title[:1].upper() + title[1:]
    return f"Suggestion: {title}"


# ---- Hover and outline


def hover(text: Text, meaning: Meaning, as_markdown: bool) -> types.Hover:
    words = _as_lines(meaning.text, meaning.note)
    if as_markdown:
        content = types.MarkupContent(types.MarkupKind.Markdown, _fenced(words))
    else:
        content = types.MarkupContent(types.MarkupKind.PlainText, words)
    return types.Hover(content, _range_of_span(text, meaning.span))


def _fenced(words: str) -> str:
    """In a fence, a class name cannot become a link, an image or HTML, and needs no escapes that some editors show."""
    # The fence must be longer than any run of backticks inside it.
    longest_run = max(map(len, re.findall("`+", words)), default=0)
    fence = "`" * max(_SHORTEST_FENCE, longest_run + 1)
    return f"{fence}text\n{words}\n{fence}"


def symbols(text: Text, parts: Sequence[Part]) -> list[types.DocumentSymbol]:
    return [_symbol(text, part) for part in parts]


def _symbol(text: Text, part: Part) -> types.DocumentSymbol:
    whole = _range_of_span(text, part.span)
    selection = whole
    # Going to a part of many lines should not select them all.
    if whole.start.line != whole.end.line:
        selection = types.Range(whole.start, whole.start)
    return types.DocumentSymbol(
        name=_symbol_name(part),
        kind=_SYMBOL_KINDS[part.kind],
        range=whole,
        selection_range=selection,
        detail=printable(part.detail) or None,
        children=symbols(text, part.children) or None,
    )


def flat_symbols(
    text: Text, parts: Sequence[Part], uri: str, container: str | None = None
) -> Iterator[types.SymbolInformation]:
    """The outline for an editor that cannot nest symbols."""
    for part in parts:
        name = _symbol_name(part)
        yield types.SymbolInformation(
            location=types.Location(uri, _range_of_span(text, part.span)),
            name=name,
            kind=_SYMBOL_KINDS[part.kind],
            container_name=container,
        )
        yield from flat_symbols(text, part.children, uri, container=name)


def _symbol_name(part: Part) -> str:
    """Editors refuse a blank name."""
    return printable(part.name).strip() or "value"
