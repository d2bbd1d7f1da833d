"""The parser's main loop: reads a file, whole or a window at a time, reports its syntax errors and gives its tree."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from lark import Tree

from ovoparse.ast.arrays import RowCount, Rows
from ovoparse.diagnostics import Code, Report, Source, Span
from ovoparse.diagnostics.wording import quote
from ovoparse.syntax.bulk.rounds.shortcut import Shortcut
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.parser.actions import Action, ReadRun, RunSelector, every_run
from ovoparse.syntax.parser.budget import can_explain
from ovoparse.syntax.parser.errors import ParseError
from ovoparse.syntax.parser.line_breaks import LineBreaks
from ovoparse.syntax.parser.recovery import Recovered, Recovery
from ovoparse.syntax.parser.run_bounds import bounds_of_run
from ovoparse.syntax.parser.selector import MAX_DEPTH, ActionSelector
from ovoparse.syntax.parser.state import ParserState, Token
from ovoparse.syntax.parser.tables import END

if TYPE_CHECKING:
    from ovoparse.syntax.parser.nesting.search import EditSearch


class Parser:
    """Parses one file. With `use_line_breaks`, line breaks help to place an error even if the grammar skips them.

    `has_meaning` tells the rules that the caller needs in the tree. With it, any repetition can be read in bulk.
    """

    def __init__(
        self,
        grammar: Grammar,
        report: Report,
        run_selector: RunSelector = every_run,
        use_line_breaks: bool = False,
        *,
        has_meaning: Callable[[str], bool] | None = None,
    ) -> None:
        self.grammar = grammar
        self.is_partial = False
        """Whether recovery dropped or made up text, so that what seems absent may only be unread."""
        self.gave_up = False
        """Whether it stopped before the end of the text."""
        self._is_edited = False
        """Whether a nested file was read on behind an edit of its text, so that the tokens make no tree of it."""
        self._report = report
        self._run_selector = run_selector
        self._has_meaning = has_meaning
        self._is_nested = grammar.lexer.is_nested
        self._use_line_breaks = use_line_breaks and not self._is_nested
        self._state = ParserState(grammar.start, position=0)

    def read(self, source: Source, last: bool = True) -> Tree[Any] | None:
        """Parse the next window, which may be the `last`.

        Returns the tree of the file so far, with the rows of this window only. None if nothing can be made of it.
        """
        self._open(source, is_last=last)
        self._parse_to_end()
        # A file that stops early has lost either its end or a closing bracket.
        while last and self._is_nested and self._is_unfinished() and self._recover_by_edit():
            self._parse_to_end()
        if self.gave_up:
            return None

        # Made-up tokens that complete the tree are not kept, since the next window may bring the real ones.
        final = self._state
        if END not in final.stack.moves:
            error, final = self._recovery.complete(final)
            if last:
                self._report_error(error)
        # What an edit leaves of a nested file is a guess, and any count that failed in it would be an echo.
        if END not in final.stack.moves or self._is_edited:
            return None

        tree = self.grammar.automaton.tree(self.grammar.written.start, final.tokens())
        if not last:
            self._state = _without_rows(self._state)
        return tree

    def opening(self, source: Source) -> list[tuple[str, int]]:
        """The type and start of each token before the first run, and where they end, to compare two readings."""
        self._open(source, is_last=False)
        self._parse_to_next_run()
        tokens = [(token.type, token.span.start) for token in self._state.tokens()]
        return [*tokens, ("", self._state.position)]

    def _open(self, source: Source, *, is_last: bool) -> None:
        self._is_last = is_last
        self._edit_search: EditSearch | None = None
        self._floor = source.start
        """Where the last error was got past. To go back before it would be to meet it again."""
        self._source = source
        self._actions = ActionSelector(self.grammar, source, self._run_selector, use_line_breaks=self._use_line_breaks)
        self._recovery = Recovery(self._actions)
        self._line_breaks = LineBreaks(self._actions, self._recovery)
        self._state = self._state.skip_to(source.start)
        self._shortcut = None
        # By the lines, each round is judged by its own layout.
        if self._has_meaning and not self._use_line_breaks:
            self._shortcut = Shortcut(self.grammar, source, self._has_meaning)

    def _is_unfinished(self) -> bool:
        return not self.gave_up and END not in self._state.stack.moves and can_explain(self._report)

    def _parse_to_end(self) -> None:
        while run := self._parse_to_next_run():
            self._read_run(run)

    def _parse_to_next_run(self) -> ReadRun | None:
        """Shift tokens and recover from errors until a run starts. None if the text ends first."""
        while not self.gave_up and (action := self._actions.next_action(self._state)):
            if self._use_line_breaks and self._recover_by_line_breaks(action):
                continue
            if isinstance(action, ParserState):
                self._shift(action)
            elif isinstance(action, ReadRun):
                return action
            else:
                self._recover(action.position)
        return None

    def _shift(self, shifted: ParserState) -> None:
        # A count is checked here and not where its loop is opened, because trials open loops too.
        opens_loop = len(shifted.loops) > len(self._state.loops)
        if opens_loop and (loop := shifted.loops[-1]).declared:
            self._check_count(loop.count, loop.declared)
        self._advance(shifted)

    def _advance(self, state: ParserState) -> None:
        """Go on from a state, or from behind the rounds of a repetition that can be read in bulk from there."""
        self._state = self._shortcut.after(state) if self._shortcut else state

    def _read_run(self, action: ReadRun) -> None:
        """Have a run read in bulk, and shift it as one token."""
        state = self._state
        rule = action.run.rule
        block, end = action.run.read(bounds_of_run(self._actions, state, action), self._report)
        if end <= action.start:
            # The run took nothing, so what stands here is neither its item nor, after all, what follows it.
            self._recover(action.start)
            return
        if isinstance(block, Rows) and rule.counted:
            block = replace(block, repeats=tuple(self._row_counts(action)))
        token = Token(action.move.terminal, Span(self._source, action.start, end), block=block, role=rule.name)
        loops = self._actions.repetitions.after_run(state, nb_items=len(block))
        self._advance(state.shift(action.move, token, end, loops))

    def _row_counts(self, action: ReadRun) -> Iterator[RowCount]:
        """The counts that the fields of each row must agree with. A run does not count, so a check does it later."""
        seen = self._state.seen_at(action.move)
        for role, name in action.run.rule.counted:
            if declared := seen.get(name):
                self._check_count(name, declared)
                if (count := declared.as_count) is not None:
                    yield RowCount(role, count, self.grammar.roles.as_written(name), declared.span)

    def _check_count(self, name: str, declared: Token) -> None:
        # A made-up token has had its error, and the transformer reports on the counts that have a role.
        if declared.is_missing or name in self.grammar.roles.titles:
            return
        if declared.as_count is None:
            title = self.grammar.roles.as_written(name)
            message = f"{title} is a count and must be a whole number, but is {quote(declared.span.text)}"
            self._report.add(Code.NOT_INTEGER, declared.span, message)

    def _recover(self, position: int) -> None:
        """Report the text at `position`, which was rejected, and get past it or give up."""
        if self._state.stack.depth > MAX_DEPTH:
            self._give_up(Code.TOO_DEEP, position, f"rules are nested more than {MAX_DEPTH} deep here")
        elif not can_explain(self._report):
            self._give_up(Code.MORE_FAULTS, position, "there are too many syntax errors to read on from here")
        elif self._is_nested:
            self._recover_nested()
        else:
            error, self._state = self._recovery.recover(self._state)
            self._report_error(error)

    def _recover_nested(self) -> None:
        """With no edit that explains the error, the nesting is unknown from here on. Further errors would be noise."""
        if typo := self._recovery.certain_typo(self._state):
            self._go_on(typo)
        elif not self._recover_by_edit():
            self._report_error(self._search().plain_error(self._state))
            self.gave_up = True

    def _recover_by_edit(self) -> bool:
        """Report the slip that an edit of the text undoes, and get past it. False if there is no such edit."""
        recovered = self._search().recover(self._state, self._floor)
        if recovered is None:
            return False
        self._is_edited = True
        self._go_on(recovered)
        return True

    def _search(self) -> "EditSearch":
        # Only a faulty nested file needs it, and all others start up sooner without.
        from ovoparse.syntax.parser.nesting.search import EditSearch

        if self._edit_search is None:
            self._edit_search = EditSearch(self._actions, is_last=self._is_last)
        return self._edit_search

    def _go_on(self, recovered: Recovered) -> None:
        error, self._state = recovered
        self._floor = self._state.position
        self._report_error(error)

    def _recover_by_line_breaks(self, action: Action) -> bool:
        """Report and repair an action that goes against the lines. False if it does not."""
        if not can_explain(self._report):
            return False
        recovered = self._line_breaks.find_error(self._state, action)
        if recovered is None:
            return False
        self._state = recovered.state
        self._report_error(recovered.error)
        return True

    def _give_up(self, code: Code, position: int, message: str) -> None:
        self._report.add(code, Span(self._source, position, position), message)
        self.gave_up = True

    def _report_error(self, error: ParseError) -> None:
        error.report(self._report)
        # A typo is read as it was intended. Any other repair is a guess, so the checks must not blame its line.
        if error.tokens is None:
            self.is_partial = True
            self._report.add_misread_line(error.span.whole_line)


def _without_rows(state: ParserState) -> ParserState:
    """The state with a history that holds on to no rows, so that memory does not grow from window to window."""
    kept: list[ParserState] = []
    for earlier in reversed(list(state.history())):
        token = earlier.token
        if token and isinstance(token.block, Rows):
            # The tree still needs the run's token, but its span would keep the whole window alive.
            no_text = Source(token.span.source.name, b"")
            token = Token(token.type, Span(no_text, 0, 0))
        previous = kept[-1] if kept else None
        # Each window adds a run or a line end that leads back to the same stack. One of them is enough.
        has_no_value = token is not None and (token.terminal is None or token.terminal.is_newline)
        if has_no_value and previous and previous.stack is earlier.stack:
            continue
        # Positions count from the start of a window, so all that came before the next one is at 0.
        kept.append(replace(earlier, token=token, previous=previous, position=0))
    return replace(kept[-1], seen=state.seen, loops=state.loops, last_significant=state.last_significant)
