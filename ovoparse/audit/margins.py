"""Measures the support vectors' margins: after training none has y·f(s) above 1, and one below its bound has 1.

Here f is the decision function of a pair of classes, s a support vector, and y its side of the boundary, +1 or −1.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ovoparse.light_dataclass import light_dataclass
from ovoparse.model import Model
from ovoparse.model.evaluator import Evaluator
from ovoparse.model.expansion import Expansion
from ovoparse.model.kernels import Kernel
from ovoparse.model.matrix import Floats, Integers, to_dense, values_of
from ovoparse.model.packed_vectors import DENSE_FROM
from ovoparse.model.pairs import class_slices, opponent_in_row, pair_between, vector_classes

Mask = NDArray[np.bool_]

TOLERANCE = 2e-3
"""Solvers stop within 1e-3 of the margin by default."""
BREACH = 5
"""A miss of this many slacks is not the solver's or the printing's."""
FEW_VECTORS = 32
"""For up to this many, a matrix product costs little more than reading all the vectors once."""

_ROUNDING = 3e-6
"""The share of a sum's size that six printed digits can move it by."""
_MOST_SLACK = 0.05
"""With more, a model with huge terms would have every vector on its margin, and so prove anything."""
_SAME_BOUND = 1e-7
"""Coefficients that differ by less than this share are one bound, to the precision of float32."""
_PLENTY_ON_MARGIN = 12
"""So many are no chance, even if most of the seemingly free ones are at bounds of their own."""
_PACKING_PAYS_FROM = 1000
"""Fewer vectors than this do not repay the evaluator's laying out of the model."""
_HUGE = 1e30
"""Stands in for a miss that is not a number."""


@light_dataclass
class Members:
    """Each (vector, pair of classes) that has a coefficient other than 0, as parallel arrays."""

    vector: Integers
    row: Integers
    """The coefficient's row in `Model.coefficients`."""
    pair: Integers
    side: Floats
    """y, the decision value that the vector has if it is on its margin."""
    free: Mask
    """Whether the coefficient seems to be below its bound."""
    coefficient: Floats

    def __getitem__(self, kept: Mask | Integers) -> "Members":
        return Members(
            vector=self.vector[kept],
            row=self.row[kept],
            pair=self.pair[kept],
            side=self.side[kept],
            free=self.free[kept],
            coefficient=self.coefficient[kept],
        )

    def __len__(self) -> int:
        return len(self.vector)

    def of_pair(self, pair: int) -> "Members":
        return self[self.pair == pair]

    @property
    def alpha(self) -> Floats:
        """y times the coefficient, which training makes positive."""
        return self.side * self.coefficient


def members_of(model: Model, coefficients: Floats) -> Members:
    """A model's members, in the order of their vectors."""
    sizes = model.class_sizes
    if sizes:
        classes = vector_classes(sizes)
        groups = [np.arange(own.start, own.stop) for own in class_slices(sizes)]
    else:
        # The file does not group its vectors, so their signs stand in for the classes.
        classes = (coefficients[0] < 0).astype(np.int64)
        groups = [np.flatnonzero(classes == number) for number in (0, 1)]
    free = np.zeros(coefficients.shape, np.bool_)
    for group in groups:
        free[:, group] = _seem_free(abs(coefficients[:, group]))

    vector, row = np.nonzero(coefficients.T)
    coefficient = coefficients[row, vector]
    own = classes[vector]
    opponent = opponent_in_row(own, row)
    side = np.where(own < opponent, 1.0, -1.0)
    # The side follows the majority of two classes' signs, and not `model.positive`. A model that has them all the
    # other way is one fault, which `class_order` or `signs` reports, and its margins can still be measured.
    if len(sizes) == 2 and (side * np.sign(coefficient)).sum() < 0:
        side = -side
    pair = pair_between(own, opponent, max(len(sizes), 2))
    return Members(vector=vector, row=row, pair=pair, side=side, free=free[row, vector], coefficient=coefficient)


def _seem_free(magnitudes: Floats) -> Mask:
    """Which of one class's coefficients, a row for each opponent, seem to be below their bound.

    Bounds are not in the file. A coefficient that is the largest in its row, or shared, is taken to be at one.
    """
    order = np.argsort(magnitudes, axis=1)
    rising = np.take_along_axis(magnitudes, order, axis=1)
    has_gap = np.diff(rising, axis=1) > _SAME_BOUND * rising[:, 1:]
    is_alone = np.zeros(rising.shape, np.bool_)
    is_alone[:, :-1] = has_gap  # to the next larger one, which the largest does not have
    is_alone[:, 1:] &= has_gap  # and to the next smaller one
    free = np.empty_like(is_alone)
    np.put_along_axis(free, order, is_alone, axis=1)
    return free


