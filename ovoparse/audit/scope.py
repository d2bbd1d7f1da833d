"""Which models have laws to obey: classifiers that a solver made. One made by hand has round numbers."""

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.audit.objective import Objective
from ovoparse.audit.rounding import looks_trained
from ovoparse.model import Model
from ovoparse.model.kernels import Linear

_LEAST_VECTORS = 8
"""Examples made by hand have fewer."""
_LEAST_PRINTED = 3
"""Different coefficients with a fourth decimal, which nobody makes up."""


def may_classify(model: Model) -> bool:
    """A file that does not say what its values are for may hold a classifier."""
    return model.task in (Task.CLASSIFICATION, Task.SCORE)


def has_laws(model: Model, objective: Objective) -> bool:
    """Whether the model may be a classifier with a margin of 1, and has coefficients that only a solver gives."""
    if model.coefficients is None:
        return False
    return may_classify(model) and objective.has_hinge_loss and looks_trained(model.coefficients)


def is_audited(model: Model, objective: Objective) -> bool:
    """Whether it has laws, or has short coefficients and other marks of a solver."""
    if _is_folded(model):
        return False
    if has_laws(model, objective):
        return True
    return may_classify(model) and objective.has_hinge_loss and _has_marks_of_a_solver(model)


def _is_folded(model: Model) -> bool:
    """Whether each pair has one vector: a linear model's weights, summed from support vectors that are gone."""
    if model.coefficients is None or not isinstance(model.kernel, Linear):
        return False
    return int(np.count_nonzero(model.coefficients)) == len(model.intercepts)


def _has_marks_of_a_solver(model: Model) -> bool:
    if model.coefficients is None or not model.class_sizes or model.nb_svs < _LEAST_VECTORS:
        return False
    magnitudes = np.unique(abs(model.coefficients[model.coefficients != 0]))
    if not len(magnitudes):
        return False
    # With a small, round C all coefficients are round: one bound for each class, and room for an edit.
    if len(magnitudes) <= len(model.class_sizes) + 1 and looks_trained(model.intercepts):
        return True
    has_fourth_decimal = abs(magnitudes - magnitudes.round(3)) > 1e-12
    return int(has_fourth_decimal.sum()) >= _LEAST_PRINTED
