"""With many classes, finds the one that beats all others without the values of all pairs. It would win the vote."""

import numpy as np

from ovoparse.model.expansion import Expansion
from ovoparse.model.matrix import Floats, Integers
from ovoparse.model.near_zero import NEAR_ZERO
from ovoparse.model.pairs import pair_number
from ovoparse.model.votes import UNSETTLED

_ROUNDS = 8


class CondorcetSearch:
    def __init__(self, expansion: Expansion, intercepts: Floats) -> None:
        sizes, coefficients = expansion.class_sizes, expansion.coefficients
        self._intercepts, self._edges = intercepts, np.cumsum([0, *sizes])
        self._filled = np.flatnonzero(sizes)
        self._against = np.zeros((len(sizes), coefficients.shape[1]))
        """Row c has each vector's coefficient against class c."""
        for own in self._filled:
            vectors = slice(*self._edges[own : own + 2])
            self._against[:own, vectors] = coefficients[:own, vectors]
            self._against[own + 1 :, vectors] = coefficients[own:, vectors]

    def __call__(self, values: Floats) -> Integers:
        """From the kernel's values: each row's candidate gives way to the class that beats it by the most."""
        winner, rows = np.full(len(values), UNSETTLED), np.arange(len(values))
        if not values.size:
            return winner
        candidates = np.searchsorted(self._edges, values.argmax(axis=1), "right") - 1
        for _ in range(_ROUNDS):
            with np.errstate(all="ignore"):
                leads = self._leads(values[rows], candidates)
            finite = np.isfinite(leads).all(axis=1)
            leads[np.arange(len(rows)), candidates] = np.inf
            closest, lead = leads.argmin(axis=1), leads.min(axis=1)
            won, lost = finite & (lead > NEAR_ZERO), finite & (lead < -NEAR_ZERO)
            winner[rows[won]] = candidates[won]
            rows, candidates = rows[lost], closest[lost]
            if not len(rows):
                break
        return winner

    def _leads(self, values: Floats, candidates: Integers) -> Floats:
        """The decision value of each row's candidate against every class, with the sign that favours it."""
        count = len(self._against)
        leads, others, own = np.zeros((len(values), count)), np.arange(count), candidates[:, None]
        leads[:, self._filled] = np.add.reduceat(values * self._against[candidates], self._edges[self._filled], axis=1)
        for candidate in np.unique(candidates):
            rows, vectors = np.flatnonzero(candidates == candidate), slice(*self._edges[candidate : candidate + 2])
            leads[rows] += values[rows, vectors] @ self._against[:, vectors].T
        leads += self._intercepts.take(
            pair_number(np.minimum(own, others), np.maximum(own, others), count), mode="clip"
        )
        return np.where(own < others, leads, -leads)
