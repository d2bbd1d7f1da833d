"""The kernels that a grammar can name, and that most tools share."""

from dataclasses import dataclass

import numpy as np

from ovoparse.model.kernels.base import Argument, Kernel, Tool, power
from ovoparse.model.kernels.parameters import (
    C_COUNT,
    POSITIVE,
    Width,
    constant_parameter,
    degree_parameter,
    factor_parameter,
    parameter,
)
from ovoparse.model.matrix import Floats, Integers
from ovoparse.model.operands import Operands

_KERNEL_MACHINES = frozenset({Tool.LIBSVM, Tool.SVMLIGHT, Tool.MYSVM, Tool.SKLEARN})


@dataclass(frozen=True)
class Linear(Kernel):
    kind = "linear"
    rule = "linear"
    tools = frozenset(Tool)
    type_number = 0
    sklearn_name = "linear"
    argument = Argument.PRODUCT
    sees_unused = False
    depends_on_width = False
    allows_renumbering = True
    is_mercer = True
    is_exact_on_integers = True

    def __call__(self, operands: Operands) -> Floats:
        return operands.dot()

    @property
    def formula(self) -> str:
        return "x·s"

    @property
    def is_bilinear(self) -> bool:
        return True

    def column_factors(self, columns: Integers) -> Floats:
        return np.ones(len(columns))


@dataclass(frozen=True)
class Rbf(Kernel):
    gamma: float = parameter(title="gamma", bounds=POSITIVE)

    kind = "rbf"
    rule = "rbf"
    tools = _KERNEL_MACHINES | {Tool.OVO}
    type_number = 2
    sklearn_name = "rbf"
    width = Width(factor=0.5, power=2)
    argument = Argument.DISTANCE
    depends_on_width = False
    allows_renumbering = True
    is_mercer = True
    is_radial = True

    def __call__(self, operands: Operands) -> Floats:
        values = operands.exponent(self.gamma)
        return np.exp(values, out=values)

    @property
    def formula(self) -> str:
        return f"exp(−{self.gamma:g}·‖x−s‖²)"


@dataclass(frozen=True)
class Polynomial(Kernel):
    degree: int = degree_parameter()
    gamma: float = factor_parameter()
    coef0: float = constant_parameter()

    kind = "polynomial"
    rule = "polynomial"
    tools = _KERNEL_MACHINES | {Tool.OVO}
    type_number = 1
    sklearn_name = "poly"
    argument = Argument.PRODUCT
    sees_unused = False
    depends_on_width = False
    allows_renumbering = True
    is_mercer = True
    is_exact_on_integers = True

    def __call__(self, operands: Operands) -> Floats:
        values = operands.dot(self.gamma)
        if self.coef0:
            values += self.coef0
        return power(values, self.degree)

    @property
    def formula(self) -> str:
        return f"({self.gamma:g}·x·s + {self.coef0:g})^{self.degree}"

    @property
    def is_indefinite(self) -> bool:
        return self.coef0 < 0


@dataclass(frozen=True)
class FractionalPolynomial(Kernel):
    """A polynomial whose degree is not whole, which OVO's specification allows. It shares no short cut or rewrite."""

    degree: float = parameter(title="the degree", bounds=C_COUNT)
    gamma: float = factor_parameter()
    coef0: float = constant_parameter()

    kind = "fractional_polynomial"
    sees_unused = False
    depends_on_width = False
    allows_renumbering = True

    def __call__(self, operands: Operands) -> Floats:
        bases = operands.dot(self.gamma) + self.coef0
        if (bases < 0).any():
            # The callers know a value that is no real number by this type.
            raise OverflowError(f"the kernel {self.formula} has no value on this data, where its base is below 0")
        return np.power(bases, self.degree, out=bases)

    @property
    def formula(self) -> str:
        return f"({self.gamma:g}·x·s + {self.coef0:g})^{self.degree:g}"


@dataclass(frozen=True)
class Sigmoid(Kernel):
    gamma: float = factor_parameter()
    coef0: float = constant_parameter()

    kind = "sigmoid"
    rule = "sigmoid"
    tools = _KERNEL_MACHINES
    type_number = 3
    sklearn_name = "sigmoid"
    argument = Argument.PRODUCT
    sees_unused = False
    depends_on_width = False
    allows_renumbering = True

    def __call__(self, operands: Operands) -> Floats:
        values = operands.dot(self.gamma)
        values += self.coef0
        return np.tanh(values, out=values)

    @property
    def formula(self) -> str:
        return f"tanh({self.gamma:g}·x·s + {self.coef0:g})"

    @property
    def is_indefinite(self) -> bool:
        return True


class Precomputed(Linear):
    """Vector s is the unit vector of its training row's column, so the product looks the value up."""

    kind = "precomputed"
    rule = "precomputed"
    tools = frozenset({Tool.LIBSVM, Tool.SKLEARN})
    type_number = 4
    sklearn_name = "precomputed"
    allows_renumbering = False
    is_lookup = True

    @property
    def formula(self) -> str:
        return "x[training row of s]"

    @property
    def is_bilinear(self) -> bool:
        """Its columns are no features, so weights on them would be no hyperplane."""
        return False
