"""Checks a kernel's parameters and parts against what its class declares."""

import math
from collections.abc import Collection, Mapping

from ovoparse.ast import KernelNode, Value
from ovoparse.ast.vocabulary import Convention
from ovoparse.checks.finite import check_finite_value
from ovoparse.checks.miscounts import declarations, report_count
from ovoparse.diagnostics import Code, Report, Severity
from ovoparse.diagnostics.wording import counted
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model.kernels import UserKernel, Wrapping, kernel_class
from ovoparse.model.kernels.parameters import SIGMA, Parameter

MAX_NESTING = 32
"""Kernels are checked and evaluated by recursion, so their depth needs a limit."""


def dimension(declared: Value[int] | None, width: int) -> Value[int] | None:
    """What a kernel's ranges must lie within: the declared number of features, unless the rows have more."""
    known = Value(width, name="the dimension")
    if declared and declared.value >= width:
        known = declared
    return known if known.value else None


def check_kernel(
    node: KernelNode,
    nb_ins: Value[int] | None,
    conventions: Collection[str],
    spelling: Mapping[str, str],
    report: Report,
) -> None:
    """`spelling` has the format's words for the parameters."""
    _KernelCheck(conventions, spelling, report).check(node, nb_ins)


@light_dataclass
class _KernelCheck:
    conventions: Collection[str]
    spelling: Mapping[str, str]
    report: Report

    def check(self, node: KernelNode, nb_ins: Value[int] | None) -> None:
        self._check_parameters(node)
        wrapping = kernel_class(node.kind).wrapping
        widths = [nb_ins] * len(node.parts)
        if wrapping == Wrapping.RANGES:
            self._check_number_of_parts(node)
            for features in node.ranges:
                self._check_range(features, nb_ins)
            # A part sees only the features in its range.
            for number, features in enumerate(node.ranges[: len(widths)]):
                widths[number] = _length_of(features)
        elif wrapping == Wrapping.ONE and not node.parts and not node.is_partial:
            message = f"the {node.name} kernel needs another kernel after it, to work on"
            self.report.add(Code.KERNEL_PARTS, node.span, message)
        for part, width in zip(node.parts, widths, strict=True):
            self.check(part, width if width and width.value > 0 else None)

    def _check_parameters(self, node: KernelNode) -> None:
        kernel = kernel_class(node.kind)
        for name, declared in kernel.declared_parameters().items():
            if name in node.parameters:
                self._check_parameter(node, name, declared)
            elif name not in node.defaults and not node.is_partial:
                word = self.spelling.get(name, name)
                self.report.add(Code.MISSING_KEY, node.span, f"the {node.name} kernel needs {word}")
        if kernel.width and "sigma" in node.parameters:
            self._check_sigma(node)
        if issubclass(kernel, UserKernel):
            # Only the user's code knows their ranges.
            for given in node.parameters.values():
                if isinstance(given.value, float):
                    check_finite_value(given, self.report)
        elif Convention.NO_IDLE_KERNEL_PARAMETERS in self.conventions:
            self._check_idle_parameters(node)

    def _check_sigma(self, node: KernelNode) -> None:
        self._check_parameter(node, "sigma", SIGMA)
        sigma = node.parameters["sigma"]
        if gamma := node.parameters.get("gamma"):
            message = f"{sigma.name} and {gamma.name} are one parameter in two forms"
            related = [(gamma.span, "given here too")]
            self.report.add(Code.REPEATED_KEY, sigma.span, message, related=related, help="delete one")

    def _check_idle_parameters(self, node: KernelNode) -> None:
        """A parameter that the kernel does not have would be ignored, though its writer meant it to count."""
        declared = kernel_class(node.kind).rule_parameters()
        for name, given in node.parameters.items():
            if name not in declared:
                self.report.add(
                    Code.KEY_MISMATCH,
                    given.span,
                    f"the {node.name} kernel has no {given.name or name}",
                    related=[(node.span, "declared here")],
                    help="delete it, or put the kernel right",
                )

    def _check_parameter(self, node: KernelNode, name: str, declared: Parameter) -> None:
        given = node.parameters[name]
        value = given.value
        # A word such as `auto` gets its number later.
        if isinstance(value, str) or not check_finite_value(given, self.report):
            return
        is_fraction = declared.is_whole and value != math.floor(value)
        if is_fraction and declared.bounds.contains(value) and Convention.FRACTIONAL_DEGREE_ALLOWED in self.conventions:
            message = f"{given.name} is {value:g}, which the specification allows, though trainers give a whole number"
            advice = "the kernel then has no value where its base is below 0"
            self.report.add(Code.FRACTIONAL_DEGREE, given.span, message, severity=Severity.WARNING, help=advice)
            return
        if is_fraction:
            code, due = Code.NOT_INTEGER, "a whole number"
        elif not declared.bounds.contains(value):
            code, due = Code.OUT_OF_RANGE, declared.bounds.in_words
        elif name == "gamma" and value < 0 and not self._takes_negative_gamma(node):
            code, due = Code.OUT_OF_RANGE, "at least 0"
        else:
            return
        self.report.add(code, given.span, f"{given.name} must be {due}, but is {value:g}")

    def _takes_negative_gamma(self, node: KernelNode) -> bool:
        """Such a kernel can be evaluated, but only some tools take it, and none as the factor on another kernel."""
        # A part that the file only implies, such as the dot product in mySVM's `lin_dot`, has its wrapper's span.
        wraps_stated_kernel = any(part.span is not node.span for part in node.parts)
        return Convention.NEGATIVE_GAMMA_ALLOWED in self.conventions and not wraps_stated_kernel

    def _check_number_of_parts(self, node: KernelNode) -> None:
        if node.is_partial:
            return
        count = node.nb_parts
        if count is None:
            self.report.add(Code.MISSING_KEY, node.span, f"the {node.name} kernel needs number_parts")
            return
        nb_ranges, nb_parts = len(node.ranges), len(node.parts)
        found = f"there are {counted(nb_ranges, 'range')} and {counted(nb_parts, 'part')}"
        if count.value < 1:
            self.report.add(Code.OUT_OF_RANGE, count.span, f"{count.name} must be at least 1, but is {count.value}")
        elif nb_ranges != nb_parts:
            # The two disagree, so there is no one number to offer as a fix.
            self.report.add(Code.KERNEL_PARTS, count.span, f"{count.name} is {count.value}, but {found}")
        elif nb_parts != count.value:
            report_count(self.report, Code.KERNEL_PARTS, count, nb_parts, found)

    def _check_range(self, features: Value[tuple[int, int]], nb_ins: Value[int] | None) -> None:
        first, last = features.value
        if not 1 <= first <= last:
            message = f"a range runs from 1 or higher up to its end, and {first}..{last} does not"
            self.report.add(Code.KERNEL_RANGE, features.span, message)
        elif nb_ins and last > nb_ins.value:
            message = f"the range ends at {last}, but {nb_ins.name} is {nb_ins.value}"
            self.report.add(Code.KERNEL_RANGE, features.span, message, related=declarations([nb_ins]))


def _length_of(features: Value[tuple[int, int]]) -> Value[int]:
    first, last = features.value
    return Value(last - first + 1, features.span, "the length of the range")
