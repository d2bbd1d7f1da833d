"""Which class of one model is which of the other, and so which decision value is which."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.model import Model
from ovoparse.model.matrix import Floats, Integers
from ovoparse.model.pairs import class_pairs, pair_between

_WHOLE_NUMBER = re.compile(r"([+-]?(?:0|[1-9][0-9]{0,99}))(?:\.0*)?")

LabelKey = str | int


@dataclass(frozen=True, eq=False)
class Pairing:
    """Class i of A is class `classes[i]` of B, and A's value p is `signs[p]` times B's value `values[p]`.

    Of three or more classes the values are those of the pairs. A bare score counts as classes 0 (above 0) and 1.
    """

    classes: Integers
    values: Integers
    signs: Floats

    @staticmethod
    def of(a: Model, b: Model, order: Sequence[int]) -> "Pairing":
        classes = np.asarray(order, np.int64)
        if len(classes) in (0, 2):
            is_reversed = len(classes) == 2 and classes[a.positive] != b.positive
            sign = -1.0 if is_reversed else 1.0
            return Pairing(classes, values=np.zeros(1, np.int64), signs=np.array([sign]))

        # A pair's value favours its lower class, so its sign turns if B has the two in the other order.
        low, high = class_pairs(len(classes))
        low_in_b = classes[low]
        high_in_b = classes[high]
        values = pair_between(low_in_b, high_in_b, len(classes))
        return Pairing(classes, values, signs=np.where(low_in_b < high_in_b, 1.0, -1.0))

    @property
    def has_values(self) -> bool:
        """Models of a single class have none."""
        return len(self.values) > 0


def label_keys(model: Model) -> list[LabelKey]:
    """What tells the classes apart: 1, +1 and 1.0 are one label, unless a model has two of them."""
    keys = [_label_key(name) for name in model.classes]
    if len(set(keys)) < len(keys):
        return list(model.classes)
    return keys


def _label_key(name: str) -> LabelKey:
    """Other spellings of a number, such as 007 or 1.10, may be codes."""
    whole = _WHOLE_NUMBER.fullmatch(name)
    return int(whole[1]) if whole else name


def pairings(a: Model, b: Model, *, ignore_names: bool) -> Iterator[Pairing]:
    """The ways in which the classes may correspond, the likeliest first. There are none if their numbers differ."""
    if a.nb_classes == b.nb_classes:
        orders = _class_orders(label_keys(a), label_keys(b), ignore_names=ignore_names)
    elif {a.nb_classes, b.nb_classes} == {0, 2} and Task.SCORE in (a.task, b.task):
        orders = _score_orders(classifier=a if a.classes else b)
    else:
        return
    for order in orders:
        yield Pairing.of(a, b, order)


def _class_orders(old: list[LabelKey], new: list[LabelKey], *, ignore_names: bool) -> list[list[int]]:
    """Classes go by name. Those whose names the other model lacks are paired in their order."""
    places = {key: place for place, key in enumerate(new)}
    shared = places.keys() & old
    unclaimed = (place for place, key in enumerate(new) if key not in shared)
    by_name = [places[key] if key in shared else next(unclaimed) for key in old]
    by_position = sorted(by_name)

    orders = [by_name]
    if ignore_names and by_name != by_position:
        orders.append(by_position)
    # Formats differ in which of two classes they list first, so where names do not tell, the order does not either.
    if len(old) == 2 and (ignore_names or not shared):
        orders.append([1, 0])
    return orders


def _score_orders(classifier: Model) -> list[list[int]]:
    keys = label_keys(classifier)
    # With labels ±1 a score's sign is its label. With others, either class may be the one above 0.
    if set(keys) == {1, -1}:
        return [[keys.index(1), keys.index(-1)]]
    return [[classifier.positive, classifier.negative], [classifier.negative, classifier.positive]]
