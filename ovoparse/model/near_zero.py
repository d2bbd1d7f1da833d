"""Decision values next to 0, summed again in LIBSVM's order.

On features such as 0 and 1, many examples lie on the boundary itself. Rounding alone then gives the sign, and a
matrix product rounds in an order of its own, which even changes with the number of rows. LIBSVM and scikit-learn add
one term after another. Doing the same gives their labels wherever the kernel's values are exact.
"""

import numpy as np

from ovoparse.model.expansion import Expansion
from ovoparse.model.kernels import Kernel
from ovoparse.model.matrix import Floats, Matrix
from ovoparse.model.packed_vectors import PackedVectors
from ovoparse.model.pairs import class_pairs, class_slices, coefficient_row

NEAR_ZERO = 1e-9
"""Far above the rounding of a sum whose margins are at ±1, and so small that other values are seldom within it."""
_MOST_CELLS = 1 << 20
"""Kernel values to hold at once."""


class SumsInOrder:
    def __init__(self, kernel: Kernel, vectors: Matrix, expansion: Expansion, intercepts: Floats) -> None:
        self._kernel = kernel
        self._expansion = expansion
        self._intercepts = intercepts
        self._packed = PackedVectors(vectors, scaling=None, gamma=0, as_is=True)
        self._rows_at_once = max(1, _MOST_CELLS // max(len(vectors), 1))
        self._vectors_of = class_slices(expansion.class_sizes)
        self._low, self._high = class_pairs(len(expansion.class_sizes))

    def redo(self, examples: Matrix, values: Floats) -> None:
        """Replace those of the examples' `values` that are near 0."""
        is_near = abs(values) < NEAR_ZERO
        all_rows = np.flatnonzero(is_near.any(axis=1))
        for start in range(0, len(all_rows), self._rows_at_once):
            rows = all_rows[start : start + self._rows_at_once]
            kernel_values = self._kernel_values(examples[rows])
            for output in np.flatnonzero(is_near[rows].any(axis=0)).tolist():
                near = is_near[rows, output]
                # Unlike a sum, a running sum is always taken from left to right.
                sums = self._terms(kernel_values[near], output).cumsum(axis=1)
                if sums.size:
                    values[rows[near], output] = sums[:, -1] + self._intercepts[output]

    def _kernel_values(self, block: Matrix) -> Floats:
        dense = self._packed.densifies(block)
        return self._kernel(self._packed.against(block, with_unused=self._kernel.sees_unused, dense=dense))

    def _terms(self, kernel_values: Floats, output: int) -> Floats:
        """The products that make up one decision value, in the order of the vectors."""
        if not self._expansion.is_pairwise:
            return np.asarray(kernel_values * self._expansion.coefficients[output])
        low, high = int(self._low[output]), int(self._high[output])
        of_low = self._terms_of_class(kernel_values, own=low, opponent=high)
        of_high = self._terms_of_class(kernel_values, own=high, opponent=low)
        return np.hstack([of_low, of_high])

    def _terms_of_class(self, kernel_values: Floats, own: int, opponent: int) -> Floats:
        vectors = self._vectors_of[own]
        return kernel_values[:, vectors] * self._expansion.coefficients[coefficient_row(own, opponent), vectors]
