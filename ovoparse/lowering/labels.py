"""The labels of a table as numbers, or as texts where numbers would not tell them apart."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ovoparse.checks.targets import EXACT_INTEGERS
from ovoparse.diagnostics.source import encode
from ovoparse.model import Model
from ovoparse.model.labels import as_number

_PADDED_CODE = re.compile(r"0[0-9]+")
_LONG_INTEGER = re.compile(r"[-+]?[0-9]{16,}")
"""A float holds every whole number of 15 digits, so only longer ones need a closer look."""
_LONGEST_PADDED = 32
"""NumPy's plain strings give every row the room of the longest, which is worth it only up to here."""


def _has_text_classes(model: Model | None) -> bool:
    """Whether the model predicts texts, so that the labels of its data are texts even if all are numerals."""
    if model is None or not model.classes:
        return False
    # NumPy's kinds for strings of a fixed length and of any length.
    return model.labels.dtype.kind in "UT"


def label_numbers(names: Sequence[str], model: Model | None) -> NDArray[np.float64] | NDArray[np.int64] | None:
    """The labels as numbers, or None if one is a word or a code. Each label decides this by itself.

    Beside a model that predicts numbers, `01` is the number 1.
    """
    if _has_text_classes(model):
        return None
    numbers = [as_number(name) for name in names]
    if None in numbers:
        return None
    if model is None and any(map(_is_code, names)):
        return None
    if model is not None and any(map(_is_long_integer, model.classes)):
        # As floats, two of the model's classes might be one number.
        return _exact_integers(names)
    return np.array(numbers, np.float64)


def _exact_integers(names: Sequence[str]) -> NDArray[np.int64] | None:
    try:
        return np.array([int(name) for name in names], np.int64)
    except (ValueError, OverflowError):
        return None


def _is_code(numeral: str) -> bool:
    """Whether a float would lose part of it: the zeros of `007`, or the last digits of a long id."""
    return _PADDED_CODE.fullmatch(numeral) is not None or _is_long_integer(numeral)


def _is_long_integer(numeral: str) -> bool:
    return _LONG_INTEGER.fullmatch(numeral) is not None and abs(float(numeral)) >= EXACT_INTEGERS


def text_array(names: Sequence[str]) -> NDArray[np.str_]:
    """The labels as texts, in an array from which rows can be taken without padding each to a long label."""
    if max(map(len, names), default=0) <= _LONGEST_PADDED:
        return np.array(names, np.str_)
    # Strings of any length are stored as UTF-8, so stray bytes become escapes.
    valid = [encode(name).decode("utf-8", "backslashreplace") for name in names]
    return np.array(valid, np.dtypes.StringDType())
