"""Tells a rough model from a wrecked one, by the equations that LIBSVM solves exactly once it has stopped.

However loose its tolerance, and however early it stops, its last step sets each pair's intercept from the vectors as
they then lie. Damage does not keep those equations. Each function takes the margins of one whole pair as `own`.
"""

from itertools import product

import numpy as np

from ovoparse.audit.allowances import may_be_turned, nu_tolerances, printing_error
from ovoparse.audit.margins import Margins, Mask, Members
from ovoparse.audit.rounding import Rounding
from ovoparse.model import Model

_EXACT = 1e-6
"""What an equation that the solver solved exactly may be off by, with an intercept printed to six digits."""
_TURNED_EXCESS = -2.0
"""y·f − 1 for a vector on the other class's margin."""


def is_as_solved(model: Model, members: Members, own: Margins, rounding: Rounding) -> bool:
    """Whether the intercept is the very one that LIBSVM computes: the misses of the free vectors average 0."""
    precision = _precision(model, members, own, rounding)
    if precision is None:
        return False
    for free in _free_sets(own.members):
        if np.count_nonzero(free) >= 2 and abs(own.miss[free].mean()) <= precision:
            return True
    if is_as_nu_solved(model, members, own, rounding):
        return True
    # With no free vector, it is midway between the outermost vectors of the two sides.
    reach_above = own.excess[own.members.side > 0].max(initial=-np.inf)
    reach_below = own.excess[own.members.side < 0].max(initial=-np.inf)
    has_both_sides = np.isfinite([reach_above, reach_below]).all()
    return bool(has_both_sides and abs(reach_above - reach_below) <= precision)


def is_as_nu_solved(model: Model, members: Members, own: Margins, rounding: Rounding) -> bool:
    """Whether the free vectors average their margin on each side alone, as nu-SVC's last scaling leaves them.

    With a tiny nu no coefficient reaches the bound, so `nu_tolerances` is too low, and only this shows a sound model.
    """
    pair = own.members.pair[0]
    precision = _precision(model, members, own, rounding)
    if precision is None or not nu_tolerances(model, members)[pair]:
        return False
    expected = [0.0]
    # Where a file groups its vectors by their signs, turned signs look right, and the margins are swapped instead.
    if may_be_turned(model, members)[pair]:
        expected.append(_TURNED_EXCESS)
    is_above = own.members.side > 0
    for free, excess in product(_free_sets(own.members), expected):
        sides = (own.excess[free & is_above], own.excess[free & ~is_above])
        if all(len(side) and abs(side.mean() - excess) <= precision for side in sides):
            return True
    return False


def in_testable_pairs(members: Members) -> Members:
    """The members of the pairs with a free vector on each side, whose equations hold however early a solver stops.

    In any other pair the intercept comes from examples that had yet to become support vectors, and are not in the file.
    """
    above = members.pair[members.free & (members.side > 0)]
    below = members.pair[members.free & (members.side < 0)]
    return members[np.isin(members.pair, np.intersect1d(above, below))]


def _precision(model: Model, members: Members, own: Margins, rounding: Rounding) -> float | None:
    """How exactly an equation must hold. None if that is so coarse that the misses could meet it by chance."""
    intercept = float(model.intercepts[own.members.pair[0]])
    printing = printing_error(model, members, own, rounding)
    # The estimate of the arithmetic is generous, and errors cancel in a mean.
    precision = _EXACT * (1 + abs(intercept)) + 0.1 * float(printing.mean())
    return None if precision > 0.01 * abs(own.miss).max() else precision


def _free_sets(own: Members) -> list[Mask]:
    """The ways in which one pair's members may be free: on each side, the greatest may be at the bound or not."""
    magnitudes = abs(own.coefficient)
    choices = []
    for side in (own.side > 0, own.side < 0):
        below_greatest = side & (magnitudes < magnitudes[side].max(initial=0))
        choices.append((below_greatest, side))
    return [positive | negative for positive, negative in product(*choices)]
