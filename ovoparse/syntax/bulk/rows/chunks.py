"""The bulk path for rows: reads a chunk of lines with array operations alone, as its plan says.

1. The plan's pattern says which lines are sound. The others are refused.
2. Refused lines and comments are hidden, and marks of several bytes become one byte.
3. The text is split at its separators, which tell the role of each field (see `separators`).
4. The fields of each role are converted together, and make a column.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ovoparse.ast.arrays import Column, Flags, Indices, Places, Rows, Text, indices, one_of
from ovoparse.ast.columns import cells_at, is_cell
from ovoparse.diagnostics import Source
from ovoparse.diagnostics.source import NEWLINE
from ovoparse.syntax.bulk import arrow, converting
from ovoparse.syntax.bulk.ascii import COMMA, POINT, SPACE
from ovoparse.syntax.bulk.converting import Refused
from ovoparse.syntax.bulk.rows.plan import RowPlan
from ovoparse.syntax.bulk.rows.quotes import odd_so_far
from ovoparse.syntax.bulk.rows.role_table import BLANK, COMMENT, FIRST_ROLE, LINE_END, UNKNOWN
from ovoparse.syntax.bulk.rows.separators import roles_of_slots
from ovoparse.syntax.grammar.ebnf import Kind
from ovoparse.syntax.parser.patterns import WORD_BYTES

# No sound row has a control byte other than white space, so those are free to stand in for other things.
_PADDING = 0
_HIDDEN = 1
"""Stands at the start of a comment or of a refused line."""
_MARK_STAND_INS = [*range(_HIDDEN + 1, ord("\t")), *range(ord("\r") + 1, SPACE)]

_IN_WORD = np.isin(np.arange(256), [*WORD_BYTES, *b"+-"])


class _Edges(NamedTuple):
    """Where each of some tokens starts and ends."""

    starts: Indices
    ends: Indices


class _Chunk:
    """Whole lines, with a newline before the first and after the last, so that every field has two separators.

    Line i of `text` lies between `newlines[i]` and `newlines[i + 1]`.
    """

    def __init__(self, source: Source, start: int, end: int) -> None:
        self._data = source.data
        self._start = start
        self.origin = start - 1
        """The offset in the file of the first byte of `text`."""
        self.text = _framed(np.frombuffer(source.data, np.uint8), start, end)
        self.newlines = np.flatnonzero(self.text == NEWLINE)
        self.nb_lines = len(self.newlines) - 1

    def may_have(self, byte: int) -> bool:
        """Far quicker than an array operation, which can then be saved for the many marks that a file never uses."""
        return self._data.find(byte, self._start, self._start + len(self.text)) >= 0

    def lines_matching(self, pattern: str) -> Flags:
        return arrow.matches(pattern, self.text, self.newlines + 1)


class RowChunkReader:
    """Keeps no state between chunks, so that threads can share it."""

    def __init__(self, plan: RowPlan, kinds: Mapping[str, Kind]) -> None:
        self._plan = plan
        self._kinds = kinds
        # Longest first, so that a mark is not taken for a shorter one inside it.
        by_length = sorted(plan.marks, key=len, reverse=True)
        # A single letter needs a stand-in too, since the same letter may be part of a field.
        words = [mark for mark in by_length if len(mark) > 1 or mark.isalnum()]
        self._stand_ins = dict(zip(words, _MARK_STAND_INS, strict=False))
        self._code_of_byte = np.full(256, BLANK, np.uint8)
        self._code_of_byte[NEWLINE] = LINE_END
        self._code_of_byte[_HIDDEN] = COMMENT
        for mark, code in plan.mark_codes.items():
            self._code_of_byte[self._stand_ins.get(mark, mark[0])] = code
        is_mark = self._code_of_byte != BLANK
        self._visible_separators = [byte for byte in range(SPACE + 1, 256) if is_mark[byte] or byte in plan.blanks]
        self._in_word = _IN_WORD & ~is_mark

    def read(self, source: Source, start: int, end: int) -> Rows:
        """The rows from `start` to `end`. Those that the plan does not cover come back as damaged."""
        chunk = _Chunk(source, start, end)
        if arrow.all_match(self._plan.line, chunk.text):
            refused = np.zeros(chunk.nb_lines, np.bool_)
        else:
            refused = ~chunk.lines_matching(self._plan.line)
        while True:
            try:
                columns = self._columns(chunk, refused)
                break
            except Refused as refusal:
                # A line can match and still be unreadable here, as with an integer that is too large.
                refused[np.searchsorted(chunk.newlines, refusal.places) - 1] = True
        lines = Rows("", source, starts=chunk.newlines[:-1] + start, columns=columns, damaged=refused)
        return self._without_gaps(lines, chunk)

    def places(self, source: Source, start: int, end: int) -> Places | None:
        """Where the fields of one row stand, if the plan covers it."""
        chunk = _Chunk(source, start, end)
        if not arrow.all_match(self._plan.line, chunk.text):
            return None
        try:
            _, fields = self._split(chunk, refused=np.zeros(1, np.bool_))
        except Refused:
            return None
        # The chunk's text has a newline before the row. An empty field is shown as the separator after it.
        origin = start - 1
        return {
            role: np.stack([starts, np.maximum(ends, starts + 1)], axis=1) + origin
            for role, (starts, ends) in fields.items()
        }

    def _without_gaps(self, lines: Rows, chunk: _Chunk) -> Rows:
        """Takes the empty lines and the comment lines out of the rows, and lists them as gaps."""
        refused = lines.damaged
        is_row = refused.copy()
        for role, column in lines.columns.items():
            if role != self._plan.comment_role:
                is_row |= column.offsets[1:] != column.offsets[:-1]
        if is_row.all():
            return lines
        if self._plan.marks:
            # A line of marks alone has no field, and yet is no gap. The token path says what it is.
            refused = refused | ~(is_row | chunk.lines_matching(self._plan.empty_line))
            is_row |= refused
        columns = {}
        for role, column in lines.columns.items():
            kept = _selected(column, rows=is_row, with_values=is_row & ~refused)
            if len(kept.values):
                columns[role] = kept
        return Rows(
            name="",
            source=lines.source,
            starts=lines.starts[is_row],
            columns=columns,
            damaged=refused[is_row],
            gaps=lines.starts[~is_row],
        )

    def _columns(self, chunk: _Chunk, refused: Flags) -> dict[str, Column]:
        """A column for each role, with a row for every line. Raises `Refused`."""
        prepared, fields = self._split(chunk, refused)
        columns = {}
        for role, (starts, ends) in fields.items():
            offsets = _offsets(starts, chunk.newlines)
            if self._kinds[role] == Kind.FLOAT:
                is_written = ends > starts if self._plan.empty_field else None
                columns[role] = Column(converting.floats(prepared, starts, ends, is_written), offsets)
            elif is_cell(role):
                converting.checked_lengths(starts, ends)
                columns[role] = Column(cells_at(starts, ends, chunk.origin), offsets)
            elif self._kinds[role] == Kind.INT:
                columns[role] = Column(converting.integers(prepared, starts, ends), offsets)
            else:
                # The lexer limits the length of a word, but not that of a comment.
                if role != self._plan.comment_role:
                    converting.checked_lengths(starts, ends)
                columns[role] = Column(arrow.texts(chunk.text, starts, ends), offsets)
        return columns

    def _split(self, chunk: _Chunk, refused: Flags) -> tuple[Text, dict[str, _Edges]]:
        """The text as the conversions need it, and the edges of each role's fields. Raises `Refused`."""
        fields = {}
        line_starts = chunk.newlines[:-1] + 1
        line_ends = chunk.newlines[1:]
        comment_starts = self._comment_starts(chunk)
        has_comment = ~refused & (comment_starts < line_ends)
        if self._plan.comment_role and has_comment.any():
            fields[self._plan.comment_role] = _Edges(comment_starts[has_comment], line_ends[has_comment])

        hidden_from = np.where(refused, line_starts, comment_starts)
        hiding = np.flatnonzero(hidden_from < line_ends)
        prepared, is_separator = self._prepared(chunk, hidden=_Edges(hidden_from[hiding], line_ends[hiding]))

        separators = np.flatnonzero(is_separator)
        codes = self._code_of_byte.take(prepared.take(separators))
        roles = roles_of_slots(self._plan, codes, is_empty=separators[1:] - separators[:-1] == 1)
        if roles.min() == UNKNOWN:
            raise Refused(separators[:-1][roles == UNKNOWN] + 1)
        for entry, role in enumerate(self._plan.table.roles, FIRST_ROLE):
            slots = np.flatnonzero(roles == entry)
            if len(slots):
                fields[role] = _Edges(separators.take(slots) + 1, separators[1:].take(slots))
        return prepared, fields

    def _comment_starts(self, chunk: _Chunk) -> Indices:
        """Where each line's comment starts. For a line that has none, where the line ends."""
        line_ends = chunk.newlines[1:]
        if not self._plan.comment:
            return line_ends
        opener = min(self._plan.comment.first_bytes)
        if not chunk.may_have(opener):
            return line_ends
        # With one past the end, every line has a next opener.
        openers = np.append(np.flatnonzero(chunk.text == opener), len(chunk.text))
        next_openers: Indices = openers[np.searchsorted(openers, chunk.newlines[:-1])]
        return np.minimum(next_openers, line_ends)

    def _prepared(self, chunk: _Chunk, hidden: _Edges) -> tuple[Text, Flags]:
        """The text with one byte for each mark and a point in each number, and which of its bytes are separators."""
        long_marks = [mark for mark in self._stand_ins if all(map(chunk.may_have, mark))]
        has_commas = self._plan.has_decimal_comma and chunk.may_have(COMMA)
        text = chunk.text
        if long_marks or has_commas or len(hidden.starts):
            text = text.copy()
        for mark in long_marks:
            self._shorten(mark, text)
        is_separator = text <= SPACE
        for byte in filter(chunk.may_have, self._visible_separators):
            is_separator |= text == byte
        # Only after that, since a point may be a separator itself.
        if has_commas:
            text += (text == COMMA).view(np.uint8) * np.uint8(POINT - COMMA)
        if len(hidden.starts):
            # Hidden text becomes one slot, after a separator for which the role table says to skip it.
            is_separator &= _outside(hidden, len(text))
            text[hidden.starts] = _HIDDEN
            is_separator[hidden.starts] = True
        if any(map(chunk.may_have, self._plan.quotes)):
            is_separator &= ~self._in_quotes(chunk, hidden)
        return text, is_separator

    def _in_quotes(self, chunk: _Chunk, hidden: _Edges) -> Flags:
        """Whether each byte has an odd number of quotes up to it. Raises `Refused` for a line that leaves one open."""
        is_quote = one_of(chunk.text, self._plan.quotes)
        if len(hidden.starts):
            is_quote &= _outside(hidden, len(is_quote))
        in_quotes = odd_so_far(is_quote)
        is_open = in_quotes[chunk.newlines]
        if is_open.any():
            raise Refused(chunk.newlines[1:][is_open[1:] != is_open[:-1]])
        return in_quotes

    def _shorten(self, mark: bytes, text: Text) -> None:
        """Overwrites each whole occurrence of a mark with its stand-in and padding, which counts as blanks."""
        places = np.flatnonzero(text[: -len(mark)] == mark[0])
        for distance, byte in enumerate(mark[1:], 1):
            places = places[text[places + distance] == byte]
        # A keyword inside a longer word is no mark.
        if mark[:1].isalnum():
            places = places[~self._in_word[text[places - 1]]]
        if mark[-1:].isalnum() and self._plan.marks[mark].string:
            places = places[~self._in_word[text[places + len(mark)]]]
        text[places] = self._stand_ins[mark]
        for distance in range(1, len(mark)):
            text[places + distance] = _PADDING


