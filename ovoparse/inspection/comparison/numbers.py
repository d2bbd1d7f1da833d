"""Compares two models' trained numbers, in whichever form shows best whether they are one function."""

import numpy as np

from ovoparse.inspection.comparison.boundaries import boundary_drift
from ovoparse.inspection.comparison.changes import Change, ChangeKind
from ovoparse.inspection.comparison.drift import value_drift
from ovoparse.inspection.comparison.expansions import compare_expansions
from ovoparse.inspection.comparison.findings import Findings
from ovoparse.inspection.comparison.pairing import Pairing
from ovoparse.inspection.comparison.planes import compare_planes
from ovoparse.inspection.comparison.sides import Side, linear_sides
from ovoparse.model import rewrites


def compare_numbers(a: Side, b: Side, pairing: Pairing, *, tolerance: float, limit: int) -> Findings:
    """The changes in the files' own terms, unless the models turn out to be one function in two forms."""
    as_written = Findings(tolerance, limit)
    if not pairing.has_values:
        return as_written
    if a.model.coefficients is None or b.model.coefficients is None:
        _compare_with_weights(a, b, pairing, as_written)
        return as_written

    compare_expansions(a, b, pairing, as_written)
    if not as_written.nb_changes:
        return as_written
    rewritten = _compare_in_common_form(a, b, pairing, as_written)
    if rewritten is None or rewritten.nb_changes:
        return as_written

    # Sums and powers widen the tolerance, so an edit could hide in it if the values were not held to it too.
    drift = value_drift(a, b, pairing)
    if drift and drift.exceeds(as_written.value_tolerance):
        return as_written
    return rewritten


def _compare_with_weights(a: Side, b: Side, pairing: Pairing, findings: Findings) -> None:
    """For models of which at least one has weights, and no support vectors."""
    linear = linear_sides(a, b)
    if linear is None:
        findings.add(Change(ChangeKind.KERNEL, "kernel", a.model.kernel.kind, b.model.kernel.kind))
        return
    compare_planes(*linear, pairing, findings)
    if a.model.coefficients is not None or b.model.coefficients is not None:
        findings.note("one model has weights and the other support vectors, so the hyperplanes are compared")


def _compare_in_common_form(a: Side, b: Side, pairing: Pairing, as_written: Findings) -> Findings | None:
    """The changes that are left in a form which could hide those that are written. None if there is no such form."""
    findings = Findings(as_written.tolerance, as_written.limit, is_exact=False)
    if linear := linear_sides(a, b):
        try:
            compare_planes(*linear, pairing, findings)
        except OverflowError as error:
            as_written.note(str(error))
            return None
        findings.note("the support vectors or their coefficients differ, but the hyperplanes are the same")
        return findings

    if ChangeKind.KERNEL in as_written.counts or ChangeKind.SCALING in as_written.counts:
        # A rounded gamma is raised to the degree.
        findings.tolerance *= 1 + max(a.model.kernel.growth_degree, b.model.kernel.growth_degree)
        compare_expansions(_in_normal_form(a), _in_normal_form(b), pairing, findings)
        findings.note("the kernels are written differently, and the other numbers make up for that")
        return findings
    return None


def _in_normal_form(side: Side) -> Side:
    """Its numbers stand nowhere in the file. Any that overflow just count as changed."""
    with np.errstate(all="ignore"):
        return Side(rewrites.normal_form(side.model), places=None, first_feature=side.first_feature)


def compare_values(a: Side, b: Side, pairing: Pairing, findings: Findings, *, numbers_agree: bool) -> None:
    """Numbers that agree must also give the same values: six digits of a timestamp do not."""
    drift = value_drift(a, b, pairing)
    if numbers_agree:
        findings.note(f"the numbers are not identical, but agree to within {findings.tolerance:g} of their size")
        if drift and drift.exceeds(findings.value_tolerance):
            findings.add(Change(ChangeKind.VALUE, "the rounding moves a decision value", drift.old, drift.new))
            return
        moved = boundary_drift(a, b, pairing)
        if moved and moved.exceeds(findings.value_tolerance):
            findings.add(Change(ChangeKind.VALUE, "the rounding moves the value on A's boundary", moved.old, moved.new))
            return
    if drift and drift.largest_gap:
        findings.note(f"on a sample of support vectors the decision values differ by up to {drift.largest_gap:.2g}")
