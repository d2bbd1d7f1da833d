"""Explanations of a wrong count in which a line is at fault: it is too long or too short, lost or repeated."""

from collections.abc import Sequence

import numpy as np

from ovoparse.ast import Role
from ovoparse.ast.vocabulary import CLIPPING, INPUT_SCALING, TARGET_SCALING
from ovoparse.checks.cardinality import Cardinality, grounds
from ovoparse.checks.locate.layout import Layout, Plan, misaligned_vector
from ovoparse.checks.locate.stream import Stream, sum_of
from ovoparse.checks.miscounts import REPEATED_LINE, notes_besides, surplus, there_are
from ovoparse.diagnostics import Code, Report, Span
from ovoparse.diagnostics.wording import counted
from ovoparse.model.matrix import Integers

_CODES = {
    Role.COEFFICIENT: Code.COEFFICIENT_COUNT,
    Role.VALUE: Code.SUPPORT_VECTOR_LENGTH,
    Role.INTERCEPT: Code.INTERCEPT_COUNT,
    Role.WEIGHT: Code.WEIGHT_COUNT,
    Role.PROBABILITY_A: Code.PROBABILITY_COUNT,
    Role.PROBABILITY_B: Code.PROBABILITY_COUNT,
    Role.DENSITY_MARK: Code.PROBABILITY_COUNT,
    **dict.fromkeys((*INPUT_SCALING, *TARGET_SCALING, *CLIPPING), Code.NUMBER_COUNT),
}


def report_layout(stream: Stream, plan: Plan, layout: Layout, report: Report) -> None:
    """Reports each way in which the lines differ from the plan, unless a word that was not read may be the cause."""
    if layout.head != plan.head and not stream.has_unread(0, layout.head):
        report_parts(stream, stream.parts[: stream.body_index], 0, layout.head, report)
    tail_start = layout.total - layout.tail
    if layout.tail != plan.tail and not stream.has_unread(tail_start, layout.total):
        report_parts(stream, stream.parts[stream.body_index + 1 :], tail_start, layout.total, report)
    _report_odd_lines(stream, plan, layout, report)

    # A vector that is broken over two lines, or two that share one, have been reported as odd lines.
    extra_lines = len(layout.widths) - plan.count
    may_be_broken = 0 < extra_lines <= np.count_nonzero(layout.widths != plan.width)
    may_be_joined = extra_lines < 0 and (layout.widths >= 2 * plan.width).any()
    if extra_lines and not may_be_broken and not may_be_joined:
        _report_line_count(stream, plan, layout, report)


def _report_odd_lines(stream: Stream, plan: Plan, layout: Layout, report: Report) -> None:
    body, widths = stream.body, layout.widths
    code = _CODES[body.role]
    if body.width and body.width.name:
        rule = f"{body.width.name} is {plan.width}"
    else:
        rule = f"must have {plan.width}"

    def add(line: int) -> None:
        start, stop = layout.edges[line : line + 2].tolist()
        difference = stop - start - plan.width
        report.add(
            code,
            stream.line_at_fault(start, stop, difference),
            f"{stream.title(plan, line)} has {counted(stop - start, body.noun)}, but {rule}",
            label=f"{surplus(difference, body.noun)} on this line",
            help=_body_arithmetic(body, layout),
            related=grounds([body]),
        )

    has_unread = np.diff(np.searchsorted(stream.numbers.unread, layout.edges)) > 0
    report.each(code, np.flatnonzero((widths != plan.width) & ~has_unread), add)


def _report_line_count(stream: Stream, plan: Plan, layout: Layout, report: Report) -> None:
    """There are too many lines of vectors, or too few."""
    body, nb_lines = stream.body, len(layout.widths)
    extra_lines = nb_lines - plan.count
    repeated = _repeated_line(stream, layout.edges, extra_lines * plan.width)
    span, label, related = stream.header([body]), "", grounds([body])
    if body.role == Role.VALUE:
        code, noun = Code.SUPPORT_VECTOR_COUNT, "support vector"
        if repeated:
            span, label = repeated, REPEATED_LINE
        elif totals := stream.shape.declared_vectors():
            span = totals[0].span
    else:
        code, noun = Code.WEIGHT_COUNT, "line"
        if repeated:
            # Two equal features have equal weights, so this may be no fault.
            related.append((repeated, REPEATED_LINE))
    report.add(
        code,
        span,
        f"there are {counted(nb_lines, noun)} of {counted(plan.width, body.noun)}, but there must be {plan.count:,}",
        label=label,
        help=f"{surplus(extra_lines, 'line')}; {_body_arithmetic(body, layout)}",
        related=notes_besides(span, related),
    )


