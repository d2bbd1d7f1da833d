"""Deals out the contents of cells to the usual roles: the values and indices of features, and each row's label."""

from typing import NamedTuple

import numpy as np

from ovoparse.ast import Column, Role
from ovoparse.ast.arrays import Flags, Floats, Indices
from ovoparse.ast.columns import ColumnHeader, ColumnNode
from ovoparse.ast.vocabulary import ColumnKind
from ovoparse.checks.columns.cells import Contents, distinct_cells
from ovoparse.checks.columns.placing import Placed
from ovoparse.diagnostics.source import encode
from ovoparse.model.labels import as_number

_NO_FEATURE = -1
_UNKNOWN_LABEL = b"?"


class Features:
    """`chosen` are the columns that are features, in the order in which they are wanted."""

    def __init__(self, header: ColumnHeader, chosen: tuple[int, ...]) -> None:
        self._chosen = np.array(chosen, np.int64)
        self._feature_of_column = np.full(len(header.columns), _NO_FEATURE)
        self._feature_of_column[self._chosen] = np.arange(len(chosen))
        # The numbers that the categories of nominal features spell, end to end, and where each feature's begin.
        numerals = [[as_number(name.text) for name in header.columns[column].categories] for column in chosen]
        self._numerals = np.array([number for own in numerals for number in own], np.float64)
        counts = np.array([len(own) for own in numerals], np.int64)
        self._first_numeral = np.cumsum(counts) - counts
        self._is_nominal = counts > 0

    def are_among(self, columns: Indices) -> Flags:
        is_feature: Flags = self._feature_of_column[columns] != _NO_FEATURE
        return is_feature

    def of(self, placed: Placed, contents: Contents, base: int) -> dict[str, Column]:
        """A missing value is NaN. `base` is the index that the first feature gets."""
        if placed.is_matrix:
            return self._dense(placed, contents)
        kept = np.flatnonzero(self.are_among(placed.columns))
        features, owners = self._feature_of_column[placed.columns[kept]], placed.owners[kept]
        values = self._as_values(contents.numbers[kept], features)
        values[contents.is_missing[kept]] = np.nan
        entries = self._in_order(_Entries(owners, features, values), nb_rows=len(placed.rows))
        if not len(entries.values):
            return {}
        offsets = np.searchsorted(entries.owners, np.arange(len(placed.rows) + 1))
        return {Role.INDEX: Column(entries.features + base, offsets), Role.VALUE: Column(entries.values, offsets)}

    def _dense(self, placed: Placed, contents: Contents) -> dict[str, Column]:
        values = self._as_values(contents.numbers.take(self._chosen, axis=1), np.arange(len(self._chosen)))
        if contents.is_missing.any():
            values[contents.is_missing.take(self._chosen, axis=1)] = np.nan
        offsets = np.append(0, np.cumsum(~placed.rows.damaged)) * len(self._chosen)
        return {Role.VALUE: Column(values.ravel(), offsets)}

    def _as_values(self, numbers: Floats, features: Indices) -> Floats:
        """Changes the place of each category into the number that it spells. `features` go along the last axis."""
        if self._is_nominal.any():
            nominal = np.flatnonzero(self._is_nominal[features])
            places = numbers[..., nominal].astype(np.int64)
            numbers[..., nominal] = self._numerals[self._first_numeral[features[nominal]] + places]
        return numbers

    def _in_order(self, entries: "_Entries", nb_rows: int) -> "_Entries":
        """Sorted, and with the nominal features that a row leaves out, where their first category is not 0."""
        nominal = np.flatnonzero(self._is_nominal)
        implied = nominal[self._numerals[self._first_numeral[nominal]] != 0]
        if not len(implied) and (np.diff(self._chosen) > 0).all():
            return entries
        defaults = self._numerals[self._first_numeral[implied]]
        owners = np.append(entries.owners, np.repeat(np.arange(nb_rows), len(implied)))
        features = np.append(entries.features, np.tile(implied, nb_rows))
        values = np.append(entries.values, np.tile(defaults, nb_rows))
        # Of two entries for one place this keeps the first, which is the row's own.
        _, order = np.unique(owners * len(self._chosen) + features, return_index=True)
        return _Entries(owners[order], features[order], values[order])


class _Entries(NamedTuple):
    """Those of a sparse matrix."""

    owners: Indices
    features: Indices
    values: Floats


class Labels(NamedTuple):
    """One for each row of a block."""

    role: Role
    column: Column
    is_missing: Flags


def labels_of(placed: Placed, contents: Contents, header: ColumnHeader, label: int) -> Labels:
    """A sparse row that leaves its label out has 0, or the first category. A text that is left out is missing."""
    declared: ColumnNode = header.columns[label]
    nb_rows = len(placed.rows)
    chosen: tuple[slice, int] | Indices
    if placed.is_matrix:
        chosen, owners = (slice(None), label), placed.owners
    else:
        chosen = np.flatnonzero(placed.columns == label)
        owners = placed.owners[chosen]
    numbers = np.zeros(nb_rows)
    numbers[owners] = contents.numbers[chosen]
    is_missing = np.full(nb_rows, declared.kind == ColumnKind.TEXT) & ~placed.rows.damaged
    is_missing[owners] = contents.is_missing[chosen]
    offsets = np.arange(nb_rows + 1)

    if declared.kind == ColumnKind.NUMERIC:
        numbers[is_missing] = np.nan
        return Labels(Role.TARGET, Column(numbers, offsets), is_missing)
    codes = numbers.astype(np.int64)
    names = [name.text for name in declared.categories]
    if declared.kind == ColumnKind.TEXT:
        spellings, codes[owners] = distinct_cells(placed.rows.source, placed.cells[chosen])
        names = [header.text_of(spelling) for spelling in spellings]
    codes[is_missing] = len(names)
    words = np.array([*map(encode, names), _UNKNOWN_LABEL], object)
    return Labels(Role.CLASS_NAME, Column(words[codes], offsets), is_missing)
