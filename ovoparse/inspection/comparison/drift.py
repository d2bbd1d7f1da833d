"""How far two models' decision values lie apart on their own support vectors, which stand in for the data."""

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.inspection.comparison.pairing import Pairing
from ovoparse.inspection.comparison.sides import Side
from ovoparse.model import Model
from ovoparse.model.matrix import Floats, Sparse, values_of

_MOST_PROBES = 100
_MOST_VALUES = 1 << 22
"""A model with very many pairs gets fewer probes, so that their values stay within this many."""


@dataclass(frozen=True)
class Drift:
    """The decision value that moved most for its `size`, which is what a change of it is measured by."""

    old: float
    new: float
    size: float
    largest_gap: float = 0.0
    """The largest change of any value."""

    def exceeds(self, share: float) -> bool:
        return abs(self.old - self.new) > share * self.size


class _Values(NamedTuple):
    """Of both models: a row for each of A's decision values, and a column for each probe."""

    old: Floats
    new: Floats


def value_drift(a: Side, b: Side, pairing: Pairing) -> Drift | None:
    """None if the models cannot be evaluated on support vectors."""
    values = _values_on_probes(a, b, pairing)
    if values is None:
        return None
    sizes = _sizes(a.model, values.old)
    with np.errstate(all="ignore"):
        gaps = abs(values.old - values.new)
        worst = np.nan_to_num(gaps / sizes).argmax()
    return Drift(
        old=float(values.old.flat[worst]),
        new=float(values.new.flat[worst]),
        size=float(sizes.flat[worst]),
        largest_gap=float(gaps.max()),
    )


def usual_size(a: Side, b: Side, pairing: Pairing | None) -> float:
    """How much a real value usually varies: among the support vectors, or else with a step of 1 in a feature."""
    if pairing is not None and (values := _values_on_probes(a, b, pairing)):
        return float(_sizes(a.model, values.old).min())
    if a.model.coefficients is None:
        return float(abs(values_of(a.model.vectors)).max(initial=0))
    return 0.0


def has_tie(a: Side, b: Side, pairing: Pairing) -> bool:
    """Whether both values are exactly 0 on some probe, or everywhere, so that the rule for 0 alone decides there."""
    if values := _values_on_probes(a, b, pairing):
        return bool(((values.old == 0) & (values.new == 0)).any())
    model = a.model
    return model.coefficients is None and not values_of(model.vectors).any() and not model.intercepts.any()


def _values_on_probes(a: Side, b: Side, pairing: Pairing) -> _Values | None:
    if not (pairing.has_values and a.model.can_evaluate_own_vectors and b.model.can_evaluate_own_vectors):
        return None
    donor = max(a, b, key=lambda side: side.model.nb_svs)
    probes = _probes(donor, nb_values=len(pairing.values))
    if probes is None:
        return None
    try:
        old = _pair_values(a, probes)
        new = pairing.signs[:, None] * _pair_values(b, probes)[pairing.values]
    except OverflowError:
        return None
    return _Values(old, new)


def _probes(donor: Side, *, nb_values: int) -> Sparse | None:
    """Support vectors at even steps through the model, so that they come from all over its classes."""
    vectors = np.flatnonzero(donor.model.is_support_vector)
    if not donor.model.nb_svs or not len(vectors):
        return None
    count = max(1, min(_MOST_PROBES, _MOST_VALUES // nb_values))
    step = ceil(len(vectors) / count)
    return donor.to_features(donor.model.vectors[vectors[::step]])


def _pair_values(side: Side, probes: Sparse) -> Floats:
    values = side.model.decision_function(side.to_columns(probes)).reshape(len(probes), -1)
    return side.model.pairwise_values(values.T)


def _sizes(model: Model, values: Floats) -> Floats:
    """Each value's own size, or that of its row's usual value. The largest would let one outlier hide a change."""
    magnitudes = abs(values)
    usual = np.median(magnitudes, axis=1, keepdims=True)
    if model.task == Task.ONE_CLASS:
        # Its vectors lie near 0. Far from them a radial kernel's value falls to the intercept.
        usual = magnitudes.max()
        if any(part.is_radial for part in model.kernel.walk()):
            usual = max(usual, abs(model.intercepts[0]))
    sizes: Floats = np.maximum(magnitudes, usual)
    if model.task == Task.REGRESSION and (spread := np.ptp(values)):
        # An offset that all the values share says nothing of how finely they matter.
        return np.minimum(sizes, float(spread))
    return sizes
