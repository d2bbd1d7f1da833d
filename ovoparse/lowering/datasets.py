"""From a checked table of examples to a Dataset."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast import Column, Role, Table
from ovoparse.checks.options import Options
from ovoparse.checks.tables import TableCheck
from ovoparse.diagnostics.source import decode
from ovoparse.lowering.labels import label_numbers, text_array
from ovoparse.lowering.rows import features, floats_per_row, integers_per_row, texts_per_row
from ovoparse.model import Dataset
from ovoparse.model.index_base import Numbering


class _Targets(NamedTuple):
    y: NDArray[np.generic] | None
    """Numbers, texts, or a tuple of labels for each row."""
    spellings: NDArray[np.object_] | None = None
    """How the file spells each, where it has class names."""


def build_dataset(table: Table, check: TableCheck, options: Options, format: str) -> Dataset:
    """`check` has been fed this table, and any windows of the file before it."""
    model_width = None if options.any_width else options.nb_ins
    width = max(check.width, model_width or 0)
    comments = texts_per_row(table, Role.COMMENT)
    targets = _targets(table, check, options)
    return Dataset(
        features=features(table, check.base, width, in_place=not options.keeps_ast),
        y=targets.y,
        qid=integers_per_row(table, Role.QID),
        sid=integers_per_row(table, Role.SID),
        cost=floats_per_row(table, Role.COST, default=1.0),
        remarks=None if comments is None else comments.tolist(),
        alpha=floats_per_row(table, Role.COEFFICIENT),
        index_base=_index_base(check, options),
        width_is_inferred=not check.is_declared and model_width is None,
        format=format,
        feature_names=table.feature_names,
        label_texts=targets.spellings,
        passed_over=tuple(part.value for part in table.passed_over),
        is_checked=True,
    )


def has_text_labels(table: Table, options: Options) -> bool:
    """Whether these rows alone make texts of all the labels of their file."""
    columns = [rows.columns[Role.CLASS_NAME] for rows in table.blocks if Role.CLASS_NAME in rows.columns]
    words = {word for column in columns for word in column.values}
    return label_numbers([decode(word) for word in words], options.model) is None


def _index_base(check: TableCheck, options: Options) -> int:
    """Data for a model that is known to count from 1 takes its numbering, which is that of its range file too."""
    model = options.model
    if model is not None and not model.fixed_width and Numbering.of(model).first_index == 1:
        return 1
    return check.base


def _targets(table: Table, check: TableCheck, options: Options) -> _Targets:
    words = texts_per_row(table, Role.CLASS_NAME)
    if words is not None:
        return _named_targets(words, check, options)
    if check.targets.census.has_lists:
        return _Targets(_label_lists(table))
    numbers = floats_per_row(table, Role.TARGET)
    if numbers is None and check.targets.census.nb_singles:
        # Other windows have targets, and the check has let these rows pass as having a target of 0.
        return _Targets(np.zeros(len(table)))
    return _Targets(numbers)


def _named_targets(words: NDArray[np.object_], check: TableCheck, options: Options) -> _Targets:
    # There are few distinct words, so each is decoded and converted only once.
    code_of = {word: code for code, word in enumerate(dict.fromkeys(words))}
    codes = np.fromiter(map(code_of.__getitem__, words), np.int64, len(words))
    names = [decode(word or b"") for word in code_of]
    values: NDArray[np.generic] | None = None
    if not check.targets.census.has_texts and not _declares_texts(check, options):
        values = label_numbers(names, options.model)
    if values is None:
        check.targets.note_texts()
        values = text_array(names)
    return _Targets(values[codes], np.array(names, object)[codes])


def _declares_texts(check: TableCheck, options: Options) -> bool:
    """Whether the header makes texts of the labels, whichever of them these rows happen to have."""
    label = check.columns.label if check.columns else None
    if label is None:
        return False
    return not label.categories or label_numbers([name.text for name in label.categories], options.model) is None


def _label_lists(table: Table) -> NDArray[np.object_]:
    """A tuple of labels for each row. A single label reads as a target, and so is in that column."""
    pieces = [np.empty(0, object)]
    for rows in table.blocks:
        lists = np.empty(len(rows), object)
        lists.fill(())
        for role in (Role.TARGET, Role.LABEL):
            if role in rows.columns:
                _fill_lists(lists, rows.columns[role])
        pieces.append(lists)
    return np.concatenate(pieces)


def _fill_lists(lists: NDArray[np.object_], column: Column) -> None:
    """Rows with equally many labels are done together, which needs no Python loop over the rows."""
    labels, counts = column.values.astype(np.int64), column.counts
    lengths = np.flatnonzero(np.bincount(counts))
    for length in lengths[lengths > 0]:
        rows = np.flatnonzero(counts == length)
        by_position = labels[column.offsets[rows] + np.arange(length)[:, None]]
        lists[rows] = np.fromiter(zip(*by_position.tolist(), strict=True), object, len(rows))
