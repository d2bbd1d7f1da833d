"""Accuracy with a confusion matrix, or the error of real values, gathered a batch at a time."""

import math
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.diagnostics import wording
from ovoparse.model.labels import as_number, cut

_MOST_SHOWN = 25
_MOST_LABELS = 2000
_USUAL_CLASSES = (("-1", "1"), ("0", "1"))


class Scores:
    """With `names`, predictions are places among them. With `guesses_cut`, real values may stand for two classes."""

    def __init__(self, names: Sequence[str], guesses_cut: bool = False) -> None:
        self._names = names
        self._by_number = {number: name for name in reversed(names) if (number := _exact(name)) is not None}
        self._by_float = {float(number): name for number, name in self._by_number.items()}
        """For sparse data, whose targets are floats and have lost the last digits of a long class name."""
        self._confusion: Counter[tuple[str, str]] = Counter()
        self._count, self._squares, self._absolute = 0, 0.0, 0.0
        self._guesses = [Scores(pair) for pair in _USUAL_CLASSES] if guesses_cut and not names else []

    def add(self, truth: NDArray[Any] | None, predicted: NDArray[Any], texts: NDArray[Any] | None = None) -> None:
        """`texts` has the true labels as a table spelt them."""
        if truth is None or truth.dtype == object:
            return
        if self._names:
            self._add_labels(truth if texts is None else texts, predicted)
        elif truth.dtype == np.float64:
            self._count += len(truth)
            with np.errstate(over="ignore"):
                self._squares += float(((truth - predicted) ** 2).sum())
                self._absolute += float(abs(truth - predicted).sum())
            self._guesses = [guess for guess in self._guesses if np.isin(truth, list(guess._by_number)).all()]
            for guess in self._guesses:
                guess.add(truth, cut(predicted, guess._names, None))

    def _add_labels(self, truth: NDArray[Any], predicted: NDArray[Any]) -> None:
        labels, codes = _distinct(truth)
        cells, counts = np.unique(codes * len(self._names) + predicted, return_counts=True)
        known = set(self._names)
        for cell, count in zip(cells.tolist(), counts.tolist(), strict=True):
            label = labels[cell // len(self._names)]
            name = label if label in known else self._name_for(label)
            self._confusion[name, self._names[cell % len(self._names)]] += count

    def _name_for(self, label: str | float) -> str:
        """The class with the same number, so that 1.0 is 1, or else a name that no class has."""
        if (number := _exact(label)) in self._by_number:
            return self._by_number[number]
        if isinstance(label, float) and label in self._by_float:
            return self._by_float[label]
        if len(self._confusion) > _MOST_LABELS:
            return "(other)"
        return wording.number(label) if isinstance(label, float) else label

    def text(self) -> str:
        if self._guesses and self._count:
            return self._guesses[0].text()
        if self._count:
            mean = self._squares / self._count
            return (
                f"mean squared error {mean:.6g} (root {math.sqrt(mean):.6g}), "
                f"mean absolute error {self._absolute / self._count:.6g}, over {self._count:,} examples\n"
            )
        if not (total := self._confusion.total()):
            return ""
        right = sum(count for (true, predicted), count in self._confusion.items() if true == predicted)
        present = {true for true, _ in self._confusion}
        rows = [name for name in self._names if name in present] + sorted(present - set(self._names))
        lines = [f"accuracy {100 * right / total:.2f}% ({right:,} of {total:,})"]
        if present.isdisjoint(self._names):
            lines.append("none of the data's labels is a class of the model")
        if max(len(rows), len(self._names)) <= _MOST_SHOWN:
            table = [["true \\ predicted", *self._names]]
            table += [[true, *(str(self._confusion[true, name]) for name in self._names)] for true in rows]
            table = [[wording.printable(cell)[:24] for cell in row] for row in table]
            widths = [max(map(len, column)) for column in zip(*table, strict=True)]
            lines += ["  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)) for row in table]
        return "\n".join(lines) + "\n"


def _distinct(labels: NDArray[Any]) -> tuple[list[Any], NDArray[Any]]:
    """The different labels, and each row's place among them."""
    if labels.dtype.kind == "f":
        numbers, places = np.unique(labels, return_inverse=True)
        return numbers.tolist(), places
    texts = labels.tolist()
    place_of = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    return list(place_of), np.fromiter(map(place_of.__getitem__, texts), np.int64, len(texts))


def _exact(label: str | float) -> int | float | None:
    """The number that a label spells, with all its digits if it is an integer."""
    if isinstance(label, str) and label.lstrip("+-").isdigit() and as_number(label) is not None:
        return int(Decimal(label))
    return as_number(label)
