"""The checker's entry: runs the shared checks over a whole document, whatever its format."""

from collections.abc import Sequence
from dataclasses import replace

from ovoparse.ast import Document, KernelNode, Repetition
from ovoparse.ast.vocabulary import NOUNS, ROWS, Convention
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.finite import check_finite_value
from ovoparse.checks.kernels import check_kernel, dimension
from ovoparse.checks.miscounts import report_count
from ovoparse.checks.models import check_model
from ovoparse.checks.options import Options
from ovoparse.checks.ranges import check_bound_counts, check_ranges
from ovoparse.checks.tables import TableCheck
from ovoparse.diagnostics import Code, Report
from ovoparse.diagnostics.wording import counted
from ovoparse.light_dataclass import light_dataclass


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
