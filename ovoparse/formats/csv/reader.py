"""Reads a table's rows: in bulk where they are many and sound, and otherwise line by line."""

import re
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial

from ovoparse.ast import Document, Table, Value
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code, Report, Source, Span
from ovoparse.formats.csv import decimal_mark, rows
from ovoparse.formats.csv.bulk import Piece, read_bulk
from ovoparse.formats.csv.cells import split
from ovoparse.formats.csv.faults import explain_row
from ovoparse.formats.csv.layout import Layout, find_layout
from ovoparse.formats.csv.numerals import mark_in
from ovoparse.formats.csv.refusal import Refusal
from ovoparse.formats.rules import ROLES
from ovoparse.syntax.bulk import chunking
from ovoparse.syntax.bulk.builders import RowsBuilder

_LINE = re.compile(rb"[^\n]+")
_LARGEST_CHUNK = 1 << 22
_CHUNK_PER_COLUMN = 1 << 12
"""Arrow has a cost for each column of a chunk, so wide tables get larger chunks."""
_SMALLEST_CHUNK = 1 << 11
_CHEAPER_THAN_LARK = 8
"""Line by line, a table is read about this many times as fast as a format with a grammar."""


class CsvReader:
    """Reads a file's windows in turn. The first must satisfy `holds_sample`, or be the whole file.

    `reread` gives the windows again from the start, to look for the decimal mark if the first rows do not show it.
    """

    def __init__(self, options: Options, report: Report, reread: Callable[[], Iterable[Source]] | None = None) -> None:
        self._options = options
        self._report = report
        self._reread = reread
        self.layout: Layout
        self._has_layout = False
        self._searched: Source | None = None
        self._gave_up = False
        self._first_comment: Span | None = None

    def read(self, source: Source) -> Document | None:
        start, passed_over = source.start, list[Value[str]]()
        if not self._has_layout:
            try:
                self.layout = find_layout(source, self._options)
            except Refusal as refusal:
                self._report.add(refusal.code, refusal.span, refusal.message, help=refusal.help)
                return None
            self._has_layout = True
            start = self.layout.start
        passed_over += self.layout.passed_over
        self._first_comment = None
        gathered = self._read_rows(source, start)
        if self._first_comment and all(part.value != "the comments" for part in passed_over):
            passed_over.append(Value("the comments", self._first_comment))
        block = gathered.finish("example", source, (), partial(rows.places, source, self.layout))
        first = int(block.starts[0]) if len(block) else start
        opening = Span(source, first, first)
        table = Table(
            (block,), "example", opening, feature_names=self.layout.feature_names, passed_over=tuple(passed_over)
        )
        return Document("csv", opening, data=(table,))

    def _read_rows(self, source: Source, start: int) -> RowsBuilder:
        end = len(source.data)
        gathered = RowsBuilder(ROLES.fields)
        if not chunking.takes_bulk_path((end - start) // _CHEAPER_THAN_LARK):
            self._by_lines(source, start, end, gathered)
            return gathered

        def cut(offset: int) -> int:
            return source.line_end(offset - 1) + 1

        def work(first: int, last: int) -> tuple[int, int, Piece | None]:
            if self._gave_up:
                return first, last, None
            return first, last, read_bulk(source, first, last, self.layout, allow_nan=self._options.allow_nan)

        def take(first: int, last: int, piece: Piece | None) -> None:
            """What Arrow declines is halved until it is small, so that one fault does not slow a whole chunk."""
            if self._gave_up:
                return
            if piece is not None:
                gathered.add(piece.rows, (last - start) / (end - start))
                self._first_comment = self._first_comment or piece.first_comment
            elif last - first > _SMALLEST_CHUNK and (middle := cut((first + last) // 2)) < last:
                take(*work(first, middle))
                take(*work(middle, last))
            else:
                self._by_lines(source, first, last, gathered)

        size = min(_LARGEST_CHUNK, max(chunking.CHUNK, self.layout.width * _CHUNK_PER_COLUMN))
        with closing(chunking.chunks(source, start, end, cut, work, may_stop=False, most=size)) as pieces:
            for piece in pieces:
                take(*piece)
        return gathered

    def _by_lines(self, source: Source, first: int, last: int, gathered: RowsBuilder) -> None:
        for found in _LINE.finditer(source.data, first, last):
            if self._gave_up:
                return
            line = Span(source, *found.span())
            text = line.text
            if rows.is_empty(text, self.layout):
                continue
            if rows.is_comment(text, self.layout):
                self._first_comment = self._first_comment or line
            else:
                gathered.add_row(line.start, self._read_row(line))

    def _read_row(self, line: Span) -> rows.Fields | None:
        allow_nan = self._options.allow_nan
        fields = rows.read_row(line.text, self.layout, allow_nan=allow_nan)
        if fields is None and self._finds_decimal_mark(line):
            fields = rows.read_row(line.text, self.layout, allow_nan=allow_nan)
        if fields is None and self._report.explains:
            explain_row(line, self.layout, self._report, allow_nan=allow_nan)
        elif fields is None:
            self._gave_up = True
            self._report.add(Code.MORE_FAULTS, line, "there are too many faulty rows to read on from here")
        return fields

    def _finds_decimal_mark(self, line: Span) -> bool:
        """Look through the file for the mark, the first time that a number needs one."""
        layout = self.layout
        has_searched = self._searched is line.source or (self._searched is not None and self._reread is not None)
        if layout.decimal or has_searched or not any(map(mark_in, split(line.text, layout.delimiter))):
            return False
        self._searched = line.source
        windows = self._reread() if self._reread else [line.source]
        mark = decimal_mark.first_shown(windows, layout.start, layout.delimiter, layout.features, layout.label)
        self.layout = replace(layout, decimal=mark)
        return mark is not None
