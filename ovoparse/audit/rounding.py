"""How much of its numbers a model lost in printing. A file does not say, so it is read off the coefficients."""

import numpy as np

from ovoparse.audit.margins import looks_trained
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model.matrix import Floats

_MOST_DIGITS = 13
"""With more, double precision cannot tell a rounded value from a whole one."""
_CLEAR_LEAD = 5
"""With a smaller lead either format may have printed the values, and the worse of the two is allowed for."""
_EXAMINED = 2000


@light_dataclass
class Rounding:
    """To significant `digits`, as `%g` prints; to fixed `decimals`, as `%f` prints; or, with neither, none."""

    digits: int | None = None
    decimals: int | None = None

    @staticmethod
    def of(coefficients: Floats, intercepts: Floats) -> "Rounding":
        """The shortest format that prints these numbers."""
        values = abs(coefficients[coefficients != 0])
        values = np.unique(values[:: len(values) // _EXAMINED + 1])
        # A value for each class is its bound, which may be round of itself. The intercepts never are.
        if len(values) <= len(coefficients) + 2 and not looks_trained(values):
            values = np.append(values, abs(intercepts[intercepts != 0]))
        digits = _digits_needed(values)
        # One value with all its digits may be the edit, so it does not speak for the rest.
        is_short = digits <= _MOST_DIGITS
        if np.count_nonzero(~is_short) > len(values) // 10:
            return Rounding()
        digits = digits[is_short]
        decimals = digits - 1 - _exponents(values[is_short])
        # In the format that was used, nine values in ten need the last place. In the other, fewer do.
        fill_digits = np.count_nonzero(digits == digits.max())
        fill_decimals = np.count_nonzero(decimals == decimals.max())
        if fill_decimals >= fill_digits + _CLEAR_LEAD:
            return Rounding(decimals=int(decimals.max()))
        if fill_digits >= fill_decimals + _CLEAR_LEAD or decimals.max() <= 0:
            return Rounding(digits=int(digits.max()))
        return Rounding(digits=int(digits.max()), decimals=int(decimals.max()))

    def error(self, values: Floats) -> Floats:
        """Half a unit in the last place of each value."""
        unit = np.zeros(values.shape)
        if self.digits is not None:
            unit = 10.0 ** (_exponents(values) + 1 - self.digits)
        if self.decimals is not None:
            unit = np.maximum(unit, 10.0**-self.decimals)
        return unit / 2


def _exponents(values: Floats) -> Floats:
    return np.floor(np.log10(np.maximum(abs(values), 1e-300)))


def _digits_needed(values: Floats) -> Floats:
    """The significant digits of each value, or one more than `_MOST_DIGITS`."""
    mantissas = values / 10.0 ** _exponents(values)
    needed = np.full(len(values), _MOST_DIGITS + 1.0)
    for digits in range(_MOST_DIGITS, 0, -1):
        needed[abs(mantissas - mantissas.round(digits - 1)) < 1e-14] = digits
    return needed
