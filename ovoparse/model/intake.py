"""What a caller passes, such as lists, DataFrames and masked arrays, as the arrays that the package works on."""

from collections.abc import Sequence
from numbers import Complex, Number, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

_NUMERIC_KINDS = "biuf"
"""NumPy's letters for booleans, signed and unsigned integers, and floats."""


def as_array(given: object, name: str) -> NDArray[Any]:
    """Like `np.asarray`, which would read what lies under a mask."""
    if type(given) is np.ndarray:
        return given
    parts = given if isinstance(given, list | tuple) else [given]
    # Looking for the method first spares the import of numpy.ma.
    if any(hasattr(type(part), "filled") and np.ma.is_masked(part) for part in parts):
        raise ValueError(f"{name} has masked entries; fill them with .filled(value), or leave their rows out")
    try:
        return np.asarray(given)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be rows of numbers, all of one length: {error}") from None


def as_floats(given: object, name: str) -> NDArray[np.float64]:
    """Real numbers as float64. NumPy alone would also convert texts, dates, None and complex numbers."""
    array = as_array(given, name)
    if array.dtype.kind not in _NUMERIC_KINDS and array.size:
        kinds = set(map(type, array.flat)) if array.dtype == object else {array.dtype.type}
        if others := sorted(_described(kind) for kind in kinds if not is_real(kind)):
            raise ValueError(f"{name} must be rows of numbers, all real, but holds {others[0]}")
    try:
        return array.astype(np.float64, copy=False)
    except OverflowError:
        raise ValueError(f"{name} has a number that is too large for float64") from None


def is_real(kind: type) -> bool:
    """Whether values of this type are real numbers. A Decimal is a Number but neither Real nor Complex."""
    # NumPy counts a duration among its integers.
    if issubclass(kind, np.timedelta64):
        return False
    return issubclass(kind, Real | np.bool_) or (issubclass(kind, Number) and not issubclass(kind, Complex))


def _described(kind: type) -> str:
    if issubclass(kind, str | bytes):
        return "text"
    if issubclass(kind, Complex) and not issubclass(kind, Real):
        return "complex numbers"
    # By name, so that pandas need not be imported.
    if kind.__name__ in ("NoneType", "NAType", "NaTType", "MaskedConstant"):
        return "missing values"
    return f"values of the type {kind.__name__}"


def as_finite(given: object, name: str) -> NDArray[np.float64]:
    array = as_floats(given, name)
    if not np.isfinite(array).all():
        raise ValueError(f"there is NaN or infinity in {name}")
    return array


def as_integers(given: object, name: str) -> NDArray[np.int64]:
    """Whole numbers as int64, without a detour through floats that would round the large ones."""
    array = as_array(given, name)
    as_finite(array, name)
    refusal = ValueError(f"{name} must be whole numbers that fit in 64 bits")
    try:
        with np.errstate(invalid="ignore"):
            integers = array.astype(np.int64, copy=False)
    except OverflowError:
        raise refusal from None
    if (integers != array).any():
        raise refusal
    return integers


def as_sequence(given: Any, name: str) -> Sequence[Any]:
    """A list of Python's own values. A text is refused, since its letters would be taken for the items."""
    if isinstance(given, str | bytes | set | frozenset) or not hasattr(given, "__len__"):
        raise ValueError(f"{name} must be a list, not {type(given).__name__}")
    return [item.item() if isinstance(item, np.generic) else item for item in given]


def as_choice(given: Any, name: str) -> int:
    """0 or 1."""
    if not is_real(type(given)) or given not in (0, 1):
        raise ValueError(f"{name} must be 0 or 1, not {given!r}")
    return int(given)
