"""Chooses the explanation for a wrong count of free numbers: the first that the evidence bears out."""

from itertools import accumulate

from ovoparse.ast import Role
from ovoparse.checks.cardinality import grounds
from ovoparse.checks.locate import declared, lines
from ovoparse.checks.locate.layout import Plan, fits_exactly
from ovoparse.checks.locate.stream import Stream
from ovoparse.checks.miscounts import notes_besides, surplus
from ovoparse.diagnostics import Code, Report


def explain_count(stream: Stream, report: Report) -> None:
    """Each `blame_…` reports only if its explanation fits, and returns whether it did."""
    plan = stream.plan
    if plan and declared.blame_nb_ins(stream, plan, report):
        return
    if plan and declared.blame_nb_vectors(stream, report):
        return
    if declared.blame_absurd_counts(stream, report):
        return
    if plan and _blame_lines_or_end(stream, plan, report):
        return
    # A word that could not be read has its own error, and may have been two numbers or none.
    if abs(stream.difference) <= len(stream.numbers.unread):
        return
    if plan and lines.blame_wrapped_vector(stream, plan, report):
        return
    _report_without_place(stream, report)


def _blame_lines_or_end(stream: Stream, plan: Plan, report: Report) -> bool:
    layout = stream.layout(plan)
    # A cut end looks like several faults at once, so it is the better explanation unless the lines need only one.
    is_one_edit = layout is not None and layout.count_faults(plan) == 1
    if not is_one_edit and _is_cut_short(stream, plan):
        _report_cut_short(stream, report)
        return True
    if layout is not None:
        lines.report_layout(stream, plan, layout, report)
    return layout is not None


def _is_cut_short(stream: Stream, plan: Plan) -> bool:
    """Whether the numbers end before the last vector does, and all lines but the last are whole."""
    total = len(stream.numbers)
    if total >= plan.vectors_end:
        return False
    # With no tail that would be missing too, a whole last line suggests lines that were lost anywhere.
    if len(stream.parts) == 1 and stream.block.span.source.data.endswith(b"\n"):
        return False
    if total <= plan.head:
        return True
    lines_before_last = (total - 1 - plan.head) // plan.width
    return fits_exactly(stream.edges, head=plan.head, count=lines_before_last, width=plan.width)


def _report_cut_short(stream: Stream, report: Report) -> None:
    total = len(stream.numbers)
    # A cut through the last number has been reported as a syntax error.
    if stream.has_unread(total - 1, total):
        return
    ends = accumulate(part.count for part in stream.parts)
    cut_part = next(part for part, end in zip(stream.parts, ends, strict=True) if total < end)
    report.add(
        Code.TRUNCATED_FILE,
        stream.span_before(total).after,
        f"the numbers end among the {cut_part.noun}s: {surplus(stream.difference, 'number')}",
        help=f"the file looks cut short; {stream.arithmetic()}",
        related=grounds(stream.parts),
    )


def _report_without_place(stream: Stream, report: Report) -> None:
    if len(stream.parts) == 1:
        lines.report_parts(stream, stream.parts, 0, len(stream.numbers), report)
        return
    help = stream.arithmetic()
    if any(part.role == Role.INTERCEPT and part.count == stream.difference for part in stream.parts):
        help += "; the surplus is what two intercepts for each pair of classes would give, but a pair has one"
    span = stream.header(stream.parts)
    report.add(
        Code.NUMBER_COUNT,
        span,
        f"{surplus(stream.difference, 'number')}, and the line layout does not tell where",
        help=help,
        related=notes_besides(span, grounds(stream.parts)),
    )
