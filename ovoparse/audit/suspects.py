"""Words the warning for each number that looks edited, and puts it at that number's place in the file."""

from typing import TYPE_CHECKING

from ovoparse.ast import Value
from ovoparse.ast.vocabulary import Convention, Role
from ovoparse.audit.coefficient import CoefficientEdit
from ovoparse.checks.naming import class_of, class_title, listed_size, pair_title, vector_title
from ovoparse.diagnostics import Code, Repair, Report, Severity, Span
from ovoparse.lowering.places import Places
from ovoparse.model import Model
from ovoparse.model.pairs import opponent_in_row, pair_number

if TYPE_CHECKING:
    # Only a deep audit pays for importing the search.
    from ovoparse.audit.vector import VectorEdit

_CLASSES_NAMED = 6


def report_class_sizes(places: Places, right_sizes: list[int], report: Report) -> None:
    shape = places.shape
    notes = []
    for number, right in enumerate(right_sizes):
        size = listed_size(shape, number)
        if size and size.value != right:
            notes.append((size.span, f"the signs give {class_title(shape, number)} {right:,}"))
    (span, label), *related = notes[:_CLASSES_NAMED]
    message = "the class sizes have the right sum, but the coefficients' signs divide the vectors otherwise"
    report.add(Code.SUSPECT_CLASS_SIZE, span, message, severity=Severity.WARNING, label=label, related=related)


def report_coefficient(places: Places, edit: CoefficientEdit, report: Report) -> None:
    shape = places.shape
    subject = f"the dual coefficient of {vector_title(shape, edit.vector)}"
    own = class_of(shape, edit.vector)
    sign = 1.0
    if own is not None and len(shape.class_sizes) > 2:
        opponent = opponent_in_row(own, edit.row)
        subject += f" against {class_title(shape, opponent)}"
        sign = places.written_sign(pair_number(min(own, opponent), max(own, opponent), len(shape.class_sizes)))
    right = f"{sign * edit.right:.12g}"
    _report_suspect(
        report,
        Code.SUSPECT_COEFFICIENT,
        places.coefficient_span(edit.row, edit.vector),
        subject=subject,
        help=f"the coefficients of a pair of classes sum to 0, and these sum to {sign * edit.surplus:.6g}; "
        f"with {right} here the model is sound",
        right=right,
    )


def report_intercept(model: Model, places: Places, pair: int, shift: float, report: Report) -> None:
    """`shift` is by how much the model's intercept is too high."""
    shape = places.shape
    as_written = places.written_sign(pair) * (float(model.intercepts[pair]) - shift)
    if Convention.INTERCEPT_SUBTRACTED in shape.node.conventions:
        as_written = -as_written
    # The margins give it only to the solver's tolerance.
    right = f"{round(as_written, 4):zg}"
    subject = "the intercept"
    if len(shape.class_sizes) > 2:
        subject += f" of {pair_title(shape, pair)}"
    _report_suspect(
        report,
        Code.SUSPECT_INTERCEPT,
        places.number_span(Role.INTERCEPT, pair) or shape.node.span,
        subject=subject,
        help=f"the support vectors all miss their margin by {shift:.3g}; with about {right} here they lie on it",
        right=right,
    )


def report_gamma(stated: Value[float | str], *, used: float, right: float, report: Report) -> None:
    _report_suspect(
        report,
        Code.SUSPECT_GAMMA,
        stated.span,
        subject=stated.name,
        help=f"the support vectors miss their margin with {used:g}, and lie on it with {right:g}",
        right=repr(right),
    )


def report_vector(places: Places, edit: "VectorEdit", report: Report) -> None:
    right = f"{edit.right:.4g}"
    _report_suspect(
        report,
        Code.SUSPECT_VECTOR,
        places.value_span(edit.vector, edit.column),
        subject=f"feature {edit.column + places.index_base} of {vector_title(places.shape, edit.vector)}",
        help=f"other support vectors miss their margin; with about {right} here they lie on it",
        right=right,
    )


def _report_suspect(report: Report, code: Code, span: Span, *, subject: str, help: str, right: str) -> None:
    # A value that a sparse row leaves out has the whole row for its span, and no word to replace.
    is_one_word = bool(span.text) and " " not in span.text
    repair = Repair(f"write {right}", span, right) if is_one_word else None
    report.add(code, span, f"{subject} looks edited", severity=Severity.WARNING, help=help, repair=repair)
