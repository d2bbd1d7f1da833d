"""How far the boundaries of two linear models lie apart, whether or not they have vectors that show where data is."""

from dataclasses import replace

import numpy as np

from ovoparse.inspection.forms import linear_form
from ovoparse.inspection.model_facts import decision_rule
from ovoparse.inspection.outcomes import Drift
from ovoparse.inspection.pairing import Pairing
from ovoparse.inspection.planes import paired_planes
from ovoparse.inspection.sides import Side
from ovoparse.model.matrix import Floats


def boundary_drift(a: Side, b: Side, pairing: Pairing) -> Drift | None:
    """B's value where A's is 0, at the point of A's boundary that is nearest to the origin.

    For A = w·x + c that point is −c·w/‖w‖². Where features are far from 0, such as timestamps, c is huge, and a
    small share of c or of w moves the boundary past all the data.
    """
    lines = [replace(side, model=linear) for side in (a, b) if (linear := linear_form(side.model))]
    if len(lines) < 2 or not len(pairing.values):
        return None
    try:
        planes = paired_planes(lines[0], lines[1], pairing)
    except OverflowError:
        return None
    by_class = decision_rule(a.model) == decision_rule(b.model) == "highest"
    terms = _terms_of_differences if by_class else _terms
    with np.errstate(all="ignore"):
        squares, along, intercepts, shifts = terms(planes.old, planes.new - planes.old)
        gaps = shifts - intercepts * along / squares
        lengths = np.sqrt(squares)
        has_margin = a.model.task == "classification"
        sizes = _sizes(lengths, has_margin=has_margin, has_vectors=bool(a.model.nb_svs or b.model.nb_svs))
        shares = np.where(squares > 0, abs(gaps) / sizes, 0)
    worst = int(np.nan_to_num(shares).argmax())
    if not shares[worst] > 0:
        return None
    return Drift(old=0.0, new=float(gaps[worst]), size=float(sizes[worst]))


def _sizes(lengths: Floats, *, has_margin: bool, has_vectors: bool) -> Floats:
    """What a change of the value is measured by: the margin, which is 1, or a step of 1 across the boundary."""
    if has_vectors:
        # Rounded vectors nearly cancel in w, and the values at those vectors are compared as well.
        return np.maximum(lengths, 1)
    return np.minimum(lengths, 1) if has_margin else lengths


def _terms(planes: Floats, changes: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """For each plane ‖w‖², w·Δw, c and Δc."""
    weights = planes[:, :-1]
    return (weights * weights).sum(axis=1), (weights * changes[:, :-1]).sum(axis=1), planes[:, -1], changes[:, -1]


def _terms_of_differences(planes: Floats, changes: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The same for the difference of each two planes, by Gram matrices: those differences may not fit in memory."""
    # What all classes share decides nothing, and would cancel below.
    planes, changes = planes - planes[0], changes - changes[0]
    low, high = np.triu_indices(len(planes), 1)

    def products(left: Floats, right: Floats) -> Floats:
        gram = left[:, :-1] @ right[:, :-1].T
        return np.asarray(gram[low, low] - gram[low, high] - gram[high, low] + gram[high, high])

    intercepts, shifts = planes[:, -1], changes[:, -1]
    squares, along = products(planes, planes), products(planes, changes)
    return squares, along, intercepts[low] - intercepts[high], shifts[low] - shifts[high]
