"""With many classes, finds the one that beats all others without the values of all pairs. It would win the vote."""

import numpy as np

from ovoparse.model.expansion import Expansion
from ovoparse.model.matrix import Floats, Integers
from ovoparse.model.near_zero import NEAR_ZERO
from ovoparse.model.pairs import class_edges, class_slices, pair_between
from ovoparse.model.votes import UNSETTLED

_ROUNDS = 8
"""Where no class is unbeaten the search goes in a circle, so it must give up."""


class CondorcetSearch:
    def __init__(self, expansion: Expansion, intercepts: Floats) -> None:
        sizes, coefficients = expansion.class_sizes, expansion.coefficients
        self._intercepts = intercepts
        self._edges = np.array(class_edges(sizes))
        self._vectors_of = class_slices(sizes)
        self._classes_with_vectors = np.flatnonzero(sizes)
        # Row c has each vector's coefficient against class c, which is 0 for the vectors of c itself.
        self._against = np.zeros((len(sizes), coefficients.shape[1]))
        for own, vectors in enumerate(self._vectors_of):
            self._against[:own, vectors] = coefficients[:own, vectors]
            self._against[own + 1 :, vectors] = coefficients[own:, vectors]

    def winners(self, kernel_values: Floats) -> Integers:
        """Each row's class, or UNSETTLED. A candidate gives way to the class that beats it by the most."""
        winners = np.full(len(kernel_values), UNSETTLED)
        if not kernel_values.size:
            return winners
        rows = np.arange(len(kernel_values))
        # The class of the most similar vector is a good first guess.
        candidates = np.searchsorted(self._edges, kernel_values.argmax(axis=1), "right") - 1
        for _ in range(_ROUNDS):
            with np.errstate(all="ignore"):
                leads = self._leads(kernel_values[rows], candidates)
            is_finite = np.isfinite(leads).all(axis=1)
            # A class is no rival of itself.
            leads[np.arange(len(rows)), candidates] = np.inf
            rivals, least_lead = leads.argmin(axis=1), leads.min(axis=1)
            # A row that overflows, or whose lead is next to 0, is left to the full vote.
            has_won = is_finite & (least_lead > NEAR_ZERO)
            has_lost = is_finite & (least_lead < -NEAR_ZERO)
            winners[rows[has_won]] = candidates[has_won]
            rows, candidates = rows[has_lost], rivals[has_lost]
            if not len(rows):
                break
        return winners

    def _leads(self, kernel_values: Floats, candidates: Integers) -> Floats:
        """The decision value of each row's candidate against every class, with the sign that favours it."""
        nb_classes = len(self._against)
        leads = np.zeros((len(kernel_values), nb_classes))

        # One half of each pair's sum is over the other class's vectors. `reduceat` cannot give an empty sum.
        others = self._classes_with_vectors
        terms = kernel_values * self._against[candidates]
        leads[:, others] = np.add.reduceat(terms, self._edges[others], axis=1)

        # The other half is over the candidate's own vectors.
        for candidate in np.unique(candidates):
            rows = np.flatnonzero(candidates == candidate)
            vectors = self._vectors_of[candidate]
            leads[rows] += kernel_values[rows, vectors] @ self._against[:, vectors].T

        own, opponents = candidates[:, None], np.arange(nb_classes)
        # A class has no pair with itself. Clipping gives that cell some intercept, and the caller overwrites it.
        leads += self._intercepts.take(pair_between(own, opponents, nb_classes), mode="clip")
        return np.where(own < opponents, leads, -leads)
