"""Class names as values, and real values cut into two classes."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_INTEGER = re.compile("0|-?[1-9][0-9]{0,19}")


def as_number(name: Any) -> float | None:
    """The finite number that a label spells, if any."""
    try:
        value = float(name)
    except (TypeError, ValueError):
        return None
    return value if math.isfinite(value) and "_" not in str(name) and str(name).isascii() else None


def named(labels: Sequence[Any]) -> tuple[tuple[str, ...], str | None]:
    """A name for each label, and the NumPy type that gives the labels back if they are not texts."""
    names = tuple(map(_name_of, labels))
    if any(isinstance(label, str) for label in labels) or not labels:
        return names, None
    kind = np.array(labels).dtype
    return names, kind.name if kind.kind in "bf" else None


def _name_of(label: Any) -> str:
    if isinstance(label, str):
        return str(label)
    if not isinstance(label, int | float) or as_number(label) is None:
        raise ValueError(f"a class is a text or a finite number, not {label!r}")
    # False and 1.0 equal 0 and 1, which every format can write.
    return str(int(label)) if float(label).is_integer() else repr(label)


def typed(names: Sequence[str], label_type: str | None = None) -> NDArray[Any]:
    """The labels with these names: of the NumPy type `label_type` if that holds them, or else as they are spelt."""
    if label_type in ("str", "object"):
        return np.array(names, label_type)
    labels = _as_spelt(names)
    if label_type is None or None in map(as_number, names):
        return labels
    if labels.dtype.kind == "U":
        labels = np.array([float(name) for name in names])
    converted = labels.astype(label_type)
    return converted if (converted == labels).all() else labels


def _as_spelt(names: Sequence[str]) -> NDArray[Any]:
    """Integers or floats if that loses nothing of how the names are spelt, and otherwise texts."""
    plain = [name.removeprefix("+") for name in names]
    if all(_INTEGER.fullmatch(name) for name in plain) and len(set(plain)) == len(plain):
        integers = [int(name) for name in plain]
        for kind in (np.int64, np.uint64):
            if all(np.iinfo(kind).min <= integer <= np.iinfo(kind).max for integer in integers):
                return np.array(integers, kind)
    numbers = [as_number(name) for name in names]
    if None not in numbers and list(map(repr, numbers)) == plain and len(set(numbers)) == len(numbers):
        return np.array(numbers)
    return np.array(names, np.str_)


def cut(values: NDArray[np.float64], classes: Sequence[Any] | NDArray[Any], threshold: float | None) -> NDArray[Any]:
    """1 from the threshold upward, else 0. It defaults to the midpoint of two numeric labels, else to 0."""
    if len(classes) != 2 or classes[0] == classes[1]:
        raise ValueError("classes must be two different labels: the negative one, then the positive one")
    if threshold is None:
        low, high = map(as_number, classes)
        threshold = 0.0 if low is None or high is None else (low + high) / 2
    if math.isnan(threshold):
        raise ValueError("the threshold must be a number")
    return (values >= threshold).astype(np.int64)
