"""Which class of one model is which of the other, and so which decision value is which."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ovoparse.model import Model
from ovoparse.model.decision import pair_number
from ovoparse.model.matrix import Floats, Integers

_WHOLE_NUMBER = re.compile(r"([+-]?(?:0|[1-9][0-9]{0,99}))(?:\.0*)?")


@dataclass(frozen=True, eq=False)
class Pairing:
    """Class i of A is class `classes[i]` of B, and A's value p is `signs[p]` times B's value `values[p]`.

    Of three or more classes the values are those of the pairs. A bare score counts as classes 0 (above 0) and 1.
    """

    classes: Integers
    values: Integers
    signs: Floats

    @staticmethod
    def of(a: Model, b: Model, order: Any) -> "Pairing":
        classes = np.asarray(order, np.int64)
        if len(classes) < 3:
            flips = len(classes) == 2 and classes[a.positive] != b.positive
            return Pairing(
                classes, np.zeros(int(len(classes) != 1), np.int64), np.full(int(len(classes) != 1), 1.0 - 2 * flips)
            )
        low, high = (classes[side] for side in np.triu_indices(len(classes), 1))
        values = pair_number(np.minimum(low, high), np.maximum(low, high), len(classes))
        return Pairing(classes, values, np.where(low < high, 1.0, -1.0))


def label_keys(model: Model) -> list[Any]:
    """What tells the classes apart: 1, +1 and 1.0 are one label, unless a model has two of them."""
    keys = [_label_key(name) for name in model.classes]
    return keys if len(set(keys)) == len(keys) else list(model.classes)


def _label_key(name: str) -> str | int:
    """Other spellings of a number, such as 007 or 1.10, may be codes."""
    whole = _WHOLE_NUMBER.fullmatch(name)
    return int(whole[1]) if whole else name


def pairings(a: Model, b: Model, ignore_names: bool = False) -> Iterator[Pairing]:
    """The ways in which the classes may correspond, the likeliest first. There are none if their numbers differ."""
    ours, theirs = label_keys(a), label_keys(b)
    if ours and len(ours) == len(theirs):
        places = {key: place for place, key in enumerate(theirs)}
        spare = iter(sorted(set(places.values()) - {places.get(key) for key in ours}))
        order = [places[key] if key in places else next(spare) for key in ours]
        yield Pairing.of(a, b, order)
        if ignore_names and order != sorted(order):
            yield Pairing.of(a, b, sorted(order))
        if len(ours) == 2 and (ignore_names or not places.keys() & ours):
            yield Pairing.of(a, b, order[::-1] if not ignore_names else [1, 0])
    elif not ours and not theirs:
        yield Pairing.of(a, b, [])
    elif {len(ours), len(theirs)} == {0, 2} and "score" in (a.task, b.task):
        keys, positive = (ours, a.positive) if ours else (theirs, b.positive)
        # With labels ±1 a score's sign is its label. With others, either class may be the positive one.
        for above in [keys.index(1)] if set(keys) == {1, -1} else [positive, 1 - positive]:
            yield Pairing.of(a, b, [above, 1 - above])


def pairwise_values(model: Model, values: Floats) -> Floats:
    """From what the model has for each decision value, along axis 0, what it has for each pair of classes.

    Where the highest value wins, the differences of the values would vote for the same class.
    """
    if model.coefficients is not None or model.nb_classes < 3:
        return values
    low, high = np.triu_indices(model.nb_classes, 1)
    return values[low] - values[high]
