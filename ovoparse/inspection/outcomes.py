"""What two models make of the same examples: the user's data, or their own support vectors."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ovoparse.inspection.changes import LIMIT, Predictions
from ovoparse.inspection.model_facts import can_evaluate, in_use
from ovoparse.inspection.pairing import Pairing, label_keys, pairwise_values
from ovoparse.inspection.sides import Side
from ovoparse.model import Dataset, Model
from ovoparse.model.matrix import Floats, Integers, values_of

_PROBES, _MOST_VALUES = 100, 1 << 22


@dataclass(frozen=True)
class Drift:
    """The decision value that moved most for its `size`, which is what a change of it is measured by."""

    old: float
    new: float
    size: float
    largest: float = 0.0
    """The largest change of any value."""

    @property
    def gap(self) -> float:
        return abs(self.old - self.new)

    def exceeds(self, share: float) -> bool:
        return self.gap > share * self.size


def _on_probes(a: Side, b: Side, pairing: Pairing) -> tuple[Floats, Floats] | None:
    """A row for each of A's decision values, on a sample of the support vectors, if they can be evaluated there."""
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
        return values(a), pairing.signs[:, None] * values(b)[pairing.values]
    except OverflowError:
        return None


def drift(a: Side, b: Side, pairing: Pairing) -> Drift | None:
    if (values := _on_probes(a, b, pairing)) is None:
        return None
    old, new = values
    sizes = _sizes(a.model, old)
    with np.errstate(all="ignore"):
        worst = np.nan_to_num(abs(old - new) / sizes).argmax()
    return Drift(float(old.flat[worst]), float(new.flat[worst]), float(sizes.flat[worst]), float(abs(old - new).max()))


def _sizes(model: Model, values: Floats) -> Floats:
    """Each value's own size, or that of its row's usual value. The largest would let one outlier hide a change."""
    magnitudes = abs(values)
    usual = np.median(magnitudes, axis=1, keepdims=True)
    if model.task == "one_class":
        # Its vectors lie near 0. Far from them an RBF model's value falls to the intercept.
        usual = magnitudes.max()
        if any(part.kind == "rbf" for part in model.kernel.walk()):
            usual = max(usual, abs(model.intercepts[0]))
    sizes: Floats = np.maximum(magnitudes, usual)
    if model.task == "regression" and (spread := np.ptp(values)):
        # An offset that all the values share says nothing of how finely they matter.
        return np.minimum(sizes, float(spread))
    return sizes


def usual_size(a: Side, b: Side, pairing: Pairing | None) -> float:
    """How much a real value usually varies: among the support vectors, or else with a step of 1 in a feature."""
    if pairing is not None and (values := _on_probes(a, b, pairing)) is not None:
        return float(_sizes(a.model, values[0]).min())
    return float(abs(values_of(a.model.vectors)).max(initial=0)) if a.model.coefficients is None else 0.0


def is_always_zero(a: Side, b: Side, pairing: Pairing) -> bool:
    """Whether the value is exactly 0 on every probe, so that the rule for 0 alone decides."""
    if (values := _on_probes(a, b, pairing)) is not None:
        return not values[0].any()
    return a.model.coefficients is None and not (values_of(a.model.vectors).any() or a.model.intercepts.any())


def changed_predictions(
    a: Model, b: Model, pairing: Pairing | None, batches: Iterable[Dataset], tolerance: float, least: float
) -> Predictions:
    """Without a `pairing`, labels are matched by name.

    A real value has changed if it moves by more than a share of its size, or of `least` if it is smaller.
    """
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
            moved = abs(old - new) > tolerance * np.maximum(abs(old), least)
            largest = max(largest, float(abs(old - new).max(initial=0)))
        first += (np.flatnonzero(moved)[: LIMIT - len(first)] + total + 1).tolist()
        total, changed = total + len(data), changed + int(np.count_nonzero(moved))
    return Predictions(total, changed, tuple(first), None if a.classes or b.classes else largest)


def _classes(model: Model, data: Dataset) -> Integers:
    """A score above 0 counts as class 0."""
    return model.predict_class(data) if model.classes else (model.predict(data) <= 0).astype(np.int64)
