"""A first pass in float32, which settles a label only where a worst-case error bound allows.

The bound. Let u = 2^−24 be the unit roundoff of float32, and let a hat mark what float32 computes. A decision value is
Σ c·K + b. Write T = Σ |c| and W = Σ |c|·|K̂|, and let L be the length of the longest vector.

1. The argument. Each kernel's argument t comes from one matrix product, as a sum of products p_i: one for each of the
   k features of x that are not 0, and two more. Whatever the order of the additions, and with both factors rounded
   first, |t̂ − t| ≤ (k + 4)·u·Σ |p_i| to first order. We take k + 10.
2. The kernel. Each subclass of `Float32Pass` carries that error through its kernel, and bounds Σ |c|·|K̂ − K|.
3. The sum. Rounding the coefficients, multiplying, and adding n terms costs at most (n + 2)·u·W. We take n + 16, which
   leaves room for the few units in the last place by which NumPy's `exp` may be off.
4. Underflow. A kernel value that is clamped or underflows is off by less than 10^−25, which costs T·10^−25. Products
   that underflow in the sum are off by less than 10^−30 together.
5. One per cent more covers the terms of second order in u, and the rounding of W itself.

The intercept b is added in float64. A pair whose value is further from 0 than the bound has the right sign, and
`Votes.settled` says whether the other pairs could change the winner.
"""

from abc import ABC, abstractmethod
from typing import Generic, NamedTuple, TypeVar, cast

import numpy as np

from ovoparse.model.expansion import Expansion
from ovoparse.model.kernels import Kernel, Polynomial, Rbf
from ovoparse.model.kernels.base import power
from ovoparse.model.matrix import Floats, Integers, Matrix, to_dense
from ovoparse.model.packed_vectors import PackedVectors
from ovoparse.model.votes import UNSETTLED, Votes

_UNIT_ROUNDOFF = 2.0**-24
_SPARE_TERMS_IN_ARGUMENT = 10
_SPARE_TERMS_IN_SUM = 16
_KERNEL_UNDERFLOW = 1e-25
_SUM_UNDERFLOW = 1e-30
_SAFETY_FACTOR = 1.01
_LEAST_EXPONENT = -60
"""Lower ones would give subnormal numbers, which slow the next product a hundredfold."""
_SAFE_SCALES = (1e-15, 1e15)
"""Further from 1, the factors in step 1 would underflow, which the bound does not count."""

KnownKernel = TypeVar("KnownKernel", Rbf, Polynomial)


class _Examples(NamedTuple):
    rows: Floats
    square_lengths: Floats
    relative_error: Floats
    """Of step 1, for each row: (k + 10)·u."""


class Float32Pass(ABC, Generic[KnownKernel]):
    """Its arrays of kernel values and coefficients are float32, whatever their annotations say."""

    def __init__(self, kernel: KnownKernel, packed: PackedVectors, expansion: Expansion, intercepts: Floats) -> None:
        self._kernel: KnownKernel = kernel
        self._packed = packed
        self._intercepts = intercepts
        (side,) = packed.sides
        self._longest = float(np.sqrt(side.norms.max()))
        with np.errstate(all="ignore"):
            self._vectors = _extended(to_dense(side.matrix), 1, 1, self._last_column(side.norms))
            coefficients = cast(Floats, expansion.coefficients.astype(np.float32))
            self._signed_sum = expansion.with_coefficients(coefficients)
            self._absolute_sum = expansion.with_coefficients(abs(coefficients))
            self._total = self._absolute_sum.coefficient_sums()

    def winners(self, block: Matrix, votes: Votes) -> Integers:
        """Each row's class, or UNSETTLED."""
        with np.errstate(all="ignore"):
            values, bound = self._values_and_bound(block)
            slack = np.where(np.isfinite(values), bound, np.inf)
            winners, is_sure = votes.settled(values, slack)
        return np.where(is_sure, winners, UNSETTLED)

    def _values_and_bound(self, block: Matrix) -> tuple[Floats, Floats]:
        examples = self._examples(block)
        kernel_values = self._kernel_values(examples)
        decisions = self._signed_sum(kernel_values) + self._intercepts
        weighted = self._absolute_sum(self._magnitudes(kernel_values)).astype(np.float64)

        bound = self._kernel_error(examples, weighted)
        bound += weighted * ((self._signed_sum.longest_sum + _SPARE_TERMS_IN_SUM) * _UNIT_ROUNDOFF)
        bound += self._total * _KERNEL_UNDERFLOW + _SUM_UNDERFLOW
        return decisions, _SAFETY_FACTOR * bound

    def _examples(self, block: Matrix) -> _Examples:
        operands = self._packed.against(block, with_unused=self._kernel.sees_unused, dense=True)
        examples, _ = operands.slabs[0]
        rows = to_dense(examples.matrix)
        square_lengths, _ = operands.norms
        # Adding a product with 0 is exact, so only the other terms round.
        terms = np.count_nonzero(rows, axis=1) + _SPARE_TERMS_IN_ARGUMENT
        return _Examples(rows, square_lengths, relative_error=terms * _UNIT_ROUNDOFF)

    @abstractmethod
    def _last_column(self, square_lengths: Floats) -> Floats | float:
        """Each vector s is extended to (s, 1, this), so that one product gives the whole argument."""

    @abstractmethod
    def _kernel_values(self, examples: _Examples) -> Floats: ...

    @abstractmethod
    def _magnitudes(self, kernel_values: Floats) -> Floats:
        """|K̂|. The given values may be overwritten."""

    @abstractmethod
    def _kernel_error(self, examples: _Examples, weighted: Floats) -> Floats:
        """Step 2, for each row and pair. `weighted` is W."""


