"""What the signs of the dual coefficients say about which class each support vector is in.

The coefficients have a column for each vector, and a row for each class but its own. A vector's coefficient is at
least 0 against each later class, and at most 0 against each earlier one. So a vector of class c has no positive
coefficient above row c, and no negative one from row c down.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ovoparse.model.matrix import Floats, Integers


class WrongSize(NamedTuple):
    """The class whose declared size is wrong, by its number, and the size that it has."""

    number: int
    right_size: int


def wrong_class(coefficients: Floats, sizes: Sequence[int]) -> WrongSize | None:
    """The one class whose size alone, changed to fit the number of vectors, fits all signs."""
    nb_vectors = coefficients.shape[1]
    change = nb_vectors - sum(sizes)
    for number, size in enumerate(sizes):
        if size > nb_vectors:
            # No signs are needed for this one, and its sum with the others may not fit in 64 bits.
            return WrongSize(number, size + change) if size + change > 0 else None

    lowest, highest = _possible_classes(coefficients)
    if (lowest > highest).any():
        return None
    lowest, highest = _in_class_order(lowest, highest)
    # A class ends after the last vector that cannot be in a later one, and before the first that must be.
    numbers = np.arange(len(sizes))
    earliest_ends = np.searchsorted(highest, numbers, "right")
    latest_ends = np.searchsorted(lowest, numbers, "right")

    # A change in one size leaves the ends of the classes before it, and moves its own and all later ones.
    ends = np.cumsum(sizes)
    fits_as_is = (earliest_ends <= ends) & (ends <= latest_ends)
    fits_if_moved = (earliest_ends <= ends + change) & (ends + change <= latest_ends)
    candidates = [
        WrongSize(number, size + change)
        for number, size in enumerate(sizes)
        if fits_as_is[:number].all() and fits_if_moved[number:].all() and size + change > 0
    ]
    return candidates[0] if len(candidates) == 1 else None


def sizes_from_signs(coefficients: Floats) -> list[int] | None:
    """The class sizes, if the signs allow one choice only, in which no class is empty."""
    lowest, highest = _in_class_order(*_possible_classes(coefficients))
    sizes: list[int] = np.bincount(lowest, minlength=len(coefficients) + 1).tolist()
    if (lowest == highest).all() and all(sizes):
        return sizes
    return None


def _possible_classes(coefficients: Floats) -> tuple[Integers, Integers]:
    """The lowest and the highest class that each vector's own signs allow."""
    coefficients = _with_positive_first(coefficients)
    last_class = len(coefficients)
    rows = np.arange(last_class)[:, None]
    lowest = np.where(coefficients < 0, rows + 1, 0).max(axis=0, initial=0)
    highest = np.where(coefficients > 0, rows, last_class).min(axis=0, initial=last_class)
    return lowest, highest


def _in_class_order(lowest: Integers, highest: Integers) -> tuple[Integers, Integers]:
    """Narrows the bounds, since no vector's class is lower than that of a vector before it."""
    return np.maximum.accumulate(lowest), np.minimum.accumulate(highest[::-1])[::-1]


def _with_positive_first(coefficients: Floats) -> Floats:
    """Tools differ in which of two classes has the positive coefficients."""
    signed = coefficients[coefficients != 0]
    has_two_classes = len(coefficients) == 1
    if has_two_classes and len(signed) and signed[0] < 0:
        return -coefficients
    return coefficients
