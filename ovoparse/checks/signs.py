"""What the signs of the dual coefficients say about which class each support vector is in.

A vector's coefficient is at least 0 against each later class, and at most 0 against each earlier one.
"""

from collections.abc import Sequence

import numpy as np

from ovoparse.model.matrix import Floats, Integers


def _possible_classes(coefficients: Floats) -> tuple[Integers, Integers]:
    """The lowest and highest class that each vector's signs allow."""
    rows = np.arange(len(coefficients))[:, None]
    low = np.where(coefficients < 0, rows + 1, 0).max(axis=0, initial=0)
    return low, np.where(coefficients > 0, rows, len(coefficients)).min(axis=0, initial=len(coefficients))


def _either_way(coefficients: Floats) -> Floats:
    """Two classes may come with either sign first."""
    signed = coefficients[coefficients != 0]
    return -coefficients if len(coefficients) == 1 and len(signed) and signed[0] < 0 else coefficients


def wrong_class(coefficients: Floats, sizes: Sequence[int]) -> tuple[int, int] | None:
    """The one class whose size alone, changed to fit the number of vectors, fits all signs; and that size."""
    count = coefficients.shape[1]
    if too_large := [number for number, size in enumerate(sizes) if size > count]:
        # No signs are needed for this one, and its sum with the others may not fit in 64 bits.
        rest = count - (sum(sizes) - sizes[too_large[0]])
        return (too_large[0], rest) if rest > 0 else None
    edges = np.cumsum(sizes)
    low, high = _possible_classes(_either_way(coefficients))
    if (low > high).any():
        return None
    # Class c must end after the last vector that cannot be later, and before the first that cannot be in it.
    least = np.searchsorted(np.minimum.accumulate(high[::-1])[::-1], np.arange(len(sizes)), "right")
    most = np.searchsorted(np.maximum.accumulate(low), np.arange(len(sizes)), "right")
    change = count - int(edges[-1])
    as_is, moved = ((least <= ends) & (ends <= most) for ends in (edges, edges + change))
    fits = [c for c in range(len(sizes)) if as_is[:c].all() and moved[c:].all() and sizes[c] + change > 0]
    return (fits[0], sizes[fits[0]] + change) if len(fits) == 1 else None


def sizes_from_signs(coefficients: Floats) -> list[int] | None:
    """The class sizes, if the signs allow one choice only."""
    low, high = _possible_classes(_either_way(coefficients))
    low, high = np.maximum.accumulate(low), np.minimum.accumulate(high[::-1])[::-1]
    sizes: list[int] = np.bincount(low, minlength=len(coefficients) + 1).tolist()
    return sizes if (low == high).all() and all(sizes) else None
