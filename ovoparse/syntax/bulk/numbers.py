"""Reads a run of free numbers. A bad token leaves a placeholder, so that the counts still hold."""

import re
from contextlib import closing
from dataclasses import replace
from functools import cached_property, partial
from math import inf
from typing import TYPE_CHECKING

import numpy as np

from ovoparse.ast.arrays import Floats, Indices, Numbers, Stretch, indices
from ovoparse.diagnostics import Report, Source, Span
from ovoparse.syntax.bulk import chunking
from ovoparse.syntax.bulk.builders import ArrayBuilder
from ovoparse.syntax.bulk.runs import RunBounds, count_unexplained
from ovoparse.syntax.grammar import regexes
from ovoparse.syntax.grammar.regexes import NotPlain, byte_class
from ovoparse.syntax.grammar.rewrite import RunRule
from ovoparse.syntax.parser.lexer import MAX_TOKEN, Lexer
from ovoparse.syntax.parser.tables import State
from ovoparse.syntax.parser.typos import ParseError, named_cause, unexpected
from ovoparse.syntax.parser.values import convert, report_unconvertible

if TYPE_CHECKING:
    from ovoparse.syntax.bulk.number_chunks import Piece

_WORDS = re.compile(rb"(?:[ \t]++[^\s0-9+.-][^\s0-9]*+(?!\S))*+")


class _Gathered:
    def __init__(self, source: Source, separators: frozenset[int]) -> None:
        self._source, self._separators = source, separators
        self._values, self._unread, self._breaks = (
            ArrayBuilder(np.float64),
            ArrayBuilder(np.int64),
            ArrayBuilder(np.int64),
        )
        self._stretches: list[Stretch] = []
        self.single: list[float] = []
        self.single_breaks: list[int] = []
        self._from = self._to = 0

    def __len__(self) -> int:
        return self._values.size + len(self.single)

    def add_plain(self, value: float, start: int, end: int) -> None:
        if not self.single:
            self._from = start
        self.single.append(value)
        self._to = end

    def add(self, values: Floats, span: Span, unread: Indices, breaks: Indices, share: float, tokens: bool) -> None:
        self.flush()
        self._stretches.append(Stretch(len(self), span, self._separators if tokens else frozenset()))
        self._unread.extend(unread + len(self))
        self._breaks.extend(breaks + len(self), share)
        self._values.extend(values, share)

    def flush(self) -> None:
        if self.single:
            span = Span(self._source, self._from, self._to)
            self._stretches.append(Stretch(self._values.size, span, self._separators))
            self._values.extend(np.array(self.single))
        self._breaks.extend(indices(self.single_breaks))
        self.single, self.single_breaks = [], []

    def finish(self, parts: tuple[str, ...]) -> Numbers:
        self.flush()
        breaks = self._breaks.finish()
        breaks = breaks[: np.searchsorted(breaks, len(self))]
        if (repeated := breaks[1:] == breaks[:-1]).any():
            breaks = breaks[np.append(True, ~repeated)]
        return Numbers(self._values.finish(), self._stretches, self._unread.finish(), breaks, parts)


