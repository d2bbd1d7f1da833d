"""Converts many tokens to numbers at once. Each value is the same as Python's, to the bit."""

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast.arrays import Flags, Floats, Indices, Text
from ovoparse.syntax.bulk import arrow
from ovoparse.syntax.bulk.ascii import POINT, ZERO
from ovoparse.syntax.grammar.ebnf import Kind
from ovoparse.syntax.parser.lexer import MAX_TOKEN
from ovoparse.syntax.parser.values import MAX_INTEGER, convert

DECIMAL = rb"[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|(?i:nan|inf(?:inity)?))"
"""Every text that Arrow casts to a finite float matches this. A terminal that is just this needs no other check."""

_FEW_DIGITS = 7
"""Each digit costs a pass over the tokens, so longer integers are left to Arrow."""
_INT32_DIGITS = 9
"""Every integer of so many digits fits in 32 bits."""
_SAMPLE = 64
"""About how many tokens are looked at to choose a short cut."""
_SHORT_CUT_SHARE = 0.5
"""A short cut is taken if so much of the sample gains by it, since the other tokens then cost more."""


class Refused(Exception):
    """The tokens that start at `places` cannot be read on the bulk path, and are left to the token path."""

    def __init__(self, places: Indices) -> None:
        self.places = places


def floats(text: Text, starts: Indices, ends: Indices, wanted: Flags | None = None) -> Floats:
    """The values of tokens that a pattern has checked. One that is not `wanted` is 0. Raises `Refused`."""
    if not len(starts):
        return np.empty(0)
    if wanted is not None and not wanted.all():
        padded = np.zeros(len(starts))
        padded[wanted] = floats(text, starts[wanted], ends[wanted])
        return padded
    values = _cast_floats(text, starts, ends, checked_lengths(starts, ends))
    if values is None:
        return np.array(_one_by_one(Kind.FLOAT, text, starts, ends), np.float64)
    return values


def integers(text: Text, starts: Indices, ends: Indices) -> NDArray[np.signedinteger]:
    """The values of tokens that a pattern has checked, in 32 bits if they are short. Raises `Refused`."""
    lengths = checked_lengths(starts, ends)
    longest = int(lengths.max())
    if longest <= _FEW_DIGITS and (unsigned := _by_digits(text, ends, lengths, longest)) is not None:
        return unsigned
    dtype: type[np.signedinteger] = np.int32 if longest <= _INT32_DIGITS else np.int64
    values = arrow.cast(text, starts, ends, dtype)
    if values is None:
        # Arrow refuses a plus sign on an integer, and an integer out of range.
        return np.array(_one_by_one(Kind.INT, text, starts, ends), dtype)
    # Arrow takes -2**63, which the token path does not.
    if dtype is np.int64 and values.min() < -MAX_INTEGER:
        raise Refused(starts[values < -MAX_INTEGER])
    return values


def decimals(text: Text, starts: Indices, ends: Indices) -> Floats | None:
    """The values of tokens that no pattern has checked, if they are all finite `DECIMAL`s."""
    lengths = ends - starts
    if not len(starts) or lengths.max() > MAX_TOKEN:
        return None
    values = _cast_floats(text, starts, ends, lengths)
    if values is None or not np.isfinite(values).all():
        return None
    return values


def checked_lengths(starts: Indices, ends: Indices) -> Indices:
    """The tokens' lengths. Raises `Refused` for those that are too long for the lexer."""
    lengths = ends - starts
    if lengths.max() > MAX_TOKEN:
        raise Refused(starts[lengths > MAX_TOKEN])
    return lengths


def _one_by_one(kind: Kind, text: Text, starts: Indices, ends: Indices) -> list[float | int | bytes | None]:
    values = [convert(kind, token) for token in arrow.texts(text, starts, ends)]
    if None in values:
        raise Refused(starts[[value is None for value in values]])
    return values


def _by_digits(text: Text, ends: Indices, lengths: Indices, longest: int) -> NDArray[np.int32] | None:
    """Short integers by Horner's method, with the tokens aligned on the right. None if one has a sign.

    For `7 42` the columns of digits are [0, 4] and [7, 2], and [0, 4] * 10 + [7, 2] is [7, 42].
    """
    small_lengths = lengths.astype(np.uint8)
    first_column = ends - longest
    if first_column[0] < 0:
        # The first token is too near the start for a window of this width.
        text = np.pad(text, (longest, 0))
        first_column = ends
    values = np.zeros(len(ends), np.int32)
    for column in range(longest):
        digits = text[column:].take(first_column)
        # Bytes below "0" wrap around, so that whatever is no digit ends up above 9.
        digits -= ZERO
        # What lies left of a shorter token is not part of it.
        digits *= small_lengths >= longest - column
        if digits.max() > 9:
            return None
        values *= 10
        values += digits
    return values


def _cast_floats(text: Text, starts: Indices, ends: Indices, lengths: Indices) -> Floats | None:
    """Tokens like `1` and `0.0` fill one-hot data and images, so where they abound only the others are cast."""
    step = len(starts) // _SAMPLE + 1
    sample_lengths = lengths[::step]
    may_be_zero = (sample_lengths == len(b"0.0")) & (text[ends[::step] - 1] == ZERO)
    if (sample_lengths == 1).mean() >= _SHORT_CUT_SHARE:
        values, others = _single_digits(text, starts, lengths)
    elif may_be_zero.mean() >= _SHORT_CUT_SHARE:
        values, others = _zeros(text, starts, lengths)
    else:
        return arrow.cast(text, starts, ends, np.float64)
    rest = arrow.cast(text, starts.take(others), ends.take(others), np.float64)
    if rest is None:
        return None
    values[others] = rest
    return values


def _single_digits(text: Text, starts: Indices, lengths: Indices) -> tuple[Floats, Indices]:
    """The values of the tokens of one digit, and which are the others: `1 2.5 3` gives [1, ?, 3] and [1]."""
    digits = text.take(starts) - np.uint8(ZERO)
    return digits.astype(np.float64), np.flatnonzero((lengths != 1) | (digits > 9))


def _zeros(text: Text, starts: Indices, lengths: Indices) -> tuple[Floats, Indices]:
    """The values of the tokens `0.0`, and which are the others: `0.0 2.5 0.0` gives [0, ?, 0] and [1]."""
    opens_zero = (text[:-2] == ZERO) & (text[1:-1] == POINT) & (text[2:] == ZERO)
    # A token in the last two bytes is clipped to another's flag, but it is ruled out by its length.
    others = np.flatnonzero((lengths != len(b"0.0")) | ~opens_zero.take(starts, mode="clip"))
    return np.zeros(len(starts)), others
