"""Error recovery by trial repair: gets the parser going again, with one report and the smallest change that will do.

A word with a known typo is read as it was intended. Otherwise this is local repair in the manner of Burke and Fisher:
replace, delete or insert tokens at the error, and parse on as a trial. The first repair whose trial meets no error
wins, or else the one that gets furthest. Only the parser's state is repaired, and never the text.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from ovoparse.diagnostics import Code, Span
from ovoparse.diagnostics.source import NEWLINE
from ovoparse.diagnostics.wording import quote
from ovoparse.syntax.parser.actions import ReadRun
from ovoparse.syntax.parser.errors import HASH, ParseError, truncated, unexpected
from ovoparse.syntax.parser.expected import describe_expected, describe_token
from ovoparse.syntax.parser.lexer import Lexeme, Option, is_fallback
from ovoparse.syntax.parser.patterns import joins_words
from ovoparse.syntax.parser.selector import ActionSelector
from ovoparse.syntax.parser.state import ParserState, Token
from ovoparse.syntax.parser.tables import END, Move, StackState
from ovoparse.syntax.parser.typos import find_typo

# These bound the work for one error, whatever the grammar.
_TRIAL_ACTIONS = 60
"""A repair is taken to be right if this many actions follow it without an error."""
_MAX_INSERTED = 4
_MAX_CANDIDATES = 120
_MAX_SEARCHED_STACKS = 20_000
"""A recursive grammar has endless stacks, so a search among them must be cut off."""


class Recovered(NamedTuple):
    """An error to report, and the state to go on from."""

    error: ParseError
    state: ParserState


class _Candidate(NamedTuple):
    """The state after a repair, and whether the repair leaves all of the text to be read."""

    state: ParserState
    only_inserts: bool = False


class Recovery:
    """Finds repairs in one text. It is up to the parser to report their errors."""

    def __init__(self, actions: ActionSelector) -> None:
        self._actions = actions
        self._grammar = actions.grammar
        self._lexer = actions.lexer
        self._source = actions.source
        self._data = actions.source.data

    def recover(self, state: ParserState) -> Recovered:
        """Get past text that was rejected."""
        # The first tokens of a faulty word may have fitted, as the "3:" of "3:O.5". It is repaired as a whole.
        state = next((earlier for earlier in state.history() if self._is_between_words(earlier)), state)
        _, start, _ = self._lexer.scan(state.stack, self._data, state.position, len(self._data))
        if recovered := self._delete_repeated_line(state, start) or self._insert_last_header_line(state, start):
            return recovered

        error = find_typo(self._lexer, state.stack, self._source, start)
        if error is None or self._stands_for_token(state, error):
            error = unexpected(self._lexer, state.stack, self._source, start, self._grammar.titles)
        word = Span(self._source, start, error.end)
        if error.tokens is not None:
            return Recovered(error, self._shift_corrected(state, word, error.corrected, error.tokens))

        best = self._best_candidate(state, word)
        if best is None:
            # Skip at least one byte, or the parser would stop here again.
            return Recovered(error, state.skip_to(max(error.end, start + 1)))
        # If inserting was enough, the word is sound and what is wrong is the gap before it.
        # A comment that the format has no place for keeps its own message.
        if best.only_inserts and error.code == Code.UNEXPECTED_TEXT and self._data[start] != HASH:
            error = self.missing_tokens(state, best.state, start)
        return Recovered(error, best.state)

    def certain_typo(self, state: ParserState) -> Recovered | None:
        """Get past a word with a typo inside it, if the text fits after that. Other slips change the structure."""
        _, start, _ = self._lexer.scan(state.stack, self._data, state.position, len(self._data))
        error = find_typo(self._lexer, state.stack, self._source, start)
        if error is None or error.tokens is None or error.may_be_structural:
            return None
        corrected = self._shift_corrected(state, Span(self._source, start, error.end), error.corrected, error.tokens)
        if not self._actions.look_ahead(corrected, max_actions=1).is_viable:
            return None
        return Recovered(error, corrected)

    def complete(self, state: ParserState) -> Recovered:
        """End a text that stops too early with made-up tokens, so that there is a tree of what it does have."""
        error = truncated(self._source, self._expected(state))
        return Recovered(error, self.insert_until(state, lambda stack: END in stack.moves))

    def insert_until(self, state: ParserState, is_wanted: Callable[[StackState], bool]) -> ParserState:
        """The state after the fewest made-up tokens that lead to a wanted stack, or `state` itself if none do."""
        for inserted in self._insertions(state, max_tokens=None):
            if is_wanted(inserted.stack):
                return inserted
        return state

    def missing_tokens(self, before: ParserState, after: ParserState, start: int) -> ParseError:
        """The error that the text before `start` lacks the tokens that were made up between two states."""
        after_first = next(state for state in after.history() if state.previous is before)
        move = before.stack.moves[after_first.stack.entered_by]
        terminal = self._lexer.terminals.get(move.terminal)
        expected = self._expected(before)
        if terminal and terminal.is_keyword and self._lexer.newline(after_first.stack):
            # A keyword with a line of its own, such as "SV", tells more than the list of all that could come.
            expected = describe_token(self._lexer, move)

        # A value or punctuation belongs to what precedes it on its line, and anything else to what follows.
        previous = before.last_significant
        if terminal and not terminal.is_keyword and previous and self._data[before.position - 1] != NEWLINE:
            message = f"expected {expected} after {quote(previous.span.text)}"
            return ParseError(Code.MISSING_TOKEN, previous.span.after, message, end=start)
        return self._missing_before_word(before, start, expected)

    def _missing_before_word(self, state: ParserState, start: int, expected: str) -> ParseError:
        source = self._source
        word = Span(source, start, max(start + 1, self._lexer.word_end(self._data, start)))
        line_start = source.line_start(start)
        line_above = source.line_start(max(0, line_start - 1))
        place = word
        if state.position <= line_above < line_start:
            # An empty line just above is where the missing text stood.
            place = Span(source, line_above, line_above)
        return ParseError(Code.MISSING_TOKEN, place, f"expected {expected} before {quote(word.text)}", end=start)

    def _expected(self, state: ParserState) -> str:
        return describe_expected(self._lexer, state.stack, self._grammar.titles)

    def _stands_for_token(self, state: ParserState, typo: ParseError) -> bool:
        """Whether punctuation that ends a line is not left over, since the line needs something in its place."""
        if typo.code != Code.STRAY_PUNCTUATION or typo.tokens != []:
            return False
        return not self._actions.look_ahead(state.skip_to(typo.end), max_actions=1).is_viable

    def _is_between_words(self, state: ParserState) -> bool:
        token = state.token
        # Never go back into a run or an earlier repair: its errors would be reported twice.
        if token is None or token.is_missing or token.terminal is None or token.span.end != state.position:
            return True
        return self._lexer.at_gap(self._data, state.position) and self._lexer.is_whole(state.stack)

    def _delete_repeated_line(self, state: ParserState, start: int) -> Recovered | None:
        """A line that was pasted twice is dropped whole, with what of it has been read."""
        line = Span(self._source, start, start).whole_line
        if line.start == 0 or not line.text:
            return None
        line_above = Span(self._source, line.start - 1, line.start - 1).whole_line
        if line.text != line_above.text:
            return None
        before_line = next((earlier for earlier in state.history() if earlier.position <= line.start), None)
        if before_line is None:
            return None
        after_line = before_line.skip_to(self._next_line(start))
        if not self._actions.look_ahead(after_line, _TRIAL_ACTIONS).is_viable:
            return None
        error = ParseError(Code.UNEXPECTED_TEXT, line, "this line repeats the one before", end=line.end)
        return Recovered(error, after_line)

    def _insert_last_header_line(self, state: ParserState, start: int) -> Recovered | None:
        """A row that comes a line too early opens as a header line would, and fails only at a word such as "3:0.5"."""
        word = self._data[start : self._lexer.word_end(self._data, start)]
        joiners = (terminal.literal for terminal in self._grammar.written.terminals.values() if joins_words(terminal))
        if not any(joiner and joiner in word for joiner in joiners):
            return None
        line_start = self._source.line_start(start)
        before_line = next((earlier for earlier in state.history() if earlier.position <= line_start), state)
        if before_line is state:
            return None
        for inserted in self._insertions(before_line, max_tokens=_MAX_INSERTED):
            action = self._actions.next_action(inserted)
            if isinstance(action, ReadRun) and action.run.rule.is_rows and action.fits(self._source):
                place = Span(self._source, line_start, line_start)
                message = f"a line with {self._expected(before_line)} is missing before this one"
                return Recovered(ParseError(Code.MISSING_TOKEN, place, message, end=line_start), inserted)
        return None

    def _shift_corrected(self, state: ParserState, word: Span, text: bytes, lexemes: list[Lexeme]) -> ParserState:
        """Shift the tokens of `text` in place of a word. The file has no place for each, so all get the word's span."""
        for move, start, end in lexemes:
            token = Token(move.terminal, word, self._lexer.terminals[move.terminal], text[start:end])
            state = state.shift(move, token, word.end)
        # There may be no token at all, if the word was one invisible character.
        return state.skip_to(word.end)

    def _best_candidate(self, state: ParserState, word: Span) -> _Candidate | None:
        """The first repair whose trial meets no error, or else the one that gets furthest past the word's start."""
        best = None
        furthest = word.start
        for candidate in islice(self._candidates(state, word), _MAX_CANDIDATES):
            reached, is_viable = self._actions.look_ahead(candidate.state, _TRIAL_ACTIONS)
            if is_viable:
                return candidate
            if reached.position > furthest:
                best = candidate
                furthest = reached.position
        return best

    def _candidates(self, state: ParserState, word: Span) -> Iterator[_Candidate]:
        """The repairs to try, the likeliest first. The word is empty where a line or the file ends too early."""
        options = [
            option
            for option in self._lexer.options(state.stack)
            if not is_fallback(option.terminal) and not option.terminal.is_newline
        ]
        if self._is_keyword(word):
            # A keyword is not typed by accident, so it is likelier that one token before it was lost.
            for inserted in self._insertions(state, max_tokens=1):
                yield _Candidate(inserted, only_inserts=True)

        only_number_fits = options and all(option.terminal.is_number for option in options)
        if only_number_fits and self._data[word.start] == NEWLINE:
            # The number may have been wrapped onto the next line.
            yield _Candidate(state.skip_to(word.start + 1))

        if word.end > word.start:
            yield from map(_Candidate, self._replacements_and_deletions(state, word, options))
        yield from self._insertions_before(state, word)

    def _replacements_and_deletions(
        self, state: ParserState, word: Span, options: list[Option]
    ) -> Iterator[ParserState]:
        """The states after the repairs that take the word itself to be wrong."""

        def replaced_by(moves: list[Move]) -> Iterator[ParserState]:
            return (self._shift_made_up(state, move, word) for move in moves)

        values = [option.move for option in options if not option.terminal.is_literal]
        literals = [option for option in options if option.terminal.is_literal]
        punctuation = [option.move for option in literals if not option.terminal.is_keyword]
        keywords = [option.move for option in options if option.terminal.is_keyword]

        # A garbled value is tried before a stray word, since to delete a value would shift all those after it.
        yield from replaced_by(values)
        yield state.skip_to(word.end)
        yield from replaced_by(punctuation)
        # If nothing of the line has been read, all of it may be foreign, as a title is.
        if state.position <= self._source.line_start(word.start):
            yield state.skip_to(self._next_line(word.start))
        # Only a word of letters can have been meant as a keyword.
        if word.text[0].isalpha():
            yield from replaced_by(keywords)
        yield state.skip_to(self._source.line_end(word.start))

    def _insertions_before(self, state: ParserState, word: Span) -> Iterator[_Candidate]:
        """The repairs that take tokens before the word to be lost."""
        gap = Span(self._source, state.position, state.position)
        line_end = self._source.line_end(word.start)
        for inserted in self._insertions(state, max_tokens=_MAX_INSERTED):
            yield _Candidate(inserted, only_inserts=True)
            if word.end > word.start and (newline := self._lexer.newline(inserted.stack)):
                # A whole line may be missing before this one, or else the rest of this one is wrong.
                yield _Candidate(self._shift_made_up(inserted, newline, gap), only_inserts=True)
                yield _Candidate(inserted.skip_to(line_end))

    def _insertions(self, state: ParserState, max_tokens: int | None) -> Iterator[ParserState]:
        """The states after made-up tokens, by breadth-first search: the fewest tokens first, and each stack once."""
        gap = Span(self._source, state.position, state.position)
        visited = {state.stack}
        frontier = [state]
        nb_tokens = 0
        while frontier and nb_tokens != max_tokens and len(visited) < _MAX_SEARCHED_STACKS:
            next_frontier = []
            for earlier in frontier:
                for move in earlier.stack.moves.values():
                    if move.target not in visited:
                        visited.add(move.target)
                        inserted = self._shift_made_up(earlier, move, gap)
                        next_frontier.append(inserted)
                        yield inserted
            frontier = next_frontier
            nb_tokens += 1

    def _shift_made_up(self, state: ParserState, move: Move, span: Span) -> ParserState:
        """Shift a token that the text lacks, in place of `span`."""
        if move.terminal in self._grammar.rewritten.steps:
            # The step of a repetition never has text, but must keep the record of its loop.
            return self._actions.repetitions.shift(state, move)
        token = Token(move.terminal, span, self._lexer.terminals.get(move.terminal), is_missing=True)
        return state.shift(move, token, span.end)

    def _is_keyword(self, word: Span) -> bool:
        """Whether a word is any keyword of the grammar, even one that cannot come here."""
        text = self._data[word.start : word.end]
        return any(terminal.is_keyword and terminal.string == text for terminal in self._lexer.terminals.values())

    def _next_line(self, position: int) -> int:
        return min(self._source.line_end(position) + 1, len(self._data))
