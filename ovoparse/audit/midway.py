"""The law of margins where every coefficient of a pair is at its bound, as with a tiny C.

No vector need lie on the margin then. But if no training example can have lain outside it either, all of them are
in the file, and the solver has put the boundary exactly midway between the outermost vectors of the two classes.
"""

import numpy as np

from ovoparse.audit import margin_law, margins
from ovoparse.audit.margin_law import Breach, Missed
from ovoparse.audit.margins import Margins, Members
from ovoparse.audit.rounding import Rounding
from ovoparse.audit.scope import nu_tolerances
from ovoparse.model import Model
from ovoparse.model.kernels import Rbf
from ovoparse.model.matrix import Integers

_LEAST_MEMBERS = 8
_OUT_OF_REACH = 20
"""An unbounded kernel can reach any margin, but no data set has examples this many times its spread away."""
_SHARE_OF_SPREAD = 2e-3
"""An offset below this share of the spread of the values changes next to no prediction."""
_FLOAT32 = 4e-6
"""What a solver in float32 leaves of an equation between values near 1."""


def breaches(model: Model, members: Members, rounding: Rounding) -> Missed | None:
    """The pairs whose boundary must be midway, and is not. Only as many are measured as is cheap."""
    if not model.class_sizes or not margin_law.can_measure(model):
        return None
    candidates = _all_at_bounds(model, members)
    chosen = margin_law.whole_pairs(model, members, candidates, room=margin_law.cheap_vectors(model))
    if not len(chosen):
        return None
    found = margins.measure(model, chosen)
    printing = margin_law.printing_error(model, members, found, rounding)
    offsets, certain = {}, []
    for pair in np.unique(chosen.pair).tolist():
        own = chosen.pair == pair
        if offset := _offset(found[own], float(printing[own].max())):
            offsets[pair] = offset
            if _margin_is_out_of_reach(model, found[own]):
                certain.append(pair)
    if offsets and _has_all_examples(model, members, list(offsets)):
        certain = list(offsets)
    if not certain:
        return None
    return Missed(pairs=np.array(certain), breach=Breach.OFF_CENTRE, worst=max(offsets[pair] for pair in certain))


def _all_at_bounds(model: Model, members: Members) -> Integers:
    """The pairs with no coefficient that seems free, and a boundary that lies among the vectors' values."""
    pairs = len(model.intercepts)
    counts = np.bincount(members.pair, minlength=pairs)
    free = np.bincount(members.pair, members.free, pairs)
    return np.flatnonzero((counts >= _LEAST_MEMBERS) & (free == 0) & (abs(model.intercepts) < 1))


def _offset(own: Margins, printing: float) -> float:
    """How far one pair's boundary is from midway, or 0 if rounding accounts for that."""
    side = own.members.side
    values = own.miss + side
    if not np.isfinite(values).all() or side.min() == side.max():
        return 0.0
    # A coefficient that ended a rounding error below its bound counts as free, and puts its vector on the margin.
    if (abs(own.miss) <= own.slack + printing).any():
        return 0.0
    offset = abs(float(values[side > 0].max() + values[side < 0].min())) / 2
    return offset if offset > _SHARE_OF_SPREAD * np.ptp(values) + _FLOAT32 + printing else 0.0


def _margin_is_out_of_reach(model: Model, own: Margins) -> bool:
    values = own.miss + own.members.side
    if isinstance(model.kernel, Rbf) and model.kernel.gamma > 0:
        # Every example has norm 1 in the kernel's space, so |f − b| ≤ ‖w‖, and ‖w‖² = Σ coefficient·(f − b).
        intercept = float(model.intercepts[own.members.pair[0]])
        furthest = abs(intercept) + np.sqrt(abs(own.members.weight @ (values - intercept)))
    else:
        furthest = abs(values).max() + _OUT_OF_REACH * np.ptp(values)
    return bool(furthest < 1 - margins.TOLERANCE)


def _has_all_examples(model: Model, members: Members, off_centre: list[int]) -> bool:
    """Whether examples that are not in the file cannot explain these pairs.

    Where every vector is at its bound in every pair, one class may have had a few far examples to spare. That two
    had just as many as leaves them equal does not happen, except in nu-SVC, which fixes the share that it keeps.
    """
    classes = len(model.class_sizes)
    is_in_every_pair = len(members) == model.nb_svs * (classes - 1)
    if classes < 3 or not is_in_every_pair or members.free.any() or nu_tolerances(model, members).any():
        return False
    low, high = np.triu_indices(classes, 1)
    times = np.bincount(np.append(low[off_centre], high[off_centre]))
    return bool(times.max() < len(off_centre))
