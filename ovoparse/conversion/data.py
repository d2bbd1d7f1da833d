"""Writes data a batch at a time, after a first pass has seen what there is and whether the format can hold it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.conversion import losses, sizes
from ovoparse.conversion.labels import Labels
from ovoparse.conversion.options import WriteOptions
from ovoparse.diagnostics.wording import quote
from ovoparse.formats.writers import mysvm, svmlight, tables, text
from ovoparse.model import Dataset
from ovoparse.model.labels import as_number
from ovoparse.model.matrix import Sparse, all_finite, as_matrix, values_of, widened
from ovoparse.system.progress import progress

_EXTRAS = {"qid": "the qids", "sid": "the sids", "cost": "the costs", "remarks": losses.COMMENTS, "alpha": "the alphas"}
_TABLES = ("csv", "saver-data")
_KEPT = {"svmlight": ("qid", "sid", "cost", "remarks"), "mysvm": ("alpha",)}
_OPENING = 100
_EXACT_INTEGERS = 2**53
_BREAKS = re.compile(rb"[\n\r\0]+(?<!\r)|\r+(?=[^\r])")
"""All but the carriage return that a comment keeps from a CRLF line end."""


@dataclass
class Survey:
    """What a header must say, and what decides whether a format will do."""

    labels: Labels
    nb_rows: int = 0
    width: int = 0
    nb_values: int = 0
    nb_comments: int = 0
    reaches_width: bool = False
    """Whether some row has a value in the last column."""
    index_base: int = 1
    is_sparse: bool = False
    is_finite: bool = True
    has_lists: bool = False
    parts: set[str] = field(default_factory=set)
    """Which of `y` and the extras some batch has."""
    lacks_targets: bool = False
    lacks_alphas: bool = False
    format: str = ""
    feature_names: tuple[str, ...] = ()
    passed_over: tuple[str, ...] = ()


def in_order(data: Dataset) -> tuple[Dataset, list[str]]:
    """A Dataset that was made by hand, with the types that a reader would have given it; and notes."""
    features = as_matrix(data.features)
    parts: dict[str, Any] = {}
    for name, kind in (("y", None), ("qid", np.int64), ("sid", np.int64), ("cost", float), ("alpha", float)):
        if (values := getattr(data, name)) is not None:
            parts[name] = _targets(values) if kind is None else np.asarray(values, kind)
    if data.remarks is not None:
        parts["remarks"] = [
            remark and b"# " * (remark[:1] != b"#") + _BREAKS.sub(b" ", remark) for remark in data.remarks
        ]
    for name, values in parts.items():
        if len(values) != len(features) or getattr(values, "ndim", 1) != 1:
            raise ValueError(f"{name} must have one entry for each of the {len(features):,} examples")
    if not _spells(data.label_texts, parts.get("y")):
        parts["label_texts"] = None
    is_broken = any(remark and _BREAKS.search(remark) for remark in (() if data.remarks is None else data.remarks))
    return replace(data, features=features, **parts), ["line breaks in comments are written as blanks"] * is_broken


def _spells(texts: NDArray[Any] | None, y: NDArray[Any] | None) -> bool:
    """Whether the texts are still those of `y`, which may have been replaced since it was read."""
    if texts is None or y is None or y.dtype.kind != "f" or len(texts) != len(y):
        return False
    return all(as_number(text) == value for text, value in set(zip(texts.tolist(), y.tolist(), strict=True)))


def _targets(given: Any) -> NDArray[Any]:
    if len(given) and all(isinstance(y, tuple | list) for y in given):
        if not all(isinstance(label, int | np.integer) and label >= 0 for labels in given for label in labels):
            raise ValueError("a list of labels holds whole numbers from 0 up")
        return np.fromiter(map(tuple, given), object, len(given))
    y = np.asarray(given)
    if y.dtype.kind in "iu" and ((y > _EXACT_INTEGERS) | (y < -_EXACT_INTEGERS)).any():
        return y.astype(np.str_)
    if y.dtype.kind in "biuf":
        return y.astype(np.float64, copy=False)
    return y if y.dtype.kind == "T" else y.astype(np.str_)


def surveyed(batches: Iterable[Dataset], format: str, wishes: WriteOptions) -> Survey:
    survey = Survey(Labels(format, wishes.rename))
    for data in batches:
        features, width = data.features, data.shape[1]
        if isinstance(features, Sparse):
            reaches = int(features.indices.max(initial=-1)) + 1 == width
        else:
            reaches = bool(features[:, -1:].view(np.int64).any())
        if width >= survey.width:
            survey.reaches_width = reaches or (survey.reaches_width and width == survey.width)
        survey.nb_rows += len(data)
        if data.remarks is not None:
            survey.nb_comments += len(data) - data.remarks.count(None)
        survey.width = max(survey.width, width)
        survey.nb_values += values_of(features).size
        survey.index_base, survey.format, survey.feature_names = data.index_base, data.format, data.feature_names
        survey.is_sparse |= isinstance(features, Sparse)
        survey.parts |= {name for name in ("y", *_EXTRAS) if getattr(data, name) is not None}
        survey.lacks_targets |= data.y is None
        survey.lacks_alphas |= data.alpha is None
        survey.passed_over = tuple(dict.fromkeys([*survey.passed_over, *data.passed_over]))
        survey.is_finite &= all_finite(values_of(features))
        if data.y is not None:
            survey.is_finite &= data.y.dtype.kind != "f" or all_finite(data.y)
            survey.has_lists |= data.y.dtype == object
            survey.labels.written(data)
    return survey


def check_fit(survey: Survey, format: str, wishes: WriteOptions) -> None:
    """Refuse what the format cannot hold."""
    survey.labels.check()
    width = sizes.chosen_width(survey.width, wishes)
    if "y" in survey.parts and survey.lacks_targets and not survey.has_lists:
        raise ValueError(f"{format} cannot hold example sets of which some have targets and some have none")
    if format not in _TABLES:
        _base(survey, format, wishes)
        return
    if not width or not (survey.nb_rows or format == "saver-data"):
        raise ValueError(f"{format} cannot hold data without {'examples' if width else 'features'}")
    if format == "saver-data" and "y" not in survey.parts and survey.nb_rows:
        raise ValueError("saver-data cannot hold examples without labels")
    sizes.check_filling(survey.nb_rows, width, survey.nb_values, format)


def data_losses(survey: Survey, format: str, skipped: Sequence[str] = ()) -> list[str]:
    """Notes on what is not written. `skipped` is what else the file held that its reader did not keep."""
    parts = [*survey.passed_over, *skipped]
    parts += [words for name, words in _EXTRAS.items() if name in survey.parts and not _keeps(survey, format, name)]
    if format != "csv":
        return losses.dropped(parts + losses.feature_names(survey.feature_names), format)
    notes = losses.dropped(parts, format)
    headings = tables.headings(survey.feature_names, len(survey.feature_names), "y" in survey.parts)
    if lost := [
        name for name, heading in zip(survey.feature_names, headings, strict=True) if name not in ("", heading)
    ]:
        notes.append(f"the column name {quote(lost[0])} is replaced, since it would not be read back as a feature's")
    return notes


def data_notes(survey: Survey, format: str, wishes: WriteOptions) -> list[str]:
    """What a reader of the output must know."""
    notes = []
    if format not in _TABLES:
        notes += sizes.index_notes(sizes.chosen_width(survey.width, wishes), _base(survey, format, wishes))
    if not survey.is_finite:
        notes.append("the data holds NaN or infinity, so reading it needs --allow-nan")
    return notes


def _keeps(survey: Survey, format: str, extra: str) -> bool:
    # One example set has alphas in every row or in none, and an alpha that is made up would be part of a model.
    if extra == "alpha" and survey.lacks_alphas:
        return False
    return extra in _KEPT.get(format, ())


def _base(survey: Survey, format: str, wishes: WriteOptions) -> int:
    if format == "mysvm" and not survey.is_sparse:
        return 1
    return sizes.chosen_base(survey.index_base, wishes, format, takes_zero=format == "svmlight")


def header(survey: Survey, format: str, wishes: WriteOptions) -> bytes:
    width = sizes.chosen_width(survey.width, wishes)
    if format == "csv":
        return tables.csv_header(width, "y" in survey.parts, survey.feature_names)
    if format == "saver-data":
        return tables.saver_header(survey.nb_rows, width)
    if format == "mysvm":
        return mysvm.data_header(survey.nb_rows, width, _order(survey, width))
    return svmlight.ZERO_BASED * (not _base(survey, format, wishes)) + b"# no examples\n" * (not survey.nb_rows)


def _order(survey: Survey, width: int) -> str:
    is_sparse = survey.is_sparse or width > survey.width
    has_alphas = "alpha" in survey.parts and not survey.lacks_alphas
    return mysvm.order_for("sparse" if is_sparse else "xy", width, "y" in survey.parts, has_alphas)


def rows(batches: Iterable[Dataset], survey: Survey, format: str, wishes: WriteOptions) -> Iterator[bytes]:
    """Whole lines, one for each example."""
    width, done = sizes.chosen_width(survey.width, wishes), 0
    for data in filter(len, batches):
        # Sparse rows take no memory for the zeros that widen them.
        features = data.features if data.shape[1] == width else widened(text.stored(data.features), width)
        alpha = None if survey.lacks_alphas else data.alpha
        data = replace(data, features=features, y=survey.labels.written(data), alpha=alpha, label_texts=None)
        if format == "svmlight":
            yield from _svmlight(data, survey, _base(survey, format, wishes), is_first=not done)
        elif format == "mysvm":
            yield from mysvm.rows(data, _order(survey, width))
        else:
            yield from tables.rows(data, quotes=format == "csv")
        done += len(data)
        progress("writing", done, survey.nb_rows)


def _svmlight(data: Dataset, survey: Survey, base: int, is_first: bool) -> Iterator[bytes]:
    data, width = replace(data, index_base=base), data.shape[1]
    if data.qid is None and "qid" in survey.parts:
        data = replace(data, qid=np.zeros(len(data), np.int64))
    # Readers infer the width from the highest index, and the format from a pair in the first rows.
    if is_first and (width > survey.width or not survey.reaches_width or not values_of(data.features[:_OPENING]).any()):
        first = widened(text.stored(data.features[:1]), max(width, 1))
        yield from svmlight.rows(replace(data[:1], features=text.showing_width(text.stored(first))))
        data = data[1:]
    yield from svmlight.rows(data)
