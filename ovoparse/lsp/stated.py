"""The single values that a file states, such as counts, kernel parameters and classes, each with its meaning."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from ovoparse.ast import Document, KernelNode, RangesNode, Table, Value
from ovoparse.ast.vocabulary import COUNTS
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.naming import listed_order
from ovoparse.diagnostics import Span
from ovoparse.diagnostics.wording import quote

_TASKS = {"classification": "classification", "regression": "regression", "one_class": "one-class"}
_PARAMETERS = {"coef0": "constant term", "custom": "text"}
_BOUNDS = ("lower bound that features are scaled to", "upper bound that features are scaled to")
_TARGET_BOUNDS = (
    "lower bound that targets are scaled to",
    "upper bound that targets are scaled to",
    "least target",
    "greatest target",
)


@dataclass(frozen=True)
class Statement:
    """`name` is the file's word for it. `group` is the part of the outline that it belongs to."""

    group: str
    name: str
    span: Span
    meaning: str


def statements(document: Document, shape: Shape | None) -> Iterator[Statement]:
    if shape:
        yield from _header(document, shape)
        yield from _classes(shape)
    if kernel := (shape.node.kernel if shape else None) or document.kernel:
        yield from _kernel(kernel)
    for table in (*document.data, shape.node.vectors if shape else None):
        if table is not None:
            yield from _table(table)
    # One key may set two parameters.
    for given in {given.span: given for given in (document.settings or {}).values()}.values():
        yield Statement("parameters", given.name, given.span, f"training parameter {given.name}")
    if document.ranges:
        yield from _bounds(document.ranges)


def _said(group: str, given: Value[Any] | None, meaning: str) -> Iterator[Statement]:
    if given:
        yield Statement(group, given.name, given.span, meaning)


def _count(given: Value[int] | None, name: str) -> Iterator[Statement]:
    return _said("header", given, f"{COUNTS[name]} ({given.name})" if given else "")


def _header(document: Document, shape: Shape) -> Iterator[Statement]:
    node = shape.node
    # In a file of sections the task is one of the parameters.
    if node.task and node.task.value in _TASKS and not document.sections:
        name = node.spelling.get("task", "task")
        yield Statement("header", name, node.task.span, f"the task: {_TASKS[node.task.value]}")
    for name, count in node.counts.items():
        yield from _count(count, name)
    bias = "the value of an extra feature that every example gets" if shape.has_bias_row else "none, as it is below 0"
    yield from _said("header", node.bias, f"the bias: {bias}")


def _classes(shape: Shape) -> Iterator[Statement]:
    names, sizes = (listing.items if listing else () for listing in (shape.node.class_names, shape.node.class_sizes))
    is_reversed = listed_order(shape) == [1, 0]
    for place, (name, size) in enumerate(zip_longest(names, sizes)):
        number = 1 - place if is_reversed and place < 2 else place
        title = str(name.value if name else number)
        if name:
            order = "; of two classes, class 1 is listed first" * is_reversed
            yield Statement("classes", title, name.span, f"name of class {number}, counted from 0{order}")
        if size:
            whose = quote(title) if name else title
            yield Statement("sizes", title, size.span, f"the number of support vectors of class {whose}")


def _kernel(node: KernelNode) -> Iterator[Statement]:
    title = f"the {node.name if node.name.isidentifier() else node.kind} kernel"
    yield Statement("kernel", "type", node.span, f"the kernel: {node.kind}")
    for name, given in node.parameters.items():
        meaning = f"{_PARAMETERS.get(name, given.name or name)} of {title}"
        yield Statement("kernel", given.name or name, given.span, meaning)
    yield from _said("kernel", node.nb_parts, f"the number of parts of {title}")
    for number, given in enumerate(node.ranges, 1):
        yield from _said("kernel", given, f"first and last feature of part {number} of {title}")
    for part in node.parts:
        if part.span != node.span:
            yield from _kernel(part)


def _table(table: Table) -> Iterator[Statement]:
    yield from _count(table.nb_rows, "nb_examples")
    # A model's vectors borrow their width from its header, which has said it already.
    if table.noun == "example":
        for width in dict.fromkeys((*table.widths, table.nb_ins)):
            yield from _count(width, "nb_ins")
    yield from _count(table.nb_labels, "nb_labels")
    yield from _said("header", table.intercept, "intercept, added")


def _bounds(node: RangesNode) -> Iterator[Statement]:
    for group, numbers, meanings in (("bounds", node.bounds, _BOUNDS), ("targets", node.target_bounds, _TARGET_BOUNDS)):
        for index, meaning in enumerate(meanings[: len(numbers)]):
            yield Statement(group, meaning.partition(" that")[0], numbers.span(index), meaning)
