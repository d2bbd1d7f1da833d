"""Measures the support vectors' margins: after training none has y·f(s) above 1, and one below its bound has 1."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ovoparse.light_dataclass import light_dataclass
from ovoparse.model import Model
from ovoparse.model.decision import Expansion, pair_number
from ovoparse.model.evaluator import Evaluator
from ovoparse.model.kernels import Kernel
from ovoparse.model.matrix import Floats, Integers, to_dense, values_of
from ovoparse.model.packed_vectors import DENSE_FROM

TOLERANCE = 2e-3
"""Solvers stop within 1e-3 of the margin by default."""
BREACH = 5
"""A miss of this many slacks is not the solver's or the printing's."""
_ROUNDING = 3e-6
"""The share of a sum's size that six printed digits can move it by."""
SAMPLE = 96
_ALL_UP_TO = 300
"""Up to this many vectors, measuring all is as quick as choosing some."""
_LEAST_PROBE, _MOST_PROBE = 12, 32
"""Up to the most, a matrix product costs little more than reading the vectors once."""
_GOLDEN_RATIO = 1.618033988749895

Mask = NDArray[np.bool_]


@light_dataclass
class Members:
    """Each (vector, pair of classes) with a coefficient. One is `free` if it seems to be below its bound.

    Bounds are not in the file. A coefficient that is the largest on its side, or shared, is taken to be at one.
    """

    vector: Integers
    row: Integers
    pair: Integers
    side: Floats
    free: Mask
    weight: Floats

    def __getitem__(self, kept: Mask | Integers) -> "Members":
        return Members(**{name: part[kept] for name, part in vars(self).items()})

    def __len__(self) -> int:
        return len(self.vector)


def members_of(model: Model, coefficients: Floats) -> Members:
    """In the order of their vectors."""
    sizes, count = model.class_sizes, coefficients.shape[1]
    own = np.repeat(np.arange(len(sizes)), sizes) if sizes else (coefficients[0] < 0).astype(np.int64)
    free = np.zeros(coefficients.shape, np.bool_)
    groups = [np.arange(*edges) for edges in pairwise(np.cumsum([0, *sizes]))] or [
        np.flatnonzero(own == c) for c in (0, 1)
    ]
    for group in groups:
        magnitudes = abs(coefficients[:, group])
        order = np.argsort(magnitudes, axis=1)
        rising = np.take_along_axis(magnitudes, order, axis=1)
        apart = np.diff(rising, axis=1) > 1e-7 * rising[:, 1:]
        alone = np.zeros(rising.shape, np.bool_)
        alone[:, :-1] = apart
        alone[:, 1:] &= apart
        free[np.arange(len(free))[:, None], group[order]] = alone
    vector, row = np.nonzero(coefficients.T) if count else (np.empty(0, np.int64),) * 2
    mine, weight = own[vector], coefficients[row, vector]
    other = row + (row >= mine)
    side = np.where(mine < other, 1.0, -1.0)
    # Formats differ in which of two classes is positive, so the majority of the signs says.
    if len(sizes) == 2 and (side * np.sign(weight)).sum() < 0:
        side = -side
    pair = pair_number(np.minimum(mine, other), np.maximum(mine, other), max(len(sizes), 2))
    return Members(vector, row, pair, side, free[row, vector], weight)


