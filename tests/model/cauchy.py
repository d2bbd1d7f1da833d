"""All that a new kernel needs. Importing this changes the vocabulary, so only a process of its own does."""

from dataclasses import dataclass

from ovoparse.model.kernels import Kernel
from ovoparse.model.kernels.parameters import POSITIVE, parameter


@dataclass(frozen=True)
class Cauchy(Kernel):
    gamma: float = parameter(title="gamma", bounds=POSITIVE)

    kind = "cauchy"
    rule = "cauchy"

    def __call__(self, operands):
        return 1 / (1 - operands.exponent(self.gamma))

    @property
    def formula(self):
        return f"1 / (1 + {self.gamma:g}·‖x−s‖²)"
