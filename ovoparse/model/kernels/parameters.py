"""How a kernel declares a parameter: its range, its default, and its title in messages."""

from collections.abc import Callable
from dataclasses import MISSING, field
from typing import Any, NamedTuple


class Bounds(NamedTuple):
    """The values that a parameter may take."""

    in_words: str
    """Ends the sentence "gamma must be …"."""
    contains: Callable[[float], bool]


ANY_NUMBER = Bounds("a number", lambda value: True)
POSITIVE = Bounds("above 0", lambda value: value > 0)
PROPER_FRACTION = Bounds("between 0 and 1", lambda value: 0 < value < 1)
# The tools keep a degree in a C int.
C_COUNT = Bounds("from 0 to 2^31−1", lambda value: 0 <= value < 2**31)


class Parameter(NamedTuple):
    title: str
    """What a message calls it, as in "expected the degree"."""
    bounds: Bounds = ANY_NUMBER
    default: float | None = None
    """Its value in a format that has no way to state it."""
    is_whole: bool = False
    is_text: bool = False

    def typed(self, value: float) -> float:
        """The value as the kernel's field holds it."""
        return int(value) if self.is_whole else float(value)


# Within these, gamma neither overflows nor comes to 0.
SIGMA = Parameter("sigma", bounds=Bounds("above 0, between 1e-150 and 1e150", lambda value: 1e-150 <= value <= 1e150))


class Width(NamedTuple):
    """How a kernel's gamma follows from its width: gamma = factor / sigma^power."""

    factor: float
    power: int

    def gamma(self, sigma: float) -> float:
        return self.factor / sigma**self.power

    def sigma(self, gamma: float) -> float:
        return float((self.factor / gamma) ** (1 / self.power))


def parameter(*, title: str, bounds: Bounds = ANY_NUMBER, default: float | None = None, is_whole: bool = False) -> Any:
    """Declares a field of a kernel's dataclass to be a parameter. Like `dataclasses.field`, it passes for any type."""
    declared = Parameter(title, bounds=bounds, default=default, is_whole=is_whole)
    return field(default=MISSING if default is None else default, metadata={Parameter: declared})


def degree_parameter() -> Any:
    return parameter(title="the degree", bounds=C_COUNT, is_whole=True)


def factor_parameter() -> Any:
    """The gamma of gamma·v + coef0."""
    return parameter(title="gamma", default=1.0)


def constant_parameter() -> Any:
    """The coef0 of gamma·v + coef0."""
    return parameter(title="the kernel's constant", default=0.0)