def sample(model: Model, members: Members, size: int = SAMPLE) -> Members:
    """The members of a fixed few vectors: from each class, those that are free in the most pairs."""
    count = len(model.vectors)
    if count <= max(size, min(_ALL_UP_TO, 3 * size)):
        return members
    merit = np.bincount(members.vector, members.free + 0.01, count)
    sizes = model.class_sizes
    groups = np.repeat(np.arange(len(sizes)), sizes) if sizes else np.bincount(members.vector, members.side < 0, count)
    # A Weyl sequence spreads equal merits over the file, so that damage to one stretch of it is seen.
    spread = np.arange(count) * _GOLDEN_RATIO % 1
    order = np.lexsort((spread, -merit, groups))
    rank = np.arange(count) - np.searchsorted(groups[order], groups[order])
    quota = max(4, size // max(len(sizes), 2))
    chosen = np.zeros(count, np.bool_)
    chosen[order[rank < quota][: 2 * size]] = True
    return members[chosen[members.vector]]


def probe(members: Members) -> Members:
    """The members of a few of the vectors that between them have a free one in every pair, if there are such."""
    # Greedy set cover: each step takes the vector that is free in the most pairs still open.
    vectors, owners = np.unique(members.vector, return_inverse=True)
    open_pairs = np.zeros(members.pair.max() + 1, np.bool_)
    open_pairs[members.pair] = True
    chosen = np.zeros(len(vectors), np.bool_)
    while open_pairs.any() or np.count_nonzero(chosen) < min(_LEAST_PROBE, len(chosen)):
        gains = np.bincount(owners, members.free * (open_pairs[members.pair] + 1e-6)) * ~chosen
        if not gains.any() or np.count_nonzero(chosen) == _MOST_PROBE:
            return members
        chosen[best := gains.argmax()] = True
        open_pairs[members.pair[(owners == best) & members.free]] = False
    return members[chosen[owners]]


@light_dataclass
class Margins:
    """`miss` is f(s) − y for each member, and `slack` how much of that solver and printing account for."""

    members: Members
    miss: Floats
    slack: Floats
    size: Floats
    """The Euclidean norm of the terms that each value sums."""

    def __getitem__(self, kept: Mask | Integers) -> "Margins":
        return Margins(self.members[kept], self.miss[kept], self.slack[kept], self.size[kept])

    def moved(self, change: Floats | float) -> "Margins":
        return replace(self, miss=self.miss + change)

    @property
    def on_margin(self) -> Mask:
        return abs(self.miss) <= self.slack

    @property
    def beyond(self) -> Mask:
        return ~(self.members.side * self.miss <= BREACH * self.slack)

    @property
    def wrong(self) -> Mask:
        return self.beyond | (self.members.free & ~(abs(self.miss) <= BREACH * self.slack))

    @property
    def error(self) -> float:
        """How badly the law is broken, on a scale that a few vectors at unseen bounds do not dominate."""
        off = np.where(self.members.free, abs(self.miss), np.maximum(self.members.side * self.miss, 0))
        return float(np.log1p(np.nan_to_num(off / self.slack, nan=1e30)).mean()) if len(off) else 0.0

    def proves(self, spare: int) -> bool:
        """Whether the law holds on both sides, at `spare` more vectors than the intercepts account for."""
        on, members = self.on_margin, self.members
        both_sides = len(set(members.side[on].tolist())) == 2
        enough = np.count_nonzero(on) - len(set(members.pair[on].tolist())) >= spare
        most = np.count_nonzero(on & members.free) >= 0.5 * np.count_nonzero(members.free) or np.count_nonzero(on) >= 12
        return bool(both_sides and enough and most and not self.beyond.any())


def gram(model: Model, kernel: Kernel, vectors: Integers) -> Floats:
    """The kernel's values between some of the vectors and all of them."""
    if len(vectors) <= _MOST_PROBE < len(model.vectors) and not model.scaling:
        # Kernels are symmetric, and laying out the few is cheaper than laying out all.
        few = model.vectors[vectors]
        few = to_dense(few) if values_of(few).size >= DENSE_FROM * len(few) * few.shape[1] else few
        return Evaluator(kernel, few, as_is=True).map(model.vectors, lambda values, _: values).T
    evaluator = Evaluator(kernel, model.vectors, scaling=model.scaling, as_is=True)
    return evaluator.map(model.vectors[vectors], lambda values, _: values)


def margins_from(model: Model, members: Members, values: Floats, rows: Integers) -> Margins:
    """`values` has the kernel's values, and `rows` the row in it of each member."""
    coefficients = np.empty(0) if model.coefficients is None else model.coefficients
    with np.errstate(all="ignore"):
        sums = Expansion(coefficients, model.class_sizes)(values)[rows, members.pair]
        sizes = np.sqrt(Expansion(coefficients**2, model.class_sizes)(values * values)[rows, members.pair])
    intercepts = model.intercepts[members.pair]
    slack = TOLERANCE + _ROUNDING * (3 * sizes + abs(intercepts))
    return Margins(members, sums + intercepts - members.side, np.minimum(np.nan_to_num(slack), 0.05), sizes)


def measure(model: Model, members: Members) -> Margins:
    vectors, rows = np.unique(members.vector, return_inverse=True)
    if len(vectors) <= _MOST_PROBE and len(model.intercepts) <= len(model.vectors):
        return margins_from(model, members, gram(model, model.kernel, vectors), rows)
    evaluator = Evaluator(model.kernel, model.vectors, scaling=model.scaling, as_is=len(vectors) < 1000)
    evaluator.reserve(len(model.intercepts))

    def finish(values: Floats, block: slice) -> Floats:
        start, stop = np.searchsorted(rows, [block.start, block.stop])
        part = margins_from(model, members[np.arange(start, stop)], values, rows[start:stop] - block.start)
        return np.stack([part.miss, part.slack, part.size], axis=1)

    found = evaluator.map(model.vectors[vectors], finish)
    return Margins(members, miss=found[:, 0], slack=found[:, 1], size=found[:, 2])


def looks_trained(coefficients: Floats) -> bool:
    """Hand-made models have round coefficients and obey no law. So do trained ones with all at their bounds."""
    magnitudes = abs(coefficients[coefficients != 0])[:10_000]
    scaled = magnitudes / 10.0 ** np.floor(np.log10(np.maximum(magnitudes, 1e-300))) * 1000
    return bool((abs(scaled - np.round(scaled)) > 1e-6).any())
