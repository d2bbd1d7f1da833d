"""Matches the feature indices of sparse data with those of a sparse model."""

import warnings
from dataclasses import replace

import numpy as np

from ovoparse.model.dataset import Dataset
from ovoparse.model.matrix import Matrix, Sparse


class IndexBaseWarning(UserWarning):
    """A model and a data set number their features from different bases."""


def in_base_of_model(data: Dataset, model_base: int, base_is_stated: bool) -> Matrix:
    rows = data.features
    shift = data.index_base - model_base
    if shift and isinstance(rows, Sparse):
        message = (
            f"the data counts features from {data.index_base} and the model from {model_base}; equal written "
            "indices are matched, so the result differs from that on the bare matrix data.X"
        )
        warnings.warn(message, IndexBaseWarning, stacklevel=4)
        return replace(rows, indices=rows.indices.astype(np.int64) + shift, width=max(0, rows.width + shift))
    return rows
