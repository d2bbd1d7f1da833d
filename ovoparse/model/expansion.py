"""From kernel values to decision values: their sums, weighted by the dual coefficients."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ovoparse.model.matrix import Floats, Integers, Matrix, Sparse
from ovoparse.model.pairs import class_pairs, class_slices, coefficient_row


class Expansion:
    """With three or more classes there is a sum for each pair, over the vectors of its two classes."""

    def __init__(self, coefficients: Floats, class_sizes: Sequence[int]) -> None:
        self.coefficients = coefficients
        self.class_sizes = class_sizes
        self.is_pairwise = len(class_sizes) > 2

    @property
    def longest_sum(self) -> int:
        """The most terms that one matrix product adds up."""
        return max(self.class_sizes) if self.is_pairwise else int(self.coefficients.shape[1])

    def with_coefficients(self, coefficients: Floats) -> "Expansion":
        return Expansion(coefficients, self.class_sizes)

    def __call__(self, values: Any) -> Floats:
        """From an array or a SciPy matrix with a column for each vector, an array with one for each sum."""
        if not self.is_pairwise:
            return np.asarray(values @ self.coefficients.T)
        # Class by class, since a matrix of vectors × pairs is too large at a thousand classes.
        by_class = [values[:, vectors] @ coefficients for vectors, coefficients in self._classes]
        halves = np.concatenate(by_class, axis=1)
        of_low_class, of_high_class = self._halves_of_pairs
        total: Floats = halves.take(of_low_class, axis=1)
        total += halves.take(of_high_class, axis=1)
        return total

    def coefficient_sums(self) -> Floats:
        """Σ coefficient, for each decision value."""
        sums: Floats = self(np.ones((1, self.coefficients.shape[1])))[0]
        return sums

    def weights(self, vectors: Matrix) -> Floats:
        """Σ coefficient·vector, for each decision value: the vectors of a linear kernel, folded."""
        if isinstance(vectors, Sparse):
            return self(vectors.tocsr().T).T
        return self(vectors.T).T

    @cached_property
    def _classes(self) -> list[tuple[slice, Floats]]:
        """Each class's vectors, and their coefficients with a column for each opponent."""
        slices = class_slices(self.class_sizes)
        return [(vectors, np.ascontiguousarray(self.coefficients[:, vectors].T)) for vectors in slices]

    @cached_property
    def _halves_of_pairs(self) -> tuple[Integers, Integers]:
        """Where the two halves of each pair's sum are, among the columns of all classes laid side by side."""
        nb_classes = len(self.class_sizes)
        nb_opponents = nb_classes - 1
        low, high = class_pairs(nb_classes)
        return low * nb_opponents + coefficient_row(low, high), high * nb_opponents + coefficient_row(high, low)
