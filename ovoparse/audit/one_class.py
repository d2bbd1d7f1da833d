"""Knows a one-class model in a format that cannot say so, such as OVO's. The laws of a classifier are not its laws."""

import numpy as np

from ovoparse.audit.margins import gram
from ovoparse.model import Model

_MOST_TESTED = 20
_TOLERANCE = 0.01
"""As a share of the coefficients' bound: ten times that at which solvers stop."""
_PRINTING = 1e-5
"""The share of a sum's size that six printed digits can move it by."""


def obeys_one_class_law(model: Model) -> bool:
    """Whether the coefficients have one sign, and the vectors below their bound lie on the boundary itself.

    A classifier that has lost its signs, or one class's vectors, has the first mark but not the second.
    """
    if model.coefficients is None or len(model.intercepts) != 1 or not model.can_evaluate_own_vectors:
        return False
    coefficients = model.coefficients[0]
    if (coefficients > 0).any() and (coefficients < 0).any():
        return False
    alphas = abs(coefficients)
    bound = alphas.max(initial=0)
    free = np.flatnonzero((alphas > 0) & (alphas < bound))[:_MOST_TESTED]
    if not len(free):
        return False
    kernel_values = gram(model, model.kernel, free)
    with np.errstate(all="ignore"):
        values = kernel_values @ coefficients + model.intercepts[0]
        allowed = _TOLERANCE * min(bound, 1) + _PRINTING * (abs(kernel_values) @ alphas)
    return bool((abs(values) <= allowed).all())