@light_dataclass
class Margins:
    """How far each member lies from its margin."""

    members: Members
    miss: Floats
    """f(s) − y."""
    slack: Floats
    """How much of a miss the solver and the printing account for."""
    size: Floats
    """The Euclidean norm of the terms that f(s) sums."""

    def __getitem__(self, kept: Mask | Integers) -> "Margins":
        return Margins(self.members[kept], miss=self.miss[kept], slack=self.slack[kept], size=self.size[kept])

    def of_pair(self, pair: int) -> "Margins":
        return self[self.members.pair == pair]

    def emptied(self) -> "Margins":
        return self[np.zeros(len(self.members), np.bool_)]

    def moved(self, change: Floats | float) -> "Margins":
        """The margins once f has changed by so much."""
        return replace(self, miss=self.miss + change)

    @property
    def values(self) -> Floats:
        """f(s)."""
        return self.miss + self.members.side

    @property
    def excess(self) -> Floats:
        """y·f(s) − 1: above 0 beyond the margin, and below 0 inside it."""
        return self.members.side * self.miss

    @property
    def violation(self) -> Floats:
        """The part of each miss that breaks the law. A vector at its bound may lie inside its margin."""
        return np.where(self.members.free, abs(self.miss), np.maximum(self.excess, 0))

    @property
    def on_margin(self) -> Mask:
        return abs(self.miss) <= self.slack

    @property
    def beyond(self) -> Mask:
        # Negated, so that a value that is not a number counts as a breach.
        return ~(self.excess <= BREACH * self.slack)

    @property
    def wrong(self) -> Mask:
        """Those that are beyond their margin, or free and off it."""
        is_near = abs(self.miss) <= BREACH * self.slack
        return self.beyond | (self.members.free & ~is_near)

    @property
    def error(self) -> float:
        """How badly the law is broken. The logarithm keeps a few vectors at unseen bounds from dominating it."""
        if not len(self.members):
            return 0.0
        in_slacks = np.nan_to_num(self.violation / self.slack, nan=_HUGE)
        return float(np.log1p(in_slacks).mean())

    def proves(self, *, spare: int) -> bool:
        """Whether the law holds on both sides, at `spare` more vectors than the intercepts account for."""
        on_margin = self.on_margin
        members = self.members
        nb_on_margin = np.count_nonzero(on_margin)
        has_both_sides = len(set(members.side[on_margin].tolist())) == 2
        # Each pair's intercept can put one vector on its margin, whatever else is wrong.
        nb_spare = nb_on_margin - len(set(members.pair[on_margin].tolist()))
        has_most_free = 2 * np.count_nonzero(on_margin & members.free) >= np.count_nonzero(members.free)
        is_widespread = has_most_free or nb_on_margin >= _PLENTY_ON_MARGIN
        return bool(has_both_sides and nb_spare >= spare and is_widespread and not self.beyond.any())


def measure(model: Model, members: Members) -> Margins:
    """The margins of some members, which must be in the order of their vectors."""
    vectors, rows = np.unique(members.vector, return_inverse=True)
    nb_pairs = len(model.intercepts)
    if len(vectors) <= FEW_VECTORS and nb_pairs <= len(model.vectors):
        return margins_from(model, members, gram(model, model.kernel, vectors), rows)

    def measure_block(kernel_values: Floats, block: slice) -> Floats:
        start, stop = np.searchsorted(rows, [block.start, block.stop])
        own = members[np.arange(start, stop)]
        part = margins_from(model, own, kernel_values, rows[start:stop] - block.start)
        return np.stack([part.miss, part.slack, part.size], axis=1)

    # In blocks, since all the kernel values at once would take memory in the square of the model's size.
    is_brief = len(vectors) < _PACKING_PAYS_FROM
    evaluator = Evaluator(model.kernel, model.vectors, scaling=model.scaling, as_is=is_brief)
    evaluator.reserve(nb_pairs)
    miss, slack, size = evaluator.map(model.vectors[vectors], measure_block).T
    return Margins(members, miss=miss, slack=slack, size=size)


def margins_from(model: Model, members: Members, kernel_values: Floats, rows: Integers) -> Margins:
    """The margins from a part of the Gram matrix. `rows` has each member's row in it."""
    coefficients = model.coefficients
    assert coefficients is not None
    with np.errstate(all="ignore"):
        sums = Expansion(coefficients, model.class_sizes)(kernel_values)[rows, members.pair]
        squares = Expansion(coefficients**2, model.class_sizes)(kernel_values * kernel_values)[rows, members.pair]
        sizes = np.sqrt(squares)
    intercepts = model.intercepts[members.pair]
    # Independent rounding errors of the terms stay within three standard deviations.
    slack = TOLERANCE + _ROUNDING * (3 * sizes + abs(intercepts))
    return Margins(
        members,
        miss=sums + intercepts - members.side,
        slack=np.minimum(np.nan_to_num(slack), _MOST_SLACK),
        size=sizes,
    )


def gram(model: Model, kernel: Kernel, vectors: Integers) -> Floats:
    """Some rows of the Gram matrix: the kernel's values between these vectors and all."""
    chosen = model.vectors[vectors]
    if len(vectors) <= FEW_VECTORS < len(model.vectors) and not model.scaling:
        # Kernels are symmetric, and laying out the few is cheaper than laying out all.
        if values_of(chosen).size >= DENSE_FROM * len(chosen) * chosen.shape[1]:
            chosen = to_dense(chosen)
        return Evaluator(kernel, chosen, as_is=True).map(model.vectors, _as_they_are).T
    return Evaluator(kernel, model.vectors, scaling=model.scaling, as_is=True).map(chosen, _as_they_are)


def _as_they_are(kernel_values: Floats, _block: slice) -> Floats:
    return kernel_values


def greatest_by_pair(pair: Integers, values: Floats, nb_pairs: int) -> Floats:
    """The greatest of the values in each pair, or −∞ for a pair that has none."""
    greatest = np.full(nb_pairs, -np.inf)
    np.maximum.at(greatest, pair, values)
    return greatest
