"""Checks rows against the counts by which their grammar repeats a field, as in `times{value, width}`."""

from functools import partial

import numpy as np

from ovoparse.ast import Rows
from ovoparse.checks.cardinality import surplus
from ovoparse.diagnostics import Report
from ovoparse.diagnostics.wording import counted
from ovoparse.syntax.columns import RowCount
from ovoparse.vocabulary import NOUNS


def check_repeats(rows: Rows, report: Report) -> None:
    """Joined numbers must have been dealt out to their roles."""
    for count in rows.repeats:
        found = rows.counts(count.role)
        wrong = np.flatnonzero((found != count.due) & ~rows.damaged)
        report.each("repeat-count", wrong, partial(_report_row, rows, count, report))


def _report_row(rows: Rows, count: RowCount, report: Report, row: int) -> None:
    found, noun = int(rows.counts(count.role)[row]), NOUNS.get(count.role, count.role.replace("_", " "))
    report.add(
        "repeat-count",
        rows.row_span(row),
        f"this row has {counted(found, noun)}, but {count.name} is {count.due:,}",
        label=surplus(found - count.due, noun),
        related=[(count.span, f"{count.name} is declared here")],
    )
