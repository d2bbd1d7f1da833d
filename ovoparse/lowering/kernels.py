"""From a checked KernelNode to its Kernel."""

from collections.abc import Callable

from ovoparse.ast import KernelNode
from ovoparse.model.kernels import (
    FractionalPolynomial,
    Kernel,
    KernelFunction,
    Polynomial,
    Sum,
    UserKernel,
    kernel_class,
)


def build_kernel(node: KernelNode, function: KernelFunction | None) -> Kernel:
    """`function` is the code of any user's kernel in it."""
    kernel = kernel_class(node.kind)
    stated = {name: given.value for name, given in node.parameters.items()}
    values = {**node.defaults, **stated}
    if issubclass(kernel, UserKernel):
        return kernel(node.name, values, function)
    if kernel is Polynomial and not float(values["degree"]).is_integer():
        kernel = FractionalPolynomial
    parts = [build_kernel(part, function) for part in node.parts]
    if issubclass(kernel, Sum):
        return kernel(tuple((*features.value, part) for features, part in zip(node.ranges, parts, strict=True)))
    parameters = {name: declared.typed(values[name]) for name, declared in kernel.declared_parameters().items()}
    construct: Callable[..., Kernel] = kernel
    return construct(*parts, **parameters)
