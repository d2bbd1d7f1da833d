"""Rewrites of the support vectors: which of them a model holds, and how their features are numbered."""

from dataclasses import replace

from ovoparse.model.index_base import Numbering
from ovoparse.model.matrix import Floats, Integers, to_sparse
from ovoparse.model.model import Model


def coefficients_of(model: Model) -> Floats:
    """Those of a model that is known to have support vectors, and not weights."""
    assert model.coefficients is not None
    return model.coefficients


def with_only_vectors(model: Model, vectors: Integers) -> Model:
    """The vectors with these numbers, in this order. The caller sees to `class_sizes`."""
    coefficients = coefficients_of(model)[:, vectors]
    return replace(model, vectors=model.vectors[vectors], coefficients=coefficients, targets=None)


def with_first_feature(model: Model) -> Model:
    """Gives a model that is said to count from 0 the column for index 0 that its file never shows."""
    if not Numbering.of(model).lacks_first_feature:
        return model
    if model.scaling or not model.kernel.allows_renumbering:
        raise ValueError("this model's scaling or kernel counts features from 1, so it cannot be renumbered from 0")
    return replace(model, vectors=to_sparse(model.vectors).with_empty_first_column(), index_base=0)
