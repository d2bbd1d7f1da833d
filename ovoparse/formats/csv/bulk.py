"""Reads many rows at once with Arrow. Where that might differ from reading them one by one, it declines."""

from codecs import BOM_UTF8
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast import Column, Rows
from ovoparse.ast.vocabulary import Role
from ovoparse.diagnostics import Source, Span
from ovoparse.diagnostics.source import decode
from ovoparse.formats.csv import rows
from ovoparse.formats.csv.cells import BLANKS, is_hashed, split
from ovoparse.formats.csv.layout import Layout
from ovoparse.light_dataclass import light_dataclass

Bytes = NDArray[np.uint8]

_NEWLINE, _RETURN, _BLANK, _TAB, _QUOTE, _HASH = b'\n\r \t"#'
_NO_DECIMAL_MARK = "\n"
"""No field holds this, so with it Arrow takes only numbers that need no mark."""
_MOST_BLANKS_BEFORE_QUOTE = 8
"""Each takes a pass over the text. Rows with more are read one by one."""
_FEW_LINES = 16


@light_dataclass
class Piece:
    rows: Rows
    first_comment: Span | None


class _RowLines(NamedTuple):
    """A text less its empty rows and comments. `starts` has the place of each remaining line in the source."""

    text: Bytes
    starts: NDArray[np.int64]
    first_comment: Span | None


def read_bulk(source: Source, first: int, last: int, layout: Layout, *, allow_nan: bool) -> Piece | None:
    """The rows from byte `first` to byte `last`, or None unless they are all plain and sound."""
    found = _without_skipped_lines(source, first, last, layout)
    if found is None:
        return None
    text, starts, first_comment = found
    has_quotes = source.data.find(b'"', first, last) >= 0
    if layout.delimiter == BLANKS:
        text = _with_single_blanks(text, has_quotes=has_quotes)
    plain_text = _with_plain_quotes(text, layout.delimiter) if has_quotes else text
    # Arrow would skip a byte-order mark, which only the file's first line may have.
    if plain_text is None or plain_text[: len(BOM_UTF8)].tobytes() == BOM_UTF8:
        return None
    # Empty fields may follow the last column, and Arrow needs a name for each.
    first_row = decode(source.data[starts[0] : source.line_end(int(starts[0]))])
    nb_fields = max(layout.width, len(split(first_row, layout.delimiter)))
    table = _parse(plain_text, nb_fields, layout, allow_nan=allow_nan)
    # Arrow ends a row at a lone carriage return too, and goes on past a line end in quotes.
    if table is None or len(table) != len(starts):
        return None
    columns = _columns(table, layout)
    if columns is None:
        return None
    damaged = np.zeros(len(starts), np.bool_)
    return Piece(Rows("", source, starts, columns, damaged), first_comment)


def _without_skipped_lines(source: Source, first: int, last: int, layout: Layout) -> _RowLines | None:
    """None if there is no row, or a line may be either a comment or a row."""
    text = np.frombuffer(source.data, np.uint8, last - first, first)
    starts = np.concatenate([[0], np.flatnonzero(text[:-1] == _NEWLINE) + 1])
    ends = np.append(starts[1:], len(text))
    kept = np.ones(len(starts), np.bool_)
    first_comment = None
    for number in _doubtful_lines(text, starts, ends, layout.delimiter):
        span = Span(source, first + int(starts[number]), first + int(ends[number]))
        line = span.text.removesuffix("\n")
        if rows.is_empty(line, layout):
            kept[number] = False
        elif rows.is_comment(line, layout):
            kept[number] = False
            first_comment = first_comment or span
        elif is_hashed(line) and rows.may_be_commented_out(line, layout):
            return None
    if not kept.any():
        return None
    if not kept.all():
        text = text[np.repeat(kept, ends - starts)]
    return _RowLines(text, starts[kept] + first, first_comment)


def _doubtful_lines(text: Bytes, starts: NDArray[np.int64], ends: NDArray[np.int64], delimiter: str) -> list[int]:
    """The lines that may be empty rows or comments, by the first byte that is no padding."""
    is_padding = np.zeros(256, np.bool_)
    is_padding[[_BLANK, _TAB, _RETURN, _QUOTE, ord(delimiter)]] = True
    positions = starts.copy()
    padded = np.flatnonzero(is_padding[text[positions]])
    while len(padded):
        padded = padded[positions[padded] + 1 < ends[padded]]
        positions[padded] += 1
        padded = padded[is_padding[text[positions[padded]]]]
        # A few long stretches of padding are quicker to look at as lines than byte by byte.
        if len(padded) < _FEW_LINES:
            break
    openers = text[positions]
    doubtful: list[int] = np.flatnonzero(is_padding[openers] | (openers == _NEWLINE) | (openers == _HASH)).tolist()
    return doubtful


