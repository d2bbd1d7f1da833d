"""The parts of a file, in any format, for an editor's outline."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import accumulate
from typing import NamedTuple

from ovoparse.ast import Table
from ovoparse.ast.columns import ColumnNode
from ovoparse.ast.vocabulary import NOUNS, Role
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.grids import value_grid
from ovoparse.diagnostics import Span
from ovoparse.diagnostics.wording import counted, quote
from ovoparse.lsp import columns, names
from ovoparse.lsp.machines import machine_title
from ovoparse.lsp.number_spans import spans_of
from ovoparse.lsp.regions import Region
from ovoparse.lsp.stated import KERNEL_TYPE, Group, Statement
from ovoparse.lsp.survey import Survey, holding
from ovoparse.model.pairs import class_slices

MOST_PAIRS = 300
"""With more intercepts than this they are not listed one by one."""

_KEYWORD = re.compile(rb"[A-Za-z_# \t]{1,40}")


class PartKind(StrEnum):
    """Chooses a part's icon."""

    SECTION = auto()
    VALUE = auto()
    CLASS = auto()
    NUMBERS = auto()


@dataclass(frozen=True)
class Part:
    """An entry of the outline. Its span holds those of its children."""

    name: str
    detail: str
    kind: PartKind
    span: Span
    children: tuple["Part", ...] = ()


def outline(survey: Survey) -> list[Part]:
    if survey.document.sections:
        return list(_sections(survey))
    parts = [*_headers(survey.statements), *_columns(survey), *_tables(survey)]
    if shape := survey.shape:
        parts += [_region(region, shape) for region in (*survey.regions, *survey.doubtful_regions)]
        parts += _machines(shape)
    return list(_in_order(parts))


def _in_order(parts: Iterable[Part]) -> tuple[Part, ...]:
    return tuple(sorted(parts, key=lambda part: part.span.start))


def _around(spans: Sequence[Span]) -> Span:
    """From the first span to the last, with the keyword that opens the first one's line."""
    source = spans[0].source
    start = min(span.start for span in spans)
    end = max(span.end for span in spans)
    line_start = source.line_start(start)
    if _KEYWORD.fullmatch(source.data, line_start, start):
        start = line_start
    return Span(source, start, end)


# ---- Single values


def _value(statement: Statement) -> Part:
    # As a message would show it, shortened and escaped, but without the quotation marks.
    shown = quote(statement.span.text)[1:-1]
    return Part(statement.name, shown, PartKind.VALUE, statement.span)


def _headers(statements: Sequence[Statement]) -> Iterator[Part]:
    groups: dict[Group, list[Statement]] = defaultdict(list)
    for statement in statements:
        groups[statement.group].append(statement)
    class_names = groups.pop(Group.CLASSES, [])
    class_sizes = groups.pop(Group.SIZES, [])
    for group, members in groups.items():
        span = _around([statement.span for statement in members])
        values = _in_order(map(_value, members))
        yield Part(str(group), members[0].summary, PartKind.SECTION, span, values)
    if class_names or class_sizes:
        yield _classes(class_names, class_sizes)


def _columns(survey: Survey) -> Iterator[Part]:
    for table in survey.tables:
        if table.header and (declared := table.header.columns):
            parts = tuple(map(_column, declared))
            span = _around([part.span for part in parts])
            yield Part("columns", counted(len(parts), "column"), PartKind.SECTION, span, parts)


def _column(column: ColumnNode) -> Part:
    # An editor refuses an entry without a name.
    name = quote(column.name.text)[1:-1].strip() or "unnamed"
    return Part(name, columns.kind_in_words(column), PartKind.VALUE, column.name.span)


def _classes(class_names: list[Statement], class_sizes: list[Statement]) -> Part:
    """One entry for each class, at its name, or at its size in a file without names."""
    details = {size.name: f"size {size.span.text}" for size in class_sizes if size.span.text != size.name}
    classes = tuple(
        Part(listed.name, details.get(listed.name, ""), PartKind.CLASS, listed.span)
        for listed in class_names or class_sizes
    )
    span = _around([statement.span for statement in (*class_names, *class_sizes)])
    return Part("classes", counted(len(classes), "class"), PartKind.SECTION, span, classes)


# ---- Vectors, rows and other numbers


class _ClassVectors(NamedTuple):
    number: int
    start: int
    stop: int


def _vectors_by_class(shape: Shape, nb_vectors: int) -> list[_ClassVectors]:
    """Each class that has vectors."""
    slices = class_slices(holding(shape, nb_vectors=nb_vectors).class_sizes)
    return [_ClassVectors(number, own.start, own.stop) for number, own in enumerate(slices) if own.stop > own.start]


