"""Reads a run of rows: on the bulk path where the plan covers them, and on the token path where it does not."""

from contextlib import closing
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from ovoparse.ast.arrays import Indices, Places, Rows, indices
from ovoparse.diagnostics import Report, Source, Span
from ovoparse.diagnostics.source import NEWLINE
from ovoparse.syntax.bulk import chunking
from ovoparse.syntax.bulk.builders import RowsBuilder
from ovoparse.syntax.bulk.rows.faults import explain_row, explain_value
from ovoparse.syntax.bulk.rows.lines import LONG_ROW, LineParser
from ovoparse.syntax.bulk.runs import RunBounds, count_unexplained
from ovoparse.syntax.grammar.ebnf import Ebnf
from ovoparse.syntax.grammar.regexes import TOO_LARGE, NotPlain
from ovoparse.syntax.grammar.rewrite import RunRule
from ovoparse.syntax.parser.budget import can_explain
from ovoparse.syntax.parser.lexer import Lexer
from ovoparse.syntax.parser.tables import StackState

# The bulk path is imported only when it is taken, since pyarrow takes longer to import than a small file to check.
if TYPE_CHECKING:
    from ovoparse.syntax.bulk.rows.chunks import RowChunkReader
    from ovoparse.syntax.bulk.rows.plan import RowPlan


class RowRun:
    """The reader of one row rule, for any number of files. `state` is where the rule's parse table starts."""

    def __init__(self, rule: RunRule, ebnf: Ebnf, state: StackState, lexer: Lexer) -> None:
        self.rule = rule
        self.lexer = lexer
        self._ebnf = ebnf
        self._parser = LineParser(state, lexer, self._loops)

    @cached_property
    def plan(self) -> "RowPlan | str":
        """The plan for the bulk path, or the reason why there is none."""
        from ovoparse.syntax.bulk.rows.plan import compile_row

        try:
            return compile_row(self._ebnf, self.rule.start, self.lexer)
        except NotPlain as reason:
            return str(reason)

    @cached_property
    def obstacle(self) -> str | None:
        """Why the run cannot take the bulk path, if it cannot. To find out imports pyarrow."""
        if isinstance(self.plan, str):
            return self.plan
        from ovoparse.syntax.bulk import arrow

        return None if arrow.compiles(self.plan.line) else TOO_LARGE

    def fits(self, source: Source, start: int) -> bool:
        """Whether a sound row starts here."""
        return self._parser.is_row(source.data, start, _next_line(source, start))

    def read(self, bounds: RunBounds, report: Report) -> tuple[Rows, int]:
        """The rows, and where they end."""
        reading = _Reading(self._parser, bounds, report)
        if chunking.takes_bulk_path(bounds.end - bounds.start) and self._chunk_reader:
            end = reading.on_bulk_path(self._chunk_reader)
        else:
            end = reading.on_token_path()
        # A message often asks for several fields of one row, or compares two rows.
        places = lru_cache(maxsize=2)(partial(self._places, bounds.source))
        return reading.rows.finish(self.rule.name, bounds.source, self.rule.parts, places), end

    @cached_property
    def _chunk_reader(self) -> "RowChunkReader | None":
        if isinstance(self.plan, str) or self.obstacle:
            return None
        from ovoparse.syntax.bulk.rows.chunks import RowChunkReader

        return RowChunkReader(self.plan, self.lexer.roles.fields)

    def _loops(self) -> list[bytes]:
        return [] if isinstance(self.plan, str) else self.plan.loops

    def _places(self, source: Source, start: int) -> Places:
        """Where the fields of the row at `start` stand. They are not kept, so the row is read again."""
        end = _next_line(source, start)
        reader = self._chunk_reader if chunking.takes_bulk_path(end - start) else None
        if reader and (places := reader.places(source, start, end)):
            return places
        edges: dict[str, list[tuple[int, int]]] = {}
        for field in self._parser.fields(source.data, start, end) or ():
            edges.setdefault(field.role, []).append((field.start, field.end))
        return {role: indices(pairs) for role, pairs in edges.items()}


