"""Numbers and rows as text, in bulk, by Arrow. Every number is the shortest that reads back to the same bits.

A writer makes `Texts` with one string for each row, a column at a time, and `lines` puts them side by side:

    numbers(y)            ["1", "-1"]
    pairs(X, base=1)      [" 2:0.5", " 1:3 4:1"]
    lines(the two)        "1 2:0.5\\n-1 1:3 4:1\\n"
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ovoparse.diagnostics import wording
from ovoparse.model.matrix import Integers, Matrix, Sparse, to_dense
from ovoparse.system.threads import ordered_map

Texts = Any
"""An Arrow array of byte strings."""

BLOCK = 1 << 16
"""About how many numbers one thread formats at a time."""
_SAMPLE = 256
"""About how many numbers are looked at to see whether they repeat."""
_MIN_TO_SAMPLE = 4 * _SAMPLE
_MAX_DISTINCT_SHARE = 0.8


def key_line(key: str, values: Iterable[object]) -> str:
    """A line of a header, such as `rho 0.5 -1`."""
    texts = [wording.number(value) if isinstance(value, float) else str(value) for value in values]
    return " ".join([key, *texts]) + "\n"


def words(given: Sequence[bytes]) -> Texts:
    lengths = np.fromiter(map(len, given), np.int64, len(given))
    return _cut(b"".join(given), offsets=np.append(0, np.cumsum(lengths)))


def numbers(values: NDArray[np.generic]) -> Texts:
    """Each value as text. Numbers that are given as text keep their spelling."""
    if values.dtype.kind in "UT":
        return words([value.encode() for value in values.tolist()])
    if values.dtype.kind == "f" and len(values) > _MIN_TO_SAMPLE:
        # Compared by their bits, so that -0.0 stays apart from 0.0.
        bits = values.view(np.int64)
        sample = bits[:: len(bits) // _SAMPLE]
        # Counts, pixels and one-hot data have few values, and looking one up is quicker than formatting it.
        if len(np.unique(sample)) < _MAX_DISTINCT_SHARE * len(sample):
            coded = _array(bits).dictionary_encode()
            return _formatted(coded.dictionary.view(pa.float64())).take(coded.indices)
    return _formatted(_array(values))


def tagged(tag: bytes, values: NDArray[np.generic], wanted: NDArray[np.bool_] | None = None) -> Texts:
    """The tag and the value in each wanted row, and nothing in the others: [" qid:7", ""]."""
    if wanted is None:
        return _prefixed(tag, numbers(values))
    texts = _prefixed(tag, numbers(values[wanted]))
    return _grouped(texts, edges=np.append(0, np.cumsum(wanted)))


def fields(rows: Matrix, separator: bytes = b" ") -> Texts:
    """Every value of each row, zeros too, each after a separator: [" 0 0.5", " 3 0"]."""
    texts = tagged(separator, to_dense(rows).ravel())
    return _grouped(texts, edges=np.arange(len(rows) + 1) * rows.shape[1])


def pairs(rows: Sparse, base: int) -> Texts:
    """The `index:value` pairs of each row, each after a blank: [" 2:0.5", " 1:3 4:1"]."""
    indices = numbers(rows.indices.astype(np.int64) + base)
    texts = _joined(indices, numbers(rows.data), between=b":")
    return _grouped(_prefixed(b" ", texts), edges=rows.indptr)


def lines(*parts: Texts | bytes, trim: bool = False) -> bytes:
    """A line for each row of the parts. `trim` takes off the separator that each line starts with."""
    texts = _joined(*parts, b"\n")
    if trim:
        texts = pc.binary_replace_slice(texts, start=0, stop=1, replacement=b"")
    size = int(_offsets(texts)[-1])
    return bytes(_data(texts)[:size])


def blocks(rows: Matrix, write: Callable[[slice], bytes], *, dense: bool, others: int = 1) -> Iterator[bytes]:
    """Calls `write` on blocks of rows, on all threads, and gives the texts in order.

    With `dense`, a row's zeros are written too. A row has `others` numbers besides its features.
    """
    if isinstance(rows, Sparse) and not dense:
        # Sparse rows differ in length, so each block starts with the row that holds its first number.
        numbers_before = rows.indptr + others * np.arange(len(rows) + 1)
        first_numbers = np.arange(0, numbers_before[-1], BLOCK)
        starts = np.unique(np.searchsorted(numbers_before, first_numbers, "right") - 1).tolist()
    else:
        rows_per_block = max(1, BLOCK // (rows.shape[1] + others))
        starts = list(range(0, len(rows), rows_per_block))
    stops = [*starts[1:], len(rows)]
    return ordered_map(write, map(slice, starts, stops))


def dense_lines(rows: Matrix) -> Iterator[bytes]:
    """A line for each row, with all its values."""
    return blocks(rows, lambda block: lines(fields(rows[block]), trim=True), dense=True)


def long_line(values: NDArray[np.float64]) -> Iterator[bytes]:
    """One line of any length, in pieces."""

    def write(start: int) -> bytes:
        stop = start + BLOCK
        piece = lines(fields(values[np.newaxis, start:stop]), trim=start == 0)
        if stop < len(values):
            return piece.removesuffix(b"\n")
        return piece

    return ordered_map(write, range(0, len(values), BLOCK))


def stored(rows: Matrix) -> Sparse:
    """The values that a sparse format writes. A negative zero is one, so that it keeps its sign."""
    if isinstance(rows, Sparse):
        return rows
    places = np.flatnonzero(rows.view(np.int64))
    width = rows.shape[1]
    indptr = np.searchsorted(places, np.arange(len(rows) + 1) * width)
    return Sparse(rows.ravel()[places], places % max(width, 1), indptr, width)


def with_zeros(rows: Sparse, wanted: Integers, column: int, *, at_start: bool = False) -> Sparse:
    """The `wanted` rows with a written 0 in a column after those that they have, or with `at_start` before them."""
    if not len(wanted):
        return rows
    places = rows.indptr[wanted if at_start else wanted + 1]
    zeros_before = np.searchsorted(wanted, np.arange(len(rows) + 1))
    indices = np.insert(rows.indices.astype(np.int64), places, column)
    return Sparse(np.insert(rows.data, places, 0.0), indices, rows.indptr + zeros_before, rows.width)


def showing_width(rows: Sparse) -> Sparse:
    """If no row reaches the last column, the first gets a written 0 there, since readers infer the width."""
    last_column = rows.width - 1
    if not len(rows) or int(rows.indices.max(initial=-1)) >= last_column:
        return rows
    return with_zeros(rows, wanted=np.zeros(1, np.int64), column=last_column)


# Arrays are made from buffers because Arrow's own conversion imports pandas where that is installed.
# An array's buffers are its validity (None: no nulls), for strings their offsets, and its data.
def _array(values: NDArray[np.generic]) -> Any:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def _cut(data: bytes | pa.Buffer, offsets: Integers) -> Texts:
    """The data from each offset to the next, without a copy."""
    buffers = [None, pa.py_buffer(offsets.astype(np.int64, copy=False)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)


def _offsets(texts: Texts) -> Integers:
    _validity, offsets, _ = texts.buffers()
    return np.frombuffer(offsets, np.int64, len(texts) + 1)


def _data(texts: Texts) -> pa.Buffer:
    _validity, _, data = texts.buffers()
    return data


def _formatted(array: pa.Array) -> Texts:
    return pc.cast(array, pa.large_string()).view(pa.large_binary())


def _joined(*parts: Texts | bytes, between: bytes = b"") -> Texts:
    """Each row's parts, end to end. Bytes are the same in every row."""
    # Arrow takes the separator as the last argument, and a single string as a scalar.
    arguments = [words([part])[0] if isinstance(part, bytes) else part for part in (*parts, between)]
    return pc.binary_join_element_wise(*arguments)


def _prefixed(tag: bytes, texts: Texts) -> Texts:
    """Replacing an empty slice is several times as quick as a join."""
    return pc.binary_replace_slice(texts, start=0, stop=0, replacement=tag)


def _grouped(texts: Texts, edges: Integers) -> Texts:
    """The texts from each edge to the next, end to end: ["a", "b", "c"] and [0, 2, 3] give ["ab", "c"]."""
    return _cut(_data(texts), _offsets(texts)[edges])
