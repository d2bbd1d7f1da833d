"""Gives a Dataset that was made by hand the types that a reader would have given it, which the writers rely on."""

import re
from collections.abc import Sequence, Sized
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ovoparse.conversion.data.labels import Targets, are_numbers
from ovoparse.model import Dataset
from ovoparse.model.labels import as_number
from ovoparse.model.matrix import as_matrix

_Number = TypeVar("_Number", np.int64, np.float64)

_LARGEST_EXACT_INTEGER = 2**53
"""Past it, a float no longer tells neighbouring integers apart."""
_LINE_BREAKS = re.compile(rb"[\n\r\0]+(?<!\r)|\r+(?=[^\r])")
"""All but the carriage return that a comment keeps from a CRLF line end."""


def normalized(data: Dataset) -> Dataset:
    features = as_matrix(data.features)
    y = None if data.y is None else _targets(data.y)
    qid = _array(data.qid, np.int64)
    sid = _array(data.sid, np.int64)
    cost = _array(data.cost, np.float64)
    alpha = _array(data.alpha, np.float64)
    remarks = None if data.remarks is None else [_comment(remark) for remark in data.remarks]
    _check_lengths(len(features), y=y, qid=qid, sid=sid, cost=cost, alpha=alpha, remarks=remarks)

    label_texts = data.label_texts if _are_spellings_of(data.label_texts, y) else None
    return replace(
        data,
        features=features,
        y=y,
        qid=qid,
        sid=sid,
        cost=cost,
        alpha=alpha,
        remarks=remarks,
        label_texts=label_texts,
    )


def has_broken_comments(data: Dataset) -> bool:
    """Whether a comment has a line break, of which `normalized` makes a blank."""
    if data.remarks is None:
        return False
    return any(remark and _LINE_BREAKS.search(remark) for remark in data.remarks)


def _array(values: ArrayLike | None, dtype: type[_Number]) -> NDArray[_Number] | None:
    return None if values is None else np.asarray(values, dtype)


def _comment(text: bytes | None) -> bytes | None:
    """The text as one comment, so that no part of it can be read as data."""
    if not text:
        return text
    one_line = _LINE_BREAKS.sub(b" ", text)
    if text.startswith(b"#"):
        return one_line
    return b"# " + one_line


def _check_lengths(nb_examples: int, **columns: Sized | None) -> None:
    for name, column in columns.items():
        if column is None:
            continue
        if len(column) != nb_examples or getattr(column, "ndim", 1) != 1:
            raise ValueError(f"{name} must have one entry for each of the {nb_examples:,} examples")


def _are_spellings_of(texts: Targets | None, y: Targets | None) -> bool:
    """Whether the texts are still those of `y`, which may have been replaced since it was read."""
    if texts is None or y is None or not are_numbers(y) or len(texts) != len(y):
        return False
    distinct = set(zip(texts.tolist(), y.tolist(), strict=True))
    return all(as_number(text) == value for text, value in distinct)


def _targets(given: Targets) -> Targets:
    if len(given) and all(isinstance(target, tuple | list) for target in given):
        return _label_lists(list(given))

    y = np.asarray(given)
    is_integer = y.dtype.kind in "iu"
    if is_integer and ((y > _LARGEST_EXACT_INTEGER) | (y < -_LARGEST_EXACT_INTEGER)).any():
        # As floats, two such labels might become one.
        return y.astype(np.str_)
    if y.dtype.kind in "biuf":
        return y.astype(np.float64, copy=False)
    if isinstance(y.dtype, np.dtypes.StringDType):
        return y
    return y.astype(np.str_)


def _label_lists(lists: Sequence[Sequence[object]]) -> Targets:
    for labels in lists:
        if not all(isinstance(label, int | np.integer) and label >= 0 for label in labels):
            raise ValueError("a list of labels holds whole numbers from 0 up")
    # `np.array` would make a matrix of lists that happen to be equally long.
    return np.fromiter(map(tuple, lists), object, len(lists))
