"""Checks that each cell has a column: a dense row has one for each, and a sparse row's indices rise and fit."""

from dataclasses import replace

import numpy as np

from ovoparse.ast import Column, Role, Rows, Table, Value
from ovoparse.ast.arrays import Flags, Indices, Places
from ovoparse.checks.rows import indices
from ovoparse.checks.rows.widths import WidthCheck
from ovoparse.diagnostics import Code, Report
from ovoparse.light_dataclass import light_dataclass

_NO_CELLS = np.empty(0, np.int64)


@light_dataclass
class Placed:
    """The cells of a block's undamaged rows."""

    rows: Rows
    """With those marked as damaged whose cells have no columns."""
    cells: Indices
    """A matrix if all the rows are dense, and otherwise a list."""
    columns: Indices
    """The column of each cell, along the last axis of `cells`."""
    owners: Indices
    """The row of each, along the first axis."""

    @property
    def is_matrix(self) -> bool:
        return self.cells.ndim == 2

    def columns_at(self, places: Indices) -> Indices:
        """A place counts through all the cells, row by row."""
        return self.columns[places % len(self.columns)]


def place_cells(table: Table, rows: Rows, width: Value[int], base: int, widths: WidthCheck) -> Placed:
    """`width` is the number of columns, and `base` the index of the first."""
    no_cells = Column(_NO_CELLS, np.zeros(len(rows) + 1, np.int64))
    column = rows.columns.get(Role.CELL, no_cells)
    counts = column.counts
    is_sparse = (rows.counts(Role.INDEX) == counts) & ~rows.damaged
    as_values = _with_cells_as_values(rows, column)

    damaged = rows.damaged | _check_pairing(rows, is_sparse, widths.report)
    if not (is_sparse | damaged).all():
        only_dense = replace(as_values, columns={Role.VALUE: column}, damaged=damaged | is_sparse)
        measured, _ = widths.feed(table, only_dense, width, rows_before=0)
        damaged = measured.damaged & ~is_sparse
    if Role.INDEX in rows.columns:
        damaged = damaged | _check_indices(as_values, width, base, widths.report)

    rows = replace(rows, damaged=damaged)
    is_kept = np.repeat(~damaged, counts) if damaged.any() else slice(None)
    if not is_sparse.any():
        matrix = column.values[is_kept].reshape(-1, width.value)
        return Placed(rows, matrix, columns=np.arange(width.value), owners=np.flatnonzero(~damaged))
    owners = np.repeat(np.arange(len(rows)), counts)
    columns = _columns_of_cells(rows, column, owners, is_sparse, base)
    return Placed(rows, column.values[is_kept], columns[is_kept], owners[is_kept])


def _with_cells_as_values(rows: Rows, cells: Column) -> Rows:
    """The checks of lengths and of indices know a row's items by the role `value`."""

    def places(row_start: int) -> Places:
        return {Role.VALUE if role == Role.CELL else role: edges for role, edges in rows.places(row_start).items()}

    return replace(rows, columns={**rows.columns, Role.VALUE: cells}, places=places)


def _check_pairing(rows: Rows, is_sparse: Flags, report: Report) -> Flags:
    """Returns which rows have an index for only some of their cells, as a loose grammar may allow."""
    is_mixed: Flags = (rows.counts(Role.INDEX) > 0) & ~is_sparse

    def add(row: int) -> None:
        report.add(Code.EXAMPLE_LENGTH, rows.row_span(row), "each value of a row needs one index, or none has any")

    report.each(Code.EXAMPLE_LENGTH, np.flatnonzero(is_mixed), add)
    return is_mixed


def _check_indices(rows: Rows, width: Value[int], base: int, report: Report) -> Flags:
    """Returns which rows have a wrong one. Its cell would not fit the column that it names, which is no new fault."""
    column = rows.columns[Role.INDEX]
    wrong = indices.disordered(rows)
    indices.check_order(rows, base, report, any_order=False)
    outside = np.flatnonzero((column.values < base) | (column.values >= base + width.value))

    def add(place: int) -> None:
        index = column.values[place]
        code = Code.INDEX_NEGATIVE if index < base else Code.INDEX_TOO_HIGH
        message = f"there is no column {index}: the header declares those from {base} to {base + width.value - 1}"
        report.add(code, rows.span(Role.INDEX, place), message, related=[(width.span, "the last column")])

    is_low = column.values[outside] < base
    report.each(Code.INDEX_NEGATIVE, outside[is_low], add)
    # An index that is far too high is also higher than the next, and has had that report.
    report.each(Code.INDEX_TOO_HIGH, outside[~is_low & ~np.isin(outside + 1, wrong)], add)
    is_wrong = np.zeros(len(rows), np.bool_)
    is_wrong[np.searchsorted(column.offsets, np.append(wrong, outside), "right") - 1] = True
    return is_wrong


def _columns_of_cells(rows: Rows, cells: Column, owners: Indices, is_sparse: Flags, base: int) -> Indices:
    stated = rows.columns[Role.INDEX].values.astype(np.int64) - base if Role.INDEX in rows.columns else _NO_CELLS
    if (is_sparse | rows.damaged).all() and len(stated) == len(owners):
        return stated
    # Dense rows stand among the sparse ones, and their cells go by their order.
    columns: Indices = np.arange(len(owners)) - cells.offsets[owners]
    columns[is_sparse[owners]] = stated[np.repeat(is_sparse, rows.counts(Role.INDEX))]
    return columns
