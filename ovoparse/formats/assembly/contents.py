"""Sorts the nodes of a file by what they are, and reports what it states twice."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from ovoparse.ast import KernelNode, Machine, Repetition, Rows, Value
from ovoparse.ast.parts import Declaration, Fallback, Field, Heading, Marker, Part, Row, Scalar
from ovoparse.ast.vocabulary import Convention, Key, RowKind
from ovoparse.diagnostics import Code, Span
from ovoparse.formats.context import Context
from ovoparse.light_dataclass import light_dataclass

Node = TypeVar("Node")


@light_dataclass
class Contents:
    """Of anything that may stand only once, this has the first."""

    declared: Mapping[str, Value[Scalar]]
    """The counts, the task, the bias and the kernel's parameters, wherever they stand."""
    kernel: KernelNode | None
    conventions: Mapping[Convention, Span]
    headings: Mapping[str, Heading]
    """By what their lists are of."""
    fields: Mapping[str, Sequence[Field]]
    """Those outside rows, by role, in the file's order."""
    runs: Sequence[Rows]
    """The rows that were read in bulk."""
    rows: Sequence[Row]
    """Those that were read a token at a time."""
    repetitions: tuple[Repetition, ...]
    machines: tuple[Machine, ...]
    defaults: Mapping[str, Sequence[Value[Scalar]]]
    """What the grammar gives for each rule, should the file leave it out."""

    def count(self, key: str) -> Value[int] | None:
        given = self.declared.get(key)
        return Value(int(given.value), given.span, given.name) if given else None


def contents_of(parts: Sequence[Part], context: Context) -> Contents:
    headings, listed_fields = _lists(_all_of(Heading, parts), context)
    free_fields = _all_of(Field, parts)
    return Contents(
        declared=_declared(parts, context),
        kernel=_kernel(_all_of(KernelNode, parts), context),
        conventions={marker.convention: marker.span for marker in _all_of(Marker, parts)},
        headings=headings,
        fields=_by_role([*free_fields, *listed_fields]),
        runs=_all_of(Rows, parts),
        rows=_all_of(Row, parts),
        repetitions=tuple(_all_of(Repetition, parts)),
        machines=tuple(_all_of(Machine, parts)),
        defaults=_defaults(_all_of(Fallback, parts)),
    )


def _all_of(kind: type[Node], parts: Sequence[Part]) -> list[Node]:
    return [part for part in parts if isinstance(part, kind)]


def _declared(parts: Sequence[Part], context: Context) -> dict[str, Value[Scalar]]:
    declarations: list[Declaration] = []
    for part in parts:
        if isinstance(part, Declaration):
            declarations.append(part)
        elif isinstance(part, KernelNode):
            declarations += [Declaration(name, value) for name, value in part.parameters.items()]
    declared: dict[str, Value[Scalar]] = {}
    for declaration in declarations:
        if first := declared.get(declaration.key):
            _report_twice(declaration.key, declaration.value.span, first.span, context)
        else:
            declared[declaration.key] = declaration.value
    return declared


def _defaults(fallbacks: Sequence[Fallback]) -> dict[str, list[Value[Scalar]]]:
    by_rule: dict[str, list[Value[Scalar]]] = {}
    for fallback in fallbacks:
        by_rule.setdefault(fallback.key, []).append(fallback.value)
    return by_rule


def _kernel(kernels: Sequence[KernelNode], context: Context) -> KernelNode | None:
    for extra in kernels[1:]:
        _report_twice(Key.KERNEL, extra.span, kernels[0].span, context)
    return kernels[0] if kernels else None


def _lists(headings: Sequence[Heading], context: Context) -> tuple[dict[str, Heading], list[Field]]:
    """The first heading of each list, and the fields under all but the headings that repeat one."""
    firsts: dict[str, Heading] = {}
    fields: list[Field] = []
    for heading in headings:
        first = firsts.setdefault(heading.item, heading)
        # A list without a keyword may come in pieces, and so may the support vectors: some under each class.
        may_repeat = not heading.keyword or heading.item == RowKind.SUPPORT_VECTOR
        if heading is first or may_repeat:
            fields += heading.fields
        else:
            _report_twice(heading.item, heading.span, first.span, context)
    return firsts, fields


def _by_role(fields: Iterable[Field]) -> dict[str, list[Field]]:
    by_role: dict[str, list[Field]] = {}
    for field in sorted(fields, key=lambda field: field.span.start):
        by_role.setdefault(field.role, []).append(field)
    return by_role


def _report_twice(name: str, span: Span, first: Span, context: Context) -> None:
    # A task or a kernel that has no keyword of its own is spelt "a task" or "a kernel".
    word = context.word_for(name).removeprefix("a ")
    context.report.add(
        Code.REPEATED_KEY, span, f"{word} is given twice", related=[(first, "first here")], help="delete one"
    )
