"""Reads a chunk of rows with array operations alone, as its plan says."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast import bits
from ovoparse.ast.arrays import Column, Indices, Places, Rows, indices
from ovoparse.diagnostics import Source
from ovoparse.syntax.bulk import arrow
from ovoparse.syntax.bulk.arrow import Text
from ovoparse.syntax.bulk.row_plan import (
    BLANK,
    CODES,
    COMMENT,
    FIRST_ROLE,
    NEWLINE,
    ORDINALS,
    SKIPPED,
    UNKNOWN,
    RowPlan,
)
from ovoparse.syntax.grammar.ebnf import Kind
from ovoparse.syntax.parser.lexer import MAX_TOKEN, WORD_BYTES

_SPARE = [*range(1, 9), *range(14, 32)]
"""Control bytes, which no sound row has, stand in for comments and for marks longer than a byte."""
_SHORT_GROUP = 6
_IN_WORD = np.isin(np.arange(256), [*WORD_BYTES, *b"+-"])


class RowChunks:
    def __init__(self, plan: RowPlan, kinds: Mapping[str, Kind]) -> None:
        self._plan, self._kinds = plan, kinds
        self._comment, *spare = _SPARE
        self._codes = np.full(256, BLANK, np.uint8)
        self._codes[[10, self._comment]] = NEWLINE, COMMENT
        self._long: dict[bytes, int] = {}
        for mark in sorted(plan.marks, key=len, reverse=True):
            if len(mark) > 1 or mark.isalnum():
                self._long[mark] = spare.pop()
            self._codes[self._long.get(mark, mark[0])] = plan.code(mark)
        self._signs = [b for b in range(33, 256) if self._codes[b] != BLANK or b in plan.blanks]
        self._in_word = _IN_WORD & (self._codes == BLANK)

    def read(self, source: Source, start: int, end: int) -> Rows:
        """The rows from `start` to `end`. Those that the plan does not cover come back as damaged."""
        text = _framed(source, start, end)
        newlines = bits.positions(bits.packed(text == 10))
        if arrow.all_match(self._plan.line, text):
            refused = np.zeros(len(newlines) - 1, np.bool_)
        else:
            refused = ~arrow.matches(self._plan.line, text, newlines + 1)
        while True:
            try:
                columns = self._columns(source, start, text, newlines, refused)
                break
            except arrow.Refused as more:
                refused[np.searchsorted(newlines, more.places) - 1] = True
        filled = refused.copy()
        for role, column in columns.items():
            if role != self._plan.comment_role:
                filled |= column.offsets[1:] != column.offsets[:-1]
        starts = newlines[:-1] + start
        if filled.all():
            return Rows("", source, starts, columns, refused)
        bare = ~filled & ~arrow.matches(self._plan.empty_line, text, newlines + 1) if self._plan.marks else False
        refused |= bare
        filled |= bare
        kept = {role: kept for role, c in columns.items() if len((kept := _only(c, filled & ~refused, filled)).values)}
        return Rows("", source, starts[filled], kept, refused[filled], starts[~filled])

    def places(self, source: Source, start: int, end: int) -> Places | None:
        """Where the fields of one row stand, if the plan covers it."""
        text = _framed(source, start, end)
        if not arrow.all_match(self._plan.line, text):
            return None
        try:
            _, fields = self._fields(source, start, text, np.flatnonzero(text == 10), np.zeros(1, np.bool_))
        except arrow.Refused:
            return None
        return {role: np.stack([a, np.maximum(b, a + 1)], axis=1) + (start - 1) for role, (a, b) in fields.items()}

    def _columns(
        self, source: Source, start: int, text: Text, newlines: Indices, refused: NDArray[np.bool_]
    ) -> dict[str, Column]:
        work, fields = self._fields(source, start, text, newlines, refused)
        columns = {}
        for role, (starts, ends) in fields.items():
            if (kind := self._kinds[role]) != "text":
                written = ends > starts if self._plan.empty_field else None
                values = arrow.numbers(kind, work, starts, ends, written)
            elif role == self._plan.comment_role or not (long := ends - starts > MAX_TOKEN).any():
                values = arrow.texts(text, starts, ends)
            else:
                raise arrow.Refused(starts[long])
            columns[role] = Column(values, _offsets(starts, newlines))
        return columns

    def _fields(
        self, source: Source, start: int, text: Text, newlines: Indices, refused: NDArray[np.bool_]
    ) -> tuple[Text, dict[str, tuple[Indices, Indices]]]:
        """The text as the casts need it, and each role's token edges."""
        plan, fields = self._plan, {}

        def occurs(byte: int) -> bool:
            return source.data.find(byte, start, start + len(text)) >= 0

        hidden = np.where(refused, newlines[:-1] + 1, newlines[1:])
        if plan.comment and occurs(opener := min(plan.comment.first_bytes)):
            openers = np.append(np.flatnonzero(text == opener), len(text))
            first = np.minimum(openers[np.searchsorted(openers, newlines[:-1])], newlines[1:])
            hidden = np.minimum(hidden, first)
            if plan.comment_role and len(lines := np.flatnonzero(~refused & (first < newlines[1:]))):
                fields[plan.comment_role] = first[lines], newlines[lines + 1]
        lines = np.flatnonzero(hidden < newlines[1:])
        long = [mark for mark in self._long if all(map(occurs, mark))]
        commas = plan.decimal_comma and occurs(44)
        work = text.copy() if len(lines) or long or commas else text
        for mark in long:
            self._shorten(mark, work)
        separator = work <= 32
        for sign in filter(occurs, self._signs):
            separator |= work == sign
        # Only now, since a dot may be a separator itself.
        if commas:
            work += (work == 44).view(np.uint8) * np.uint8(2)
        if len(lines):
            edges = np.stack([hidden[lines], newlines[lines + 1]], axis=1).ravel()
            separator &= np.repeat(np.arange(len(edges) + 1) % 2 == 0, np.diff(edges, prepend=0, append=len(work)))
            work[hidden[lines]], separator[hidden[lines]] = self._comment, True
        places = np.flatnonzero(separator)
        roles = self._roles(self._codes.take(work.take(places)), places[1:] - places[:-1] == 1)
        if roles.min() == UNKNOWN:
            raise arrow.Refused(places[:-1][roles == UNKNOWN] + 1)
        for number, role in enumerate(plan.roles, FIRST_ROLE):
            if len(slots := np.flatnonzero(roles == number)):
                fields[role] = places.take(slots) + 1, places[1:].take(slots)
        return work, fields

    def _shorten(self, mark: bytes, work: Text) -> None:
        """Put one spare byte and padding in place of each whole occurrence of a mark."""
        places = np.flatnonzero(work[: -len(mark)] == mark[0])
        for shift, byte in enumerate(mark[1:], 1):
            places = places[work[places + shift] == byte]
        if mark[:1].isalnum():
            places = places[~self._in_word[work[places - 1]]]
        if mark[-1:].isalnum() and self._plan.marks[mark].string:
            places = places[~self._in_word[work[places + len(mark)]]]
        for shift in range(len(mark)):
            work[places + shift] = 0 if shift else self._long[mark]

    def _roles(self, codes: Text, empty: NDArray[np.bool_]) -> Text:
        """The role of the token in each slot between two separators."""
        before, after = codes[:-1], codes[1:]
        gaps = np.flatnonzero(empty)
        if len(gaps):
            # Across several separators in a row, a token's neighbour is the nearest that is a mark.
            apart = np.flatnonzero(np.diff(gaps) > 1)
            firsts, lasts = gaps[np.append(0, apart + 1)], gaps[np.append(apart, -1)] + 1
            codes_seen = codes.copy()
            codes_seen[lasts] = _nearest_mark(codes, lasts, firsts, -1)
            before, codes_seen = codes_seen[:-1], codes.copy()
            codes_seen[firsts] = _nearest_mark(codes, firsts, lasts, 1)
            after = codes_seen[1:]
        contexts: NDArray[np.integer] = before * np.uint8(CODES) + after
        if self._plan.sections:
            opens = np.flatnonzero(np.isin(codes[:-1], list(self._plan.sections), kind="table"))
            sizes, seen = np.diff(opens, append=len(empty)), np.cumsum(~empty, dtype=np.int32) - ~empty
            ordinals = np.minimum(seen - np.repeat(seen[opens], sizes), ORDINALS - 1)
            contexts = (np.repeat(codes[opens] * np.uint8(ORDINALS), sizes) + ordinals) * CODES**2 + contexts
        roles: Text = self._plan.table.take(contexts)
        roles[gaps] = SKIPPED
        if self._plan.empty_field:
            mark, role = self._plan.empty_field
            roles[gaps[codes[gaps + 1] == self._plan.code(mark)]] = FIRST_ROLE + self._plan.roles.index(role)
        return roles


