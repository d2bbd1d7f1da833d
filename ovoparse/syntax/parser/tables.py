"""Lark's LALR tables as states and moves that can be tried and taken back.

All use of Lark's private parser structures is here: the parse table, the parser's configuration and the LALR analyzer.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import lark
from lark import Lark, Tree
from lark.lexer import Lexer
from lark.parsers.lalr_analysis import LALR_Analyzer, Shift

from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.grammar.rewrite import Rewritten
from ovoparse.system.cache import Json, remembered

END = "$END"
"""Lark's terminal for the end of the text."""

_CACHE_LAYOUT = "1"
"""Raise it with any change to `Automaton._as_plain_data`."""

Stack = tuple[int, ...]
"""The numbers of Lark's LALR states, from the bottom of the parser's stack to its top."""


class HasType(Protocol):
    """All that the tables ask of a token."""

    @property
    def type(self) -> str: ...


class _NoLexer(Lexer):
    """Lark insists on a lexer, but only builds the tables here."""

    def __init__(self, _conf: object) -> None:
        super().__init__()

    def lex(self, *_arguments: object) -> Iterator[lark.Token]:
        return iter(())


class Production(NamedTuple):
    """What a reduction needs to know of a rule."""

    origin: str
    length: int
    alias: str
    """In the rewritten grammar a rule's own name is its alias, and helper rules have none."""


@light_dataclass
class Move:
    """The reductions and the shift that one terminal causes: it completes the rules `reduced` and leads to `target`."""

    terminal: str
    reduced: tuple[str, ...]
    target: "StackState"
    reductions: tuple[tuple[str, int], ...] = ()
    """Each reduction's name, which is empty for a helper rule, and how many symbols it takes off the stack."""


class StackState:
    """A whole LALR stack, and the terminal that it was `entered_by`.

    The top of a stack alone may list terminals that fail after a few reductions. The whole of it says exactly which
    can come next, which the lexer and the messages rely on. It never changes, so to backtrack is to keep a reference.
    """

    def __init__(self, automaton: "Automaton", stack: Stack, accepting: int, entered_by: str) -> None:
        self._automaton = automaton
        self._stack = stack
        self._accepting = accepting
        self.entered_by = entered_by
        self.depth = len(stack)

    @cached_property
    def moves(self) -> dict[str, Move]:
        """The move for each terminal that can come next."""
        actions = self._automaton.table[self._stack[-1]]
        terminals = [symbol for symbol in actions if symbol.isupper()]
        # Lark's order varies from run to run, and ours breaks ties. Keys are numbered, so this puts T9 before T10.
        terminals.sort(key=lambda terminal: (len(terminal), terminal))
        return {terminal: move for terminal in terminals if (move := self._move(terminal))}

    def _move(self, terminal: str) -> Move | None:
        """Run the LR algorithm on a copy of the stack: reduce until the terminal is shifted, or is refused."""
        table = self._automaton.table
        stack = list(self._stack)
        reduced: list[str] = []
        reductions: list[tuple[str, int]] = []
        while terminal in table[stack[-1]]:
            action = table[stack[-1]][terminal]
            if action >= 0:
                target = self._automaton.state((*stack, action), self._accepting, entered_by=terminal)
                return Move(terminal, tuple(reduced), target, tuple(reductions))

            # Reduce: pop the rule's symbols, and go to the state that follows its name.
            rule = self._automaton.productions[~action]
            del stack[len(stack) - rule.length :]
            after_rule = table[stack[-1]][rule.origin]
            stack.append(after_rule)
            if rule.alias:
                reduced.append(rule.alias)
            reductions.append((rule.alias or "", rule.length))

            if terminal == END and after_rule == self._accepting:
                return Move(END, tuple(reduced), self)
            # Only empty rules make the stack grow. After more of them than there are states, they go in a circle.
            if len(stack) > self.depth + len(table):
                break
        return None


