"""Diagnostics as text: full with excerpts, concise, JSON, and GitHub annotations."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import NamedTuple

from ovoparse.diagnostics.record import Diagnostic, Excerpt
from ovoparse.diagnostics.wording import printable

Paint = Callable[[str, str], str]
"""Colours a text for its part: `error`, `warning`, `frame` or `message`."""

# The characters that are shown of a line before a fault, in it and after it. Together they fit a wide terminal.
_MAX_BEFORE = 44
_MAX_INSIDE = 48
_MAX_AFTER = 24

_NOT_IN_JSON = ("excerpt", "label", "nb_unlisted")
"""The fields that only serve the output for people."""

_COMMAND = re.compile(r"^([^\S\n]*)::(?!:)", re.MULTILINE)
"""GitHub's runner obeys a line that starts so. No command's name starts with a colon, so our heading `:::` is none."""
_OLD_COMMAND = "##["
"""It obeys this anywhere in a line."""


class _Annotation(NamedTuple):
    """A place that is underlined with `sign`, in the colour of `part`, and has a label."""

    file: str
    line: int
    excerpt: Excerpt
    label: str
    sign: str
    part: str


class _Gutter(NamedTuple):
    """The column of line numbers at the left of the full form."""

    width: int
    paint: Paint

    def row(self, sign: str, number: int | str = "") -> str:
        return self.paint(f"{number:>{self.width}} {sign}", "frame")

    def heading(self, arrow: str, file: str) -> str:
        return f"{self.paint(' ' * self.width + arrow, 'frame')} {printable(file)}"


def _unpainted(text: str, _part: str) -> str:
    return text


def full(diagnostics: Iterable[Diagnostic], paint: Paint = _unpainted) -> str:
    """Each diagnostic with its lines from the file, its help and its fix."""
    return "".join("\n".join(_full_lines(diagnostic, paint)) + "\n\n" for diagnostic in diagnostics)


def concise(diagnostics: Iterable[Diagnostic]) -> str:
    """One line for each diagnostic."""
    return "".join(f"{diagnostic}\n" for diagnostic in diagnostics)


def as_json(diagnostics: Sequence[Diagnostic]) -> str:
    import json

    def public_fields(fields: list[tuple[str, object]]) -> dict[str, object]:
        return {name: value for name, value in fields if name not in _NOT_IN_JSON}

    records = [asdict(diagnostic, dict_factory=public_fields) for diagnostic in diagnostics]
    return json.dumps(records, indent=2) + "\n"


def github(diagnostics: Iterable[Diagnostic]) -> str:
    """Workflow commands, escaped so that no text from a file can end one or start another."""
    return "".join(map(_workflow_command, diagnostics))


def without_commands(lines: str) -> str:
    """Lines that GitHub's runner only shows. One can open with `::` only by a file's name, which `./` keeps true."""
    return _COMMAND.sub(r"./\1::", lines).replace(_OLD_COMMAND, "## [")


def json_without_commands(text: str) -> str:
    """The same JSON value, in lines that the runner only shows. Only a string can hold `##[`, so an escape will do."""
    return text.replace(_OLD_COMMAND, r"##\u005b")


def _workflow_command(diagnostic: Diagnostic) -> str:
    # A property ends at a comma, and the last one at a colon.
    file = _escaped(diagnostic.file).replace(":", "%3A").replace(",", "%2C")
    place = f"line={diagnostic.line},endLine={diagnostic.end_line}"
    # GitHub takes columns only for an annotation on one line.
    if diagnostic.line == diagnostic.end_line:
        place += f",col={diagnostic.column},endColumn={diagnostic.end_column}"
    message = "%0A".join(_escaped(text) for text in (diagnostic.message, diagnostic.help) if text)
    return f"::{diagnostic.severity} file={file},{place},title={diagnostic.code}::{message}\n"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25").replace(_OLD_COMMAND, "## [")


def _full_lines(diagnostic: Diagnostic, paint: Paint) -> Iterator[str]:
    annotations = _annotations(diagnostic)
    gutter = _Gutter(width=max(len(str(annotation.line)) for annotation in annotations), paint=paint)

    title = paint(f"{diagnostic.severity}[{diagnostic.code}]", diagnostic.severity)
    yield title + paint(f": {printable(diagnostic.message)}", "message")
    yield f"{gutter.heading('-->', diagnostic.file)}:{diagnostic.line}:{diagnostic.column}"
    yield gutter.row("|")
    yield from _annotated_lines(annotations, diagnostic.file, gutter)
    if diagnostic.help:
        yield f"{gutter.row('=')} {printable(diagnostic.help)}"
    if diagnostic.fix:
        opening = "--fix will" if diagnostic.fix.safe else "suggestion:"
        yield f"{gutter.row('=')} {opening} {printable(diagnostic.fix.message)}"


def _annotations(diagnostic: Diagnostic) -> list[_Annotation]:
    """The fault's place and the related ones, by file and line. The fault's own file comes first."""
    own = _Annotation(
        diagnostic.file, diagnostic.line, diagnostic.excerpt, diagnostic.label, sign="^", part=diagnostic.severity
    )
    related = [
        _Annotation(place.file, place.line, place.excerpt, place.message, sign="-", part="frame")
        for place in diagnostic.related
    ]
    return sorted([own, *related], key=lambda place: (place.file != diagnostic.file, place.file, place.line))


def _annotated_lines(annotations: list[_Annotation], file: str, gutter: _Gutter) -> Iterator[str]:
    """The quoted lines, each with its underlines. `file` is the one that the heading has named."""
    last_quoted = None
    for annotation in annotations:
        if annotation.file != file:
            file = annotation.file
            yield gutter.heading(":::", file)

        before, inside, after = _shortened(annotation.excerpt)
        text = (before + inside + after).rstrip()
        # Two places share one quotation of their line, unless it is so long that it was cut differently for each.
        if last_quoted != (file, annotation.line, text):
            last_quoted = file, annotation.line, text
            yield f"{gutter.row('|', annotation.line)} {text}".rstrip()

        # An empty span, where something is missing, still gets one sign.
        underline = annotation.sign * max(1, _width(inside))
        labelled = f"{underline} {printable(annotation.label)}".rstrip()
        yield f"{gutter.row('|')} {' ' * _width(before)}{gutter.paint(labelled, annotation.part)}"


def _shortened(excerpt: Excerpt) -> Excerpt:
    # A tab's width depends on the terminal, which would put the underline out of place.
    before, inside, after = (printable(part.replace("\t", "    ")) for part in excerpt)
    if len(before) > _MAX_BEFORE:
        before = "…" + before[-_MAX_BEFORE:]
    if len(inside) > _MAX_INSIDE:
        return before, inside[:_MAX_INSIDE] + "…", ""
    if len(after) > _MAX_AFTER:
        after = after[:_MAX_AFTER] + "…"
    return before, inside, after


def _width(text: str) -> int:
    """How many of a terminal's cells a text takes."""
    return sum(map(_char_width, text))


def _char_width(char: str) -> int:
    if unicodedata.combining(char):
        return 0
    is_wide = unicodedata.east_asian_width(char) in ("W", "F")
    return 2 if is_wide else 1
