"""Reads a table's rows: on the bulk path where they are many and sound, and otherwise line by line."""

import re
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ovoparse.ast import Document, Table, Value
from ovoparse.ast.vocabulary import RowKind
from ovoparse.checks.columns.refusal import Refusal
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code, Report, Source, Span
from ovoparse.formats import lookahead
from ovoparse.formats.csv import decimal_mark, rows
from ovoparse.formats.csv.bulk import Piece, read_bulk
from ovoparse.formats.csv.cells import split
from ovoparse.formats.csv.faults import explain_row
from ovoparse.formats.csv.layout import Layout, find_layout
from ovoparse.formats.csv.numerals import mark_in
from ovoparse.formats.rules import ROLES
from ovoparse.syntax.bulk import chunking
from ovoparse.syntax.bulk.builders import RowsBuilder
from ovoparse.syntax.parser.budget import can_explain
from ovoparse.system.input import Input

_LINE = re.compile(rb"[^\n]+")
_COMMENTS = "the comments"

_LARGEST_CHUNK = 1 << 22
_CHUNK_PER_COLUMN = 1 << 12
"""Arrow has a cost for each column of a chunk, so wide tables get larger chunks."""
_SMALLEST_CHUNK = 1 << 11
"""A chunk of this many bytes that Arrow declines is not halved again, but read line by line."""
_FASTER_THAN_TOKEN_PATH = 8
"""Line by line, a table is read about this many times as fast as a grammar's format, so the bulk path pays later."""


class _Chunk(NamedTuple):
    """Whole lines of a window, and what the bulk path made of them. `piece` is None if it declined them."""

    start: int
    end: int
    piece: Piece | None


