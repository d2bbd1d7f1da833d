"""The AST as an indented tree, with long arrays cut short. It is what `ovoparse info --ast` prints."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast import Block, Document, Listing, Numbers, Rows, Value
from ovoparse.ast.columns import cell_span, is_cell
from ovoparse.diagnostics import Span
from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import counted, printable

_ITEMS_SHOWN = 6
_INDENT = "  "
_FIELDS_LEFT_OUT = ("span", "schema", "spelling", "row_classes", "widths", "noun", "sections")
"""A span is shown on its node's own line. The others serve the checker, and add nothing to what the file says."""


def ast_text(document: Document) -> str:
    return "".join(printable(line) + "\n" for line in _lines("document", document))


def _lines(name: str, node: object) -> Iterator[str]:
    match node:
        case Rows():
            yield from _rows_lines(node)
        case tuple() if name != "value":
            for item in node:
                yield from _lines(name, item)
        case Mapping() if name == "conventions":
            yield f"{name}: {', '.join(node)}"
        case Mapping():
            yield name
            yield from _indented(node.items())
        case Value() | Listing() | Block() | Numbers():
            yield _one_line(name, node)
        case _ if is_dataclass(node):
            yield name + _place(getattr(node, "span", None))
            shown = [field.name for field in fields(node) if field.name not in _FIELDS_LEFT_OUT]
            yield from _indented((key, getattr(node, key)) for key in shown)
        case _:
            yield f"{name}: {node}"


def _indented(children: Iterable[tuple[str, object]]) -> Iterator[str]:
    for name, child in children:
        # Not `not child`: a number that is 0 is worth showing.
        is_unset = child is None or child is False or child in ({}, "")
        if not is_unset:
            yield from (_INDENT + line for line in _lines(name, child))


def _one_line(name: str, node: Value[object] | Listing[object] | Block | Numbers) -> str:
    match node:
        case Value():
            return f"{name}: {node.value}{_place(node.span)}"
        case Listing():
            items = [item.value if item else "?" for item in node.items]
            return f"{name}: {_first_few(items)}{_place(node.span)}"
        case Block():
            title = " + ".join(node.numbers.parts) or name
            amount = counted(len(node.numbers), "number")
            return f"{title}: {amount} {_first_few(node.numbers.values)}{_place(node.span)}"
        case Numbers():
            return f"{name}: {_first_few(node.values)}"


def _rows_lines(rows: Rows) -> Iterator[str]:
    first_row = rows.row_span(0) if len(rows) else None
    yield f"{rows.name}: {counted(len(rows), 'row')}{_place(first_row)}"
    for role, column in rows.columns.items():
        items = column.values[: _ITEMS_SHOWN + 1].tolist()
        if is_cell(role):
            items = [cell_span(rows.source, cell).text for cell in items]
        yield f"{_INDENT}{role}: {len(column.values):,} {_first_few(items)}"


def _place(span: Span | None) -> str:
    if span is None or not span.source.data:
        return ""
    return f"  @{span!r}"


def _first_few(values: Sequence[object] | NDArray[np.generic]) -> str:
    shown = [decode(value) if isinstance(value, bytes) else str(value) for value in values[:_ITEMS_SHOWN]]
    if len(values) > _ITEMS_SHOWN:
        shown.append("…")
    return f"[{', '.join(shown)}]"
