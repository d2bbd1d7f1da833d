"""A grammar as plain nodes, with its templates applied and its imports resolved.

Rules and terminals go by generated keys (`r3`, `T5`), since imports, aliases and templates can give several rules
one name.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import cached_property

from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.grammar.terminals import Terminal as Terminal

JOINED = "number"
"""The role of numbers whose fields stand side by side, so that only a count can tell them apart."""


class Kind(StrEnum):
    """What a field's text is converted to. A plug-in may pass the plain string, so compare with `==`."""

    FLOAT = auto()
    INT = auto()
    TEXT = auto()


@light_dataclass
class Roles:
    """The rule names that mean something to the caller. They are all that `syntax` knows of a format's subject."""

    fields: Mapping[str, Kind]
    """The rules that read one of many values, in a list or a row."""
    rows: frozenset[str]
    """The rules whose fields belong together."""
    titles: Mapping[str, str]
    """What messages call each field, each row and each value that a file states once."""
    token_only: frozenset[str] = frozenset()
    """The rules that act on the parse tree, so that a row with one of them cannot be read in bulk."""
    opt_in: str = ""
    opt_in_names: frozenset[str] = frozenset()
    """These mean something only in a grammar that has the rule `opt_in`."""

    def as_written(self, name: str) -> str:
        """A rule's name for a message: without the `_` that `without_later_names` may have put at its end."""
        plain = name.removesuffix("_")
        return plain if plain in self.opt_in_names else name


@dataclass(frozen=True)
class Term:
    """A use of a terminal."""

    key: str


@dataclass(frozen=True)
class Ref:
    """A use of a rule."""

    key: str


@dataclass(frozen=True)
class Seq:
    """`a b c`"""

    items: tuple["Node", ...]


@dataclass(frozen=True)
class Alt:
    """`a | b | c`"""

    items: tuple["Node", ...]


@dataclass(frozen=True)
class Repeat:
    """`item?`, `item*`, `item+` or `item~2..5`. `most` is None if there is no limit."""

    item: "Node"
    least: int
    most: int | None


@dataclass(frozen=True)
class Times:
    """`item` as many times as the rule named `count` last said."""

    item: "Node"
    count: str


Node = Term | Ref | Seq | Alt | Repeat | Times


def can_repeat(node: Node) -> bool:
    """Whether a node is a repetition that is more than an option."""
    return isinstance(node, Times) or (isinstance(node, Repeat) and node.most != 1)


@dataclass(frozen=True)
class Default:
    """`default{rule, "text"}`: the text that stands in for a rule which a file leaves out."""

    rule: str
    text: str

    def __str__(self) -> str:
        return f'default{{{self.rule}, "{self.text}"}}'


@dataclass(frozen=True)
class Rule:
    name: str
    """The name of its node in the tree, without an import's prefix. Empty if it leaves no node."""
    body: Node
    written: str
    """What the grammar's author calls it."""
    priority: int | None = None
    default: Default | None = None
    """What it states, if it is a use of the template `default`. Its body is then empty."""


@light_dataclass
class Ebnf:
    """Only what can be reached from `start`, which is a rule's key."""

    start: str
    rules: Mapping[str, Rule]
    terminals: Mapping[str, Terminal]
    ignored: tuple[Terminal, ...]

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(rule.name for rule in self.rules.values() if rule.name)

    @cached_property
    def defaults(self) -> Mapping[str, Default]:
        """By the names of their rules."""
        return {rule.name: rule.default for rule in self.rules.values() if rule.default}

    def keys_of(self, names: Iterable[str]) -> list[str]:
        """The keys of the rules that have one of these names."""
        wanted = frozenset(names)
        return [key for key, rule in self.rules.items() if rule.name in wanted]

    def body_of(self, name: str) -> Alt:
        """All that the rules of one name can read."""
        return Alt(tuple(rule.body for rule in self.rules.values() if rule.name == name))

    def walk(self, node: Node, skipped: Iterable[str] = ()) -> Iterator[Node]:
        """The node and all that it can reach, depth first. It enters each rule once, and none of the keys `skipped`."""
        seen = set(skipped)
        waiting = [node]
        while waiting:
            node = waiting.pop()
            yield node
            match node:
                case Seq(items) | Alt(items):
                    waiting += reversed(items)
                case Repeat(item) | Times(item):
                    waiting.append(item)
                case Ref(key) if key not in seen:
                    seen.add(key)
                    waiting.append(self.rules[key].body)

    def names_under(self, node: Node, skipped: Iterable[str] = ()) -> set[str]:
        """The names of the rules that `walk` meets."""
        keys = (inner.key for inner in self.walk(node, skipped) if isinstance(inner, Ref))
        return {self.rules[key].name for key in keys} - {""}

    def terminals_under(self, node: Node) -> list[Terminal]:
        return [self.terminals[inner.key] for inner in self.walk(node) if isinstance(inner, Term)]

    def counts_under(self, node: Node) -> set[str]:
        """The names of the rules that the `times` in a node repeat by."""
        return {inner.count for inner in self.walk(node) if isinstance(inner, Times)}

    def names_in(self, name: str) -> set[str]:
        """The names of the rules inside those of one name, at any depth."""
        return self.names_under(self.body_of(name))

    def terminals_in(self, name: str) -> list[Terminal]:
        """The terminals inside the rules of one name, but for the literals."""
        return [terminal for terminal in self.terminals_under(self.body_of(name)) if not terminal.is_literal]

    def is_recursive(self, key: str) -> bool:
        return Ref(key) in self.walk(self.rules[key].body)


def without_later_names(ebnf: Ebnf, roles: Roles) -> Ebnf:
    """The grammar in which a rule has `_` at its end if its name would mean something that was not opted in to."""
    hidden = ebnf.names & roles.opt_in_names
    if not hidden or roles.opt_in in ebnf.names:
        return ebnf

    def renamed(name: str) -> str:
        return f"{name}_" if name in hidden else name

    def with_counts_renamed(node: Node) -> Node:
        match node:
            case Seq(items) | Alt(items):
                return replace(node, items=tuple(map(with_counts_renamed, items)))
            case Repeat(item):
                return replace(node, item=with_counts_renamed(item))
            case Times(item, count):
                return Times(with_counts_renamed(item), renamed(count))
        return node

    rules = {
        key: replace(rule, name=renamed(rule.name), body=with_counts_renamed(rule.body))
        for key, rule in ebnf.rules.items()
    }
    return replace(ebnf, rules=rules)


def with_number_roles(ebnf: Ebnf, roles: Roles) -> Ebnf:
    """The grammar in which each terminal knows whether the rule of a numeric field uses it."""
    numeric_fields = [name for name, kind in roles.fields.items() if kind != Kind.TEXT]
    terminals = dict(ebnf.terminals)
    for key in ebnf.keys_of(numeric_fields):
        for node in ebnf.walk(Ref(key)):
            if isinstance(node, Term):
                terminals[node.key] = replace(terminals[node.key], has_number_role=True)
    return replace(ebnf, terminals=terminals)
