"""Checks that each support vector's row opens with as many dual coefficients as the classes call for."""

import numpy as np

from ovoparse.ast import Role, Rows, Value
from ovoparse.checks.miscounts import surplus
from ovoparse.diagnostics import Code, Report
from ovoparse.diagnostics.wording import counted


def check_coefficients(rows: Rows, due: Value[int], rows_before: int, report: Report) -> int:
    """Returns how many of the rows may be only the rest of the line above, and no vector of their own."""
    # Coefficients that stand side by side with the values have been counted with them.
    if Role.COEFFICIENT not in rows.columns or Role.COEFFICIENT in rows.parts:
        return 0
    counts = rows.counts(Role.COEFFICIENT)
    wrong = np.flatnonzero((counts != due.value) & ~rows.damaged)

    # A line that is broken among its coefficients gives two wrong rows, of which only the first is reported.
    above, below = wrong[:-1], wrong[1:]
    has_no_features = (rows.counts(Role.INDEX) + rows.counts(Role.VALUE))[above] == 0
    add_up = counts[above] + counts[below] == due.value
    is_rest = np.zeros(len(wrong), np.bool_)
    is_rest[1:] = (below == above + 1) & add_up & has_no_features

    def add(row: int) -> None:
        found = int(counts[row])
        report.add(
            Code.COEFFICIENT_COUNT,
            rows.row_span(row),
            f"support vector {rows_before + row + 1} has {counted(found, 'dual coefficient')}, but {due.name}",
            label=surplus(found - due.value, "coefficient"),
            related=[(due.span, "declared here")] if due.span.end else [],
        )

    report.each(Code.COEFFICIENT_COUNT, wrong[~is_rest], add)
    # A line that is broken among its features gives a row with no coefficient.
    return int(np.count_nonzero(is_rest | (counts[wrong] == 0)))
