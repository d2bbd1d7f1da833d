"""Scalings of the features: to mean 0 and deviation 1 inside a model, and to svm-scale's ranges before one."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ovoparse.model.dataset import Dataset
from ovoparse.model.matrix import Booleans, Floats, Integers, Matrix, Sparse, to_sparse


@dataclass(frozen=True, eq=False)
class Standardizing:
    """Feature `columns[j]` becomes (x − mean[j]) / deviation[j]. Every other feature becomes 0."""

    columns: Integers
    mean: Floats
    deviation: Floats

    @staticmethod
    def of(rows: Matrix) -> "Standardizing":
        """From all the rows, with n − 1 in the variance. A constant column is left out."""
        count = len(rows)
        if count < 2:
            return Standardizing(np.empty(0, np.int64), np.empty(0), np.empty(0))
        moments = _sparse_moments(rows) if isinstance(rows, Sparse) else _dense_moments(rows)
        # Rounding can give a constant column a tiny variance, and underflow can give a varying one none.
        kept = moments.varies & (moments.square_deviations > 0)
        deviation = np.sqrt(moments.square_deviations[kept] / (count - 1))
        return Standardizing(moments.columns[kept], moments.mean[kept], deviation)


class _Moments(NamedTuple):
    """Each array has an entry for each of `columns`."""

    columns: Integers
    mean: Floats
    square_deviations: Floats
    """Σ (x − mean)²"""
    varies: Booleans


def _dense_moments(rows: Floats) -> _Moments:
    return _Moments(
        columns=np.arange(rows.shape[1]),
        mean=rows.mean(axis=0),
        square_deviations=rows.var(axis=0) * len(rows),
        varies=np.ptp(rows, axis=0) > 0,
    )


def _sparse_moments(rows: Sparse) -> _Moments:
    columns, first_entries, places = np.unique(rows.indices, return_index=True, return_inverse=True)
    nb_absent = len(rows) - np.bincount(places)
    mean = np.bincount(places, weights=rows.data) / len(rows)
    square_deviations = np.bincount(places, weights=(rows.data - mean[places]) ** 2) + nb_absent * mean**2
    # A column varies if any value differs from one that it is known to have.
    known_value = np.where(nb_absent, 0, rows.data[first_entries])
    varies = np.bincount(places, weights=rows.data != known_value[places]) > 0
    return _Moments(columns, mean, square_deviations, varies)


@dataclass(frozen=True)
class Output:
    """The model's value g becomes shift + factor·g, held between `floor` and `ceiling`."""

    factor: float = 1.0
    shift: float = 0.0
    floor: float | None = None
    ceiling: float | None = None

    def __call__(self, values: Floats) -> Floats:
        if self.factor != 1 or self.shift:
            values = self.shift + self.factor * values
        if self.ceiling is not None:
            values = np.minimum(values, self.ceiling)
        return values if self.floor is None else np.maximum(values, self.floor)


@dataclass(frozen=True, eq=False)
class Ranges:
    """An svm-scale range file: feature `indices[j]` goes from `low[j]`..`high[j]` to `bounds`.

    `target` is the target's bounds and then its range, if the file scales that too.
    """

    bounds: tuple[float, float]
    indices: Integers
    low: Floats
    high: Floats
    target: tuple[float, float, float, float] | None = None

    def apply(self, data: Dataset) -> Dataset:
        """Scale as svm-scale does: an absent feature is 0 and is scaled too, one without a range is dropped."""
        features = self._scaled_features(data)
        y, label_texts = data.y, data.label_texts
        if self.target and y is not None and y.dtype == np.float64:
            lower, upper, low, high = self.target
            y = _stretch(y, low, high, (lower, upper))
            label_texts = None
        # A range for a feature past a table's last column makes a column that has no name.
        names = data.feature_names if len(data.feature_names) == features.width else ()
        return replace(
            data, features=features, y=y, label_texts=label_texts, feature_names=names, width_is_inferred=True
        )

    def _scaled_features(self, data: Dataset) -> Sparse:
        has_range = (self.high != self.low) & (self.indices >= data.index_base)
        columns = self.indices[has_range] - data.index_base
        low, high = self.low[has_range], self.high[has_range]

        given = _only_columns(to_sparse(data.features), columns)
        scaled = replace(given, data=_stretch(given.data, low[given.indices], high[given.indices], self.bounds))
        scaled_zeros = _stretch(np.zeros(len(columns)), low, high, self.bounds)
        if scaled_zeros.any():
            scaled = _with_gaps_filled(scaled, scaled_zeros)

        width = max(int(columns.max(initial=-1)) + 1, len(data.feature_names))
        return scaled.keep(scaled.data != 0, columns[scaled.indices], width)


def _only_columns(rows: Sparse, columns: Integers) -> Sparse:
    """The given columns, which rise, numbered from 0."""
    places = np.searchsorted(columns, rows.indices)
    # An index past the last column finds this sentinel.
    with_sentinel = np.append(columns, np.int64(-1))
    return rows.keep(with_sentinel[places] == rows.indices, places, len(columns))


def _with_gaps_filled(rows: Sparse, fillers: Floats) -> Sparse:
    """Each row gets the filler of each column in which it has no value, unless that is 0."""
    width = rows.width
    filled_columns = np.flatnonzero(fillers)
    # A cell's number is row·width + column.
    row_starts = np.arange(len(rows) + 1) * width
    given_cells = rows.rows * width + rows.indices
    filled_cells = (row_starts[:-1, None] + filled_columns).ravel()
    values = np.concatenate([rows.data, np.tile(fillers[filled_columns], len(rows))])
    # Of a cell that is in both, `unique` finds the first, which is the given one.
    cells, firsts = np.unique(np.concatenate([given_cells, filled_cells]), return_index=True)
    return Sparse(values[firsts], cells % width, np.searchsorted(cells, row_starts), width)


def _stretch(values: Floats, low: Floats | float, high: Floats | float, bounds: tuple[float, float]) -> Floats:
    """From low..high to the bounds. The ends map exactly, without rounding."""
    lower, upper = bounds
    # Targets that were all equal have a range of no length, and svm-scale takes that value to the lower bound.
    with np.errstate(divide="ignore", invalid="ignore"):
        inside = lower + (upper - lower) * (values - low) / (high - low)
    return np.where(values == low, lower, np.where(values == high, upper, inside))
