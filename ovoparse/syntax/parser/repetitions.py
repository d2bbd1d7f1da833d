"""Decides how often a counted repetition, `times{item, count}`, goes round.

An LALR parser cannot count. So the grammar is rewritten to `BEGIN (AGAIN item)* DONE`, where the three steps are tokens
without text, and this module chooses which to shift. It follows the count, unless the text shows that to be wrong.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from ovoparse.diagnostics import Code, Span
from ovoparse.syntax.bulk.numbers import NumberRun
from ovoparse.syntax.grammar.rewrite import Phase
from ovoparse.syntax.parser.actions import ReadRun
from ovoparse.syntax.parser.state import Loop, ParserState, Token
from ovoparse.syntax.parser.tables import END, Move, StackState

if TYPE_CHECKING:
    # The two call each other: a step is one kind of action, and to choose one takes a trial of further actions.
    from ovoparse.syntax.parser.selector import ActionSelector

_MAX_ITEM_ACTIONS = 40
"""A trial follows an item this far. One that has fitted for so long is taken to be there."""
_MAX_LINE_BYTES = 4096
"""How much of a line is looked at for each item, so that a file of one long line does not take quadratic time."""


class Repetitions:
    """With `use_line_breaks`, a repetition goes by the lines where they and its count disagree."""

    def __init__(self, actions: "ActionSelector", *, use_line_breaks: bool) -> None:
        self._actions = actions
        self._use_line_breaks = use_line_breaks
        self._source = actions.source
        self._lexer = actions.lexer
        self._steps = actions.grammar.rewritten.steps
        self._runs = actions.grammar.rewritten.runs

    def next_step(self, state: ParserState, start: int, *, at_end: bool) -> ParserState | None:
        """The state after the step that suits the text at `start`, or None if no step can come next."""
        moves = self._moves_by_phase(state.stack)
        if Phase.DONE not in moves:
            is_finished = at_end and END in state.stack.moves
            if Phase.BEGIN not in moves or is_finished:
                return None
            return self.shift(state, moves[Phase.BEGIN])

        done = self.shift(state, moves[Phase.DONE])
        if at_end or _last_item_was_empty(state):
            return done
        words_on_line = len(self._rest_of_line(start).split())
        again = self.shift(state, moves[Phase.AGAIN], words_on_line=words_on_line)
        due = state.loops[-1].due
        if self._use_line_breaks or due is None:
            return again if self._lines_show_another_item(state, again, done) else done
        if due > 0:
            return self._follow_count(again, otherwise=done)
        return self._follow_count(done, otherwise=again)

    def shift(self, state: ParserState, move: Move, words_on_line: int = 0) -> ParserState:
        """The state after one step, with the record of its loop opened, advanced or closed."""
        step = self._steps[move.terminal]
        loops = list(state.loops)
        finished = None
        if step.phase == Phase.BEGIN:
            declared = state.seen_at(move).get(step.count)
            loops.append(Loop(step.count, step.item, declared))
        elif step.phase == Phase.AGAIN:
            loop = loops.pop()
            found = loop.found
            # A run takes many items in one round, and `after_run` counts them.
            if self._runs.keys().isdisjoint(move.target.moves):
                found += 1
            loops.append(Loop(loop.count, loop.item, loop.declared, found=found, words_on_line=words_on_line))
        else:
            finished = loops.pop()
        token = Token(move.terminal, Span(self._source, state.position, state.position), block=finished)
        return state.shift(move, token, state.position, tuple(loops))

    def items_due(self, state: ParserState) -> int | None:
        """How many items a run that starts here may take at most, if it is the body of a repetition."""
        if self._is_at_item(state) and (due := state.loops[-1].due) and due > 0:
            return due
        return None

    def after_run(self, state: ParserState, nb_items: int) -> tuple[Loop, ...]:
        """The loops after a run that starts here and has so many items."""
        if not self._is_at_item(state):
            return state.loops
        *outer, loop = state.loops
        return (*outer, replace(loop, found=loop.found + nb_items))

    def _is_at_item(self, state: ParserState) -> bool:
        step = self._steps.get(state.stack.entered_by)
        return step is not None and step.phase == Phase.AGAIN

    def _moves_by_phase(self, stack: StackState) -> dict[Phase, Move]:
        return {self._steps[key].phase: move for key, move in stack.moves.items() if key in self._steps}

    def _follow_count(self, by_count: ParserState, otherwise: ParserState) -> ParserState:
        """The step that the count asks for, unless only the other fits the text. The count is then reported later."""
        if self._can_go_on(by_count) or self._starts_mistyped_number(by_count):
            return by_count
        if self._can_go_on(otherwise):
            return otherwise
        return by_count

    def _lines_show_another_item(self, state: ParserState, again: ParserState, done: ParserState) -> bool:
        """Judge by the layout: people write one item on each line, even where the grammar does not ask for that."""
        after_item = self._after_item(again, state.stack)
        if after_item and not self._rest_of_line(after_item.position).strip():
            return True
        if not (self._use_line_breaks and self._lexer.skips_newlines):
            return after_item is not None and not self._can_go_on(done)

        # The line is no clean item. It is a damaged one if one is due and the line is no longer than the last item's.
        loop = state.loops[-1]
        max_words = loop.words_on_line
        if after_item:
            # A whole item is there, so the damage may be one stray word after it.
            max_words += 1
        is_like_last = loop.found == 0 or again.loops[-1].words_on_line <= max_words
        return is_like_last and loop.due is not None and loop.due > 0

    def _after_item(self, state: ParserState, loop_stack: StackState) -> ParserState | None:
        """The state after one item of the repetition that `loop_stack` is in, if the text has one."""
        done_key = self._moves_by_phase(loop_stack)[Phase.DONE].terminal
        for _ in range(_MAX_ITEM_ACTIONS):
            reached, is_viable = self._actions.look_ahead(state, max_actions=1)
            if not is_viable:
                return None
            # A trial stands still at a run and at the end of the text.
            if reached is state or done_key in reached.stack.moves:
                return reached
            state = reached
        return state

    def _can_go_on(self, state: ParserState) -> bool:
        """Whether the next piece of text fits, after any further steps that take none."""
        for _ in range(_MAX_ITEM_ACTIONS):
            reached, is_viable = self._actions.look_ahead(state, max_actions=1)
            if not is_viable or reached is state or reached.position > state.position:
                return is_viable
            state = reached
        return True

    def _starts_mistyped_number(self, state: ParserState) -> bool:
        """Whether a run starts here with a typo such as 0,5, which would also pass for one more name."""
        action = self._actions.next_action(state)
        if not isinstance(action, ReadRun) or not isinstance(action.run, NumberRun):
            return False
        word = Span(self._source, action.start, self._lexer.word_end(self._source.data, action.start))
        error = action.run.typo_in(word)
        if error is None or error.repair is None:
            return False
        # Whether 1,250 has a decimal comma or marks thousands, it is a number.
        return error.repair.safe or error.code == Code.DECIMAL_COMMA

    def _rest_of_line(self, position: int) -> bytes:
        text, _, _ = self._source.data[position : position + _MAX_LINE_BYTES].partition(b"\n")
        return text


def _last_item_was_empty(state: ParserState) -> bool:
    """Whether the loop came round without taking text, so that it would go round for ever."""
    for earlier in state.history():
        if earlier.position != state.position:
            break
        if earlier is not state and earlier.stack is state.stack and earlier.loops[:-1] == state.loops[:-1]:
            return True
    return False
