"""Uses of `machine` that would leave it open which coefficient goes with which vector and which classes."""

from collections.abc import Iterator

from ovoparse.ast.vocabulary import Convention, Count, Key, MachineRule, Role, RowKind
from ovoparse.formats import rules
from ovoparse.formats.lint.meaning.fault import Fault
from ovoparse.formats.lint.meaning.groups import has_weights
from ovoparse.formats.lint.meaning.tally import occurrences, rule_sums
from ovoparse.syntax.grammar.ebnf import Ebnf, Ref

_MACHINE = MachineRule.MACHINE
_ROW = RowKind.SUPPORT_VECTOR

_FOR_OTHER_LAYOUTS = (
    Role.CLASS_SIZE,
    Role.NUMBER,
    Convention.TWO_CLASSES_REVERSED,
    Convention.COEFFICIENTS_BY_VECTOR,
)
_ONLY_INSIDE = (MachineRule.NB_TERMS, Role.VECTOR_NUMBER, Role.COEFFICIENT, Role.INTERCEPT)
_STATED_ONCE = frozenset({*Count, *rules.KERNELS, *rules.KERNEL_PARAMETERS, Key.BIAS})


def misused_machines(ebnf: Ebnf) -> Iterator[Fault]:
    """Only the first fault, since the others may follow from it."""
    faults = _with_machines(ebnf) if _MACHINE in ebnf.names else _without_machines(ebnf)
    if first := next(faults, None):
        yield first


def _without_machines(ebnf: Ebnf) -> Iterator[Fault]:
    for name in (MachineRule.NB_TERMS, Role.VECTOR_NUMBER, Role.VECTOR_ID):
        if name in ebnf.names:
            yield Fault(name, f"{name} means nothing without a machine", "call a decision function's rule machine")


def _with_machines(ebnf: Ebnf) -> Iterator[Fault]:
    if _ROW not in ebnf.names or has_weights(ebnf):
        advice = "a linear machine's weights are one support_vector, whose coefficient is 1"
        yield Fault(_MACHINE, "a machine needs its vectors as support_vector rows", advice)
    for name in _FOR_OTHER_LAYOUTS:
        if name in ebnf.names:
            yield Fault(name, f"{name} means nothing in a model of machines")
    yield from _check_places(ebnf)
    yield from _check_vectors(ebnf)
    yield from _check_classes(ebnf)


def _check_places(ebnf: Ebnf) -> Iterator[Fault]:
    inside = ebnf.names_in(_MACHINE)
    outside = _names_outside(ebnf, _MACHINE)
    if _MACHINE in inside:
        yield Fault(_MACHINE, "a machine cannot hold another")
    for name in _ONLY_INSIDE:
        if name in outside:
            yield Fault(name, f"{name} stands outside machine, so it would be no decision function's")
    if Role.VECTOR_ID in _names_outside(ebnf, _MACHINE, _ROW):
        yield Fault(Role.VECTOR_ID, "vector_id means nothing outside machine and support_vector")
    if Count.NB_SVS in inside:
        yield Fault(Count.NB_SVS, "nb_svs counts the vectors of the whole file", "a machine's own count is nb_terms")
    can_repeat = max(rule_sums(ebnf, Ref(ebnf.start), {_MACHINE: 1})) > 1
    if can_repeat and (key := min(inside & _STATED_ONCE, default=None)):
        yield Fault(key, f"a model has one {key}, but each machine would state it", inside=_MACHINE)


def _check_vectors(ebnf: Ebnf) -> Iterator[Fault]:
    in_row = ebnf.names_in(_ROW)
    own = ebnf.names_under(ebnf.body_of(_MACHINE), skipped=ebnf.keys_of([_ROW]))
    has_own_rows = _ROW in ebnf.names_in(_MACHINE)
    if has_own_rows and _ROW in _names_outside(ebnf, _MACHINE):
        yield Fault(_ROW, "support_vector rows stand either inside the machines or in one pool, and not in both")
    ways = [Role.VECTOR_NUMBER in own, Role.VECTOR_ID in own, has_own_rows]
    if sum(ways) > 1:
        yield Fault(_MACHINE, "a machine has its vectors in one way: by vector_number, by vector_id, or as its rows")
    if Role.VECTOR_ID in own and Role.VECTOR_ID not in in_row:
        yield Fault(_ROW, "machines refer to vectors by id, so a support_vector needs a vector_id")
    if Role.VECTOR_ID in in_row and Role.VECTOR_ID not in own and not has_own_rows:
        yield Fault(_MACHINE, "the vectors have a vector_id, but no machine refers to one")
    for name in (Role.VECTOR_ID, Role.COEFFICIENT):
        if max(occurrences(ebnf, name, inside=_ROW)) > 1:
            yield Fault(name, f"a machine's {_ROW} has one {name}, but this rule can read several", inside=_ROW)
    if Role.COEFFICIENT in in_row and 0 in occurrences(ebnf, Role.COEFFICIENT, inside=_ROW):
        yield Fault(Role.COEFFICIENT, f"each {_ROW} of a machine needs its coefficient", inside=_ROW)


def _check_classes(ebnf: Ebnf) -> Iterator[Fault]:
    if Role.CLASS_NAME in ebnf.names_in(_ROW):
        message = "a vector's class follows from its machines, so a support_vector has no class_name here"
        yield Fault(Role.CLASS_NAME, message, inside=_ROW)
    if Role.CLASS_NAME not in ebnf.names_in(_MACHINE):
        return
    if 2 not in occurrences(ebnf, Role.CLASS_NAME, inside=_MACHINE):
        yield Fault(Role.CLASS_NAME, "a machine is between two classes, so it names two or none", inside=_MACHINE)
    for name in (Role.PROBABILITY_A, Role.PROBABILITY_B):
        if name in ebnf.names:
            yield Fault(name, f"{name} goes by the order of the pairs, so the machines cannot name theirs")


def _names_outside(ebnf: Ebnf, *names: str) -> set[str]:
    return ebnf.names_under(Ref(ebnf.start), skipped=ebnf.keys_of(names))
