"""Class names as values, and real values cut into two classes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_number(name: Any) -> float | None:
    """The finite number that a label spells, if any."""
    try:
        value = float(name)
    except (TypeError, ValueError):
        return None
    return value if math.isfinite(value) and "_" not in str(name) and str(name).isascii() else None


def typed(names: Sequence[str]) -> NDArray[Any]:
    """Integers or floats if that loses nothing of how the names are spelt, and otherwise texts."""
    plain = [name.removeprefix("+") for name in names]
    if all(as_number(name) is not None for name in names) and len(set(map(float, names))) == len(names):
        if all(len(name) < 19 and name.lstrip("-").isdigit() and str(int(name)) == name for name in plain):
            return np.array([int(name) for name in plain], np.int64)
        if all(repr(float(name)) == name for name in plain):
            return np.array([float(name) for name in plain])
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
