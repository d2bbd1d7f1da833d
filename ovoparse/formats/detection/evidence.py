"""Tries a format's own grammar on the first lines of a file, to see how many of them it reads."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from lark import Tree

from ovoparse.ast import Document
from ovoparse.diagnostics import Code, Repair, Report, Severity, Source, Span
from ovoparse.formats import registry
from ovoparse.formats.base import Format
from ovoparse.formats.detection.opening import Opening
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.parser.actions import RunSelector
from ovoparse.syntax.parser.parser import Parser
from ovoparse.syntax.parser.state import Token

_GLANCE = 4
"""If this many lines are sound, the others need not be tried."""
_WIDTH = 120
"""The bytes of a line that count. A fault further right is a typo in a line of the format."""
_USERS_WIDTH = 1 << 13
"""A user's rows may end in a bracket, which a shorter cut would lose."""


@light_dataclass
class Fit:
    """How well a grammar reads the lines that were tried."""

    is_read: tuple[bool, ...]
    """For each line, whether it parses, as it is or with its typos fixed."""
    is_flawless: bool
    """Whether all of them parse as they are."""

    @property
    def count(self) -> int:
        return sum(self.is_read)

    @property
    def is_most(self) -> bool:
        return 2 * self.count > len(self.is_read)


class _FaultyLines(Report):
    """A report that keeps only the numbers of the lines with errors, and so never uses up the parser's budget."""

    def __init__(self) -> None:
        super().__init__()
        self.with_typo: set[int] = set()
        self.unreadable: set[int] = set()
        self.latest = 0

    def add(
        self,
        code: Code,
        span: Span,
        message: str,
        *,
        severity: Severity = Severity.ERROR,
        repair: Repair | None = None,
        **_details: object,
    ) -> None:
        self.latest = span.line
        column = span.start - span.source.line_start(span.start)
        if severity == Severity.WARNING or column >= _WIDTH:
            return
        if repair and _is_respelling(repair):
            self.with_typo.add(span.line)
        else:
            self.unreadable.add(span.line)


def _is_respelling(repair: Repair) -> bool:
    """Any text can be made to fit by adding or deleting enough, so only a safe repair or a replacement counts."""
    return repair.safe or bool(repair.text and repair.span.text)


def fit(format: Format, opening: Opening) -> Fit:
    """Comments are read too, but do not count: most grammars would skip those of any file."""
    width = _WIDTH if format.name in registry.builtin_formats() else _USERS_WIDTH
    comments = tuple(line[:width] for line in opening.outer_comments)
    lines = tuple(_cut(line, width) for line in opening.lines)
    grammar = format.compiled_grammar()
    glance = _fit(grammar, format.run_selector, comments, lines[:_GLANCE])
    if glance.is_flawless:
        return glance
    return _fit(grammar, format.run_selector, comments, lines)


def _cut(line: bytes, width: int) -> bytes:
    """The line up to the first blank or comma past `width`, so that the cut leaves no half of a token."""
    limit = 2 * width
    places = [line.find(separator, width, limit) for separator in (b" ", b"\t", b",")]
    end = min((place for place in places if place >= 0), default=limit)
    return line[:end]


# Identifying a file and judging how certain that is ask the same question.
@lru_cache(16)
def _fit(
    grammar: Grammar,
    selector_after: Callable[[Sequence[Document]], RunSelector],
    comments: tuple[bytes, ...],
    lines: tuple[bytes, ...],
) -> Fit:
    """`selector_after` is a `Format.run_selector`. A plug-in's Format itself may not be hashable."""
    faulty = _FaultyLines()
    parser = Parser(grammar, faulty, selector_after(()))
    text = b"".join(line + b"\n" for line in (*comments, *lines))
    tree = parser.read(Source("", text), last=False)

    first_line = len(comments) + 1
    numbers = range(first_line, first_line + len(lines))
    first_unreached = _first_skipped_line(tree) or numbers.stop
    if parser.gave_up:
        first_unreached = faulty.latest
    is_read = tuple(number < first_unreached and number not in faulty.unreadable for number in numbers)
    return Fit(is_read=is_read, is_flawless=all(is_read) and faulty.with_typo.isdisjoint(numbers))


def _first_skipped_line(tree: Tree[Token] | None) -> int | None:
    """A grammar takes the rest of an unsupported variant as one token, which is not reading it."""
    if tree is None:
        return None
    for token in tree.scan_values(lambda child: isinstance(child, Token)):
        if token.terminal and token.terminal.name == "_REST_OF_FILE":
            span = token.span
            skips_whole_line = span.start == span.whole_line.start
            return span.line if skips_whole_line else span.line + 1
    return None