class Automaton:
    """The LALR tables that Lark builds for a rewritten grammar."""

    def __init__(self, rewritten: Rewritten, cached_as: str | None = None) -> None:
        """With `cached_as`, the tables are kept under that name for later processes."""
        self._text = rewritten.text()
        self._starts = rewritten.starts
        if cached_as is None:
            plain = self._as_plain_data()
        else:
            key = "\n".join([_CACHE_LAYOUT, lark.__version__, *self._starts, self._text])
            plain = remembered(f"{cached_as}-tables", key, self._as_plain_data)
        self.table: list[dict[str, int]] = plain["actions"]
        """For each of Lark's states and each symbol: the state to shift to, or ~n to reduce by production n."""
        self.productions = [Production(*production) for production in plain["productions"]]
        self._start_states: dict[str, int] = plain["start_states"]
        self._end_states: dict[str, int] = plain["end_states"]
        self._states: dict[Stack, StackState] = {}

    @cached_property
    def _lark(self) -> Lark:
        return Lark(self._text, parser="lalr", lexer=_NoLexer, start=self._starts, maybe_placeholders=False)

    def _as_plain_data(self) -> Json:
        parse_table: Any = self._lark.parser.parser._parse_table
        numbers: dict[Production, int] = {}

        def action_number(action: object, argument: Any) -> int:
            if action is Shift:
                return int(argument)
            production = Production(str(argument.origin.name), len(argument.expansion), str(argument.alias or ""))
            return ~numbers.setdefault(production, len(numbers))

        actions = [
            {str(symbol): action_number(*entry) for symbol, entry in parse_table.states[state].items()}
            for state in range(len(parse_table.states))
        ]
        return {
            "actions": actions,
            "productions": list(numbers),
            "start_states": parse_table.start_states,
            "end_states": parse_table.end_states,
        }

    def state(self, stack: Stack, accepting: int, entered_by: str) -> StackState:
        """The one object for a stack, so that its moves are worked out once and states compare by identity."""
        if known := self._states.get(stack):
            return known
        # If two threads get here at once, `setdefault` gives both the same object.
        return self._states.setdefault(stack, StackState(self, stack, accepting, entered_by))

    def start(self, rule: str) -> StackState:
        """The state before the first token of a start rule."""
        return self.state((self._start_states[rule],), accepting=self._end_states[rule], entered_by="")

    def tree(self, rule: str, tokens: Iterable[HasType]) -> Tree[Any]:
        """The Lark tree of tokens that are known to fit, by the LR algorithm with a stack of values."""
        states = [self._start_states[rule]]
        # For each symbol on the stack, what it adds to the children of the rule above it.
        values: list[list[Any]] = []
        for token in tokens:
            while (action := self.table[states[-1]][token.type]) < 0:
                self._reduce(self.productions[~action], states, values)
            states.append(action)
            values.append([token])
        while states[-1] != self._end_states[rule]:
            self._reduce(self.productions[~self.table[states[-1]][END]], states, values)
        tree: Tree[Any] = values[0][0]
        return tree

    def _reduce(self, rule: Production, states: list[int], values: list[list[Any]]) -> None:
        first = len(values) - rule.length
        # The first symbol's list is taken over and not copied, or a long left-recursive list would be quadratic.
        children = values[first] if rule.length else []
        for value in values[first + 1 :]:
            children += value
        del values[first:]
        del states[first + 1 :]
        states.append(self.table[states[-1]][rule.origin])
        # As in Lark, a rule whose name starts with an underscore leaves its children in its place.
        is_inlined = rule.origin.startswith("_") and not rule.alias
        values.append(children if is_inlined else [Tree(rule.alias or rule.origin, children)])

    def followers(self, terminal: str) -> set[str]:
        """The symbols that can come right after a terminal."""
        followers: set[str] = set()
        for actions in self.table:
            target = actions.get(terminal, -1)
            if target >= 0:
                followers.update(self.table[target])
        return followers

    def conflicts(self) -> set[tuple[str, str]]:
        """The shift/reduce conflicts, which Lark settles in silence: (rule that could end, terminal)."""
        # The finished table has only the winners, so the analysis must be run again.
        analysis: Any = LALR_Analyzer(self._lark.parser.parser_conf)
        analysis.compute_lalr()
        conflicts: set[tuple[str, str]] = set()
        for item_set in analysis.lr0_itemsets:
            for terminal, reducible in item_set.lookaheads.items():
                if terminal in item_set.transitions:
                    conflicts.update((str(rule.origin.name), str(terminal.name)) for rule in reducible)
        return conflicts
