"""Evaluates a kernel many times for the price of one matrix product.

Most kernels are a function of one number for each two vectors, their *argument*: x·s, or −‖x−s‖². That is computed
once, and serves for every gamma. An edit of one feature changes it by a term that is cheap to work out.
"""

from ovoparse.audit import margins
from ovoparse.model import Model
from ovoparse.model.kernels import Argument, Kernel, Polynomial, Rbf
from ovoparse.model.matrix import Floats, Integers
from ovoparse.model.operands import Operands


class _NegatedSquareDistance(Rbf):
    """−‖x−s‖², with the precision that a kernel of this gamma needs."""

    def __call__(self, operands: Operands) -> Floats:
        return operands.exponent(self.gamma) / self.gamma


def has_one_argument(kernel: Kernel) -> bool:
    """The other functions here are only for such a kernel."""
    return kernel.argument != Argument.OTHER


def arguments_between(model: Model, vectors: Integers) -> Floats:
    """The kernel's arguments between some of the vectors and all."""
    if model.kernel.argument == Argument.DISTANCE:
        gamma = model.kernel.parameter_values.get("gamma", 1.0)
        return margins.gram(model, _NegatedSquareDistance(gamma), vectors)
    return margins.gram(model, Polynomial(degree=1), vectors)


def after_edit(
    kernel: Kernel, arguments: Floats, others: Floats, *, old: Floats | float, new: Floats | float
) -> Floats:
    """The arguments with a vector whose feature goes from `old` to `new`, where the other vectors have `others`."""
    if kernel.argument == Argument.DISTANCE:
        return arguments + (others - old) ** 2 - (others - new) ** 2
    return arguments + others * (new - old)


def own_after_edit(kernel: Kernel, argument: float, *, old: float, new: float) -> float:
    """The same for the edited vector with itself, where both sides change."""
    if kernel.argument == Argument.DISTANCE:
        return 0.0
    return argument - old * old + new * new
