"""The groups of vocabulary names that several checks need."""

from collections.abc import Mapping

from ovoparse.ast.vocabulary import ROWS, Role, RowKind
from ovoparse.formats import rules
from ovoparse.syntax.grammar.ebnf import Ebnf, Ref

VALUE_RULES = frozenset(rules.ROLES.titles) - frozenset(ROWS)
"""The rules that hold one value."""

EVERYDAY_WORDS = frozenset({Role.QID, Role.SID, Role.COST, Role.COMMENT, Role.KERNEL_ID, Role.LOW, Role.HIGH})
"""Where one of these has no meaning, the author most likely meant none."""

FIELDS_OF_ROW: Mapping[str, tuple[Role, ...]] = {
    RowKind.SUPPORT_VECTOR: (Role.COEFFICIENT, Role.VALUE, Role.INDEX, Role.NUMBER, Role.CLASS_NAME, Role.VECTOR_ID),
    RowKind.WEIGHT_VECTOR: (Role.VALUE, Role.INDEX, Role.NUMBER, Role.CLASS_NAME, Role.INTERCEPT),
    RowKind.EXAMPLE: (Role.VALUE, Role.INDEX, Role.NUMBER, Role.TARGET, Role.LABEL, Role.CLASS_NAME, Role.COEFFICIENT),
    RowKind.FEATURE_RANGE: (Role.INDEX, Role.LOW, Role.HIGH),
}
"""The rows that the shared transformer knows, and what each can hold besides the everyday words."""


def has_weights(ebnf: Ebnf) -> bool:
    """Whether the grammar is of a linear model that stores its weights, and no support vectors."""
    return Role.WEIGHT in ebnf.names or RowKind.WEIGHT_VECTOR in ebnf.names


def names_in_rows(ebnf: Ebnf) -> set[str]:
    return {name for row in ebnf.names.intersection(ROWS) for name in ebnf.names_in(row)}


def names_outside_rows(ebnf: Ebnf) -> set[str]:
    return ebnf.names_under(Ref(ebnf.start), skipped=ebnf.keys_of(ROWS))
