"""From the columns of a checked table to arrays: the matrix of its features, and one value for each row."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast import Convention, Role, Rows, Table
from ovoparse.checks.rows.indices import disordered, rising_order
from ovoparse.model.matrix import Floats, Matrix, Sparse, stack

Item = TypeVar("Item", bound=np.generic)


def features(table: Table, base: int, width: int, *, in_place: bool = False) -> Matrix:
    """Its columns count from 0. With `in_place`, the table's own indices are renumbered, which saves their copy."""
    any_order = Convention.INDICES_IN_ANY_ORDER in table.conventions
    blocks = [_block_features(rows, base, width, any_order=any_order, in_place=in_place) for rows in table.blocks]
    return stack(blocks, width)


def _block_features(rows: Rows, base: int, width: int, *, any_order: bool, in_place: bool) -> Matrix:
    if Role.VALUE not in rows.columns:
        return Sparse(np.empty(0), np.empty(0, np.int32), np.zeros(len(rows) + 1, np.int64), width)
    values = rows.columns[Role.VALUE].values
    if Role.INDEX not in rows.columns:
        return values.reshape(len(rows), -1)
    column = rows.columns[Role.INDEX]
    indices = column.values
    if base:
        indices = np.subtract(indices, base, out=indices if in_place else None)
    if any_order and len(disordered(rows)):
        order = rising_order(column)
        indices, values = indices[order], values[order]
    return Sparse(values, indices, column.offsets, width)


def floats_per_row(table: Table, role: Role, default: float = 0.0) -> Floats | None:
    return _per_row(table, role, default, np.float64)


def integers_per_row(table: Table, role: Role) -> NDArray[np.int64] | None:
    return _per_row(table, role, 0, np.int64)


def texts_per_row(table: Table, role: Role) -> NDArray[np.object_] | None:
    """Bytes, or None for a row that has no such field."""
    return _per_row(table, role, None, np.object_)


def _per_row(table: Table, role: Role, default: float | None, dtype: type[Item]) -> NDArray[Item] | None:
    """Each row's last field of a role, or else the default. None if no row has one."""
    if not table.has(role):
        return None
    pieces = [_per_row_of_block(rows, role, default, dtype) for rows in table.blocks]
    # `concatenate` would copy even a single piece.
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)


def _per_row_of_block(rows: Rows, role: Role, default: float | None, dtype: type[Item]) -> NDArray[Item]:
    column = rows.columns.get(role)
    if column is not None and len(column.values) == len(rows) and column.counts.all():
        return column.values.astype(dtype, copy=False)
    values = np.full(len(rows), default, dtype)
    if column is not None:
        has_field = column.counts > 0
        last_places = column.offsets[1:][has_field] - 1
        values[has_field] = column.values[last_places]
    return values
