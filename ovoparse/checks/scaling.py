"""Checks the scaling that a model states for its inputs and its target. `blocks.py` counts its numbers."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ovoparse.ast import Convention, Count, ModelNode, Role, Task
from ovoparse.ast.vocabulary import CLIPPING, INPUT_SCALING, NOUNS, STATES_OF_VECTORS, TARGET_SCALING
from ovoparse.checks.cardinality import Shape, roles_in
from ovoparse.diagnostics import Code, Report, Span
from ovoparse.model.kernels import kernel_class

_FACTORS = (Role.INPUT_DEVIATION, Role.INPUT_SLOPE, Role.TARGET_DEVIATION, Role.TARGET_SLOPE)
_DEVIATIONS = (Role.INPUT_DEVIATION, Role.TARGET_DEVIATION)
_LEAST_FACTOR, _GREATEST_FACTOR = 1e-150, 1e150
"""Between these, a factor's square and its inverse are ordinary floats."""
MOST_SCALED_VALUES = 1 << 27
"""A gigabyte. A scaling moves the zeros of sparse vectors too, so they are held densely."""


def with_scaled_width(shape: Shape) -> Shape:
    """Sparse vectors need not mention their last features. Where nothing declares the width, the scaling shows it."""
    node = shape.node
    lengths = [len(node.blocks[role].numbers) for role in INPUT_SCALING if role in node.blocks]
    is_open = node.schema.can_state(Role.INDEX) and not shape.declared(Count.NB_INS, Count.HIGHEST_INDEX)
    if not lengths or not is_open or shape.nb_ins is None:
        return shape
    return replace(shape, nb_ins=max(shape.nb_ins, min(lengths)))


def check_scaling_keys(shape: Shape, report: Report) -> None:
    """That the file states a whole scaling, of one form, which suits its model."""
    node = shape.node
    places = {part: block.span for role, block in node.blocks.items() for part in roles_in(role, block)}
    for roles in (INPUT_SCALING, TARGET_SCALING):
        _check_form(shape, roles, places, report)
    if of_inputs := _first_place(INPUT_SCALING, places):
        _check_vectors(shape, of_inputs, report)
    has_classes = node.task is not None and node.task.value in (Task.CLASSIFICATION, Task.ONE_CLASS)
    if has_classes and (of_target := _first_place((*TARGET_SCALING, *CLIPPING), places)):
        report.add(
            Code.KEY_MISMATCH, of_target, "a scaling or a bound of the value belongs to a regression, which this is not"
        )


def _first_place(roles: Collection[Role], places: dict[Role, Span]) -> Span | None:
    return next((places[role] for role in roles if role in places), None)


def _check_form(shape: Shape, roles: Sequence[Role], places: dict[Role, Span], report: Report) -> None:
    by_mean, by_slope = roles[:2], roles[2:]
    first, second = _first_place(by_mean, places), _first_place(by_slope, places)
    if first and second:
        message = "the scaling is given in two forms, by mean and deviation and by slope and shift"
        report.add(Code.REPEATED_KEY, second, message, related=[(first, "first here")], help="delete one")
    elif place := first or second:
        for role in by_mean if first else by_slope:
            if role not in places and shape.node.schema.can_state(role):
                report.add(Code.MISSING_KEY, place, f"this scaling needs {shape.word_for(role)}, and there is none")


def _check_vectors(shape: Shape, place: Span, report: Report) -> None:
    node = shape.node
    states = [state for state in STATES_OF_VECTORS if state in node.conventions]
    nb_values = len(node.vectors or ()) * (shape.nb_ins or 0)
    if node.kernel and kernel_class(node.kernel.kind).is_lookup:
        report.add(Code.KEY_MISMATCH, place, f"a {node.kernel.name} kernel has no inputs to scale")
    elif len(states) != 1 and not shape.has_weights:
        message = "the file scales its inputs, but does not settle whether its support vectors are scaled"
        advice = f"its parse must pass either {Convention.VECTORS_ARE_SCALED} or {Convention.VECTORS_ARE_UNSCALED}"
        report.add(Code.KEY_MISMATCH, place, message, help=advice)
    elif nb_values > MOST_SCALED_VALUES:
        message = f"a model with a scaling can have {MOST_SCALED_VALUES:,} values, zeros included, not {nb_values:,}"
        report.add(Code.UNSUPPORTED, place, message)


def check_scaling_factors(node: ModelNode, report: Report) -> None:
    """The node has only the blocks whose counts are right."""
    for role in _FACTORS:
        if role not in node.blocks:
            continue
        numbers = node.blocks[role].numbers
        sizes = numbers.values if role in _DEVIATIONS else abs(numbers.values)
        # A number that is not finite, or could not be read, has its report.
        is_wrong = ((sizes < _LEAST_FACTOR) | (sizes > _GREATEST_FACTOR)) & np.isfinite(sizes)
        is_wrong[numbers.unread] = False
        if is_wrong.any():
            place = int(is_wrong.argmax())
            due = "above 0" if role in _DEVIATIONS else "other than 0"
            message = (
                f"the {NOUNS[role]} must be {due}, of a size from 1e-150 to 1e150, but is {numbers.values[place]:g}"
            )
            report.add(Code.OUT_OF_RANGE, numbers.span(place), message)


def check_clipping(node: ModelNode, report: Report) -> None:
    """The node has only the blocks whose counts are right."""
    if not all(role in node.blocks and not len(node.blocks[role].numbers.unread) for role in CLIPPING):
        return
    floor, ceiling = (node.blocks[role].numbers for role in CLIPPING)
    if floor.values[0] > ceiling.values[0]:
        message = f"the ceiling of the predictions, {ceiling.values[0]:g}, is below their floor, {floor.values[0]:g}"
        report.add(Code.OUT_OF_RANGE, ceiling.span(0), message, related=[(floor.span(0), "the floor")])