def _class_vectors(shape: Shape, own: _ClassVectors, span: Span) -> Part:
    if own.stop - own.start == 1:
        detail = f"support vector {own.stop}"
    else:
        detail = f"support vectors {own.start + 1} to {own.stop}"
    return Part(f"class {names.class_name(shape, own.number)}", detail, PartKind.CLASS, span)


def _region(region: Region, shape: Shape) -> Part:
    count = len(region.numbers)
    (span,) = spans_of(region.numbers, [(0, count)])
    if region.role == Role.VALUE and region.is_placed:
        return _free_vectors(region, shape, span)
    children: tuple[Part, ...] = ()
    if region.role == Role.INTERCEPT and region.is_placed and 1 < count <= MOST_PAIRS:
        children = tuple(_intercepts(region, shape))
    return Part(f"{NOUNS[region.role]}s", counted(count, "number"), PartKind.NUMBERS, span, children)


def _free_vectors(region: Region, shape: Shape, span: Span) -> Part:
    count = len(region.numbers)
    if region.lines is None:
        edges = [*range(0, count, value_grid(shape).run_length or 1), count]
    else:
        edges = region.lines.tolist()
    nb_vectors = len(edges) - 1
    classes = _vectors_by_class(shape, nb_vectors)
    spans = spans_of(region.numbers, [(edges[own.start], edges[own.stop]) for own in classes])
    children = tuple(_class_vectors(shape, own, own_span) for own, own_span in zip(classes, spans, strict=True))
    return Part("support vectors", counted(nb_vectors, "vector"), PartKind.NUMBERS, span, children)


def _intercepts(region: Region, shape: Shape) -> Iterator[Part]:
    each_number = [(output, output + 1) for output in range(len(region.numbers))]
    for output, span in enumerate(spans_of(region.numbers, each_number)):
        title = names.output_classes(shape, output) or str(output + 1)
        yield Part(title, span.text, PartKind.VALUE, span)


def _machines(shape: Shape) -> list[Part]:
    machines = shape.node.machines
    if not machines:
        return []
    children = []
    for number, machine in enumerate(machines if len(machines) <= MOST_PAIRS else ()):
        detail = counted(machine.counts[0].value, "term") if machine.counts else ""
        children.append(Part(machine_title(shape, number), detail, PartKind.SECTION, machine.span))
    span = machines[0].span.to(machines[-1].span)
    return [Part("decision functions", counted(len(machines), "function"), PartKind.SECTION, span, tuple(children))]


def _tables(survey: Survey) -> list[Part]:
    return [_table(survey, table) for table in survey.tables if len(table)]


def _table(survey: Survey, table: Table) -> Part:
    first_rows = list(accumulate(map(len, table.blocks), initial=0))

    def line_of(row: int) -> Span:
        block = bisect_right(first_rows, row) - 1
        return table.blocks[block].row_span(row - first_rows[block])

    def lines(start: int, stop: int) -> Span:
        return line_of(start).to(line_of(stop - 1))

    children: tuple[Part, ...] = ()
    if (shape := survey.shape) and table is survey.vectors:
        classes = _vectors_by_class(shape, len(table))
        children = tuple(_class_vectors(shape, own, lines(own.start, own.stop)) for own in classes)
    return Part(f"{table.noun}s", counted(len(table), "row"), PartKind.NUMBERS, lines(0, len(table)), children)


# ---- Files of sections


def _sections(survey: Survey) -> Iterator[Part]:
    """Each section reaches to the next, and holds the values and rows that stand in it."""
    sections = survey.document.sections
    source = survey.document.span.source
    starts = [section.span.start for section in sections]
    contents: list[list[Part]] = [[] for _ in sections]
    for part in _in_order([*map(_value, survey.statements), *_tables(survey)]):
        # What stands before the first heading goes with the first section.
        owner = max(0, bisect_right(starts, part.span.start) - 1)
        contents[owner].append(part)

    next_starts = [*starts[1:], len(source.data)]
    for section, next_start, children in zip(sections, next_starts, contents, strict=True):
        end = max(section.span.end, source.text_end(next_start))
        span = _around([Span(source, section.span.start, end), *(part.span for part in children)])
        yield Part(section.name, _summary(children), PartKind.SECTION, span, tuple(children))


def _summary(children: Sequence[Part]) -> str:
    """The kernel's type or the number of rows, whichever a section has."""
    for part in children:
        if part.name == KERNEL_TYPE or part.kind == PartKind.NUMBERS:
            return part.detail
    return ""
