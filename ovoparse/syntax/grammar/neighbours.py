"""Finds numeric fields that stand side by side, as in `coefficient+ value+ intercept`.

No LALR parser can tell where one of them ends and the next begins. They are read as one list of `JOINED` numbers,
which the caller divides by the file's counts.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ovoparse.syntax.grammar.ebnf import Ebnf, Kind, Node, Ref, Repeat, Roles, Term, Times


class NumberField(NamedTuple):
    """A rule that is just one real number."""

    role: str
    terminal: str


def number_field(ebnf: Ebnf, node: Node, roles: Roles) -> NumberField | None:
    if not isinstance(node, Ref):
        return None
    rule = ebnf.rules[node.key]
    is_real = roles.fields.get(rule.name) == Kind.FLOAT
    if is_real and isinstance(rule.body, Term) and ebnf.terminals[rule.body.key].is_number:
        return NumberField(rule.name, rule.body.key)
    return None


def unwrapped(ebnf: Ebnf, node: Node) -> Node:
    """What a node is under whatever rule names, as `intercepts: intercept+` is a repetition."""
    while isinstance(node, Ref) and not ebnf.is_recursive(node.key):
        node = ebnf.rules[node.key].body
    return node


def _repeated_field(ebnf: Ebnf, node: Node, roles: Roles) -> NumberField | None:
    """The field of which a node is only a repetition without a limit."""
    match unwrapped(ebnf, node):
        case Times(item) | Repeat(item, most=None):
            return number_field(ebnf, item, roles)
    return None


def leading_neighbours(ebnf: Ebnf, items: Sequence[Node], roles: Roles) -> list[NumberField]:
    """The fields at the start of a sequence that run into one another. The first is a repeated one."""
    first = _repeated_field(ebnf, items[0], roles) if items else None
    if first is None:
        return []
    fields = [first]
    for item in items[1:]:
        field = _repeated_field(ebnf, item, roles) or number_field(ebnf, item, roles)
        if field is None or not _overlap(ebnf, fields[-1], field):
            break
        fields.append(field)
    return fields


def _overlap(ebnf: Ebnf, one: NumberField, other: NumberField) -> bool:
    """Whether some number fits both. If none does, their terminals tell them apart."""
    return one.terminal == other.terminal or ebnf.terminals[one.terminal].overlaps(ebnf.terminals[other.terminal])


def widest_terminal(ebnf: Ebnf, fields: Sequence[NumberField]) -> str:
    """The key of the fields' terminal that takes the most of what they all take."""
    keys = list(dict.fromkeys(field.terminal for field in fields))
    # The usual case needs no examples, which take time to make.
    if len(keys) == 1:
        return keys[0]
    examples = {text for key in keys for text in ebnf.terminals[key].examples}
    return max(keys, key=lambda key: sum(map(ebnf.terminals[key].takes, examples)))
