"""Takes a model's classes and intercepts from among its rows, where a format has them there and not in a header."""

from dataclasses import replace

import numpy as np

from ovoparse.ast import Block, Column, Listing, ModelNode, Numbers, Rows, Table, Value
from ovoparse.ast.arrays import Floats, Indices, Stretch, indices
from ovoparse.ast.vocabulary import Convention
from ovoparse.diagnostics import Code, Report, Span
from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import listed, quote
from ovoparse.syntax.grammar.ebnf import JOINED


def with_classes_of_rows(node: ModelNode, table: Table, report: Report) -> ModelNode:
    """A class is named on each of its rows, or once above them."""
    if "weight_vector" in node.spelling:
        return _with_weight_rows(node, table, report)
    starts = np.concatenate([indices(), *(rows.starts for rows in table.blocks)])
    if table.has("class_name"):
        names, owners = _named_on_rows(table)
        if not _agrees_with_header(node, names, report, in_order=len(names) > 2):
            return replace(node, is_partial=True)
        if node.class_sizes:
            _check_sizes(node.class_sizes, np.bincount(owners).tolist(), report)
    elif (names := _headings(node, starts)) and "class_size" not in node.spelling:
        owners = np.maximum(np.searchsorted([name.span.start for name in names], starts, "right") - 1, 0)
    else:
        return node
    is_grouped = not len(falls := np.flatnonzero(np.diff(owners) < 0) + 1)
    if not is_grouped and len(names) > 2:
        name, source = names[owners[falls[0]]], table.span.source
        report.add(
            Code.CLASS_REPEATED,
            Span(source, int(starts[falls[0]]), int(starts[falls[0]])).whole_line,
            f"class {quote(name.value)} comes again here, but the support vectors of a class must stand together",
            related=[(name.span, "first here")],
        )
    sizes = [Value(int(n), name.span) for n, name in zip(np.bincount(owners, minlength=len(names)), names, strict=True)]
    conventions = {name: span for name, span in node.conventions.items() if name != Convention.TWO_CLASSES_REVERSED}
    if len(names) == 2 and _second_is_positive(node, table, owners, report):
        names, sizes = names[::-1], sizes[::-1]
        conventions |= {Convention.TWO_CLASSES_REVERSED: table.span} if is_grouped else {}
    counted = Listing(tuple(sizes), names[0].span) if is_grouped or len(names) > 2 else None
    return replace(
        node,
        class_names=Listing(tuple(names), names[0].span),
        class_sizes=node.class_sizes if node.class_sizes and len(names) > 2 else counted,
        conventions=conventions,
        spelling={name: word for name, word in node.spelling.items() if name != "class_size" or counted},
    )


def _headings(node: ModelNode, starts: Indices) -> list[Value[str]]:
    """The class names, if they stand between the rows."""
    items = node.class_names.items if node.class_names else ()
    names = [name for name in items if name]
    is_between = len(starts) and len(names) == len(items) and any(starts[0] < n.span.start < starts[-1] for n in names)
    return names if is_between and names[0].span.start < starts[0] else []


def _named_on_rows(table: Table) -> tuple[list[Value[str]], Indices]:
    """The classes as they first occur, and each row's. A row without a name has that of the row before."""
    numbers: dict[bytes, int] = {}
    names: list[Value[str]] = []
    owners, last = [], 0
    for rows in table.blocks:
        column = rows.columns.get("class_name") or Column(indices(), np.zeros(len(rows) + 1, np.int64))
        own = indices([last, *(numbers.setdefault(word, len(numbers)) for word in column.values)])
        seen, firsts = np.unique(own[1:], return_index=True)
        for first in firsts[seen >= len(names)].tolist():
            names.append(Value(decode(column.values[first]), rows.span("class_name", first)))
        owners.append(own[column.offsets[1:]])
        last = int(own[-1])
    return names, np.concatenate(owners)


def _agrees_with_header(node: ModelNode, names: list[Value[str]], report: Report, in_order: bool) -> bool:
    """A disagreement is reported, unless an earlier error may be its cause."""
    if (header := node.class_names) is None or None in header.items:
        return True
    declared, found = [name.value for name in header.items if name], [name.value for name in names]
    are_same = sorted(declared) == sorted(found)
    if declared == found or (are_same and not in_order):
        return True
    if not report.errors:
        stranger = next((name for name in names if name.value not in declared), names[0])
        message = f"the rows have the classes {listed([quote(name) for name in found[:10]], 'and')}"
        but = "them in another order" if are_same else "other ones"
        related = [(header.span, "they are listed here")]
        report.add(Code.CLASS_COUNT, stranger.span, f"{message}, but the list has {but}", related=related)
    return False


