"""Finds a grammar's runs and counted repetitions, and writes the LALR grammar in which each is a token.

A run is a repetition that the bulk path reads as a whole: rows of one line each, or free numbers of one role.
`support_vector+` becomes `R0+`, where `R0` is a token that holds many rows. `times{item, count}` becomes
`S0 (S1 item)* S2`, where the parser feeds the steps `S0` to `S2` by the count that it has read.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from itertools import takewhile

from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.grammar.ebnf import JOINED, Alt, Ebnf, Node, Ref, Repeat, Roles, Rule, Seq, Term, Times
from ovoparse.syntax.grammar.lines import CountedField, counted_fields, is_line
from ovoparse.syntax.grammar.neighbours import NumberField, leading_neighbours, number_field, unwrapped, widest_terminal
from ovoparse.syntax.grammar.notation import in_larks_notation

_RUN_SEPARATORS = frozenset({b",", b";", b"|", b":", b"/", b"&"})
"""What may lead each number of a run, as in `("," value)*`."""
_NO_ROW = ""


@light_dataclass
class RunRule:
    """A run of rows, or of free numbers."""

    name: str
    """The role of its rows or its numbers."""
    start: str
    """The key of the rule that reads one row, or the numbers, as a start rule of its own."""
    is_rows: bool
    parts: tuple[str, ...] = ()
    """The fields that were joined because nothing but a count separates them."""
    number: str = ""
    """The key of the numbers' terminal."""
    mark: str | None = None
    """The key of the separator that leads each number."""
    counted: tuple[CountedField, ...] = ()


class Phase(StrEnum):
    """Where the parser is in a counted repetition, which is rewritten to `BEGIN (AGAIN item)* DONE`."""

    BEGIN = auto()
    AGAIN = auto()
    DONE = auto()


@light_dataclass
class Step:
    """A token without text, by which the parser steers a counted repetition."""

    phase: Phase
    count: str
    """The name of the rule that reads the count."""
    item: str
    """The name of the rule that repeats, if it has one."""


@dataclass
class Rewritten:
    """`runs` and `steps` go by the keys of their tokens, which `ebnf` uses but has no terminals for."""

    ebnf: Ebnf
    runs: dict[str, RunRule] = field(default_factory=dict)
    steps: dict[str, Step] = field(default_factory=dict)
    parts: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each row rule's name, the fields that were joined in it."""
    lost_counts: set[str] = field(default_factory=set)
    """The counts of numbers that were joined to those before them, and so cannot be checked."""

    @property
    def starts(self) -> list[str]:
        """The keys of the rules at which a parse can begin."""
        run_starts = [run.start for run in self.runs.values()]
        return list(dict.fromkeys([self.ebnf.start, *run_starts]))

    def text(self) -> str:
        return in_larks_notation(self.ebnf, self.starts, extra_terminals=[*self.runs, *self.steps])


def rewrite(
    ebnf: Ebnf, roles: Roles, *, one_by_one: frozenset[str] = frozenset(), joins_free_numbers: bool = True
) -> Rewritten:
    """Numbers of the roles in `one_by_one` make no runs."""
    row_names = {name for name in roles.rows & ebnf.names if roles.token_only.isdisjoint(ebnf.names_in(name))}
    lines = {name for name in row_names if all(is_line(ebnf, key) for key in ebnf.keys_of([name]))}
    rewriter = _Rewriter(ebnf, roles, lines, one_by_one=one_by_one, joins_free_numbers=joins_free_numbers)
    result = rewriter.rewrite()
    if not rewriter.unchecked_rows:
        return result
    # Only a run carries a row's counts to the checker. Other rows go token by token, so that the parser counts.
    lines -= rewriter.unchecked_rows
    return _Rewriter(ebnf, roles, lines, one_by_one=one_by_one, joins_free_numbers=joins_free_numbers).rewrite()


