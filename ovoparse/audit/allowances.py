"""How far from its margin a vector of a sound model may lie: by the solver's tolerance, and by the printing."""

import math

import numpy as np

from ovoparse.audit.margins import TOLERANCE, Margins, Mask, Members, greatest_by_pair
from ovoparse.audit.rounding import Rounding
from ovoparse.audit.sampling import SAMPLE
from ovoparse.model import Model
from ovoparse.model.kernels import Argument
from ovoparse.model.matrix import Floats, values_of

LEAST_BREACH = 0.01
"""Ten times the tolerance at which solvers stop by default."""
_PLAIN_BREACH = 0.05
"""A smaller miss is a breach only where the pair's values lie so close together that it changes predictions."""
_SHARE_OF_SPREAD = 0.05
_ARITHMETIC = 1e-6
"""The relative error of a kernel value in training: solvers cache them in float32, and files print gamma short."""
_TOO_COARSE = 0.02
"""Coefficients that lost this share have a digit or two left, and small ones are gone. Margins then say nothing."""
_DEVIATIONS = 3
"""A sum of independent errors stays within this many times their Euclidean norm."""


def solver_error(model: Model, members: Members, measured: Margins) -> Floats:
    """How far from its margin a solver that has converged may leave each measured vector."""
    nb_pairs = len(model.intercepts)
    pair = measured.members.pair
    values = np.nan_to_num(measured.values, posinf=0, neginf=0)
    highest = greatest_by_pair(pair, values, nb_pairs)[pair]
    lowest = -greatest_by_pair(pair, -values, nb_pairs)[pair]
    error = np.clip(_SHARE_OF_SPREAD * (highest - lowest), LEAST_BREACH, _PLAIN_BREACH)
    return np.maximum(error, nu_tolerances(model, members)[pair])


def nu_tolerances(model: Model, members: Members) -> Floats:
    """Each pair's tolerance if the model may be a nu-SVC, or else 0.

    nu-SVC is solved with a bound of 1 and then scaled to a margin of 1, which scales its tolerance by the new bound.
    """
    bounds: Floats = greatest_by_pair(members.pair, abs(members.coefficient), len(model.intercepts)).clip(min=0)
    if _may_be_nu_svc(model, bounds):
        return TOLERANCE * bounds
    return np.zeros(len(bounds))


def may_be_turned(model: Model, members: Members) -> Mask:
    """The pairs for which nu-SVC may have found a margin below 0, and so turned every sign in scaling by it.

    That happens if the kernel is indefinite, or if the classes overlap so much that it is 0 to within the tolerance.
    """
    tolerances = nu_tolerances(model, members)
    return tolerances > 0 if model.kernel.is_indefinite else tolerances >= 1


def _may_be_nu_svc(model: Model, bounds: Floats) -> bool:
    if "svm_type" in model.parameters:
        return bool(model.parameters["svm_type"] == "nu_svc")
    # In a file that does not say, a round bound or one that pairs share is a C.
    greatest = float(bounds.max())
    is_round = float(f"{greatest:.3g}") == greatest
    is_shared = np.count_nonzero(bounds == greatest) != 1
    return not is_round and not is_shared


def printing_error(model: Model, members: Members, measured: Margins, rounding: Rounding) -> Floats:
    """How far rounded numbers may move each measured value f, which is b plus a sum of terms t.

    Relative errors of up to r in n terms move the sum by up to r·√n·‖t‖ (Cauchy-Schwarz), which those at one bound
    come close to. Independent ones stay within 3r·‖t‖.
    """
    nb_pairs = len(model.intercepts)
    pair = measured.members.pair
    nb_terms = np.bincount(members.pair, minlength=nb_pairs)[pair]
    total_error = np.bincount(members.pair, rounding.error(members.coefficient), nb_pairs)[pair]
    total = np.bincount(members.pair, abs(members.coefficient), nb_pairs)[pair]
    relative_error = total_error / total

    of_coefficients = relative_error * np.maximum(_DEVIATIONS, np.sqrt(nb_terms))
    of_kernel = _DEVIATIONS * _kernel_error(model, rounding)
    of_terms = (of_coefficients + of_kernel) * np.nan_to_num(measured.size)
    of_intercept = rounding.error(model.intercepts)[pair]
    return np.where(relative_error < _TOO_COARSE, of_terms + of_intercept, np.inf)


def _kernel_error(model: Model, rounding: Rounding) -> float:
    """The relative error of a kernel value, if the vectors are printed as the coefficients are."""
    values = abs(values_of(model.vectors[:SAMPLE])).ravel()
    values = values[values > 0]
    if not len(values):
        return _ARITHMETIC
    value_error = float(rounding.error(values).max())
    kernel = model.kernel
    if kernel.argument == Argument.DISTANCE:
        # exp(−gamma·d²) changes by a share of 2·gamma·d·error, and d is about 1/√gamma where the value counts.
        gamma = kernel.parameter_values.get("gamma", 1.0)
        return _ARITHMETIC + 2 * math.sqrt(abs(gamma)) * value_error
    relative_error = value_error / float(values.max())
    if kernel.argument == Argument.PRODUCT:
        relative_error *= kernel.growth_degree
    return _ARITHMETIC + relative_error
