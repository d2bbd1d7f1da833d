"""Gives a Model the scaling that its file states.

A Model holds its vectors unscaled, and weights with the scaling folded in. The audits must see the file's own numbers,
so whatever changes those comes after them.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ovoparse.ast import Convention, ModelNode, Role
from ovoparse.ast.vocabulary import CLIPPING, INPUT_SCALING, TARGET_SCALING
from ovoparse.model import Model
from ovoparse.model.matrix import Floats, times, to_dense
from ovoparse.model.scaling import Output, Standardizing


class _Scaling(NamedTuple):
    """(x − mean) / deviation, whichever form the file has. A negative slope gives a negative deviation."""

    mean: Floats
    deviation: Floats


def with_scaling_of_vectors(model: Model, node: ModelNode) -> Model:
    """The part that the audits need: the scaling of vectors that the file stores unscaled."""
    inputs = _stated(node, INPUT_SCALING)
    if inputs is None or model.coefficients is None or Convention.VECTORS_ARE_UNSCALED not in node.conventions:
        return model
    return _with_inputs(model, inputs, to_dense(model.vectors), node)


@np.errstate(over="ignore", invalid="ignore")
def with_remaining_scaling(model: Model, node: ModelNode) -> Model:
    """All that `with_scaling_of_vectors` has left. Evaluation refuses what overflows here."""
    inputs, target = _stated(node, INPUT_SCALING), _stated(node, TARGET_SCALING)
    if inputs and model.coefficients is None:
        weights = to_dense(model.vectors) / inputs.deviation
        intercepts = model.intercepts - weights @ inputs.mean
        model = replace(model, vectors=weights, intercepts=intercepts, fixed_width=_is_fixed(node))
    elif inputs and model.scaling is None:
        model = _with_inputs(model, inputs, to_dense(model.vectors) * inputs.deviation + inputs.mean, node)
    if target:
        model = _with_output(model, factor=float(target.deviation[0]), shift=float(target.mean[0]))
    return _with_clipping(model, node)


def _with_clipping(model: Model, node: ModelNode) -> Model:
    floor, ceiling = (float(node.blocks[role].numbers.values[0]) if role in node.blocks else None for role in CLIPPING)
    if floor is None and ceiling is None:
        return model
    # Only a model of support vectors can have an output of its own.
    from ovoparse.model.rewrites import as_expansion

    return replace(as_expansion(model), output=replace(model.output, floor=floor, ceiling=ceiling))


def _stated(node: ModelNode, roles: Sequence[Role]) -> _Scaling | None:
    """A format may have only the offsets, or only the factors."""
    given = {role: node.blocks[role].numbers.values for role in roles if role in node.blocks}
    if not given:
        return None
    mean, deviation, shift, slope = roles
    zeros = np.zeros_like(next(iter(given.values())))
    ones = zeros + 1
    if mean in given or deviation in given:
        return _Scaling(given.get(mean, zeros), given.get(deviation, ones))
    slopes = given.get(slope, ones)
    return _Scaling(mean=0.0 - given.get(shift, zeros) / slopes, deviation=1 / slopes)


def _with_inputs(model: Model, inputs: _Scaling, unscaled: Floats, node: ModelNode) -> Model:
    scaling = Standardizing(np.arange(len(inputs.mean)), inputs.mean, inputs.deviation)
    return replace(model, vectors=unscaled, scaling=scaling, fixed_width=_is_fixed(node))


def _is_fixed(node: ModelNode) -> bool:
    """Nothing says how to scale a feature beyond the last, so it is refused, unless the format ignores such."""
    return Convention.EXTRA_FEATURES_ALLOWED not in node.conventions


def _with_output(model: Model, *, factor: float, shift: float) -> Model:
    if "laplace_scale" in model.parameters:
        # The errors were measured on the scaled target.
        noise = abs(factor) * model.parameters["laplace_scale"]
        model = replace(model, parameters={**model.parameters, "laplace_scale": noise})
    if model.coefficients is None:
        return replace(model, vectors=times(model.vectors, factor), intercepts=factor * model.intercepts + shift)
    return replace(model, output=Output(factor, shift, model.output.floor))
