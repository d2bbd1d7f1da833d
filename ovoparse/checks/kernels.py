"""Checks a kernel's parameters and parts, and makes the kernel from a sound node."""

import math
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ovoparse.ast import KernelNode, Value
from ovoparse.ast.vocabulary import Convention
from ovoparse.checks.cardinality import declarations, report_count
from ovoparse.checks.finite import check_finite_value
from ovoparse.diagnostics import Code, Report
from ovoparse.diagnostics.wording import counted
from ovoparse.model import kernels
from ovoparse.model.kernels import Kernel, KernelFunction

MAX_NESTING = 32

_SIMPLE: Mapping[str, tuple[Callable[..., Kernel], tuple[str, ...]]] = {
    "linear": (kernels.Linear, ()),
    "rbf": (kernels.Rbf, ("gamma",)),
    "polynomial": (kernels.Polynomial, ("degree", "gamma", "coef0")),
    "sigmoid": (kernels.Sigmoid, ("gamma", "coef0")),
    "precomputed": (kernels.Precomputed, ()),
    "anova": (kernels.Anova, ("gamma", "degree")),
    "exponential": (kernels.Exponential, ("decay",)),
    "fourier": (kernels.Fourier, ("order",)),
    "reg_fourier": (kernels.RegularizedFourier, ("q",)),
    "zero": (kernels.Zero, ()),
    "affine": (kernels.Affine, ("gamma", "coef0")),
    "normalized": (kernels.Normalized, ()),
}
_AGGREGATES = {"sum": kernels.Sum, "product": kernels.Product}


def parameters_of(kind: str) -> tuple[str, ...]:
    return _SIMPLE[kind][1] if kind in _SIMPLE else ()


def dimension(declared: Value[int] | None, width: int) -> Value[int] | None:
    """What a kernel's ranges must lie within: the declared number of features, unless the rows have more."""
    known = declared if declared and declared.value >= width else Value(width, name="the dimension")
    return known if known.value else None


def check_kernel(
    node: KernelNode,
    nb_ins: Value[int] | None,
    conventions: Collection[str],
    spelling: Mapping[str, str],
    report: Report,
) -> None:
    for name in parameters_of(node.kind):
        if name in node.parameters:
            _check_parameter(node, name, node.parameters[name], conventions, report)
        elif name not in node.defaults and not node.is_partial:
            report.add(Code.MISSING_KEY, node.span, f"the {node.name} kernel needs {spelling.get(name, name)}")
    for given in node.parameters.values() if node.kind not in _SIMPLE else ():
        if isinstance(given.value, float):
            check_finite_value(given, report)
    widths: list[Value[int] | None] = [nb_ins] * len(node.parts)
    if node.kind in _AGGREGATES:
        _check_aggregate(node, nb_ins, report)
        for number, part in enumerate(node.ranges[: len(widths)]):
            widths[number] = Value(part.value[1] - part.value[0] + 1, part.span, "the length of the range")
    elif node.kind in ("affine", "normalized") and not node.parts and not node.is_partial:
        report.add(Code.KERNEL_PARTS, node.span, f"the {node.name} kernel needs another kernel after it, to work on")
    for inner, width in zip(node.parts, widths, strict=True):
        check_kernel(inner, width if width and width.value > 0 else None, conventions, spelling, report)


def _check_parameter(
    node: KernelNode, name: str, given: Value[Any], conventions: Collection[str], report: Report
) -> None:
    value = given.value
    if isinstance(value, str) or not check_finite_value(given, report):
        return
    if name in kernels.WHOLE_PARAMETERS and value != math.floor(value):
        report.add(Code.NOT_INTEGER, given.span, f"{given.name} must be a whole number, but is {value:g}")
        return
    rule = kernels.unmet_range(node.kind, name, value)
    if not rule and name == "gamma" and value < 0:
        # Such a kernel can be evaluated, but only some tools take it.
        wraps = node.kind == "affine" and any(part.span is not node.span for part in node.parts)
        if wraps or Convention.NEGATIVE_GAMMA_ALLOWED not in conventions:
            rule = "at least 0"
    if rule:
        report.add(Code.OUT_OF_RANGE, given.span, f"{given.name} must be {rule}, but is {value:g}")


def _check_aggregate(node: KernelNode, nb_ins: Value[int] | None, report: Report) -> None:
    count = node.nb_parts
    if node.is_partial:
        pass
    elif count is None:
        report.add(Code.MISSING_KEY, node.span, f"the {node.name} kernel needs number_parts")
    elif count.value < 1:
        report.add(Code.OUT_OF_RANGE, count.span, f"{count.name} must be at least 1, but is {count.value}")
    elif not len(node.ranges) == len(node.parts) == count.value:
        but = f"there are {counted(len(node.ranges), 'range')} and {counted(len(node.parts), 'part')}"
        if len(node.ranges) == len(node.parts):
            report_count(report, Code.KERNEL_PARTS, count, len(node.parts), but)
        else:
            report.add(Code.KERNEL_PARTS, count.span, f"{count.name} is {count.value}, but {but}")
    for part in node.ranges:
        first, last = part.value
        if not 1 <= first <= last:
            report.add(
                Code.KERNEL_RANGE,
                part.span,
                f"a range runs from 1 or higher up to its end, and {first}..{last} does not",
            )
        elif nb_ins and last > nb_ins.value:
            message = f"the range ends at {last}, but {nb_ins.name} is {nb_ins.value}"
            report.add(Code.KERNEL_RANGE, part.span, message, related=declarations([nb_ins]))


def build_kernel(node: KernelNode, function: KernelFunction | None) -> Kernel:
    parts = [build_kernel(part, function) for part in node.parts]
    given = {**node.defaults, **{name: value.value for name, value in node.parameters.items()}}
    if node.kind in _AGGREGATES:
        return _AGGREGATES[node.kind](tuple((*r.value, part) for r, part in zip(node.ranges, parts, strict=True)))
    if node.kind not in _SIMPLE:
        return kernels.UserKernel(node.name, given, function)
    make, names = _SIMPLE[node.kind]
    return make(*parts, **{name: (int if name in kernels.WHOLE_PARAMETERS else float)(given[name]) for name in names})
