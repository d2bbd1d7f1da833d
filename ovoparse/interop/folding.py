"""Exact identities that put a model in a plainer form: factors into coefficients, vectors into weights."""

from dataclasses import replace
from typing import Any

import numpy as np

from ovoparse.model import Model
from ovoparse.model.decision import Expansion
from ovoparse.model.kernels import Affine, Exponential, Kernel, Linear, Polynomial, Product, Sum
from ovoparse.model.matrix import Floats, Integers, Sparse, to_dense, to_sparse
from ovoparse.model.scaling import Output

MOST_WEIGHTS = 1 << 26


def coefficients_of(model: Model) -> Floats:
    assert model.coefficients is not None
    return model.coefficients


def unwrapped(model: Model) -> Model:
    """The same values, with the plainest kernel and output that give them."""
    model = with_plain_kernel(model)
    if isinstance(kernel := model.kernel, Polynomial) and kernel.degree == 1:
        model = with_plain_kernel(replace(model, kernel=Affine(Linear(), kernel.gamma, kernel.coef0)))
    return with_plain_output(model)


def with_plain_output(model: Model) -> Model:
    """The scaling of the targets goes into the coefficients. A floor stays."""
    if (output := model.output) == (plain := Output(floor=output.floor)):
        return model
    coefficients, intercepts = coefficients_of(model) * output.factor, output.shift + output.factor * model.intercepts
    return replace(model, coefficients=coefficients, intercepts=intercepts, output=plain)


def with_plain_kernel(model: Model) -> Model:
    """mySVM's compound kernels as simple ones, where they are: a·K + b, products of lines, and weighted dots."""
    kernel = model.kernel
    if isinstance(kernel, Affine):
        coefficients = coefficients_of(model)
        total = Expansion(coefficients, model.class_sizes)(np.ones((1, model.nb_svs)))[0]
        intercepts = model.intercepts + kernel.coef0 * total
        model = replace(model, kernel=kernel.inner, coefficients=coefficients * kernel.gamma, intercepts=intercepts)
        return with_plain_kernel(model)
    if isinstance(kernel, Product) and len(set(kernel.parts)) == 1:
        first, last, part = kernel.parts[0]
        line = part if isinstance(part, Affine) else Affine(part)
        if line.inner == Linear() and first == 1 and last >= model.nb_ins:
            return replace(model, kernel=Polynomial(len(kernel.parts), line.gamma, line.coef0))
    if kernel != Linear() and model.scaling is None and is_bilinear(kernel):
        vectors = to_sparse(model.vectors)
        weighted = replace(vectors, data=vectors.data * _factors(kernel, vectors.indices))
        return replace(model, kernel=Linear(), vectors=weighted)
    return model


def is_bilinear(kernel: Kernel) -> bool:
    """Whether it is a weighted dot product, so that a model with it has hyperplanes."""
    return all(part.kind in ("linear", "zero", "exponential", "sum") for part in kernel.walk())


def _factors(kernel: Kernel, columns: Integers) -> Floats:
    """What a bilinear kernel multiplies x_j·s_j by, for each of the columns j."""
    factors = np.full(len(columns), float(kernel.kind == "linear"))
    if isinstance(kernel, Exponential):
        factors += kernel.decay ** columns.astype(np.float64)
    for first, last, part in kernel.parts if isinstance(kernel, Sum) else ():
        inside = (columns >= first - 1) & (columns < last)
        factors[inside] += _factors(part, columns[inside] - (first - 1))
    return factors


def hyperplanes(model: Model, *, sizes: bool = False) -> tuple[Integers, Floats, Floats]:
    """A linear model's columns in use, and for each decision value its weights on them and its intercept.

    The model must be `unwrapped`. The weights apply to unscaled features. With `sizes`, each is the sum of the
    magnitudes of its terms instead, which bounds what rounding in the file can do to it.
    """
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
        columns = scaling.columns
        weights = centred / scaling.deviation**2 * size(_factors(model.kernel, columns))
        intercepts = intercepts + weights @ mean
    return columns, weights, intercepts


def used_columns(rows: Sparse) -> tuple[Integers, Integers]:
    """The columns that hold a value, and each value's place among them."""
    if rows.width > 8 * len(rows.data):
        return np.unique(rows.indices, return_inverse=True)
    used = np.zeros(rows.width, np.bool_)
    used[rows.indices] = True
    return np.flatnonzero(used), (np.cumsum(used) - 1)[rows.indices]