def _nearest_mark(codes: Text, near: Indices, far: Indices, step: int) -> Text:
    """For each group of separators, the code of the first mark on the way from `near` to `far`."""
    found = codes.take(near)
    blank = np.flatnonzero((found == BLANK) & (near != far))
    for distance in range(step, step * _SHORT_GROUP, step):
        places = near.take(blank) + distance
        found[blank] = seen = codes.take(places)
        blank = blank[(seen == BLANK) & (places != far.take(blank))]
    if len(blank):
        marks = np.flatnonzero(codes != BLANK)
        mark = marks.take(np.searchsorted(marks, near[blank]) - (step < 0))
        found[blank] = np.where((far[blank] - mark) * step >= 0, codes.take(mark), BLANK)
    return found


def _framed(source: Source, start: int, end: int) -> Text:
    """The lines with a newline before the first and after the last."""
    data = np.frombuffer(source.data, np.uint8)
    if start and data[start - 1] == 10 and data[end - 1] == 10:
        return data[start - 1 : end]
    text = np.full(end - start + 1 + (data[end - 1] != 10), 10, np.uint8)
    text[1 : end - start + 1] = data[start:end]
    return text


def _offsets(starts: Indices, newlines: Indices) -> Indices:
    """How many of the tokens start before each newline."""
    each, rest = divmod(len(starts), len(newlines) - 1)
    if not rest and (starts[::each] > newlines[:-1]).all() and (starts[each - 1 :: each] < newlines[1:]).all():
        return np.arange(0, len(starts) + 1, each)
    return indices(np.searchsorted(starts, newlines))


def _only(column: Column, with_values: NDArray[np.bool_], rows: NDArray[np.bool_]) -> Column:
    counts = column.counts
    values = column.values[np.repeat(with_values, counts)] if counts[~with_values].any() else column.values
    return Column(values, np.append(0, np.cumsum((counts * with_values)[rows])))
