"""The law of balance: the coefficients of each pair of classes sum to 0."""

import numpy as np

from ovoparse.audit.margins import Members
from ovoparse.audit.rounding import Rounding
from ovoparse.model import Model
from ovoparse.model.matrix import Floats

# What a solver may leave over, as a share of the Euclidean norm of the pair's coefficients. SMO keeps the sum at
# every step, however early it stops, so only its arithmetic counts.
_DRIFT = 1e-6
"""Far above the 1e-11 of double precision, and enough for coefficients that went through float32 once."""
_WIDE_DRIFT = 1e-4
"""For SMO that runs in float32; and for SVMlight and mySVM, whose inner solvers keep the sum only to a tolerance."""


def surplus(model: Model, members: Members, rounding: Rounding) -> Floats:
    """Each pair's sum of coefficients, or 0 where the solver and the printing account for it."""
    pairs = len(model.intercepts)
    if not _has_free_intercept(model):
        return np.zeros(pairs)
    weights = members.weight
    sums = np.bincount(members.pair, weights, pairs)
    # Scaled by the largest, since the squares of a high-degree polynomial's coefficients underflow.
    largest = abs(weights).max(initial=1e-300)
    norms = largest * np.sqrt(np.bincount(members.pair, (weights / largest) ** 2, pairs))
    # Coefficients at a bound are all rounded the same way, so their errors add up and do not cancel.
    printing = np.bincount(members.pair, rounding.error(weights), pairs)
    if len(model.class_sizes) > 1:
        # Any other vector of the two classes may have had a coefficient that was rounded to 0.
        low, high = np.triu_indices(len(model.class_sizes), 1)
        sizes = np.array(model.class_sizes)
        zeros = sizes[low] + sizes[high] - np.bincount(members.pair, minlength=pairs)
        printing = printing + zeros * rounding.error(np.zeros(1))
    return np.where(abs(sums) > _drift(model, weights) * norms + printing, sums, 0.0)


def _has_free_intercept(model: Model) -> bool:
    """The law is the optimality condition of the intercept. SVM-perf, SVM-rank and `svm_learn -b 0` hold that at 0."""
    if not model.parameters.get("biased", True):
        return False
    return bool(model.class_sizes) or bool(model.intercepts.any())


def _drift(model: Model, weights: Floats) -> float:
    with np.errstate(over="ignore"):
        is_float32 = np.allclose(weights.astype(np.float32), weights, rtol=1e-14, atol=0)
    return _WIDE_DRIFT if is_float32 or not model.class_sizes else _DRIFT
