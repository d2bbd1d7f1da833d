"""Finds the tokens in a chunk of free numbers. Where zeros abound, as in images, it lists only the others."""

from typing import NamedTuple

import numpy as np

from ovoparse.ast import bits
from ovoparse.ast.arrays import Indices, Text, indices
from ovoparse.ast.bits import Bits

_LISTED_EVERY = 256
"""After a fault the token path reads on to a listed item, so in every so many words of flags zeros are listed too."""


class Listing(NamedTuple):
    """The listed tokens of a chunk. Every value that is not listed is 0."""

    starts: Indices
    ends: Indices
    slots: Indices
    """The index of each listed token among all the values, and at last the number of values."""
    breaks: Indices
    """For each newline, the index of the value after it."""


def all_tokens(in_token: Bits, newlines: Indices) -> Listing:
    """`5 0 7` gives the starts [0, 2, 4], the ends [1, 3, 5] and the slots [0, 1, 2, 3]."""
    starts, ends = bits.edges(in_token)
    return Listing(starts, ends, slots=np.arange(len(starts) + 1), breaks=indices(np.searchsorted(starts, newlines)))


def tokens_after_marks(in_token: Bits, marks: Indices, newlines: Indices) -> Listing:
    """The first token after each mark. Where a mark has none of its own, the pattern refuses the item."""
    starts, ends = bits.edges(in_token)
    if len(starts):
        following = np.minimum(np.searchsorted(starts, marks), len(starts) - 1)
        starts, ends = starts[following], ends[following]
    else:
        starts = ends = marks
    return Listing(starts, ends, slots=np.arange(len(marks) + 1), breaks=indices(np.searchsorted(starts, newlines)))


def tokens_between_zeros(text: Text, in_token: Bits, zero: bytes, newlines: Indices) -> Listing | None:
    """Lists the tokens other than `zero`, and counts the zeros between two of them from their distance.

    In `5 0 0 7`, five bytes lie between 5 and 7. A zero takes two with its blank, so there are two zeros, and the
    slots are [0, 3, 4]. None if gaps of several blanks make that count wrong.
    """
    opens, closes = bits.bounds(in_token)
    skipped = _zeros_to_skip(text, opens, closes, zero)
    # The end of the text stands for one more token, up to which the last zeros are counted.
    starts = np.append(bits.positions(opens ^ skipped), len(text))
    ends = bits.positions(closes ^ bits.behind(skipped, len(zero)))

    # The step from one slot to the next is the gap over the width of a zero, rounded up. In place, for speed.
    width = len(zero) + 1
    steps = starts[1:] - ends
    steps[-1:] = np.maximum(steps[-1:], 1)
    steps += width - 1
    steps //= width
    slots = np.zeros(len(starts), np.int64)
    np.cumsum(steps, out=slots[1:])

    # Wide gaps can only count too many zeros, so if the total is right then every step is.
    if starts[0] != 0 or slots[-1] - len(ends) != bits.count(skipped):
        return None
    following = np.searchsorted(starts, newlines)
    zeros_opening_line = (starts[following] - newlines - 1) // width
    return Listing(starts[:-1], ends, slots, breaks=slots[following] - zeros_opening_line)


def _zeros_to_skip(text: Text, opens: Bits, closes: Bits, zero: bytes) -> Bits:
    """A flag at the start of each token that is `zero` and need not be listed."""
    is_byte = {byte: bits.packed(text == byte) for byte in set(zero)}
    found = opens & is_byte[zero[0]] & bits.ahead(closes, len(zero))
    for distance, byte in enumerate(zero[1:], 1):
        found &= bits.ahead(is_byte[byte], distance)
    found[_LISTED_EVERY::_LISTED_EVERY] = 0
    # The first token starts the count, and a last one may have no separator to be counted by.
    bits.clear(found, 0)
    bits.clear(found, len(text) - len(zero))
    return found
