"""Chooses the vectors to measure. Measuring all of them takes time in the square of the model's size."""

import numpy as np

from ovoparse.audit.margins import FEW_VECTORS, Members
from ovoparse.model import Model
from ovoparse.model.matrix import Integers, values_of
from ovoparse.model.pairs import vector_classes

SAMPLE = 96
_ALL_UP_TO = 300
"""Up to this many vectors, measuring all is as quick as choosing some."""
_LEAST_PER_CLASS = 4
_BOUND_MERIT = 0.01
"""A member at its bound shows little, but more than a coefficient of 0."""
_GOLDEN_RATIO = 1.618033988749895

_LEAST_PROBE = 12
_COVERED_GAIN = 1e-6
"""Once every pair is covered, this still prefers the vectors that are free in the most pairs."""

_CHEAP_WORK = 2e8
"""Multiplications that take some hundredths of a second."""
_KERNEL_WORK = 20
"""The cost of a kernel's function, in multiplications."""


def sample(model: Model, members: Members, size: int = SAMPLE) -> Members:
    """The members of about `size` vectors, always the same: from each class, those free in the most pairs."""
    nb_vectors = len(model.vectors)
    if nb_vectors <= max(size, min(_ALL_UP_TO, 3 * size)):
        return members
    if model.class_sizes:
        classes = vector_classes(model.class_sizes)
    else:
        classes = np.bincount(members.vector, members.side < 0, nb_vectors)
    merit = np.bincount(members.vector, members.free + _BOUND_MERIT, nb_vectors)
    # A Weyl sequence spreads equal merits over the file, so that damage to one stretch of it is seen.
    tie_break = np.arange(nb_vectors) * _GOLDEN_RATIO % 1
    order = np.lexsort((tie_break, -merit, classes))

    sorted_classes = classes[order]
    rank_in_class = np.arange(nb_vectors) - np.searchsorted(sorted_classes, sorted_classes)
    quota = max(_LEAST_PER_CLASS, size // max(len(model.class_sizes), 2))
    # With very many classes, even the least quota would add up to too many.
    chosen = order[rank_in_class < quota][: 2 * size]
    is_chosen = np.zeros(nb_vectors, np.bool_)
    is_chosen[chosen] = True
    return members[is_chosen[members.vector]]


def probe(members: Members) -> Members:
    """The members of a few vectors that between them have a free one in every pair; all, if there are no such.

    Greedy set cover: each step takes the vector that is free in the most pairs still open.
    """
    vectors, owners = np.unique(members.vector, return_inverse=True)
    is_open = np.zeros(members.pair.max() + 1, np.bool_)
    is_open[members.pair] = True
    is_chosen = np.zeros(len(vectors), np.bool_)
    while is_open.any() or np.count_nonzero(is_chosen) < min(_LEAST_PROBE, len(vectors)):
        gains = np.bincount(owners, members.free * (is_open[members.pair] + _COVERED_GAIN))
        gains[is_chosen] = 0
        if not gains.any() or np.count_nonzero(is_chosen) == FEW_VECTORS:
            return members
        best = gains.argmax()
        is_chosen[best] = True
        is_open[members.pair[(owners == best) & members.free]] = False
    return members[is_chosen[owners]]


def cheap_vectors(model: Model) -> int:
    """How many vectors can be measured in no time that a user would notice."""
    work_per_vector = values_of(model.vectors).size + _KERNEL_WORK * model.nb_svs
    return int(_CHEAP_WORK / work_per_vector)


def whole_pairs(model: Model, members: Members, pairs: Integers, *, room: int) -> Members:
    """The members of as many of the pairs, the smallest first, as have `room` vectors between them."""
    if room < model.nb_svs:
        counts = np.bincount(members.pair, minlength=len(model.intercepts))[pairs]
        by_size = np.argsort(counts, kind="stable")
        fits = np.cumsum(counts[by_size]) <= room
        pairs = pairs[by_size[fits]]
    return members[np.isin(members.pair, pairs)]
