"""Lets the parser jump over the rounds of a repetition that are like the one that it has just read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

from ovoparse.diagnostics import Source
from ovoparse.syntax.bulk import chunking
from ovoparse.syntax.bulk.rounds.trace import Trace, last_round
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.regexes import NotPlain
from ovoparse.syntax.parser.state import ParserState
from ovoparse.syntax.parser.tables import StackState

_TOKENS_PER_ATTEMPT = 24
"""An attempt takes as long as the token path does for about so many tokens."""
_TOKENS_LEFT_TO_PARSER = 10
"""A jump ends at least so far before any fault, since recovery backs up over that many tokens."""
_SHORT_ROUND = 1 << 15
"""A round of fewer bytes is worth reading token by token once, if it can then be a template."""


@dataclass(slots=True)
class _Backoff:
    """Exponential backoff for one stack, so that a file in which attempts fail spends little on them."""

    delay: int = 1
    visits_to_wait: int = 1


class Shortcut:
    """For one text. `has_meaning` tells the names of rules that do more than give structure."""

    def __init__(self, grammar: Grammar, source: Source, has_meaning: Callable[[str], bool]) -> None:
        self._grammar = grammar
        self._source = source
        self._has_meaning = has_meaning
        self._backoffs: dict[StackState, _Backoff] = {}
        # While a round is read to become a template, there must be no jump inside it.
        self._awaited: StackState | None = None
        self._awaited_until = 0

    def after(self, state: ParserState) -> ParserState:
        """The state behind the rounds that can be read in bulk from here on, or else `state` itself."""
        backoff = self._backoffs.get(state.stack)
        if backoff is None:
            self._backoffs[state.stack] = _Backoff()
            return state
        if state.position < self._awaited_until and state.stack is not self._awaited:
            return state
        backoff.visits_to_wait -= 1
        if backoff.visits_to_wait > 0:
            return state

        self._awaited_until = 0
        jumped, nb_tokens = self._attempt(state)
        backoff.delay = 1 if nb_tokens >= _TOKENS_PER_ATTEMPT else 2 * backoff.delay
        backoff.visits_to_wait = backoff.delay
        return jumped

    @cached_property
    def _is_worth_it(self) -> bool:
        return chunking.takes_bulk_path(len(self._source.data))

    def _attempt(self, state: ParserState) -> tuple[ParserState, int]:
        """The state to go on from, and how many tokens the parser is spared."""
        try:
            trace = last_round(state, self._grammar, self._has_meaning)
            if trace.has_jump:
                self._await(state, trace)
            elif self._is_worth_it:
                return self._jump(state, trace)
        except NotPlain:
            pass
        return state, 0

    def _await(self, state: ParserState, trace: Trace) -> None:
        """In a list of short lists, to jump over whole lists gains far more than to jump within each."""
        size = state.position - trace.start
        if size < _SHORT_ROUND:
            self._awaited = state.stack
            # The backoff lets some rounds pass before the next attempt.
            self._awaited_until = state.position + 4 * size

    def _jump(self, state: ParserState, trace: Trace) -> tuple[ParserState, int]:
        # Imported only here, since pyarrow takes longer to import than a small file to check.
        from ovoparse.syntax.bulk.rounds.reading import read_rounds
        from ovoparse.syntax.bulk.rounds.template import template_of

        template = template_of(trace, self._grammar, self._source)
        nb_texts = sum(token.span.end > token.span.start for _, token in trace.steps)
        nb_left_out = ceil(_TOKENS_LEFT_TO_PARSER / nb_texts)
        rounds = read_rounds(template, self._source, state.position, limit=trace.rounds_due, nb_left_out=nb_left_out)
        if not rounds.number or state.token is None:
            return state, 0
        loops = state.loops
        if trace.rounds_due is not None:
            *outer, loop = loops
            loops = (*outer, replace(loop, found=loop.found + rounds.number))
        token = replace(state.token, jumped=rounds.blocks)
        return replace(state, position=rounds.end, token=token, loops=loops), rounds.number * len(trace.steps)
