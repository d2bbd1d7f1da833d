"""Matches the features of data with those of a model whose file has written indices."""

import warnings
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ovoparse.model.dataset import Dataset
from ovoparse.model.matrix import Floats, Matrix, Sparse

TWO_BASES = (
    "the data counts features from 0, but the model shows no index 0, "
    "so the data's index 1 may be the model's index 1 or its index 2"
)
SAY_THE_BASE = (
    "say what the model's training data counted from: --model-base 1 (model_base=1 in load_model) "
    "takes the data's index 0 for the model's index 1, and --model-base 0 matches equal indices"
)


class IndexBaseWarning(UserWarning):
    """A data set was read as one-based, and is evaluated as zero-based because its model is."""


class _Numbered(Protocol):
    """What is needed here of a Model, which cannot be imported because it imports this module."""

    @property
    def vectors(self) -> Matrix: ...
    @property
    def coefficients(self) -> Floats | None: ...
    @property
    def index_base(self) -> int: ...
    @property
    def stated_base(self) -> int | None: ...
    @property
    def fixed_width(self) -> bool: ...


@dataclass(frozen=True)
class Numbering:
    """How a model numbers its features."""

    index_base: int
    """The written index of the model's column 0."""
    width: int
    first_index: int | None
    """The written index of the first feature of its training data, or None if that may be 0 or 1."""

    @staticmethod
    def of(model: _Numbered) -> "Numbering":
        # mySVM's dense rows are the only vectors without indices that do not fix the width.
        is_dense = model.coefficients is not None and not isinstance(model.vectors, Sparse)
        shows_first_feature = model.index_base == 0 or model.fixed_width or is_dense
        first_index = model.index_base if shows_first_feature else model.stated_base
        return Numbering(model.index_base, width=model.vectors.shape[1], first_index=first_index)

    @property
    def lacks_first_feature(self) -> bool:
        """Whether the model was trained on zero-based data whose feature 0 it never met."""
        return self.first_index == 0 and self.index_base == 1

    def columns_of(self, given: object, rows: Matrix) -> Matrix:
        """The rows of `given`, a Dataset or a bare matrix, in the model's columns.

        Column 0 of dense rows and of a bare matrix is the first feature, whichever index that has.
        """
        if isinstance(given, Dataset) and isinstance(rows, Sparse):
            if given.index_base == 0 and self.first_index is None:
                raise ValueError(f"{TWO_BASES}; {SAY_THE_BASE}")
            if given.index_base == 1 and self.first_index == 0:
                rows = _declared_zero_based(given, rows)
        if self.lacks_first_feature:
            return self._first_column_last(rows)
        return rows

    def _first_column_last(self, rows: Matrix) -> Matrix:
        """Feature 0 goes beyond the model's columns, where it still counts in an RBF distance."""
        width = max(rows.shape[1], self.width + 1)
        if not isinstance(rows, Sparse):
            if rows.shape[1] < width and len(rows):
                raise ValueError(f"X has {rows.shape[1]:,} features, but the model takes at least {width:,}")
            return np.roll(rows, -1, axis=1)
        is_first = rows.indices == 0
        columns = np.where(is_first, width - 1, rows.indices.astype(np.int64) - 1)
        # Row by row as before, but with the moved value after the others of its row.
        order = np.argsort(2 * rows.rows + is_first, kind="stable")
        return Sparse(rows.data[order], columns[order], rows.indptr, width)


def _declared_zero_based(data: Dataset, rows: Sparse) -> Sparse:
    """A file that does not state its base has that of its model, so equal written indices are one feature."""
    if not data.format:
        raise ValueError(
            "the model counts features from 0 and the Dataset from 1, so the Dataset's first column may be "
            "the model's index 0 or its index 1; give the Dataset index_base=0, or pass its bare matrix"
        )
    message = (
        "the model counts features from 0, so the data is evaluated as zero-based too, but its bare matrix "
        "data.X lacks column 0; read the data with model= to have that column"
    )
    # That many frames up is the line that called `predict_class`, `predict_proba` or `decision_function`.
    warnings.warn(message, IndexBaseWarning, stacklevel=5)
    return rows.with_empty_first_column()
