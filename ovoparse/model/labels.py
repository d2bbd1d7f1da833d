"""Class names as values, and real values cut into two classes."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.model.matrix import Floats, Integers

Labels = NDArray[Any]
"""Integers, floats, booleans, texts, or tuples of labels: whatever a file or a caller has as classes or targets."""

_INTEGER = re.compile("0|-?[1-9][0-9]{0,19}")
"""An integer as Python would print it, of no more digits than 64 bits can hold."""


def as_number(name: Any) -> float | None:
    """The finite number that a label spells, if any."""
    try:
        value = float(name)
    except (TypeError, ValueError):
        return None
    # Python also reads 1_000 and the digits of other scripts, which no format does.
    is_plain = "_" not in str(name) and str(name).isascii()
    return value if is_plain and math.isfinite(value) else None


def named(labels: Sequence[Any]) -> tuple[tuple[str, ...], str | None]:
    """A name for each label, and the NumPy type that gives the labels back if they are not texts."""
    names = tuple(map(_name_of, labels))
    if any(isinstance(label, str) for label in labels) or not labels:
        return names, None
    dtype = np.array(labels).dtype
    if np.issubdtype(dtype, np.bool_) or np.issubdtype(dtype, np.floating):
        return names, dtype.name
    # Integers come back by their spelling alone.
    return names, None


def _name_of(label: Any) -> str:
    if isinstance(label, str):
        return str(label)
    if not isinstance(label, int | float) or as_number(label) is None:
        raise ValueError(f"a class is a text or a finite number, not {label!r}")
    # False and 1.0 equal 0 and 1, which every format can write.
    return str(int(label)) if float(label).is_integer() else repr(label)


def typed(names: Sequence[str], label_type: str | None = None) -> Labels:
    """The labels with these names: of the NumPy type `label_type` if that holds them, or else as they are spelt."""
    if label_type in ("str", "object"):
        return np.array(names, label_type)
    labels = _as_spelt(names)
    if label_type is None or None in map(as_number, names):
        return labels
    if np.issubdtype(labels.dtype, np.str_):
        labels = np.array([float(name) for name in names])
    converted = labels.astype(label_type)
    return converted if (converted == labels).all() else labels


def _as_spelt(names: Sequence[str]) -> Labels:
    """Integers or floats if that loses nothing of how the names are spelt, and otherwise texts."""
    # LIBSVM's data sets write +1 for 1.
    plain = [name.removeprefix("+") for name in names]
    integers = _as_integers(plain)
    if integers is not None:
        return integers
    numbers = [as_number(name) for name in names]
    are_distinct = len(set(numbers)) == len(numbers)
    if None not in numbers and are_distinct and list(map(repr, numbers)) == plain:
        return np.array(numbers)
    return np.array(names, np.str_)


def _as_integers(names: Sequence[str]) -> Integers | None:
    if not all(_INTEGER.fullmatch(name) for name in names) or len(set(names)) != len(names):
        return None
    integers = [int(name) for name in names]
    for dtype in (np.int64, np.uint64):
        limits = np.iinfo(dtype)
        if all(limits.min <= integer <= limits.max for integer in integers):
            return np.array(integers, dtype)
    return None


def threshold_between(classes: Sequence[Any] | Labels, threshold: float | None = None) -> float:
    """The value from which `classes[1]` starts. It defaults to the midpoint of two numeric labels, else to 0."""
    if len(classes) != 2 or classes[0] == classes[1]:
        raise ValueError("classes must be two different labels: the negative one, then the positive one")
    if threshold is None:
        low, high = map(as_number, classes)
        return 0.0 if low is None or high is None else (low + high) / 2
    if math.isnan(threshold):
        raise ValueError("the threshold must be a number")
    return threshold


def cut(values: Floats, classes: Sequence[Any] | Labels, threshold: float | None) -> Integers:
    """1 from the threshold upward, else 0."""
    return (values >= threshold_between(classes, threshold)).astype(np.int64)
