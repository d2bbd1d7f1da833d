"""Exact identities that put a model in a plainer form: factors into coefficients, vectors into weights."""

from dataclasses import replace
from typing import Any

import numpy as np

from ovoparse.model import Model
from ovoparse.model.decision import Expansion
from ovoparse.model.kernels import Affine, Linear, Polynomial
from ovoparse.model.matrix import Floats, Integers, Sparse, to_dense
from ovoparse.model.scaling import Output

MOST_WEIGHTS = 1 << 26


def unwrapped(model: Model) -> Model:
    """The same values, with the output's factor and shift and any a·K + b moved into the coefficients."""
    if model.coefficients is None:
        return model
    kernel, factor = model.kernel, model.output.factor
    constant = 0.0
    while isinstance(kernel, Affine) or (isinstance(kernel, Polynomial) and kernel.degree == 1):
        constant, factor = constant + factor * kernel.coef0, factor * kernel.gamma
        kernel = kernel.inner if isinstance(kernel, Affine) else Linear()
    if kernel is model.kernel and replace(model.output, floor=None) == Output():
        return model
    sums = Expansion(model.coefficients, model.class_sizes)(np.ones((1, len(model.vectors))))[0]
    return replace(
        model,
        kernel=kernel,
        coefficients=factor * model.coefficients,
        intercepts=model.output.shift + model.output.factor * model.intercepts + constant * sums,
        output=Output(floor=model.output.floor),
    )


def is_linear(model: Model) -> bool:
    return type(unwrapped(model).kernel) is Linear


def hyperplanes(model: Model, *, sizes: bool = False) -> tuple[Integers, Floats, Floats]:
    """A linear model's columns in use, and for each decision value its weights on them and its intercept.

    They apply to unscaled features. With `sizes`, each is the sum of the magnitudes of its terms instead, which
    bounds what rounding in the file can do to it.
    """
    model = unwrapped(model)
    vectors, outputs = model.vectors, 1 if model.nb_classes == 2 else len(model.intercepts)
    columns = np.arange(0 if isinstance(vectors, Sparse) else model.nb_ins)
    if isinstance(vectors, Sparse):
        columns, slots = used_columns(vectors)
        vectors = replace(vectors, indices=slots, width=len(columns))
    if len(columns) * outputs > MOST_WEIGHTS:
        raise OverflowError(f"{outputs:,} hyperplanes over {len(columns):,} features are too many weights to work out")
    size: Any = np.abs if sizes else np.asarray
    intercepts = size(model.intercepts[:outputs])
    if model.coefficients is None:
        return columns, size(to_dense(vectors)[:outputs]), intercepts
    expansion = Expansion(size(model.coefficients), model.class_sizes)
    rows = replace(vectors, data=size(vectors.data)).tocsr() if isinstance(vectors, Sparse) else size(vectors)
    weights = expansion(rows.T.tocsc() if isinstance(vectors, Sparse) else rows.T).T
    if scaling := model.scaling:
        mean = size(-scaling.mean)
        centred = weights[:, np.searchsorted(columns, scaling.columns)] + expansion(np.ones((1, len(vectors)))).T * mean
        columns, weights = scaling.columns, centred / scaling.deviation**2
        intercepts = intercepts + weights @ mean
    return columns, weights, intercepts


def used_columns(rows: Sparse) -> tuple[Integers, Integers]:
    """The columns that hold a value, and each value's place among them."""
    if rows.width > 8 * len(rows.data):
        return np.unique(rows.indices, return_inverse=True)
    used = np.zeros(rows.width, np.bool_)
    used[rows.indices] = True
    return np.flatnonzero(used), (np.cumsum(used) - 1)[rows.indices]
