"""Gives a model that is said to count from 0 the column for index 0 that its file never shows."""

from dataclasses import replace

import numpy as np

from ovoparse.model import Model
from ovoparse.model.index_base import Numbering
from ovoparse.model.matrix import to_sparse

_IGNORE_ZEROS = ("linear", "polynomial", "rbf", "sigmoid")
"""Kernels that a further feature of 0 does not change."""


def with_first_feature(model: Model) -> Model:
    """The same function, with the first feature of the training data as its first column."""
    if not Numbering.of(model).lacks_first_feature:
        return model
    if model.scaling or model.kernel.kind not in _IGNORE_ZEROS:
        raise ValueError("this model's scaling or kernel counts features from 1, so it cannot be renumbered from 0")
    rows = to_sparse(model.vectors)
    vectors = replace(rows, indices=rows.indices.astype(np.int64) + 1, width=rows.width + 1)
    return replace(model, vectors=vectors, index_base=0)
