"""A model's classes as its file lists them, and the names that messages give to classes and vectors.

A class's *number* is its place in the model, from 0. A format may list two classes the other way round.
"""

from bisect import bisect_right

from ovoparse.ast import Value
from ovoparse.checks.cardinality import Shape
from ovoparse.diagnostics.wording import quote
from ovoparse.model.pairs import class_edges, class_pairs


def is_listed_in_reverse(shape: Shape) -> bool:
    """Whether the file has two classes, and lists class 1 first."""
    return shape.listed_order == [1, 0]


def listed_name(shape: Shape, number: int) -> Value[str] | None:
    """A class's name in the file. None if it has none, or if names and sizes differ in number."""
    names = shape.node.class_names
    order = shape.listed_order
    if names is None or len(names.items) != len(order) or number >= len(order):
        return None
    return names.items[order[number]]


def listed_size(shape: Shape, number: int) -> Value[int] | None:
    """A class's number of support vectors in the file, if it could be read."""
    sizes = shape.node.class_sizes
    if sizes is None:
        return None
    return sizes.items[shape.listed_order[number]]


def class_of(shape: Shape, vector: int) -> int | None:
    """The number of a support vector's class. None if the class sizes do not reach that far."""
    class_ends = class_edges(shape.class_sizes)[1:]
    number = bisect_right(class_ends, vector)
    return number if number < len(class_ends) else None


def place_in_file(shape: Shape, vector: int) -> int:
    """Which of the file's vectors one of the model's is. They differ where machines were regrouped by class."""
    return int(shape.layout.sources[vector]) if shape.layout else vector


def class_label(shape: Shape, number: int) -> str:
    """A class's name in quotes, or else its number."""
    name = listed_name(shape, number)
    return quote(name.value) if name else str(number)


def class_title(shape: Shape, number: int) -> str:
    return f"class {class_label(shape, number)}"


def pair_title(shape: Shape, pair: int) -> str:
    """Of a model with three or more classes."""
    low, high = class_pairs(len(shape.class_sizes))
    return f"{class_title(shape, int(low[pair]))} against {class_title(shape, int(high[pair]))}"


def vector_title(shape: Shape, vector: int) -> str:
    """Such as `support vector 3 (class "cat")`. Vectors count from 1 in messages."""
    title = f"support vector {place_in_file(shape, vector) + 1}"
    number = class_of(shape, vector)
    if number is None:
        return title
    return f"{title} ({class_title(shape, number)})"
