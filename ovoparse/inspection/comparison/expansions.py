"""Compares two models of support vectors part by part: kernel, scaling, intercepts, vectors and coefficients."""

from typing import NamedTuple

import numpy as np

from ovoparse.ast import KernelNode
from ovoparse.ast.vocabulary import Convention, Role
from ovoparse.diagnostics.wording import quote
from ovoparse.inspection.comparison.changes import Change, ChangeKind, Place
from ovoparse.inspection.comparison.findings import Findings
from ovoparse.inspection.comparison.pairing import Pairing
from ovoparse.inspection.comparison.sides import Side
from ovoparse.inspection.comparison.vectors import compare_vectors
from ovoparse.inspection.kernels import feature_ranges, parameters_of
from ovoparse.model import rewrites
from ovoparse.model.kernels import Kernel
from ovoparse.model.scaling import Standardizing

_INTERCEPT_NOISE = 1e-9
"""Of the largest coefficient. An intercept near 0 is what sums of those left, and has no digits of its own."""


def compare_expansions(a: Side, b: Side, pairing: Pairing, findings: Findings) -> None:
    old_kernel = _WrittenKernel(a.model.kernel, a.kernel_node)
    new_kernel = _WrittenKernel(b.model.kernel, b.kernel_node)
    _compare_kernels(old_kernel, new_kernel, findings)
    _compare_scalings(a, b, findings)
    _compare_intercepts(a, b, pairing, findings)
    compare_vectors(a, b, pairing, findings)


def contest_words(contest: tuple[str | None, str | None]) -> str:
    """The classes of one of a model's `contests`, for a title."""
    return " against ".join(quote(name) for name in contest if name is not None)


# ---- Kernels


class _WrittenKernel(NamedTuple):
    """A kernel, with what its file says of it."""

    kernel: Kernel
    node: KernelNode | None

    def part(self, number: int) -> "_WrittenKernel":
        node = self.node.parts[number] if self.node else None
        return _WrittenKernel(self.kernel.children[number], node)

    def place_of(self, parameter: str | None = None) -> Place | None:
        """That of the parameter if the file states it, and otherwise that of the kernel."""
        if self.node is None:
            return None
        if parameter is not None and parameter in self.node.parameters:
            return Place.of(self.node.parameters[parameter].span)
        return Place.of(self.node.span)

    def word_for(self, parameter: str) -> str:
        """The file's own word, if it has one."""
        if self.node is None or parameter not in self.node.parameters:
            return ""
        return self.node.parameters[parameter].name


def _compare_kernels(a: _WrittenKernel, b: _WrittenKernel, findings: Findings) -> None:
    if a.kernel.kind != b.kernel.kind or feature_ranges(a.kernel) != feature_ranges(b.kernel):
        old_kernel = f"{a.kernel.kind} {a.kernel.formula}"
        new_kernel = f"{b.kernel.kind} {b.kernel.formula}"
        findings.add(Change(ChangeKind.KERNEL, "kernel", old_kernel, new_kernel, a_at=a.place_of(), b_at=b.place_of()))
        return

    old_parameters = parameters_of(a.kernel)
    new_parameters = parameters_of(b.kernel)
    for name in {**old_parameters, **new_parameters}:
        old = old_parameters.get(name)
        new = new_parameters.get(name)
        if _parameters_differ(old, new, findings):
            word = a.word_for(name) or b.word_for(name) or name
            findings.add(Change(ChangeKind.KERNEL, word, old, new, a_at=a.place_of(name), b_at=b.place_of(name)))

    for number in range(len(a.kernel.children)):
        _compare_kernels(a.part(number), b.part(number), findings)


def _parameters_differ(old: float | str | None, new: float | str | None, findings: Findings) -> bool:
    # A degree or a text is never rounded.
    if isinstance(old, float) and isinstance(new, float):
        return bool(findings.differ(old, new))
    return old != new


# ---- Scaling


def _compare_scalings(a: Side, b: Side, findings: Findings) -> None:
    old, new = a.model.scaling, b.model.scaling
    if old and new:
        _compare_standardizings(_WrittenScaling(old, a.first_feature), _WrittenScaling(new, b.first_feature), findings)
    elif old:
        findings.add(Change(ChangeKind.SCALING, "scaling of the inputs", "standardized", "none"))
    elif new:
        findings.add(Change(ChangeKind.SCALING, "scaling of the inputs", "none", "standardized"))

    old_output, new_output = a.model.output, b.model.output
    if findings.differ(old_output.factor, new_output.factor):
        findings.add(Change(ChangeKind.SCALING, "the output's factor", old_output.factor, new_output.factor))
    if findings.differ(old_output.shift, new_output.shift):
        findings.add(Change(ChangeKind.SCALING, "the output's shift", old_output.shift, new_output.shift))


class _WrittenScaling(NamedTuple):
    scaling: Standardizing
    first_feature: int


def _compare_standardizings(a: _WrittenScaling, b: _WrittenScaling, findings: Findings) -> None:
    old_features = a.scaling.columns + a.first_feature
    new_features = b.scaling.columns + b.first_feature
    features, in_a, in_b = np.intersect1d(old_features, new_features, return_indices=True)
    if not len(features) == len(old_features) == len(new_features):
        findings.add(Change(ChangeKind.SCALING, "features that vary", len(old_features), len(new_features)))

    titles = ("mean", "deviation")
    old = np.column_stack([a.scaling.mean[in_a], a.scaling.deviation[in_a]])
    new = np.column_stack([b.scaling.mean[in_b], b.scaling.deviation[in_b]])

    def change(row: int, column: int) -> Change:
        title = f"{titles[column]} of feature {features[row]}"
        return Change(ChangeKind.SCALING, title, float(old[row, column]), float(new[row, column]))

    # Both come from the same values, so a mean near 0 is only as exact as their spread allows, and the reverse.
    sizes = abs(old).sum(axis=1, keepdims=True)
    cells = np.argwhere(findings.differ(old, new, sizes))
    findings.add_many(ChangeKind.SCALING, len(cells), (change(row, column) for row, column in cells))


# ---- Intercepts


def _compare_intercepts(a: Side, b: Side, pairing: Pairing, findings: Findings) -> None:
    """Both are shown as A's file would write them."""
    is_subtracted = a.node is not None and Convention.INTERCEPT_SUBTRACTED in a.node.conventions
    sign = -1 if is_subtracted else 1
    old = sign * a.model.intercepts
    new = sign * pairing.signs * b.model.intercepts[pairing.values]

    noise = _INTERCEPT_NOISE * abs(rewrites.coefficients_of(a.model)).max(initial=0)
    changed = np.flatnonzero(findings.differ(old, new, np.maximum(abs(old), abs(new)) + noise))
    if not len(changed):
        return
    contests = a.model.contests

    def change(pair: int) -> Change:
        title = _word_for_intercept(a)
        if len(contests) > 1:
            title += f" of {contest_words(contests[pair])}"
        a_at = a.number_at(Role.INTERCEPT, pair)
        b_at = b.number_at(Role.INTERCEPT, int(pairing.values[pair]))
        return Change(ChangeKind.INTERCEPT, title, float(old[pair]), float(new[pair]), a_at=a_at, b_at=b_at)

    findings.add_many(ChangeKind.INTERCEPT, len(changed), map(change, map(int, changed)))


def _word_for_intercept(side: Side) -> str:
    block = side.node.blocks.get(Role.INTERCEPT) if side.node else None
    if block and block.name:
        return block.name
    return "intercept"
