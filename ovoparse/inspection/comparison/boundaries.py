"""How far the boundaries of two linear models lie apart, whether or not they have vectors that show where data is."""

from typing import NamedTuple

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.inspection.comparison.drift import Drift
from ovoparse.inspection.comparison.pairing import Pairing
from ovoparse.inspection.comparison.planes import paired_planes
from ovoparse.inspection.comparison.sides import Side, linear_sides
from ovoparse.model.matrix import Floats
from ovoparse.model.pairs import class_pairs


class _Terms(NamedTuple):
    """For each boundary w·x + c of A, where B has (w + Δw)·x + c + Δc."""

    square_length: Floats
    """‖w‖²"""
    weight_change: Floats
    """w·Δw"""
    intercept: Floats
    """c"""
    intercept_change: Floats
    """Δc"""


def boundary_drift(a: Side, b: Side, pairing: Pairing) -> Drift | None:
    """B's value where A's is 0, at the point of A's boundary that is nearest to the origin.

    That point is −c·w/‖w‖², so B's value there is Δc − c·(w·Δw)/‖w‖². Where features are far from 0, such as
    timestamps, c is huge, and a small share of c or of w moves the boundary past all the data.
    """
    linear = linear_sides(a, b)
    if linear is None or not pairing.has_values:
        return None
    try:
        planes = paired_planes(*linear, pairing)
    except OverflowError:
        return None

    with np.errstate(all="ignore"):
        changes = planes.new - planes.old
        terms = _terms_of_differences(planes.old, changes) if planes.are_by_class else _terms(planes.old, changes)
        values = terms.intercept_change - terms.intercept * terms.weight_change / terms.square_length
        sizes = _sizes(a, b, lengths=np.sqrt(terms.square_length))
        # Without weights there is no boundary.
        shares = np.where(terms.square_length > 0, abs(values) / sizes, 0)
    worst = int(np.nan_to_num(shares).argmax())
    if not shares[worst] > 0:
        return None
    return Drift(old=0.0, new=float(values[worst]), size=float(sizes[worst]))


def _sizes(a: Side, b: Side, *, lengths: Floats) -> Floats:
    """What a change of the value is measured by: the margin, which is 1, or a step of 1 across the boundary."""
    if a.model.nb_svs or b.model.nb_svs:
        # Rounded vectors nearly cancel in w, and the values at those vectors are compared as well.
        return np.maximum(lengths, 1)
    if a.model.task == Task.CLASSIFICATION:
        return np.minimum(lengths, 1)
    return lengths


def _terms(planes: Floats, changes: Floats) -> _Terms:
    weights = planes[:, :-1]
    return _Terms(
        square_length=(weights * weights).sum(axis=1),
        weight_change=(weights * changes[:, :-1]).sum(axis=1),
        intercept=planes[:, -1],
        intercept_change=changes[:, -1],
    )


def _terms_of_differences(planes: Floats, changes: Floats) -> _Terms:
    """The same for the difference of each two planes, by Gram matrices: those differences may not fit in memory."""
    # What all classes share decides nothing, and would cancel below.
    planes = planes - planes[0]
    changes = changes - changes[0]
    low, high = class_pairs(len(planes))

    def products_of_differences(left: Floats, right: Floats) -> Floats:
        gram = left[:, :-1] @ right[:, :-1].T
        return np.asarray(gram[low, low] - gram[low, high] - gram[high, low] + gram[high, high])

    return _Terms(
        square_length=products_of_differences(planes, planes),
        weight_change=products_of_differences(planes, changes),
        intercept=planes[low, -1] - planes[high, -1],
        intercept_change=changes[low, -1] - changes[high, -1],
    )
