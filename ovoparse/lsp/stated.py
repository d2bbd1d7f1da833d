"""The single values that a file states, such as counts, kernel parameters and classes, each with its meaning."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import zip_longest

from ovoparse.ast import Document, KernelNode, Numbers, Table, Value
from ovoparse.ast.vocabulary import COUNTS, ROWS, Count, Key, RowKind, Task
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.naming import is_listed_in_reverse
from ovoparse.diagnostics import Span
from ovoparse.diagnostics.wording import quote

KERNEL_TYPE = "type"
"""The name of the statement that says which kernel a file has."""

_TASKS: dict[str, str] = {
    Task.CLASSIFICATION: "classification",
    Task.REGRESSION: "regression",
    Task.ONE_CLASS: "one-class",
}
_PARAMETERS = {"coef0": "constant term", "custom": "text"}
"""The kernel parameters whose keys explain nothing. Any other goes by the file's word for it."""
_BOUNDS = {
    "lower bound": "lower bound that features are scaled to",
    "upper bound": "upper bound that features are scaled to",
}
_TARGET_BOUNDS = {
    "lower bound": "lower bound that targets are scaled to",
    "upper bound": "upper bound that targets are scaled to",
    "least target": "least target",
    "greatest target": "greatest target",
}


class Group(StrEnum):
    """The part of the outline that a statement belongs to."""

    HEADER = auto()
    KERNEL = auto()
    CLASSES = auto()
    SIZES = auto()
    PARAMETERS = auto()
    BOUNDS = auto()
    TARGETS = auto()


@dataclass(frozen=True)
class Statement:
    group: Group
    name: str
    """The file's word for it."""
    span: Span
    meaning: str
    summary: str = ""
    """What the outline shows beside its group, if this statement is the group's first."""


def statements(document: Document, shape: Shape | None) -> Iterator[Statement]:
    kernel = document.kernel
    tables = list(document.data)
    if shape:
        yield from _header(document, shape)
        yield from _classes(shape)
        kernel = shape.node.kernel or kernel
        if shape.node.vectors is not None:
            tables.append(shape.node.vectors)
    if kernel:
        yield from _kernel(kernel)
    for table in tables:
        yield from _table(table)
    yield from _settings(document)
    if document.ranges:
        yield from _bounds(Group.BOUNDS, document.ranges.bounds, _BOUNDS)
        yield from _bounds(Group.TARGETS, document.ranges.target_bounds, _TARGET_BOUNDS)


def _header(document: Document, shape: Shape) -> Iterator[Statement]:
    node = shape.node
    # In a file of sections the task is one of the training parameters.
    if node.task and node.task.value in _TASKS and not document.sections:
        name = node.spelling.get(Key.TASK, "task")
        yield Statement(Group.HEADER, name, node.task.span, f"the task: {_TASKS[node.task.value]}")
    for count, given in node.counts.items():
        yield from _count(count, given)
    if node.bias:
        meaning = "the bias: none, as it is below 0"
        if shape.has_bias_row:
            meaning = "the bias: the value of an extra feature that every example gets"
        yield Statement(Group.HEADER, node.bias.name, node.bias.span, meaning)


def _count(count: Count, given: Value[int] | None) -> Iterator[Statement]:
    if given:
        yield Statement(Group.HEADER, given.name, given.span, f"{COUNTS[count]} ({given.name})")


def _classes(shape: Shape) -> Iterator[Statement]:
    node = shape.node
    names = node.class_names.items if node.class_names else ()
    sizes = node.class_sizes.items if node.class_sizes else ()
    is_reversed = is_listed_in_reverse(shape)
    for place, (name, size) in enumerate(zip_longest(names, sizes)):
        # A faulty file may list more than its two classes.
        number = 1 - place if is_reversed and place < 2 else place
        title = label = str(number)
        if name:
            title = str(name.value)
            label = quote(title)
            meaning = f"name of class {number}, counted from 0"
            if is_reversed:
                meaning += "; of two classes, class 1 is listed first"
            yield Statement(Group.CLASSES, title, name.span, meaning)
        if size:
            yield Statement(Group.SIZES, title, size.span, f"the number of support vectors of class {label}")


def _kernel(node: KernelNode) -> Iterator[Statement]:
    # Some formats give the kernel as a number, which makes no title.
    word = node.name if node.name.isidentifier() else node.kind
    title = f"the {word} kernel"
    yield Statement(Group.KERNEL, KERNEL_TYPE, node.span, f"the kernel: {node.kind}", summary=node.kind)
    for parameter, given in node.parameters.items():
        name = given.name or parameter
        yield Statement(Group.KERNEL, name, given.span, f"{_PARAMETERS.get(parameter, name)} of {title}")
    if count := node.nb_parts:
        yield Statement(Group.KERNEL, count.name, count.span, f"the number of parts of {title}")
    for number, features in enumerate(node.ranges, start=1):
        meaning = f"first and last feature of part {number} of {title}"
        yield Statement(Group.KERNEL, features.name, features.span, meaning)
    for part in node.parts:
        # A part that the kernel's own word implies has nothing more to point at.
        if part.span != node.span:
            yield from _kernel(part)


def _table(table: Table) -> Iterator[Statement]:
    yield from _count(Count.NB_EXAMPLES, table.nb_rows)
    # A model's vectors borrow their width from its header, which has said it already.
    if table.noun == ROWS[RowKind.EXAMPLE]:
        for width in dict.fromkeys((*table.widths, table.nb_ins)):
            yield from _count(Count.NB_INS, width)
    yield from _count(Count.NB_LABELS, table.nb_labels)
    if intercept := table.intercept:
        yield Statement(Group.HEADER, intercept.name, intercept.span, "intercept, added")


def _settings(document: Document) -> Iterator[Statement]:
    settings = document.settings or {}
    # One key may set two parameters.
    by_span = {given.span: given for given in settings.values()}
    for given in by_span.values():
        yield Statement(Group.PARAMETERS, given.name, given.span, f"training parameter {given.name}")


def _bounds(group: Group, numbers: Numbers, meanings: dict[str, str]) -> Iterator[Statement]:
    for position, (name, meaning) in enumerate(meanings.items()):
        if position < len(numbers):
            yield Statement(group, name, numbers.span(position), meaning)
