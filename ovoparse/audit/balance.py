"""The law of balance: the coefficients of each pair of classes sum to 0."""

import numpy as np

from ovoparse.audit.margins import Members
from ovoparse.audit.objective import Objective
from ovoparse.audit.rounding import TINY, Rounding
from ovoparse.model import Model
from ovoparse.model.matrix import Floats
from ovoparse.model.pairs import class_pairs

# What a solver may leave over, as a share of the Euclidean norm of the pair's coefficients. SMO keeps the sum at
# every step, however early it stops, so only its arithmetic counts.
_DRIFT = 1e-6
"""Far above the 1e-11 of double precision, and enough for coefficients that went through float32 once."""
_WIDE_DRIFT = 1e-4
"""For SMO that runs in float32, and for solvers of two classes alone that keep the sum only to a tolerance."""


def surplus(model: Model, members: Members, rounding: Rounding, objective: Objective) -> Floats:
    """Each pair's sum of coefficients, or 0 where the solver and the printing account for it."""
    nb_pairs = len(model.intercepts)
    if not _has_free_intercept(model, objective):
        return np.zeros(nb_pairs)
    sums = np.bincount(members.pair, members.coefficient, nb_pairs)
    allowed = _solver_error(model, members) + _printing_error(model, members, rounding)
    return np.where(abs(sums) > allowed, sums, 0.0)


def _has_free_intercept(model: Model, objective: Objective) -> bool:
    """The law is the optimality condition of the intercept. SVM-perf, SVM-rank and `svm_learn -b 0` hold that at 0."""
    if not objective.has_free_intercept:
        return False
    return bool(model.class_sizes) or bool(model.intercepts.any())


def _solver_error(model: Model, members: Members) -> Floats:
    coefficients = members.coefficient
    # Scaled by the largest, since the squares of a high-degree polynomial's coefficients underflow.
    largest = abs(coefficients).max(initial=TINY)
    squares = np.bincount(members.pair, (coefficients / largest) ** 2, len(model.intercepts))
    norms: Floats = largest * np.sqrt(squares)
    with np.errstate(over="ignore"):
        is_float32 = np.allclose(coefficients.astype(np.float32), coefficients, rtol=1e-14, atol=0)
    if is_float32 or not model.class_sizes:
        return _WIDE_DRIFT * norms
    return _DRIFT * norms


def _printing_error(model: Model, members: Members, rounding: Rounding) -> Floats:
    nb_pairs = len(model.intercepts)
    # Coefficients at a bound are all rounded the same way, so their errors add up and do not cancel.
    errors: Floats = np.bincount(members.pair, rounding.error(members.coefficient), nb_pairs).astype(np.float64)
    if len(model.class_sizes) < 2:
        return errors
    # Any other vector of the two classes may have had a coefficient that was rounded to 0.
    low, high = class_pairs(len(model.class_sizes))
    sizes = np.array(model.class_sizes)
    nb_zeros = sizes[low] + sizes[high] - np.bincount(members.pair, minlength=nb_pairs)
    of_zeros: Floats = nb_zeros * rounding.error(np.zeros(1))
    return errors + of_zeros
