"""Sparse rows as wholes: the cells in which they differ, and points that are near where the rows are alike."""

from typing import NamedTuple

import numpy as np

from ovoparse.inspection.comparison.findings import differ
from ovoparse.model.matrix import Floats, Integers, Sparse

_MOST_CELLS = 2**62
"""A cell's number, row·width + column, must fit in a signed 64-bit integer."""
_NB_PROJECTIONS = 6
"""A k-d tree is quick only in few dimensions. Each takes one of the eight bytes of a column's hash."""
# The constants of the SplitMix64 generator.
_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_MIXER = np.uint64(0xBF58476D1CE4E5B9)


class Cells(NamedTuple):
    """Cells of two matrices, in the order of their rows, with the value that each matrix has there."""

    rows: Integers
    columns: Integers
    old: Floats
    new: Floats


def differences(a: Sparse, b: Sparse, tolerance: float) -> Cells:
    """Where each row of `a` differs from the same row of `b`."""
    if np.array_equal(a.indptr, b.indptr) and np.array_equal(a.indices, b.indices):
        cells = Cells(a.rows, a.indices, a.data, b.data)
    else:
        cells = _stored_in_either(a, b)
    changed = np.flatnonzero(differ(cells.old, cells.new, tolerance))
    return Cells(cells.rows[changed], cells.columns[changed], cells.old[changed], cells.new[changed])


def _stored_in_either(a: Sparse, b: Sparse) -> Cells:
    rows = np.concatenate([a.rows, b.rows])
    columns = np.concatenate([a.indices, b.indices])
    values = np.concatenate([a.data, b.data])

    keys = columns
    if int(columns.max()) >= _MOST_CELLS // len(a):
        # The ranks of the columns are in the same order, and are small.
        _, keys = np.unique(columns, return_inverse=True)
    cell_numbers = rows * (int(keys.max()) + 1) + keys

    # Both halves are in order already, so this is one merge.
    order = np.argsort(cell_numbers, kind="stable")
    cell_numbers = cell_numbers[order]
    opens_cell = np.append(True, cell_numbers[1:] != cell_numbers[:-1])
    is_from_b = order >= len(a.data)

    both = np.zeros((2, np.count_nonzero(opens_cell)))
    both[is_from_b.astype(np.int8), np.cumsum(opens_cell) - 1] = values[order]
    first_of_cell = order[opens_cell]
    return Cells(rows[first_of_cell], columns[first_of_cell], old=both[0], new=both[1])


def projected(rows: Sparse) -> Floats:
    """A random projection of each row to a few dimensions. Its factors are hashes, so any width costs the same."""
    # Logarithms make a share of any value the same distance. The 1 keeps a value of 1 apart from none.
    logarithms = np.sign(rows.data) * (np.log(abs(rows.data)) / 10 + 1)
    logarithms = np.nan_to_num(logarithms, posinf=0, neginf=0)

    hashes = (rows.indices.astype(np.uint64) + np.uint64(1)) * _GOLDEN_GAMMA
    hashes = (hashes ^ hashes >> np.uint64(31)) * _MIXER
    # A product's high bytes are the best mixed, and they come last.
    factors = hashes.view(np.int8).reshape(-1, 8)[:, ::-1]
    sums = [rows.row_sums(logarithms * factors[:, dimension]) for dimension in range(_NB_PROJECTIONS)]
    return np.stack(sums, axis=1)
