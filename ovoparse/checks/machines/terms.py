"""Checks one machine: its intercept, and its count of terms against its coefficients and its vectors."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ovoparse.ast import Machine, Role
from ovoparse.ast.arrays import Floats, Indices
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.finite import check_finite
from ovoparse.checks.machines.layout import Function
from ovoparse.checks.machines.pairs import opening
from ovoparse.checks.machines.references import Pool
from ovoparse.checks.machines.wrapping import likeliest_place
from ovoparse.checks.miscounts import declarations, report_count, surplus
from ovoparse.diagnostics import Code, Report
from ovoparse.diagnostics.wording import counted


class _Vectors(NamedTuple):
    """The support vectors of a machine."""

    size: int
    places: Indices | None
    """In the pool. None if a reference is faulty."""
    is_whole_pool: bool = False


def check_terms(machine: Machine, pool: Pool, shape: Shape, report: Report) -> Function | None:
    """None if the machine has a fault, or may have."""
    for role in (Role.COEFFICIENT, Role.INTERCEPT):
        if block := machine.blocks.get(role):
            check_finite(block.numbers.values, block.numbers.span, report)
    vectors = _vectors(machine, pool, shape, report)
    # What seems to be missing may be in the text that could not be read.
    if shape.node.is_partial:
        return None
    intercept = _intercept(machine, shape, report)
    if vectors is None:
        return None
    coefficients = _coefficients(machine, vectors, pool, shape)
    if coefficients is None or not _check_counts(machine, len(coefficients), vectors, shape, report):
        return None
    if intercept is None or vectors.places is None:
        return None
    return Function(intercept=intercept, coefficients=coefficients, places=vectors.places)


def _intercept(machine: Machine, shape: Shape, report: Report) -> float | None:
    block = machine.blocks.get(Role.INTERCEPT)
    word = shape.word_for(Role.INTERCEPT)
    if block is None or not len(block.numbers):
        report.add(Code.MISSING_KEY, opening(machine), f"this decision function has no {word}")
        return None
    if len(block.numbers) > 1:
        message = f"a decision function has one {word}, but this one has {len(block.numbers)}"
        report.add(Code.INTERCEPT_COUNT, block.numbers.span(1), message)
        return None
    return float(block.numbers.values[0])


def _vectors(machine: Machine, pool: Pool, shape: Shape, report: Report) -> _Vectors | None:
    """None if not even their count is known."""
    if block := machine.blocks.get(Role.VECTOR_NUMBER):
        return _Vectors(len(block.numbers), pool.places_by_number(block.numbers))
    if ids := machine.vector_ids:
        return _Vectors(len(ids), pool.places_by_id(ids))
    schema = shape.node.schema
    if schema.machines_hold_vectors:
        places = pool.places_inside(machine)
        return _Vectors(len(places), places)
    if pool.is_in_doubt:
        return None
    # The whole pool is what the only machine has, or each machine in a format without references.
    can_refer = schema.can_state(Role.VECTOR_NUMBER) or schema.can_state(Role.VECTOR_ID)
    if can_refer and Role.COEFFICIENT not in machine.blocks:
        # A solver that stops at once leaves a function that is its intercept alone.
        return _Vectors(0, np.arange(0))
    if can_refer and (shape.nb_classes or 0) > 2:
        end = machine.span.source.text_end(machine.span.end)
        message = "this decision function ends without saying which its vectors are"
        report.add(Code.MISSING_KEY, replace(machine.span, start=end, end=end), message)
        return None
    return _Vectors(pool.size, np.arange(pool.size), is_whole_pool=True)


def _coefficients(machine: Machine, vectors: _Vectors, pool: Pool, shape: Shape) -> Floats | None:
    """None if they stand on rows, one of which has its own error."""
    if not shape.node.schema.rows_hold_coefficients:
        block = machine.blocks.get(Role.COEFFICIENT)
        return block.numbers.values if block else np.empty(0)
    if pool.coefficients is None or vectors.places is None:
        return None
    return pool.coefficients[vectors.places]


def _check_counts(machine: Machine, nb_coefficients: int, vectors: _Vectors, shape: Shape, report: Report) -> bool:
    """Of the declared count, the coefficients and the vectors, blames the one that the others disagree with."""
    if nb_coefficients == vectors.size:
        wrong = [count for count in machine.counts if count.value != vectors.size]
        # Two counts that agree are one piece of evidence.
        for count in wrong[:1]:
            report_count(report, Code.TERM_COUNT, count, vectors.size, _has(nb_coefficients, vectors))
        return not wrong
    has = _has(nb_coefficients, vectors)
    declared = [count.value for count in machine.counts]
    if nb_coefficients in declared:
        # A list that repeats a reference, or splits one in two, has its error at that very place.
        if vectors.places is not None or vectors.size < nb_coefficients:
            _report_list(machine, Role.VECTOR_NUMBER, vectors.size - nb_coefficients, has, shape=shape, report=report)
    elif declared and vectors.size not in declared:
        report_count(report, Code.TERM_COUNT, machine.counts[0], None, has)
    elif vectors.places is not None or declared:
        _report_list(machine, Role.COEFFICIENT, nb_coefficients - vectors.size, has, shape=shape, report=report)
    return False


def _has(nb_coefficients: int, vectors: _Vectors) -> str:
    has = f"this decision function has {counted(nb_coefficients, 'dual coefficient')}"
    if vectors.is_whole_pool:
        return f"{has} for the file's {counted(vectors.size, 'support vector')}"
    return f"{has} and {counted(vectors.size, 'support vector')}"


def _report_list(machine: Machine, role: Role, too_many: int, message: str, *, shape: Shape, report: Report) -> None:
    """Reports a machine's coefficients or its references, which are `too_many` more than the others."""
    span = opening(machine)
    if block := machine.blocks.get(role):
        span = likeliest_place(block, too_many, shape.node.machines or ())
    label = surplus(too_many, "coefficient" if role == Role.COEFFICIENT else "vector")
    if block:
        label += ", perhaps here"
    report.add(Code.TERM_COUNT, span, message, label=label, related=declarations(machine.counts))
