"""A grammar made ready to parse with: its tables, its scanner and the readers of its runs."""

from collections.abc import Callable, Mapping
from pathlib import Path

from ovoparse.syntax.bulk.numbers import NumberRun
from ovoparse.syntax.bulk.rows import RowRun
from ovoparse.syntax.grammar.ebnf import Ref, Roles, Term, Terminal
from ovoparse.syntax.grammar.loading import load
from ovoparse.syntax.grammar.optional_fields import with_optional_fields
from ovoparse.syntax.grammar.recursion import without_list_recursion
from ovoparse.syntax.grammar.rewrite import rewrite
from ovoparse.syntax.parser.lexer import Lexer
from ovoparse.syntax.parser.tables import Automaton

Run = RowRun | NumberRun


class Grammar:
    """With `flat_lists`, a recursive rule that is only a list becomes a repetition, and so one node of the tree."""

    def __init__(
        self,
        path: Path,
        text: str,
        roles: Roles,
        one_by_one: frozenset[str] = frozenset(),
        flat_lists: bool = False,
        optional_fields: frozenset[str] = frozenset(),
    ) -> None:
        self.path, self.roles, self.one_by_one = path, roles, one_by_one
        self.written = load(path, text)
        if flat_lists:
            self.written = without_list_recursion(self.written, roles)
        self.rewritten = rewrite(with_optional_fields(self.written, optional_fields, roles), roles, one_by_one)
        self.automaton = Automaton(self.rewritten)
        self.start = self.automaton.start(self.written.start)
        self.lexer = self._lexer(self.written.start, lambda terminal: terminal)
        self.titles = {key: roles.titles[rule.name] for key, rule in self.rewritten.runs.items()}
        self._runs: dict[tuple[str, object], Run] = {}

    def run(self, key: str, variant: object = None, change: Callable[[Terminal], Terminal] | None = None) -> Run:
        """The reader of a run. A `variant` has each of its terminals put through `change`."""
        if (key, variant) not in self._runs:
            rule = self.rewritten.runs[key]
            state = self.automaton.start(rule.start)
            if rule.is_rows:
                lexer = self._lexer(rule.start, change or (lambda terminal: terminal))
                self._runs[key, variant] = RowRun(rule, self.rewritten.ebnf, state, lexer)
            else:
                self._runs[key, variant] = NumberRun(rule, state, self.lexer)
        return self._runs[key, variant]

    def overrunning(self) -> frozenset[str]:
        """The roles of the runs of numbers that would also take the start of what can follow them."""
        terminals, found = self.written.terminals, set()
        for key, rule in self.rewritten.runs.items():
            after = [terminals[name] for name in self.automaton.followers(key) if name in terminals]
            if rule.mark:
                found |= {rule.name for terminal in after if terminal.literal == terminals[rule.mark].literal}
            elif not rule.is_rows:
                found |= {rule.name for terminal in after if terminal.is_number}
        return frozenset(found)

    def _lexer(self, start: str, change: Callable[[Terminal], Terminal]) -> Lexer:
        """A scanner knows only the terminals of its own part, since those decide where a word ends."""
        ebnf, runs = self.rewritten.ebnf, self.rewritten.runs
        keys = [node.key for node in ebnf.walk(Ref(start)) if isinstance(node, Term)]
        keys += [part for key in keys if key in runs for part in (runs[key].number, runs[key].mark) if part]
        terminals: Mapping[str, Terminal] = {key: change(ebnf.terminals[key]) for key in keys if key in ebnf.terminals}
        return Lexer(terminals, ebnf.ignored, self.roles)
