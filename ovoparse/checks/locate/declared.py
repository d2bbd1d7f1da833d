"""Explanations of a wrong count in which the numbers are right, and a declaration in the header is wrong."""

from dataclasses import replace

from ovoparse.ast import Count, Role
from ovoparse.checks import signs
from ovoparse.checks.cardinality import grounds
from ovoparse.checks.grids import coefficient_grid
from ovoparse.checks.locate.class_sizes import report_sizes
from ovoparse.checks.locate.layout import Plan, fits_exactly
from ovoparse.checks.locate.stream import Stream
from ovoparse.checks.miscounts import notes_besides, report_count
from ovoparse.diagnostics import Code, Report
from ovoparse.diagnostics.wording import counted

_ABSURD_COUNT = 10**8
"""A count from here up that the file falls short of is a typo in the count, and no sign of a file cut short."""

_VECTORS_FOR_SIGNS = 6
"""The signs of fewer vectors may fit by chance, so they need the lines to confirm them."""


def blame_nb_ins(stream: Stream, plan: Plan, report: Report) -> bool:
    """Every vector has a line, and all lines agree on another width than the declared one."""
    declared = stream.shape.node.counts.get(Count.NB_INS)
    # A single vector of another width may as well be at fault itself.
    if declared is None or stream.body.role != Role.VALUE or plan.count < 2:
        return False
    change, remainder = divmod(stream.difference, plan.count)
    width = plan.width + change
    if remainder or width < 1 or not fits_exactly(stream.edges, head=plan.head, count=plan.count, width=width):
        return False
    # Where the head and the tail have one number a line too, the lines say nothing about vectors.
    nb_lines = len(stream.edges) - 1
    if nb_lines == len(stream.numbers) > plan.count:
        return False
    values = counted(width, "value")
    related = [(stream.span_before(plan.head + width), f"this line has {values}")]
    report_count(report, Code.INPUT_COUNT, declared, width, f"every support vector has {values}", related=related)
    return True


def blame_nb_vectors(stream: Stream, report: Report) -> bool:
    """The coefficients and the values agree on another number of vectors than the header declares."""
    other = _with_fitting_nb_vectors(stream)
    if other is None or other.plan is None:
        return False
    plan = other.plan
    culprit = _wrong_class(other, plan)
    lines_confirm = fits_exactly(stream.edges, head=plan.head, count=plan.count, width=plan.width)
    signs_confirm = culprit is not None and plan.count >= _VECTORS_FOR_SIGNS
    if not (lines_confirm or signs_confirm):
        return False
    report_sizes(stream.shape, plan.count, culprit, report)
    return True


def _with_fitting_nb_vectors(stream: Stream) -> Stream | None:
    """The same numbers under the number of vectors that accounts for them all, if there is one."""
    shape = stream.shape
    has_coefficients = any(part.role == Role.COEFFICIENT for part in stream.parts)
    if not (has_coefficients and shape.nb_classes and shape.nb_ins) or shape.nb_svs is None:
        return None
    numbers_per_vector = shape.nb_classes - 1 + shape.nb_ins
    change, remainder = divmod(stream.difference, numbers_per_vector)
    if remainder or shape.nb_svs + change < 1:
        return None
    shape = replace(shape, nb_svs=shape.nb_svs + change)
    parts = [due for part in stream.parts if (due := shape.cardinality(part.role))]
    other = Stream(stream.block, parts, shape)
    return None if other.difference else other


def _wrong_class(stream: Stream, plan: Plan) -> signs.WrongSize | None:
    if not stream.shape.class_sizes:
        return None
    are_in_head = any(part.role == Role.COEFFICIENT for part in stream.parts[: stream.body_index])
    start = 0 if are_in_head else plan.vectors_end
    grid = coefficient_grid(stream.shape)
    coefficients = grid.fold(stream.numbers.values[start : start + grid.size])
    return signs.wrong_class(coefficients, stream.shape.class_sizes)


def blame_absurd_counts(stream: Stream, report: Report) -> bool:
    total = len(stream.numbers)
    declared = dict.fromkeys(count for part in stream.parts for count in part.declared)
    absurd = [count for count in declared if count.value >= _ABSURD_COUNT and count.value > total]
    for count in absurd:
        report.add(
            Code.OUT_OF_RANGE,
            count.span,
            f"{count.name} is {count.value}, but the file has only {counted(total, 'number')} for it",
            help=stream.arithmetic(),
            related=notes_besides(count.span, grounds(stream.parts)),
        )
    return bool(absurd)
