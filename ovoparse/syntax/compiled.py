"""A grammar made ready to parse with: its LALR tables, its lexer and the readers of its runs."""

from collections.abc import Callable
from pathlib import Path

from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.bulk.numbers import NumberRun
from ovoparse.syntax.bulk.rows import RowRun
from ovoparse.syntax.grammar.ebnf import Ref, Roles, Term, with_number_roles, without_later_names
from ovoparse.syntax.grammar.loading import builtin_folder, load
from ovoparse.syntax.grammar.optional_fields import with_optional_fields
from ovoparse.syntax.grammar.recursion import without_list_recursion
from ovoparse.syntax.grammar.rewrite import RunRule, rewrite
from ovoparse.syntax.grammar.storing import load_builtin
from ovoparse.syntax.grammar.terminals import Terminal
from ovoparse.syntax.parser.lexer import Lexer
from ovoparse.syntax.parser.tables import Automaton

Run = RowRun | NumberRun
TerminalChange = Callable[[Terminal], Terminal]


@light_dataclass
class Rewrites:
    """Which rewrites a grammar gets. The shipped grammars are written to suit the defaults."""

    flattens_lists: bool = False
    """A recursive rule that is only a list becomes a repetition, and so one node of the tree."""
    joins_free_numbers: bool = True
    """Outside rows, numeric fields that stand side by side are read as one list, for the counts to divide."""
    one_by_one: frozenset[str] = frozenset()
    """The roles whose numbers make no runs."""
    optional_fields: frozenset[str] = frozenset()
    """The fields whose rules may read no value, and are then absent."""


_DEFAULT_REWRITES = Rewrites()


class Grammar:
    """`written` is the grammar as its author means it, and `rewritten` is the one that the parser follows."""

    def __init__(self, path: Path, text: str, roles: Roles, rewrites: Rewrites = _DEFAULT_REWRITES) -> None:
        self.path = path
        self.roles = roles
        self.rewrites = rewrites
        # Building a grammar takes longer than checking a small file, so the shipped ones are kept between processes.
        is_builtin = path.parent == builtin_folder()
        ebnf = load_builtin(path, text) if is_builtin else load(path, text)
        self.written = with_number_roles(without_later_names(ebnf, roles), roles)
        if rewrites.flattens_lists:
            self.written = without_list_recursion(self.written, roles)
        self.rewritten = rewrite(
            with_optional_fields(self.written, rewrites.optional_fields, roles),
            roles,
            one_by_one=rewrites.one_by_one,
            joins_free_numbers=rewrites.joins_free_numbers,
        )
        self.automaton = Automaton(self.rewritten, cached_as=path.stem if is_builtin else None)
        self.start = self.automaton.start(self.written.start)
        self.lexer = self._lexer(self.written.start)
        self.titles = {key: roles.titles[rule.name] for key, rule in self.rewritten.runs.items()}
        """What messages call the token of each run."""
        self._readers: dict[tuple[str, object], Run] = {}

    def run(self, key: str, variant: object = None, change: TerminalChange | None = None) -> Run:
        """The reader of a run. One whose terminals are put through `change` is kept under the name `variant`."""
        if (key, variant) not in self._readers:
            self._readers[key, variant] = self._reader(self.rewritten.runs[key], change)
        return self._readers[key, variant]

    def overrunning(self) -> frozenset[str]:
        """The roles of the runs of numbers that would also take the start of what can follow them."""
        terminals = self.written.terminals
        roles = set()
        for key, rule in self.rewritten.runs.items():
            followers = [terminals[name] for name in self.automaton.followers(key) if name in terminals]
            if not rule.is_rows and any(self._would_take(rule, follower) for follower in followers):
                roles.add(rule.name)
        return frozenset(roles)

    def _would_take(self, rule: RunRule, follower: Terminal) -> bool:
        terminals = self.written.terminals
        if rule.mark:
            return follower.literal == terminals[rule.mark].literal
        if follower.is_literal or follower.takes_words:
            return False
        return follower.is_number or follower.overlaps(terminals[rule.number])

    def _reader(self, rule: RunRule, change: TerminalChange | None) -> Run:
        state = self.automaton.start(rule.start)
        if rule.is_rows:
            return RowRun(rule, self.rewritten.ebnf, state, self._lexer(rule.start, change))
        return NumberRun(rule, state, self.lexer)

    def _lexer(self, start: str, change: TerminalChange | None = None) -> Lexer:
        """A lexer knows only the terminals that its start rule can reach, since those decide where a word ends."""
        ebnf = self.rewritten.ebnf
        keys = [node.key for node in ebnf.walk(Ref(start)) if isinstance(node, Term)]
        # A run of numbers has no lexer of its own.
        runs = [self.rewritten.runs[key] for key in keys if key in self.rewritten.runs]
        for run in runs:
            keys += filter(None, (run.number, run.mark))
        terminals = {key: ebnf.terminals[key] for key in keys if key in ebnf.terminals}
        if change is not None:
            terminals = {key: change(terminal) for key, terminal in terminals.items()}
        return Lexer(terminals, ebnf.ignored, self.roles)
