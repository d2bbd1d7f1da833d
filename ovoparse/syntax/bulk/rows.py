"""Reads a run of rows: in bulk where the plan covers them, and through Lark's tables where it does not."""

import re
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ovoparse.ast.arrays import Places, Rows, indices
from ovoparse.diagnostics import Code, Report, Source, Span
from ovoparse.diagnostics.report import EXPLAINED
from ovoparse.syntax.bulk import chunking
from ovoparse.syntax.bulk.builders import RowsBuilder
from ovoparse.syntax.bulk.runs import RunBounds, count_unexplained
from ovoparse.syntax.grammar.ebnf import Ebnf
from ovoparse.syntax.grammar.regexes import TOO_LARGE, NotPlain
from ovoparse.syntax.grammar.rewrite import RunRule
from ovoparse.syntax.parser.lexer import Lexer, Token
from ovoparse.syntax.parser.tables import END, State
from ovoparse.syntax.parser.typos import ParseError, all_commas, named_cause, unexpected
from ovoparse.syntax.parser.values import convert, report_unconvertible

if TYPE_CHECKING:
    from ovoparse.syntax.bulk.row_chunks import RowChunks
    from ovoparse.syntax.bulk.row_plan import RowPlan

_LONG_ROW = 200
"""In a longer row, stretches that repeat soundly are skipped when only its faults matter."""
_SKIM = 1 << 16

Fields = list[tuple[str, int, int, bytes]]


