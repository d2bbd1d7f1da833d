"""Scalings of the features: to mean 0 and deviation 1 inside a model, and to svm-scale's ranges before one."""

from dataclasses import dataclass, replace

import numpy as np

from ovoparse.model.dataset import Dataset
from ovoparse.model.matrix import Floats, Integers, Matrix, Sparse, to_sparse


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
        if isinstance(rows, Sparse):
            columns, first, slots = np.unique(rows.indices, return_index=True, return_inverse=True)
            absent = count - np.bincount(slots)
            mean = np.bincount(slots, rows.data) / count
            squares = np.bincount(slots, (rows.data - mean[slots]) ** 2) + absent * mean**2
            varies = np.bincount(slots, rows.data != np.where(absent, 0, rows.data[first])[slots]) > 0
        else:
            columns, mean, varies = np.arange(rows.shape[1]), rows.mean(axis=0), np.ptp(rows, axis=0) > 0
            squares = rows.var(axis=0) * count
        varies &= squares > 0
        return Standardizing(columns[varies], mean[varies], np.sqrt(squares[varies] / (count - 1)))


@dataclass(frozen=True)
class Output:
    """The model's value g becomes max(shift + factor·g, floor)."""

    factor: float = 1.0
    shift: float = 0.0
    floor: float | None = None

    def __call__(self, values: Floats) -> Floats:
        if self.factor != 1 or self.shift:
            values = self.shift + self.factor * values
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
        kept = (self.high != self.low) & (self.indices >= data.index_base)
        columns, low, high = self.indices[kept] - data.index_base, self.low[kept], self.high[kept]
        given, width = to_sparse(data.features), int(columns.max(initial=-1)) + 1
        slots = np.searchsorted(columns, given.indices)
        given = given.keep(np.append(columns, np.int64(-1))[slots] == given.indices, slots, len(columns))
        of_zero = _stretch(np.zeros(len(columns)), low, high, *self.bounds)
        scaled = replace(given, data=_stretch(given.data, low[given.indices], high[given.indices], *self.bounds))
        if of_zero.any():
            filled = np.flatnonzero(of_zero)
            keys = np.concatenate(
                [
                    scaled.rows * len(columns) + scaled.indices,
                    (np.arange(len(data))[:, None] * len(columns) + filled).ravel(),
                ]
            )
            keys, first = np.unique(keys, return_index=True)
            values = np.concatenate([scaled.data, np.tile(of_zero[filled], len(data))])[first]
            scaled = Sparse(
                values, keys % len(columns), np.searchsorted(keys, np.arange(len(data) + 1) * len(columns)), width
            )
        y, label_texts = data.y, data.label_texts
        if self.target and y is not None and y.dtype == np.float64:
            y = _stretch(y, self.target[2], self.target[3], self.target[0], self.target[1])
            label_texts = None
        features = scaled.keep(scaled.data != 0, columns[scaled.indices], max(width, len(data.feature_names)))
        # A range for a feature past a table's last column makes a column that has no name.
        names = data.feature_names if len(data.feature_names) == features.width else ()
        return replace(
            data, features=features, y=y, label_texts=label_texts, feature_names=names, width_is_inferred=True
        )


def _stretch(values: Floats, low: Floats | float, high: Floats | float, lower: float, upper: float) -> Floats:
    # Targets that were all equal have a range of no length, and svm-scale takes that value to the lower bound.
    with np.errstate(divide="ignore", invalid="ignore"):
        inside = lower + (upper - lower) * (values - low) / (high - low)
    return np.where(values == low, lower, np.where(values == high, upper, inside))
