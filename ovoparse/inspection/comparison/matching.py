"""Matches the vectors of two models, whatever their order: equal ones, then close ones, then edited ones.

Equal vectors are found by hashing. For the others only a few candidates are tried, and never every pair.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ovoparse.inspection.comparison.findings import differ
from ovoparse.inspection.comparison.rows import differences, projected
from ovoparse.model.matrix import Booleans, Floats, Integers, Sparse

_UNMATCHED = -1
_MOST_ROUNDS = 4
"""Near twins compete for one partner, and the loser gets its own in another round. This bounds the time."""
_CELL_BYTES = 16
"""A 64-bit column, and the 64 bits of its value."""
_SUM_ROUNDING = 1e-12
"""The share by which adding up may move a sum, even where the tolerance is 0."""
_GROUP_DISTANCE = 1e9
"""Far more than two projections lie apart, so that a vector's nearest neighbour is in its own group."""


@dataclass(frozen=True, eq=False)
class Vectors:
    """A model's distinct vectors. Each field has an entry for each."""

    rows: Sparse
    groups: Integers
    """Only vectors of the same group can match."""
    coefficients: Floats
    sizes: Floats
    """The sum of the magnitudes that went into each coefficient."""
    origins: Integers
    """The first of the model's vectors that each stands for."""
    keys: list[bytes]
    """Equal for equal vectors of one group."""

    @cached_property
    def magnitudes(self) -> Floats:
        return self.rows.row_sums(abs(self.rows.data))

    @staticmethod
    def of(rows: Sparse, *, groups: Integers, coefficients: Floats) -> "Vectors":
        """Equal vectors of one group count as one, and those without a coefficient as none."""
        used = np.flatnonzero(coefficients.any(axis=1))
        places_by_key: dict[bytes, int] = {}
        numbered = (places_by_key.setdefault(key, len(places_by_key)) for key in _keys(rows, groups, used))
        places = np.fromiter(numbered, np.int64, len(used))
        _, first_of_place = np.unique(places, return_index=True)
        origins = used[first_of_place]

        sums = np.zeros((len(origins), coefficients.shape[1]))
        sizes = np.zeros_like(sums)
        np.add.at(sums, places, coefficients[used])
        np.add.at(sizes, places, abs(coefficients[used]))

        if len(origins) < len(rows):
            rows = rows[origins]
        return Vectors(rows, groups[origins], coefficients=sums, sizes=sizes, origins=origins, keys=list(places_by_key))