def _framed(data: Text, start: int, end: int) -> Text:
    """The lines with a newline before the first and after the last. Only a file's two ends need a copy."""
    ends_line = data[end - 1] == NEWLINE
    if start and data[start - 1] == NEWLINE and ends_line:
        return data[start - 1 : end]
    size = end - start
    text = np.full(size + 1 if ends_line else size + 2, NEWLINE, np.uint8)
    text[1 : size + 1] = data[start:end]
    return text


def _outside(stretches: _Edges, size: int) -> Flags:
    """Whether each of `size` places is in none of the stretches. For 1 to 3 of 4: [True, False, False, True]."""
    edges = np.stack(stretches, axis=1).ravel()
    lengths = np.diff(edges, prepend=0, append=size)
    is_outside = np.arange(len(lengths)) % 2 == 0
    return np.repeat(is_outside, lengths)


def _offsets(starts: Indices, newlines: Indices) -> Indices:
    """How many of the tokens start before each newline. The starts [1, 3, 7] and newlines [0, 6, 9] give [0, 2, 3]."""
    # Often every line has as many, and to confirm that is quicker than to search.
    per_line, rest = divmod(len(starts), len(newlines) - 1)
    if not rest:
        firsts = starts[::per_line]
        lasts = starts[per_line - 1 :: per_line]
        if (firsts > newlines[:-1]).all() and (lasts < newlines[1:]).all():
            return np.arange(0, len(starts) + 1, per_line)
    return indices(np.searchsorted(starts, newlines))


def _selected(column: Column, rows: Flags, with_values: Flags) -> Column:
    """The column for some of its `rows`. Only those `with_values` keep their fields."""
    counts = column.counts
    values = column.values
    if counts[~with_values].any():
        values = values[np.repeat(with_values, counts)]
    kept_counts = (counts * with_values)[rows]
    return Column(values, offsets=np.append(0, np.cumsum(kept_counts)))
