"""What there is to say about examples, gathered a batch at a time."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from ovoparse.inspection.summary.facts import Facts
from ovoparse.model import Dataset
from ovoparse.model.labels import as_number
from ovoparse.model.matrix import Floats, Integers, Sparse, values_of

_MOST_LABELS = 10_000
"""Past this many, the labels are no longer counted one by one."""


def data_facts(batches: Iterable[Dataset], format: str) -> Facts:
    features = _Features()
    targets = _Targets()
    queries: set[int] = set()
    nb_comments = 0
    passed_over: dict[str, None] = {}
    for batch in batches:
        features.add(batch)
        targets.add(batch)
        passed_over |= dict.fromkeys(batch.passed_over)
        if batch.qid is not None:
            queries.update(np.unique(batch.qid).tolist())
        if batch.remarks is not None:
            nb_comments += len(batch) - batch.remarks.count(None)
    return {
        "kind": "data",
        "format": format,
        **features.facts(),
        **targets.facts(),
        "nb_queries": len(queries),
        "nb_comments": nb_comments,
        "passed_over": list(passed_over),
    }


@dataclass
class _Spread:
    """The least, the greatest and the mean of the finite numbers so far."""

    nb_finite: int = 0
    nb_not_finite: int = 0
    least: float = np.inf
    greatest: float = -np.inf
    mean: float = 0.0

    def add(self, values: Floats) -> None:
        is_finite = np.isfinite(values)
        finite = values if is_finite.all() else values[is_finite]
        self.nb_not_finite += values.size - finite.size
        if not finite.size:
            return
        self.nb_finite += finite.size
        self.least = min(self.least, float(finite.min()))
        self.greatest = max(self.greatest, float(finite.max()))
        # A running mean, with each number divided first, cannot overflow as a running sum could.
        share_of_earlier = 1 - finite.size / self.nb_finite
        self.mean = self.mean * share_of_earlier + float((finite / self.nb_finite).sum())

    def bounds(self) -> Facts | None:
        if not self.nb_finite:
            return None
        return {"min": self.least, "max": self.greatest}


@dataclass
class _Features:
    """The shape and the values of the rows so far."""

    nb_rows: int = 0
    nb_nonzero: int = 0
    index_base: int = 1
    index_end: int = 0
    """One past the highest index."""
    is_sparse: bool = False
    width_is_inferred: bool = False
    stored_values: _Spread = field(default_factory=_Spread)

    def add(self, batch: Dataset) -> None:
        stored = values_of(batch.features)
        self.nb_rows += len(batch)
        self.nb_nonzero += int(np.count_nonzero(stored))
        self.stored_values.add(stored)
        self.index_base = batch.index_base
        self.index_end = max(self.index_end, batch.index_base + batch.shape[1])
        self.is_sparse |= isinstance(batch.features, Sparse)
        self.width_is_inferred = batch.width_is_inferred

    def facts(self) -> Facts:
        width = max(self.index_end - self.index_base, 0)
        nb_cells = self.nb_rows * width
        return {
            "nb_examples": self.nb_rows,
            "nb_ins": width,
            "width_is_inferred": self.width_is_inferred,
            "index_base": self.index_base if self.is_sparse else None,
            "nb_nonzero": self.nb_nonzero,
            "density": self.nb_nonzero / nb_cells if nb_cells else 0.0,
            "values": self.stored_values.bounds(),
            "nb_not_finite": self.stored_values.nb_not_finite,
        }


@dataclass
class _Targets:
    """They count as labels unless there are too many, or all are numbers and one has a fraction."""

    nb_rows: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    numbers: _Spread = field(default_factory=_Spread)
    are_lists: bool = False
    are_words: bool = False
    have_fractions: bool = False

    def add(self, batch: Dataset) -> None:
        labels = batch.y
        if labels is None:
            return
        self.nb_rows += len(labels)
        if labels.dtype == object:
            self.are_lists = True
            labels = np.fromiter(chain.from_iterable(labels), np.int64)
        elif labels.dtype.kind in "UT":
            self.are_words = True
        else:
            self.numbers.add(labels)
            self.have_fractions |= bool((labels != np.round(labels)).any())

        if self._are_too_many:
            return
        if batch.label_texts is not None:
            # A later batch may show that these are words, so they are counted as they are spelt.
            self.counts.update(batch.label_texts.tolist())
        elif not self._are_measurements:
            self._count(labels)

    def _count(self, labels: Floats | Integers) -> None:
        distinct, counts = np.unique(labels, return_counts=True)
        # One more than the most is enough to show that there are too many.
        for label, count in zip(distinct[: _MOST_LABELS + 1].tolist(), counts.tolist(), strict=False):
            self.counts[_label_name(label)] += count

    @property
    def _are_too_many(self) -> bool:
        return len(self.counts) > _MOST_LABELS

    @property
    def _are_measurements(self) -> bool:
        return self.have_fractions and not self.are_words

    def facts(self) -> Facts:
        counts = self._counts_by_label()
        labels = {name: counts[name] for name in sorted(counts, key=_numbers_first)}
        targets = None
        if not (self.are_lists or self.are_words) and (bounds := self.numbers.bounds()):
            targets = {**bounds, "mean": self.numbers.mean}
        return {"nb_labelled": self.nb_rows, "labels": labels or None, "multilabel": self.are_lists, "targets": targets}

    def _counts_by_label(self) -> Counter[str]:
        if self._are_too_many or self._are_measurements:
            return Counter()
        if self.are_words or self.are_lists:
            return self.counts
        # All are numbers, so 1, +1 and 1,0 are one label.
        merged: Counter[str] = Counter()
        for spelling, count in self.counts.items():
            number = as_number(spelling.replace(",", "."))
            name = spelling if number is None else _label_name(number)
            merged[name] += count
        return merged


def _label_name(label: object) -> str:
    if isinstance(label, float):
        # Adding 0 turns −0.0 into 0.0.
        return f"{label + 0:.17g}"
    return str(label)


def _numbers_first(name: str) -> tuple[bool, float, str]:
    """Sorts numbers by their value, and words after them."""
    number = as_number(name)
    return number is None, number or 0, name
