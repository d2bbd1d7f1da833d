"""Names for a model's parts, in messages."""

from bisect import bisect_right
from itertools import accumulate

from ovoparse.ast.vocabulary import Convention
from ovoparse.checks.cardinality import Shape
from ovoparse.diagnostics.wording import quote


def listed_order(shape: Shape) -> list[int]:
    """For each class by its number, its place in the file's list."""
    count = len(shape.class_sizes) or len(shape.node.class_names.items if shape.node.class_names else ())
    return [1, 0] if count == 2 and Convention.TWO_CLASSES_REVERSED in shape.node.conventions else list(range(count))


def positive_class(shape: Shape) -> int:
    """Of two classes, the number of the one that a value above 0 favours."""
    node = shape.node
    if shape.nb_classes != 2:
        return 0
    is_classifier = node.task is not None and node.task.value == "classification"
    # Where each class has its own score, the value is the first listed one's less the other's.
    has_two_scores = Convention.HIGHEST_SCORE_WINS in node.conventions and shape.has_weights
    favours_second = is_classifier and Convention.POSITIVE_FAVOURS_SECOND in node.conventions and not has_two_scores
    is_reversed = listed_order(shape) == [1, 0]
    return int(is_reversed != favours_second)


def class_title(shape: Shape, number: int) -> str:
    names, order = shape.node.class_names.items if shape.node.class_names else (), listed_order(shape)
    name = names[order[number]] if number < len(order) == len(names) else None
    return f"class {quote(name.value) if name else number}"


def class_of(shape: Shape, vector: int) -> int | None:
    number = bisect_right(list(accumulate(shape.class_sizes)), vector)
    return number if number < len(shape.class_sizes) else None


def vector_title(shape: Shape, vector: int) -> str:
    """Vectors count from 1 in messages."""
    number = class_of(shape, vector)
    return f"support vector {vector + 1}" + ("" if number is None else f" ({class_title(shape, number)})")
