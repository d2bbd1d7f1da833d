"""The nodes of a Document. They hold what a file says, right or wrong, with the span of everything."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from ovoparse.ast.arrays import Floats, Indices, Numbers, Rows
from ovoparse.ast.columns import ColumnHeader
from ovoparse.ast.schema import NO_SCHEMA, Schema
from ovoparse.ast.vocabulary import Convention, Count, Role, Task
from ovoparse.diagnostics import NOWHERE, Span
from ovoparse.light_dataclass import light_dataclass

T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True)
class Value(Generic[T_co]):
    """One value, with its place."""

    value: T_co
    span: Span = NOWHERE
    name: str = ""
    """The file's word for it, such as `total_sv`."""


@dataclass(frozen=True)
class Listing(Generic[T_co]):
    """Class names or class sizes."""

    items: tuple[Value[T_co] | None, ...]
    """In the file's order. One that could not be read is None."""
    span: Span = NOWHERE
    """The whole list if a keyword opens it, and otherwise its first item."""
    name: str = ""
    """The keyword that opens the list, if there is one."""


@dataclass(frozen=True)
class Block:
    """All the free numbers of one role: those that stand outside rows."""

    numbers: Numbers
    span: Span = NOWHERE
    """The keyword that heads them, or else the first of them."""
    name: str = ""
    """That keyword, if there is one."""


@dataclass(frozen=True)
class Repetition:
    """A `times{item, count}` of the grammar, whose count disagrees with the items that follow."""

    count: Value[int]
    item: str
    """The name of the rule that is repeated."""
    found: int
    """How many items there are."""


@dataclass(frozen=True)
class KernelNode:
    """A kernel, which may be made of others."""

    kind: str
    """The `kind` of a class in `ovoparse.model.kernels`. Any other is a user's kernel."""
    span: Span = NOWHERE
    name: str = ""
    """The file's word for the kind, such as `radial`."""
    parameters: Mapping[str, Value[Any]] = field(default_factory=dict)
    """Those that the file states, by their names in the kernel's class. A gamma may be `auto` or `scale`."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """What stands in for the parameters that the format may leave out."""
    parts: tuple["KernelNode", ...] = ()
    """The kernels that this one wraps, adds up or multiplies."""
    nb_parts: Value[int] | None = None
    """How many parts the file declares."""
    ranges: tuple[Value[tuple[int, int]], ...] = ()
    """For each part, the first and the last feature that it works on, counted from 1."""
    is_partial: bool = False
    """Whether some of it could not be read, so that what seems missing may not be."""


@dataclass(frozen=True)
class Table:
    """Examples, support vectors, weight vectors or feature ranges."""

    blocks: tuple[Rows, ...]
    """The rows, in the file's order."""
    noun: str
    """What messages call a row, such as "example"."""
    span: Span = NOWHERE
    """The keyword above the rows, or else the first row."""
    nb_rows: Value[int] | None = None
    """The declared number of rows."""
    nb_ins: Value[int] | None = None
    """The declared number of features."""
    nb_labels: Value[int] | None = None
    """The declared number of labels, where a row has a list of them."""
    widths: tuple[Value[int] | None, ...] = ()
    """The number of features that is declared for each block, where a file may change it midway."""
    conventions: Mapping[Convention, Span] = field(default_factory=dict)
    """Those that hold, each with the place that says so."""
    intercept: Value[float] | None = None
    """The intercept, where a format states it in the header of its examples."""
    delimiter: str | None = None
    """What separates the fields of the first row, where the file chooses that."""
    feature_names: tuple[str, ...] = ()
    """The names of the columns of features, if a header gives them."""
    passed_over: tuple[Value[str], ...] = ()
    """What the file holds besides its rows, in words: "the title", "the column `id`"."""
    header: ColumnHeader | None = None
    """The declared columns, where the rows are of cells."""

    def __len__(self) -> int:
        return sum(map(len, self.blocks))

    def __bool__(self) -> bool:
        # `if table` asks whether there is one. Without this, a table of no rows would be false.
        return True

    def has(self, role: Role) -> bool:
        """Whether any row has a field of this role."""
        return any(role in rows.columns or role in rows.parts for rows in self.blocks)

    @property
    def has_damaged_rows(self) -> bool:
        return any(rows.damaged.any() for rows in self.blocks)


