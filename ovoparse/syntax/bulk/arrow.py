"""RE2 matching and number conversion in bulk, by Arrow, on bytes that are never copied."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ovoparse.ast.arrays import Indices
from ovoparse.syntax.grammar.ebnf import Kind
from ovoparse.syntax.parser.lexer import MAX_TOKEN
from ovoparse.syntax.parser.values import MAX_INTEGER, convert

Text = NDArray[np.uint8]

DECIMAL = rb"[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|(?i:nan|inf(?:inity)?))"
"""Every text that Arrow casts to a finite float matches this. A terminal that is just this needs no other check."""
_FEW_DIGITS = 7


class Refused(Exception):
    """The tokens that start at `places` cannot be converted here, and are left to Lark."""

    def __init__(self, places: Indices) -> None:
        self.places = places


def _slots(text: Text, offsets: Indices, kind: Any, validity: bytes | None = None) -> Any:
    buffers = [validity and pa.py_buffer(validity), pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(kind, len(offsets) - 1, buffers)


def matches(pattern: str, text: Text, offsets: Indices, whole: bool = True) -> NDArray[np.bool_]:
    """Whether each slot between two offsets matches as a `whole`, or else at its start."""
    found = pc.match_substring_regex(_slots(text, offsets, pa.large_binary()), rf"\A(?:{pattern})" + r"\z" * whole)
    bits = np.frombuffer(found.buffers()[1], np.uint8)
    return np.unpackbits(bits, count=len(found), bitorder="little").view(np.bool_)


def compiles(pattern: str) -> bool:
    """RE2 refuses a pattern that is too large, or whose counted repetitions multiply past 1,000."""
    try:
        all_match(pattern, np.zeros(1, np.uint8))
        matches(pattern, np.zeros(1, np.uint8), np.array([0, 1]))
    except pa.ArrowInvalid:
        return False
    return True


def all_match(pattern: str, text: Text) -> bool:
    return bool(matches(f"(?:{pattern})*", text, np.array([0, len(text)]))[0])


def _tokens(text: Text, starts: Indices, ends: Indices, kind: Any) -> Any:
    """The tokens as every second slot of an array. The slots between them are null."""
    offsets = np.empty(2 * len(starts), np.int64)
    offsets[0::2], offsets[1::2] = starts, ends
    return _slots(text, offsets, kind, b"\x55" * (len(offsets) // 8 + 1))


def _cast(text: Text, starts: Indices, ends: Indices, dtype: Any) -> NDArray[Any]:
    if not len(starts):
        return np.empty(0, dtype)
    cast = pc.cast(_tokens(text, starts, ends, pa.large_string()), pa.from_numpy_dtype(dtype))
    return np.frombuffer(cast.buffers()[1], dtype, len(cast))[::2]


def texts(text: Text, starts: Indices, ends: Indices) -> NDArray[Any]:
    """The tokens as bytes. None holds a newline, and splitting at those is far quicker than slicing."""
    if not len(starts):
        return np.empty(0, object)
    _, offsets, data = _tokens(text, starts, ends, pa.large_binary()).drop_null().buffers()
    edges = np.frombuffer(offsets, np.int64, len(starts) + 1)
    joined = np.frombuffer(data, np.uint8)[edges[0] : edges[-1]]
    lines = np.insert(joined, edges[1:-1] - edges[0], 10).tobytes().split(b"\n")
    return np.fromiter(lines, object, len(lines))


def numbers(
    kind: Kind, text: Text, starts: Indices, ends: Indices, wanted: NDArray[np.bool_] | None = None
) -> NDArray[Any]:
    """The tokens' values, the same as Python's to the bit. One that is not `wanted` is 0."""
    if wanted is not None and not (len(wanted) and wanted.all()):
        padded = np.zeros(len(starts))
        padded[wanted] = numbers(kind, text, starts[wanted], ends[wanted]) if wanted.any() else ()
        return padded
    lengths = ends - starts
    longest = int(lengths.max())
    if longest > MAX_TOKEN:
        raise Refused(starts[lengths > MAX_TOKEN])
    dtype = np.float64 if kind == "float" else np.int32 if longest < 10 else np.int64
    if kind == "int" and longest <= _FEW_DIGITS and (values := _by_digits(text, ends, lengths, longest)) is not None:
        return values
    try:
        values = _with_short_cut(text, starts, ends, lengths) if kind == "float" else _cast(text, starts, ends, dtype)
    except pa.ArrowInvalid:
        # Arrow refuses a plus sign on an integer, and an integer out of range.
        found = [convert(kind, token) for token in texts(text, starts, ends)]
        if None in found:
            raise Refused(starts[[value is None for value in found]]) from None
        values = np.array(found, dtype)
    if dtype is np.int64 and values.min() < -MAX_INTEGER:
        raise Refused(starts[values < -MAX_INTEGER])
    return values


def decimals(text: Text, starts: Indices, ends: Indices) -> NDArray[Any] | None:
    """The values of tokens that no pattern has checked, if they are all finite `DECIMAL`s."""
    lengths = ends - starts
    if not len(starts) or lengths.max() > MAX_TOKEN:
        return None
    try:
        values = _with_short_cut(text, starts, ends, lengths)
    except pa.ArrowInvalid:
        return None
    return values if np.isfinite(values).all() else None


def _by_digits(text: Text, ends: Indices, lengths: Indices, longest: int) -> NDArray[Any] | None:
    """Short integers digit by digit, from the right. None if one has a sign."""
    sizes, places = lengths.astype(np.uint8), ends - longest
    if places[0] < 0:
        text, places = np.pad(text, (longest, 0)), ends
    values = np.zeros(len(ends), np.int32)
    for position in range(longest):
        digits = text[position:].take(places)
        digits -= 48
        digits *= sizes >= longest - position
        if digits.max() > 9:
            return None
        values *= 10
        values += digits
    return values


def _with_short_cut(text: Text, starts: Indices, ends: Indices, lengths: Indices) -> NDArray[Any]:
    """Tokens like `1` and `0.0` fill one-hot data and images, and need no conversion."""
    step = len(starts) // 64 + 1
    sample = lengths[::step]
    if (sample == 1).mean() >= 0.5:
        digits = text.take(starts) - np.uint8(48)
        others = np.flatnonzero((lengths != 1) | (digits > 9))
        values = digits.astype(np.float64)
    elif ((sample == 3) & (text[ends[::step] - 1] == 48)).mean() >= 0.5:
        is_zero = (text[:-2] == 48) & (text[1:-1] == 46) & (text[2:] == 48)
        others = np.flatnonzero((lengths != 3) | ~is_zero.take(starts, mode="clip"))
        values = np.zeros(len(starts))
    else:
        return _cast(text, starts, ends, np.float64)
    values[others] = _cast(text, starts.take(others), ends.take(others), np.float64)
    return values