class CsvReader:
    """Reads a file's windows in turn. The first must satisfy `holds_sample`, or be the whole file.

    `streamed` is the file that the windows come from, to look for the decimal mark if the first rows do not show it.
    """

    def __init__(self, options: Options, report: Report, streamed: Input | None = None) -> None:
        self._options = options
        self._report = report
        # A pipe has no size, and cannot be read a second time.
        self._rereadable = streamed if streamed and streamed.size else None
        self._layout: Layout
        self._has_layout = False
        self._searched_for_mark: Source | None = None
        self._gave_up = False
        self._first_comment: Span | None = None

    def read(self, source: Source, is_last: bool = True) -> Document | None:
        start = source.start
        if not self._has_layout:
            try:
                self._layout = find_layout(source, self._options)
            except Refusal as refusal:
                self._report.add(refusal.code, refusal.span, refusal.message, help=refusal.help)
                return None
            self._has_layout = True
            start = self._layout.start
        table = self._read_table(source, start)
        return Document("csv", table.span, data=(table,))

    def _read_table(self, source: Source, start: int) -> Table:
        self._first_comment = None
        builder = RowsBuilder(ROLES.fields)
        nb_bytes = len(source.data) - start
        if chunking.takes_bulk_path(nb_bytes // _FASTER_THAN_TOKEN_PATH):
            self._read_in_bulk(source, start, builder)
        else:
            self._read_by_lines(source, start, len(source.data), builder)
        block = builder.finish(RowKind.EXAMPLE, source, (), partial(rows.places, source, self._layout))
        first_row = int(block.starts[0]) if len(block) else start
        return Table(
            blocks=(block,),
            noun="example",
            span=Span(source, first_row, first_row),
            feature_names=self._layout.feature_names,
            passed_over=self._passed_over(),
        )

    def _passed_over(self) -> tuple[Value[str], ...]:
        """What the window holds besides its rows. Comments are listed once, be they above the rows or among them."""
        parts = list(self._layout.passed_over)
        if self._first_comment and all(part.value != _COMMENTS for part in parts):
            parts.append(Value(_COMMENTS, self._first_comment))
        return tuple(parts)

    # ---- The bulk path

    def _read_in_bulk(self, source: Source, start: int, builder: RowsBuilder) -> None:
        size_for_width = max(chunking.CHUNK, self._layout.width * _CHUNK_PER_COLUMN)
        chunks = chunking.chunks(
            source,
            start,
            len(source.data),
            partial(_next_line_start, source),
            partial(self._read_chunk, source),
            may_stop=False,
            most=min(size_for_width, _LARGEST_CHUNK),
        )
        with closing(chunks):
            for chunk in chunks:
                self._add_chunk(chunk, source, start, builder)

    def _read_chunk(self, source: Source, start: int, end: int) -> _Chunk:
        """This may run in another thread, so it changes nothing."""
        if self._gave_up:
            return _Chunk(start, end, piece=None)
        return _Chunk(start, end, read_bulk(source, start, end, self._layout, allow_nan=self._options.allow_nan))

    def _add_chunk(self, chunk: _Chunk, source: Source, rows_start: int, builder: RowsBuilder) -> None:
        """What Arrow declines is bisected until it is small, so that one fault does not slow a whole chunk."""
        if self._gave_up:
            return
        if chunk.piece is not None:
            share_read = (chunk.end - rows_start) / (len(source.data) - rows_start)
            builder.add(chunk.piece.rows, share_read)
            self._first_comment = self._first_comment or chunk.piece.first_comment
            return
        middle = _next_line_start(source, (chunk.start + chunk.end) // 2)
        if chunk.end - chunk.start <= _SMALLEST_CHUNK or middle >= chunk.end:
            self._read_by_lines(source, chunk.start, chunk.end, builder)
            return
        for start, end in ((chunk.start, middle), (middle, chunk.end)):
            self._add_chunk(self._read_chunk(source, start, end), source, rows_start, builder)

    # ---- Line by line

    def _read_by_lines(self, source: Source, start: int, end: int, builder: RowsBuilder) -> None:
        for found in _LINE.finditer(source.data, start, end):
            if self._gave_up:
                return
            line = Span(source, *found.span())
            text = line.text
            if rows.is_empty(text, self._layout):
                continue
            if rows.is_comment(text, self._layout):
                self._first_comment = self._first_comment or line
            else:
                builder.add_row(line.start, self._read_row(line))

    def _read_row(self, line: Span) -> rows.Fields | None:
        """None for a faulty row, which is reported."""
        allow_nan = self._options.allow_nan
        fields = rows.read_row(line.text, self._layout, allow_nan=allow_nan)
        if fields is None and self._finds_decimal_mark(line):
            fields = rows.read_row(line.text, self._layout, allow_nan=allow_nan)
        if fields is not None:
            return fields
        if can_explain(self._report):
            explain_row(line, self._layout, self._report, allow_nan=allow_nan)
        else:
            self._gave_up = True
            self._report.add(Code.MORE_FAULTS, line, "there are too many faulty rows to read on from here")
        return None

    def _finds_decimal_mark(self, line: Span) -> bool:
        """Look through the file for the mark, the first time that a number needs one."""
        layout = self._layout
        if layout.decimal or self._has_searched(line.source):
            return False
        if not any(mark_in(cell) for cell in split(line.text, layout.delimiter)):
            return False
        self._searched_for_mark = line.source
        windows: Iterable[Source] = [line.source]
        if self._rereadable:
            windows = lookahead.windows_again(self._rereadable)
        mark = decimal_mark.first_shown(windows, layout.start, layout.delimiter, layout.features, layout.label)
        self._layout = replace(layout, decimal=mark)
        return mark is not None

    def _has_searched(self, window: Source) -> bool:
        """One search covers a file that can be read again. In a pipe it covers only its own window."""
        if self._rereadable:
            return self._searched_for_mark is not None
        return self._searched_for_mark is window


def _next_line_start(source: Source, offset: int) -> int:
    """The first start of a line at or after `offset`."""
    return source.line_end(offset - 1) + 1
