"""The one AST of all formats. It holds what a file says, right or wrong, with the span of everything."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from ovoparse.ast.arrays import Numbers, Rows
from ovoparse.ast.schema import NO_SCHEMA, Schema
from ovoparse.diagnostics import NOWHERE, Span

T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True)
class Value(Generic[T_co]):
    """One value. `name` is the file's word for it, such as `total_sv`."""

    value: T_co
    span: Span = NOWHERE
    name: str = ""


@dataclass(frozen=True)
class Listing(Generic[T_co]):
    """Class names or class sizes. An item that could not be read is None."""

    items: tuple[Value[T_co] | None, ...]
    span: Span = NOWHERE
    name: str = ""


@dataclass(frozen=True)
class Block:
    """All the free numbers of one role. `name` is the keyword that heads them, if there is one."""

    numbers: Numbers
    span: Span = NOWHERE
    name: str = ""


@dataclass(frozen=True)
class Repetition:
    """A `times{item, count}` whose count disagrees with the number of items `found`."""

    count: Value[int]
    item: str
    found: int


@dataclass(frozen=True)
class KernelNode:
    """`kind` and the keys of `parameters` are those of `model.kernels`. A gamma may be `auto` or `scale`.

    `defaults` stands in for parameters that the format has no way to state.
    """

    kind: str
    span: Span = NOWHERE
    name: str = ""
    parameters: Mapping[str, Value[Any]] = field(default_factory=dict)
    defaults: Mapping[str, Any] = field(default_factory=dict)
    parts: tuple["KernelNode", ...] = ()
    nb_parts: Value[int] | None = None
    ranges: tuple[Value[tuple[int, int]], ...] = ()
    is_partial: bool = False
    """Whether some of it could not be read, so that what seems missing may not be."""


@dataclass(frozen=True)
class Table:
    """Examples or support vectors, in blocks of rows. `widths` has the width declared for each block."""

    blocks: tuple[Rows, ...]
    noun: str
    span: Span = NOWHERE
    nb_rows: Value[int] | None = None
    nb_ins: Value[int] | None = None
    nb_labels: Value[int] | None = None
    widths: tuple[Value[int] | None, ...] = ()
    conventions: Mapping[str, Span] = field(default_factory=dict)
    intercept: Value[float] | None = None
    delimiter: str | None = None
    """What separates the fields of the first row, where the file chooses that."""
    feature_names: tuple[str, ...] = ()
    passed_over: tuple[Value[str], ...] = ()
    """What the file holds besides its rows, in words: "the title", "the column `id`"."""

    def __len__(self) -> int:
        return sum(map(len, self.blocks))

    def __bool__(self) -> bool:
        return True

    def has(self, role: str) -> bool:
        return any(role in rows.columns or role in rows.parts for rows in self.blocks)


@dataclass(frozen=True)
class ModelNode:
    """`counts` and `blocks` go by their names in the vocabulary.

    `spelling` has the format's word for each vocabulary name that its grammar uses, so it also says what the
    format can state. `span` is where the header ends.
    """

    span: Span = NOWHERE
    task: Value[str] | None = None
    kernel: KernelNode | None = None
    counts: Mapping[str, Value[int]] = field(default_factory=dict)
    bias: Value[float] | None = None
    class_names: Listing[str] | None = None
    class_sizes: Listing[int] | None = None
    blocks: Mapping[str, Block] = field(default_factory=dict)
    vectors: Table | None = None
    conventions: Mapping[str, Span] = field(default_factory=dict)
    spelling: Mapping[str, str] = field(default_factory=dict, repr=False)
    parameters: Mapping[str, Any] = field(default_factory=dict)
    is_partial: bool = False
    schema: Schema = field(default=NO_SCHEMA, repr=False)


@dataclass(frozen=True)
class RangesNode:
    bounds: Numbers
    target_bounds: Numbers
    table: Table


@dataclass(frozen=True)
class Document:
    """A file, or several that belong together. `settings` and `kernel` are mySVM's sections of those names."""

    format: str
    span: Span
    model: ModelNode | None = None
    data: tuple[Table, ...] = ()
    ranges: RangesNode | None = None
    settings: Mapping[str, Value[Any]] | None = None
    kernel: KernelNode | None = None
    repetitions: tuple[Repetition, ...] = ()
    sections: tuple[Value[str], ...] = ()
    """Where each of mySVM's sections starts."""
    spelling: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The format's words for the parameters of `kernel`."""
