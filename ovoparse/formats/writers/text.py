"""Numbers and rows as text, in bulk, by Arrow. Every number is the shortest that reads back to the same bits."""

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


def key_line(key: str, values: Iterable[object]) -> str:
    return (
        " ".join([key, *(wording.number(value) if isinstance(value, float) else str(value) for value in values)]) + "\n"
    )


# Arrays are made from buffers because Arrow's own conversion imports pandas where that is installed.
def _array(values: NDArray[Any]) -> Any:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def _cut(data: Any, offsets: Integers) -> Texts:
    buffers = [None, pa.py_buffer(offsets.astype(np.int64, copy=False)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)


def _offsets(texts: Texts) -> Integers:
    return np.frombuffer(texts.buffers()[1], np.int64, len(texts) + 1)


def words(given: Sequence[bytes]) -> Texts:
    return _cut(b"".join(given), np.append(0, np.cumsum(np.fromiter(map(len, given), np.int64, len(given)))))


def numbers(values: NDArray[Any]) -> Texts:
    """Numbers that are given as text keep their spelling."""
    if values.dtype.kind in "UT":
        return words([value.encode() for value in values.tolist()])
    if values.dtype.kind == "f" and len(values) > 4 * _SAMPLE:
        bits = values.view(np.int64)
        sample = bits[:: len(bits) // _SAMPLE]
        # Counts, pixels and one-hot data have few values, and looking one up is quicker than formatting it.
        if 5 * len(np.unique(sample)) < 4 * len(sample):
            coded = _array(bits).dictionary_encode()
            return _formatted(coded.dictionary.view(pa.float64())).take(coded.indices)
    return _formatted(_array(values))


def _formatted(array: Any) -> Texts:
    return pc.cast(array, pa.large_string()).view(pa.large_binary())


def _joined(*parts: Texts | bytes, between: bytes = b"") -> Texts:
    """Each row's parts, end to end. Bytes are the same in every row."""
    return pc.binary_join_element_wise(*(words([p])[0] if isinstance(p, bytes) else p for p in (*parts, between)))


def _after(tag: bytes, texts: Texts) -> Texts:
    """Four times as quick as a join."""
    return pc.binary_replace_slice(texts, 0, 0, tag)


def _grouped(texts: Texts, edges: Integers) -> Texts:
    """The texts from each edge to the next, end to end."""
    return _cut(texts.buffers()[2], _offsets(texts)[edges])


def tagged(tag: bytes, values: NDArray[Any], wanted: NDArray[np.bool_] | None = None) -> Texts:
    """The tag and the value in each wanted row, and nothing in the others."""
    if wanted is None:
        return _after(tag, numbers(values))
    return _grouped(_after(tag, numbers(values[wanted])), np.append(0, np.cumsum(wanted)))


def fields(rows: Matrix, separator: bytes = b" ") -> Texts:
    """Every value of each row, zeros too, each after a separator."""
    return _grouped(tagged(separator, to_dense(rows).ravel()), np.arange(len(rows) + 1) * rows.shape[1])


def pairs(rows: Sparse, base: int) -> Texts:
    """The `index:value` pairs of each row, each after a blank."""
    indices = numbers(rows.indices.astype(np.int64) + base)
    return _grouped(_after(b" ", _joined(indices, numbers(rows.data), between=b":")), rows.indptr)


def lines(*parts: Texts | bytes, trim: bool = False) -> bytes:
    """A line for each row of the parts. `trim` takes off the separator that each line starts with."""
    texts = _joined(*parts, b"\n")
    if trim:
        texts = pc.binary_replace_slice(texts, 0, 1, b"")
    return bytes(texts.buffers()[2][: int(_offsets(texts)[-1])])


def blocks(rows: Matrix, work: Callable[[slice], bytes], *, dense: bool, others: int = 1) -> Iterator[bytes]:
    """`work` on runs of rows, on all threads. A row has `others` numbers besides its features."""
    if isinstance(rows, Sparse) and not dense:
        before = rows.indptr + others * np.arange(len(rows) + 1)
        starts = np.unique(np.searchsorted(before, np.arange(0, before[-1], BLOCK), "right") - 1).tolist()
    else:
        starts = list(range(0, len(rows), max(1, BLOCK // (rows.shape[1] + others))))
    return ordered_map(work, map(slice, starts, [*starts[1:], len(rows)]))


def dense_lines(rows: Matrix) -> Iterator[bytes]:
    return blocks(rows, lambda some: lines(fields(rows[some]), trim=True), dense=True)


def long_line(values: NDArray[np.float64]) -> Iterator[bytes]:
    def piece(start: int) -> bytes:
        text = lines(fields(values[None, start : start + BLOCK]), trim=not start)
        return text if start + BLOCK >= len(values) else text[:-1]

    return ordered_map(piece, range(0, len(values), BLOCK))


def stored(rows: Matrix) -> Sparse:
    """The values that a sparse format writes. A negative zero is one, so that it keeps its sign."""
    if isinstance(rows, Sparse):
        return rows
    places = np.flatnonzero(rows.view(np.int64))
    width = rows.shape[1]
    edges = np.searchsorted(places, np.arange(len(rows) + 1) * width)
    return Sparse(rows.ravel()[places], places % max(width, 1), edges, width)


def with_zeros(rows: Sparse, wanted: Integers, column: int) -> Sparse:
    """The `wanted` rows with a written 0 at their end, in a column beyond those that they have."""
    if not len(wanted):
        return rows
    ends = rows.indptr[wanted + 1]
    edges = rows.indptr + np.searchsorted(wanted, np.arange(len(rows) + 1))
    indices = np.insert(rows.indices.astype(np.int64), ends, column)
    return Sparse(np.insert(rows.data, ends, 0.0), indices, edges, rows.width)


def showing_width(rows: Sparse) -> Sparse:
    """If no row reaches the last column, the first gets a written 0 there, since readers infer the width."""
    is_short = len(rows) and int(rows.indices.max(initial=-1)) + 1 < rows.width
    return with_zeros(rows, np.zeros(1, np.int64), rows.width - 1) if is_short else rows
