"""Takes a model's classes and intercepts from among its rows, where a format has them there and not in a header.

What the rows and the header each said stays in the node's `row_classes`, for `checks/row_classes.py` to judge.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ovoparse.ast import Block, Column, Convention, Listing, ModelNode, Numbers, Role, Rows, Table, Value
from ovoparse.ast.arrays import Floats, Indices, Stretch, indices
from ovoparse.ast.nodes import RowClasses
from ovoparse.diagnostics.source import decode

_ABSENT = -1


class _OnePerRow(NamedTuple):
    """The number of one role in each row."""

    values: Floats
    """0 where a row has none."""
    column: Role
    """The column that has them: their own, or that of the numbers that stand side by side."""
    places: Indices
    """Their places in that column, or `_ABSENT`."""


def with_classes_of_rows(node: ModelNode, table: Table) -> ModelNode:
    """A class is named on each of its rows, or once above them."""
    if node.schema.has_weights:
        return _with_weight_rows(node, table)
    if table.has(Role.CLASS_NAME):
        classes = _named_on_rows(node, table)
    elif headed := _named_above_rows(node, table):
        classes = headed
    else:
        return node
    owners = classes.owners
    if owners is None or not classes.agree_with_header:
        # With two lists of classes and nothing to choose by, the checks that need one are held back.
        return replace(node, row_classes=classes, is_partial=True)
    if len(classes.names) == 2 and not classes.is_partial:
        classes = replace(classes, signs=_signs(node, table))
    return _with_lists(replace(node, row_classes=classes), table, classes, owners)


def _named_on_rows(node: ModelNode, table: Table) -> RowClasses:
    """A row without a name has that of the row before."""
    number_of: dict[bytes, int] = {}
    names: list[Value[str]] = []
    owners = []
    last_number = 0
    for rows in table.blocks:
        column = rows.columns.get(Role.CLASS_NAME) or Column(indices(), np.zeros(len(rows) + 1, np.int64))
        numbers = indices([number_of.setdefault(word, len(number_of)) for word in column.values])
        distinct, first_places = np.unique(numbers, return_index=True)
        for place in first_places[distinct >= len(names)].tolist():
            names.append(Value(decode(column.values[place]), rows.span(Role.CLASS_NAME, place)))
        # A row's end offset counts the names so far, so it picks the latest, or with none the last block's.
        latest = np.append(last_number, numbers)
        owners.append(latest[column.offsets[1:]])
        last_number = int(latest[-1])
    return RowClasses(
        names=tuple(names),
        declared_names=node.class_names,
        is_partial=_is_partial(node, table),
        declared_sizes=node.class_sizes,
        owners=np.concatenate(owners),
    )


def _named_above_rows(node: ModelNode, table: Table) -> RowClasses | None:
    """None unless the class names stand between the rows, with the first above them all."""
    if node.class_names is None or None in node.class_names.items or node.schema.can_state(Role.CLASS_SIZE):
        return None
    names = tuple(filter(None, node.class_names.items))
    name_starts = [name.span.start for name in names]
    row_starts = np.concatenate([indices(), *(rows.starts for rows in table.blocks)])
    if not len(row_starts) or not any(row_starts[0] < start < row_starts[-1] for start in name_starts):
        return None
    if name_starts[0] >= row_starts[0]:
        return None
    owners = np.searchsorted(name_starts, row_starts, "right") - 1
    return RowClasses(names=names, declared_names=None, is_partial=_is_partial(node, table), owners=owners)


def _is_partial(node: ModelNode, table: Table) -> bool:
    return node.is_partial or table.has_damaged_rows


def _signs(node: ModelNode, table: Table) -> Floats | None:
    """The sign of each vector's coefficient, in a model of two classes. None if they are not one a vector."""
    if block := node.blocks.get(Role.COEFFICIENT):
        coefficients = block.numbers.values
    else:
        coefficients = np.concatenate([_one_per_row(rows, Role.COEFFICIENT).values for rows in table.blocks])
    return np.sign(coefficients) if len(coefficients) == len(table) else None


