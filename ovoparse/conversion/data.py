"""Writes data a batch at a time, after a first pass has seen what there is and whether the format can hold it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.conversion import names, sizes
from ovoparse.conversion.wishes import Wishes
from ovoparse.diagnostics import wording
from ovoparse.diagnostics.wording import listed, quote
from ovoparse.formats.writers import mysvm, svmlight, tables, text
from ovoparse.model import Dataset
from ovoparse.model.matrix import Sparse, all_finite, as_matrix, values_of, widened
from ovoparse.system.progress import progress

_RULES = {"svmlight": names.NUMBER, "mysvm": names.NUMBER, "csv": names.CELL, "saver-data": names.BARE_CELL}
_EXTRAS = {"qid": "qids", "sid": "sids", "cost": "costs", "remarks": "comments", "alpha": "alphas"}
_KEPT = {"svmlight": ("qid", "sid", "cost", "remarks"), "mysvm": ("alpha",)}
_OPENING = 100
_BREAKS = re.compile(rb"[\n\r\0]+(?<!\r)|\r+(?=[^\r])")
"""All but the carriage return that a comment keeps from a CRLF line end."""


@dataclass
class Survey:
    """What a header must say, and what decides whether a format will do."""

    nb_rows: int = 0
    width: int = 0
    nb_values: int = 0
    reaches_width: bool = False
    """Whether some row has a value in the last column."""
    index_base: int = 1
    is_sparse: bool = False
    is_finite: bool = True
    has_lists: bool = False
    parts: set[str] = field(default_factory=set)
    """Which of `y` and the extras some batch has."""
    renamed: set[str] = field(default_factory=set)
    lacks_targets: bool = False
    format: str = ""
    feature_names: tuple[str, ...] = ()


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
    is_broken = any(remark and _BREAKS.search(remark) for remark in (() if data.remarks is None else data.remarks))
    return replace(data, features=features, **parts), ["line breaks in comments are written as blanks"] * is_broken


def _targets(given: Any) -> NDArray[Any]:
    if len(given) and all(isinstance(y, tuple | list) for y in given):
        if not all(isinstance(label, int | np.integer) and label >= 0 for labels in given for label in labels):
            raise ValueError("a list of labels holds whole numbers from 0 up")
        return np.fromiter(map(tuple, given), object, len(given))
    y = np.asarray(given)
    return y.astype(np.float64, copy=False) if y.dtype.kind in "biuf" else y.astype(np.str_)


def surveyed(batches: Iterable[Dataset], format: str, wishes: Wishes) -> Survey:
    survey = Survey()
    for data in batches:
        features, width = data.features, data.shape[1]
        if isinstance(features, Sparse):
            reaches = int(features.indices.max(initial=-1)) + 1 == width
        else:
            reaches = bool(features[:, -1:].view(np.int64).any())
        # A file may show only in a later batch that it counts from 0, which moves the earlier columns up by one.
        survey.width += bool(survey.nb_rows) and data.index_base < survey.index_base
        if width >= survey.width:
            survey.reaches_width = reaches or (survey.reaches_width and width == survey.width)
        survey.nb_rows += len(data)
        survey.width = max(survey.width, width)
        survey.nb_values += values_of(features).size
        survey.index_base, survey.format, survey.feature_names = data.index_base, data.format, data.feature_names
        survey.is_sparse |= isinstance(features, Sparse)
        survey.parts |= {name for name in ("y", *_EXTRAS) if getattr(data, name) is not None}
        survey.lacks_targets |= data.y is None
        survey.is_finite &= all_finite(values_of(features))
        if data.y is not None:
            survey.is_finite &= data.y.dtype.kind != "f" or all_finite(data.y)
            survey.has_lists |= data.y.dtype == object
            _labels(data.y, format, wishes.rename, survey.renamed)
    return survey


def _labels(y: NDArray[Any], format: str, rename: Mapping[str, str], renamed: set[str]) -> NDArray[Any]:
    """The labels as the format's writer takes them. Those that `rename` changes are added to `renamed`."""
    if y.dtype == object and (format != "svmlight" or rename):
        raise ValueError("lists of labels cannot be renamed" if rename else f"{format} cannot hold lists of labels")
    if y.dtype == object or (y.dtype.kind == "f" and not rename):
        return y
    distinct, codes = np.unique(y, return_inverse=True)
    old = [label if isinstance(label, str) else wording.number(label) for label in distinct.tolist()]
    renamed |= {name for name in old if names.new_name(name, rename) is not None}
    rule = _RULES[format]
    new = names.spelt(old, rename, rule, format)
    return np.array([float(name) for name in new] if rule.numeric else new)[codes]


def data_notes(survey: Survey, format: str, wishes: Wishes) -> list[str]:
    """What the format drops. What it cannot hold is refused."""
    names.check_all_used(wishes.rename, survey.renamed)
    width, notes = sizes.chosen_width(survey.width, wishes), []
    if "y" in survey.parts and survey.lacks_targets and not survey.has_lists:
        raise ValueError(f"{format} cannot hold example sets of which some have targets and some have none")
    if format in ("csv", "saver-data"):
        if not width or not (survey.nb_rows or format == "saver-data"):
            raise ValueError(f"{format} cannot hold data without {'examples' if width else 'features'}")
        if format == "saver-data" and "y" not in survey.parts and survey.nb_rows:
            raise ValueError("saver-data cannot hold examples without labels")
        sizes.check_filling(survey.nb_rows, width, survey.nb_values, format)
    else:
        notes += sizes.index_notes(width, _base(survey, format, wishes))
    if format == "csv" and (lost := [name for name in survey.feature_names if name and not tables.is_heading(name)]):
        notes.append(f"the column name {quote(lost[0])} is replaced, since it would not be read back as a feature's")
    if dropped := [_EXTRAS[name] for name in _EXTRAS if name in survey.parts and name not in _KEPT.get(format, ())]:
        notes.append(f"the {listed(dropped, 'and')} are dropped, since {format} has no place for them")
    return notes + ["the data holds NaN or infinity, so reading it needs --allow-nan"] * (not survey.is_finite)


def _base(survey: Survey, format: str, wishes: Wishes) -> int:
    if format == "mysvm" and not survey.is_sparse:
        return 1
    return sizes.chosen_base(survey.index_base, wishes, format, takes_zero=format == "svmlight")


def header(survey: Survey, format: str, wishes: Wishes) -> bytes:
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
    return mysvm.order_for("sparse" if is_sparse else "xy", width, "y" in survey.parts, "alpha" in survey.parts)


def rows(batches: Iterable[Dataset], survey: Survey, format: str, wishes: Wishes) -> Iterator[bytes]:
    """Whole lines, one for each example."""
    width, done = sizes.chosen_width(survey.width, wishes), 0
    for data in filter(len, batches):
        if isinstance(early := data.features, Sparse) and data.index_base > survey.index_base:
            data = replace(data, features=replace(early, indices=early.indices.astype(np.int64) + 1, width=width))
        # Sparse rows take no memory for the zeros that widen them.
        features = data.features if data.shape[1] == width else widened(text.stored(data.features), width)
        y = None if data.y is None else _labels(data.y, format, wishes.rename, set())
        data = replace(data, features=features, y=y)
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
