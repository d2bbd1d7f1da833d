"""The law of margins where every coefficient of a pair is at its bound, as with a tiny C.

No vector need lie on the margin then. But if no training example can have lain outside it either, all of them are
in the file, and the solver has put the boundary exactly midway between the outermost vectors of the two classes.
"""

import numpy as np

from ovoparse.audit import margins, sampling
from ovoparse.audit.allowances import nu_tolerances, printing_error
from ovoparse.audit.margin_law import Breach, Missed
from ovoparse.audit.margins import Margins, Members
from ovoparse.audit.rounding import Rounding
from ovoparse.model import Model
from ovoparse.model.matrix import Integers
from ovoparse.model.pairs import class_pairs

_LEAST_MEMBERS = 8
"""Fewer coefficients may be equal by symmetry, without being at a bound."""
_OUT_OF_REACH = 20
"""An unbounded kernel can reach any margin, but no data set has examples this many times its spread away."""
_SHARE_OF_SPREAD = 2e-3
"""An offset below this share of the spread of the values changes next to no prediction."""
_FLOAT32 = 4e-6
"""What a solver in float32 leaves of an equation between values near 1."""


def breaches(model: Model, members: Members, rounding: Rounding) -> Missed | None:
    """The pairs whose boundary must be midway, and is not. Only as many are measured as is cheap."""
    if not model.class_sizes or not model.can_evaluate_own_vectors:
        return None
    candidates = _all_at_bounds(model, members)
    chosen = sampling.whole_pairs(model, members, candidates, room=sampling.cheap_vectors(model))
    if not len(chosen):
        return None
    measured = margins.measure(model, chosen)
    offsets = _offsets(model, members, measured, rounding)

    certain = list(offsets)
    if certain and not _has_all_examples(model, members, certain):
        certain = [pair for pair in offsets if _margin_is_out_of_reach(model, measured.of_pair(pair))]
    if not certain:
        return None
    worst = max(offsets[pair] for pair in certain)
    return Missed(pairs=np.array(certain), breach=Breach.OFF_CENTRE, worst=worst)


def outermost_values(own: Margins) -> tuple[float, float]:
    """Of one pair, the highest value on the positive side and the lowest on the negative. Midway, they sum to 0."""
    side = own.members.side
    return float(own.values[side > 0].max()), float(own.values[side < 0].min())


def _all_at_bounds(model: Model, members: Members) -> Integers:
    """The pairs with no coefficient that seems free, and a boundary that lies among the vectors' values."""
    nb_pairs = len(model.intercepts)
    nb_members = np.bincount(members.pair, minlength=nb_pairs)
    nb_free = np.bincount(members.pair, members.free, nb_pairs)
    return np.flatnonzero((nb_members >= _LEAST_MEMBERS) & (nb_free == 0) & (abs(model.intercepts) < 1))


def _offsets(model: Model, members: Members, measured: Margins, rounding: Rounding) -> dict[int, float]:
    """The measured pairs whose boundary is not midway, each with how far it is off."""
    printing = printing_error(model, members, measured, rounding)
    offsets = {}
    for pair in np.unique(measured.members.pair).tolist():
        is_own = measured.members.pair == pair
        if offset := _offset(measured[is_own], float(printing[is_own].max())):
            offsets[pair] = offset
    return offsets


def _offset(own: Margins, printing: float) -> float:
    """How far one pair's boundary is from midway, or 0 if rounding accounts for that."""
    side = own.members.side
    if not np.isfinite(own.values).all() or side.min() == side.max():
        return 0.0
    # A coefficient that ended a rounding error below its bound counts as free, and puts its vector on the margin.
    if (abs(own.miss) <= own.slack + printing).any():
        return 0.0
    highest, lowest = outermost_values(own)
    offset = abs(highest + lowest) / 2
    allowed = _SHARE_OF_SPREAD * np.ptp(own.values) + _FLOAT32 + printing
    return offset if offset > allowed else 0.0


def _margin_is_out_of_reach(model: Model, own: Margins) -> bool:
    """Whether no example at all can have lain outside one pair's margin."""
    values = own.values
    if model.kernel.is_radial and model.kernel.is_mercer:
        # Every example has norm 1 in the kernel's space, so |f − b| ≤ ‖w‖, and ‖w‖² = Σ coefficient·(f − b).
        intercept = float(model.intercepts[own.members.pair[0]])
        weight_norm = np.sqrt(abs(own.members.coefficient @ (values - intercept)))
        furthest = abs(intercept) + weight_norm
    else:
        furthest = abs(values).max() + _OUT_OF_REACH * np.ptp(values)
    return bool(furthest < 1 - margins.TOLERANCE)


def _has_all_examples(model: Model, members: Members, off_centre: list[int]) -> bool:
    """Whether examples that are not in the file cannot explain these pairs.

    Where every vector is at its bound in every pair, one class may have had a few far examples to spare. That two
    had just as many as leaves them equal does not happen, except in nu-SVC, which fixes the share that it keeps.
    """
    nb_classes = len(model.class_sizes)
    is_in_every_pair = len(members) == model.nb_svs * (nb_classes - 1)
    if nb_classes < 3 or not is_in_every_pair or members.free.any() or nu_tolerances(model, members).any():
        return False
    low, high = class_pairs(nb_classes)
    pairs_per_class = np.bincount(np.append(low[off_centre], high[off_centre]))
    one_class_is_in_all = pairs_per_class.max() == len(off_centre)
    return not one_class_is_in_all
