"""Reads cells as their columns say: as numbers, or as the places of categories."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ovoparse.ast.arrays import Flags, Floats, Indices
from ovoparse.ast.columns import ColumnHeader, cell_lengths, cell_starts
from ovoparse.ast.vocabulary import ColumnKind
from ovoparse.diagnostics import Source
from ovoparse.syntax.bulk import chunking
from ovoparse.system.threads import ordered_map

_PIECE = 1 << 17
"""So many cells are read at a time, which keeps their arrays in the cache."""
_BYTES_PER_CELL = 4
"""Roughly, to judge whether the cells are worth the import of pyarrow."""
_NUMBER = re.compile(r"[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|(?i:nan|inf(?:inity)?))")
_UNDECLARED = -1


class Contents(NamedTuple):
    """Each array has the shape of the cells."""

    numbers: Floats
    """A numeric cell's number, or a nominal one's place among its column's categories. Any other is 0."""
    is_missing: Flags
    is_faulty: Flags
    """Whether it is not what its column calls for."""


class CellReader:
    """Keeps no state between calls, so that threads can share it."""

    def __init__(self, header: ColumnHeader) -> None:
        self._header = header
        self._is_numeric = np.array([column.kind == ColumnKind.NUMERIC for column in header.columns])
        self._is_nominal = np.array([column.kind == ColumnKind.NOMINAL for column in header.columns])
        # Thousands of columns may have the same categories, and then share one domain.
        domains: dict[tuple[str, ...], int] = {}
        lists = [tuple(name.text for name in column.categories) for column in header.columns]
        self._domain_of_column = np.array([domains.setdefault(names, len(domains)) for names in lists])
        self._domains = [{name: place for place, name in enumerate(names)} for names in domains]

    def read(self, source: Source, cells: Indices, columns: Indices) -> Contents:
        """`cells` is a matrix of dense rows, or a list. `columns` has the column of each, along its last axis."""
        contents = Contents(np.zeros(cells.shape), np.zeros(cells.shape, np.bool_), np.zeros(cells.shape, np.bool_))
        is_matrix = cells.ndim == 2
        step = max(1, _PIECE // len(columns)) if is_matrix else _PIECE
        in_bulk = chunking.takes_bulk_path(cells.size * _BYTES_PER_CELL)

        def read_piece(first: int) -> None:
            piece = slice(first, first + step)
            results = Contents(contents.numbers[piece], contents.is_missing[piece], contents.is_faulty[piece])
            own_columns = columns if is_matrix else columns[piece]
            self._fill(results, _Texts(source, cells[piece], in_bulk=in_bulk), own_columns)

        for _ in ordered_map(read_piece, range(0, len(cells), step)):
            pass
        return contents

    def _fill(self, results: Contents, texts: "_Texts", columns: Indices) -> None:
        for mark in self._header.missing_marks:
            results.is_missing[texts.equal(mark)] = True
        numeric = _selection(self._is_numeric[columns])
        if numeric is not None:
            numbers, is_faulty = self._numbers(texts.of(numeric), results.is_missing[..., numeric])
            results.numbers[..., numeric] = numbers
            results.is_faulty[..., numeric] = is_faulty
        nominal = _selection(self._is_nominal[columns])
        if nominal is not None:
            places = self._categories(texts.of(nominal), self._domain_of_column[columns[nominal]])
            results.numbers[..., nominal] = places.clip(min=0)
            results.is_faulty[..., nominal] = (places == _UNDECLARED) & ~results.is_missing[..., nominal]

    def _numbers(self, texts: "_Texts", is_missing: Flags) -> tuple[Floats, Flags]:
        is_faulty = np.zeros(is_missing.shape, np.bool_)
        if is_missing.any():
            numbers = np.zeros(is_missing.shape)
            present = ~is_missing
            numbers[present], is_faulty[present] = self._numbers(texts.of(present), is_missing[present])
            return numbers, is_faulty
        if (plain := texts.decimals()) is not None:
            return plain, is_faulty
        # Some cell is quoted, not finite or no number at all.
        spellings, codes = texts.distinct()
        words = [self._header.text_of(spelling) for spelling in spellings]
        is_number = np.array([_NUMBER.fullmatch(word) is not None for word in words], np.bool_)
        values = np.array([float(word) if fits else 0.0 for word, fits in zip(words, is_number, strict=True)])
        return values[codes], ~is_number[codes]

    def _categories(self, texts: "_Texts", domains: Indices) -> Indices:
        """Each pair of a domain and a spelling that occurs is looked up once."""
        spellings, codes = texts.distinct()
        words = [self._header.text_of(spelling) for spelling in spellings]

        def places_of(pairs: Indices) -> list[int]:
            divided = (divmod(pair, len(words)) for pair in pairs.tolist())
            return [self._domains[domain].get(words[code], _UNDECLARED) for domain, code in divided]

        pairs = domains * len(words) + codes
        nb_possible = len(self._domains) * len(words)
        if nb_possible > pairs.size:
            # A table of all the possible pairs would cost more than to sort those that there are.
            occurring, inverse = np.unique(pairs, return_inverse=True)
            return np.array(places_of(occurring))[inverse.reshape(pairs.shape)]
        table = np.zeros(nb_possible, np.int64)
        table[pairs] = 1
        occurring = np.flatnonzero(table)
        table[occurring] = places_of(occurring)
        return table.take(pairs)


def distinct_cells(source: Source, cells: Indices) -> tuple[Sequence[bytes], Indices]:
    """The spellings that occur, and which of them each cell has. The cells must be in the file's order."""
    return _Texts(source, cells, in_bulk=chunking.takes_bulk_path(cells.size * _BYTES_PER_CELL)).distinct()


def _selection(is_chosen: Flags) -> slice | Indices | None:
    """The places that are chosen, if any. Neighbours are given as a slice, which selects without a copy."""
    places = np.flatnonzero(is_chosen)
    if not len(places):
        return None
    first, last = int(places[0]), int(places[-1])
    return slice(first, last + 1) if last - first + 1 == len(places) else places


class _Texts:
    """The texts of some cells. Every result has the shape of the cells. Only `in_bulk` is pyarrow used."""

    def __init__(self, source: Source, cells: Indices, *, in_bulk: bool) -> None:
        self._source = source
        self._text = np.frombuffer(source.data, np.uint8)
        self._cells = cells
        self._in_bulk = in_bulk

    def of(self, chosen: slice | Indices | Flags) -> "_Texts":
        return _Texts(self._source, self._cells[..., chosen], in_bulk=self._in_bulk)

    def equal(self, word: bytes) -> Flags:
        first, last = int(self._cells.flat[0]), int(self._cells.flat[-1])
        # A search of the text is far quicker than the array operations, and most files have no missing value.
        if self._source.data.find(word, cell_starts(first), cell_starts(last) + len(word)) < 0:
            return np.zeros(self._cells.shape, np.bool_)
        starts = cell_starts(self._cells)
        is_equal: Flags = cell_lengths(self._cells) == len(word)
        for distance, byte in enumerate(word):
            is_equal &= self._text[distance:].take(starts, mode="clip") == byte
        return is_equal

    def decimals(self) -> Floats | None:
        """Their values, if all are plain finite numbers and there are many."""
        if not self._in_bulk:
            return None
        from ovoparse.syntax.bulk import converting

        values = converting.decimals(self._text, *self._edges())
        return None if values is None else values.reshape(self._cells.shape)

    def distinct(self) -> tuple[Sequence[bytes], Indices]:
        starts, ends = self._edges()
        if self._in_bulk and len(starts):
            from ovoparse.syntax.bulk.distinct import distinct_tokens

            spellings, codes = distinct_tokens(self._text, starts, ends)
            return spellings, codes.reshape(self._cells.shape)
        code_of: dict[bytes, int] = {}
        tokens = (self._source.data[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True))
        codes = np.array([code_of.setdefault(token, len(code_of)) for token in tokens], np.int64)
        return list(code_of), codes.reshape(self._cells.shape)

    def _edges(self) -> tuple[Indices, Indices]:
        starts = cell_starts(self._cells).ravel()
        return starts, starts + cell_lengths(self._cells).ravel()
