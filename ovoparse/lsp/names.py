"""Says in words which of a model's numbers one is. Vectors count from 1, as in diagnostics."""

import re
from bisect import bisect_right

from ovoparse.ast.vocabulary import Convention
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.naming import class_of, class_title, positive_class
from ovoparse.model.decision import pair_number


def class_name(shape: Shape, number: int) -> str:
    """A plain name goes without quotes."""
    return re.sub(r'^"([\w.+-]+)"$', r"\1", class_title(shape, number).removeprefix("class "))


def vector(shape: Shape, number: int, noun: str = "support vector") -> str:
    own = class_of(shape, number)
    return f"{noun} {number + 1}" + ("" if own is None else f" (class {class_name(shape, own)})")


def coefficient(shape: Shape, row: int, number: int, noun: str = "support vector") -> str:
    """A vector has one coefficient for each class but its own, in the order of the classes."""
    if (own := class_of(shape, number)) is not None:
        return (
            f"dual coefficient of {vector(shape, number, noun)} against class {class_name(shape, row + (row >= own))}"
        )
    which = f" {row + 1}" if row or (shape.nb_classes or 0) > 2 else ""
    return f"dual coefficient{which} of {vector(shape, number, noun)}"


def _names_classes(shape: Shape) -> bool:
    task = shape.node.task
    return bool(task and task.value == "classification" and (shape.node.class_names or shape.class_sizes))


def pair(shape: Shape, output: int) -> tuple[str, str] | None:
    """The class that a positive decision value favours, and the other. None if it is not between two classes."""
    count = shape.nb_classes or 0
    if not _names_classes(shape) or count < 2 or (shape.has_weights and shape.nb_outputs != 1):
        return None
    if count == 2:
        first = positive_class(shape)
        return class_name(shape, first), class_name(shape, 1 - first)
    low = bisect_right(range(count - 1), output, key=lambda low: pair_number(low, low + 1, count)) - 1
    return class_name(shape, low), class_name(shape, low + 1 + output - pair_number(low, low + 1, count))


def whose(shape: Shape, output: int, word: str) -> str:
    """The classes of a decision value, after a blank and `word`. Empty for a model without classes."""
    if classes := pair(shape, output):
        return f" {word} {classes[0]} against {classes[1]}"
    if not shape.has_weights or not _names_classes(shape):
        return ""
    # Of two classes with weights each, the positive one's come first.
    return f" {word} class {class_name(shape, output ^ positive_class(shape))}"


def intercept(shape: Shape, output: int) -> str:
    is_subtracted = Convention.INTERCEPT_SUBTRACTED in shape.node.conventions
    return f"intercept{whose(shape, output, 'of')}, {'subtracted' if is_subtracted else 'added'}"


def weight(shape: Shape, feature: int | None, output: int) -> str:
    """Without a `feature` it is the bias's."""
    what = "the bias" if feature is None else f"feature {feature}"
    return f"weight of {what}" + (whose(shape, output, "for") if output < (shape.nb_outputs or 0) else "")
