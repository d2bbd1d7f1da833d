"""The one AST of all formats: its nodes, the arrays that hold their numbers, and the vocabulary."""

from ovoparse.ast.arrays import Column, Numbers, Rows
from ovoparse.ast.nodes import Block, Document, KernelNode, Listing, ModelNode, RangesNode, Repetition, Table, Value
from ovoparse.ast.parts import Declaration, Field, Heading, Marker, Row, Unsupported

__all__ = [
    "Block",
    "Column",
    "Declaration",
    "Document",
    "Field",
    "Heading",
    "KernelNode",
    "Listing",
    "Marker",
    "ModelNode",
    "Numbers",
    "RangesNode",
    "Repetition",
    "Row",
    "Rows",
    "Table",
    "Unsupported",
    "Value",
]
