"""Checks a whole document, and gives what a clean one holds."""

from dataclasses import dataclass, field, replace

import numpy as np

from ovoparse.ast import Document, ModelNode, RangesNode
from ovoparse.ast.vocabulary import NOUNS, ROWS, Convention
from ovoparse.checks.cardinality import Shape, report_count
from ovoparse.checks.finite import check_finite, check_finite_value
from ovoparse.checks.kernels import check_kernel, dimension
from ovoparse.checks.models import check_model
from ovoparse.checks.options import Options
from ovoparse.checks.settings import check_settings
from ovoparse.checks.tables import TableCheck
from ovoparse.diagnostics import Code, Report
from ovoparse.diagnostics.wording import counted
from ovoparse.lowering import models
from ovoparse.lowering.datasets import build_dataset
from ovoparse.model import Dataset, Model, Ranges


@dataclass
class Checked:
    """With errors there is no `model`, `data` or `ranges`, but `shape` holds what could be settled."""

    document: Document
    shape: Shape | None = None
    base: int = 1
    model: Model | None = None
    data: list[Dataset] = field(default_factory=list)
    ranges: Ranges | None = None


def check_structure(document: Document, options: Options, report: Report) -> Checked:
    """Everything but the audits and the building of the model, which `finish` adds."""
    checked = Checked(document)
    check_headers(document, report)
    if document.model:
        checked.shape, checked.base = check_model(document.model, options, report)
    if document.ranges:
        _check_ranges(document.ranges, report)
    checks = [TableCheck(options, report) for _ in document.data]
    tables = tuple(check.feed(table) for check, table in zip(checks, document.data, strict=True))
    for check, table in zip(checks, tables, strict=True):
        check.finish(table)
        if table.intercept:
            check_finite_value(table.intercept, report)
    if document.kernel and not document.model:
        # Sparse rows need not show their last features, so they alone do not bound a range.
        width = dimension(tables[0].nb_ins, checks[0].width) if checks and checks[0].is_declared else None
        check_kernel(document.kernel, width, (Convention.NEGATIVE_GAMMA_ALLOWED,), document.spelling, report)
    _check_repetitions(document, report)
    checked.document = replace(document, data=tables, model=checked.shape.node if checked.shape else None)
    if not report.errors:
        checked.data = [build_dataset(t, c, options, document.format) for c, t in zip(checks, tables, strict=True)]
        checked.ranges = models.build_ranges(document.ranges) if document.ranges else None
    return checked


def check_headers(document: Document, report: Report) -> None:
    if document.settings is not None:
        check_settings(document.settings, report)


def finish(checked: Checked, options: Options, report: Report) -> None:
    """Build the model of a sound document, settle what it leaves out, and audit it."""
    if report.errors or (shape := checked.shape) is None:
        return
    from ovoparse.audit import audit, class_order, unstated

    how = unstated.unstated_gamma(shape.node.kernel)
    gamma = None
    if how:
        gamma = unstated.known_gamma(shape, how, options)
        shape = unstated.with_gamma(shape, gamma or unstated.auto_gamma(shape))
    elif options.gamma:
        _check_given_gamma(shape.node, options.gamma, report)
    model = models.build_model(shape, checked.base, options, checked.document.format)
    if class_order.is_unreversed(model, shape):
        shape = class_order.unreversed(shape, report)
        model = models.build_model(shape, checked.base, options, checked.document.format)
    class_order.check_favoured(model, shape, report)
    if how and gamma is None:
        model = unstated.infer_gamma(model, shape, how, report)
    if not report.errors:
        checked.model, checked.shape = model, shape
        if shape.node.kernel or ("kernel" not in shape.node.spelling and not checked.document.sections):
            audit(model, shape, options.deep, report)


def _check_given_gamma(node: ModelNode, gamma: float, report: Report) -> None:
    """The option is for a gamma that a file leaves out, and this one leaves none out."""
    stated = node.kernel.parameters.get("gamma") if node.kernel else None
    if stated and stated.value == gamma:
        return
    message = "the gamma that was given by hand is not used, since the file leaves none out"
    report.add(Code.UNUSED_GAMMA, node.kernel.span if node.kernel else node.span, message, severity="warning")


def _check_repetitions(document: Document, report: Report) -> None:
    for repetition in document.repetitions:
        if not report.errors:
            noun = {**NOUNS, **ROWS}.get(repetition.item, repetition.item.replace("_", " ") or "item")
            but = f"what follows has {counted(repetition.found, noun)}"
            report_count(report, Code.REPEAT_COUNT, repetition.count, repetition.found, but)


def _check_ranges(node: RangesNode, report: Report) -> None:
    for numbers in (node.bounds, node.target_bounds):
        if check_finite(numbers.values, numbers.span, report) and not len(numbers.unread):
            values = numbers.values
            if len(values) > 1 and values[0] >= values[1]:
                report.add(Code.OUT_OF_RANGE, numbers.span(1), "the upper bound must be above the lower one")
            if len(values) > 3 and values[2] > values[3]:
                report.add(Code.OUT_OF_RANGE, numbers.span(3), "the greatest target is below the least")
    for rows in node.table.blocks:
        if "index" not in rows.columns:
            continue
        indices, low, high = (rows.columns[role].values for role in ("index", "low", "high"))
        rules = (
            (Code.NOT_FINITE, "low", ~np.isfinite(low), "this is not a finite number"),
            (Code.NOT_FINITE, "high", ~np.isfinite(high), "this is not a finite number"),
            (Code.OUT_OF_RANGE, "high", high < low, "the greatest value is below the least"),
            (Code.INDEX_NEGATIVE, "index", indices < 0, "an index cannot be negative"),
            (
                Code.INDEX_ORDER,
                "index",
                np.diff(indices, prepend=-np.inf) <= 0,
                "indices must rise, and each has one line",
            ),
        )
        for code, role, wrong, message in rules:
            for place in np.flatnonzero(wrong)[:100]:
                report.add(code, rows.span(role, int(place)), message)
