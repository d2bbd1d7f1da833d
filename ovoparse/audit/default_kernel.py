"""Tests the kernel that is assumed for a model whose file names none."""

from dataclasses import replace

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.audit import margins, sampling
from ovoparse.audit.objective import Objective
from ovoparse.audit.rounding import looks_trained
from ovoparse.model import Model

_LEAST_WITNESSES = 2
"""The intercept alone can put one vector on its target."""
_MOST_MISS = 0.05
"""As a share of the targets' spread: fifty times the tolerance at which solvers stop by default."""


def default_kernel_is_wrong(model: Model, objective: Objective) -> bool:
    """Whether the vectors below their bounds miss what training would have put them on.

    In a classifier that is the margin, and in a regression the edge of the tube around their target.
    """
    # With these objectives the file does not say where such a vector belongs.
    if objective.has_learnt_margin or objective.has_quadratic_loss or model.task == Task.ONE_CLASS:
        return False
    if model.coefficients is None or not looks_trained(model.coefficients):
        return False
    members = margins.members_of(model, model.coefficients)
    witnesses = sampling.sample(model, members[members.free])
    if len(witnesses) < _LEAST_WITNESSES:
        return False

    values = margins.measure(model, witnesses).values
    # The floor under the predictions played no part in training.
    outputs = replace(model.output, floor=None)(values)
    targets = witnesses.side if model.targets is None else model.targets[witnesses.vector]
    misses = abs(outputs - targets) - objective.epsilon
    return bool(np.median(misses) > _MOST_MISS * _spread_of_targets(model))


def _spread_of_targets(model: Model) -> float:
    if model.targets is None or model.task != Task.REGRESSION:
        return 1.0
    return float(model.targets.std()) or 1.0
