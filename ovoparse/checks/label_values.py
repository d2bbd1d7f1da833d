"""The labels of a table as numbers, or as texts where numbers would not tell them apart."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.diagnostics.source import encode
from ovoparse.model.labels import as_number

_PADDED_CODE = re.compile(r"0[0-9]+")
_LONG_INTEGER = re.compile(r"[-+]?[0-9]{16,}")
_LONGEST_PADDED = 32
"""NumPy's plain strings give every row the room of the longest, which is worth it only up to here."""


def label_numbers(names: Sequence[str]) -> NDArray[np.float64] | None:
    """The labels as floats, or None if one is a word or a code. Each label decides this by itself."""
    numbers = [as_number(name) for name in names]
    if None in numbers or any(map(_is_code, names)):
        return None
    return np.array(numbers, np.float64)


def _is_code(numeral: str) -> bool:
    """Whether a float would lose part of it: the zeros of `007`, or the last digits of a long id."""
    if _PADDED_CODE.fullmatch(numeral):
        return True
    return _LONG_INTEGER.fullmatch(numeral) is not None and abs(float(numeral)) >= 2**53


def text_array(names: Sequence[str]) -> NDArray[Any]:
    """The labels as texts, in an array from which rows can be taken without padding each to a long label."""
    if max(map(len, names), default=0) <= _LONGEST_PADDED:
        return np.array(names, np.str_)
    # Strings of any length are stored as UTF-8, so stray bytes become escapes.
    valid = [encode(name).decode("utf-8", "backslashreplace") for name in names]
    return np.array(valid, np.dtypes.StringDType())
