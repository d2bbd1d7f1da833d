"""Works out what a format can state about a model, from the rules that its grammar has."""

from functools import lru_cache

from ovoparse.ast import Schema
from ovoparse.ast.vocabulary import TASKS, Count, Key, MachineRule, Role, RowKind, Task
from ovoparse.formats.rules import KERNELS
from ovoparse.syntax.grammar.ebnf import Ebnf
from ovoparse.syntax.grammar.first_sets import opening_keywords


@lru_cache(32)
def schema_of(grammar: Ebnf) -> Schema:
    names = grammar.names
    return Schema(
        counts=frozenset(count for count in Count if count in names),
        keys=_keys(grammar),
        roles=frozenset(role for role in Role if role in names),
        has_weights=Role.WEIGHT in names or RowKind.WEIGHT_VECTOR in names,
        intercept_is_for_one_class_only=Key.BIAS in names and Task.ONE_CLASS in names,
        values_have_no_keyword=Role.VALUE in names and not _has_keyword(Role.VALUE, grammar),
        machines_hold_vectors=_holds(MachineRule.MACHINE, RowKind.SUPPORT_VECTOR, grammar),
        rows_hold_coefficients=_holds(RowKind.SUPPORT_VECTOR, Role.COEFFICIENT, grammar),
    )


def _holds(outer: str, inner: str, grammar: Ebnf) -> bool:
    return outer in grammar.names and inner in grammar.names_in(outer)


def _keys(grammar: Ebnf) -> frozenset[Key]:
    """A format's only task or kernel holds without being stated."""
    keys = set()
    if len(grammar.names.intersection(TASKS)) > 1:
        keys.add(Key.TASK)
    if len(grammar.names.intersection(KERNELS)) > 1:
        keys.add(Key.KERNEL)
    if Key.BIAS in grammar.names:
        keys.add(Key.BIAS)
    return frozenset(keys)


def _has_keyword(role: Role, grammar: Ebnf) -> bool:
    # A grammar that imports others may have several rules of one name.
    rule_keys = [key for key, rule in grammar.rules.items() if rule.name == role]
    return any(len(opening_keywords(grammar, key)) == 1 for key in rule_keys)
