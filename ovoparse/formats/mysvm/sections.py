"""The nodes that mySVM's rules return: its three kinds of section, and what stands in them."""

from collections.abc import Sequence
from enum import StrEnum, auto

from ovoparse.ast import Rows, Value
from ovoparse.ast.parts import Scalar
from ovoparse.diagnostics import Span
from ovoparse.formats.mysvm.rows import RowKey
from ovoparse.light_dataclass import light_dataclass


class SectionKind(StrEnum):
    """Each is its marker without the `@`."""

    PARAMETERS = auto()
    KERNEL = auto()
    EXAMPLES = auto()


class SetKey(StrEnum):
    """What an example set may state besides a `RowKey`. Each is the name of its rule."""

    DIMENSION = auto()
    NB_EXAMPLES = auto()
    INTERCEPT = auto()


@light_dataclass
class Word:
    """A keyword. `meaning` is its rule's name without the prefix, the same for all of its spellings."""

    meaning: str
    span: Span
    text: str


@light_dataclass
class Setting:
    """One of the @parameters, by the name that `Model.parameters` has for it."""

    name: str
    value: Value[Scalar]


@light_dataclass
class ParameterSection:
    """`opening` is the section's first word, and is None if the file lacks it."""

    opening: Value[str] | None
    settings: Sequence[Setting]


@light_dataclass
class KernelKey:
    """`gamma 0.5`, `range 1 3`"""

    word: Word
    values: Sequence[Value[Scalar]]


@light_dataclass
class KernelSection:
    """One `@kernel` as it is written. Those that are parts of another follow it, side by side."""

    opening: Value[str] | None
    span: Span
    type: Word | None
    keys: Sequence[KernelKey]
    is_partial: bool


@light_dataclass
class Header:
    """A key of an example set, which holds for the rows after it. `value` is None if it could not be read."""

    key: SetKey | RowKey
    value: Value[Scalar] | None


@light_dataclass
class ExampleSet:
    """Runs of rows and the keys between them, in the file's order."""

    span: Span
    lines: Sequence[Header | Rows]

    @property
    def opening(self) -> Value[str]:
        """A set needs no marker, so it opens with its first line, whatever that is."""
        return Value(SectionKind.EXAMPLES, self.span, "@examples")


Section = ParameterSection | KernelSection | ExampleSet
