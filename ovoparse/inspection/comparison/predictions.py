"""Counts the predictions that two models make differently on the user's data."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ovoparse.inspection.comparison.changes import LIMIT, Predictions
from ovoparse.inspection.comparison.pairing import Pairing, label_keys
from ovoparse.model import Dataset, Model
from ovoparse.model.matrix import Booleans, Integers

_NO_CLASS = -1


@dataclass
class _Tally:
    nb_examples: int = 0
    nb_changed: int = 0
    first: list[int] = field(default_factory=list)

    def add(self, is_changed: Booleans) -> None:
        """The examples of the next batch."""
        rows = np.flatnonzero(is_changed)
        shown = rows[: LIMIT - len(self.first)]
        self.first += (self.nb_examples + shown + 1).tolist()
        self.nb_examples += len(is_changed)
        self.nb_changed += len(rows)

    def predictions(self, *, largest: float | None) -> Predictions:
        return Predictions(self.nb_examples, self.nb_changed, tuple(self.first), largest)


def changed_labels(a: Model, b: Model, pairing: Pairing | None, batches: Iterable[Dataset]) -> Predictions:
    """For models of which at least one has classes. Without a `pairing`, labels are matched by name."""
    class_in_b = pairing.classes if pairing else _classes_by_name(a, b)
    tally = _Tally()
    for batch in batches:
        tally.add(class_in_b[_predicted_classes(a, batch)] != _predicted_classes(b, batch))
    return tally.predictions(largest=None)


def _classes_by_name(a: Model, b: Model) -> Integers:
    if not (a.classes and b.classes):
        raise ValueError("one model gives classes and the other real values, so their predictions cannot be compared")
    places = {key: place for place, key in enumerate(label_keys(b))}
    return np.array([places.get(key, _NO_CLASS) for key in label_keys(a)], np.int64)


def _predicted_classes(model: Model, batch: Dataset) -> Integers:
    if model.classes:
        return model.predict_class(batch)
    # A score above 0 counts as class 0.
    return (model.predict(batch) <= 0).astype(np.int64)


def changed_values(a: Model, b: Model, batches: Iterable[Dataset], tolerance: float, least_size: float) -> Predictions:
    """A real value has changed if it moves by more than a share of its size, or of `least_size` if it is smaller."""
    tally = _Tally()
    largest = 0.0
    for batch in batches:
        old = a.predict(batch)
        gaps = abs(old - b.predict(batch))
        tally.add(gaps > tolerance * np.maximum(abs(old), least_size))
        largest = max(largest, float(gaps.max(initial=0)))
    return tally.predictions(largest=largest)
