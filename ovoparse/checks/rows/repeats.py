"""Checks rows against the counts by which their grammar repeats a field, as in `times{value, width}`."""

from functools import partial

import numpy as np

from ovoparse.ast import Rows
from ovoparse.ast.arrays import RowCount
from ovoparse.ast.vocabulary import NOUNS
from ovoparse.checks.miscounts import surplus
from ovoparse.diagnostics import Code, Report
from ovoparse.diagnostics.wording import counted


def check_repeats(rows: Rows, report: Report) -> None:
    """Numbers that stand side by side must have been split by their roles."""
    for count in rows.repeats:
        is_wrong = (rows.counts(count.role) != count.due) & ~rows.damaged
        report.each(Code.REPEAT_COUNT, np.flatnonzero(is_wrong), partial(_report_row, rows, count, report))


def _report_row(rows: Rows, count: RowCount, report: Report, row: int) -> None:
    found = int(rows.counts(count.role)[row])
    noun = NOUNS.get(count.role, count.role.replace("_", " "))
    report.add(
        Code.REPEAT_COUNT,
        rows.row_span(row),
        f"this row has {counted(found, noun)}, but {count.name} is {count.due:,}",
        label=surplus(found - count.due, noun),
        related=[(count.span, f"{count.name} is declared here")],
    )
