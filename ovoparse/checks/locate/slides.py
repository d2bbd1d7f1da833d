"""Warns where the total of free numbers is right, but one vector's line is short and another's long.

Such a file is valid, yet every number between the two lines is read one place off.
"""

import numpy as np

from ovoparse.checks.locate.layout import Layout, Plan
from ovoparse.checks.locate.stream import Stream
from ovoparse.checks.miscounts import surplus
from ovoparse.diagnostics import Code, Report, Severity


def warn_of_slides(stream: Stream, report: Report) -> None:
    plan, widths = stream.plan, np.diff(stream.edges)
    # Lines of one width were wrapped by a program, which paid no heed to the vectors.
    is_evenly_wrapped = (widths[:-1] == widths[:1]).all()
    if plan is None or len(stream.numbers.unread) or is_evenly_wrapped:
        return
    layout = stream.layout(plan)
    # A line break more or less shifts nothing, so a slide shows only where each vector has just one line.
    if layout and len(layout.widths) == plan.count and layout.count_faults(plan) >= 2:
        _report_slides(stream, plan, layout, report)


def _report_slides(stream: Stream, plan: Plan, layout: Layout, report: Report) -> None:
    # The head counts as line 0 here, and the tail as the last line.
    edges = np.concatenate([[0], layout.edges, [layout.total]])
    vector_starts = plan.head + np.arange(plan.count + 1) * plan.width
    drift = edges - np.concatenate([[0], vector_starts, [layout.total]])

    # A slide begins at a line that starts in its place and ends out of it, and lasts until a line ends in its place.
    for first in np.flatnonzero((drift[:-1] == 0) & (drift[1:] != 0)).tolist():
        last = first + int(np.argmax(drift[first + 1 :] == 0))
        first_start, first_stop = edges[first : first + 2].tolist()
        last_start, last_stop = edges[last : last + 2].tolist()
        # An empty head or tail only shares its line with a vector.
        if first_stop == 0 or last_start == last_stop:
            continue
        first_title, last_title = stream.title(plan, first - 1), stream.title(plan, last - 1)
        report.add(
            Code.VALUE_SLID,
            stream.span_between(first_start, first_stop),
            f"the total fits, but values seem to have slid between {first_title} and {last_title}",
            severity=Severity.WARNING,
            label=f"{surplus(int(drift[first + 1]))} on this line",
            related=[(stream.span_between(last_start, last_stop), "this line makes up for it")],
            help="line breaks mean nothing here, so every number between the two is read one place off",
        )
