"""What can follow what in a grammar: an automaton by Thompson's construction, with the rules inlined."""

from collections.abc import Callable, Iterable
from dataclasses import field
from functools import lru_cache

from ovoparse.formats.lint.unused.uses import using_rules
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.grammar.ebnf import Alt, Ebnf, Node, Ref, Repeat, Rule, Seq, Term, Times, can_repeat
from ovoparse.syntax.grammar.terminals import Terminal

_MOST_STATES = 5000
"""Inlining can take exponential room. Past this size, all uses of a rule share one copy of it."""


@light_dataclass
class State:
    """It reads a `terminal` that is not used, or a whole rule that is `used`, or else nothing."""

    following: list["State"] = field(default_factory=list)
    terminal: Terminal | None = None
    used: str = ""
    owner: str = ""
    """The rule that the terminal stands in, as its author calls it."""
    is_choice: bool = False
    """Whether `following` are the ways through `a | b` or `a?`."""


@lru_cache(8)
def states_of(ebnf: Ebnf) -> list[State]:
    builder = _Builder(ebnf)
    builder.entry(Ref(ebnf.start), after=State(), owner="")
    return builder.states


def next_after(state: State, passing: Callable[[Terminal], bool] = lambda _: False) -> set[State]:
    """The states that can read something next, with any terminals between that are `passing`."""
    found: set[State] = set()
    seen: set[State] = set()
    waiting = list(state.following)
    while waiting:
        other = waiting.pop()
        if other in seen:
            continue
        seen.add(other)
        if other.used or (other.terminal and not passing(other.terminal)):
            found.add(other)
        else:
            waiting += other.following
    return found


class _Builder:
    def __init__(self, ebnf: Ebnf) -> None:
        self._ebnf = ebnf
        self._using = using_rules(ebnf)
        self._copies: dict[str, tuple[State, State]] = {}
        """The entry and the exit of each rule's latest copy."""
        self._open: set[str] = set()
        self.states: list[State] = []

    def entry(self, node: Node, after: State, owner: str) -> State:
        """The state that reads the node, and goes on to `after`."""
        match node:
            case Term(key):
                return self._add(State([after], terminal=self._ebnf.terminals[key], owner=owner))
            case Ref(key):
                return self._rule(key, self._ebnf.rules[key], after)
            case Seq(items):
                for item in reversed(items):
                    after = self.entry(item, after, owner)
                return after
            case Alt(items):
                return self._choice(self.entry(item, after, owner) for item in reversed(items))
        return self._repetition(node, after, owner)

    def _add(self, state: State) -> State:
        self.states.append(state)
        return state

    def _choice(self, ways: Iterable[State]) -> State:
        return self._add(State(list(ways), is_choice=True))

    def _repetition(self, node: Repeat | Times, after: State, owner: str) -> State:
        if not can_repeat(node):
            return self._choice([self.entry(node.item, after, owner), after])
        again = State([after])
        first = self.entry(node.item, again, owner)
        again.following.append(first)
        may_be_empty = isinstance(node, Times) or node.least == 0
        return again if may_be_empty else first

    def _rule(self, key: str, rule: Rule, after: State) -> State:
        if rule.name in self._using:
            return self._add(State([after], used=rule.name))
        is_shared = key in self._open or (key in self._copies and len(self.states) > _MOST_STATES)
        if not is_shared:
            entry, end = self._copies[key] = State(), State()
            self._open.add(key)
            entry.following.append(self.entry(rule.body, end, rule.written))
            self._open.remove(key)
        entry, end = self._copies[key]
        end.following.append(after)
        return entry