class RowRun:
    def __init__(self, rule: RunRule, ebnf: Ebnf, state: State, lexer: Lexer) -> None:
        self.rule, self._ebnf, self._state, self.lexer = rule, ebnf, state, lexer
        self._kinds = lexer.roles.fields

    @cached_property
    def plan(self) -> "RowPlan | str":
        """The plan for the fast way, or the reason why there is none."""
        from ovoparse.syntax.bulk.row_plan import compile_row

        try:
            return compile_row(self._ebnf, self.rule.start, self.lexer)
        except NotPlain as reason:
            return str(reason)

    @cached_property
    def _chunks(self) -> "RowChunks | None":
        if isinstance(self.plan, str) or self.obstacle:
            return None
        from ovoparse.syntax.bulk.row_chunks import RowChunks

        return RowChunks(self.plan, self._kinds)

    @cached_property
    def obstacle(self) -> str | None:
        """Why the run cannot be read in bulk, if it cannot. To find out imports pyarrow."""
        if isinstance(self.plan, str):
            return self.plan
        from ovoparse.syntax.bulk import arrow

        return None if arrow.compiles(self.plan.line) else TOO_LARGE

    @cached_property
    def _loops(self) -> list[re.Pattern[bytes]]:
        passes = () if isinstance(self.plan, str) else dict.fromkeys(self.plan.loops)
        return [re.compile(b"(%b)(%b)(%b){2,}+" % (one, one, one)) for one in passes]

    def fits(self, source: Source, start: int) -> bool:
        return self._tokens(source.data, start, _next_line(source, start), skim=True) is not None

    def read(self, reach: RunBounds, report: Report) -> tuple[Rows, int]:
        """The rows, and where they end."""
        source, rows = reach.source, RowsBuilder(self._kinds)
        if chunking.takes_bulk_path(reach.end - reach.start) and self._chunks:
            end = self._read_chunks(self._chunks, reach, rows, report)
        else:
            end = reach.start
            while end < reach.end and len(rows) != reach.limit and self._read_line(reach, end, rows, report):
                end = _next_line(source, end)
        places = lru_cache(2)(partial(self._places, source))
        return rows.finish(self.rule.name, source, self.rule.parts, places), end

    def _read_chunks(self, reader: "RowChunks", reach: RunBounds, rows: RowsBuilder, report: Report) -> int:
        source = reach.source

        def work(start: int, end: int) -> tuple[Rows, float]:
            return reader.read(source, start, end), (end - reach.start) / (reach.end - reach.start)

        def cut(offset: int) -> int:
            return _next_line(source, offset - 1)

        may_stop = reach.stops is not None or reach.limit is not None
        with closing(chunking.chunks(source, reach.start, reach.end, cut, work, may_stop)) as results:
            for piece, share in results:
                if (end := self._take(piece, share, reach, rows, report)) is not None:
                    return end
        return reach.end

    def _take(self, piece: Rows, share: float, reach: RunBounds, rows: RowsBuilder, report: Report) -> int | None:
        """Add a chunk's rows, with Lark's reading of those it refused. Gives the run's end if it is here."""
        refused, taken = np.flatnonzero(piece.damaged), 0
        for number, row in enumerate([*refused.tolist(), len(piece)]):
            if not report.explains:
                stop = number + reach.first_stop(piece.starts[refused[number:]])
                row = int(refused[stop]) if stop < len(refused) else len(piece)
            full = reach.limit is not None and len(rows) + row - taken >= reach.limit
            if full and reach.limit is not None:
                row = taken + reach.limit - len(rows)
            part = piece if row - taken == len(piece) else piece.slice(taken, row)
            count_unexplained(report, int(part.damaged.sum()), partial(_first_damaged, part), "line")
            rows.add(part, share)
            if full:
                return _next_line(reach.source, int(piece.starts[row - 1]))
            if row == len(piece):
                break
            start, taken = int(piece.starts[row]), row + 1
            if not report.explains or not self._read_line(reach, start, rows, report):
                return start
        return None

    def _read_line(self, reach: RunBounds, start: int, rows: RowsBuilder, report: Report) -> bool:
        """Add one line, unless the run ends before it."""
        source, data = reach.source, reach.source.data
        end = _next_line(source, start)
        if (first := self.lexer.skip(data, start, end)) == end or data[first] == 10:
            rows.add_gap(start)
            return True
        sound = end - start <= _LONG_ROW or self._tokens(data, start, end, skim=True) is not None
        fields = self._fields(data, self._tokens(data, start, end)) if sound else None
        if fields is None and reach.stops and reach.stops(start):
            return False
        values = None if fields is None else self._values(fields)
        if values is None and not report.explains:
            count_unexplained(report, 1, lambda: Span(source, start, start).whole_line, "line")
        elif fields is None:
            values = self._explain(source, start, end, report)
        elif values is None:
            role, first, last, _ = next(f for f in fields if convert(self._kinds[f[0]], f[3]) is None)
            title = self.lexer.roles.titles[role]
            report_unconvertible(self._kinds[role], Span(source, first, last), title, report)
        rows.add_row(start, values)
        return True

    def _values(self, fields: Fields) -> dict[str, list[Any]] | None:
        values: dict[str, list[Any]] = {}
        for role, _, _, text in fields:
            if (value := convert(self._kinds[role], text)) is None:
                return None
            values.setdefault(role, []).append(value)
        return values

    def _tokens(self, data: bytes, position: int, end: int, skim: bool = False) -> list[Token] | None:
        """The row's tokens, or None if it is faulty. With `skim`, some may be left out."""
        tokens, state, lexer = [], self._state, self.lexer
        while END not in state.moves:
            if skim:
                position = self._skim(state, data, position, end)
            move, start, position = lexer.scan(state, data, position, end)
            if move is None:
                return None
            tokens.append((move, start, position))
            state = move.target
        return tokens

    def _skim(self, state: State, data: bytes, position: int, end: int) -> int:
        """Skip passes of a repetition that Lark shows to lead back to `state`, all but the last."""
        if end - position > _LONG_ROW:
            for loop in self._loops:
                if (found := loop.match(data, position, min(end, position + _SKIM))) and all(
                    (tokens := self.lexer.walk(state, found[group])) and tokens[-1][0].target is state
                    for group in (1, 2)
                ):
                    return found.start(3)
        return position

    def _fields(self, data: bytes, tokens: list[Token] | None) -> Fields | None:
        """A field is the last token with a value before its rule ends; without one it is its mark."""
        if tokens is None:
            return None
        fields, last, used = [], (0, 0, True), False
        for move, start, end in [*tokens, (tokens[-1][0].target.moves[END], 0, 0)]:
            for role in move.reduced:
                if role in self._kinds and not used:
                    empty = last[2] and self._kinds[role] != "text"
                    fields.append((role, last[0], last[1], b"0" if empty else data[last[0] : last[1]]))
                    used = True
            terminal = self.lexer.terminals.get(move.terminal)
            if terminal and (not terminal.is_literal or used or last[2]):
                last, used = (start, end, terminal.is_literal), False
        return fields

    def _places(self, source: Source, start: int) -> Places:
        end = _next_line(source, start)
        if (
            chunking.takes_bulk_path(end - start)
            and self._chunks
            and (places := self._chunks.places(source, start, end))
        ):
            return places
        found: dict[str, list[tuple[int, int]]] = {}
        for role, first, last, _ in self._fields(source.data, self._tokens(source.data, start, end)) or ():
            found.setdefault(role, []).append((first, last))
        return {role: indices(edges) for role, edges in found.items()}

    def _explain(self, source: Source, start: int, end: int, report: Report) -> dict[str, list[Any]] | None:
        """Report a faulty row. If its slips are only warnings, gives its values as they were meant."""
        errors, meant, position = report.errors, [], start
        for slip in self._slips(source, start, end):
            if report.syntax_errors > EXPLAINED and (whole := self._mending_row(slip, start, end)):
                whole.report(report)
                return None
            slip.report(report)
            if not report.explains:
                break
            if slip.repair:
                meant += [source.data[position : slip.repair.span.start], slip.meant]
                position = slip.end
        if report.errors > errors:
            return None
        row = b"".join([*meant, source.data[position:end]])
        fields = self._fields(row, self._tokens(row, 0, len(row)))
        if (values := fields and self._values(fields)) is None:
            report.add(Code.UNEXPECTED_TEXT, Span(source, start, start).whole_line, "this row cannot be read")
        return values or None

    def _mending_row(self, slip: ParseError, start: int, end: int) -> ParseError | None:
        """A file from a locale with decimal commas is repaired a row at a time, which is many times quicker."""
        if (whole := all_commas(self.lexer, slip)) is None or whole.repair is None:
            return None
        data = slip.span.source.data
        row = data[start : whole.repair.span.start] + whole.meant + data[whole.end : end]
        return whole if self._tokens(row, 0, len(row), skim=True) else None

    def _slips(self, source: Source, position: int, end: int) -> Iterator[ParseError]:
        """After a fault without a name, only named ones are sure to be new."""
        lexer, data, state, lost = self.lexer, source.data, self._state, False
        word_state, word_start = state, position
        while END not in state.moves:
            if lexer.at_gap(data, position) and lexer.is_whole(state):
                word_state, word_start = state, (position := self._skim(state, data, position, end))
            move, _, position = lexer.scan(state, data, position, end)
            if move:
                state = move.target
                continue
            start = lexer.skip(data, word_start, end)
            slip = named_cause(lexer, word_state, source, start)
            if slip is None and not lost:
                slip = unexpected(lexer, word_state, source, start, {})
            if slip:
                yield slip
            position = slip.end if slip else lexer.word_end(data, start)
            if slip and slip.tokens is not None:
                state = slip.tokens[-1][0].target if slip.tokens else word_state
            else:
                states = [word_state, *(option[1].target for option in lexer.options(word_state))]
                fitting = (s for s in states if lexer.is_whole(s) and lexer.scan(s, data, position, end)[0])
                if position <= start or not (resumed := next(fitting, None)):
                    return
                state, lost = resumed, True
            word_state, word_start = state, position


def _first_damaged(rows: Rows) -> Span:
    return rows.row_span(int(rows.damaged.argmax()))


def _next_line(source: Source, offset: int) -> int:
    return min(len(source.data), source.line_end(offset) + 1)
