"""The law of signs: a vector's coefficient has the sign that favours its own class."""

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.audit.allowances import may_be_turned
from ovoparse.audit.margins import Members, members_of
from ovoparse.audit.objective import Objective
from ovoparse.audit.scope import has_laws
from ovoparse.model import Model

LEAST_FOR_CLASS_ORDER = 4
"""The signs of fewer vectors than this say too little about the order of the classes."""


def breaches(model: Model, members: Members, objective: Objective) -> Members:
    """The members with the other sign. There are none if the file does not give each vector's class."""
    if model.task == Task.CLASSIFICATION and model.targets is not None and not model.class_sizes:
        return members[model.targets[members.vector] * members.coefficient < 0]
    disagrees_with_most = members.alpha < 0
    if not _is_negated(model, members):
        return members[disagrees_with_most]
    # `class-order` reports this case, for which it has a cause to name.
    if not model.positive and has_laws(model, objective) and model.nb_svs >= LEAST_FOR_CLASS_ORDER:
        return members[disagrees_with_most]
    return members[~disagrees_with_most]


def without_turned_pairs(model: Model, members: Members) -> Members:
    """Leaves out the pairs in which nu-SVC may have turned all the signs, and with them the law of margins."""
    is_right = (members.alpha > 0) != _is_negated(model, members)
    if is_right.all():
        return members
    is_turned = np.bincount(members.pair, is_right, len(model.intercepts)) == 0
    is_excused = is_turned & may_be_turned(model, members)
    return members[~is_excused[members.pair]]


def is_turned_by_nu(model: Model) -> bool:
    """Whether nu-SVC may have given every coefficient the other sign, so that the signs show no fault."""
    if model.coefficients is None:
        return False
    return not len(without_turned_pairs(model, members_of(model, model.coefficients)))


def _is_negated(model: Model, members: Members) -> bool:
    """Whether most of two classes' coefficients favour the other class. `Members.side` follows them, and hides it."""
    if len(model.class_sizes) != 2 or not len(members):
        return False
    class_of_first = int(members.vector[0] >= model.class_sizes[0])
    first_is_positive = bool(members.side[0] > 0)
    return first_is_positive != (class_of_first == model.positive)
