"""From kernel values to decision values, and from those to classes and probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from ovoparse.model.matrix import Floats, Integers
from ovoparse.model.operands import Array
from ovoparse.model.pairs import pair_count as pair_count
from ovoparse.model.pairs import pair_number as pair_number

UNSETTLED = -1
"""Stands for the class of a row that a short cut leaves to the full vote."""
_LEAST_PROBABILITY = 1e-7


class Expansion:
    """Sums kernel values with their dual coefficients.

    With three or more classes, in the pair i < j class i's vectors use row j−1, and class j's use row i.
    """

    def __init__(self, coefficients: Array, class_sizes: Sequence[int]) -> None:
        self.coefficients, self.class_sizes = coefficients, class_sizes
        self.is_pairwise = len(class_sizes) > 2
        self.longest_sum = max(class_sizes) if self.is_pairwise else coefficients.shape[1]

    @cached_property
    def _classes(self) -> list[tuple[slice, Array]]:
        edges = np.cumsum([0, *self.class_sizes]).tolist()
        return [(slice(a, b), np.ascontiguousarray(self.coefficients[:, a:b].T)) for a, b in pairwise(edges)]

    @cached_property
    def _halves(self) -> tuple[Integers, Integers]:
        count = len(self.class_sizes)
        low, high = np.triu_indices(count, 1)
        return low * (count - 1) + high - 1, high * (count - 1) + low

    def with_coefficients(self, coefficients: Array) -> "Expansion":
        return Expansion(coefficients, self.class_sizes)

    def __call__(self, values: Any) -> Array:
        if not self.is_pairwise:
            return np.asarray(values @ self.coefficients.T)
        # Class by class, since a matrix of vectors × pairs is too large at a thousand classes.
        sums = np.concatenate([values[:, own] @ weights for own, weights in self._classes], axis=1)
        total: Array = sums.take(self._halves[0], axis=1)
        total += sums.take(self._halves[1], axis=1)
        return total


class Votes:
    """Above 0 votes for the pair's first class and below 0 for its second, which gets 0 unless `zero_is_first`."""

    def __init__(self, nb_classes: int, *, zero_is_first: bool = False) -> None:
        self._count = nb_classes
        self._favours_first = np.greater_equal if zero_is_first else np.greater
        self._low, self._high = np.triu_indices(nb_classes, 1)
        self._swing = None
        if nb_classes <= 40:
            classes = np.arange(nb_classes)
            self._swing = (self._low[:, None] == classes).astype(np.float32) - (self._high[:, None] == classes)

    def __call__(self, first_wins: Array) -> Array:
        count = self._count
        if self._swing is not None:
            return np.asarray(first_wins.astype(np.float32) @ self._swing + np.arange(count, dtype=np.float32))
        table = np.zeros((len(first_wins), count, count), np.uint8)
        table[:, np.triu(np.ones((count, count), np.bool_), 1)] = first_wins
        return np.asarray(table.sum(axis=2, dtype=np.int32) - table.sum(axis=1, dtype=np.int32) + np.arange(count))

    def winners(self, values: Array) -> Integers:
        """The class with the most votes, the lowest on a tie."""
        return np.asarray(self(self._favours_first(values, 0)).argmax(axis=1))

    def settled(self, values: Array, slack: Array) -> tuple[Integers, Array]:
        """Each row's winner, and whether it wins however the pairs within `slack` of 0 turn out."""
        wins, unsure = values > 0, ~(abs(values) > slack)
        winner = self.winners(values)
        sure = ~np.asarray(unsure.any(axis=1))
        if len(rows := np.flatnonzero(~sure)):
            # An open pair gives its vote to each of its classes in one of these two counts.
            both = self(wins[rows] & ~unsure[rows]) + self(wins[rows] | unsure[rows])
            open_pairs, own = self._open(unsure[rows]), (np.arange(len(rows)), winner[rows])
            least, most = (both - open_pairs)[own], both + open_pairs
            most[own] = -1
            sure[rows] = most.max(axis=1) < least
        return winner, sure

    def _open(self, unsure: Array) -> Array:
        rows, pairs = np.nonzero(unsure)
        cells = np.concatenate([rows * self._count + self._low[pairs], rows * self._count + self._high[pairs]])
        return np.bincount(cells, minlength=len(unsure) * self._count).reshape(-1, self._count)


@dataclass(frozen=True, eq=False)
class Platt:
    """For each pair, the probability of its first class is 1 / (1 + exp(a·value + b))."""

    a: Floats
    b: Floats

    def __call__(self, values: Floats, nb_classes: int) -> Floats:
        first = np.clip(_logistic(-(values * self.a + self.b)), _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        return np.hstack([first, 1 - first]) if nb_classes == 2 else _couple(first, nb_classes)


@dataclass(frozen=True)
class Logistic:
    """The logistic function of each class's score, scaled to sum to 1."""

    def __call__(self, values: Floats, nb_classes: int) -> Floats:
        if nb_classes == 2:
            return np.hstack([_logistic(values), _logistic(-values)])
        logs = -np.logaddexp(0, -values)
        shares: Floats = np.exp(logs - logs.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        return shares


@dataclass(frozen=True, eq=False)
class Density:
    """A one-class model's deciles of the decision value."""

    marks: Floats

    def __call__(self, values: Floats, nb_classes: int) -> Floats:
        place = (values < self.marks).argmax(axis=1, keepdims=True) / len(self.marks)
        normal = np.where(values < self.marks[0], 0.001, np.where(values >= self.marks[-1], 0.999, place))
        return np.hstack([normal, 1 - normal])


Probability = Platt | Logistic | Density


def _logistic(values: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -values))


def _couple(first: Floats, count: int) -> Floats:
    """Wu, Lin and Weng's second method, with LIBSVM's loose stop, so that the digits are LIBSVM's."""
    low, high = np.triu_indices(count, 1)
    beats = np.zeros((len(first), count, count))
    beats[:, low, high], beats[:, high, low] = first, 1 - first
    matrix = -beats * beats.transpose(0, 2, 1)
    matrix[:, np.arange(count), np.arange(count)] = (beats**2).sum(axis=1)
    result, rows = np.full((len(first), count), 1 / count), np.arange(len(first))
    for _ in range(max(100, count)):
        shares = result[rows]
        pull = np.einsum("rij,rj->ri", matrix, shares)
        level = (shares * pull).sum(axis=1)
        going = abs(pull - level[:, None]).max(axis=1) >= 0.005 / count
        rows, matrix, shares, pull, level = (rows[going], matrix[going], shares[going], pull[going], level[going])
        if not len(rows):
            break
        for t in range(count):
            step = (level - pull[:, t]) / matrix[:, t, t]
            level = (level + step * (step * matrix[:, t, t] + 2 * pull[:, t])) / (1 + step) ** 2
            shares[:, t] += step
            pull = (pull + step[:, None] * matrix[:, t]) / (1 + step[:, None])
            shares /= 1 + step[:, None]
        result[rows] = shares
    return result