@light_dataclass
class RowClasses:
    """What a model's rows say about its classes, beside what its header says. The checker compares the two."""

    names: tuple[Value[str], ...]
    """For support vectors, each class where it is first named. For weight vectors, each row's own."""
    declared_names: Listing[str] | None
    """The header's list of classes, if it has one too."""
    is_partial: bool
    """Whether some of the file could not be read, which may be why the two differ."""
    declared_sizes: Listing[int] | None = None
    owners: Indices | None = None
    """For each support vector, the place of its class in `names`. None for weight vectors."""
    signs: Floats | None = None
    """With two classes, the sign of each support vector's coefficient, if all are known."""

    @property
    def agree_with_header(self) -> bool:
        """True also where there is no whole list to compare with."""
        header = self.declared_names
        if header is None or None in header.items:
            return True
        declared = [name.value for name in header.items if name]
        found = [name.value for name in self.names]
        # The order of three classes or more says which pair each coefficient and intercept belongs to.
        order_matters = self.owners is not None and len(found) > 2
        if order_matters:
            return declared == found
        return sorted(declared) == sorted(found)


@dataclass(frozen=True)
class Machine:
    """A block that is one decision function. Rows that stand inside its span are among the model's `vectors`."""

    span: Span
    counts: tuple[Value[int], ...] = ()
    """How many terms it declares. A format may say that once for the coefficients and once for the vectors."""
    class_names: tuple[Value[str] | None, ...] = ()
    """The two classes that it decides between, if it names them. One that could not be read is None."""
    blocks: Mapping[Role, Block] = field(default_factory=dict)
    """Its intercept, its coefficients and the numbers of its vectors."""
    vector_ids: tuple[Value[str] | None, ...] = ()
    """The ids of its vectors. One that could not be read is None."""


@dataclass(frozen=True)
class ModelNode:
    """A model. It has support vectors or weights, either as rows in `vectors` or as free numbers in `blocks`."""

    span: Span = NOWHERE
    """Where the header ends, which is where a missing key is reported."""
    task: Value[Task] | None = None
    """None if the format has a choice of tasks and the file makes none."""
    kernel: KernelNode | None = None
    """None for a linear model whose format names no kernel, or if the file fails to choose one."""
    counts: Mapping[Count, Value[int]] = field(default_factory=dict)
    """The counts that the file declares."""
    bias: Value[float] | None = None
    """The value of a constant last feature, whose weight is the intercept. Below 0, there is no such feature."""
    class_names: Listing[str] | None = None
    class_sizes: Listing[int] | None = None
    """How many support vectors each class has, in the order of `class_names`."""
    blocks: Mapping[Role, Block] = field(default_factory=dict)
    """The free numbers, by role."""
    vectors: Table | None = None
    """The rows of support vectors or weight vectors. None if they are free numbers."""
    conventions: Mapping[Convention, Span] = field(default_factory=dict)
    """Those that hold, each with the place that says so."""
    spelling: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The format's word for each name of the vocabulary. It is for messages only."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """The settings of the training, which become `Model.parameters`."""
    is_partial: bool = False
    """Whether some of it could not be read, so that what seems missing may not be. The cause is an error already."""
    schema: Schema = field(default=NO_SCHEMA, repr=False)
    """What the format can state. If it is left out, the checker goes by what the node holds."""
    row_classes: RowClasses | None = field(default=None, repr=False)
    """Where the classes are named on the rows or between them: what `class_names` was worked out from."""
    machines: tuple[Machine, ...] | None = None
    """The decision functions, in a format that gives each a block. They then hold the coefficients and intercepts."""


@dataclass(frozen=True)
class RangesNode:
    """The range file of `svm-scale`."""

    bounds: Numbers
    """The lower and the upper bound that features are scaled to."""
    target_bounds: Numbers
    """The same two for the targets, then the least and the greatest target. Empty if targets are not scaled."""
    table: Table
    """A row for each feature: its index, and its least and greatest value."""


@dataclass(frozen=True)
class Document:
    """A file, or several that belong together."""

    format: str
    """The name of its format."""
    span: Span
    """The start of the file."""
    model: ModelNode | None = None
    data: tuple[Table, ...] = ()
    """The sets of examples."""
    ranges: RangesNode | None = None
    settings: Mapping[str, Value[Any]] | None = None
    """The settings for training, by name, as in mySVM's `@parameters`."""
    kernel: KernelNode | None = None
    """A kernel that is stated apart from any model, as in mySVM's `@kernel`."""
    repetitions: tuple[Repetition, ...] = ()
    """The `times{item, count}` whose counts are wrong."""
    sections: tuple[Value[str], ...] = ()
    """The name and the start of each section, in a format that has them."""
    spelling: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The format's words for the parameters of `kernel`, for messages."""
