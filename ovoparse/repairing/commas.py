"""What a whole file says about its commas: whether they are decimal marks, and whether that is in doubt.

One number cannot tell: `1,250` may mark thousands, and `2,5` at the start of a row may be two labels.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from ovoparse.ast.vocabulary import Role
from ovoparse.formats import Format
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.compiled import Grammar

_ENOUGH_COMMAS = 3
"""With fewer, a file without points may be one of whole numbers with a typo or two."""
_MAX_WHOLE_PART = 320
"""How far back the start of a number is looked for. No double has more than 309 digits before its point."""

_POINT = re.compile(rb"\.(?=[0-9])")
_COMMA = re.compile(rb",(?<=[0-9],)(?=[0-9])")
_WHOLE_PART = re.compile(rb"(?<![\w.,])[+-]?[0-9]*\Z")
_FRACTION = re.compile(rb"[0-9]+(?:[eE][+-]?[0-9]+)?(?![\w.,])")
_MAY_BE_THOUSANDS = re.compile(rb"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")

# The ways in which a row can start, where the format allows a list of labels.
_LABEL = rb"(?:0|[1-9][0-9]*+)"
_ONE_LABEL = re.compile(rb"(?m)^[ \t]*+[0-9]++(?!\S)")
"""`2`"""
_TWO_LABELS = re.compile(rb"(?m)^[ \t]*+%b,%b(?!\S)" % (_LABEL, _LABEL))
"""`1,5`, which may also be one real number."""
_MORE_LABELS = re.compile(rb"(?m)^[ \t]*+[0-9]++,[0-9]++,")
"""`1,5,7`, which can only be a list."""
_REAL_TARGET = re.compile(rb"(?m)^[ \t]*+(?:[+-][0-9]|[0-9]++,(?:0[0-9]|[0-9]++[eE]))")
"""`-1`, `0,05` or `1,5e3`, which are no lists of labels."""
_ROW_STARTS = frozenset({_ONE_LABEL, _TWO_LABELS, _MORE_LABELS, _REAL_TARGET})


@light_dataclass
class Commas:
    """The verdict on a file's commas. With neither flag, each comma is judged by itself."""

    are_decimal: bool = False
    """Every number with a fraction has a comma, so even `1,250` and a row's first are such numbers."""
    are_in_doubt: bool = False
    """To repair one would hide another number that has two readings."""


def weigh_commas(windows: Iterable[bytes], format: Format) -> Commas:
    """`windows` are all the lines of a file, in pieces."""
    # A table's reader settles its decimal mark itself.
    if format.grammar is None:
        return Commas()
    grammar = format.compiled_grammar()
    comment = comment_pattern(grammar)
    openers = _comment_openers(grammar)
    evidence = _Evidence(allows_lists=allows_label_lists(grammar))
    for window in windows:
        # To look for one byte is far quicker than to run the pattern, and most files have no comments.
        if comment and any(opener in window for opener in openers):
            evidence.add(comment.sub(b"", window))
        else:
            evidence.add(window)
    return evidence.verdict()


def allows_label_lists(grammar: Grammar) -> bool:
    return Role.LABEL in grammar.written.names


def comment_pattern(grammar: Grammar) -> re.Pattern[bytes] | None:
    """Matches a comment up to the end of its line. None if the grammar has no comments."""
    openers = _comment_openers(grammar)
    if not openers:
        return None
    return re.compile(rb"[%b][^\n]*" % re.escape(openers))


def _comment_openers(grammar: Grammar) -> bytes:
    terminals = (*grammar.written.terminals.values(), *grammar.lexer.comments)
    return bytes(sorted({byte for terminal in terminals if terminal.is_comment for byte in terminal.first_bytes}))


class _Evidence:
    """What the windows so far have shown. A "sure" point or comma is one that cannot mark thousands."""

    def __init__(self, *, allows_lists: bool) -> None:
        self._allows_lists = allows_lists
        self._has_points = False
        self._has_sure_point = False
        self._nb_sure_commas = 0
        self._row_starts: set[re.Pattern[bytes]] = set()

    def add(self, text: bytes) -> None:
        """Take in some lines without their comments. Each search stops as soon as more could not change the verdict."""
        if not self._has_sure_point:
            self._add_points(text)
        if self._allows_lists:
            self._row_starts |= {pattern for pattern in _ROW_STARTS - self._row_starts if pattern.search(text)}
        if not self._has_points:
            self._nb_sure_commas += len(list(islice(self._sure_commas(text), _ENOUGH_COMMAS)))

    def verdict(self) -> Commas:
        starts = self._row_starts
        has_lists = _MORE_LABELS in starts
        # Rows that start with 1,5 and with 2 may have lists of labels, unless another starts with -1 or 0,05.
        may_have_lists = has_lists or ({_TWO_LABELS, _ONE_LABEL} <= starts and _REAL_TARGET not in starts)
        if self._nb_sure_commas >= _ENOUGH_COMMAS and not self._has_points and not may_have_lists:
            return Commas(are_decimal=True)

        # Once the other commas are repaired, nothing would warn that 1,5 may be a target or 1.250 over a thousand.
        targets_in_doubt = _TWO_LABELS in starts and not has_lists
        points_may_mark_thousands = self._has_points and not self._has_sure_point
        return Commas(are_in_doubt=targets_in_doubt or points_may_mark_thousands)

    def _add_points(self, text: bytes) -> None:
        for start, end in _numbers_with(_POINT, text):
            self._has_points = True
            if not _MAY_BE_THOUSANDS.fullmatch(text, start, end):
                self._has_sure_point = True
                return

    def _sure_commas(self, text: bytes) -> Iterator[bytes]:
        for start, end in _numbers_with(_COMMA, text):
            may_be_labels = self._allows_lists and _TWO_LABELS.match(text, start)
            if not may_be_labels and not _MAY_BE_THOUSANDS.fullmatch(text, start, end):
                yield text[start:end]


def _numbers_with(mark: re.Pattern[bytes], text: bytes) -> Iterator[tuple[int, int]]:
    """The start and end of each number that has a mark in it. To look for the mark first is many times quicker."""
    for found in mark.finditer(text):
        whole_part = _WHOLE_PART.search(text, max(0, found.start() - _MAX_WHOLE_PART), found.start())
        fraction = _FRACTION.match(text, found.end())
        if whole_part and fraction:
            yield whole_part.start(), fraction.end()
