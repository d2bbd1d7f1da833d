"""The step from a checked table to a matrix or a Dataset."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast import Rows, Table
from ovoparse.checks.indices import disordered, rising_order
from ovoparse.checks.options import Options
from ovoparse.checks.tables import TableCheck
from ovoparse.diagnostics.source import decode
from ovoparse.model import Dataset
from ovoparse.model.labels import as_number
from ovoparse.model.matrix import Matrix, Sparse, stack


def features(table: Table, base: int, width: int, in_place: bool = False) -> Matrix:
    return stack([_block_features(rows, table, base, width, in_place) for rows in table.blocks], width)


def _block_features(rows: Rows, table: Table, base: int, width: int, in_place: bool) -> Matrix:
    if "value" not in rows.columns:
        return Sparse(np.empty(0), np.empty(0, np.int32), np.zeros(len(rows) + 1, np.int64), width)
    values = rows.columns["value"].values
    if "index" not in rows.columns:
        return values.reshape(len(rows), -1)
    column = rows.columns["index"]
    indices = np.subtract(column.values, base, out=column.values if in_place else None) if base else column.values
    if "indices_in_any_order" in table.conventions and len(disordered(rows)):
        order = rising_order(column)
        indices, values = indices[order], values[order]
    return Sparse(values, indices, column.offsets, width)


def per_row(table: Table, role: str, default: Any) -> NDArray[Any] | None:
    """Each row's last field of a role, or None if no row has one."""
    if not table.has(role):
        return None
    pieces = []
    for rows in table.blocks:
        column = rows.columns.get(role)
        if column is not None and len(column.values) == len(rows) and column.counts.all():
            pieces.append(column.values)
            continue
        pieces.append(np.full(len(rows), default, np.int64 if isinstance(default, int) else None))
        if column is not None:
            given = column.counts > 0
            pieces[-1][given] = column.values[column.offsets[1:][given] - 1]
    joined = pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
    return joined.astype(np.int64, copy=False) if isinstance(default, int) else joined


def build_dataset(table: Table, check: TableCheck, options: Options, format: str) -> Dataset:
    width = max(check.width, options.nb_ins or 0) if not options.any_width else check.width
    remarks = per_row(table, "comment", None)
    return Dataset(
        features(table, check.base, width, not options.keeps_ast),
        _label_lists(table) if check.targets.has_lists else _targets(table, check),
        per_row(table, "qid", 0),
        per_row(table, "sid", 0),
        per_row(table, "cost", 1.0),
        None if remarks is None else remarks.tolist(),
        per_row(table, "coefficient", 0.0),
        check.base,
        not check.is_declared and (options.nb_ins is None or options.any_width),
        format,
        table.feature_names,
        passed_over=tuple(part.value for part in table.passed_over),
    )


def _targets(table: Table, check: TableCheck) -> NDArray[Any] | None:
    if (words := per_row(table, "class_name", None)) is None:
        targets = per_row(table, "target", 0.0)
        return np.zeros(len(table)) if targets is None and check.targets.has_targets else targets
    seen = {word: code for code, word in enumerate(dict.fromkeys(words))}
    codes = np.fromiter(map(seen.__getitem__, words), np.int64, len(words))
    names = [decode(word or b"") for word in seen]
    labels = np.array(names, np.str_) if check.targets.has_words else label_array(names)
    check.targets.has_words = labels.dtype != np.float64
    return labels[codes]


def label_array(names: list[str]) -> NDArray[Any]:
    """Floats if every label is a number, else texts."""
    numbers = [as_number(name) for name in names]
    return np.array(names, np.str_) if None in numbers else np.array(numbers, np.float64)


def _label_lists(table: Table) -> NDArray[Any]:
    parts = [np.empty(0, object)]
    for rows in table.blocks:
        parts.append(np.empty(len(rows), object))
        parts[-1].fill(())
        for role in rows.columns.keys() & {"label", "target"}:
            column = rows.columns[role]
            labels, counts = column.values.astype(np.int64), column.counts
            for count in np.flatnonzero(np.bincount(counts)[1:]) + 1:
                own = np.flatnonzero(counts == count)
                grid = labels[column.offsets[own] + np.arange(count)[:, None]]
                parts[-1][own] = np.fromiter(zip(*grid.tolist(), strict=True), object, len(own))
    return np.concatenate(parts)
