"""Gets the parser going again after an error, with one report and the smallest change that lets it go on."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from ovoparse.diagnostics import Code, Span
from ovoparse.diagnostics.wording import quote
from ovoparse.syntax.parser.actions import Stepper
from ovoparse.syntax.parser.state import ParserState, Token
from ovoparse.syntax.parser.tables import END, Move, State
from ovoparse.syntax.parser.typos import ParseError, named_cause, truncated, unexpected

_LOOK_AHEAD = 60
_MOST_INSERTED = 4
_MOST_CANDIDATES = 120


class Recovery:
    def __init__(self, stepper: Stepper) -> None:
        self._stepper, self._lexer, self._source = stepper, stepper.lexer, stepper.source
        self._titles = stepper.grammar.titles

    def recover(self, cursor: ParserState) -> tuple[ParseError, ParserState]:
        """The fault at a cursor that is stuck, and the cursor to go on from."""
        lexer, data = self._lexer, self._source.data
        cursor = next((c for c in cursor.history() if self._between_words(c)), cursor)
        _, start, _ = lexer.scan(cursor.state, data, cursor.position, len(data))
        if repeated := self._repeated_line(cursor, start):
            return repeated
        slip = named_cause(lexer, cursor.state, self._source, start)
        if slip and slip.tokens is not None:
            span = Span(self._source, start, slip.end)
            for move, first, last in slip.tokens:
                leaf = Token(move.terminal, span, lexer.terminals[move.terminal], slip.meant[first:last])
                cursor = cursor.then(move, leaf, slip.end)
            return slip, replace(cursor, position=slip.end)
        slip = slip or unexpected(lexer, cursor.state, self._source, start, self._titles)
        best, best_score = None, (False, -1)
        for candidate, inserted in islice(self._candidates(cursor, start, slip), _MOST_CANDIDATES):
            reached, sound = self._stepper.advance(candidate, _LOOK_AHEAD)
            if (sound or reached.position > start) and (sound, reached.position) > best_score:
                best, best_score = (candidate, inserted), (sound, reached.position)
                if sound:
                    break
        if best is None:
            return slip, replace(cursor, position=max(slip.end, start + 1))
        if best[1] and slip.code == Code.UNEXPECTED_TEXT and data[start] != 35:
            slip = self.missing(cursor, best[0], start)
        return slip, best[0]

    def _repeated_line(self, cursor: ParserState, start: int) -> tuple[ParseError, ParserState] | None:
        """A line that was pasted twice is dropped whole, with what of it has been read."""
        source = self._source
        line = Span(source, start, start).whole_line
        if not line.start or not line.text or line.text != Span(source, line.start - 1, line.start - 1).whole_line.text:
            return None
        before = next((c for c in cursor.history() if c.position <= line.start), None)
        if before is None:
            return None
        before = replace(before, position=min(source.line_end(start) + 1, len(source.data)))
        slip = ParseError(Code.UNEXPECTED_TEXT, line, "this line repeats the one before", line.end)
        return (slip, before) if self._stepper.advance(before, _LOOK_AHEAD)[1] else None

    def missing(self, cursor: ParserState, after: ParserState, start: int) -> ParseError:
        """The fault that the tokens made up between two cursors are not in the text before `start`."""
        first = next(c for c in after.history() if c.previous is cursor)
        move = cursor.state.moves[first.state.entered_by]
        terminal = self._lexer.terminals.get(move.terminal)
        what = self._lexer.expected(cursor.state, self._titles)
        if terminal and terminal.is_keyword and self._lexer.newline(first.state):
            what = self._lexer.title(move)
        if not terminal or terminal.is_keyword or cursor.last is None or self._source.data[cursor.position - 1] == 10:
            word = Span(self._source, start, max(start + 1, self._lexer.word_end(self._source.data, start)))
            above = self._source.line_start(max(0, self._source.line_start(start) - 1))
            # An empty line just above is where the missing text stood.
            place = Span(self._source, above, above) if cursor.position <= above < word.whole_line.start else word
            return ParseError(Code.MISSING_TOKEN, place, f"expected {what} before {quote(word.text)}", start)
        return ParseError(
            Code.MISSING_TOKEN, cursor.last.span.after, f"expected {what} after {quote(cursor.last.span.text)}", start
        )

    def complete(self, cursor: ParserState) -> tuple[ParseError | None, ParserState]:
        """End the parse, with made-up tokens and a fault if the text ends too early."""
        if END in cursor.state.moves:
            return None, cursor
        slip = truncated(self._source, self._lexer.expected(cursor.state, self._titles))
        return slip, self.until(cursor, lambda state: END in state.moves)

    def until(self, cursor: ParserState, wanted: Callable[[State], bool]) -> ParserState:
        """The cursor after the fewest made-up tokens that lead to a wanted state."""
        return next((found for found in self.insertions(cursor, None) if wanted(found.state)), cursor)

    def insertions(self, cursor: ParserState, most: int | None) -> Iterator[ParserState]:
        """The cursors after made-up tokens, the fewest first, one for each state."""
        seen, level, depth = {cursor.state}, [cursor], 0
        while level and depth != most and len(seen) < 20_000:
            following = []
            for earlier in level:
                for move in earlier.state.moves.values():
                    if move.target not in seen:
                        seen.add(move.target)
                        following.append(
                            self._guess(earlier, move, Span(self._source, cursor.position, cursor.position))
                        )
                        yield following[-1]
            level, depth = following, depth + 1

    def _guess(self, cursor: ParserState, move: Move, span: Span) -> ParserState:
        if move.terminal in self._stepper.grammar.rewritten.steps:
            return self._stepper.turn(cursor, move)
        return cursor.then(
            move, Token(move.terminal, span, self._lexer.terminals.get(move.terminal), guessed=True), span.end
        )

    def _between_words(self, cursor: ParserState) -> bool:
        leaf = cursor.leaf
        settled = leaf is None or leaf.guessed or leaf.terminal is None or leaf.span.end != cursor.position
        return settled or (
            self._lexer.at_gap(self._source.data, cursor.position) and self._lexer.is_whole(cursor.state)
        )

    def _candidates(self, cursor: ParserState, start: int, slip: ParseError) -> Iterator[tuple[ParserState, bool]]:
        """Ways to go on, the likeliest first, and whether each only inserts."""
        source, options = self._source, self._lexer.options(cursor.state)
        word, line_end = Span(source, start, slip.end), source.line_end(start)
        choices = [option for option in options if option[2].priority >= 0 and not option[2].is_newline]
        if any(t.is_keyword and t.string == source.data[start : word.end] for t in self._lexer.terminals.values()):
            yield from ((inserted, True) for inserted in self.insertions(cursor, 1))
        if source.data[start] == 10 and choices and all(terminal.is_number for _, _, terminal, _ in choices):
            # The number may have been wrapped onto the next line.
            yield replace(cursor, position=start + 1), False
        if word.end > start:
            yield from ((self._guess(cursor, move, word), False) for _, move, t, _ in choices if not t.is_literal)
            yield replace(cursor, position=word.end), False
            marks = [move for _, move, t, _ in choices if t.is_literal and not t.is_keyword]
            yield from ((self._guess(cursor, move, word), False) for move in marks)
            line_start = source.line_start(start)
            before = next((c for c in cursor.history() if c.position <= line_start), None)
            if before is cursor:
                yield replace(cursor, position=min(line_end + 1, len(source.data))), False
            if word.text[0].isalpha():
                yield from ((self._guess(cursor, move, word), False) for _, move, t, _ in choices if t.is_keyword)
            yield replace(cursor, position=line_end), False
        for inserted in self.insertions(cursor, _MOST_INSERTED):
            yield inserted, True
            if word.end > start and (newline := self._lexer.newline(inserted.state)):
                # A whole line may be missing before this one, or else the rest of this one is wrong.
                yield self._guess(inserted, newline, Span(source, cursor.position, cursor.position)), True
                yield replace(inserted, position=line_end), False