def _body_arithmetic(body: Cardinality, layout: Layout) -> str:
    return f"expected {body}, found {layout.total - layout.head - layout.tail:,}"


def _repeated_line(stream: Stream, edges: Integers, nb_extra: int) -> Span | None:
    """The first line that repeats the one before, if such lines account for just the extra numbers."""
    widths = np.diff(edges)
    if nb_extra < 1 or len(widths) < 2 or (widths != widths[0]).any():
        return None
    lines = stream.numbers.values[edges[0] : edges[-1]].reshape(len(widths), -1)
    repeats = np.flatnonzero((lines[1:] == lines[:-1]).all(axis=1)) + 1
    if len(repeats) * int(widths[0]) != nb_extra:
        return None
    return stream.numbers.span(int(edges[repeats[0]])).whole_line


def report_parts(stream: Stream, parts: Sequence[Cardinality], start: int, stop: int, report: Report) -> None:
    """The numbers from `start` to `stop` should be these parts, but are too many or too few."""
    first_part, found = parts[0], stop - start
    expected = sum(part.count for part in parts)
    difference = found - expected
    edges = stream.edges[(stream.edges >= start) & (stream.edges <= stop)]
    repeated = _repeated_line(stream, edges, difference)

    # The narrowest place that the evidence allows.
    related = grounds(parts)
    if line := _odd_line(stream, first_part, edges, difference):
        span, label = stream.line_at_fault(*line, difference), surplus(difference)
    elif stream.block.name or first_part.role == Role.WEIGHT:
        span, label = stream.header(parts), ""
        if repeated:
            related.append((repeated, REPEATED_LINE))
    elif repeated:
        span, label = repeated, REPEATED_LINE
    else:
        span, label = stream.span_between(start, stop), f"{surplus(difference)}, on this line or a later one"

    if stream.block.name and len(stream.parts) == 1:
        amount = f"{stream.block.name} has {counted(found, first_part.noun)}"
    else:
        amount = there_are(found, first_part.noun)
    help = f"expected {sum_of(parts)}, found {found:,}"
    if first_part.role == Role.INTERCEPT and found == 2 * expected:
        help += "; that is one for each ordered pair, but a pair has one intercept, whichever class comes first"
    report.add(
        _CODES[first_part.role],
        span,
        f"{amount}, but there must be {expected:,}",
        label=label,
        help=help,
        related=notes_besides(span, related),
    )


def _odd_line(stream: Stream, part: Cardinality, edges: Integers, difference: int) -> tuple[int, int] | None:
    """The edges of the line at fault: the only one, or the one that is unlike the others by the difference."""
    widths, shape = np.diff(edges), stream.shape
    if len(widths) < 2:
        return int(edges[0]), int(edges[-1])
    # A difference beyond the numbers themselves comes from a count that may not fit in 64 bits.
    if part.role != Role.COEFFICIENT or not shape.nb_classes or abs(difference) > len(stream.numbers):
        return None
    # Coefficients have a line for each class, a line for each vector, or are wrapped at some width.
    for usual_width in (shape.nb_svs, shape.nb_classes - 1, int(np.median(widths))):
        odd = np.flatnonzero(widths - difference == usual_width)
        most_are_usual = 2 * np.count_nonzero(widths == usual_width) >= len(widths)
        if len(odd) == 1 and most_are_usual:
            return int(edges[odd[0]]), int(edges[odd[0] + 1])
    return None


def blame_wrapped_vector(stream: Stream, plan: Plan, report: Report) -> bool:
    """Each vector takes several lines, and one of them accounts for the whole difference."""
    vector = misaligned_vector(stream.edges, plan)
    width = plan.width + stream.difference
    if vector is None or width < 1:
        return False
    report.add(
        _CODES[stream.body.role],
        stream.numbers.span(plan.head + vector * plan.width),
        f"{stream.title(plan, vector)} has {counted(width, stream.body.noun)}, but must have {plan.width}",
        label="it starts here",
        help=stream.arithmetic(),
        related=grounds(stream.parts),
    )
    return True
