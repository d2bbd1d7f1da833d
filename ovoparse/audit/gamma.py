"""Finds the gamma that a model's own margins prove, for a file that leaves it out or has it wrong."""

import math

import numpy as np

from ovoparse.audit import golden_section, margins, sampling
from ovoparse.audit.kernel_argument import arguments_between, has_one_argument
from ovoparse.audit.margins import Margins, Members
from ovoparse.model import Model
from ovoparse.model.kernels import Kernel
from ovoparse.model.matrix import Floats

LEAST_SPARE = 3
"""A searched number can put one or two vectors on their margin by chance, so a proof needs three."""

_LARGE_FROM = 1000
"""With more vectors the sample is smaller, since each gamma costs a kernel value for each of them."""
_MOST_VALUES_TO_EVALUATE = 50_000
"""A kernel without one argument is evaluated anew for each gamma, which only a small model has time for."""
_LOG_GRID = (-9, 7, 49)
"""The first, last and number of the values of ln(gamma·typical argument) to try: from a flat kernel to a spike."""
_LEAST_FREE = 3
_COST_FLOOR = 1e-4
"""Added to each miss, so that one vector exactly on its margin cannot outweigh the rest in a mean of logarithms."""
_AS_GOOD = 0.05
"""A rounded gamma is as good as the best, if its misses are no more than about this share larger."""
_MOST_DIGITS = 8
_HUGE = 1e300


def gamma_of(kernel: Kernel) -> float:
    return kernel.parameter_values["gamma"]


def finite(misses: Floats) -> Floats:
    """Sizes of misses, with a huge one where the kernel overflowed, so that they can be ranked."""
    return np.nan_to_num(misses, nan=_HUGE, posinf=_HUGE)


class GammaSearch:
    """The margins of a sample as a function of gamma, for a model whose kernel has a tunable one."""

    def __init__(self, model: Model, members: Members) -> None:
        size = margins.FEW_VECTORS if len(model.vectors) > _LARGE_FROM else sampling.SAMPLE
        self._model = model
        self._members = sampling.sample(model, members, size)
        self._vectors, self._rows = np.unique(self._members.vector, return_inverse=True)
        self._arguments = arguments_between(model, self._vectors) if has_one_argument(model.kernel) else None

    def margins_at(self, gamma: float) -> Margins:
        kernel = self._model.kernel.with_parameters(gamma=gamma)
        if self._arguments is None:
            kernel_values = margins.gram(self._model, kernel, self._vectors)
        else:
            kernel_values = kernel.of_argument(self._arguments)
        return margins.margins_from(self._model, self._members, kernel_values, self._rows)

    def proven(self) -> float | None:
        """The gamma that puts the free vectors on their margin, if there is one."""
        if self._arguments is not None:
            typical_argument = float(np.median(abs(self._arguments))) or 1.0
        elif math.prod(self._model.vectors.shape) <= _MOST_VALUES_TO_EVALUATE:
            typical_argument = 1.0
        else:
            return None
        # Gamma is a scale, so the search is over its logarithm.
        grid = np.linspace(*_LOG_GRID) - math.log(typical_argument)
        best = golden_section.minimize(lambda log: self._cost(math.exp(log)), grid.tolist(), nb_dips=3, nb_steps=26)
        gamma = math.exp(best)
        return self._rounded(gamma) if self._is_proven(gamma) else None

    def _is_proven(self, gamma: float) -> bool:
        return self.margins_at(gamma).proves(spare=LEAST_SPARE)

    def _cost(self, gamma: float) -> float:
        measured = self.margins_at(gamma)
        # Too few free vectors cannot steer the search, so all are drawn to the margin then.
        has_enough_free = np.count_nonzero(measured.members.free) >= _LEAST_FREE
        misses = measured.violation if has_enough_free else abs(measured.miss)
        return float(np.log(finite(misses) + _COST_FLOOR).mean())

    def _rounded(self, gamma: float) -> float:
        """With the fewest digits that do as well, since people train with round values."""
        least_cost = self._cost(gamma)
        for digits in range(1, _MOST_DIGITS):
            rounded = float(f"{gamma:.{digits}g}")
            if self._cost(rounded) <= least_cost + _AS_GOOD and self._is_proven(rounded):
                return rounded
        return float(f"{gamma:.{_MOST_DIGITS}g}")
