"""Diagnostics, fixes, meanings and outlines in the protocol's terms."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from lsprotocol import types

from ovoparse.diagnostics import Diagnostic, Span
from ovoparse.diagnostics.wording import printable
from ovoparse.lsp.analysis import Analysis, Splice
from ovoparse.lsp.meaning import Meaning
from ovoparse.lsp.outline import Part
from ovoparse.lsp.text import Text, from_bytes

NAME = "ovoparse"

_START = types.Range(types.Position(0, 0), types.Position(0, 0))
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_KINDS = {
    "section": types.SymbolKind.Namespace,
    "value": types.SymbolKind.Constant,
    "class": types.SymbolKind.Class,
    "numbers": types.SymbolKind.Array,
}


def range_of(text: Text, start: int, end: int) -> types.Range:
    return types.Range(types.Position(*text.position(start)), types.Position(*text.position(end)))


def _span(text: Text, span: Span) -> types.Range:
    return range_of(text, span.start, span.end)


def diagnostic(analysis: Analysis, found: Diagnostic, uri: str) -> types.Diagnostic:
    if found.file != analysis.source.name:
        return _of_grammar(found)
    related = [
        types.DiagnosticRelatedInformation(
            types.Location(uri, range_of(analysis.text, *analysis.offsets(spot))), printable(spot.message)
        )
        for spot in found.related
    ]
    return types.Diagnostic(
        range_of(analysis.text, *analysis.offsets(found)),
        "\n".join(printable(line) for line in (found.message, found.label, found.help) if line),
        _SEVERITIES[found.severity],
        found.code,
        source=NAME,
        related_information=related or None,
    )


def _of_grammar(found: Diagnostic) -> types.Diagnostic:
    """A fault of the grammar shows at the top of each file that needs it, and leads to its line."""
    line = types.Range(types.Position(found.line - 1, 0), types.Position(found.line, 0))
    place = types.Location(Path(found.file).absolute().as_uri(), line)
    return types.Diagnostic(
        _START,
        printable(f"the grammar is faulty: {Path(found.file).name}:{found.line}:{found.column}: {found.message}"),
        _SEVERITIES[found.severity],
        found.code,
        source=NAME,
        related_information=[types.DiagnosticRelatedInformation(place, printable(found.message))],
    )


def failure(reason: str) -> types.Diagnostic:
    message = printable(f"the file cannot be checked: {reason}")
    return types.Diagnostic(_START, message, types.DiagnosticSeverity.Error, source=NAME)


def workspace_edit(text: Text, splices: Iterable[Splice], uri: str, version: int | None) -> types.WorkspaceEdit:
    """With a `version`, the editor refuses the edit once the text has changed."""
    edits = [types.TextEdit(range_of(text, start, end), from_bytes(new)) for start, end, new in splices]
    if version is None:
        return types.WorkspaceEdit(changes={uri: edits})
    document = types.OptionalVersionedTextDocumentIdentifier(uri, version)
    return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, edits)])


def quick_fixes(analysis: Analysis, asked: types.Range, uri: str, version: int | None) -> Iterator[types.CodeAction]:
    """The fixes of the diagnostics on the lines asked for, the nearest first."""
    text, cursor = analysis.text, analysis.text.offset(asked.start.line, asked.start.character)
    own = [found for found in analysis.diagnostics if found.file == analysis.source.name]
    for found in sorted(own, key=lambda found: abs(analysis.offsets(found)[0] - cursor)):
        shown = diagnostic(analysis, found, uri)
        if found.fix and shown.range.start.line <= asked.end.line and asked.start.line <= shown.range.end.line:
            title = printable(found.fix.message)
            yield types.CodeAction(
                title[:1].upper() + title[1:] if found.fix.safe else f"Suggestion: {title}",
                types.CodeActionKind.QuickFix,
                [shown],
                is_preferred=found.fix.safe,
                edit=workspace_edit(text, analysis.splices(found.fix.edits), uri, version),
            )


def hover(text: Text, meaning: Meaning, as_markdown: bool) -> types.Hover:
    words = "\n".join(printable(line) for line in (meaning.text, meaning.note) if line)
    if not as_markdown:
        return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, words), _span(text, meaning.span))
    # In a fence, a class name cannot become a link, an image or HTML, and needs no escapes that some editors show.
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", words))])
    content = types.MarkupContent(types.MarkupKind.Markdown, f"{fence}text\n{words}\n{fence}")
    return types.Hover(content, _span(text, meaning.span))


def _name(part: Part) -> str:
    """Editors refuse a blank name."""
    return printable(part.name).strip() or "value"


def symbols(text: Text, parts: Sequence[Part]) -> list[types.DocumentSymbol]:
    found = []
    for part in parts:
        whole = _span(text, part.span)
        start = whole if whole.start.line == whole.end.line else types.Range(whole.start, whole.start)
        children = symbols(text, part.children) or None
        found.append(
            types.DocumentSymbol(
                _name(part), _KINDS[part.kind], whole, start, printable(part.detail) or None, children=children
            )
        )
    return found


def flat_symbols(
    text: Text, parts: Sequence[Part], uri: str, container: str | None = None
) -> Iterator[types.SymbolInformation]:
    for part in parts:
        place = types.Location(uri, _span(text, part.span))
        yield types.SymbolInformation(place, _name(part), _KINDS[part.kind], container_name=container)
        yield from flat_symbols(text, part.children, uri, _name(part))
