"""Looks for pairs whose vectors all miss their margin by one amount, which is what a wrong intercept does."""

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.audit.margins import Margins
from ovoparse.model import Model
from ovoparse.model.matrix import Integers

_MOST_PAIRS = 200
"""Each pair costs a pass over all the margins."""
_LEAST_SHIFT = 10
"""In slacks. A smaller shift is one that a loose solver leaves."""
_LEAST_AGREEING = 3
"""Two vectors of one side may miss by the same amount by chance."""


def find_shifts(model: Model, measured: Margins, broken: Integers) -> dict[int, float]:
    """By how much each intercept is too high, for those of the `broken` pairs that one amount mends."""
    shifts = {}
    for pair in broken[:_MOST_PAIRS].tolist():
        own = measured.of_pair(pair)
        # The right intercept puts the outermost vector of one side on its margin.
        for side in (1, -1):
            shift = _outermost_miss(own, side)
            if shift is not None and _mends(model, own, shift):
                shifts[pair] = shift
                break
    return shifts


def _outermost_miss(own: Margins, side: int) -> float | None:
    """The median over the vectors that are level with the outermost, which evens out the solver's tolerance."""
    excess = own.excess[own.members.side == side]
    if not len(excess) or not np.isfinite(excess.max()):
        return None
    outermost_miss = side * excess.max()
    # Each of two vectors on the margin may be a slack off it.
    is_level = abs(own.miss - outermost_miss) <= 2 * own.slack
    return float(np.median(own.miss[is_level]))


def _mends(model: Model, own: Margins, shift: float) -> bool:
    if abs(shift) <= _LEAST_SHIFT * own.slack.max():
        return False
    after = own.moved(-shift)
    if after.proves(spare=1):
        return True
    # The free vectors may all be of one class. That is proof only where the model is known to be a classifier.
    nb_agreeing = np.count_nonzero(after.on_margin & own.members.free)
    is_mended = own.beyond.any() and not after.wrong.any()
    return bool(model.task == Task.CLASSIFICATION and nb_agreeing >= _LEAST_AGREEING and is_mended)
