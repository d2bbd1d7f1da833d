"""The AST as an indented tree, with long arrays cut short."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from ovoparse.ast import Block, Document, Listing, Rows, Value
from ovoparse.diagnostics import Span
from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import counted, printable

_SHOWN = 6
_LEFT_OUT = ("span", "schema", "spelling", "widths", "noun", "sections")


def ast_text(document: Document) -> str:
    return "".join(printable(line) + "\n" for line in _lines("document", document))


def _at(span: Span) -> str:
    return f"  @{span!r}" if span.source.data else ""


def _some(values: Any) -> str:
    shown = [decode(value) if isinstance(value, bytes) else str(value) for value in list(values[:_SHOWN])]
    return "[" + ", ".join(shown + ["…"] * (len(values) > _SHOWN)) + "]"


def _lines(name: str, node: Any) -> Iterator[str]:
    children: list[tuple[str, Any]] = []
    match node:
        case Value():
            yield f"{name}: {node.value}{_at(node.span)}"
        case Listing():
            yield f"{name}: {_some([item.value if item else '?' for item in node.items])}{_at(node.span)}"
        case Block():
            title = " + ".join(node.numbers.parts) or name
            yield f"{title}: {counted(len(node.numbers), 'number')} {_some(node.numbers.values)}{_at(node.span)}"
        case Rows():
            yield f"{node.name}: {counted(len(node), 'row')}{_at(node.row_span(0)) if len(node) else ''}"
            for role, column in node.columns.items():
                yield f"  {role}: {len(column.values):,} {_some(column.values)}"
        case Mapping() if name == "conventions":
            yield f"{name}: {', '.join(node)}"
        case Mapping():
            yield name
            children = list(node.items())
        case tuple() if name != "value":
            for item in node:
                yield from _lines(name, item)
        case _ if is_dataclass(node) and hasattr(node, "values"):
            yield f"{name}: {_some(node.values)}"
        case _ if is_dataclass(node):
            yield name + (_at(node.span) if hasattr(node, "span") else "")
            children = [(part.name, getattr(node, part.name)) for part in fields(node) if part.name not in _LEFT_OUT]
        case _:
            yield f"{name}: {node}"
    for key, child in children:
        if child is not None and child is not False and child != {} and child != "":
            yield from ("  " + line for line in _lines(key, child))
