"""What there is to say about examples, gathered a batch at a time."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.model import Dataset
from ovoparse.model.labels import as_number
from ovoparse.model.matrix import Floats, Sparse, values_of

MOST_LABELS = 10_000
"""Past this many, the labels are no longer counted one by one."""


@dataclass
class _Spread:
    """The least, the greatest and the mean of the finite numbers so far."""

    count: int = 0
    others: int = 0
    low: float = np.inf
    high: float = -np.inf
    mean: float = 0.0

    def add(self, values: Floats) -> None:
        finite = np.isfinite(values)
        kept = values if finite.all() else values[finite]
        self.others += values.size - kept.size
        if kept.size:
            self.count += kept.size
            self.low, self.high = min(self.low, float(kept.min())), max(self.high, float(kept.max()))
            self.mean = self.mean * (1 - kept.size / self.count) + float((kept / self.count).sum())

    def facts(self) -> dict[str, float] | None:
        return {"min": self.low, "max": self.high, "mean": self.mean} if self.count else None


class _Targets:
    """They count as labels unless there are too many, or all are numbers and one has a fraction."""

    def __init__(self) -> None:
        self.labels: Counter[str] = Counter()
        self.spread, self.rows = _Spread(), 0
        self.are_lists = self.are_words = self.have_fractions = False

    def add(self, y: NDArray[Any], texts: NDArray[Any] | None) -> None:
        self.rows += len(y)
        if y.dtype == object:
            self.are_lists = True
            y = np.fromiter(chain.from_iterable(y), np.int64)
        elif y.dtype.kind in "UT":
            self.are_words = True
        else:
            self.spread.add(y)
            self.have_fractions |= bool((y != np.round(y)).any())
        if len(self.labels) > MOST_LABELS:
            return
        if texts is not None:
            # A later batch may show that these are words, so they are counted as they are spelt.
            self.labels.update(texts.tolist())
        elif self.are_words or not self.have_fractions:
            labels, counts = np.unique(y, return_counts=True)
            for label, count in zip(labels[: MOST_LABELS + 1].tolist(), counts.tolist(), strict=False):
                self.labels[_name(label)] += count

    def facts(self) -> dict[str, Any]:
        labels = self._counted()
        names = sorted(labels, key=lambda name: (as_number(name) is None, as_number(name) or 0, name))
        return {
            "nb_labelled": self.rows,
            "labels": {name: labels[name] for name in names} or None,
            "multilabel": self.are_lists,
            "targets": None if self.are_lists or self.are_words else self.spread.facts(),
        }

    def _counted(self) -> Counter[str]:
        if len(self.labels) > MOST_LABELS or (self.have_fractions and not self.are_words):
            return Counter()
        if self.are_words or self.are_lists:
            return self.labels
        by_number: Counter[str] = Counter()
        for text, count in self.labels.items():
            number = as_number(text.replace(",", "."))
            by_number[text if number is None else _name(number)] += count
        return by_number


def _name(label: object) -> str:
    return f"{label + 0:.17g}" if isinstance(label, float) else str(label)


def data_facts(batches: Iterable[Dataset], format: str) -> dict[str, Any]:
    targets, values, queries = _Targets(), _Spread(), set[int]()
    rows = nonzero = comments = end = 0
    base, is_sparse, is_inferred = 1, False, False
    for data in batches:
        stored = values_of(data.features)
        rows, nonzero = rows + len(data), nonzero + int(np.count_nonzero(stored))
        values.add(stored)
        base, end = data.index_base, max(end, data.index_base + data.shape[1])
        is_sparse, is_inferred = is_sparse or isinstance(data.features, Sparse), data.width_is_inferred
        if data.y is not None:
            targets.add(data.y, data.label_texts)
        if data.qid is not None:
            queries.update(np.unique(data.qid).tolist())
        if data.remarks is not None:
            comments += len(data) - data.remarks.count(None)
    width = max(end - base, 0)
    return {
        "kind": "data",
        "format": format,
        "nb_examples": rows,
        "nb_ins": width,
        "width_is_inferred": is_inferred,
        "index_base": base if is_sparse else None,
        "nb_nonzero": nonzero,
        "density": nonzero / (rows * width) if rows * width else 0.0,
        "values": {"min": values.low, "max": values.high} if values.count else None,
        "nb_not_finite": values.others,
        **targets.facts(),
        "nb_queries": len(queries),
        "nb_comments": comments,
    }