class _RbfPass(Float32Pass[Rbf]):
    """t = −gamma·‖x−s‖² is the product of (2·gamma·x, −gamma·‖x‖², −gamma) and (s, 1, ‖s‖²)."""

    def _last_column(self, square_lengths: Floats) -> Floats:
        return square_lengths

    def _kernel_values(self, examples: _Examples) -> Floats:
        gamma = self._kernel.gamma
        exponents = _extended(examples.rows, 2 * gamma, -gamma * examples.square_lengths, -gamma) @ self._vectors.T
        # The first test spares a pass over the block. Both are negated, so that NaN hides nothing.
        may_be_too_low = not self._reach(examples).max() < -_LEAST_EXPONENT
        if may_be_too_low and not exponents.min() > _LEAST_EXPONENT:
            exponents[exponents < _LEAST_EXPONENT] = _LEAST_EXPONENT
        return np.exp(exponents, out=exponents)

    def _magnitudes(self, kernel_values: Floats) -> Floats:
        return kernel_values

    def _reach(self, examples: _Examples) -> Floats:
        """By Cauchy-Schwarz, Σ |p_i| ≤ gamma·(2·‖x‖·‖s‖ + ‖x‖² + ‖s‖²) ≤ gamma·(‖x‖ + L)²."""
        return self._kernel.gamma * (np.sqrt(examples.square_lengths) + self._longest) ** 2

    def _kernel_error(self, examples: _Examples, weighted: Floats) -> Floats:
        """If |t̂ − t| ≤ D then |K̂ − K| ≤ K̂·(e^D − 1), so the sum is at most W·(e^D − 1)."""
        drift = examples.relative_error * self._reach(examples)
        return np.asarray(weighted * np.expm1(drift)[:, None])


class _PolynomialPass(Float32Pass[Polynomial]):
    """t = gamma·x·s + coef0 is the product of (gamma·x, coef0, 0) and (s, 1, 0)."""

    def _last_column(self, square_lengths: Floats) -> float:
        return 0

    def _kernel_values(self, examples: _Examples) -> Floats:
        kernel = self._kernel
        bases = _extended(examples.rows, kernel.gamma, kernel.coef0, 0) @ self._vectors.T
        return power(bases, kernel.degree)

    def _magnitudes(self, kernel_values: Floats) -> Floats:
        return np.abs(kernel_values, out=kernel_values)

    def _kernel_error(self, examples: _Examples, weighted: Floats) -> Floats:
        """By Cauchy-Schwarz, Σ |p_i| ≤ |gamma|·‖x‖·L + |coef0|, which gives a D with |t̂ − t| ≤ D.

        For the degree d, |t̂^d − t^d| ≤ (|t̂| + D)^d − |t̂|^d, a polynomial in |t̂| with no negative coefficient. With
        m = (W/T)^(1/d), Hölder's inequality gives Σ |c|·|t̂|^j ≤ T·m^j for each j ≤ d. So the sum is at most
        T·((m + D)^d − m^d). The multiplications that make the power add less than d·u·W.
        """
        kernel, total = self._kernel, self._total
        reach = abs(kernel.gamma) * np.sqrt(examples.square_lengths) * self._longest + abs(kernel.coef0)
        drift = (examples.relative_error * reach)[:, None]
        # A pair may have no coefficient but 0, and the degree may be 0.
        typical = (weighted / np.maximum(total, 1e-300)) ** (1 / max(kernel.degree, 1))
        from_argument = total * ((typical + drift) ** kernel.degree - typical**kernel.degree)
        from_power = weighted * kernel.degree * _UNIT_ROUNDOFF
        return np.asarray(from_argument + from_power)


AnyFloat32Pass = _RbfPass | _PolynomialPass


def float32_pass(
    kernel: Kernel, packed: PackedVectors, expansion: Expansion, intercepts: Floats
) -> AnyFloat32Pass | None:
    """None if there is no bound for this model."""
    first, *others = packed.sides
    if others or not len(first.matrix):
        return None
    # By the exact class, since a subclass may compute something else.
    if type(kernel) is Rbf and _is_safe(kernel.gamma, first.norms.max()):
        return _RbfPass(kernel, packed, expansion, intercepts)
    if type(kernel) is Polynomial and _is_safe(kernel.gamma, first.norms.max()):
        return _PolynomialPass(kernel, packed, expansion, intercepts)
    return None


def _is_safe(*scales: float) -> bool:
    least, greatest = _SAFE_SCALES
    return all(least < abs(scale) < greatest for scale in scales)


def _extended(rows: Floats, factor: float, next_to_last: Floats | float, last: Floats | float) -> Floats:
    """factor·rows in float32, with two more columns."""
    extended = np.empty((len(rows), rows.shape[1] + 2), np.float32)
    np.multiply(rows, factor, out=extended[:, :-2], casting="same_kind")
    extended[:, -2] = next_to_last
    extended[:, -1] = last
    return extended
