"""mySVM's own kernels, which are sums or products of a term for each feature."""

from dataclasses import dataclass

import numpy as np

from ovoparse.model.kernels.base import Kernel, Tool, power
from ovoparse.model.kernels.parameters import C_COUNT, POSITIVE, PROPER_FRACTION, degree_parameter, parameter
from ovoparse.model.matrix import Floats, Integers
from ovoparse.model.operands import Operands


@dataclass(frozen=True)
class Anova(Kernel):
    gamma: float = parameter(title="gamma", bounds=POSITIVE)
    degree: int = degree_parameter()

    kind = "anova"
    tools = frozenset({Tool.MYSVM})
    goes_by_feature = True

    def __call__(self, operands: Operands) -> Floats:
        return power(operands.sum_of(self._term), self.degree)

    def _term(self, difference: Floats) -> Floats:
        return np.exp(-self.gamma * difference * difference)

    @property
    def formula(self) -> str:
        return f"(Σ exp(−{self.gamma:g}·(x_j−s_j)²))^{self.degree}"


@dataclass(frozen=True)
class Exponential(Kernel):
    decay: float = parameter(title="the decay")

    kind = "exponential"
    tools = frozenset({Tool.MYSVM})
    sees_unused = False
    depends_on_width = False

    def __call__(self, operands: Operands) -> Floats:
        return operands.weighted(self.column_factors)

    @property
    def formula(self) -> str:
        return f"Σ {self.decay:g}^(j−1)·x_j·s_j"

    @property
    def is_bilinear(self) -> bool:
        return True

    def column_factors(self, columns: Integers) -> Floats:
        return self.decay ** columns.astype(np.float64)


@dataclass(frozen=True)
class Fourier(Kernel):
    order: int = parameter(title="the order", bounds=C_COUNT, is_whole=True)

    kind = "fourier"
    tools = frozenset({Tool.MYSVM})

    def __call__(self, operands: Operands) -> Floats:
        return operands.product_of(self._term)

    def _term(self, difference: Floats) -> Floats:
        # At 0 mySVM takes the order itself, not the limit 2·order + 1, and its models were trained so.
        terms = np.full(difference.shape, float(self.order))
        np.divide(np.sin((self.order + 0.5) * difference), np.sin(difference / 2), out=terms, where=difference != 0)
        return terms

    @property
    def formula(self) -> str:
        return f"Π sin({self.order + 0.5:g}·(x_j−s_j)) / sin((x_j−s_j)/2)"


@dataclass(frozen=True)
class RegularizedFourier(Kernel):
    q: float = parameter(title="q", bounds=PROPER_FRACTION)

    kind = "reg_fourier"
    tools = frozenset({Tool.MYSVM})

    def __call__(self, operands: Operands) -> Floats:
        return operands.product_of(self._term)

    def _term(self, difference: Floats) -> Floats:
        q = self.q
        return (1 - q * q) / (2 * (1 - 2 * q * np.cos(np.pi * difference) + q * q))

    @property
    def formula(self) -> str:
        return f"Π (1−q²) / (2·(1 − 2q·cos(π(x_j−s_j)) + q²)), q = {self.q:g}"


@dataclass(frozen=True)
class Zero(Kernel):
    kind = "zero"
    tools = frozenset({Tool.MYSVM})
    sees_unused = False
    depends_on_width = False

    def __call__(self, operands: Operands) -> Floats:
        return np.zeros(operands.shape)

    @property
    def formula(self) -> str:
        return "0"

    @property
    def is_bilinear(self) -> bool:
        return True

    def column_factors(self, columns: Integers) -> Floats:
        return np.zeros(len(columns))
