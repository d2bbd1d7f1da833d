"""The kernels that a grammar can name, and that add up a term for each feature in place of a matrix product."""

from dataclasses import dataclass

import numpy as np

from ovoparse.model.kernels.base import Kernel
from ovoparse.model.kernels.parameters import POSITIVE, Width, parameter
from ovoparse.model.matrix import Floats
from ovoparse.model.operands import Operands


@dataclass(frozen=True)
class _Termwise(Kernel):
    """The term of a feature that is 0 on both sides is 0."""

    depends_on_width = False
    allows_renumbering = True
    goes_by_feature = True


@dataclass(frozen=True)
class Laplacian(_Termwise):
    gamma: float = parameter(title="gamma", bounds=POSITIVE)

    kind = "laplacian"
    rule = "laplacian"
    width = Width(factor=1, power=1)
    is_mercer = True
    is_radial = True

    def __call__(self, operands: Operands) -> Floats:
        return np.exp(-self.gamma * operands.sum_of(np.abs))

    @property
    def formula(self) -> str:
        return f"exp(−{self.gamma:g}·Σ |x_j−s_j|)"


@dataclass(frozen=True)
class ChiSquared(_Termwise):
    """It is meant for histograms, and is positive semi-definite only where no feature is negative."""

    gamma: float = parameter(title="gamma", bounds=POSITIVE)

    kind = "chi_squared"
    rule = "chi_squared"

    def __call__(self, operands: Operands) -> Floats:
        return np.exp(-self.gamma * operands.sum_of_pairs(self._term))

    @staticmethod
    def _term(x: Floats, s: Floats) -> Floats:
        sums = x + s
        # OpenCV and scikit-learn leave out a term that would divide by 0, and so does a division by infinity.
        sums[sums == 0] = np.inf
        terms = x - s
        terms *= terms
        terms /= sums
        return terms

    @property
    def formula(self) -> str:
        return f"exp(−{self.gamma:g}·Σ (x_j−s_j)²/(x_j+s_j))"


@dataclass(frozen=True)
class Intersection(_Termwise):
    """The overlap of two histograms."""

    kind = "intersection"
    rule = "intersection"

    def __call__(self, operands: Operands) -> Floats:
        return operands.sum_of_pairs(np.minimum)

    @property
    def formula(self) -> str:
        return "Σ min(x_j, s_j)"