class _Rewriter:
    """`lines` names the rows that are read as one line. In every method, `row` names the row rule around the node."""

    def __init__(
        self, ebnf: Ebnf, roles: Roles, lines: set[str], *, one_by_one: frozenset[str], joins_free_numbers: bool
    ) -> None:
        self._source = ebnf
        self._roles = roles
        self._lines = lines
        self._one_by_one = one_by_one
        self._joins_free_numbers = joins_free_numbers
        self._rules: dict[str, Rule] = {}
        self._begun: set[str] = set()
        self._result = Rewritten(replace(ebnf, rules=self._rules))
        self.unchecked_rows: set[str] = set()
        """The rows of one line with a count that nothing would check."""

    def rewrite(self) -> Rewritten:
        self._rule(self._source.start, _NO_ROW)
        return self._result

    # ---- The walk

    def _rule(self, key: str, row: str) -> Ref:
        rule = self._source.rules[key]
        if not row and rule.name in self._roles.rows:
            row = rule.name
        # Nothing in a row of one line is a run, so a rule that is used both there and outside needs two versions.
        if row and key != self._source.start and not self._is_only_tokens(key):
            key += "x"
        if key not in self._begun:
            self._begun.add(key)
            self._rules[key] = replace(rule, body=self._node(rule.body, row))
        return Ref(key)

    def _is_only_tokens(self, key: str) -> bool:
        """Such a rule, as for a sign, is the same anywhere. Two copies would conflict where a row can start."""
        names = self._source.names_under(Ref(key))
        has_fields = not names.isdisjoint({*self._roles.fields, *self._roles.rows})
        return not has_fields and not self._source.counts_under(Ref(key))

    def _node(self, node: Node, row: str, *, is_repeated: bool = False) -> Node:
        """A node `is_repeated` if it is all that a repetition repeats, or one choice of that."""
        match node:
            case Ref(key):
                return self._use_of_rule(key, row, is_repeated=is_repeated)
            case Alt(items):
                return Alt(tuple(self._node(item, row, is_repeated=is_repeated) for item in items))
            case Seq(items):
                return self._sequence(items, row)
            case Repeat():
                return self._repetition(node, row)
            case Times():
                return self._counted_repetition(node, row)
        return node

    def _use_of_rule(self, key: str, row: str, *, is_repeated: bool) -> Node:
        rule = self._source.rules[key]
        if is_repeated and not rule.name and not self._source.is_recursive(key):
            # In `_line+` with `_line: example | heading`, the rows are as good as repeated themselves.
            return self._node(rule.body, row, is_repeated=True)
        if rule.name in self._lines:
            if is_repeated and not row:
                return self._row_run(key)
            if self._source.counts_under(Ref(key)):
                self.unchecked_rows.add(rule.name)
        return self._rule(key, row)

    def _repetition(self, node: Repeat, row: str) -> Repeat:
        if node.most is not None:
            return replace(node, item=self._node(node.item, row))
        # One token of a run holds any number of numbers, so it cannot show that there are at least two.
        can_be_run = row not in self._lines and node.least <= 1
        if can_be_run and (run := self._number_run_of(node.item)):
            return replace(node, item=run)
        return replace(node, item=self._node(node.item, row, is_repeated=True))

    def _counted_repetition(self, node: Times, row: str) -> Node:
        if row in self._lines:
            return Repeat(self._node(node.item, row), least=0, most=None)
        body = self._number_run_of(node.item) or self._node(node.item, row, is_repeated=True)
        begin = self._step(Phase.BEGIN, node)
        again = self._step(Phase.AGAIN, node)
        done = self._step(Phase.DONE, node)
        return Seq((begin, Repeat(Seq((again, body)), least=0, most=None), done))

    def _step(self, phase: Phase, node: Times) -> Term:
        key = f"S{len(self._result.steps)}"
        item_name = self._source.rules[node.item.key].name if isinstance(node.item, Ref) else ""
        self._result.steps[key] = Step(phase, count=node.count, item=item_name)
        return Term(key)

    # ---- Runs

    def _token_of(self, run: RunRule) -> Term:
        key = f"R{len(self._result.runs)}"
        self._result.runs[key] = run
        return Term(key)

    def _row_run(self, key: str) -> Term:
        name = self._source.rules[key].name
        # Rewriting the row finds its joined fields, so it comes first.
        start = self._rule(key, _NO_ROW)
        counted = counted_fields(self._source, key, self._roles)
        if counted is None:
            self.unchecked_rows.add(name)
        parts = self._result.parts.get(name, ())
        return self._token_of(RunRule(name, start.key, is_rows=True, parts=parts, counted=counted or ()))

    def _number_run_of(self, item: Node) -> Term | None:
        """The run that repeats `value` or `"," value`, if the item is like that."""
        separator = None
        match item:
            case Seq([Term(key), rest]) if self._source.terminals[key].literal in _RUN_SEPARATORS:
                separator, item = key, rest
        if number := number_field(self._source, item, self._roles):
            return self._number_run(number, separator=separator)
        return None

    def _number_run(
        self, number: NumberField, *, separator: str | None = None, parts: tuple[str, ...] = ()
    ) -> Term | None:
        if number.role in self._one_by_one:
            return None
        start = f"n{number.role}{number.terminal.lower()}"
        numbers = Repeat(self._field_rule(number), least=1, most=None)
        self._rules[start] = Rule("", numbers, written=number.role)
        run = RunRule(number.role, start, is_rows=False, parts=parts, number=number.terminal, mark=separator)
        return self._token_of(run)

    def _field_rule(self, number: NumberField) -> Ref:
        key = f"f{number.role}{number.terminal.lower()}"
        self._rules[key] = Rule(number.role, Term(number.terminal), written=number.role)
        return Ref(key)

    # ---- Numbers side by side

    def _sequence(self, items: Sequence[Node], row: str) -> Seq:
        rewritten: list[Node] = []
        while items:
            fields = self._fields_to_join(items, row)
            if len(fields) > 1:
                rewritten.append(self._join(items[: len(fields)], fields, row))
                items = items[len(fields) :]
            else:
                rewritten.append(self._node(items[0], row))
                items = items[1:]
        return Seq(tuple(rewritten))

    def _fields_to_join(self, items: Sequence[Node], row: str) -> list[NumberField]:
        if not row and (not self._joins_free_numbers or self._private_count(items[0])):
            return []
        if row and row not in self._lines:
            # With no line end to close the row, its counts must.
            items = list(takewhile(lambda item: not isinstance(item, Times), items))
        return leading_neighbours(self._source, items, self._roles)

    def _join(self, items: Sequence[Node], fields: Sequence[NumberField], row: str) -> Repeat:
        parts = tuple(number.role for number in fields)
        if row:
            self._result.parts[row] = parts
        else:
            self._result.lost_counts.update(filter(None, map(self._private_count, items)))
        joined = NumberField(JOINED, widest_terminal(self._source, fields))
        run = None if row in self._lines else self._number_run(joined, parts=parts)
        # A row has at least one number. Whether a file has enough free ones is for its counts to say.
        least = 1 if row else 0
        return Repeat(run or self._field_rule(joined), least, most=None)

    def _private_count(self, node: Node) -> str | None:
        """The count that a node repeats by, if it means nothing to the caller, so that only the parser can check it."""
        node = unwrapped(self._source, node)
        if isinstance(node, Times) and node.count not in self._roles.titles:
            return node.count
        return None
