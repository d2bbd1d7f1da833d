"""Rows that are one line each, which is what the bulk path reads, and the counts that they repeat their fields by.

In such a row the line's end closes a `times`. The parser does not count there: it compares the count with the number
of fields afterwards.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ovoparse.syntax.grammar.ebnf import Alt, Ebnf, Node, Ref, Repeat, Roles, Seq, Term, Times


class CountedField(NamedTuple):
    """Each row must have as many fields of this role as the rule named `count` says."""

    role: str
    count_rule: str


def is_line(ebnf: Ebnf, key: str) -> bool:
    """Whether a rule is one line: it ends in a newline, and has no other, no recursion and no count of its own."""
    rule = Ref(key)
    if any(ebnf.is_recursive(node.key) for node in ebnf.walk(rule) if isinstance(node, Ref)):
        return False
    has_own_count = bool(ebnf.counts_under(rule) & ebnf.names_under(rule))
    return not has_own_count and _ends_in_only_newline(ebnf, rule)


def _ends_in_only_newline(ebnf: Ebnf, node: Node) -> bool:
    match node:
        case Term(key) | Repeat(Term(key), least=1, most=None):
            # Empty lines are skipped anyway, so `_NL+` is as good as `_NL`.
            return ebnf.terminals[key].is_newline
        case Ref(key):
            return _ends_in_only_newline(ebnf, ebnf.rules[key].body)
        case Seq([*others, last]):
            before = ebnf.terminals_under(Seq(tuple(others)))
            return _ends_in_only_newline(ebnf, last) and not any(terminal.is_newline for terminal in before)
        case Alt(items):
            return all(_ends_in_only_newline(ebnf, item) for item in items)
    return False


def counted_fields(ebnf: Ebnf, key: str, roles: Roles) -> tuple[CountedField, ...] | None:
    """None if a row's fields do not show how often each repetition ran, so that the parser must count."""
    parts = list(_certain_parts(ebnf, Ref(key), roles))
    nb_uses = Counter(role for part in parts for role in _fields_under(ebnf, part, roles))
    counted = []
    for part in parts:
        # A count inside a choice or another repetition holds for only some of the row's fields.
        inside = part.item if isinstance(part, Times) else part
        if ebnf.counts_under(inside):
            return None
        if isinstance(part, Times):
            telling = [role for role in _once_in(ebnf, part.item, roles) if nb_uses[role] == 1]
            if not telling:
                return None
            counted.append(CountedField(telling[-1], part.count))
    return tuple(counted)


def _once_in(ebnf: Ebnf, node: Node, roles: Roles) -> list[str]:
    """The fields that every text of a node has exactly once."""
    certain: list[str] = []
    possible: set[str] = set()
    for part in _certain_parts(ebnf, node, roles):
        if role := _field_name(ebnf, part, roles):
            certain.append(role)
        else:
            possible |= _fields_under(ebnf, part, roles)
    return [role for role in certain if certain.count(role) == 1 and role not in possible]


def _certain_parts(ebnf: Ebnf, node: Node, roles: Roles) -> Iterator[Node]:
    """The parts that every text of a node has, one after the other, down to its fields."""
    if isinstance(node, Seq):
        for item in node.items:
            yield from _certain_parts(ebnf, item, roles)
    elif isinstance(node, Ref) and not _field_name(ebnf, node, roles):
        yield from _certain_parts(ebnf, ebnf.rules[node.key].body, roles)
    else:
        yield node


def _field_name(ebnf: Ebnf, node: Node, roles: Roles) -> str | None:
    if isinstance(node, Ref) and ebnf.rules[node.key].name in roles.fields:
        return ebnf.rules[node.key].name
    return None


def _fields_under(ebnf: Ebnf, node: Node, roles: Roles) -> set[str]:
    return ebnf.names_under(node) & roles.fields.keys()
