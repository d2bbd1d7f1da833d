"""Finds a grammar's runs and counted repetitions, and writes the LALR grammar in which each is a token."""

from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.grammar.ebnf import JOINED, Alt, Ebnf, Kind, Node, Ref, Repeat, Roles, Rule, Seq, Term, Times
from ovoparse.syntax.grammar.row_counts import Counted, counted_fields


@light_dataclass
class RunRule:
    """A run of rows, or of free numbers that a `mark` may lead. `start` is the rule that reads it alone.

    `parts` names the fields that were joined because nothing but a count separates them.
    """

    name: str
    start: str
    is_rows: bool
    parts: tuple[str, ...] = ()
    number: str = ""
    mark: str | None = None
    counted: Counted = ()


class Phase(StrEnum):
    """Where the parser is in a counted repetition, which is rewritten to `BEGIN (AGAIN item)* DONE`."""

    BEGIN = auto()
    AGAIN = auto()
    DONE = auto()


@light_dataclass
class Step:
    """A token without text that the driver feeds to `begin` a counted repetition, go `again` or be `done`."""

    phase: Phase
    count: str
    item: str


@dataclass
class Rewritten:
    ebnf: Ebnf
    runs: dict[str, RunRule] = field(default_factory=dict)
    steps: dict[str, Step] = field(default_factory=dict)
    parts: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each row rule's name, the fields that were joined in it."""
    lost_counts: set[str] = field(default_factory=set)
    """The counts of numbers that were joined to those before them, and so cannot be checked."""

    @property
    def starts(self) -> list[str]:
        return list(dict.fromkeys([self.ebnf.start, *(run.start for run in self.runs.values())]))

    def text(self) -> str:
        """In Lark's notation. Rules go by their keys, and their names are aliases."""
        rules = self.ebnf.rules

        def spell(node: Node) -> str:
            match node:
                case Term(key):
                    return key
                case Ref(key):
                    return symbol(key)
                case Seq(items) | Alt(items):
                    return "(" + (" " if isinstance(node, Seq) else " | ").join(map(spell, items)) + ")"
                case Repeat(item, least, most):
                    signs = {(0, 1): "?", (0, None): "*", (1, None): "+"}
                    return f"({spell(item)})" + signs.get((least, most), f"~{least}..{most}")
            raise TypeError(node)

        def symbol(key: str) -> str:
            return key if rules[key].name or key in self.starts else f"_{key}"

        lines = [
            f"{symbol(key)}{'' if rule.priority is None else f'.{rule.priority}'}: {spell(rule.body)}"
            + (f" -> {rule.name}" if rule.name else "")
            for key, rule in rules.items()
        ]
        terminals = [*self.ebnf.terminals, *self.runs, *self.steps]
        return "\n".join([*lines, f"%declare {' '.join(terminals)}" if terminals else ""])


def rewrite(ebnf: Ebnf, roles: Roles, one_by_one: frozenset[str] = frozenset()) -> Rewritten:
    """Numbers of the roles in `one_by_one` make no runs."""
    rewriter = _Rewriter(ebnf, roles, one_by_one, frozenset())
    if rewriter.uncounted:
        rewriter = _Rewriter(ebnf, roles, one_by_one, frozenset(rewriter.uncounted))
    return rewriter.result


def is_line(ebnf: Ebnf, key: str) -> bool:
    """Whether a rule is one line: it ends in a newline, and has no other, no recursion and no count of its own."""

    def newlines(node: Node) -> bool:
        return any(isinstance(n, Term) and ebnf.terminals[n.key].is_newline for n in ebnf.walk(node))

    def ends(node: Node) -> bool:
        match node:
            case Term():
                return newlines(node)
            case Ref(inner):
                return ends(ebnf.rules[inner].body)
            case Seq(items):
                return bool(items) and ends(items[-1]) and not any(map(newlines, items[:-1]))
            case Alt(items):
                return all(map(ends, items))
            case Repeat(Term() as item, 1, None):
                return ends(item)
        return False

    nodes = list(ebnf.walk(Ref(key)))
    nested = [node.key for node in nodes if isinstance(node, Ref)]
    counts = {node.count for node in nodes if isinstance(node, Times)}
    return not any(ebnf.is_recursive(inner) or ebnf.rules[inner].name in counts for inner in nested) and ends(Ref(key))


