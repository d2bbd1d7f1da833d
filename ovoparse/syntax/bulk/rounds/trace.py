"""Finds the round that the parser has just read, and which of its tokens are fields."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.regexes import NotPlain
from ovoparse.syntax.parser.state import Loop, ParserState, Token
from ovoparse.syntax.parser.tables import StackState

_MAX_TOKENS = 20_000
"""A round is not looked for further back. A run is one token, however long it is."""


class Step(NamedTuple):
    """A token, and the stack that it was shifted in."""

    stack: StackState
    token: Token


class _Rule(NamedTuple):
    """A rule that was reduced, and the indices of the steps that it covers."""

    name: str
    steps: range


@light_dataclass
class Trace:
    """One round. Its tokens go by their indices in `steps`."""

    start: int
    steps: Sequence[Step]
    fields: Mapping[int, str]
    """The role of each token that is a field, or a run of them."""
    counts: frozenset[int]
    """The tokens that a `times` goes by, and which therefore steer the parser."""
    row: _Rule | None
    rounds_due: int | None
    """How many more rounds the count asks for, if the repetition has one."""

    @property
    def has_jump(self) -> bool:
        return any(step.token.jumped is not None for step in self.steps)


def last_round(state: ParserState, grammar: Grammar, has_meaning: Callable[[str], bool]) -> Trace:
    """The round that ends in `state`. Raises `NotPlain` if there is none, or if it says more than its fields do."""
    before, steps = _steps_since_same_stack(state)
    fields = {index: token.role for index, (_, token) in enumerate(steps) if token.role}
    count_names = {step.count for step in grammar.rewritten.steps.values()}
    counts: set[int] = set()
    rows = []
    for rule in _rules(steps):
        if rule.name in count_names:
            counts.update(rule.steps)
        if rule.name in grammar.roles.fields:
            fields[_only_value(rule, steps)] = rule.name
        elif rule.name in grammar.roles.rows:
            rows.append(rule)
        elif has_meaning(rule.name):
            raise NotPlain(f"it has the rule {rule.name}")

    if len(rows) > 1 or any(index not in row.steps for row in rows for index in fields):
        raise NotPlain("it has fields besides those of one row")
    return Trace(
        start=before.position,
        steps=steps,
        fields=fields,
        counts=frozenset(counts),
        row=rows[0] if rows else None,
        rounds_due=_rounds_due(before, state),
    )


def _steps_since_same_stack(state: ParserState) -> tuple[ParserState, list[Step]]:
    steps = []
    for later in islice(state.history(), _MAX_TOKENS):
        earlier, token = later.previous, later.token
        if earlier is None or token is None or not _is_as_written(token):
            break
        steps.append(Step(earlier.stack, token))
        if earlier.stack is state.stack:
            return earlier, steps[::-1]
    raise NotPlain("no sound round ends here")


def _is_as_written(token: Token) -> bool:
    """Whether a token is neither made up nor respelt, and ends no repetition that goes against its count."""
    if isinstance(token.block, Loop):
        return token.block.due == 0
    if token.terminal is None:
        return not token.is_missing
    span = token.span
    return bool(token.text) and token.text == span.source.data[span.start : span.end]


def _rules(steps: Sequence[Step]) -> list[_Rule]:
    """The named rules inside a round, by a replay of the parser's reductions.

    An LR parser ends a rule only on the token after it, so the last ones are ended by the next round's first move.
    """
    moves = [stack.moves[token.type] for stack, token in steps]
    # The first step of each symbol that the round has put on the stack.
    firsts = [0]
    rules = []
    for index, move in enumerate([*moves[1:], moves[0]], start=1):
        for name, nb_symbols in move.reductions:
            if nb_symbols > len(firsts):
                # Only the repetition itself may reach back to the rounds before, and only once this one is whole.
                if name or index < len(steps) or not firsts:
                    raise NotPlain("the stack recurs in the middle of a round")
                firsts = []
                continue
            kept = len(firsts) - nb_symbols
            first = firsts[kept] if nb_symbols else index
            firsts[kept:] = [first]
            if name:
                rules.append(_Rule(name, range(first, index)))
        firsts.append(index)
    return rules


def _only_value(rule: _Rule, steps: Sequence[Step]) -> int:
    """The token that gives a field its value."""
    values = [index for index in rule.steps if (terminal := steps[index].token.terminal) and terminal.has_value]
    if len(values) != 1:
        raise NotPlain(f"{rule.name} is not one token")
    return values[0]


def _rounds_due(before: ParserState, after: ParserState) -> int | None:
    if before.loops == after.loops:
        return None
    loop = after.loops[-1]
    # Without a count that is still to be met, the parser goes by the text around each item.
    if loop.found != before.loops[-1].found + 1 or loop.due is None or loop.due <= 0:
        raise NotPlain("the repetition does not follow a count")
    return loop.due
