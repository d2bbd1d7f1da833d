"""What `info` shows of a kernel, and what `diff` compares of it."""

from collections.abc import Mapping

from ovoparse.model.kernels import Kernel, Sum, UserKernel


def parameters_of(kernel: Kernel) -> Mapping[str, float | str]:
    """Those that its class declares. A user's kernel declares none, and has whichever its file gives."""
    if isinstance(kernel, UserKernel):
        return kernel.parameters
    return kernel.parameter_values


def feature_ranges(kernel: Kernel) -> list[list[int]] | None:
    """The first and the last feature of each part, if the kernel has a part for each range of features."""
    if isinstance(kernel, Sum):
        return [[first, last] for first, last, _ in kernel.parts]
    return None