class NumberRun:
    def __init__(self, rule: RunRule, state: State, lexer: Lexer) -> None:
        self.rule, self._state, self.lexer = rule, state, lexer
        self._mark = (rule.mark and lexer.terminals[rule.mark].literal) or b""
        self._blanks = lexer.blanks | ({10} if lexer.skips_newlines else set())
        self._separators = frozenset({*self._blanks, *self._mark})
        self._skip = re.compile(f"{byte_class(self._blanks)}*".encode()).match

    @cached_property
    def plan(self) -> str | NotPlain:
        """The pattern of one item with the blanks after it, or the reason why there is none."""
        terminal, blank = self.lexer.terminals[self.rule.number], byte_class(self._blanks)
        try:
            number = regexes.explicit(terminal.parts)
        except NotPlain as reason:
            return NotPlain(f"{terminal.name} {reason}")
        if terminal.alphabet & self._separators:
            return NotPlain(f"{terminal.name} can hold a separator")
        return f"{byte_class(self._mark)}{blank}*{number}{blank}*" if self._mark else rf"{number}(?:{blank}+|\z)"

    @cached_property
    def obstacle(self) -> str | None:
        """Why the run cannot be read in bulk, if it cannot. To find out imports pyarrow."""
        if isinstance(self.plan, NotPlain):
            return str(self.plan)
        from ovoparse.syntax.bulk import arrow

        return None if arrow.compiles(self.plan) else regexes.TOO_LARGE

    def fits(self, source: Source, start: int) -> bool:
        data = source.data
        if self._mark:
            return data.startswith(self._mark, start) and self._after_blanks(data, start + 1, len(data)) < len(data)
        return self.lexer.match(self.rule.number)(data, start, start + MAX_TOKEN + 1) is not None

    def slip_in(self, span: Span) -> ParseError | None:
        """The named cause, if any, why a piece of text is not one number."""
        alone = Source("", span.source.data[span.start : span.end])
        slip = named_cause(self.lexer, self._state, alone, 0)
        if slip is None or slip.end != len(alone.data) or len(slip.tokens or ()) != 1:
            return None
        place = Span(span.source, span.start + slip.span.start, span.start + slip.span.end)
        return replace(slip, span=place, repair=slip.repair and replace(slip.repair, span=span))

    def read(self, reach: RunBounds, report: Report) -> tuple[Numbers, int]:
        """The numbers, and where the last one ends."""
        source = reach.source
        if not self.lexer.skips_newlines:
            reach = replace(reach, end=min(reach.end, source.line_end(reach.start)))
        gathered = _Gathered(source, self._separators)
        if not source.data[source.line_start(reach.start) : reach.start][-MAX_TOKEN:].strip():
            gathered.single_breaks.append(0)
        size = reach.end - reach.start if reach.limit is None else min(reach.end - reach.start, 8 * reach.limit)
        # One number costs Lark alone far less than one field of a row does.
        if chunking.takes_bulk_path(size // 4) and isinstance(self.plan, str) and not self.obstacle:
            end = self._read_chunks(self.plan, reach, gathered, report)
        else:
            end = reach.start
            while len(gathered) < (reach.limit or inf) and (after := self._read_item(reach, end, gathered, report)):
                end = after
        return gathered.finish(self.rule.parts), max(reach.start, source.text_end(end))

    def _after_blanks(self, data: bytes, position: int, end: int) -> int:
        found = self._skip(data, position, end)
        return found.end() if found else position

    def _read_item(self, reach: RunBounds, position: int, gathered: _Gathered, report: Report) -> int | None:
        """Add the item after `position` and give its end, or None if the run ends there."""
        source, data = reach.source, reach.source.data
        start = self._after_blanks(data, position, reach.end)
        if self._mark:
            if not data.startswith(self._mark, start, reach.end):
                return None
            start = self._after_blanks(data, start + 1, reach.end)
        if start >= reach.end:
            return None
        found = self.lexer.match(self.rule.number)(data, start, start + MAX_TOKEN + 1)
        if found and found.end() - start > MAX_TOKEN:
            found = None
        if not found and (self.lexer.skip(data, start, reach.end) > start or (reach.stops and reach.stops(start))):
            return None
        if data.find(b"\n", position, start) >= 0:
            gathered.single_breaks.append(len(gathered))
        if found and isinstance(value := convert("float", found[0]), float):
            gathered.add_plain(value, start, found.end())
            return found.end()
        span = Span(source, start, found.end() if found else max(start + 1, self.lexer.word_end(data, start)))
        meant: list[object] = [None]
        if not report.explains:
            count_unexplained(report, 1, lambda: span, "token")
        elif found:
            report_unconvertible("float", span, self.lexer.roles.titles[self.rule.name], report)
        elif slip := named_cause(self.lexer, self._state, source, start):
            slip.report(report)
            if slip.tokens is not None:
                meant = [convert("float", slip.meant[first:last]) for _, first, last in slip.tokens]
            span = Span(source, start, slip.end)
        else:
            slip = unexpected(self.lexer, self._state, source, start, {})
            slip.report(report)
            words = _WORDS.match(data, slip.end, reach.end) if not reach.stops else None
            span = Span(source, start, max(span.end, words.end() if words else slip.end))
        gathered.flush()
        if meant:
            values = np.array([value if isinstance(value, float) else 0.0 for value in meant])
            unread = indices([i for i, value in enumerate(meant) if value is None or len(meant) > 1])
            gathered.add(values, span, unread, indices(), 1.0, tokens=False)
        return span.end

    def _read_chunks(self, pattern: str, reach: RunBounds, gathered: _Gathered, report: Report) -> int:
        from ovoparse.syntax.bulk.number_chunks import NumberChunks

        source, data = reach.source, reach.source.data
        opener = re.compile(re.escape(self._mark) or f"{byte_class(self._blanks)}+()".encode()).search

        def cut(offset: int) -> int:
            found = opener(data, offset, reach.end)
            return reach.end if not found else found.start() if self._mark else found.end()

        reader = NumberChunks(pattern, self.lexer.terminals[self.rule.number], self._blanks, self._mark)
        position, may_stop = reach.start, reach.stops is not None or reach.limit is not None
        with closing(
            chunking.chunks(source, reach.start, reach.end, cut, partial(reader.read, data), may_stop)
        ) as results:
            for piece in results:
                position, ended = self._take(piece, position, reach, gathered, report)
                if ended:
                    break
        return position

    def _take(
        self, piece: "Piece", position: int, reach: RunBounds, gathered: _Gathered, report: Report
    ) -> tuple[int, bool]:
        """Add a chunk's items from `position` on. Gives the new position and whether the run has ended."""
        data, starts, slots = reach.source.data, piece.starts, piece.slots
        while len(gathered) < (reach.limit or inf):
            if (ahead := self._after_blanks(data, position, reach.end)) >= piece.end:
                return position, False
            first = stop = int(np.searchsorted(starts, ahead))
            if first < len(starts) and starts[first] == ahead:
                refused = piece.refused[np.searchsorted(piece.refused, first) :]
                passed = 0 if report.explains else reach.first_stop(starts[refused])
                stop = int(refused[passed]) if passed < len(refused) else len(starts)
                if reach.limit is not None:
                    last = slots[first] + reach.limit - len(gathered)
                    stop = min(stop, int(np.searchsorted(slots, last, "right")) - 1)
            if stop == first:
                if not (after := self._read_item(reach, position, gathered, report)):
                    break
                position = after
                continue
            unread, low, high = refused[refused < stop], slots[first], slots[stop]
            count_unexplained(report, len(unread), partial(self._first_word, reach.source, starts[unread]), "token")
            if data.find(b"\n", position, ahead) >= 0:
                gathered.single_breaks.append(len(gathered))
            position = reach.source.text_end(int(starts[stop]) if stop < len(starts) else piece.end)
            breaks = piece.breaks[(piece.breaks >= low) & (piece.breaks < high)] - low
            share = (position - reach.start) / (reach.end - reach.start)
            span = Span(reach.source, ahead, position)
            gathered.add(piece.values[low:high], span, slots[unread] - low, breaks, share, tokens=True)
        return position, True

    def _first_word(self, source: Source, starts: Indices) -> Span:
        start = int(starts[0])
        return Span(source, start, max(start + 1, self.lexer.word_end(source.data, start)))
