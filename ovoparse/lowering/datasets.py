"""The step from a checked table to a matrix or a Dataset."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast import Rows, Table
from ovoparse.ast.vocabulary import Convention
from ovoparse.checks.indices import disordered, rising_order
from ovoparse.checks.label_values import has_text_classes, label_numbers, text_array
from ovoparse.checks.options import Options
from ovoparse.checks.tables import TableCheck
from ovoparse.diagnostics.source import decode
from ovoparse.model import Dataset
from ovoparse.model.index_base import Numbering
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
    if Convention.INDICES_IN_ANY_ORDER in table.conventions and len(disordered(rows)):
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
    words = per_row(table, "class_name", None)
    y: NDArray[Any] | None
    label_texts = None
    if words is not None:
        y, label_texts = _labels(words, check, options)
    elif check.targets.census.has_lists:
        y = _label_lists(table)
    else:
        y = _numeric_targets(table, check)
    return Dataset(
        features=features(table, check.base, width, in_place=not options.keeps_ast),
        y=y,
        qid=per_row(table, "qid", 0),
        sid=per_row(table, "sid", 0),
        cost=per_row(table, "cost", 1.0),
        remarks=None if remarks is None else remarks.tolist(),
        alpha=per_row(table, "coefficient", 0.0),
        index_base=_index_base(check, options),
        width_is_inferred=not check.is_declared and (options.nb_ins is None or options.any_width),
        format=format,
        feature_names=table.feature_names,
        label_texts=label_texts,
        passed_over=tuple(part.value for part in table.passed_over),
        is_checked=True,
    )


def _index_base(check: TableCheck, options: Options) -> int:
    """Data for a model that is known to count from 1 takes its numbering, which is that of its range file too."""
    model = options.model
    if model is not None and not model.fixed_width and Numbering.of(model).first_index == 1:
        return 1
    return check.base


def _numeric_targets(table: Table, check: TableCheck) -> NDArray[Any] | None:
    targets = per_row(table, "target", 0.0)
    if targets is None and check.targets.census.nb_singles:
        return np.zeros(len(table))
    return targets


def has_text_labels(table: Table, options: Options) -> bool:
    """Whether these rows alone make texts of all the labels of their file."""
    words = {
        word for rows in table.blocks if "class_name" in rows.columns for word in rows.columns["class_name"].values
    }
    return has_text_classes(options.model) or label_numbers([decode(word) for word in words], options.model) is None


def _labels(words: NDArray[Any], check: TableCheck, options: Options) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each row's label as a value, and as it is spelt."""
    code_of = {word: code for code, word in enumerate(dict.fromkeys(words))}
    codes = np.fromiter(map(code_of.__getitem__, words), np.int64, len(words))
    names = [decode(word or b"") for word in code_of]
    census = check.targets.census
    values = None if census.has_texts else label_numbers(names, options.model)
    if values is None:
        check.targets.census = replace(census, has_texts=True)
        values = text_array(names)
    return values[codes], np.array(names, object)[codes]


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
