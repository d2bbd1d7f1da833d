"""The parts that a model, data or ranges need, and that a grammar lacks."""

from collections.abc import Iterator
from typing import NamedTuple

from ovoparse.ast.vocabulary import Count, Key, Role, RowKind
from ovoparse.formats.lint.meaning import kernels
from ovoparse.formats.lint.meaning.fault import Fault
from ovoparse.formats.lint.meaning.groups import FIELDS_OF_ROW, has_weights, names_outside_rows
from ovoparse.formats.lint.meaning.tally import occurrences, rule_sums
from ovoparse.formats.rules import ROLES
from ovoparse.formats.subject import Subject, subject_of
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.ebnf import Ebnf, Ref

_NOUNS = {Subject.MODEL: "a model", Subject.DATA: "a data format", Subject.RANGES: "a range file"}
_SAY_HOW_MANY_VECTORS = (Count.NB_SVS, Count.NB_SVS_PLUS_ONE, Role.CLASS_SIZE, RowKind.SUPPORT_VECTOR)


class Lack(NamedTuple):
    what: str
    place: str = "start"
    """The rule at which it is shown."""


def lacks(grammar: Grammar) -> Iterator[Fault]:
    noun = _NOUNS[subject_of(grammar.written)]
    for lack in _lacks(grammar):
        yield Fault(lack.place, f"{noun} needs {lack.what}, and the grammar has none")


def _lacks(grammar: Grammar) -> Iterator[Lack]:
    ebnf = grammar.written
    subject = subject_of(ebnf)
    row = next((name for name in FIELDS_OF_ROW if name in ebnf.names), None)
    has_values = not ebnf.names.isdisjoint({Role.VALUE, Role.NUMBER, Role.CELL})
    if subject == Subject.RANGES:
        yield from _of_ranges(ebnf)
    elif row and not has_values:
        yield Lack(f"value (or pair) in its {row} rule", place=row)
    elif not has_values and Role.WEIGHT not in ebnf.names:
        # Such a grammar may not be of a model at all, so to list a model's other parts would mislead.
        yield Lack("its vectors: support_vector rows, or value or weight numbers (for data, example rows)")
        return
    if subject == Subject.MODEL and not has_weights(ebnf):
        yield from _of_support_vectors(ebnf)
    yield from _of_repetitions(ebnf)
    yield from counts_to_divide_by(grammar)
    yield from _of_kernels(ebnf)


def _of_ranges(ebnf: Ebnf) -> Iterator[Lack]:
    row = RowKind.FEATURE_RANGE
    if any(occurrences(ebnf, name, inside=row) != {1} for name in FIELDS_OF_ROW[row]):
        yield Lack("a row of one index, one low and one high", place=row)
    nb_bounds = rule_sums(ebnf, Ref(ebnf.start), {Role.BOUND: 1})
    nb_target_bounds = rule_sums(ebnf, Ref(ebnf.start), {Role.TARGET_BOUND: 1})
    if nb_bounds != {2} or not nb_target_bounds <= {0, 4}:
        yield Lack("a place with bound twice (and target_bound four times, or not at all)")


def _of_support_vectors(ebnf: Ebnf) -> Iterator[Lack]:
    # `number` stands for coefficients and values, and outside rows for intercepts too.
    has_numbers = Role.NUMBER in ebnf.names
    has_free_numbers = has_numbers and RowKind.SUPPORT_VECTOR not in ebnf.names
    if Role.COEFFICIENT not in ebnf.names and not has_numbers:
        yield Lack("coefficient")
    has_default = any(default.rule == Role.INTERCEPT for default in ebnf.defaults.values())
    if Role.INTERCEPT not in ebnf.names and not has_free_numbers and not has_default:
        yield Lack("intercept")


def _of_repetitions(ebnf: Ebnf) -> Iterator[Lack]:
    start = Ref(ebnf.start)
    for count in sorted(ebnf.counts_under(start) - ebnf.names_under(start)):
        written = ROLES.as_written(count)
        yield Lack(f"a place where {written} is read, to repeat by it", place=written)


def counts_to_divide_by(grammar: Grammar) -> Iterator[Lack]:
    """The counts that free numbers need where several roles stand side by side."""
    names = grammar.written.names
    joined = _joined_free_roles(grammar)
    # The weights of the bias follow those of the features, with nothing between.
    needs_width = Role.VALUE in joined or Role.WEIGHT in joined or Key.BIAS in names
    if needs_width and Count.NB_INS not in names:
        yield Lack("nb_ins to tell its numbers apart")
    # A list of coefficients that stands by itself shows how many vectors there are.
    needs_height = Role.COEFFICIENT in joined or (Role.VALUE in joined and Role.COEFFICIENT not in names)
    if needs_height and names.isdisjoint(_SAY_HOW_MANY_VECTORS):
        yield Lack("nb_svs or class_size to tell its numbers apart")


def _joined_free_roles(grammar: Grammar) -> set[str]:
    in_rows = grammar.rewritten.parts.values()
    roles = {role for run in grammar.rewritten.runs.values() if run.parts not in in_rows for role in run.parts}
    if Role.NUMBER in names_outside_rows(grammar.written):
        roles |= {Role.COEFFICIENT, Role.VALUE}
    return roles


def _of_kernels(ebnf: Ebnf) -> Iterator[Lack]:
    for kernel, parameter in kernels.missing_parameters(ebnf):
        yield Lack(f"{parameter} for its {kernel} kernel", place=kernel)
    if stray := kernels.parameters_without_kernel(ebnf):
        yield Lack(f"a rule for the kernel that {stray[0]} belongs to, such as rbf or polynomial", place=stray[0])