def _with_lists(node: ModelNode, table: Table, classes: RowClasses, owners: Indices) -> ModelNode:
    """The node with the lists of names and sizes that a header would have."""
    names = classes.names
    counts = np.bincount(owners, minlength=len(names)).tolist()
    sizes = tuple(Value(count, name.span) for count, name in zip(counts, names, strict=True))
    is_grouped = bool((np.diff(owners) >= 0).all())
    conventions = dict(node.conventions)
    conventions.pop(Convention.TWO_CLASSES_REVERSED, None)

    # Of two classes the positive one is listed first, and that is the one whose coefficients are positive.
    if classes.signs is not None and classes.signs[owners == 0].sum() < classes.signs[owners == 1].sum():
        names, sizes = names[::-1], sizes[::-1]
        if is_grouped:
            conventions[Convention.TWO_CLASSES_REVERSED] = table.span
    node = replace(node, class_names=Listing(names, names[0].span), conventions=conventions)

    if len(names) > 2:
        return replace(node, class_sizes=node.class_sizes or Listing(sizes, names[0].span))
    if is_grouped:
        return replace(node, class_sizes=Listing(sizes, names[0].span))
    # The vectors of two classes may be mixed. Sizes cannot describe that, and the model does without them.
    schema = replace(node.schema, roles=node.schema.roles - {Role.CLASS_SIZE})
    return replace(node, class_sizes=None, schema=schema)


def _one_per_row(rows: Rows, role: Role) -> _OnePerRow:
    holder = role if role in rows.columns else Role.NUMBER
    parts: Sequence[str] = rows.parts or (Role.COEFFICIENT, Role.VALUE)
    is_joined = holder == Role.NUMBER
    if holder not in rows.columns or (is_joined and role not in parts):
        return _OnePerRow(np.zeros(len(rows)), holder, np.full(len(rows), _ABSENT))
    column = rows.columns[holder]
    # Among a row's values, whose count is not known yet, a single number can only be found at either end.
    if is_joined and parts[-1] == role:
        places = column.offsets[1:] - 1
    else:
        places = column.offsets[:-1]
    places = np.where(column.counts > 0, places, _ABSENT)
    return _OnePerRow(np.where(places == _ABSENT, 0.0, column.values[places]), holder, places)


def _with_weight_rows(node: ModelNode, table: Table) -> ModelNode:
    if table.has(Role.INTERCEPT):
        blocks, intercepts = zip(*map(_take_intercepts, table.blocks), strict=True)
        block = Block(Numbers.join(intercepts), table.span)
        node = replace(node, vectors=replace(table, blocks=blocks), blocks={**node.blocks, Role.INTERCEPT: block})
    if table.has(Role.CLASS_NAME):
        names = tuple(_name_of_row(rows, row) for rows in table.blocks for row in range(len(rows)))
        classes = RowClasses(
            names=tuple(filter(None, names)), declared_names=node.class_names, is_partial=_is_partial(node, table)
        )
        node = replace(node, class_names=Listing(names, table.span), row_classes=classes)
    # Two classes usually share one row. If each has its own, the higher score wins, as among more classes.
    has_row_for_each_of_two = node.class_names is not None and len(node.class_names.items) == len(table) == 2
    if has_row_for_each_of_two and Convention.WEIGHTS_FOR_BOTH_CLASSES not in node.conventions:
        return replace(node, conventions={**node.conventions, Convention.HIGHEST_SCORE_WINS: table.span})
    return node


def _name_of_row(rows: Rows, row: int) -> Value[str] | None:
    column = rows.columns.get(Role.CLASS_NAME)
    if column is None or column.offsets[row] == column.offsets[row + 1]:
        return None
    place = int(column.offsets[row])
    return Value(decode(column.values[place]), rows.span(Role.CLASS_NAME, place))


def _take_intercepts(rows: Rows) -> tuple[Rows, Numbers]:
    """The rows without their intercepts, and those as free numbers, which is where every other model has them."""
    found = _one_per_row(rows, Role.INTERCEPT)
    stretches = []
    for row, place in enumerate(found.places.tolist()):
        span = rows.row_span(row) if place == _ABSENT else rows.span(found.column, place)
        stretches.append(Stretch(row, span))
    intercepts = Numbers(found.values, stretches, unread=np.flatnonzero(rows.damaged))

    columns = {role: column for role, column in rows.columns.items() if role != Role.INTERCEPT}
    has_one = found.places != _ABSENT
    if found.column == Role.NUMBER and has_one.any():
        joined = columns[Role.NUMBER]
        taken_before = np.append(0, np.cumsum(has_one))
        columns[Role.NUMBER] = Column(np.delete(joined.values, found.places[has_one]), joined.offsets - taken_before)
    parts = tuple(part for part in rows.parts if part != Role.INTERCEPT)
    return replace(rows, columns=columns, parts=parts), intercepts
