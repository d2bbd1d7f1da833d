"""RE2 matching and number conversion by Arrow, on bytes that are never copied.

An Arrow array of strings is a text and the offsets that cut it into slots, so any cut of a file's bytes is one.
"""

from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ovoparse.ast.arrays import Flags, Indices, Text, indices
from ovoparse.diagnostics.source import NEWLINE

Scalar = TypeVar("Scalar", bound=np.generic)

_EVERY_SECOND_SLOT = bytes([0b01010101])
"""A validity bitmap for eight slots, from the lowest bit up: the first is valid, the second null, and so on."""


def matches(pattern: str, text: Text, offsets: Indices, *, whole: bool = True) -> Flags:
    """Whether each slot between two offsets matches as a `whole`, or else at its start.

    `[0-9]+ ` on `12 x 3 `, cut at [0, 3, 5, 7], gives [True, False, True].
    """
    anchored = rf"\A(?:{pattern})"
    if whole:
        anchored += r"\z"
    found = pc.match_substring_regex(_slots(text, offsets, pa.large_binary()), anchored)
    _validity, packed = found.buffers()
    return np.unpackbits(np.frombuffer(packed, np.uint8), count=len(found), bitorder="little").view(np.bool_)


def all_match(pattern: str, text: Text) -> bool:
    """Whether the text is nothing but matches, end to end. One long match is quicker than many short ones."""
    return bool(matches(f"(?:{pattern})*", text, indices([0, len(text)]))[0])


def compiles(pattern: str) -> bool:
    """RE2 refuses a pattern that is too large, or whose counted repetitions multiply past 1,000."""
    one_byte = np.zeros(1, np.uint8)
    try:
        all_match(pattern, one_byte)
        matches(pattern, one_byte, indices([0, 1]))
    except pa.ArrowInvalid:
        return False
    return True


def cast(text: Text, starts: Indices, ends: Indices, dtype: type[Scalar]) -> NDArray[Scalar] | None:
    """The tokens as numbers, or None if Arrow refuses any of them."""
    if not len(starts):
        return np.empty(0, dtype)
    try:
        converted = pc.cast(_tokens(text, starts, ends, pa.large_string()), pa.from_numpy_dtype(dtype))
    except pa.ArrowInvalid:
        return None
    _validity, values = converted.buffers()
    return np.frombuffer(values, dtype, len(converted))[::2]


def texts(text: Text, starts: Indices, ends: Indices) -> NDArray[np.object_]:
    """The tokens as `bytes`.

    Splitting is quicker than slicing, and no token holds a newline. So the tokens `ab` and `c` are gathered
    into `abc`, parted by a newline, and split there.
    """
    if not len(starts):
        return np.empty(0, np.object_)
    _validity, offsets, data = _tokens(text, starts, ends, pa.large_binary()).drop_null().buffers()
    edges = np.frombuffer(offsets, np.int64, len(starts) + 1)
    gathered = np.frombuffer(data, np.uint8)[edges[0] : edges[-1]]
    lines = np.insert(gathered, edges[1:-1] - edges[0], NEWLINE).tobytes().split(b"\n")
    return np.fromiter(lines, np.object_, len(lines))


def _slots(text: Text, offsets: Indices, string_type: pa.DataType, validity: pa.Buffer | None = None) -> pa.Array:
    buffers = [validity, pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(string_type, len(offsets) - 1, buffers)


def _tokens(text: Text, starts: Indices, ends: Indices, string_type: pa.DataType) -> pa.Array:
    """The tokens as every second slot. Slots must touch, so the text between two tokens is a null slot.

    `1.5  -2` is cut at [0, 3, 5, 7] into ["1.5", null, "-2"].
    """
    offsets = np.empty(2 * len(starts), np.int64)
    offsets[0::2] = starts
    offsets[1::2] = ends
    validity = _EVERY_SECOND_SLOT * (len(offsets) // 8 + 1)
    return _slots(text, offsets, string_type, pa.py_buffer(validity))
