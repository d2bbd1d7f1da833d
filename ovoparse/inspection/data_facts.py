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
    """They count as labels until one has a fraction, or there are too many."""

    def __init__(self) -> None:
        self.labels: Counter[str] | None = Counter()
        self.spread, self.rows, self.are_lists, self.are_words = _Spread(), 0, False, False

    def add(self, y: NDArray[Any]) -> None:
        self.rows += len(y)
        if y.dtype == object:
            self.are_lists = True
            y = np.fromiter(chain.from_iterable(y), np.int64)
        elif y.dtype.kind == "U":
            self.are_words = True
        else:
            self.spread.add(y)
            if (y != np.round(y)).any():
                self.labels = None
        if self.labels is not None:
            labels, counts = np.unique(y, return_counts=True)
            for label, count in zip(labels[: MOST_LABELS + 1].tolist(), counts.tolist(), strict=False):
                self.labels[f"{label + 0:.17g}" if isinstance(label, float) else str(label)] += count
            if len(self.labels) > MOST_LABELS:
                self.labels = None

    def facts(self) -> dict[str, Any]:
        names = sorted(self.labels or (), key=lambda name: (as_number(name) is None, as_number(name) or 0, name))
        return {
            "nb_labelled": self.rows,
            "labels": {name: self.labels[name] for name in names} if self.labels else None,
            "multilabel": self.are_lists,
            "targets": None if self.are_lists or self.are_words else self.spread.facts(),
        }


def data_facts(batches: Iterable[Dataset], format: str) -> dict[str, Any]:
    targets, values, queries = _Targets(), _Spread(), set[int]()
    rows = nonzero = comments = end = 0
    base, is_sparse, is_inferred = 1, False, False
    for data in batches:
        stored = values_of(data.features)
        rows, nonzero = rows + len(data), nonzero + int(np.count_nonzero(stored))
        values.add(stored)
        # A file may show only in a later window that it counts from 0.
        base, end = data.index_base, max(end, data.index_base + data.shape[1])
        is_sparse, is_inferred = is_sparse or isinstance(data.features, Sparse), data.width_is_inferred
        if data.y is not None:
            targets.add(data.y)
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
