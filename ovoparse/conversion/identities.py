"""Rewrites a model into another shape that has the same values, exactly or up to rounding."""

import sys
from dataclasses import replace

import numpy as np

from ovoparse.interop.folding import coefficients_of, hyperplanes
from ovoparse.model import Model
from ovoparse.model.kernels import Affine, Kernel, Linear, Polynomial, Product, Sigmoid
from ovoparse.model.matrix import Integers, Matrix, Sparse, stack, to_dense, to_sparse


def _times(vectors: Matrix, factor: float) -> Matrix:
    return replace(vectors, data=vectors.data * factor) if isinstance(vectors, Sparse) else vectors * factor + 0.0


def as_product(kernel: Polynomial, width: int) -> Kernel:
    """mySVM's own polynomial has neither gamma nor coef0, but a product of equal lines has both."""
    line = Linear() if (kernel.gamma, kernel.coef0) == (1, 0) else Affine(Linear(), kernel.gamma, kernel.coef0)
    return line if kernel.degree == 1 else Product(((1, max(width, 1), line),) * kernel.degree)


def without_negative_gamma(model: Model) -> Model:
    kernel = model.kernel
    if isinstance(kernel, Polynomial | Sigmoid) and kernel.gamma < 0:
        return replace(model, kernel=replace(kernel, gamma=-kernel.gamma), vectors=_times(model.vectors, -1))
    return model


def with_unit_gamma(model: Model) -> Model:
    """(gamma·x·s + c)^d is gamma^d·(x·s + c/gamma)^d."""
    kernel = model.kernel
    if not isinstance(kernel, Polynomial) or kernel.gamma == 1:
        return model
    if not kernel.gamma:
        return replace(model, kernel=replace(kernel, gamma=1.0), vectors=_times(model.vectors, 0))
    return replace(
        model,
        kernel=Polynomial(kernel.degree, 1.0, kernel.coef0 / kernel.gamma),
        coefficients=coefficients_of(model) * np.float64(kernel.gamma) ** kernel.degree,
    )


def as_weights(model: Model) -> Model:
    """An `unwrapped` linear model of one value as its hyperplane, with the scaling of its inputs folded in."""
    if model.coefficients is None:
        return model
    columns, weights, intercepts = hyperplanes(model)
    plane = Sparse(weights[0], columns, np.array([0, len(columns)]), model.nb_ins)
    return replace(
        model,
        kernel=Linear(),
        vectors=plane,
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
    count, weights = model.nb_classes, model.vectors
    if count < 3:
        return replace(model, vectors=weights[:1], coefficients=np.ones((1, 1)), intercepts=model.intercepts[:1])
    # The highest score wins all its duels. Of equal scores the first wins but of a drawn duel the second, so
    # the classes change their order.
    intercepts, (low, high) = model.intercepts[::-1], np.triu_indices(count, 1)
    return replace(
        model,
        vectors=to_dense(weights)[::-1],
        coefficients=np.where(np.arange(count - 1)[:, None] >= np.arange(count), 1.0, -1.0),
        intercepts=intercepts[low] - intercepts[high],
        classes=model.classes[::-1],
        class_sizes=(1,) * count,
    )


def with_positive(model: Model, positive: int) -> Model:
    """Two classes in the order that makes `classes[positive]` the positive one. The values stay as they are."""
    if model.nb_classes != 2 or model.positive == positive:
        return model
    return replace(model, classes=model.classes[::-1], positive=positive, class_sizes=())


def grouped(model: Model) -> Model:
    """The vectors of two classes, sorted by the signs of their coefficients unless they are in groups already."""
    if model.task != "classification" or model.class_sizes:
        return model
    coefficients = coefficients_of(model)
    signs = (-1, 1) if model.positive else (1, -1)
    groups = [np.flatnonzero(np.sign(coefficients[0]) == sign) for sign in signs]
    return replace(only(model, np.concatenate(groups)), class_sizes=tuple(map(len, groups)))


def only(model: Model, vectors: Integers) -> Model:
    return replace(model, vectors=model.vectors[vectors], coefficients=coefficients_of(model)[:, vectors], targets=None)


def without_empty_classes(model: Model) -> Model:
    """A class without vectors gets one whose coefficients are 0."""
    sizes = np.array(model.class_sizes)
    if sizes.all():
        return model
    padded = replace(
        model,
        vectors=stack([model.vectors, to_sparse(np.zeros((1, 0)))], model.nb_ins),
        coefficients=np.pad(coefficients_of(model), ((0, 0), (0, 1))),
    )
    order = np.insert(np.arange(model.nb_svs), np.cumsum(sizes)[sizes == 0], model.nb_svs)
    return replace(only(padded, order), class_sizes=tuple(np.maximum(sizes, 1).tolist()))


def negated(model: Model) -> Model:
    """Two classes with the other one positive. A value of exactly 0 stays with its class."""
    return replace(
        model,
        coefficients=-coefficients_of(model),
        intercepts=0.0 - model.intercepts,
        positive=1 - model.positive,
        zero_is_positive=not model.zero_is_positive,
    )


def with_zero_rule(model: Model, *, zero_is_positive: bool) -> Model:
    """Two classes for a format that has this rule for a value of exactly 0, which is to keep its class."""
    if model.nb_classes != 2 or model.zero_is_positive == zero_is_positive:
        return model
    return replace(off_zero(model, upwards=model.zero_is_positive), zero_is_positive=zero_is_positive)


def off_zero(model: Model, *, upwards: bool) -> Model:
    """With the next float as each intercept, a value of exactly 0 gets a sign, and no other value loses its own."""
    direction = 1.0 if upwards else -1.0
    intercepts = np.nextafter(model.intercepts, direction * np.inf)
    # C's readers may refuse subnormal numbers, so the step goes over them: from 0 to the least normal one, and back.
    is_subnormal = abs(intercepts) < sys.float_info.min
    beyond = np.where(model.intercepts == 0, direction * sys.float_info.min, 0.0)
    return replace(model, intercepts=np.where(is_subnormal, beyond, intercepts))
