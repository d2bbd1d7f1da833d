"""Rewrites between the two forms of a linear model: support vectors with coefficients, and weights."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ovoparse.model.expansion import Expansion
from ovoparse.model.kernels import Linear
from ovoparse.model.matrix import Floats, Integers, Matrix, Sparse, to_dense, used_columns
from ovoparse.model.model import Model
from ovoparse.model.pairs import class_pairs
from ovoparse.model.rewrites.factors import unwrapped

MOST_WEIGHTS = 1 << 26
"""Half a gigabyte of float64."""


class Hyperplanes(NamedTuple):
    columns: Integers
    """Those in use."""
    weights: Floats
    """A row for each decision value, and a column for each of `columns`. They apply to unscaled features."""
    intercepts: Floats


def linear_form(model: Model) -> Model | None:
    """The model as `hyperplanes` takes it, if its values are linear in the inputs."""
    with np.errstate(all="ignore"):
        model = unwrapped(model)
    return model if model.kernel.is_bilinear else None


def hyperplanes(model: Model, *, sizes: bool = False) -> Hyperplanes:
    """Those of an `unwrapped` model with a bilinear kernel.

    With `sizes`, each number is the sum of the magnitudes of its terms instead, which bounds what rounding in the
    file can do to it.
    """

    def term(values: Floats) -> Floats:
        return np.abs(values) if sizes else values

    # Of two classes, a second row of weights is never used.
    outputs = 1 if model.nb_classes == 2 else len(model.intercepts)
    columns, vectors = _without_unused_columns(model.vectors)
    if len(columns) * outputs > MOST_WEIGHTS:
        raise OverflowError(f"{outputs:,} hyperplanes over {len(columns):,} features are too many weights to work out")
    vectors = replace(vectors, data=term(vectors.data)) if isinstance(vectors, Sparse) else term(vectors)
    intercepts = term(model.intercepts[:outputs])
    if model.coefficients is None:
        return Hyperplanes(columns, to_dense(vectors)[:outputs], intercepts)

    expansion = Expansion(term(model.coefficients), model.class_sizes)
    weights = expansion.weights(vectors)
    scaling = model.scaling
    if scaling is None:
        return Hyperplanes(columns, weights, intercepts)

    # Σ c·f·(s−mean)·(x−mean)/deviation² is w·x − w·mean, with w = f·(Σ c·s − mean·Σ c)/deviation².
    shift = term(-scaling.mean)
    centred = weights[:, np.searchsorted(columns, scaling.columns)] + expansion.coefficient_sums()[:, None] * shift
    weights = centred / scaling.deviation**2 * term(model.kernel.column_factors(scaling.columns))
    return Hyperplanes(scaling.columns, weights, intercepts + weights @ shift)


def _without_unused_columns(vectors: Matrix) -> tuple[Integers, Matrix]:
    if not isinstance(vectors, Sparse):
        return np.arange(vectors.shape[1]), vectors
    columns, places = used_columns(vectors)
    return columns, replace(vectors, indices=places, width=len(columns))


def as_weights(model: Model) -> Model:
    """An `unwrapped` linear model of one value as its hyperplane, with the scaling of its inputs folded in."""
    if model.coefficients is None:
        return model
    columns, weights, intercepts = hyperplanes(model)
    return replace(
        model,
        kernel=Linear(),
        vectors=Sparse(weights[0], columns, indptr=np.array([0, len(columns)]), width=model.nb_ins),
        coefficients=None,
        intercepts=intercepts,
        class_sizes=(),
        scaling=None,
        targets=None,
    )


def as_expansion(model: Model) -> Model:
    """Weights as support vectors."""
    if model.coefficients is not None:
        return model
    count = model.nb_classes
    if count < 3:
        return replace(model, vectors=model.vectors[:1], coefficients=np.ones((1, 1)), intercepts=model.intercepts[:1])
    # A pair's value is the difference of its scores, so the highest score wins all its pairs. Of equal scores the
    # first wins, but of a drawn pair the second, so the classes are reversed.
    intercepts = model.intercepts[::-1]
    low, high = class_pairs(count)
    is_against_higher_class = np.arange(count - 1)[:, None] >= np.arange(count)
    return replace(
        model,
        vectors=to_dense(model.vectors)[::-1],
        coefficients=np.where(is_against_higher_class, 1.0, -1.0),
        intercepts=intercepts[low] - intercepts[high],
        classes=model.classes[::-1],
        class_sizes=(1,) * count,
    )
