"""Reads a run of free numbers: on the bulk path where it can, and on the token path at each fault."""

import re
from contextlib import closing
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from ovoparse.ast.arrays import Numbers, indices
from ovoparse.diagnostics import Report, Source, Span
from ovoparse.syntax.bulk import chunking
from ovoparse.syntax.bulk.numbers.builder import NumbersBuilder
from ovoparse.syntax.bulk.numbers.items import ItemReader, ItemSyntax
from ovoparse.syntax.bulk.numbers.opening import OpeningReader
from ovoparse.syntax.bulk.runs import RunBounds, count_unexplained
from ovoparse.syntax.grammar import regexes
from ovoparse.syntax.grammar.regexes import NotPlain, byte_class
from ovoparse.syntax.grammar.rewrite import RunRule
from ovoparse.syntax.parser.budget import can_explain
from ovoparse.syntax.parser.errors import ParseError
from ovoparse.syntax.parser.lexer import MAX_TOKEN, Lexer
from ovoparse.syntax.parser.tables import StackState
from ovoparse.syntax.parser.typos import find_typo

# The bulk path is imported only when it is taken, since pyarrow takes longer to import than a small file to check.
if TYPE_CHECKING:
    from ovoparse.syntax.bulk.numbers.chunks import NumberChunk

_BYTES_PER_NUMBER = 8
"""A guess, to tell the size of a run from its count."""
_CHEAPER_THAN_ROWS = 4
"""On the token path, free numbers cost about so many times less than rows of the same size."""


