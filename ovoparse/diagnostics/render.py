"""Diagnostics as text: full with excerpts, concise, JSON, and GitHub annotations."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from ovoparse.diagnostics.record import Diagnostic, Excerpt
from ovoparse.diagnostics.wording import printable

Paint = Callable[[str, str], str]
"""Colours a text for its part: `error`, `warning`, `frame` or `message`."""

_BEFORE, _INSIDE, _AFTER = 44, 48, 24
_COMMAND = re.compile(r"^([^\S\n]*)::", re.MULTILINE)
_OLD_COMMAND = "##["
"""GitHub's runner obeys this anywhere in a line, and `::` at its start."""


def _plain(text: str, _part: str) -> str:
    return text


def _cells(char: str) -> int:
    return 0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF")


def _width(text: str) -> int:
    return sum(map(_cells, text))


def _cut(excerpt: Excerpt) -> Excerpt:
    before, inside, after = (printable(part.replace("\t", "    ")) for part in excerpt)
    if len(before) > _BEFORE:
        before = "…" + before[-_BEFORE:]
    if len(inside) > _INSIDE:
        return before, inside[:_INSIDE] + "…", ""
    return before, inside, after if len(after) <= _AFTER else after[:_AFTER] + "…"


def _full(found: Diagnostic, paint: Paint) -> Iterator[str]:
    spots = [(found.file, found.line, found.excerpt, "^", found.label)]
    spots += [(spot.file, spot.line, spot.excerpt, "-", spot.message) for spot in found.related]
    margin = max(len(str(spot[1])) for spot in spots)

    def frame(sign: str, left: object = "") -> str:
        return paint(f"{left!s:>{margin}} {sign}", "frame")

    title = paint(f"{found.severity}[{found.code}]", found.severity)
    yield title + paint(f": {printable(found.message)}", "message")
    yield f"{paint(' ' * margin + '-->', 'frame')} {printable(found.file)}:{found.line}:{found.column}"
    yield frame("|")
    file, shown = found.file, None
    for name, line, excerpt, sign, label in sorted(spots, key=lambda s: (s[0] != found.file, s[0], s[1])):
        if name != file:
            file = name
            yield f"{paint(' ' * margin + ':::', 'frame')} {printable(name)}"
        before, inside, after = _cut(excerpt)
        text = (before + inside + after).rstrip()
        if shown != (name, line, text):
            shown = name, line, text
            yield f"{frame('|', line)} {text}".rstrip()
        marks = f"{sign * max(1, _width(inside))} {printable(label)}".rstrip()
        yield f"{frame('|')} {' ' * _width(before)}{paint(marks, found.severity if sign == '^' else 'frame')}"
    if found.help:
        yield f"{frame('=')} {printable(found.help)}"
    if found.fix:
        yield f"{frame('=')} {'--fix will' if found.fix.safe else 'suggestion:'} {printable(found.fix.message)}"


def full(diagnostics: Iterable[Diagnostic], paint: Paint = _plain) -> str:
    return "".join("\n".join(_full(found, paint)) + "\n\n" for found in diagnostics)


def concise(diagnostics: Iterable[Diagnostic]) -> str:
    return "".join(f"{found}\n" for found in diagnostics)


def as_json(diagnostics: Sequence[Diagnostic]) -> str:
    import json

    def public(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        return {key: value for key, value in pairs if key not in ("excerpt", "label")}

    return json.dumps([asdict(found, dict_factory=public) for found in diagnostics], indent=2) + "\n"


def without_commands(lines: str) -> str:
    """Lines that GitHub's runner only shows. One can open with `::` only by a file's name, which `./` keeps true."""
    return _COMMAND.sub(r"./\1::", lines).replace(_OLD_COMMAND, "## [")


def github(diagnostics: Iterable[Diagnostic]) -> str:
    """Workflow commands, escaped so that no text from a file can end one or start another."""

    def data(text: str) -> str:
        return printable(text).replace("%", "%25").replace(_OLD_COMMAND, "## [")

    lines = []
    for found in diagnostics:
        file = data(found.file).replace(":", "%3A").replace(",", "%2C")
        place = f"line={found.line},endLine={found.end_line}"
        if found.line == found.end_line:
            place += f",col={found.column},endColumn={found.end_column}"
        message = "%0A".join(data(text) for text in (found.message, found.help) if text)
        lines.append(f"::{found.severity} file={file},{place},title={found.code}::{message}\n")
    return "".join(lines)
