"""Defaults that could have no effect, or that no file could state in their place."""

import math
from collections.abc import Iterator

from ovoparse.ast.vocabulary import ROWS, Count, Key, Role
from ovoparse.formats import rules
from ovoparse.formats.lint.meaning.fault import Fault
from ovoparse.formats.lint.meaning.groups import has_weights
from ovoparse.formats.subject import Subject, subject_of
from ovoparse.model.kernels import kernel_class
from ovoparse.syntax.grammar.ebnf import Default, Ebnf, Kind

_TEMPLATE = "default"
_NUMBERS = frozenset(
    {Key.BIAS, Role.INTERCEPT, *(name for name, rule in rules.KERNEL_PARAMETERS.items() if rule.kind == Kind.FLOAT)}
)


def misused_defaults(ebnf: Ebnf) -> Iterator[Fault]:
    in_rows = {name for row in ebnf.names.intersection(ROWS) for name in ebnf.names_in(row)}
    for name, default in ebnf.defaults.items():
        if subject_of(ebnf) != Subject.MODEL or name in in_rows:
            yield Fault(_TEMPLATE, f"{default} means something only in a model, outside its rows")
        elif default.rule == Role.CLASS_NAME:
            continue
        elif default.rule not in _NUMBERS:
            advice = "a kernel's parameter, bias, intercept and class_name can"
            yield Fault(_TEMPLATE, f"{default.rule} cannot have a default", advice)
        elif default.rule == Key.BIAS and Key.BIAS not in ebnf.names and not _can_have_bias(ebnf):
            yield Fault(_TEMPLATE, "bias belongs to a model of weights that has nb_ins")
        elif due := _unmet_demand(ebnf, default):
            yield Fault(_TEMPLATE, f"the text of {default} must be {due}")


def _can_have_bias(ebnf: Ebnf) -> bool:
    return has_weights(ebnf) and Count.NB_INS in ebnf.names


def _unmet_demand(ebnf: Ebnf, default: Default) -> str | None:
    """The checker sees only what a file states, so a default is held to its range here."""
    try:
        value = float(default.text)
    except ValueError:
        return "a number"
    if not math.isfinite(value):
        return "a finite number"
    for kernel in sorted(ebnf.names.intersection(rules.KERNELS)):
        declared = kernel_class(kernel).rule_parameters().get(default.rule)
        if declared and declared.is_whole and not value.is_integer():
            return "a whole number"
        if declared and not declared.bounds.contains(value):
            return declared.bounds.in_words
    return None
