"""The nodes that rules inside a grammar return, and from which `start` puts the Document together."""

from collections.abc import Sequence

from ovoparse.ast.arrays import Numbers, Rows
from ovoparse.ast.columns import ColumnNode
from ovoparse.ast.nodes import KernelNode, Machine, Repetition, Value
from ovoparse.ast.vocabulary import Convention, Role, RowKind
from ovoparse.diagnostics import Span
from ovoparse.light_dataclass import light_dataclass

Scalar = int | float | str


@light_dataclass
class Declaration:
    """What a file may state once. `key` is a count, a kernel's parameter, `task` or `bias`."""

    key: str
    value: Value[Scalar]


@light_dataclass
class Marker:
    """The parse went through a convention here, so that it holds."""

    convention: Convention
    span: Span


@light_dataclass
class Field:
    """One item of a list or a row, or a whole run of numbers. `value` is None if it could not be read."""

    role: Role
    span: Span
    value: Scalar | Numbers | None
    keyword: str = ""
    """The keyword that its rule opens with, if there is one."""


@light_dataclass
class Fallback:
    """The parse went through a `default` here. It holds unless the file states the rule `key`."""

    key: str
    value: Value[Scalar]


@light_dataclass
class Row:
    """A row that the parser read a token at a time. Those that it read in bulk come as `Rows`."""

    kind: RowKind
    span: Span
    fields: Sequence[Field]


@light_dataclass
class Heading:
    """The keyword that opens a list, with the `fields` under it. `item` is what the list is of."""

    item: Role | RowKind
    span: Span
    keyword: str
    fields: Sequence[Field]


@light_dataclass
class Unsupported:
    """The file is a `variant` of its format that cannot be read."""

    variant: str
    span: Span


Part = (
    Declaration
    | ColumnNode
    | KernelNode
    | Machine
    | Marker
    | Field
    | Fallback
    | Row
    | Rows
    | Heading
    | Repetition
    | Unsupported
)
