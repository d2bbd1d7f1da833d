"""Tries a format's own grammar on the first lines of a file, to see how many of them it reads."""

from functools import lru_cache
from typing import Any

from ovoparse.diagnostics import Report, Source, Span
from ovoparse.formats import registry
from ovoparse.formats.format import Format
from ovoparse.formats.opening import Opening
from ovoparse.formats.transformer import FormatTransformer
from ovoparse.internal import internal
from ovoparse.syntax.driver import Driver
from ovoparse.syntax.grammar import Grammar

_GLANCE = 4
"""If this many lines are sound, the others need not be tried."""
_WIDTH = 120
"""The bytes of a line that count. A fault further right is a slip in a line of the format."""
_USERS_WIDTH = 1 << 13
"""A user's rows may end in a bracket, which a shorter cut would lose."""


@internal
class Fit:
    """For each line tried, whether the grammar reads it, as it is or with its slips mended."""

    lines: tuple[bool, ...]

    @property
    def count(self) -> int:
        return sum(self.lines)

    @property
    def is_most(self) -> bool:
        return 2 * self.count > len(self.lines)


class _UnreadLines(Report):
    """Keeps only the numbers of the lines with a fault that no change of spelling mends."""

    def __init__(self) -> None:
        super().__init__()
        self.numbers: set[int] = set()
        self.last = 0

    @property
    def explains(self) -> bool:
        return True

    def add(self, code: str, span: Span, message: str, **details: Any) -> None:
        repair = details.get("repair")
        is_slip = repair is not None and (repair.safe or bool(repair.text))
        is_warning = details.get("severity") == "warning"
        is_far_right = span.start - span.source.line_start(span.start) >= _WIDTH
        self.last = span.line
        if not (is_slip or is_warning or is_far_right):
            self.numbers.add(span.line)


def fit(format: Format, opening: Opening) -> Fit:
    """Comments are read too, but do not count: most grammars would skip those of any file."""
    width = _WIDTH if format.name in registry.builtin_formats() else _USERS_WIDTH
    comments = tuple(line[:width] for line in opening.outer_comments)
    lines = tuple(_cut(line, width) for line in opening.lines)
    grammar = registry.grammar_of(format)
    glance = _fit(grammar, format.transformer, comments, lines[:_GLANCE])
    if all(glance.lines):
        return glance
    return _fit(grammar, format.transformer, comments, lines)


def _cut(line: bytes, width: int) -> bytes:
    """The line up to the first blank or comma past `width`."""
    ends = [line.find(separator, width, 2 * width) for separator in (b" ", b"\t", b",")]
    return line[: min((end for end in ends if end >= 0), default=2 * width)]


@lru_cache(16)
def _fit(
    grammar: Grammar, transformer: type[FormatTransformer], comments: tuple[bytes, ...], lines: tuple[bytes, ...]
) -> Fit:
    unread = _UnreadLines()
    driver = Driver(grammar, unread, transformer.steer(()))
    driver.read(Source("", b"\n".join((*comments, *lines, b""))), last=False)
    numbers = range(len(comments) + 1, len(comments) + len(lines) + 1)
    reached = unread.last if driver.gave_up else numbers.stop
    return Fit(tuple(number < reached and number not in unread.numbers for number in numbers))