def _check_sizes(declared: Listing[int], found: list[int], report: Report) -> None:
    """A wrong sum is left to the checker."""
    sizes = [size.value for size in declared.items if size]
    if sum(sizes) == sum(found) and sizes != found and (len(found) > 2 or sizes != found[::-1]) and not report.errors:
        message = f"by the names on the rows, the classes have {listed(list(map(str, found)), 'and')} support vectors"
        report.add(Code.SUPPORT_VECTOR_COUNT, declared.span, message)


def _second_is_positive(node: ModelNode, table: Table, owners: Indices, report: Report) -> bool:
    """Of two classes, a positive decision value favours the one whose coefficients are positive."""
    if block := node.blocks.get("coefficient"):
        signs = np.sign(block.numbers.values)
    else:
        signs = np.sign(np.concatenate([_one_a_row(rows, "coefficient")[0] for rows in table.blocks]))
    if len(signs) != len(owners) or report.errors:
        return False
    first, second = (signs[owners == number] for number in (0, 1))
    if first.any() and second.any() and ((signs >= 0).all() or (signs <= 0).all()):
        message = "the dual coefficients of both classes have the same sign, but each must be alpha times ±1"
        report.add(Code.UNSIGNED_COEFFICIENTS, table.span, message)
    return bool(first.sum() < second.sum())


def _one_a_row(rows: Rows, role: str) -> tuple[Floats, str, Indices]:
    """Each row's number of a role, or 0; the column that has them; and their places in it, or −1."""
    holder = role if role in rows.columns else JOINED
    parts = rows.parts or ("coefficient", "value")
    if holder not in rows.columns or (holder == JOINED and role not in parts):
        return np.zeros(len(rows)), holder, np.full(len(rows), -1)
    column = rows.columns[holder]
    is_last = holder == JOINED and parts[-1] == role
    places = np.where(column.counts > 0, column.offsets[1:] - 1 if is_last else column.offsets[:-1], -1)
    return np.where(places < 0, 0.0, column.values[places]), holder, places


def _with_weight_rows(node: ModelNode, table: Table, report: Report) -> ModelNode:
    if table.has("intercept"):
        blocks, pieces = zip(*map(_without_intercepts, table.blocks), strict=True)
        block = Block(Numbers.join(pieces), table.span)
        node = replace(node, vectors=replace(table, blocks=blocks), blocks={**node.blocks, "intercept": block})
    if table.has("class_name"):
        names = [_own_name(rows, row, report) for rows in table.blocks for row in range(len(rows))]
        _agrees_with_header(node, [name for name in names if name], report, in_order=False)
        node = replace(node, class_names=Listing(tuple(names), table.span))
    has_both = len(table) == 2 == len(node.class_names.items if node.class_names else ())
    if has_both and Convention.WEIGHTS_FOR_BOTH_CLASSES not in node.conventions:
        return replace(node, conventions={**node.conventions, Convention.HIGHEST_SCORE_WINS: table.span})
    return node


def _own_name(rows: Rows, row: int, report: Report) -> Value[str] | None:
    column = rows.columns.get("class_name")
    if column and (place := int(column.offsets[row])) < column.offsets[row + 1]:
        return Value(decode(column.values[place]), rows.span("class_name", place))
    if not rows.damaged[row]:
        report.add(Code.MISSING_KEY, rows.row_span(row), "this row names no class, but other rows do")
    return None


def _without_intercepts(rows: Rows) -> tuple[Rows, Numbers]:
    values, holder, places = _one_a_row(rows, "intercept")
    spans = [rows.row_span(row) if place < 0 else rows.span(holder, place) for row, place in enumerate(places.tolist())]
    numbers = Numbers(values, [Stretch(row, span) for row, span in enumerate(spans)], np.flatnonzero(rows.damaged))
    columns = {role: column for role, column in rows.columns.items() if role != "intercept"}
    if holder == JOINED and (places >= 0).any():
        offsets = columns[JOINED].offsets - np.append(0, np.cumsum(places >= 0))
        columns[JOINED] = Column(np.delete(columns[JOINED].values, places[places >= 0]), offsets)
    return replace(rows, columns=columns, parts=tuple(part for part in rows.parts if part != "intercept")), numbers
