"""Finds the dashes of a grammar that are minus signs, and that nothing applies to their numbers.

A dash that must be there tells nothing: it is a bullet, a separator or a part of a formula. One is a sign where the
same number can also have a plus, or nothing, in its place.
"""

from functools import lru_cache
from typing import NamedTuple

from ovoparse.formats.lint.unused.succession import State, next_after, states_of
from ovoparse.formats.lint.unused.uses import SIGNED_RULES, takes_minus, takes_plus
from ovoparse.syntax.grammar.ebnf import Ebnf
from ovoparse.syntax.grammar.terminals import Terminal

ADVICE = (
    'read the sign with `minus: "-"`, under the convention vocabulary_2; '
    "a dash that is no sign can be a part of the mark before it, or be required"
)


class DroppedSign(NamedTuple):
    terminal: Terminal
    number: str
    """The name of the rule that it stands before."""
    owner: str
    """The rule that it stands in."""


@lru_cache(16)
def dropped_signs(ebnf: Ebnf) -> list[DroppedSign]:
    # Every command asks this of a user's grammar, and most have no dash at all.
    if not any(map(takes_minus, ebnf.terminals.values())):
        return []
    signs = []
    for state in states_of(ebnf):
        if state.is_choice:
            signs += _among_ways(next_after(state))
        elif state.terminal and takes_plus(state.terminal):
            # One terminal, such as /[+-]/, can be the whole choice.
            signs += _among_ways({state})
    return sorted(set(signs), key=lambda sign: (sign.owner, sign.number))


def is_bracket(terminal: Terminal) -> bool:
    """In `- (0.5 * x)`, the sign is the number's all the same."""
    return terminal.literal == b"("


def _among_ways(ways: set[State]) -> list[DroppedSign]:
    # The numbers that these ways can reach without a dash.
    positive = _signed_names(next_after(State(list(ways)), passing=is_bracket))
    for way in ways:
        if way.terminal and takes_plus(way.terminal):
            positive |= _numbers_after(way)
    signs = []
    for way in ways:
        if way.terminal and takes_minus(way.terminal):
            signs += [DroppedSign(way.terminal, name, way.owner) for name in _numbers_after(way) & positive]
    return signs


def _numbers_after(state: State) -> set[str]:
    return _signed_names(next_after(state, passing=is_bracket))


def _signed_names(states: set[State]) -> set[str]:
    return {state.used for state in states} & SIGNED_RULES
