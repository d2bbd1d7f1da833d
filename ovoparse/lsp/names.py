"""Says in words which of a model's numbers one is. Vectors and features count from 1, as in diagnostics."""

import re
from bisect import bisect_right

from ovoparse.ast.vocabulary import ROWS, Convention, RowKind
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.naming import class_label, class_of, place_in_file
from ovoparse.lowering.classes import positive_class
from ovoparse.model.pairs import opponent_in_row, pair_number

_SUPPORT_VECTOR = ROWS[RowKind.SUPPORT_VECTOR]
_QUOTED_PLAIN_NAME = re.compile(r'"([\w.+-]+)"')


def class_name(shape: Shape, number: int) -> str:
    """A plain name goes without quotes."""
    label = class_label(shape, number)
    plain = _QUOTED_PLAIN_NAME.fullmatch(label)
    return plain[1] if plain else label


def vector(shape: Shape, number: int, noun: str = _SUPPORT_VECTOR) -> str:
    title = f"{noun} {place_in_file(shape, number) + 1}"
    own = class_of(shape, number)
    if own is None:
        return title
    return f"{title} (class {class_name(shape, own)})"


def coefficient(shape: Shape, row: int, number: int, noun: str = _SUPPORT_VECTOR) -> str:
    """The coefficient in one row of vector `number`, by the class that it is against if that is known."""
    title = vector(shape, number, noun)
    own = class_of(shape, number)
    if own is not None:
        return f"dual coefficient of {title} against class {class_name(shape, opponent_in_row(own, row))}"
    has_several = row > 0 or (shape.nb_classes or 0) > 2
    if has_several:
        return f"dual coefficient {row + 1} of {title}"
    return f"dual coefficient of {title}"


def pair(shape: Shape, output: int) -> tuple[str, str] | None:
    """The class that a positive decision value favours, and the other. None if it is not between two classes."""
    nb_classes = shape.nb_classes or 0
    is_one_against_rest = shape.has_weights and shape.nb_outputs != 1
    if not _has_named_classes(shape) or nb_classes < 2 or is_one_against_rest:
        return None
    if nb_classes == 2:
        positive = positive_class(shape)
        return class_name(shape, positive), class_name(shape, 1 - positive)

    def first_pair_of(low: int) -> int:
        return pair_number(low, low + 1, nb_classes)

    # By bisection, since a faulty count of classes may be far too large to list its pairs.
    low = bisect_right(range(nb_classes - 1), output, key=first_pair_of) - 1
    high = low + 1 + output - first_pair_of(low)
    return class_name(shape, low), class_name(shape, high)


def output_classes(shape: Shape, output: int) -> str | None:
    """The classes that a decision value is about: `cat against dog`, or `class cat`."""
    if classes := pair(shape, output):
        return " against ".join(classes)
    if not shape.has_weights or not _has_named_classes(shape):
        return None
    # Of two classes with weights each, the positive one's come first.
    return f"class {class_name(shape, output ^ positive_class(shape))}"


def of_output(shape: Shape, noun: str, output: int) -> str:
    """A number that each decision value has one of."""
    classes = output_classes(shape, output)
    return f"{noun} of {classes}" if classes else noun


def intercept(shape: Shape, output: int) -> str:
    title = of_output(shape, "intercept", output)
    if Convention.INTERCEPT_SUBTRACTED in shape.node.conventions:
        return f"{title}, subtracted"
    return f"{title}, added"


def weight(shape: Shape, feature: int | None, output: int) -> str:
    """Without a `feature` it is the bias's."""
    title = "weight of the bias" if feature is None else f"weight of feature {feature}"
    # A faulty file may have more weights than the model has decision values.
    if output < (shape.nb_outputs or 0) and (classes := output_classes(shape, output)):
        return f"{title} for {classes}"
    return title


def _has_named_classes(shape: Shape) -> bool:
    return shape.is_classifier and bool(shape.node.class_names or shape.class_sizes)
