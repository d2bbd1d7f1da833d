"""Finds the counts that a row of one line repeats its fields by. The line's end closes such a repetition."""

from collections import Counter
from collections.abc import Iterator

from ovoparse.syntax.grammar.ebnf import Ebnf, Node, Ref, Roles, Seq, Times

Counted = tuple[tuple[str, str], ...]
"""Pairs of a field's role and the name of the rule that counts it."""


def counted_fields(ebnf: Ebnf, key: str, roles: Roles) -> Counted | None:
    """None if a row's fields do not show how often each repetition ran, so that the parser must count."""
    spine = list(_spine(ebnf, Ref(key), roles))
    uses = Counter(role for node in spine for role in _roles_in(ebnf, node, roles))
    counted = []
    for node in spine:
        if isinstance(node, Times):
            inside = list(_spine(ebnf, node.item, roles))
            always = [role for part in inside if (role := _role(ebnf, part, roles))]
            others = {role for part in inside if not _role(ebnf, part, roles) for role in _roles_in(ebnf, part, roles)}
            witnesses = [role for role in always if uses[role] == always.count(role) == 1 and role not in others]
            if not witnesses or _has_count(ebnf, node.item):
                return None
            counted.append((witnesses[-1], node.count))
        elif _has_count(ebnf, node):
            return None
    return tuple(counted)


def _spine(ebnf: Ebnf, node: Node, roles: Roles) -> Iterator[Node]:
    """The parts that every text of a node has, one after the other, down to its fields."""
    if isinstance(node, Seq):
        for item in node.items:
            yield from _spine(ebnf, item, roles)
    elif isinstance(node, Ref) and not _role(ebnf, node, roles):
        yield from _spine(ebnf, ebnf.rules[node.key].body, roles)
    else:
        yield node


def _role(ebnf: Ebnf, node: Node, roles: Roles) -> str | None:
    if isinstance(node, Ref) and ebnf.rules[node.key].name in roles.fields:
        return ebnf.rules[node.key].name
    return None


def _roles_in(ebnf: Ebnf, node: Node, roles: Roles) -> set[str]:
    return {role for inner in ebnf.walk(node) if (role := _role(ebnf, inner, roles))}


def _has_count(ebnf: Ebnf, node: Node) -> bool:
    return any(isinstance(inner, Times) for inner in ebnf.walk(node))
