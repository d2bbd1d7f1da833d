"""Accuracy with a confusion matrix, or the error of real values, gathered a batch at a time."""

import math
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from ovoparse.diagnostics import wording
from ovoparse.diagnostics.alignment import aligned
from ovoparse.model import Dataset
from ovoparse.model.labels import as_number, cut
from ovoparse.model.matrix import Floats, Integers

Labels = NDArray[np.generic]

_MOST_SHOWN = 25
"""A confusion matrix of more classes would not fit a screen."""
_WIDEST_CELL = 24
_MOST_CELLS = 2000
"""Real targets beside a classifier make a new label with each row. Past this, they share one row of the matrix."""
_USUAL_CLASSES = (("-1", "1"), ("0", "1"))


class Accuracy:
    """For predictions that are places among `names`."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._known = set(names)
        # Of two names with the same number, such as 1 and 01, the first wins.
        self._by_number = {number: name for name in reversed(names) if (number := _exact(name)) is not None}
        # The targets of sparse data are floats, and have lost the last digits of a long class name.
        self._by_float = {float(number): name for number, name in self._by_number.items()}
        self._confusion: Counter[tuple[str, str]] = Counter()

    def add(self, data: Dataset, predicted: Integers | Floats) -> None:
        if data.y is None or data.y.dtype == object:
            # There is nothing to score against: no targets, or lists of labels.
            return
        truth = data.y if data.label_texts is None else data.label_texts
        labels, places = _distinct(truth)
        # Each pair of a true and a predicted label gets one number, so that NumPy can count the pairs.
        cells, counts = np.unique(places * len(self.names) + predicted, return_counts=True)
        for cell, count in zip(cells.tolist(), counts.tolist(), strict=True):
            row, column = divmod(cell, len(self.names))
            self._confusion[self._name_for(labels[row]), self.names[column]] += count

    def _name_for(self, label: str | float) -> str:
        """The class of that name, or else of the same number, so that 1.0 is 1. Else a name that no class has."""
        if label in self._known:
            return str(label)
        number = _exact(label)
        if number in self._by_number:
            return self._by_number[number]
        if isinstance(label, float) and label in self._by_float:
            return self._by_float[label]
        if len(self._confusion) > _MOST_CELLS:
            return "(other)"
        return wording.number(label) if isinstance(label, float) else label

    def text(self) -> str:
        total = self._confusion.total()
        if not total:
            return ""
        right = sum(self._confusion[name, name] for name in self._known)
        lines = [f"accuracy {100 * right / total:.2f}% ({right:,} of {total:,})"]
        true_labels = {true for true, _ in self._confusion}
        if true_labels.isdisjoint(self.names):
            lines.append("none of the data's labels is a class of the model")
        rows = [name for name in self.names if name in true_labels]
        rows += sorted(true_labels - self._known)
        if max(len(rows), len(self.names)) <= _MOST_SHOWN:
            lines += self._matrix(rows)
        return "\n".join(lines) + "\n"

    def _matrix(self, true_labels: Sequence[str]) -> list[str]:
        table = [["true \\ predicted", *self.names]]
        for true in true_labels:
            table.append([true, *(str(self._confusion[true, name]) for name in self.names)])
        return aligned([[wording.printable(cell)[:_WIDEST_CELL] for cell in row] for row in table])


class Errors:
    """For predictions that are real values.

    If they `may_be_scores`, and every target is one of two usual classes, their accuracy is given instead.
    """

    def __init__(self, may_be_scores: bool) -> None:
        self._count = 0
        self._sum_of_squares = 0.0
        self._sum_of_sizes = 0.0
        self._readings = [Accuracy(pair) for pair in _USUAL_CLASSES if may_be_scores]

    def add(self, data: Dataset, predicted: Integers | Floats) -> None:
        if data.y is None or data.y.dtype != np.float64:
            return
        self._count += len(data.y)
        with np.errstate(over="ignore"):
            errors = data.y - predicted
            self._sum_of_squares += float((errors**2).sum())
            self._sum_of_sizes += float(abs(errors).sum())
        self._readings = [reading for reading in self._readings if _has_only(data.y, reading.names)]
        for reading in self._readings:
            reading.add(data, cut(np.asarray(predicted, np.float64), reading.names, None))

    def text(self) -> str:
        if not self._count:
            return ""
        if self._readings:
            return self._readings[0].text()
        mean_square = self._sum_of_squares / self._count
        return (
            f"mean squared error {mean_square:.6g} (root {math.sqrt(mean_square):.6g}), "
            f"mean absolute error {self._sum_of_sizes / self._count:.6g}, over {self._count:,} examples\n"
        )


def scores_for(names: Sequence[str], may_be_scores: bool = False) -> Accuracy | Errors:
    return Accuracy(names) if names else Errors(may_be_scores)


def _has_only(targets: Floats, names: Sequence[str]) -> bool:
    return bool(np.isin(targets, [float(name) for name in names]).all())


def _distinct(labels: Labels) -> tuple[list[str | float], Integers]:
    """The different labels, and each row's place among them."""
    if labels.dtype.kind == "f":
        numbers, places = np.unique(labels, return_inverse=True)
        return numbers.tolist(), places
    # A dictionary is quicker for texts than NumPy's sorting.
    texts = labels.tolist()
    place_of = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    return list(place_of), np.fromiter(map(place_of.__getitem__, texts), np.int64, len(texts))


def _exact(label: str | float) -> int | float | None:
    """The number that a label spells, with all its digits if it is an integer."""
    if isinstance(label, str) and label.lstrip("+-").isdigit() and as_number(label) is not None:
        return int(Decimal(label))
    return as_number(label)