class _Rewriter:
    """The rows in `by_token` are read as if they were not lines, so that the parser counts their repetitions."""

    def __init__(self, ebnf: Ebnf, roles: Roles, one_by_one: frozenset[str], by_token: frozenset[str]) -> None:
        self._source, self._roles, self._one_by_one = ebnf, roles, one_by_one
        self._lines = dict.fromkeys(by_token, False)
        self.uncounted: set[str] = set()
        """The rows of one line with a count that nothing would check."""
        self._rules: dict[str, Rule] = {}
        self._begun: set[str] = set()
        self.result = Rewritten(replace(ebnf, rules=self._rules))
        self._ref(ebnf.start, "")

    def _ref(self, key: str, row: str) -> Ref:
        """`row` names the row rule around this one. Nothing in a row of one line is a run, so it gets a copy."""
        rule = self._source.rules[key]
        row = row or (rule.name if rule.name in self._roles.rows else "")
        copy = f"{key}x" if row and key != self._source.start else key
        if copy not in self._begun:
            self._begun.add(copy)
            self._rules[copy] = replace(rule, body=self._node(rule.body, row))
        return Ref(copy)

    def _node(self, node: Node, row: str, repeated: bool = False) -> Node:
        match node:
            case Ref(key):
                rule = self._source.rules[key]
                if repeated and not rule.name and not self._source.is_recursive(key):
                    return self._node(rule.body, row, repeated)
                run = repeated and not row and self._rows(key)
                if not run and rule.name in self._roles.rows and self._is_line(rule.name):
                    self._note_counts(key, is_run=False)
                return run or self._ref(key, row)
            case Alt(items):
                return Alt(tuple(self._node(item, row, repeated) for item in items))
            case Seq(items):
                return Seq(tuple(self._sequence(list(items), row)))
            case Repeat(item, least, None):
                run = not self._is_line(row) and least <= 1 and self._numbers(item)
                return Repeat(run or self._node(item, row, repeated=True), least, None)
            case Repeat(item, least, most):
                return Repeat(self._node(item, row), least, most)
            case Times(item, count):
                if self._is_line(row):
                    return Repeat(self._node(item, row), 0, None)
                body = self._numbers(item) or self._node(item, row, repeated=True)
                begin, again, done = (self._step(phase, count, item) for phase in Phase)
                return Seq((begin, Repeat(Seq((again, body)), 0, None), done))
        return node

    def _is_line(self, row: str) -> bool:
        if row and row not in self._lines:
            keys = (key for key, rule in self._source.rules.items() if rule.name == row)
            self._lines[row] = all(is_line(self._source, key) for key in keys)
        return self._lines.get(row, False)

    def _step(self, phase: Phase, count: str, item: Node) -> Term:
        key = f"S{len(self.result.steps)}"
        name = self._source.rules[item.key].name if isinstance(item, Ref) else ""
        self.result.steps[key] = Step(phase, count, name)
        return Term(key)

    def _run(self, run: RunRule) -> Term:
        known = {rule: key for key, rule in self.result.runs.items()}
        key = known.get(run, f"R{len(known)}")
        self.result.runs[key] = run
        return Term(key)

    def _rows(self, key: str) -> Term | None:
        name = self._source.rules[key].name
        if name not in self._roles.rows or not self._is_line(name):
            return None
        start, counted = self._ref(key, "").key, self._note_counts(key, is_run=True)
        return self._run(RunRule(name, start, True, self.result.parts.get(name, ()), counted=counted))

    def _note_counts(self, key: str, is_run: bool) -> Counted:
        """The counts that a line's fields are checked against. Only a run carries them to the checker."""
        stated = {node.count for node in self._source.walk(Ref(key)) if isinstance(node, Times)}
        counted = counted_fields(self._source, key, self._roles) if is_run else None
        if counted is None and stated:
            self.uncounted.add(self._source.rules[key].name)
        return counted or ()

    def _field(self, node: Node) -> tuple[str, str] | None:
        """The name and terminal of a rule that is one real number."""
        if not isinstance(node, Ref):
            return None
        rule = self._source.rules[node.key]
        if self._roles.fields.get(rule.name) == Kind.FLOAT and isinstance(rule.body, Term):
            return (rule.name, rule.body.key) if self._source.terminals[rule.body.key].is_number else None
        return None

    def _numbers(self, item: Node, parts: tuple[str, ...] = ()) -> Term | None:
        mark = None
        if isinstance(item, Seq) and len(item.items) == 2 and isinstance(lead := item.items[0], Term):
            text = self._source.terminals[lead.key].literal
            if text and len(text) == 1 and text in b",;|:/&":
                mark, item = lead.key, item.items[1]
        if not (found := self._field(item)):
            return None
        name, number = (JOINED if parts else found[0]), found[1]
        if name in self._one_by_one:
            return None
        start = f"n{name}{number.lower()}"
        self._rules[start] = Rule("", Repeat(self._single(name, number), 1, None), name)
        return self._run(RunRule(name, start, False, parts, number, mark))

    def _single(self, name: str, number: str) -> Ref:
        key = f"f{name}{number.lower()}"
        self._rules[key] = Rule(name, Term(number), name)
        return Ref(key)

    def _many(self, node: Node) -> Node | None:
        """The field of which a node is only a repetition, under whatever rule names."""
        while isinstance(node, Ref) and not self._source.is_recursive(node.key):
            node = self._source.rules[node.key].body
        if isinstance(node, Times) or (isinstance(node, Repeat) and node.most is None):
            return node.item if self._field(node.item) else None
        return None

    def _sequence(self, items: list[Node], row: str) -> list[Node]:
        result: list[Node] = []
        while items:
            joined: list[tuple[str, str]] = []
            while len(joined) < len(items):
                item = items[len(joined)]
                if isinstance(item, Times) and row and not self._is_line(row):
                    # With no line end to close the row, its counts must.
                    break
                if not joined and self._own_count(item, row):
                    break
                if not (found := self._field(self._many(item) or item)) or not (joined or self._many(item)):
                    break
                if joined and not self._overlap(joined[-1][1], found[1]):
                    break
                joined.append(found)
            if len(joined) < 2:
                result.append(self._node(items.pop(0), row))
                continue
            parts = tuple(name for name, _ in joined)
            self.result.lost_counts.update(filter(None, (self._own_count(item, row) for item in items[: len(joined)])))
            if row:
                self.result.parts[row] = parts
            widest = self._widest([number for _, number in joined])
            run = not self._is_line(row) and self._numbers(self._many(items[widest]) or items[widest], parts)
            result.append(Repeat(run or self._single(JOINED, joined[widest][1]), int(bool(row)), None))
            del items[: len(joined)]
        return result

    def _own_count(self, node: Node, row: str) -> str | None:
        """The count that free numbers repeat by, if it means nothing to the caller: only the parser can check it."""
        while isinstance(node, Ref) and not self._source.is_recursive(node.key):
            node = self._source.rules[node.key].body
        if isinstance(node, Times) and not row and node.count not in self._roles.titles:
            return node.count
        return None

    def _overlap(self, one: str, other: str) -> bool:
        """Whether some number fits both terminals. If none does, they tell their fields apart by themselves."""
        first, second = self._source.terminals[one], self._source.terminals[other]
        return one == other or any(
            first.takes(text) and second.takes(text) for text in first.examples + second.examples
        )

    def _widest(self, numbers: list[str]) -> int:
        """The place of the terminal that takes the most of what they all take."""
        terminals = [self._source.terminals[number] for number in numbers]
        if len(set(numbers)) == 1:
            return 0
        examples = {text for terminal in terminals for text in terminal.examples}
        return max(range(len(terminals)), key=lambda place: sum(map(terminals[place].takes, examples)))
