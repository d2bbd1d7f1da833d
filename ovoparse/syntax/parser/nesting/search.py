"""Finds the one edit that explains a syntax error in a nested file, which may lie well before the error."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

from ovoparse.diagnostics import Span
from ovoparse.syntax.parser.errors import ParseError, truncated
from ovoparse.syntax.parser.nesting.edits import Edit, Site
from ovoparse.syntax.parser.nesting.layout import OPENERS, is_scar
from ovoparse.syntax.parser.nesting.trial import Outcome, Trials
from ovoparse.syntax.parser.recovery import Recovered
from ovoparse.syntax.parser.selector import ActionSelector
from ovoparse.syntax.parser.state import ParserState, Token

_MAX_BACKED_UP = 10
"""The edits are tried at the error, and before each of so many tokens before it."""
_NEAREST = 3
"""A damaged token stops the parser almost at once, so only so many are taken apart."""
_MAX_SCARS = 6
_MAX_LOST_TOKENS = 3
_MAX_TOKENS_OF_TAG = 6
"""A tag with attributes has many tokens. So many are tried only at the error itself."""
_MIN_PROGRESS = 24
"""An edit that leads to another error counts only if that is so many bytes on. It is then a slip of its own."""


class EditSearch:
    """Searches one text. It is up to the parser to report the errors."""

    def __init__(self, actions: ActionSelector, *, is_last: bool) -> None:
        self._actions = actions
        self._source = actions.source
        self._trials = Trials(actions, is_last=is_last)
        terminals = actions.lexer.terminals.values()
        self._keywords = {terminal.string for terminal in terminals if terminal.is_keyword}

    def recover(self, state: ParserState, floor: int) -> Recovered | None:
        """The first edit whose trial meets no error, or else the one that gets furthest. None if none gets far.

        No edit is made before `floor`, where the last error was got past.
        """
        states = _states_since(state, floor)
        positions = [earlier.position for earlier in states]
        error_at = Site(self._actions, state).piece.end
        tokens = (earlier.token for earlier in states)
        keyword_ends = {token.span.end for token in tokens if token and token.terminal and token.terminal.is_keyword}

        def outcome_of(span: Span, text: bytes) -> Outcome:
            before = states[bisect_right(positions, span.start) - 1]
            return self._trials.run(before, span, text, error_at=error_at, keyword_ends=keyword_ends)

        edits = (edit for edit in self._edits(states) if edit.span.start >= positions[0])
        edit, outcome = self._best(edits, outcome_of, error_at)
        if edit is None or outcome.resumed is None:
            return None
        as_good = [title for text, title in edit.rivals if _gets_as_far(outcome_of(edit.span, text), outcome)]
        return Recovered(edit.error_among(as_good), outcome.resumed)

    def _best(
        self, edits: Iterable[Edit], outcome_of: Callable[[Span, bytes], Outcome], error_at: int
    ) -> tuple[Edit | None, Outcome]:
        text_end = self._source.text_end(len(self._source.data))
        best_edit = None
        best = Outcome(resumed=None, reached=error_at + _MIN_PROGRESS, is_viable=False)
        for edit in edits:
            outcome = outcome_of(edit.span, edit.text)
            if outcome.resumed and outcome.is_viable:
                return edit, outcome
            if self._trials.is_exhausted:
                break
            # To fail only at the end of the text is the sign of an edit that left the brackets unbalanced.
            if outcome.resumed and best.reached < outcome.reached < text_end:
                best_edit, best = edit, outcome
        return best_edit, best

    def plain_error(self, state: ParserState) -> ParseError:
        """The error at a state, where no edit explains it."""
        site = Site(self._actions, state)
        site = next(iter(self._past_mark(site)), site)
        if not site.piece.text:
            return truncated(self._source, site.expected())
        return replace(site.unexpected(), help="the file is not read beyond this; mend it and check again")

    def _edits(self, states: list[ParserState]) -> Iterator[Edit]:
        """The edits to try, the likeliest first. `states` are in the order of the text, and end at the error."""
        recent = [Site(self._actions, state) for state in reversed(states[-_MAX_BACKED_UP:])]
        is_at_end = not recent[0].piece.text
        nearest = self._past_mark(recent[0]) + recent[:_NEAREST]
        recent = nearest + recent[_NEAREST:]
        scars = [Site(self._actions, state) for state in self._suspects(states)]

        yield from _at(nearest, Site.doubled, Site.stray_delimiters, Site.lost_delimiters, Site.misspelt)
        yield from _at(recent, Site.repeated_line)
        yield from _at(scars, Site.doubled, Site.lost_tokens)
        yield from _at(recent, Site.doubled, Site.lost_tokens)
        if is_at_end:
            # A file that needs more than this at its end is better called cut short.
            recent = nearest = []
        yield from _at(nearest[:2], Site.replaced_beside_number)
        yield from _at(recent, Site.stray, Site.replaced)
        for length in range(2, _MAX_LOST_TOKENS + 1):
            for site in (*scars, *nearest):
                yield from site.lost_sequences(length)
        for length in range(_MAX_LOST_TOKENS + 1, _MAX_TOKENS_OF_TAG + 1):
            for site in nearest[:1]:
                yield from site.lost_sequences(length)
        yield from _at(nearest, Site.stray_line)

    def _past_mark(self, site: Site) -> list[Site]:
        """A run such as `("," value)*` stops before its mark, although what is wrong may be behind that."""
        runs = self._actions.grammar.rewritten.runs
        terminals = self._actions.lexer.terminals
        for key in site.state.stack.moves:
            run = runs.get(key)
            if run and run.mark and self._source.data[site.piece.start : site.piece.end] == terminals[run.mark].literal:
                inside_run = self._actions.grammar.automaton.start(run.start)
                return [Site(self._actions, ParserState(inside_run, site.piece.end))]
        return []

    def _suspects(self, states: list[ParserState]) -> list[ParserState]:
        """The states, however far back, after which the text shows a trace of a lost or a doubled bracket."""
        scars: list[ParserState] = []
        before_keywords: list[ParserState] = []
        for index, (state, following) in enumerate(pairwise(states)):
            token = following.token
            if token is None:
                continue
            if is_scar(Span(self._source, state.position, token.span.start)) or self._is_doubled_opener(token):
                scars.append(state)
            if self._is_hidden_keyword(token) and not before_keywords:
                # The bracket that was to close before a key may be due before that key's comma.
                before_keywords = states[max(0, index - 1) : index + 1]
        return scars[: -_MAX_SCARS - 1 : -1] + before_keywords

    def _is_doubled_opener(self, token: Token) -> bool:
        """A writer that puts `[` at the end of a line does not put `[[` there."""
        data = self._source.data
        is_doubled = token.text in OPENERS and data.endswith(token.text, 0, token.span.start)
        return is_doubled and data.startswith((b"\n", b"\r"), token.span.end)

    def _is_hidden_keyword(self, token: Token) -> bool:
        """Whether a keyword was read as any other text would be, since it could not come there."""
        return token.terminal is not None and not token.terminal.is_keyword and token.text in self._keywords


def _at(sites: list[Site], *kinds: Callable[[Site], Iterable[Edit]]) -> Iterator[Edit]:
    """The edits of one kind at all sites, and then those of the next kind."""
    for kind in kinds:
        for site in sites:
            yield from kind(site)


def _states_since(state: ParserState, floor: int) -> list[ParserState]:
    """One state for each position from `floor` on, in the order of the text."""
    history = takewhile(lambda earlier: earlier.position >= floor, state.history())
    # A step of a repetition takes no text. The state before it is kept, since an edit may call for another step.
    by_position = {earlier.position: earlier for earlier in history}
    return list(reversed(by_position.values()))


def _gets_as_far(rival: Outcome, best: Outcome) -> bool:
    if best.is_viable:
        return rival.is_viable
    return rival.reached >= best.reached
