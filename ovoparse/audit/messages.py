"""Words what the audits find, and puts it at its place in the file."""

import numpy as np

from ovoparse.ast import Value
from ovoparse.ast.vocabulary import Convention
from ovoparse.audit.coefficient import Edit
from ovoparse.audit.margin_law import Breach, Missed
from ovoparse.audit.margins import Members
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.naming import class_of, class_title, listed_order, vector_title
from ovoparse.diagnostics import Code, Repair, Report, Span
from ovoparse.diagnostics.wording import counted, listed
from ovoparse.light_dataclass import light_dataclass
from ovoparse.lowering.places import coefficient_span, intercept_span, value_span
from ovoparse.model import Model
from ovoparse.model.decision import pair_count
from ovoparse.model.matrix import Floats, Integers

_PAIRS_NAMED = 3
_CLASSES_NAMED = 6
_WRECKED_FROM = 1.0
"""A miss as wide as the margin itself takes a vector from its margin to the boundary."""
_MISSES = {
    Breach.BEYOND: "vectors lie up to {:.3g} beyond their margin",
    Breach.ADRIFT: "no vector reaches its margin, and the nearest fall short by up to {:.3g}",
    Breach.OFF_CENTRE: "the boundary is up to {:.3g} off the middle between the outermost vectors",
}


@light_dataclass
class Misfit:
    """The breaches of each law that no one number explains."""

    wrong_signs: Members
    surplus: Floats
    missed: Missed | None


def misfit(model: Model, shape: Shape, found: Misfit, report: Report) -> None:
    """One warning for all the laws, in words that grow with the damage."""
    breaches = _breaches(found)
    pairs = np.unique(np.concatenate([own for own, _ in breaches.values()]))
    verb = "fails" if len(breaches) == 1 else "fail"
    laws = "law" if len(breaches) == 1 else "laws"
    message = f"the model does not fit its own support vectors: the {laws} of {listed(list(breaches), 'and')} {verb}"
    if len(model.intercepts) > 1:
        message += f" in {len(pairs):,} of {counted(len(model.intercepts), 'pair')} of classes"
    if len(breaches) == 3 or (found.missed and found.missed.worst >= _WRECKED_FROM):
        message += "; do not trust its predictions"

    # The pairs are named once where all the laws fail in the same ones.
    if all(len(own) == len(pairs) for own, _ in breaches.values()):
        details = [f"{law}: {detail}" for law, (_, detail) in breaches.items()]
        details[-1] += _in_pairs(shape, pairs)
    else:
        details = [f"{law}: {detail}{_in_pairs(shape, own)}" for law, (own, detail) in breaches.items()]
    if len(found.wrong_signs):
        span = coefficient_span(shape, int(found.wrong_signs.row[0]), int(found.wrong_signs.vector[0]))
        label = "the first with the wrong sign"
    elif found.surplus.any():
        span = coefficient_span(shape, 0, 0)
        label = "the coefficients start here"
    else:
        span = _kernel_span(shape)
        label = ""
        details.append("the kernel, the vectors or the intercepts are not those that go with the coefficients")
    report.add(Code.MODEL_MISFIT, span, message, severity="warning", label=label, help="; ".join(details))


def _breaches(found: Misfit) -> dict[str, tuple[Integers, str]]:
    """For each law that fails, its pairs and a measure of the damage."""
    breaches = {}
    if len(found.wrong_signs):
        detail = f"the wrong class is favoured by {counted(len(found.wrong_signs), 'coefficient')}"
        breaches["signs"] = np.unique(found.wrong_signs.pair), detail
    if found.surplus.any():
        worst = found.surplus[abs(found.surplus).argmax()]
        qualifier = "as much as " if np.count_nonzero(found.surplus) > 1 else ""
        breaches["balance"] = np.flatnonzero(found.surplus), f"coefficients sum to {qualifier}{worst:.6g} and not to 0"
    if missed := found.missed:
        breaches["margins"] = missed.pairs, _MISSES[missed.breach].format(missed.worst)
    return breaches


