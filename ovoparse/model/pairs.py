"""The arithmetic of one-versus-one: which pair of classes is which, and where its coefficients are.

Pairs are numbered in LIBSVM's order: (0,1), (0,2), …, (1,2), … The support vectors are grouped by class, and each
has a coefficient against every other class, in the order of those classes. All numbers count from 0.

What takes a class's number also takes an array of them.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import isqrt
from typing import TypeVar

import numpy as np

from ovoparse.model.matrix import Integers

Numbers = TypeVar("Numbers", int, Integers)


def pair_count(nb_classes: int) -> int:
    return nb_classes * (nb_classes - 1) // 2


def nb_classes_with(nb_pairs: int) -> int | None:
    """The k that solves k·(k−1)/2 = nb_pairs, if there is one."""
    nb_classes = (1 + isqrt(1 + 8 * nb_pairs)) // 2
    return nb_classes if pair_count(nb_classes) == nb_pairs else None


def class_pairs(nb_classes: int) -> tuple[Integers, Integers]:
    """The lower class of each pair, and the higher."""
    low, high = np.triu_indices(nb_classes, 1)
    return low, high


def pair_number(low: Numbers, high: Numbers, nb_classes: int) -> Numbers:
    """The number of the pair of the classes `low` < `high`."""
    pairs_of_lower_classes = low * (2 * nb_classes - low - 1) // 2
    number: Numbers = pairs_of_lower_classes + high - low - 1
    return number


def pair_between(one: Integers, other: Integers, nb_classes: int) -> Integers:
    """The number of the pair of two classes that come in either order."""
    return pair_number(np.minimum(one, other), np.maximum(one, other), nb_classes)


def coefficient_row(own: Numbers, opponent: Numbers) -> Numbers:
    """The row with the coefficients of class `own`'s vectors against `opponent`. There is none against itself."""
    return opponent - (opponent > own)


def opponent_in_row(own: Numbers, row: Numbers) -> Numbers:
    """The class against which a vector of class `own` has its coefficient in `row`."""
    return row + (row >= own)


def class_edges(class_sizes: Sequence[int]) -> list[int]:
    """The first vector of each class, and then the number of vectors."""
    return list(accumulate(class_sizes, initial=0))


def class_slices(class_sizes: Sequence[int]) -> list[slice]:
    """The vectors of each class."""
    return [slice(start, stop) for start, stop in pairwise(class_edges(class_sizes))]


def vector_classes(class_sizes: Sequence[int]) -> Integers:
    """The class of each vector."""
    return np.repeat(np.arange(len(class_sizes)), class_sizes)
