"""Lark's LALR tables as states and moves that can be tried and taken back.

All use of Lark's private parser structures is here: the parse table, the parser's configuration and the LALR analyzer.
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
"""Lark's terminal for the end of the text."""

Stack = tuple[int, ...]
"""The numbers of Lark's LALR states, from the bottom of the parser's stack to its top."""


class HasType(Protocol):
    """All that Lark's parser asks of a token."""

    @property
    def type(self) -> str: ...


class _NoLexer(Lexer):
    """Lark insists on a lexer, but is only ever fed the tokens that ours found."""

    def __init__(self, _conf: object) -> None:
        super().__init__()

    def lex(self, *_arguments: object) -> Iterator[lark.Token]:
        return iter(())


@light_dataclass
class Move:
    """The reductions and the shift that one terminal causes: it completes the rules `reduced` and leads to `target`."""

    terminal: str
    reduced: tuple[str, ...]
    target: "StackState"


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
        while terminal in table[stack[-1]]:
            action, argument = table[stack[-1]][terminal]
            if action is Shift:
                target = self._automaton.state((*stack, argument), self._accepting, entered_by=terminal)
                return Move(terminal, tuple(reduced), target)

            # Reduce: pop the rule's symbols, and go to the state that follows its name.
            rule = argument
            del stack[len(stack) - len(rule.expansion) :]
            _, after_rule = table[stack[-1]][rule.origin.name]
            stack.append(after_rule)
            # In the rewritten grammar a rule's own name is its alias, and helper rules have none.
            if rule.alias:
                reduced.append(str(rule.alias))

            if terminal == END and after_rule == self._accepting:
                return Move(END, tuple(reduced), self)
            # Only empty rules make the stack grow. After more of them than there are states, they go in a circle.
            if len(stack) > self.depth + len(table):
                break
        return None


class Automaton:
    """The LALR tables that Lark builds for a rewritten grammar."""

    def __init__(self, rewritten: Rewritten) -> None:
        self._lark = Lark(
            rewritten.text(), parser="lalr", lexer=_NoLexer, start=rewritten.starts, maybe_placeholders=False
        )
        self._parse_table: Any = self._lark.parser.parser._parse_table
        self.table = self._parse_table.states
        """For each of Lark's states and each symbol: `Shift` and the next state, or `Reduce` and a rule."""
        self._states: dict[Stack, StackState] = {}

    def state(self, stack: Stack, accepting: int, entered_by: str) -> StackState:
        """The one object for a stack, so that its moves are worked out once and states compare by identity."""
        if known := self._states.get(stack):
            return known
        # If two threads get here at once, `setdefault` gives both the same object.
        return self._states.setdefault(stack, StackState(self, stack, accepting, entered_by))

    def start(self, rule: str) -> StackState:
        """The state before the first token of a start rule."""
        stack = (self._parse_table.start_states[rule],)
        return self.state(stack, accepting=self._parse_table.end_states[rule], entered_by="")

    def tree(self, rule: str, tokens: Iterable[HasType]) -> Tree[Any]:
        """Have Lark build the tree of tokens that are known to fit."""
        parser: Any = self._lark.parse_interactive(start=rule)
        for token in tokens:
            parser.feed_token(token)
        tree: Tree[Any] = parser.feed_eof()
        return tree

    def followers(self, terminal: str) -> set[str]:
        """The symbols that can come right after a terminal."""
        followers: set[str] = set()
        for actions in self.table.values():
            action, target = actions.get(terminal, (None, None))
            if action is Shift:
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
