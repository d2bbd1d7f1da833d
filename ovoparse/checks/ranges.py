"""Checks the range file of `svm-scale`."""

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast import Numbers, RangesNode, Role, Rows
from ovoparse.checks.finite import check_finite
from ovoparse.diagnostics import Code, Report

# The places in a section's opening numbers. Only that of the targets has the last two.
_LOWER, _UPPER, _LEAST_TARGET, _GREATEST_TARGET = range(4)
_MOST_REPORTED = 100
"""For each rule, which keeps a ruined file quick to check."""


def check_ranges(node: RangesNode, report: Report) -> None:
    _check_bounds(node.bounds, report)
    _check_bounds(node.target_bounds, report)
    for rows in node.table.blocks:
        if Role.INDEX in rows.columns and _check_both_ends(rows, report):
            _check_features(rows, report)


def check_bound_counts(node: RangesNode, report: Report) -> None:
    """For a file with no other error. Our grammar fixes these counts, but a plug-in's transformer need not."""
    if len(node.bounds.values) != _UPPER + 1:
        report.add(Code.MISSING_KEY, node.table.span, "ranges need one lower and one upper bound to scale to")
    if len(node.target_bounds.values) not in (0, _GREATEST_TARGET + 1):
        message = "the range of the targets needs two bounds, then the least and the greatest target"
        report.add(Code.MISSING_KEY, node.table.span, message)


def _check_bounds(bounds: Numbers, report: Report) -> None:
    values = bounds.values
    if not check_finite(values, bounds.span, report) or len(bounds.unread):
        return
    if len(values) > _UPPER and values[_LOWER] >= values[_UPPER]:
        report.add(Code.OUT_OF_RANGE, bounds.span(_UPPER), "the upper bound must be above the lower one")
    if len(values) > _GREATEST_TARGET and values[_LEAST_TARGET] > values[_GREATEST_TARGET]:
        report.add(Code.OUT_OF_RANGE, bounds.span(_GREATEST_TARGET), "the greatest target is below the least")


def _check_both_ends(rows: Rows, report: Report) -> bool:
    """Whether every row has its least and its greatest value. A user's grammar may let it leave one out."""

    def add(row: int) -> None:
        report.add(Code.MISSING_TOKEN, rows.row_span(row), "a range needs its least and its greatest value")

    has_both = (rows.counts(Role.LOW) > 0) & (rows.counts(Role.HIGH) > 0)
    lacking = np.flatnonzero(~has_both & ~rows.damaged)
    report.each(Code.MISSING_TOKEN, lacking, add)
    return len(lacking) == 0 and {Role.LOW, Role.HIGH} <= rows.columns.keys()


def _check_features(rows: Rows, report: Report) -> None:
    def report_where(is_wrong: NDArray[np.bool_], role: Role, code: Code, message: str) -> None:
        for place in np.flatnonzero(is_wrong)[:_MOST_REPORTED]:
            report.add(code, rows.span(role, int(place)), message)

    indices = rows.columns[Role.INDEX].values
    low = rows.columns[Role.LOW].values
    high = rows.columns[Role.HIGH].values
    does_not_rise = np.diff(indices, prepend=-np.inf) <= 0

    report_where(~np.isfinite(low), Role.LOW, Code.NOT_FINITE, "this is not a finite number")
    report_where(~np.isfinite(high), Role.HIGH, Code.NOT_FINITE, "this is not a finite number")
    report_where(high < low, Role.HIGH, Code.OUT_OF_RANGE, "the greatest value is below the least")
    report_where(indices < 0, Role.INDEX, Code.INDEX_NEGATIVE, "an index cannot be negative")
    report_where(does_not_rise, Role.INDEX, Code.INDEX_ORDER, "indices must rise, and each has one line")
