"""The law of signs: a vector's coefficient has the sign that favours its own class."""

import numpy as np

from ovoparse.audit.margins import Members
from ovoparse.audit.scope import has_laws, nu_tolerances
from ovoparse.model import Model
from ovoparse.model.kernels import Kernel, Polynomial, Sigmoid


def breaches(model: Model, members: Members) -> Members:
    """The members with the other sign. There are none if the file does not give each vector's class."""
    if model.task == "classification" and model.targets is not None and not model.class_sizes:
        return members[model.targets[members.vector] * members.weight < 0]
    is_negated = _is_negated(model, members)
    # `class-order` reports this case, for which it has a cause to name.
    if is_negated and not model.positive and has_laws(model) and model.nb_svs > 3:
        is_negated = False
    return members[(members.side * members.weight < 0) != is_negated]


def without_turned_pairs(model: Model, members: Members) -> Members:
    """Leaves out the pairs in which nu-SVC may have turned all the signs, and with them the law of margins.

    It divides the coefficients by the margin that it finds. That may be negative if the kernel is indefinite, or if
    the classes overlap so much that it is 0 to within the tolerance.
    """
    is_right = (members.side * members.weight > 0) != _is_negated(model, members)
    if is_right.all():
        return members
    is_turned = np.bincount(members.pair, is_right, len(model.intercepts)) == 0
    tolerances = nu_tolerances(model, members)
    may_turn = tolerances > 0 if _is_indefinite(model.kernel) else tolerances >= 1
    return members[~(is_turned & may_turn)[members.pair]]


def _is_negated(model: Model, members: Members) -> bool:
    """Whether most of two classes' coefficients favour the other class. `Members.side` follows them, and hides it."""
    if len(model.class_sizes) != 2 or not len(members):
        return False
    own_class = int(members.vector[0] >= model.class_sizes[0])
    return bool(members.side[0] > 0) != (own_class == model.positive)


def _is_indefinite(kernel: Kernel) -> bool:
    return isinstance(kernel, Sigmoid) or (isinstance(kernel, Polynomial) and kernel.coef0 < 0)
