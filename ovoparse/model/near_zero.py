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

NEAR_ZERO = 1e-9
"""Far above the rounding of a sum whose margins are at ±1, and so small that other values are seldom within it."""
_MOST_CELLS = 1 << 20


class SumsInOrder:
    def __init__(self, kernel: Kernel, vectors: Matrix, expansion: Expansion, intercepts: Floats) -> None:
        self._kernel, self._expansion, self._intercepts = kernel, expansion, intercepts
        self._basis = PackedVectors(vectors, None, gamma=0, as_is=True)
        self._rows_at_once = max(1, _MOST_CELLS // max(len(vectors), 1))
        self._edges = np.cumsum([0, *expansion.class_sizes])
        self._pairs = np.triu_indices(len(expansion.class_sizes), 1)

    def redo(self, examples: Matrix, values: Floats) -> None:
        """Replace those of the examples' `values` that are near 0."""
        is_near = abs(values) < NEAR_ZERO
        all_rows = np.flatnonzero(is_near.any(axis=1))
        for start in range(0, len(all_rows), self._rows_at_once):
            rows = all_rows[start : start + self._rows_at_once]
            block = examples[rows]
            kernel_values = self._kernel(self._basis.against(block, False, self._basis.densifies(block)))
            for output in np.flatnonzero(is_near[rows].any(axis=0)).tolist():
                near = is_near[rows, output]
                # Unlike a sum, a running sum is always taken from left to right.
                sums = self._terms(kernel_values[near], output).cumsum(axis=1)
                if sums.size:
                    values[rows[near], output] = sums[:, -1] + self._intercepts[output]

    def _terms(self, kernel_values: Floats, output: int) -> Floats:
        coefficients = self._expansion.coefficients
        if not self._expansion.is_pairwise:
            return np.asarray(kernel_values * coefficients[output])
        low, high = self._pairs[0][output], self._pairs[1][output]
        first, second = (slice(*self._edges[own : own + 2]) for own in (low, high))
        of_first = kernel_values[:, first] * coefficients[high - 1, first]
        of_second = kernel_values[:, second] * coefficients[low, second]
        return np.hstack([of_first, of_second])
