"""Finds the gamma that a model's own margins prove, for a file that leaves it out or has it wrong."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ovoparse.audit import margins
from ovoparse.audit.margins import Margins, Members
from ovoparse.audit.search import least, shortest
from ovoparse.model import Model
from ovoparse.model.kernels import Anova, Polynomial, Rbf, Sigmoid
from ovoparse.model.matrix import Floats
from ovoparse.model.operands import Operands

Tunable = Rbf | Polynomial | Sigmoid | Anova


class _Recorded(Operands):
    """Operands whose product is known already, so that each gamma costs no matrix product."""

    def __init__(self, values: Floats) -> None:
        self.__dict__["values"] = values

    def dot(self, factor: float = 1.0) -> Any:
        return factor * self.__dict__["values"]

    def exponent(self, gamma: float) -> Any:
        return self.dot(gamma)


class _Base(Rbf):
    """−‖x−s‖², with the precision that a kernel of this gamma needs."""

    def __call__(self, operands: Operands) -> Any:
        return operands.exponent(self.gamma) / self.gamma


def base_values(model: Model, vectors: Any) -> Floats:
    """What the kernel is a function of, between some vectors and all: x·s, or −‖x−s‖²."""
    return margins.gram(model, _Base(model.kernel.gamma) if isinstance(model.kernel, Rbf) else Polynomial(1), vectors)


def from_base(kernel: Any, values: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.asarray(kernel(_Recorded(values)))


class GammaSearch:
    def __init__(self, model: Model, kernel: Tunable, members: Members) -> None:
        self._model, self._kernel = model, kernel
        self._members = margins.sample(model, members, 32 if len(model.vectors) > 1000 else margins.SAMPLE)
        self._vectors, self._rows = np.unique(self._members.vector, return_inverse=True)
        self._base = None if isinstance(kernel, Anova) else base_values(model, self._vectors)

    def at(self, gamma: float) -> Margins:
        kernel = replace(self._kernel, gamma=gamma)
        values = (
            margins.gram(self._model, kernel, self._vectors) if self._base is None else from_base(kernel, self._base)
        )
        return margins.margins_from(self._model, self._members, values, self._rows)

    def _cost(self, gamma: float) -> float:
        found = self.at(gamma)
        off = np.where(found.members.free, abs(found.miss), np.maximum(found.members.side * found.miss, 0))
        if np.count_nonzero(found.members.free) < 3:
            off = abs(found.miss)
        return float(np.log(np.nan_to_num(off, nan=1e300, posinf=1e300) + 1e-4).mean())

    def proven(self) -> float | None:
        typical = 1.0 if self._base is None else float(np.median(abs(self._base))) or 1.0
        if self._base is None and self._model.vectors.shape[1] * len(self._model.vectors) > 50_000:
            return None
        grid = (np.linspace(-9, 7, 49) - math.log(typical)).tolist()
        gamma = math.exp(least(lambda log: self._cost(math.exp(log)), grid, tries=3, steps=26))
        if not self.at(gamma).proves(3):
            return None
        best = self._cost(gamma)
        return shortest(gamma, lambda rounded: self._cost(rounded) <= best + 0.05 and self.at(rounded).proves(3))
