"""What the user says about a file that the file does not say itself."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from numbers import Integral

from ovoparse.model import Model
from ovoparse.model.kernels import KernelFunction

DECIMAL_MARKS = (".", ",")
TOOLS = ("saver", "caisar")


@dataclass(frozen=True)
class Options:
    """docs/api.md explains those that are keywords of the public functions. A wrong value raises at once."""

    # For any file
    zero_based: bool = False
    allow_nan: bool = False

    # For a model
    gamma: float | None = None
    user_kernel: KernelFunction | None = None
    deep: bool = False
    model_base: int | None = None
    """The index that a sparse model's first feature has, where its file does not show it."""
    tool: str | None = None
    """The program that the file was written for, which settles a gamma that it leaves out."""

    # For a table
    label_column: str | int | None = None
    header: bool | None = None
    columns: Sequence[str | int] | None = None
    skip_columns: Sequence[str | int] = ()
    decimal: str | None = None

    # For any data
    nb_ins: int | None = None
    """The width that the data must fit."""
    any_width: bool = False
    """Makes `nb_ins` only a hint, as it is from a sparse model, which need not have used the last features."""
    feature_names: tuple[str, ...] = ()
    """Those of the model that the data is for."""
    model: Model | None = None
    """The model that the data is for."""
    only_inspects: bool = False
    """The data is only checked or described, so its nominal columns and missing values call for no decision."""
    keeps_ast: bool = True
    """Without this, a Dataset takes over the AST's arrays and renumbers its indices in place."""

    @property
    def describe_table(self) -> bool:
        """Whether any option is given that only a table has a use for."""
        given = (self.label_column, self.header, self.columns, self.decimal)
        return any(value is not None for value in given) or len(self.skip_columns) > 0

    @property
    def needs_numbers(self) -> bool:
        """Whether the data must come to a matrix of numbers, be it for the caller or for a model."""
        return not self.only_inspects or self.model is not None

    def __post_init__(self) -> None:
        if self.gamma is not None and not 0 < self.gamma < math.inf:
            raise ValueError(f"gamma must be a number above 0, not {self.gamma}")
        _require_choice("model_base", self.model_base, (0, 1))
        _require_choice("tool", self.tool, TOOLS)
        _require_choice("decimal", self.decimal, DECIMAL_MARKS)
        # pandas' header=0 means that there is one, so it must not pass for False.
        if not isinstance(self.header, bool | None):
            raise TypeError(f"header must be True, False or None, not {self.header!r}")
        if self.label_column is not None:
            _require_column("label_column", self.label_column)
        _require_columns("skip_columns", self.skip_columns)
        if self.columns is not None:
            _require_columns("columns", self.columns)
            if not len(self.columns):
                raise ValueError("columns must name at least one column")


def _require_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value is not None and value not in choices:
        allowed = " or ".join(map(repr, choices))
        raise ValueError(f"{name} must be {allowed}, not {value!r}")


def _require_columns(name: str, columns: object) -> None:
    if isinstance(columns, str | bytes) or not isinstance(columns, Collection):
        raise TypeError(f"{name} must be a list of names or numbers, not {columns!r}")
    for column in columns:
        _require_column(name, column)


def _require_column(name: str, column: object) -> None:
    # A bool is an Integral too.
    if isinstance(column, bool) or not isinstance(column, str | Integral):
        raise TypeError(f"{name} takes a column's name or its number from 1, not {column!r}")