class _Reading:
    """One pass over one run, which gathers its `rows`."""

    def __init__(self, parser: LineParser, bounds: RunBounds, report: Report) -> None:
        self._parser = parser
        self._bounds = bounds
        self._source = bounds.source
        self._report = report
        self.rows = RowsBuilder(parser.lexer.roles.fields)

    def on_token_path(self) -> int:
        """Reads the run line by line, and gives its end."""
        position = self._bounds.start
        while position < self._bounds.end and len(self.rows) != self._bounds.limit and self._read_line(position):
            position = _next_line(self._source, position)
        return position

    def on_bulk_path(self, reader: "RowChunkReader") -> int:
        """Reads the run chunk by chunk, and gives its end."""
        bounds = self._bounds

        def cut(offset: int) -> int:
            return _next_line(self._source, offset - 1)

        def work(start: int, end: int) -> tuple[Rows, float]:
            return reader.read(self._source, start, end), bounds.share_before(end)

        chunks = chunking.chunks(self._source, bounds.start, bounds.end, cut, work, may_stop=bounds.may_stop)
        with closing(chunks):
            for chunk, share in chunks:
                end = self._take_chunk(chunk, share)
                if end is not None:
                    return end
        return bounds.end

    def _take_chunk(self, chunk: Rows, share: float) -> int | None:
        """Adds a chunk's rows, and puts those that it refused through the token path.

        Gives the run's end if that is in this chunk.
        """
        refused = np.flatnonzero(chunk.damaged)
        first = 0
        while True:
            stop = self._next_stop(chunk, refused[np.searchsorted(refused, first) :])
            room = self._bounds.room(len(self.rows))
            if room is not None and stop - first >= room:
                self._add_rows(chunk, first, first + room, share)
                return _next_line(self._source, int(chunk.starts[first + room - 1]))
            self._add_rows(chunk, first, stop, share)
            if stop == len(chunk):
                return None
            start = int(chunk.starts[stop])
            if not can_explain(self._report) or not self._read_line(start):
                return start
            first = stop + 1

    def _next_stop(self, chunk: Rows, refused: Indices) -> int:
        """The first of the refused rows that needs a look, or else the number of rows."""
        # Once errors are only counted, a refused row matters only if the run ends there.
        passed = 0 if can_explain(self._report) else self._bounds.first_stop(chunk.starts[refused])
        if passed < len(refused):
            return int(refused[passed])
        return len(chunk)

    def _add_rows(self, chunk: Rows, first: int, stop: int, share: float) -> None:
        part = chunk if stop - first == len(chunk) else chunk.slice(first, stop)

        def first_damaged() -> Span:
            return part.row_span(int(part.damaged.argmax()))

        count_unexplained(self._report, int(part.damaged.sum()), first_damaged, "line")
        self.rows.add(part, share)

    def _read_line(self, start: int) -> bool:
        """Adds one line on the token path. False if the run ends before it."""
        source, parser = self._source, self._parser
        end = _next_line(source, start)
        text_start = parser.lexer.skip(source.data, start, end)
        if text_start == end or source.data[text_start] == NEWLINE:
            self.rows.add_gap(start)
            return True

        # A long row comes here mostly because it is faulty, which skimming shows sooner.
        may_be_sound = end - start <= LONG_ROW or parser.is_row(source.data, start, end)
        fields = parser.fields(source.data, start, end) if may_be_sound else None
        if fields is None and self._bounds.stops_at(start):
            return False

        values = None if fields is None else parser.values(fields)
        if values is None:
            if not can_explain(self._report):
                count_unexplained(self._report, 1, lambda: Span(source, start, start).whole_line, "line")
            elif fields is None:
                values = explain_row(parser, Span(source, start, end), self._report)
            else:
                explain_value(parser.lexer, source, fields, self._report)
        self.rows.add_row(start, values)
        return True


def _next_line(source: Source, offset: int) -> int:
    return min(len(source.data), source.line_end(offset) + 1)
