"""Tries a format's own grammar on the first lines of a file, to see how many of them it reads."""

from functools import lru_cache
from typing import Any

from lark import Tree

from ovoparse.diagnostics import Report, Source, Span
from ovoparse.formats import registry
from ovoparse.formats.base import Format
from ovoparse.formats.detection.opening import Opening
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.parser.parser import Parser
from ovoparse.syntax.parser.state import Token

_GLANCE = 4
"""If this many lines are sound, the others need not be tried."""
_WIDTH = 120
"""The bytes of a line that count. A fault further right is a slip in a line of the format."""
_USERS_WIDTH = 1 << 13
"""A user's rows may end in a bracket, which a shorter cut would lose."""


@light_dataclass
class Fit:
    """For each line tried, whether the grammar reads it, as it is or with its slips mended."""

    lines: tuple[bool, ...]
    flawless: int
    """How many of them it reads as they are."""

    @property
    def count(self) -> int:
        return sum(self.lines)

    @property
    def is_most(self) -> bool:
        return 2 * self.count > len(self.lines)


class _UnreadLines(Report):
    """Keeps only the numbers of the lines with an error: one that a respelling mends, or any other."""

    def __init__(self) -> None:
        super().__init__()
        self.numbers: set[int] = set()
        self.mended: set[int] = set()
        self.last = 0

    @property
    def explains(self) -> bool:
        return True

    def add(self, code: str, span: Span, message: str, **details: Any) -> None:
        repair = details.get("repair")
        # Any text can be made to fit by adding or deleting enough, so only a respelling counts.
        is_slip = repair is not None and (repair.safe or bool(repair.text and repair.span.text))
        is_warning = details.get("severity") == "warning"
        is_far_right = span.start - span.source.line_start(span.start) >= _WIDTH
        self.last = span.line
        if is_warning or is_far_right:
            return
        if is_slip:
            self.mended.add(span.line)
        else:
            self.numbers.add(span.line)


def fit(format: Format, opening: Opening) -> Fit:
    """Comments are read too, but do not count: most grammars would skip those of any file."""
    width = _WIDTH if format.name in registry.builtin_formats() else _USERS_WIDTH
    comments = tuple(line[:width] for line in opening.outer_comments)
    lines = tuple(_cut(line, width) for line in opening.lines)
    grammar = registry.grammar_of(format)
    glance = _fit(grammar, type(format), comments, lines[:_GLANCE])
    if glance.flawless == len(glance.lines):
        return glance
    return _fit(grammar, type(format), comments, lines)


def _cut(line: bytes, width: int) -> bytes:
    """The line up to the first blank or comma past `width`."""
    ends = [line.find(separator, width, 2 * width) for separator in (b" ", b"\t", b",")]
    return line[: min((end for end in ends if end >= 0), default=2 * width)]


@lru_cache(16)
def _fit(grammar: Grammar, format: type[Format], comments: tuple[bytes, ...], lines: tuple[bytes, ...]) -> Fit:
    unread = _UnreadLines()
    parser = Parser(grammar, unread, format.run_selector(()))
    tree = parser.read(Source("", b"\n".join((*comments, *lines, b""))), last=False)
    numbers = range(len(comments) + 1, len(comments) + len(lines) + 1)
    reached = unread.last if parser.gave_up else _first_skipped_line(tree) or numbers.stop
    is_read = {number: number < reached and number not in unread.numbers for number in numbers}
    flawless = sum(is_read[number] and number not in unread.mended for number in numbers)
    return Fit(lines=tuple(is_read.values()), flawless=flawless)


def _first_skipped_line(tree: Tree[Any] | None) -> int | None:
    """A grammar takes the rest of an unsupported variant as one token, which is not reading it."""
    tokens = tree.scan_values(lambda child: isinstance(child, Token)) if tree else ()
    for token in tokens:
        if token.terminal and token.terminal.name == "_REST_OF_FILE":
            span: Span = token.span
            return span.line if span.start == span.whole_line.start else span.line + 1
    return None