def _in_pairs(shape: Shape, pairs: Integers) -> str:
    if len(shape.class_sizes) < 3:
        return ""
    if len(pairs) == pair_count(len(shape.class_sizes)):
        return " (every pair)"
    titles = [_pair_title(shape, int(pair)) for pair in pairs[:_PAIRS_NAMED]]
    if len(pairs) > _PAIRS_NAMED:
        titles.append(counted(len(pairs) - _PAIRS_NAMED, "more pair"))
    return f" ({listed(titles, 'and')})"


def _pair_title(shape: Shape, pair: int) -> str:
    low, high = np.triu_indices(len(shape.class_sizes), 1)
    return f"{class_title(shape, int(low[pair]))} against {class_title(shape, int(high[pair]))}"


def _kernel_span(shape: Shape) -> Span:
    return shape.node.kernel.span if shape.node.kernel else shape.node.span


def overflow(shape: Shape, report: Report) -> None:
    message = "the kernel overflows on the model's own support vectors"
    report.add(Code.KERNEL_OVERFLOW, _kernel_span(shape), message, severity="warning")


def class_sizes(shape: Shape, right: list[int], report: Report) -> None:
    listing = shape.node.class_sizes
    assert listing is not None
    notes = []
    for number, place in enumerate(listed_order(shape)):
        size = listing.items[place]
        if size and size.value != right[number]:
            notes.append((size.span, f"the signs give {class_title(shape, number)} {right[number]:,}"))
    (span, label), *related = notes[:_CLASSES_NAMED]
    message = "the class sizes have the right sum, but the coefficients' signs divide the vectors otherwise"
    report.add(Code.SUSPECT_CLASS_SIZE, span, message, severity="warning", label=label, related=related)


def coefficient(shape: Shape, edit: Edit, report: Report) -> None:
    title = vector_title(shape, edit.vector)
    own = class_of(shape, edit.vector)
    if own is not None and len(shape.class_sizes) > 2:
        title += f" against {class_title(shape, edit.row + (edit.row >= own))}"
    right = f"{edit.right:.12g}"
    _suspect(
        report,
        Code.SUSPECT_COEFFICIENT,
        coefficient_span(shape, edit.row, edit.vector),
        subject=f"the dual coefficient of {title}",
        help=f"the coefficients of a pair of classes sum to 0, and these sum to {edit.surplus:.6g}; "
        f"with {right} here the model is sound",
        right=right,
    )


def intercept(model: Model, shape: Shape, pair: int, shift: float, report: Report) -> None:
    value = float(model.intercepts[pair]) - shift
    if Convention.INTERCEPT_SUBTRACTED in shape.node.conventions:
        value = -value
    right = f"{round(value, 4):zg}"
    of_pair = f" of {_pair_title(shape, pair)}" if len(shape.class_sizes) > 2 else ""
    _suspect(
        report,
        Code.SUSPECT_INTERCEPT,
        intercept_span(shape, pair),
        subject=f"the intercept{of_pair}",
        help=f"the support vectors all miss their margin by {shift:.3g}; with about {right} here they lie on it",
        right=right,
    )


def gamma(stated: Value[float | str], used: float, right: float, report: Report) -> None:
    help = f"the support vectors miss their margin with {used:g}, and lie on it with {right:g}"
    _suspect(report, Code.SUSPECT_GAMMA, stated.span, subject=stated.name, help=help, right=repr(right))


def vector(model: Model, shape: Shape, edit: tuple[int, int, float], report: Report) -> None:
    number, column, right = edit
    _suspect(
        report,
        Code.SUSPECT_VECTOR,
        value_span(shape, number, column, model.index_base),
        subject=f"feature {column + model.index_base} of {vector_title(shape, number)}",
        help=f"other support vectors miss their margin; with about {right:.4g} here they lie on it",
        right=f"{right:.4g}",
    )


def _suspect(report: Report, code: str, span: Span, *, subject: str, help: str, right: str) -> None:
    # A value that a sparse row leaves out has the whole row for its span, and no word to replace.
    is_one_word = bool(span.text) and " " not in span.text
    repair = Repair(f"write {right}", span, right) if is_one_word else None
    report.add(code, span, f"{subject} looks edited", severity="warning", help=help, repair=repair)
