"""All that a new kernel needs. Importing this changes the vocabulary, so only a process of its own does."""

from dataclasses import dataclass

import numpy as np

from ovoparse.model.kernels import Kernel
from ovoparse.model.kernels.parameters import POSITIVE, parameter


@dataclass(frozen=True)
class Laplacian(Kernel):
    gamma: float = parameter(title="gamma", bounds=POSITIVE)

    kind = "laplacian"
    rule = "laplacian"

    def __call__(self, operands):
        return np.exp(-self.gamma * operands.sum_of(np.abs))

    @property
    def formula(self):
        return f"exp(−{self.gamma:g}·Σ|x−s|)"
