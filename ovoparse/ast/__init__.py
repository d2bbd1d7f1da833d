"""The one AST of all formats: its nodes, the arrays that hold their numbers, and the vocabulary."""

from ovoparse.ast.arrays import Column, Numbers, Rows
from ovoparse.ast.nodes import (
    Block,
    Document,
    KernelNode,
    Listing,
    Machine,
    ModelNode,
    RangesNode,
    Repetition,
    Table,
    Value,
)
from ovoparse.ast.parts import Declaration, Field, Heading, Marker, Row, Unsupported
from ovoparse.ast.schema import Schema
from ovoparse.ast.vocabulary import Convention, Count, Key, Role, RowKind, Task

__all__ = [
    "Block",
    "Column",
    "Convention",
    "Count",
    "Declaration",
    "Document",
    "Field",
    "Heading",
    "KernelNode",
    "Key",
    "Listing",
    "Machine",
    "Marker",
    "ModelNode",
    "Numbers",
    "RangesNode",
    "Repetition",
    "Role",
    "Row",
    "RowKind",
    "Rows",
    "Schema",
    "Table",
    "Task",
    "Unsupported",
    "Value",
]
