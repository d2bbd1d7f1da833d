"""Places an error by the line breaks, in a grammar that skips them.

In a free-form header a lost token shifts all the others, and the parser fails far from the fault. But people write one
entry a line, such as `rbf 0.5`. So the fault is where a line ends inside an entry, or goes on after one.
"""

from ovoparse.diagnostics import Code, Span
from ovoparse.syntax.parser.actions import Action, ReadRun, Reject
from ovoparse.syntax.parser.errors import ParseError
from ovoparse.syntax.parser.recovery import Recovered, Recovery
from ovoparse.syntax.parser.selector import ActionSelector
from ovoparse.syntax.parser.state import ParserState
from ovoparse.syntax.parser.tables import Move


class LineBreaks:
    """Checks each action in one text against the lines, before the parser takes it."""

    def __init__(self, actions: ActionSelector, recovery: Recovery) -> None:
        self._source = actions.source
        self._fields = actions.grammar.roles.titles
        self._recovery = recovery

    def find_error(self, state: ParserState, action: Action) -> Recovered | None:
        """The error and its repair, if an action goes against the lines."""
        upcoming = _upcoming_text(state, action)
        token = state.token
        if upcoming is None or token is None or state.last_significant is None:
            return None
        # A made-up token has no line, and a run may be wrapped anywhere.
        is_run = token.block is not None and bool(token.role)
        if token.is_missing or is_run:
            return None

        moves, start = upcoming
        is_on_new_line = self._source.data.find(b"\n", state.last_significant.span.end, start) >= 0
        # A step of a repetition, which has no terminal, always stands between entries.
        is_entry_complete = token.terminal is None or any(map(self._ends_entry, moves))
        if is_on_new_line and not is_entry_complete:
            return self._complete_entry(state, start)
        # Text that is rejected anyway gets a better message from the usual recovery.
        if is_entry_complete and not is_on_new_line and not isinstance(action, Reject):
            return self._delete_rest_of_line(state, start)
        return None

    def _ends_entry(self, move: Move) -> bool:
        """Whether a move reduces a rule that is more than a single field."""
        return any(name not in self._fields for name in move.reduced)

    def _complete_entry(self, state: ParserState, start: int) -> Recovered | None:
        completed = self._recovery.insert_until(state, lambda stack: any(map(self._ends_entry, stack.moves.values())))
        if completed is state:
            return None
        return Recovered(self._recovery.missing_tokens(state, completed, start), completed)

    def _delete_rest_of_line(self, state: ParserState, start: int) -> Recovered | None:
        end = self._source.text_end(self._source.line_end(start))
        if end <= start:
            return None
        rest = Span(self._source, start, end)
        error = ParseError(Code.UNEXPECTED_TEXT, rest, "expected the end of the line, found more", end=end)
        return Recovered(error, state.skip_to(end))


def _upcoming_text(state: ParserState, action: Action) -> tuple[list[Move], int] | None:
    """The moves that an action's text may stand for, and where it starts. None if the action takes no text."""
    if isinstance(action, ReadRun):
        return [action.move], action.start
    if isinstance(action, Reject):
        return list(state.stack.moves.values()), action.position
    if action.token and action.token.terminal:
        return [state.stack.moves[action.token.type]], action.token.span.start
    return None
