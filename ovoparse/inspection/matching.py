"""Pairs the vectors of two models, whatever their order: equal ones, then close ones, then edited ones."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.model.matrix import Floats, Integers, Sparse

Mask = NDArray[np.bool_]
Pairs = tuple[Integers, Integers]

_PROJECTIONS = 6


def apart(a: Any, b: Any, tolerance: float, size: Any = None) -> Mask:
    """Where numbers differ by more than a share of their size, which by default is the greater magnitude."""
    with np.errstate(all="ignore"):
        gap = abs(np.subtract(a, b))
        size = np.maximum(np.abs(a), np.abs(b)) if size is None else size
        return np.asarray(~((gap <= np.finfo(np.float64).tiny) | (np.isfinite(gap) & (gap <= tolerance * size))))


@dataclass(frozen=True, eq=False)
class Vectors:
    """Distinct vectors. `coefficients` has a row for each, and `sizes` the magnitudes that were summed into it."""

    rows: Sparse
    groups: Integers
    coefficients: Floats
    sizes: Floats
    origins: Integers
    keys: list[bytes]

    @cached_property
    def magnitudes(self) -> Floats:
        return self.rows.row_sums(abs(self.rows.data))

    @staticmethod
    def of(rows: Sparse, groups: Integers, coefficients: Floats) -> "Vectors":
        """Equal vectors of one group count as one, and those without a coefficient as none."""
        cells = np.stack([rows.indices, rows.data.view(np.int64)], axis=1).tobytes()
        slots: dict[bytes, int] = {}
        used, edges = np.flatnonzero(coefficients.any(axis=1)), list(pairwise((16 * rows.indptr).tolist()))
        keys = (b"%d " % groups[row] + cells[edges[row][0] : edges[row][1]] for row in used.tolist())
        slot = np.fromiter((slots.setdefault(key, len(slots)) for key in keys), np.int64, len(used))
        origins = used[np.unique(slot, return_index=True)[1]]
        sums, sizes = np.zeros((2, len(slots), coefficients.shape[1]))
        np.add.at(sums, slot, coefficients[used])
        np.add.at(sizes, slot, abs(coefficients[used]))
        return Vectors(
            rows if len(origins) == len(rows) else rows[origins], groups[origins], sums, sizes, origins, [*slots]
        )


@dataclass(frozen=True, eq=False)
class Matching:
    """Vector `a[i]` of one model is `b[i]` of the other. Those at the places `edited` differ in some values."""

    a: Integers
    b: Integers
    edited: Integers
    only_a: Integers
    only_b: Integers
    is_exact: bool


def match(a: Vectors, b: Vectors, tolerance: float) -> Matching:
    known = {key: place for place, key in enumerate(b.keys)}
    partner = np.fromiter((known.get(key, -1) for key in a.keys), np.int64, len(a.keys))
    is_exact = bool((partner >= 0).all())

    def left() -> Pairs:
        return np.flatnonzero(partner < 0), np.setdiff1d(np.arange(len(b.keys)), partner)

    def match_where(accepts: Callable[[Integers, Integers], Mask]) -> None:
        for ours, theirs in _candidates(a, b, left):
            good = accepts(ours, theirs) & (a.groups[ours] == b.groups[theirs])
            theirs, first = np.unique(theirs[good], return_index=True)
            partner[ours[good][first]] = theirs

    def unlike(ours: Integers, theirs: Integers) -> Integers:
        return np.bincount(differences(a.rows[ours], b.rows[theirs], tolerance)[0], minlength=len(ours))

    def is_close(ours: Integers, theirs: Integers) -> Mask:
        # Most wrong candidates differ in their sums, which spares comparing their values.
        good = ~apart(a.magnitudes[ours], b.magnitudes[theirs], 2 * tolerance + 1e-12)
        good[good] = unlike(ours[good], theirs[good]) == 0
        return good

    def resembles(ours: Integers, theirs: Integers) -> Mask:
        count, length = unlike(ours, theirs), np.diff(a.rows.indptr)[ours]
        same = ~apart(a.coefficients[ours], b.coefficients[theirs], tolerance).any(axis=1)
        return np.asarray(count <= np.where(same, np.maximum(1, length // 2), length // 4))

    # Near twins compete for one partner, and the loser gets its own in another round.
    for _ in range(4):
        before = np.count_nonzero(partner < 0)
        match_where(is_close)
        if np.count_nonzero(partner < 0) == before:
            break
    close = partner >= 0
    match_where(resembles)
    paired, (only_a, only_b) = np.flatnonzero(partner >= 0), left()
    return Matching(paired, partner[paired], np.flatnonzero(~close[paired]), only_a, only_b, is_exact)


def _candidates(a: Vectors, b: Vectors, left: Callable[[], Pairs]) -> Iterator[Pairs]:
    """The unpaired vectors side by side in each group, which is most often right, and then by nearness."""
    ours, theirs = left()
    if len(ours) and len(theirs):
        ranked = [_ranks(side.groups[places]) for side, places in ((a, ours), (b, theirs))]
        _, here, there = np.intersect1d(ranked[0], ranked[1], return_indices=True)
        yield ours[here], theirs[there]
    ours, theirs = left()
    if len(ours) and len(theirs):
        from scipy.spatial import KDTree

        points = _projected(a.rows[ours], a.groups[ours]), _projected(b.rows[theirs], b.groups[theirs])
        nearest = np.asarray(KDTree(points[1]).query(points[0])[1])
        yield ours, theirs[nearest]


def _ranks(groups: Integers) -> Integers:
    """Each item's group and its place within that, as one number."""
    order = np.argsort(groups, kind="stable")
    ranks = np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return groups.astype(np.int64) << 32 | ranks


def _projected(rows: Sparse, groups: Integers) -> Floats:
    """A few hashed sums of each row. Logarithms make a share of any value the same distance."""
    values = np.sign(rows.data) * (np.log(abs(rows.data)) / 10 + 1)
    mixed = (rows.indices.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    factors = mixed.view(np.int8).reshape(-1, 8)
    sums = [rows.row_sums(np.nan_to_num(values, posinf=0, neginf=0) * factors[:, -1 - k]) for k in range(_PROJECTIONS)]
    return np.stack([*sums, groups * 1e9], axis=1)


def differences(a: Sparse, b: Sparse, tolerance: float) -> tuple[Integers, Integers, Floats, Floats]:
    """For rows side by side: the row, the column and both values of each cell that differs."""
    if np.array_equal(a.indptr, b.indptr) and np.array_equal(a.indices, b.indices):
        wrong = np.flatnonzero(apart(a.data, b.data, tolerance))
        return a.rows[wrong], a.indices[wrong], a.data[wrong], b.data[wrong]
    indices, columns = np.concatenate([a.indices, b.indices]), None
    if int(indices.max()) >= 2**62 // len(a):
        columns, indices = np.unique(indices, return_inverse=True)
    width = int(indices.max()) + 1
    cells = np.concatenate([a.rows, b.rows]) * width + indices
    # Both halves are in order already, so this is one merge.
    order = np.argsort(cells, kind="stable")
    cells, given = cells[order], np.concatenate([a.data, b.data])[order]
    opens = np.append(True, cells[1:] != cells[:-1])
    values = np.zeros((2, np.count_nonzero(opens)))
    values[(order >= len(a.data)).astype(np.int8), np.cumsum(opens) - 1] = given
    wrong = np.flatnonzero(apart(values[0], values[1], tolerance))
    rows, places = np.divmod(cells[opens][wrong], width)
    return rows, places if columns is None else columns[places], values[0, wrong], values[1, wrong]
