"""What the user says about a file that the file does not say itself."""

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
    keeps_ast: bool = True
    """Without this, a Dataset takes over the AST's arrays and renumbers its indices in place."""