def _with_single_blanks(text: Bytes, *, has_quotes: bool) -> Bytes:
    """One blank between fields, and none at the ends of a line. What stands in quotes is left alone."""
    is_blank = (text == _BLANK) | (text == _TAB) | (text == _RETURN)
    if has_quotes:
        # A byte is in quotes if an odd number of quotes come up to it.
        is_blank &= ~np.logical_xor.accumulate(text == _QUOTE)
    is_gap = is_blank | (text == _NEWLINE)
    # Of each stretch of blanks only the last is kept, and only if a field follows it.
    is_surplus = is_blank & np.append(is_gap[1:], True)
    text, is_blank = text[~is_surplus], is_blank[~is_surplus]
    text[is_blank] = _BLANK
    opens_line = np.append(True, text[:-1] == _NEWLINE)
    return np.asarray(text[~(is_blank & opens_line)])


def _with_plain_quotes(text: Bytes, delimiter: str) -> Bytes | None:
    """The text with no blank before a quoted field, or None if a quote stands anywhere but around a field."""
    edges = [ord(delimiter), _NEWLINE, _QUOTE]
    for _ in range(_MOST_BLANKS_BEFORE_QUOTE):
        # With a line end on either side, every quote has two neighbours.
        framed = np.pad(text, 1, constant_values=_NEWLINE)
        quotes = np.flatnonzero(text == _QUOTE)
        openers, closers = quotes[::2], quotes[1::2]
        before, after = framed[openers], framed[closers + 2]
        if len(openers) != len(closers) or not np.isin(after, [*edges, _RETURN]).all():
            return None
        if np.isin(before, edges).all():
            return text
        if delimiter == BLANKS or not (before == _BLANK).any():
            return None
        text = np.delete(text, openers[before == _BLANK] - 1)
    return None


def _parse(text: Bytes, nb_fields: int, layout: Layout, *, allow_nan: bool) -> Any:
    """An Arrow table with the features as floats and all else as bytes, or None if Arrow refuses the text."""
    import pyarrow as pa
    from pyarrow import csv

    names = [str(column) for column in range(nb_fields)]
    types = dict.fromkeys(names, pa.binary()) | {names[column]: pa.float64() for column in layout.features}
    try:
        return csv.read_csv(
            pa.py_buffer(text),
            csv.ReadOptions(use_threads=False, column_names=names, block_size=len(text) + 1),
            csv.ParseOptions(delimiter=layout.delimiter, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=types,
                null_values=[""] if allow_nan else [],
                decimal_point=layout.decimal or _NO_DECIMAL_MARK,
            ),
        )
    except pa.ArrowInvalid:
        return None


def _columns(table: Any, layout: Layout) -> dict[str, Column] | None:
    """None if a column that must be empty is not, or a label cannot be read."""
    for column in (*layout.margins, *range(layout.width, table.num_columns)):
        texts, _ = _distinct(table[column])
        if any(texts):
            return None
    count = len(table)
    batch = table.select(layout.features).combine_chunks().to_batches()[0]
    values = np.asarray(batch.to_tensor(null_to_nan=True)).ravel()
    columns: dict[str, Column] = {Role.VALUE: Column(values, np.arange(count + 1) * len(layout.features))}
    if layout.label is not None:
        texts, codes = _distinct(table[layout.label])
        labels = np.fromiter((rows.label_text(text, layout) for text in texts), object)
        if not all(labels):
            return None
        columns[Role.CLASS_NAME] = Column(labels[codes], np.arange(count + 1))
    return columns


def _distinct(column: Any) -> tuple[list[str], NDArray[np.int32]]:
    """A column's different texts, and which of them each row has."""
    coded = column.combine_chunks().dictionary_encode()
    texts = [decode(cell).strip(" \t\r") for cell in coded.dictionary.to_pylist()]
    return texts, np.frombuffer(coded.indices.buffers()[1], np.int32, len(coded))
