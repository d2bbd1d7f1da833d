"""Which terminals a rule can open with: its FIRST set."""

from collections.abc import Iterator

from ovoparse.diagnostics.source import decode
from ovoparse.syntax.grammar.ebnf import Alt, Ebnf, Node, Ref, Repeat, Seq, Term, Times

_EMPTY = ""
"""Stands among the keys of terminals if a node can read nothing."""


def opening_keywords(ebnf: Ebnf, key: str) -> list[str]:
    """The keywords that a rule can open with, in the grammar's order."""
    keys = dict.fromkeys(_first(ebnf, Ref(key), entered=frozenset()))
    terminals = [ebnf.terminals[found] for found in keys if found != _EMPTY]
    return [decode(terminal.string) for terminal in terminals if terminal.string and terminal.is_keyword]


def _first(ebnf: Ebnf, node: Node, entered: frozenset[str]) -> Iterator[str]:
    """`entered` has the rules around the node. A rule that opens with itself adds nothing by that."""
    match node:
        case Term(key):
            yield key
        case Ref(key) if key not in entered:
            yield from _first(ebnf, ebnf.rules[key].body, entered | {key})
        case Alt(items):
            for item in items:
                yield from _first(ebnf, item, entered)
        case Repeat(item) | Times(item):
            yield from _first(ebnf, item, entered)
            if isinstance(node, Times) or node.least == 0:
                yield _EMPTY
        case Seq(items):
            yield from _first_of_sequence(ebnf, items, entered)


def _first_of_sequence(ebnf: Ebnf, items: tuple[Node, ...], entered: frozenset[str]) -> Iterator[str]:
    for item in items:
        keys = list(_first(ebnf, item, entered))
        yield from (key for key in keys if key != _EMPTY)
        if _EMPTY not in keys:
            return
    yield _EMPTY
