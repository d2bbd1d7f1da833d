"""What the digits of a model's numbers tell: whether a solver made them, and how much they lost in printing."""

import numpy as np

from ovoparse.light_dataclass import light_dataclass
from ovoparse.model.matrix import Floats

TINY = 1e-300
"""Stands in for 0 where that would be divided by, or its logarithm taken."""

_MOST_DIGITS = 13
"""With more, double precision cannot tell a rounded value from a whole one."""
_MANTISSA_NOISE = 1e-14
"""What dividing by a power of ten leaves in a mantissa."""
_CLEAR_LEAD = 5
"""With a smaller lead either format may have printed the values, and the worse of the two is allowed for."""
_EXAMINED = 2000
_EXAMINED_FOR_LENGTH = 10_000


def looks_trained(numbers: Floats) -> bool:
    """Whether any of them has more than four significant digits.

    Hand-made models have round coefficients and obey no law. Trained ones have them too, if all are at their bounds.
    """
    magnitudes = abs(numbers[numbers != 0])[:_EXAMINED_FOR_LENGTH]
    four_digits = _mantissas(magnitudes) * 1000
    remainders = abs(four_digits - np.round(four_digits))
    return bool((remainders > 1e-6).any())


@light_dataclass
class Rounding:
    """To significant `digits`, as `%g` prints; to fixed `decimals`, as `%f` prints; or, with neither, none."""

    digits: int | None = None
    decimals: int | None = None

    @staticmethod
    def of(coefficients: Floats, intercepts: Floats) -> "Rounding":
        """The shortest format that prints these numbers. A file does not say which it used."""
        values = _telling_values(coefficients, intercepts)
        digits = _digits_needed(values)
        # One value with all its digits may be the edit, so it does not speak for the rest.
        is_short = digits <= _MOST_DIGITS
        if np.count_nonzero(~is_short) > len(values) // 10:
            return Rounding()
        digits = digits[is_short]
        decimals = digits - 1 - _exponents(values[is_short])
        most_digits = int(digits.max())
        most_decimals = int(decimals.max())

        # In the format that was used, nine values in ten need the last place. In the other, fewer do.
        nb_full_digits = np.count_nonzero(digits == most_digits)
        nb_full_decimals = np.count_nonzero(decimals == most_decimals)
        if nb_full_decimals >= nb_full_digits + _CLEAR_LEAD:
            return Rounding(decimals=most_decimals)
        if nb_full_digits >= nb_full_decimals + _CLEAR_LEAD or most_decimals <= 0:
            return Rounding(digits=most_digits)
        return Rounding(digits=most_digits, decimals=most_decimals)

    def error(self, values: Floats) -> Floats:
        """Half a unit in the last place of each value."""
        unit = np.zeros(values.shape)
        if self.digits is not None:
            unit = 10.0 ** (_exponents(values) + 1 - self.digits)
        if self.decimals is not None:
            unit = np.maximum(unit, 10.0**-self.decimals)
        return unit / 2


def _telling_values(coefficients: Floats, intercepts: Floats) -> Floats:
    """Different magnitudes, from all over the model, that are no shorter than the printing made them."""
    magnitudes = abs(coefficients[coefficients != 0])
    step = len(magnitudes) // _EXAMINED + 1
    values = np.unique(magnitudes[::step])
    # One value for each class is its bound, which may be round of itself, and one more may be an edit.
    nb_classes = len(coefficients) + 1
    if len(values) <= nb_classes + 1 and not looks_trained(values):
        return np.append(values, abs(intercepts[intercepts != 0]))
    return values


def _exponents(values: Floats) -> Floats:
    return np.floor(np.log10(np.maximum(abs(values), TINY)))


def _mantissas(values: Floats) -> Floats:
    return values / 10.0 ** _exponents(values)


def _digits_needed(values: Floats) -> Floats:
    """The significant digits of each value, or one more than `_MOST_DIGITS`."""
    mantissas = _mantissas(values)
    needed = np.full(len(values), _MOST_DIGITS + 1.0)
    for digits in range(_MOST_DIGITS, 0, -1):
        is_enough = abs(mantissas - mantissas.round(digits - 1)) < _MANTISSA_NOISE
        needed[is_enough] = digits
    return needed
