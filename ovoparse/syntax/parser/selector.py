"""Chooses the parser's next action: shift a token, read a run, take a step of a counted repetition, or reject."""

import re

from ovoparse.diagnostics import Source, Span
from ovoparse.diagnostics.source import NEWLINE
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.parser.actions import Action, Lookahead, ReadRun, Reject, RunSelector
from ovoparse.syntax.parser.lexer import MAX_KEYWORD, is_fallback
from ovoparse.syntax.parser.repetitions import Repetitions
from ovoparse.syntax.parser.state import ParserState, Token
from ovoparse.syntax.parser.tables import END, StackState

MAX_DEPTH = 400
"""How deep the parser's stack may get: a bound on a grammar's recursion in one file."""
_ONLY_WHITESPACE_LEFT = re.compile(rb"\s*\Z")


class ActionSelector:
    """Chooses actions in one text. It reports nothing and changes nothing, so trials can use it freely."""

    def __init__(self, grammar: Grammar, source: Source, run_selector: RunSelector, *, use_line_breaks: bool) -> None:
        self.grammar = grammar
        self.source = source
        self.lexer = grammar.lexer
        self.run_selector = run_selector
        self._use_line_breaks = use_line_breaks
        self._runs = grammar.rewritten.runs

    @property
    def repetitions(self) -> Repetitions:
        # Not kept: it refers back to this selector, and a cycle would keep each window of a stream in memory.
        return Repetitions(self, use_line_breaks=self._use_line_breaks)

    def next_action(self, state: ParserState) -> Action | None:
        """What to do next, or None at the end of the text."""
        data = self.source.data
        stack = state.stack
        move, start, end = self.lexer.scan(stack, data, state.position, len(data))
        if stack.depth > MAX_DEPTH:
            return Reject(start)
        # A fallback terminal would swallow a misspelt keyword, which deserves its own message.
        if move and is_fallback(self.lexer.terminals[move.terminal]) and self.is_near_keyword(stack, start):
            return Reject(start)

        at_end = _ONLY_WHITESPACE_LEFT.match(data, start) is not None
        run_keys = [key for key in stack.moves if key in self._runs]
        can_start_run = run_keys and not at_end and data[start] != NEWLINE
        if can_start_run and (run := self._choose_run(state, run_keys, start, token_fits=move is not None)):
            return run
        if move:
            terminal = self.lexer.terminals[move.terminal]
            token = Token(move.terminal, Span(self.source, start, end), terminal, data[start:end])
            return state.shift(move, token, end)
        # The steps of a repetition take no text, so they are tried only when nothing else is possible.
        if stepped := self.repetitions.next_step(state, start, at_end=at_end):
            return stepped
        if at_end:
            return None
        return Reject(start)

    def look_ahead(self, state: ParserState, max_actions: int) -> Lookahead:
        """Parse on for some actions as a trial. It ends at a run, which would take too long to read."""
        for _ in range(max_actions):
            action = self.next_action(state)
            if isinstance(action, ParserState):
                state = action
            elif isinstance(action, ReadRun):
                return Lookahead(state, is_viable=action.fits(self.source) and self._reaches_line_end(action))
            else:
                return Lookahead(state, is_viable=action is None and END in state.stack.moves)
        return Lookahead(state, is_viable=True)

    def is_near_keyword(self, stack: StackState, start: int) -> bool:
        """Whether the word at `start` is a keyword that can come next, or a likely typo of one."""
        data = self.source.data
        end = min(start + MAX_KEYWORD, self.lexer.word_end(data, start))
        return self.lexer.near_keyword(stack, data[start:end]) is not None

    def _choose_run(self, state: ParserState, keys: list[str], start: int, *, token_fits: bool) -> ReadRun | None:
        moves = state.stack.moves
        readers = self.run_selector(self.grammar, state.seen_at(moves[keys[0]]), keys)
        runs = [ReadRun(moves[key], reader, start) for key, reader in readers]

        def is_only_reading(run: ReadRun) -> bool:
            # Text that can be nothing else goes to the run even if it is faulty, since the run explains it best.
            # But a run whose items open with punctuation has not begun without it.
            return not token_fits and not run.run.rule.mark and not self.is_near_keyword(state.stack, start)

        # With no rival there is no need to try the first item, which may be a long row.
        if len(runs) == 1 and is_only_reading(runs[0]):
            return runs[0]
        for run in runs:
            if run.fits(self.source):
                return run
        if len(runs) > 1 and is_only_reading(runs[0]):
            return runs[0]
        return None

    def _reaches_line_end(self, action: ReadRun) -> bool:
        """Whether a run of numbers that must fill its line does so, as far as the line's last word shows."""
        rule = action.run.rule
        if rule.is_rows or rule.mark or self.lexer.skips_newlines:
            return True
        rest_of_line = self.source.data[action.start : self.source.line_end(action.start)]
        last_word = rest_of_line.rsplit(maxsplit=1)[-1]
        return self.lexer.match(rule.number)(last_word, 0, len(last_word)) is not None
