"""What a whole file says about its commas: whether they are decimal marks, and whether that is in doubt."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from ovoparse.formats import Format, registry
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.compiled import Grammar

ENOUGH_COMMAS = 3
"""With fewer, a file without points may be one of whole numbers with a slip or two."""

_POINT = re.compile(rb"\.(?=[0-9])")
_COMMA = re.compile(rb",(?<=[0-9],)(?=[0-9])")
_NUMBER_BEFORE = re.compile(rb"(?<![\w.,])[+-]?[0-9]*\Z")
_DIGITS_AFTER = re.compile(rb"[0-9]+(?:[eE][+-]?[0-9]+)?(?![\w.,])")
_GROUPED = re.compile(rb"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_LONGEST_WHOLE_PART = 320
_LABEL = rb"(?:0|[1-9][0-9]*+)"
_TWO_LABELS = re.compile(rb"(?m)^[ \t]*+%b,%b(?!\S)" % (_LABEL, _LABEL))
_MORE_LABELS = re.compile(rb"(?m)^[ \t]*+[0-9]++,[0-9]++,")
_ONE_LABEL = re.compile(rb"(?m)^[ \t]*+[0-9]++(?!\S)")
_REAL_TARGET = re.compile(rb"(?m)^[ \t]*+(?:[+-][0-9]|[0-9]++,(?:0[0-9]|[0-9]++[eE]))")


@light_dataclass
class Commas:
    are_decimal: bool = False
    """Every number with a fraction has a comma, so even `1,250` and a row's first are such numbers."""
    are_in_doubt: bool = False
    """To repair one would hide another number that has two readings."""


def comment_openers(grammar: Grammar) -> bytes:
    terminals = (*grammar.written.terminals.values(), *grammar.lexer.remarks)
    return bytes(sorted({min(terminal.first_bytes) for terminal in terminals if terminal.is_comment}))


def weigh_commas(windows: Iterable[bytes], format: Format) -> Commas:
    """`windows` are all the lines of a file, in pieces. A table's reader settles its decimal mark itself."""
    if format.grammar is None:
        return Commas()
    grammar = registry.grammar_of(format)
    openers, has_lists = comment_openers(grammar), "label" in grammar.written.names
    has_points = has_sure_point = False
    sure_commas = 0
    row_starts: set[re.Pattern[bytes]] = set()
    for window in windows:
        text = _without_comments(window, openers)
        for number in () if has_sure_point else _numbers(_POINT, text):
            has_points = True
            if not _GROUPED.fullmatch(number):
                has_sure_point = True
                break
        if has_lists:
            patterns = {_TWO_LABELS, _MORE_LABELS, _ONE_LABEL, _REAL_TARGET} - row_starts
            row_starts |= {pattern for pattern in patterns if pattern.search(text)}
        if not has_points:
            sure = (number for number in _numbers(_COMMA, text, has_lists) if not _GROUPED.fullmatch(number))
            sure_commas += len(list(islice(sure, ENOUGH_COMMAS)))

    # Rows that start with 1,5 and with 2 may have lists of labels, unless another starts with -1 or 0,05.
    may_be_lists = _MORE_LABELS in row_starts or (
        {_TWO_LABELS, _ONE_LABEL} <= row_starts and _REAL_TARGET not in row_starts
    )
    if sure_commas >= ENOUGH_COMMAS and not has_points and not may_be_lists:
        return Commas(are_decimal=True)
    starts_in_doubt = _TWO_LABELS in row_starts and _MORE_LABELS not in row_starts
    points_may_group = has_points and not has_sure_point
    return Commas(are_in_doubt=starts_in_doubt or points_may_group)


def _without_comments(text: bytes, openers: bytes) -> bytes:
    if not any(opener in text for opener in openers):
        return text
    return re.sub(rb"[%b][^\n]*" % re.escape(openers), b"", text)


def _numbers(mark: re.Pattern[bytes], text: bytes, skip_lists: bool = False) -> Iterator[bytes]:
    """The numbers that have a mark in them. The mark is looked for first, which is many times quicker."""
    for found in mark.finditer(text):
        before = _NUMBER_BEFORE.search(text, max(0, found.start() - _LONGEST_WHOLE_PART), found.start())
        after = _DIGITS_AFTER.match(text, found.end())
        if before and after and not (skip_lists and _TWO_LABELS.match(text, before.start())):
            yield text[before.start() : after.end()]
