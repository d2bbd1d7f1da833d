"""Words the faults of cells that do not fit their columns."""

from functools import partial

import numpy as np

from ovoparse.ast.arrays import Indices
from ovoparse.ast.columns import ColumnHeader, ColumnNode, cell_span
from ovoparse.ast.vocabulary import ColumnKind
from ovoparse.checks.columns.cells import distinct_cells
from ovoparse.checks.columns.index import listed_briefly
from ovoparse.checks.columns.placing import Placed
from ovoparse.diagnostics import Code, Report, Span
from ovoparse.diagnostics.wording import counted, nearest, quote

Misfit = tuple[int, bytes]
"""A column, and a text that it cannot have."""

_MOST_MISFITS = 20
"""So many are reported one by one. All further ones share a report."""


def span_at(placed: Placed, place: int) -> Span:
    return cell_span(placed.rows.source, int(placed.cells.flat[place]))


def report_misfits(
    placed: Placed, places: Indices, header: ColumnHeader, known: frozenset[Misfit], report: Report
) -> frozenset[Misfit]:
    """One report for each column and text, since one slip in the header makes a fault of every row that has it.

    Returns those that have a report of their own: the `known` ones of earlier blocks, and the new.
    """
    spellings, codes = distinct_cells(placed.rows.source, placed.cells.ravel()[places])
    pairs = placed.columns_at(places) * len(spellings) + codes
    distinct, firsts, counts = np.unique(pairs, return_index=True, return_counts=True)
    in_order = np.argsort(firsts)
    others: list[int] = []
    for number, pair in zip(in_order.tolist(), distinct[in_order].tolist(), strict=True):
        column, code = divmod(pair, len(spellings))
        misfit = column, spellings[code]
        if misfit not in known and len(known) == _MOST_MISFITS:
            others.append(number)
            continue
        known |= {misfit}
        span = span_at(placed, int(places[firsts[number]]))
        _report_misfit(header.columns[column], header.text_of(spellings[code]), span, int(counts[number]), report)
    if others:
        first = partial(span_at, placed, int(places[firsts[others[0]]]))
        report.tally(Code.COLUMN_VALUE, int(counts[others].sum()), first, _about_the_others)
    return known


def _about_the_others(total: int) -> str:
    return f"from here on the declared columns do not allow {counted(total, 'more value')}"


def _report_misfit(column: ColumnNode, text: str, span: Span, count: int, report: Report) -> None:
    name, line = quote(column.name.text), column.span.line
    help = None
    if column.kind == ColumnKind.NUMERIC:
        fault = f"{quote(text)} is not a number, but line {line} declares {name} as numeric"
    else:
        categories = [category.text for category in column.categories]
        fault = f"{quote(text)} is not among the values that line {line} declares for {name}"
        help = f"those are {listed_briefly([quote(category) for category in categories])}"
        if close := nearest(text, categories):
            help = f"the nearest is {quote(close)}; correct it here or there"

    def message(total: int) -> str:
        return fault if total == 1 else f"{fault}; it occurs {total:,} times"

    report.tally(Code.COLUMN_VALUE, count, lambda: span, message, help=help)
