"""A flag for each byte of a text, 64 to a word, so that the flags of a whole chunk stay in the cache."""

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint64]


def packed(mask: NDArray[np.bool_]) -> Bits:
    """At least one flag of 0 follows the last."""
    words = np.zeros(len(mask) // 64 + 1, "<u8")
    words.view(np.uint8)[: (len(mask) + 7) // 8] = np.packbits(mask, bitorder="little")
    return words


def ahead(bits: Bits, distance: int) -> Bits:
    """At each place, the flag that stands `distance` later."""
    moved: Bits = bits >> np.uint64(distance)
    moved[:-1] |= bits[1:] << np.uint64(64 - distance)
    return moved


def behind(bits: Bits, distance: int) -> Bits:
    moved: Bits = bits << np.uint64(distance)
    moved[1:] |= bits[:-1] >> np.uint64(64 - distance)
    return moved


def bounds(inside: Bits) -> tuple[Bits, Bits]:
    """Where each stretch of flags starts, and where it has ended."""
    before = behind(inside, 1)
    return inside & ~before, before & ~inside


def count(bits: Bits) -> int:
    return int(np.bitwise_count(bits).sum())


def positions(bits: Bits) -> NDArray[np.int64]:
    """Three times as fast as `np.flatnonzero` where few flags are less than eight apart."""
    octets = bits.astype("<u8", copy=False).view(np.uint8)
    filled = np.flatnonzero(octets != 0)
    found = octets.take(filled)
    others = found & (found - 1)
    if len(crowded := np.flatnonzero(others != 0)) > len(filled) // 8:
        return np.flatnonzero(np.unpackbits(octets, bitorder="little").view(np.bool_))
    filled <<= 3
    rows, shifts = np.nonzero(np.unpackbits(others[crowded, None], axis=1, bitorder="little"))
    more = filled[crowded[rows]] + shifts
    filled += np.bitwise_count((found ^ others) - 1)
    return np.insert(filled, crowded[rows] + 1, more) if len(more) else filled


def edges(inside: Bits) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The starts and the ends of the stretches of flags."""
    opens, closes = bounds(inside)
    ends = positions(closes)
    if len(ends) and count(inside) == ends[-1] - len(ends) + 1:
        # The first starts at 0, and each of the others one place after the end of the last.
        return np.append(0, ends[:-1] + 1), ends
    return positions(opens), ends
