"""From decision values to a decision: by which rule, and with what probability of each class.

Of two classes, the positive one's probability comes first. Stored pickles name this module's classes.
"""

from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from ovoparse.model.matrix import Floats
from ovoparse.model.pairs import class_pairs

# These are LIBSVM's constants, so that the digits are LIBSVM's.
_LEAST_PROBABILITY = 1e-7
_BELOW_ALL_MARKS = 0.001
_ABOVE_ALL_MARKS = 0.999
_COUPLING_TOLERANCE = 0.005
_COUPLING_ROUNDS = 100


class DecisionRule(StrEnum):
    """How a model gets its answer from its decision values."""

    VALUE = auto()
    CONSTANT = auto()
    """It has a single class."""
    SIGN = auto()
    VOTE = auto()
    HIGHEST = auto()


@dataclass(frozen=True, eq=False)
class Platt:
    """Platt scaling: for each pair, the probability of its first class is 1 / (1 + exp(a·value + b))."""

    a: Floats
    b: Floats

    def __call__(self, values: Floats, nb_classes: int) -> Floats:
        first = _logistic(-(values * self.a + self.b))
        first = np.clip(first, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        if nb_classes == 2:
            return np.hstack([first, 1 - first])
        return couple(first, nb_classes)


@dataclass(frozen=True)
class Logistic:
    """The logistic function of each class's score, scaled to sum to 1."""

    def __call__(self, values: Floats, nb_classes: int) -> Floats:
        if nb_classes == 2:
            return np.hstack([_logistic(values), _logistic(-values)])
        # In logarithms, since very low scores would all underflow to 0.
        logs = -np.logaddexp(0, -values)
        shares: Floats = np.exp(logs - logs.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        return shares


@dataclass(frozen=True, eq=False)
class Density:
    """A one-class model's deciles of the decision value."""

    marks: Floats

    def __call__(self, values: Floats, nb_classes: int) -> Floats:
        inside = (values < self.marks).argmax(axis=1, keepdims=True) / len(self.marks)
        inside = np.where(values >= self.marks[-1], _ABOVE_ALL_MARKS, inside)
        inside = np.where(values < self.marks[0], _BELOW_ALL_MARKS, inside)
        return np.hstack([inside, 1 - inside])


Probability = Platt | Logistic | Density


def _logistic(values: Floats) -> Floats:
    """1 / (1 + exp(−v)), in a form that cannot overflow."""
    return np.exp(-np.logaddexp(0, -values))


def couple(first: Floats, nb_classes: int) -> Floats:
    """Each class's probability, from that of the first class of each pair.

    This is the second method of pairwise coupling by Wu, Lin and Weng: coordinate descent on pᵀQp, with Σ p = 1.
    At the minimum every entry of Qp equals pᵀQp. Each row stops when LIBSVM's would.
    """
    quadratic = _coupling_matrices(first, nb_classes)
    result = np.full((len(first), nb_classes), 1 / nb_classes)
    rows = np.arange(len(first))
    for _ in range(max(_COUPLING_ROUNDS, nb_classes)):
        shares = result[rows]
        gradient = np.einsum("rij,rj->ri", quadratic, shares)
        objective = (shares * gradient).sum(axis=1)
        goes_on = abs(gradient - objective[:, None]).max(axis=1) >= _COUPLING_TOLERANCE / nb_classes
        if not goes_on.any():
            break
        rows, quadratic = rows[goes_on], quadratic[goes_on]
        result[rows] = _descend(quadratic, shares[goes_on], gradient[goes_on], objective[goes_on])
    return result


def _coupling_matrices(first: Floats, nb_classes: int) -> Floats:
    """Q for each row. With r_ij the probability that i beats j, Q_ij is −r_ij·r_ji, and Q_ii is Σ r_ji²."""
    low, high = class_pairs(nb_classes)
    beats = np.zeros((len(first), nb_classes, nb_classes))
    beats[:, low, high] = first
    beats[:, high, low] = 1 - first
    quadratic = -beats * beats.transpose(0, 2, 1)
    diagonal = np.arange(nb_classes)
    quadratic[:, diagonal, diagonal] = (beats**2).sum(axis=1)
    return quadratic


def _descend(quadratic: Floats, shares: Floats, gradient: Floats, objective: Floats) -> Floats:
    """One step for each class. After each, p is scaled to sum to 1, and Qp and pᵀQp follow without a product."""
    for own in range(shares.shape[1]):
        curvature = quadratic[:, own, own]
        step = (objective - gradient[:, own]) / curvature
        new_sum = 1 + step
        objective = (objective + step * (step * curvature + 2 * gradient[:, own])) / new_sum**2
        gradient = (gradient + step[:, None] * quadratic[:, own]) / new_sum[:, None]
        shares[:, own] += step
        shares /= new_sum[:, None]
    return shares
