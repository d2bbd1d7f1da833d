"""What the user says about a file that the file does not say itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from ovoparse.model.kernels import KernelFunction


@dataclass(frozen=True)
class Options:
    """`nb_ins` is the width that data must fit; with `any_width` it is only a hint, as from a sparse model."""

    zero_based: bool = False
    allow_nan: bool = False
    gamma: float | None = None
    user_kernel: KernelFunction | None = None
    deep: bool = False
    nb_ins: int | None = None
    any_width: bool = False
    label_column: str | int | None = None
    header: bool | None = None
    columns: Sequence[str | int] | None = None
    skip_columns: Sequence[str | int] = ()
    decimal: str | None = None
    model_base: int | None = None
    """The index that a sparse model's first feature has, where its file does not show it."""
    tool: str | None = None
    """The program that the file was written for, which settles a gamma that it leaves out."""
    feature_names: tuple[str, ...] = ()
    """Those of the model that the data is for."""
    keeps_ast: bool = True
    """Without this, a Dataset takes over the AST's arrays and renumbers its indices in place."""
