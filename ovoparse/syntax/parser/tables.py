"""Lark's LALR tables as states and moves that can be tried and taken back.

Only this module and `loading` touch what Lark does not document.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Protocol

import lark
from lark import Lark, Tree
from lark.lexer import Lexer
from lark.parsers.lalr_analysis import LALR_Analyzer, Shift

from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.grammar.rewrite import Rewritten

END = "$END"


class Typed(Protocol):
    @property
    def type(self) -> str: ...


class _NoLexer(Lexer):
    """The driver scans for itself, and feeds Lark tokens."""

    def __init__(self, _conf: object) -> None:
        super().__init__()

    def lex(self, *_arguments: object) -> Iterator[lark.Token]:
        return iter(())


@light_dataclass
class Move:
    """Reading `terminal` completes the rules named `reduced`, and leads to `target`."""

    terminal: str
    reduced: tuple[str, ...]
    target: "State"


class State:
    """A whole parser stack. Equal stacks are one object, so the moves are worked out once."""

    def __init__(self, automaton: "Automaton", stack: tuple[int, ...], final: int, entered_by: str) -> None:
        self._automaton, self._stack, self._final = automaton, stack, final
        self.entered_by = entered_by
        self.depth = len(stack)

    @cached_property
    def moves(self) -> dict[str, Move]:
        table = self._automaton.table
        terminals = sorted((name for name in table[self._stack[-1]] if name.isupper()), key=lambda n: (len(n), n))
        return {name: move for name in terminals if (move := self._move(name))}

    def _move(self, terminal: str) -> Move | None:
        table, stack, reduced = self._automaton.table, list(self._stack), list[str]()
        while terminal in table[stack[-1]]:
            action, argument = table[stack[-1]][terminal]
            if action is Shift:
                return Move(terminal, tuple(reduced), self._automaton.state((*stack, argument), self._final, terminal))
            del stack[len(stack) - len(argument.expansion) :]
            stack.append(table[stack[-1]][argument.origin.name][1])
            if argument.alias:
                reduced.append(str(argument.alias))
            if terminal == END and stack[-1] == self._final:
                return Move(END, tuple(reduced), self)
            if len(stack) > self.depth + len(table):
                break
        return None


class Automaton:
    def __init__(self, rewritten: Rewritten) -> None:
        self._lark = Lark(
            rewritten.text(), parser="lalr", lexer=_NoLexer, start=rewritten.starts, maybe_placeholders=False
        )
        self._tables: Any = self._lark.parser.parser._parse_table
        self.table = self._tables.states
        self._states: dict[tuple[int, ...], State] = {}

    def state(self, stack: tuple[int, ...], final: int, entered_by: str) -> State:
        return self._states.get(stack) or self._states.setdefault(stack, State(self, stack, final, entered_by))

    def start(self, rule: str) -> State:
        return self.state((self._tables.start_states[rule],), self._tables.end_states[rule], "")

    def tree(self, rule: str, leaves: Iterable[Typed]) -> Tree[Any]:
        """Have Lark parse tokens that are known to fit."""
        parser: Any = self._lark.parse_interactive(start=rule)
        for leaf in leaves:
            parser.feed_token(leaf)
        tree: Tree[Any] = parser.feed_eof()
        return tree

    def followers(self, terminal: str) -> set[str]:
        """The symbols that can come right after a terminal."""
        actions = (moves[terminal] for moves in self.table.values() if terminal in moves)
        return {symbol for action, target in actions if action is Shift for symbol in self.table[target]}

    def conflicts(self) -> set[tuple[str, str]]:
        """The shift/reduce conflicts, which Lark settles in silence: (rule that could end, terminal)."""
        analysis: Any = LALR_Analyzer(self._lark.parser.parser_conf)
        analysis.compute_lalr()
        return {
            (str(rule.origin.name), str(ahead.name))
            for items in analysis.lr0_itemsets
            for ahead, rules in items.lookaheads.items()
            for rule in rules
            if ahead in items.transitions
        }
