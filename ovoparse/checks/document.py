"""The checker's entry: runs the shared checks over a whole document, whatever its format."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast import Document, KernelNode, Numbers, RangesNode, Repetition, Role, Rows
from ovoparse.ast.vocabulary import NOUNS, ROWS, Convention
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.finite import check_finite, check_finite_value
from ovoparse.checks.kernels import check_kernel, dimension
from ovoparse.checks.miscounts import report_count
from ovoparse.checks.models import check_model
from ovoparse.checks.options import Options
from ovoparse.checks.tables import TableCheck
from ovoparse.diagnostics import Code, Report
from ovoparse.diagnostics.wording import counted
from ovoparse.light_dataclass import light_dataclass

# The places in a section's opening numbers. Only that of the targets has the last two.
_LOWER, _UPPER, _LEAST_TARGET, _GREATEST_TARGET = range(4)
_MOST_REPORTED = 100
"""For each rule, which keeps a ruined file quick to check."""


@light_dataclass
class Checked:
    """What the checks have learnt of a document, be it sound or not. Lowering goes on from here."""

    document: Document
    """With each of its numbers given its role, where only the counts could tell which."""
    shape: Shape | None
    """The sizes of the model, if there is one."""
    base: int
    """The index of the model's first feature."""
    table_checks: Sequence[TableCheck]
    """One for each of `document.data`, with its width and its kind of targets."""


def check_document(document: Document, options: Options, report: Report) -> Checked:
    shape, base = None, 1
    if document.model:
        shape, base = check_model(document.model, options, report)
    if document.ranges:
        check_ranges(document.ranges, report)

    table_checks = [TableCheck(options, report) for _ in document.data]
    tables = tuple(check.feed(table) for check, table in zip(table_checks, document.data, strict=True))
    for check, table in zip(table_checks, tables, strict=True):
        check.finish(table)
        if table.intercept:
            check_finite_value(table.intercept, report)

    # A model's own kernel was checked with it.
    if document.kernel and not document.model:
        _check_training_kernel(document.kernel, document, table_checks, report)

    model = shape.node if shape else None
    return Checked(replace(document, data=tables, model=model), shape, base, table_checks)


def _check_training_kernel(
    kernel: KernelNode, document: Document, table_checks: Sequence[TableCheck], report: Report
) -> None:
    """A kernel that is yet to be trained with, against the width of the first example set."""
    width = None
    # Sparse rows need not show their last features, so they alone do not bound a kernel's ranges.
    if table_checks and table_checks[0].is_declared:
        width = dimension(document.data[0].nb_ins, table_checks[0].width)
    check_kernel(kernel, width, (Convention.NEGATIVE_GAMMA_ALLOWED,), document.spelling, report)


def check_last_counts(document: Document, report: Report) -> None:
    """The counts that almost any fault would upset too. They are for a document with no other error."""
    if document.ranges:
        check_bound_counts(document.ranges, report)
    if document.repetitions:
        # A `times` with a wrong count shifts all that follows, so the later ones prove nothing.
        _report_repetition(document.repetitions[0], report)


def _report_repetition(repetition: Repetition, report: Report) -> None:
    rule_in_words = repetition.item.replace("_", " ") or "item"
    noun = {**NOUNS, **ROWS}.get(repetition.item, rule_in_words)
    but = f"what follows has {counted(repetition.found, noun)}"
    report_count(report, Code.REPEAT_COUNT, repetition.count, repetition.found, but)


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