def _keys(rows: Sparse, groups: Integers, wanted: Integers) -> Iterator[bytes]:
    cells = np.stack([rows.indices, rows.data.view(np.int64)], axis=1).tobytes()
    edges = (_CELL_BYTES * rows.indptr).tolist()
    for row in wanted.tolist():
        yield b"%d " % groups[row] + cells[edges[row] : edges[row + 1]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Matching:
    """Vector `a[i]` of one model is `b[i]` of the other."""

    a: Integers
    b: Integers
    edited: Integers
    """The places i at which the two differ in some values."""
    only_a: Integers
    only_b: Integers
    is_exact: bool
    """Whether each of A's vectors is in B, bit for bit."""


class _Places(NamedTuple):
    """Some vectors of A and some of B. As candidates, the two lists stand side by side."""

    a: Integers
    b: Integers


def match(a: Vectors, b: Vectors, tolerance: float) -> Matching:
    matcher = _Matcher(a, b, tolerance)
    is_exact = matcher.nb_unmatched == 0

    for _ in range(_MOST_ROUNDS):
        before = matcher.nb_unmatched
        matcher.match_where(matcher.are_close)
        if matcher.nb_unmatched == before:
            break
    is_close = matcher.partners != _UNMATCHED

    matcher.match_where(matcher.look_edited)
    matched = np.flatnonzero(matcher.partners != _UNMATCHED)
    unmatched = matcher.unmatched()
    return Matching(
        a=matched,
        b=matcher.partners[matched],
        edited=np.flatnonzero(~is_close[matched]),
        only_a=unmatched.a,
        only_b=unmatched.b,
        is_exact=is_exact,
    )


class _Matcher:
    """A matching in the making. It starts with the vectors that are equal."""

    def __init__(self, a: Vectors, b: Vectors, tolerance: float) -> None:
        self._a = a
        self._b = b
        self._tolerance = tolerance
        places_in_b = {key: place for place, key in enumerate(b.keys)}
        self.partners = np.fromiter((places_in_b.get(key, _UNMATCHED) for key in a.keys), np.int64, len(a.keys))
        """For each vector of A, the one of B that it is matched with."""

    @property
    def nb_unmatched(self) -> int:
        return int(np.count_nonzero(self.partners == _UNMATCHED))

    def unmatched(self) -> _Places:
        in_a = np.flatnonzero(self.partners == _UNMATCHED)
        in_b = np.setdiff1d(np.arange(len(self._b.keys)), self.partners)
        return _Places(in_a, in_b)

    def match_where(self, accepts: Callable[[_Places], Booleans]) -> None:
        # The order is most often unchanged, and trying that first spares importing SciPy.
        for propose in (self._in_order, self._by_nearness):
            unmatched = self.unmatched()
            if not len(unmatched.a) or not len(unmatched.b):
                return
            candidates = propose(unmatched)
            in_same_group = self._a.groups[candidates.a] == self._b.groups[candidates.b]
            is_accepted = accepts(candidates) & in_same_group
            # Where several of A's vectors claim one of B's, the first gets it.
            claimed, first_claims = np.unique(candidates.b[is_accepted], return_index=True)
            self.partners[candidates.a[is_accepted][first_claims]] = claimed

    # ---- Candidates

    def _in_order(self, unmatched: _Places) -> _Places:
        """In each group, the n-th vector of A with the n-th of B."""
        ranks_in_a = _group_and_rank(self._a.groups[unmatched.a])
        ranks_in_b = _group_and_rank(self._b.groups[unmatched.b])
        _, in_a, in_b = np.intersect1d(ranks_in_a, ranks_in_b, return_indices=True)
        return _Places(unmatched.a[in_a], unmatched.b[in_b])

    def _by_nearness(self, unmatched: _Places) -> _Places:
        """Each vector of A with the one of B whose projection is nearest."""
        from scipy.spatial import KDTree

        _, nearest = KDTree(_points(self._b, unmatched.b)).query(_points(self._a, unmatched.a))
        return _Places(unmatched.a, unmatched.b[np.asarray(nearest)])

    # ---- Tests of candidates

    def are_close(self, candidates: _Places) -> Booleans:
        """Whether every value agrees within the tolerance."""
        # Most wrong candidates differ in their sums, which spares comparing their values.
        old_sums = self._a.magnitudes[candidates.a]
        new_sums = self._b.magnitudes[candidates.b]
        is_close = ~differ(old_sums, new_sums, 2 * self._tolerance + _SUM_ROUNDING)
        hopeful = _Places(candidates.a[is_close], candidates.b[is_close])
        is_close[is_close] = self._nb_differing(hopeful) == 0
        return is_close

    def look_edited(self, candidates: _Places) -> Booleans:
        """Whether few enough values differ that it is one vector that was edited, and not two vectors."""
        lengths = np.diff(self._a.rows.indptr)[candidates.a]
        old = self._a.coefficients[candidates.a]
        new = self._b.coefficients[candidates.b]
        # The same coefficients are evidence too, so up to half of the values may then differ, and else a quarter.
        has_other_coefficients = differ(old, new, self._tolerance).any(axis=1)
        most_differing = np.where(has_other_coefficients, lengths // 4, np.maximum(1, lengths // 2))
        return np.asarray(self._nb_differing(candidates) <= most_differing)

    def _nb_differing(self, candidates: _Places) -> Integers:
        cells = differences(self._a.rows[candidates.a], self._b.rows[candidates.b], self._tolerance)
        return np.bincount(cells.rows, minlength=len(candidates.a))


def _group_and_rank(groups: Integers) -> Integers:
    """Each item's group and its place within that, as the two halves of one number."""
    order = np.argsort(groups, kind="stable")
    group_starts = np.searchsorted(groups[order], groups[order])
    ranks = np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - group_starts
    return groups.astype(np.int64) << 32 | ranks


def _points(vectors: Vectors, places: Integers) -> Floats:
    return np.column_stack([projected(vectors.rows[places]), vectors.groups[places] * _GROUP_DISTANCE])
