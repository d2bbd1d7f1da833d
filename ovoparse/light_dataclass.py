"""The dataclass for values that stay inside the package."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def light_dataclass(cls: type[T]) -> type[T]:
    """Frozen for the type checker only, and equal only to itself.

    A real frozen dataclass takes four times as long to define, which adds up to a tenth of a small check.
    """
    return dataclass(cls, eq=False, repr=False)
