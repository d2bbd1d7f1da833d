"""A first pass in float32, which settles a label only where a worst-case error bound allows."""

from typing import TypeGuard

import numpy as np

from ovoparse.model.expansion import Expansion
from ovoparse.model.kernels import Kernel, Polynomial, Rbf
from ovoparse.model.kernels.base import power
from ovoparse.model.matrix import Floats, Integers, Matrix, to_dense
from ovoparse.model.operands import Array
from ovoparse.model.packed_vectors import PackedVectors
from ovoparse.model.votes import UNSETTLED, Votes

_ROUNDING = 2.0**-24
_LEAST_EXPONENT = -60
"""Lower ones would give subnormal numbers, which slow the next product a hundredfold."""


def can_screen(kernel: Kernel, basis: PackedVectors) -> TypeGuard[Rbf | Polynomial]:
    """Far from 1, float32 would lose values to underflow, which the bound does not count."""
    (side, *others) = basis.sides
    if not isinstance(kernel, Rbf | Polynomial) or others or not len(side.matrix):
        return False
    return 1e-15 < abs(kernel.gamma) < 1e15 and 1e-15 < side.norms.max() < 1e15


class Float32Pass:
    def __init__(
        self, kernel: Rbf | Polynomial, basis: PackedVectors, expansion: Expansion, intercepts: Floats
    ) -> None:
        self._kernel, self._basis, self._intercepts = kernel, basis, intercepts
        side = basis.sides[0]
        vectors = to_dense(side.matrix)
        self._longest = float(np.sqrt(side.norms.max()))
        with np.errstate(all="ignore"):
            # Two more columns put the squared lengths, or coef0, into the matrix product.
            self._vectors = np.empty((len(vectors), vectors.shape[1] + 2), np.float32)
            self._vectors[:, :-2], self._vectors[:, -2] = vectors, 1
            self._vectors[:, -1] = side.norms if isinstance(kernel, Rbf) else 0
            self._signed = expansion.with_coefficients(expansion.coefficients.astype(np.float32))
            self._sizes = expansion.with_coefficients(abs(self._signed.coefficients))
            self._total = self._sizes(np.ones((1, len(vectors))))

    def winners(self, block: Matrix, votes: Votes) -> Integers:
        with np.errstate(all="ignore"):
            values, slack = self._values(block)
            winner, sure = votes.settled(values, np.where(np.isfinite(values), 1.01 * slack, np.inf))
        return np.where(sure, winner, UNSETTLED)

    def _values(self, block: Matrix) -> tuple[Array, Array]:
        """Decision values, and a bound on the error of each."""
        kernel, total = self._kernel, self._total
        operands = self._basis.against(block, kernel.sees_unused, True)
        rows, squares = to_dense(operands.slabs[0][0].matrix), operands.norms[0]
        left = np.empty((len(rows), rows.shape[1] + 2), np.float32)
        np.multiply(rows, kernel.gamma * (2 if isinstance(kernel, Rbf) else 1), out=left[:, :-2], casting="same_kind")
        # Adding a product with 0 is exact, so only the other terms round.
        unit, lengths = (np.count_nonzero(rows, axis=1) + 10) * _ROUNDING, np.sqrt(squares)
        if isinstance(kernel, Rbf):
            left[:, -2], left[:, -1] = -kernel.gamma * squares, -kernel.gamma
            values, reach = left @ self._vectors.T, kernel.gamma * (lengths + self._longest) ** 2
            if not reach.max() < -_LEAST_EXPONENT and not values.min() > _LEAST_EXPONENT:
                values[values < _LEAST_EXPONENT] = _LEAST_EXPONENT
            decisions = self._signed(np.exp(values, out=values))
            weighted = self._sizes(values).astype(np.float64)
            slack = weighted * np.expm1(unit * reach)[:, None]
        else:
            left[:, -2], left[:, -1] = kernel.coef0, 0
            values = power(left @ self._vectors.T, kernel.degree)
            decisions = self._signed(values)
            weighted = self._sizes(np.abs(values, out=values)).astype(np.float64)
            drift = (unit * (abs(kernel.gamma) * lengths * self._longest + abs(kernel.coef0)))[:, None]
            # Hölder's inequality bounds the sum of |coefficient|·|base|^(degree − 1).
            typical = (weighted / np.maximum(total, 1e-300)) ** (1 / max(kernel.degree, 1))
            slack = total * ((typical + drift) ** kernel.degree - typical**kernel.degree)
            slack += weighted * kernel.degree * _ROUNDING
        slack += weighted * ((self._signed.longest_sum + 16) * _ROUNDING) + total * 1e-25 + 1e-30
        return decisions + self._intercepts, slack
