"""The vocabulary as the parser needs it: which rules are fields and rows, and what to call each in a message."""

from collections.abc import Mapping
from typing import NamedTuple

from ovoparse.ast.vocabulary import (
    COUNTS,
    GAMMA_WORDS,
    LISTS,
    MINUS,
    MISSING,
    NOUNS,
    ROWS,
    SINCE_VERSION_2,
    TASKS,
    ColumnKind,
    Convention,
    Key,
    MachineRule,
    Role,
)
from ovoparse.model.kernels.base import REGISTER
from ovoparse.syntax.grammar.ebnf import Kind, Roles


class ValueRule(NamedTuple):
    """A rule that holds one number or text."""

    kind: Kind
    title: str


_KERNEL_CLASSES = REGISTER.fix_rules()

KERNELS = tuple(_KERNEL_CLASSES)
"""The names of the kernels' rules."""


def _kernel_parameters() -> dict[str, ValueRule]:
    """Kernels share the rule of a parameter that has one name, and the first of them gives its title."""
    rules: dict[str, ValueRule] = {}
    for kernel in _KERNEL_CLASSES.values():
        for name, declared in kernel.rule_parameters().items():
            # A whole number is read as a float too, since some tools write the degree as `3.0`.
            kind = Kind.TEXT if declared.is_text else Kind.FLOAT
            rules.setdefault(name, ValueRule(kind, declared.title))
    return rules


KERNEL_PARAMETERS: Mapping[str, ValueRule] = _kernel_parameters()

_ROW_FIELDS: Mapping[str, ValueRule] = {
    Role.INDEX: ValueRule(Kind.INT, "an index"),
    Role.TARGET: ValueRule(Kind.FLOAT, "a target"),
    Role.LABEL: ValueRule(Kind.INT, "a label"),
    Role.CLASS_NAME: ValueRule(Kind.TEXT, "a class name"),
    Role.QID: ValueRule(Kind.INT, "a qid"),
    Role.SID: ValueRule(Kind.INT, "a sid"),
    Role.COST: ValueRule(Kind.FLOAT, "a cost"),
    Role.COMMENT: ValueRule(Kind.TEXT, "a comment"),
    Role.KERNEL_ID: ValueRule(Kind.INT, "a kernel id"),
    Role.VECTOR_ID: ValueRule(Kind.TEXT, "a vector's id"),
    Role.CELL: ValueRule(Kind.TEXT, "a value"),
    Role.COLUMN_NAME: ValueRule(Kind.TEXT, "the column's name"),
    Role.CATEGORY: ValueRule(Kind.TEXT, "a value of the column"),
    Role.LOW: ValueRule(Kind.FLOAT, "the least value"),
    Role.HIGH: ValueRule(Kind.FLOAT, "the greatest value"),
    Role.IGNORED: ValueRule(Kind.FLOAT, "a number"),
}


def _with_article(noun: str) -> str:
    article = "an" if noun[0] in "aei" else "a"
    return f"{article} {noun}"


ROLES = Roles(
    fields={**dict.fromkeys(NOUNS, Kind.FLOAT), **{role: rule.kind for role, rule in _ROW_FIELDS.items()}},
    rows=frozenset(ROWS),
    titles={
        **{role: _with_article(noun) for role, noun in {**NOUNS, **ROWS}.items()},
        **{name: rule.title for name, rule in {**_ROW_FIELDS, **KERNEL_PARAMETERS}.items()},
        **COUNTS,
        Role.CLASS_SIZE: "the class's number of support vectors",
        Key.BIAS: "the bias",
        MachineRule.NB_TERMS: "the number of terms",
    },
    token_only=frozenset({MINUS}),
    opt_in=Convention.VOCABULARY_2,
    opt_in_names=SINCE_VERSION_2,
)

NAMES = frozenset(
    {
        *ROLES.titles,
        *TASKS,
        *KERNELS,
        *GAMMA_WORDS,
        *LISTS,
        *Convention,
        *MachineRule,
        *ColumnKind,
        *Key,
        MINUS,
        MISSING,
    }
)
"""Every rule name that means something."""
