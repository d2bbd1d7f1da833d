"""What two models make of the same examples: the user's data, or their own support vectors."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ovoparse.inspection.changes import LIMIT, Predictions
from ovoparse.inspection.model_facts import can_evaluate, in_use
from ovoparse.inspection.pairing import Pairing, label_keys, pairwise_values
from ovoparse.inspection.sides import Side
from ovoparse.model import Dataset, Model
from ovoparse.model.matrix import Floats, Integers

_PROBES, _MOST_VALUES = 100, 1 << 22


@dataclass(frozen=True)
class Drift:
    """The decision value that moved most, and the `size` of the largest."""

    old: float
    new: float
    size: float

    @property
    def gap(self) -> float:
        return abs(self.old - self.new)


def drift(a: Side, b: Side, pairing: Pairing) -> Drift | None:
    """On a sample of the support vectors, if the models can be evaluated there."""
    donor = max(a, b, key=lambda side: side.model.nb_svs)
    if not donor.model.nb_svs or not len(pairing.values) or not (can_evaluate(a.model) and can_evaluate(b.model)):
        return None
    if not len(used := np.flatnonzero(in_use(donor.model))):
        return None
    count = max(1, min(_PROBES, _MOST_VALUES // len(pairing.values)))
    probes = donor.numbered(donor.model.vectors[used[:: -(-len(used) // count)]])

    def values(side: Side) -> Floats:
        found = side.model.decision_function(side.columns(probes)).reshape(len(probes), -1)
        return pairwise_values(side.model, found.T)

    try:
        old, new = values(a), pairing.signs[:, None] * values(b)[pairing.values]
    except OverflowError:
        return None
    # A one-class model's vectors all lie near 0, and the intercept shows the scale.
    size = max(abs(old).max(), abs(new).max(), abs(a.model.intercepts).max() * (a.model.task == "one_class"))
    worst = abs(old - new).argmax()
    return Drift(float(old.flat[worst]), float(new.flat[worst]), float(size))


def changed_predictions(
    a: Model, b: Model, pairing: Pairing | None, batches: Iterable[Dataset], tolerance: float
) -> Predictions:
    """Without a `pairing`, labels are matched by name. A real value has changed if it moves by more than a share."""
    if pairing is None and bool(a.classes) != bool(b.classes):
        raise ValueError("one model gives classes and the other real values, so their predictions cannot be compared")
    places = {key: place for place, key in enumerate(label_keys(b))}
    counterpart = pairing.classes if pairing else np.array([places.get(key, -1) for key in label_keys(a)], np.int64)
    total, changed, largest, first = 0, 0, 0.0, list[int]()
    for data in batches:
        if a.classes or b.classes:
            moved = counterpart[_classes(a, data)] != _classes(b, data)
        else:
            old, new = a.predict(data), b.predict(data)
            moved = abs(old - new) > tolerance * np.maximum(abs(old), abs(new)).max(initial=0)
            largest = max(largest, float(abs(old - new).max(initial=0)))
        first += (np.flatnonzero(moved)[: LIMIT - len(first)] + total + 1).tolist()
        total, changed = total + len(data), changed + int(np.count_nonzero(moved))
    return Predictions(total, changed, tuple(first), None if a.classes or b.classes else largest)


def _classes(model: Model, data: Dataset) -> Integers:
    """A score above 0 counts as class 0."""
    return model.predict_class(data) if model.classes else (model.predict(data) <= 0).astype(np.int64)
