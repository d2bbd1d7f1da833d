"""A flag for each byte of a text, 64 to a word, so that the flags of a whole chunk stay in the cache.

The flag of place 0 is the lowest bit of the first word. The examples show flags in the order of their places.
"""

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint64]

_WORD = 64
_OCTET = 8
_MAX_CROWDED = 1 / 8
"""The share of the octets with flags that may have several, before unpacking all flags is quicker."""


def packed(mask: NDArray[np.bool_]) -> Bits:
    """At least one flag of 0 follows the last, so that a stretch at the very end has a place to end at."""
    words = np.zeros(len(mask) // _WORD + 1, "<u8")
    octets = np.packbits(mask, bitorder="little")
    words.view(np.uint8)[: len(octets)] = octets
    return words


def ahead(bits: Bits, distance: int) -> Bits:
    """At each place, the flag that stands `distance` later: 00110 becomes 01100 for a distance of 1."""
    moved: Bits = bits >> np.uint64(distance)
    moved[:-1] |= bits[1:] << np.uint64(_WORD - distance)
    return moved


def behind(bits: Bits, distance: int) -> Bits:
    """At each place, the flag that stands `distance` earlier: 00110 becomes 00011 for a distance of 1."""
    moved: Bits = bits << np.uint64(distance)
    moved[1:] |= bits[:-1] >> np.uint64(_WORD - distance)
    return moved


def clear(bits: Bits, place: int) -> None:
    word, bit = divmod(place, _WORD)
    bits[word] &= ~np.uint64(1 << bit)


def count(bits: Bits) -> int:
    return int(np.bitwise_count(bits).sum())


def bounds(inside: Bits) -> tuple[Bits, Bits]:
    """Where each stretch of flags starts, and where it has ended: 110100 gives 100100 and 001010."""
    before = behind(inside, 1)
    return inside & ~before, before & ~inside


def edges(inside: Bits) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The starts and the ends of the stretches of flags: 110100 gives [0, 3] and [2, 4]."""
    opens, closes = bounds(inside)
    ends = positions(closes)
    # Mostly the first stretch starts at 0 and single places part the others, which saves a second search.
    if len(ends) and count(inside) + len(ends) - 1 == ends[-1]:
        return np.append(0, ends[:-1] + 1), ends
    return positions(opens), ends


def positions(bits: Bits) -> NDArray[np.int64]:
    """The places of the flags: 010011 gives [1, 4, 5].

    It searches octets and not single flags, which is quicker than `np.flatnonzero` where few octets have several.
    """
    octets = bits.astype("<u8", copy=False).view(np.uint8)
    filled = np.flatnonzero(octets != 0)
    flags = octets.take(filled)
    # Subtracting 1 flips the lowest flag and all below it, so this clears the lowest.
    higher_flags = flags & (flags - 1)
    crowded = np.flatnonzero(higher_flags != 0)
    if len(crowded) > _MAX_CROWDED * len(filled):
        return np.flatnonzero(np.unpackbits(octets, bitorder="little").view(np.bool_))

    # In place, since the array is large.
    places = filled
    places *= _OCTET
    owners, shifts = np.nonzero(np.unpackbits(higher_flags[crowded, np.newaxis], axis=1, bitorder="little"))
    higher_places = places[crowded[owners]] + shifts
    # A lone flag less 1 has as many bits as there are places below the flag.
    lowest_flags = flags ^ higher_flags
    places += np.bitwise_count(lowest_flags - 1)
    if not len(higher_places):
        return places
    return np.insert(places, crowded[owners] + 1, higher_places)