class NumberRun:
    """The reader of one repetition of numbers, for any number of files."""

    def __init__(self, rule: RunRule, state: StackState, lexer: Lexer) -> None:
        self.rule = rule
        self.lexer = lexer
        self._syntax = ItemSyntax(rule, state, lexer)

    @cached_property
    def plan(self) -> str | NotPlain:
        """The pattern of one item with the blanks after it, or the reason why there is none."""
        syntax = self._syntax
        try:
            number = regexes.explicit(syntax.terminal.parts)
        except NotPlain as reason:
            return NotPlain(f"{syntax.terminal.name} {reason}")
        if syntax.terminal.alphabet & syntax.separators:
            return NotPlain(f"{syntax.terminal.name} can hold a separator")
        blank = byte_class(syntax.blanks)
        if syntax.mark:
            return f"{byte_class(syntax.mark)}{blank}*{number}{blank}*"
        return rf"{number}(?:{blank}+|\z)"

    @cached_property
    def obstacle(self) -> str | None:
        """Why the run cannot take the bulk path, if it cannot. To find out imports pyarrow."""
        if isinstance(self.plan, NotPlain):
            return str(self.plan)
        from ovoparse.syntax.bulk import arrow

        return None if arrow.compiles(self.plan) else regexes.TOO_LARGE

    @cached_property
    def _opening_reader(self) -> OpeningReader:
        return OpeningReader(self._syntax)

    def fits(self, source: Source, start: int) -> bool:
        """Whether an item starts here. After a mark any text will do, since it is then a faulty item."""
        syntax, data = self._syntax, source.data
        if syntax.mark:
            return data.startswith(syntax.mark, start) and syntax.after_blanks(data, start + 1, len(data)) < len(data)
        return syntax.match_number(data, start) is not None

    def typo_in(self, span: Span) -> ParseError | None:
        """The typo, if any, that keeps a piece of text from being one number."""
        # Cut out, so that the text around it is not taken for part of the word.
        alone = Source("", span.source.data[span.start : span.end])
        typo = find_typo(self.lexer, self._syntax.state, alone, 0)
        if typo is None or typo.end != len(alone.data) or len(typo.tokens or ()) != 1:
            return None
        place = Span(span.source, span.start + typo.span.start, span.start + typo.span.end)
        return replace(typo, span=place, repair=typo.repair and replace(typo.repair, span=span))

    def read(self, bounds: RunBounds, report: Report) -> tuple[Numbers, int]:
        """The numbers, and where the last one ends."""
        source = bounds.source
        if not self.lexer.skips_newlines:
            bounds = replace(bounds, end=min(bounds.end, source.line_end(bounds.start)))
        size = bounds.end - bounds.start
        if bounds.limit is not None:
            size = min(size, _BYTES_PER_NUMBER * bounds.limit)

        reading = _Reading(self._syntax, bounds, report)
        if chunking.takes_bulk_path(size // _CHEAPER_THAN_ROWS) and isinstance(self.plan, str) and not self.obstacle:
            is_over = self.lexer.is_nested and reading.if_short(self._opening_reader)
            if not is_over:
                reading.on_bulk_path(self.plan)
        else:
            reading.on_token_path()
        return reading.numbers.finish(self.rule.parts), max(bounds.start, source.text_end(reading.position))


class _Reading:
    """One pass over one run. It has gathered the `numbers` before `position`."""

    def __init__(self, syntax: ItemSyntax, bounds: RunBounds, report: Report) -> None:
        self._syntax = syntax
        self._bounds = bounds
        self._source = bounds.source
        self._report = report
        self.position = bounds.start
        self.numbers = NumbersBuilder(bounds.source, syntax.separators)
        self._items = ItemReader(syntax, bounds, self.numbers, report)
        line_so_far = self._source.data[self._source.line_start(bounds.start) : bounds.start]
        if not line_so_far[-MAX_TOKEN:].strip():
            self.numbers.add_break()

    def on_token_path(self) -> None:
        while self._has_room() and (end := self._items.read(self.position)):
            self.position = end

    def if_short(self, reader: OpeningReader) -> bool:
        """Reads the first numbers. True if they are all."""
        bounds = self._bounds
        if opening := reader.read(self._source.data, bounds.start, bounds.end, bounds.limit):
            span = Span(self._source, bounds.start, opening.end)
            self.numbers.add_many(opening.values, span, unread=indices(), breaks=opening.breaks, share=1.0)
            self.position = opening.end
        # The last number is left if it touches a bracket, and one more look shows that it is the last.
        for _ in range(2):
            end = self._items.read(self.position) if self._has_room() else None
            if end is None:
                return True
            self.position = end
        return False

    def on_bulk_path(self, pattern: str) -> None:
        from ovoparse.syntax.bulk.numbers.chunks import NumberChunkReader

        bounds = self._bounds
        work = partial(NumberChunkReader(pattern, self._syntax).read, self._source.data)
        chunks = chunking.chunks(self._source, bounds.start, bounds.end, self._cut, work, may_stop=bounds.may_stop)
        with closing(chunks):
            for chunk in chunks:
                if not self._take_chunk(chunk):
                    break

    def _has_room(self) -> bool:
        limit = self._bounds.limit
        return not limit or len(self.numbers) < limit

    def _cut(self, offset: int) -> int:
        """The start of an item, from an offset on: the next mark, or else the end of the next blanks."""
        data, end = self._source.data, self._bounds.end
        if self._syntax.mark:
            found = data.find(self._syntax.mark, offset, end)
            return end if found < 0 else found
        blanks = re.compile(f"{byte_class(self._syntax.blanks)}+".encode()).search(data, offset, end)
        return blanks.end() if blanks else end

    def _take_chunk(self, chunk: "NumberChunk") -> bool:
        """Adds a chunk's items from `position` on. False if the run ends in it."""
        while self._has_room():
            start = self._syntax.after_blanks(self._source.data, self.position, self._bounds.end)
            if start >= chunk.end:
                return True
            first = int(np.searchsorted(chunk.starts, start))
            # A fault may have ended in the middle of a token, or before zeros that the chunk does not list.
            is_in_step = first < len(chunk.starts) and chunk.starts[first] == start
            stop = self._next_stop(chunk, first) if is_in_step else first
            if stop != first:
                self._add_items(chunk, first, stop)
            elif end := self._items.read(self.position):
                self.position = end
            else:
                break
        return False

    def _next_stop(self, chunk: "NumberChunk", first: int) -> int:
        """The first listed item from `first` on that needs the token path, or else the number of listed items."""
        refused = chunk.refused[np.searchsorted(chunk.refused, first) :]
        # Once errors are only counted, a refused item matters only if the run ends there.
        passed = 0 if can_explain(self._report) else self._bounds.first_stop(chunk.starts[refused])
        stop = int(refused[passed]) if passed < len(refused) else len(chunk.starts)
        room = self._bounds.room(len(self.numbers))
        if room is None:
            return stop
        last_within_limit = int(np.searchsorted(chunk.slots, chunk.slots[first] + room, "right")) - 1
        return min(stop, last_within_limit)

    def _add_items(self, chunk: "NumberChunk", first: int, stop: int) -> None:
        """Adds the listed items from `first` up to `stop`, with the zeros between them."""
        source = self._source
        unread = chunk.refused[np.searchsorted(chunk.refused, first) : np.searchsorted(chunk.refused, stop)]

        def first_unread() -> Span:
            start = int(chunk.starts[unread[0]])
            return Span(source, start, self._syntax.word_end(source.data, start))

        count_unexplained(self._report, len(unread), first_unread, "token")
        start = int(chunk.starts[first])
        if source.data.find(b"\n", self.position, start) >= 0:
            self.numbers.add_break()
        following = int(chunk.starts[stop]) if stop < len(chunk.starts) else chunk.end
        self.position = source.text_end(following)
        low, high = chunk.slots[first], chunk.slots[stop]
        self.numbers.add_many(
            chunk.values[low:high],
            Span(source, start, self.position),
            unread=chunk.slots[unread] - low,
            breaks=chunk.breaks[(chunk.breaks >= low) & (chunk.breaks < high)] - low,
            share=self._bounds.share_before(self.position),
        )
