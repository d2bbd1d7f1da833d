"""Which models have laws to obey: classifiers that a solver made. One made by hand has round numbers."""

import numpy as np

from ovoparse.audit.margins import TOLERANCE, Members, looks_trained
from ovoparse.model import Model
from ovoparse.model.matrix import Floats, Integers

_OTHER_LOSSES = ("nu", "epsilon+", "epsilon-", "quadraticLoss+", "quadraticLoss-")
"""mySVM's settings under which the margin is not at 1."""
_LEAST_VECTORS = 8
"""Examples made by hand have fewer."""
_LEAST_PRINTED = 3
"""Different coefficients with a fourth decimal, which nobody makes up."""


def has_laws(model: Model) -> bool:
    """Whether the model may be a classifier with a margin of 1, and has coefficients that only a solver gives."""
    return model.coefficients is not None and _may_classify(model) and looks_trained(model.coefficients)


def is_audited(model: Model) -> bool:
    """Whether it has laws, or has short coefficients and other marks of a solver."""
    if has_laws(model):
        return True
    if model.coefficients is None or not model.class_sizes or model.nb_svs < _LEAST_VECTORS:
        return False
    magnitudes = np.unique(abs(model.coefficients[model.coefficients != 0]))
    if not len(magnitudes) or not _may_classify(model):
        return False
    # With a small, round C all coefficients are round: one bound for each class, and room for an edit.
    if len(magnitudes) <= len(model.class_sizes) + 1 and looks_trained(model.intercepts):
        return True
    has_fourth_decimal = abs(magnitudes - magnitudes.round(3)) > 1e-12
    return int(has_fourth_decimal.sum()) >= _LEAST_PRINTED


def _may_classify(model: Model) -> bool:
    has_other_loss = any(model.parameters.get(key) for key in _OTHER_LOSSES)
    return model.task in ("classification", "score") and not has_other_loss


def greatest_by_pair(pair: Integers, values: Floats, pairs: int) -> Floats:
    greatest = np.full(pairs, -np.inf)
    np.maximum.at(greatest, pair, values)
    return greatest


def nu_tolerances(model: Model, members: Members) -> Floats:
    """Each pair's tolerance if the model may be a nu-SVC, or else 0.

    nu-SVC is solved with a bound of 1 and then scaled to a margin of 1, which scales its tolerance by the new bound.
    """
    bounds = greatest_by_pair(members.pair, abs(members.weight), len(model.intercepts)).clip(min=0)
    if "svm_type" in model.parameters:
        may_be_nu = model.parameters["svm_type"] == "nu_svc"
    else:
        # In a file that does not say, a round bound or one that pairs share is a C.
        greatest = float(bounds.max())
        is_round = float(f"{greatest:.3g}") == greatest
        may_be_nu = not is_round and np.count_nonzero(bounds == greatest) == 1
    return TOLERANCE * bounds if may_be_nu else np.zeros(len(bounds))
