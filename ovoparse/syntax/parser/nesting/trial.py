"""Parses on in an edited copy of some of the text, to see whether the edit explains an error."""

from typing import NamedTuple

from ovoparse.diagnostics import Report, Source, Span
from ovoparse.syntax.bulk.runs import RunBounds
from ovoparse.syntax.parser.actions import ReadRun
from ovoparse.syntax.parser.selector import ActionSelector
from ovoparse.syntax.parser.state import ParserState, Token
from ovoparse.syntax.parser.tables import END

_HORIZON = 8192
"""An edit is taken to be right if the text then fits for this many bytes past the error."""
_MARGIN = 8192
"""The copy goes on so far past the horizon, since its last token may be cut in two."""
_BASE_BUDGET = 150_000
"""The actions that all trials in a text may take together, apart from an allowance for its size."""
_BYTES_PER_ACTION = 16
"""So many bytes of a run count as one action, and so many of the text allow for one more."""
_COPIED_BYTES_PER_ACTION = 16_384


class Outcome(NamedTuple):
    """How a trial went. Positions are those of the real text."""

    resumed: ParserState | None
    """The first state behind the edit, from which the parser can go on. None if the trial did not get there."""
    reached: int
    is_viable: bool


class Trials:
    """Runs the trials in one text, within a budget that keeps a ruined file quick to check."""

    def __init__(self, actions: ActionSelector, *, is_last: bool) -> None:
        self._actions = actions
        self._data = actions.source.data
        self._is_last = is_last
        self._budget = _BASE_BUDGET + len(self._data) // _BYTES_PER_ACTION

    @property
    def is_exhausted(self) -> bool:
        return self._budget <= 0

    def run(self, state: ParserState, span: Span, text: bytes, *, error_at: int, keyword_ends: set[int]) -> Outcome:
        """Parse from `state`, which is before `span`, with `text` in place of that.

        What ended as a keyword must stay one. Otherwise an edit could pass by moving it into a part that is skipped.
        """
        # The lexer looks at the byte before a token.
        origin = max(0, state.position - 1)
        horizon = max(error_at, span.end) + _HORIZON
        head = self._data[origin : span.start] + text
        copy = Source("", head + self._data[span.end : horizon + _MARGIN])
        self._budget -= len(copy.data) // _COPIED_BYTES_PER_ACTION
        actions = ActionSelector(self._actions.grammar, copy, self._actions.run_selector, use_line_breaks=False)
        # Behind the edit, this turns a position in the copy into one in the text.
        offset = span.end - len(head)

        state = state.skip_to(state.position - origin)
        resumed = None
        while state.position + offset < horizon and not self.is_exhausted:
            if resumed is None and state.position >= len(head):
                resumed = state.skip_to(state.position + offset)
            following = self._advance(actions, state)
            if following is None:
                may_end = END in state.stack.moves or not self._is_last
                is_complete = may_end and actions.next_action(state) is None
                return Outcome(resumed, state.position + offset, is_viable=is_complete)
            is_behind_edit = following.position > len(head)
            if is_behind_edit and following.position + offset in keyword_ends and _is_other_text(following.token):
                return Outcome(None, state.position + offset, is_viable=False)
            state = following
        resumed = resumed or state.skip_to(state.position + offset)
        return Outcome(resumed, state.position + offset, is_viable=not self.is_exhausted)

    def _advance(self, actions: ActionSelector, state: ParserState) -> ParserState | None:
        """The state after one more action. None at an error and at the end of the text."""
        self._budget -= 1
        action = actions.next_action(state)
        if isinstance(action, ReadRun):
            return self._after_run(actions, state, action)
        if isinstance(action, ParserState) and not _skips_the_rest(action):
            return action
        return None

    def _after_run(self, actions: ActionSelector, state: ParserState, action: ReadRun) -> ParserState | None:
        source = actions.source
        start = state.position if action.run.rule.is_rows else action.start
        limit = actions.repetitions.items_due(state)
        # The run stops at any fault. It is for the parser to report that, once it goes on from here.
        bounds = RunBounds(source, start, len(source.data), stops=lambda _: True, limit=limit)
        block, end = action.run.read(bounds, Report())
        if end <= action.start:
            return None
        self._budget -= (end - start) // _BYTES_PER_ACTION
        token = Token(action.move.terminal, Span(source, action.start, end), block=block, role=action.run.rule.name)
        return state.shift(action.move, token, end, actions.repetitions.after_run(state, nb_items=len(block)))


def _is_other_text(token: Token | None) -> bool:
    return token is not None and token.terminal is not None and not token.terminal.is_keyword


def _skips_the_rest(state: ParserState) -> bool:
    """A grammar takes the rest of an unsupported variant as one token, which would let any edit pass."""
    token = state.token
    return token is not None and token.terminal is not None and token.terminal.name == "_REST_OF_FILE"
