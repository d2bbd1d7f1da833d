"""The nodes that mySVM's rules return: its three kinds of section, and what stands in them."""

from collections.abc import Sequence

from ovoparse.ast import Rows, Value
from ovoparse.ast.parts import Scalar
from ovoparse.diagnostics import Span
from ovoparse.internal import internal


@internal
class Word:
    """A keyword. `meaning` is its rule's name without the prefix, the same for all of its spellings."""

    meaning: str
    span: Span
    text: str


@internal
class Setting:
    """One of the @parameters, by the name that `Model.parameters` has for it."""

    name: str
    value: Value[Scalar]


@internal
class ParameterSection:
    """`opening` is the section's first word, and is None if the file lacks it."""

    opening: Value[str] | None
    settings: Sequence[Setting]


@internal
class KernelKey:
    word: Word
    values: Sequence[Value[Scalar]]


@internal
class KernelSection:
    """One `@kernel` as it is written. Those that are parts of another follow it, side by side."""

    opening: Value[str] | None
    span: Span
    type: Word | None
    keys: Sequence[KernelKey]
    is_partial: bool


@internal
class Header:
    """A key of an example set, which holds for the rows after it. `value` is None if it could not be read."""

    name: str
    value: Value[Scalar] | None


@internal
class ExampleSet:
    span: Span
    lines: Sequence[Header | Rows]


Section = ParameterSection | KernelSection | ExampleSet
