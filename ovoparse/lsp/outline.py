"""The parts of a file, in any format."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Literal

from ovoparse.ast import Table
from ovoparse.ast.vocabulary import NOUNS
from ovoparse.checks.cardinality import Shape
from ovoparse.diagnostics import Span
from ovoparse.diagnostics.wording import counted, quote
from ovoparse.lsp import names
from ovoparse.lsp.regions import Region, spans_of
from ovoparse.lsp.stated import Statement
from ovoparse.lsp.survey import Survey, holding

MOST_PAIRS = 300
"""With more intercepts than this they are not listed one by one."""

Kind = Literal["section", "value", "class", "numbers"]

_KEYWORD = re.compile(rb"[A-Za-z_# \t]{1,40}")


@dataclass(frozen=True)
class Part:
    """Its span holds those of its children."""

    name: str
    detail: str
    kind: Kind
    span: Span
    children: tuple["Part", ...] = ()


def outline(survey: Survey) -> list[Part]:
    if survey.document.sections:
        return list(_sections(survey))
    parts = [*_headers(survey.statements), *(_table(survey, table) for table in survey.tables if len(table))]
    if shape := survey.shape:
        parts += [_region(region, shape) for region in (*survey.regions, *survey.doubtful_regions)]
    return list(_in_order(parts))


def _in_order(parts: Iterable[Part]) -> tuple[Part, ...]:
    return tuple(sorted(parts, key=lambda part: part.span.start))


def _around(spans: Sequence[Span]) -> Span:
    """From the first span to the last, with the keyword that opens the first one's line."""
    source, start = spans[0].source, min(span.start for span in spans)
    line = source.line_start(start)
    return Span(source, line if _KEYWORD.fullmatch(source.data, line, start) else start, max(s.end for s in spans))


def _value(stated: Statement) -> Part:
    return Part(stated.name, quote(stated.span.text)[1:-1], "value", stated.span)


def _headers(statements: Sequence[Statement]) -> Iterator[Part]:
    groups: dict[str, list[Statement]] = {}
    for stated in statements:
        groups.setdefault(stated.group, []).append(stated)
    listed, sizes = groups.pop("classes", []), groups.pop("sizes", [])
    for name, group in groups.items():
        detail = group[0].meaning.removeprefix("the kernel: ") if group[0].name == "type" else ""
        yield Part(name, detail, "section", _around([stated.span for stated in group]), _in_order(map(_value, group)))
    if listed or sizes:
        details = {size.name: f"size {size.span.text}" for size in sizes if size.span.text != size.name}
        classes = tuple(Part(c.name, details.get(c.name, ""), "class", c.span) for c in listed or sizes)
        span = _around([stated.span for stated in (*listed, *sizes)])
        yield Part("classes", counted(len(classes), "class"), "section", span, classes)


def _by_class(shape: Shape) -> list[tuple[int, int, int]]:
    """Each class that has vectors: its number, its first vector, and the one after its last."""
    bounds = pairwise(accumulate(shape.class_sizes, initial=0))
    return [(number, start, stop) for number, (start, stop) in enumerate(bounds) if stop > start]


def _class(shape: Shape, number: int, start: int, stop: int, span: Span) -> Part:
    detail = f"support vectors {start + 1} to {stop}" if stop > start + 1 else f"support vector {stop}"
    return Part(f"class {names.class_name(shape, number)}", detail, "class", span)


def _region(region: Region, shape: Shape) -> Part:
    numbers, noun = region.numbers, NOUNS[region.role]
    (span,) = spans_of(numbers, [(0, len(numbers))])
    part = Part(f"{noun}s", counted(len(numbers), "number"), "numbers", span)
    if region.role == "value" and region.is_placed:
        width = shape.nb_ins or 1
        edges = [*range(0, len(numbers), width), len(numbers)] if region.lines is None else region.lines.tolist()
        classes = _by_class(holding(shape, len(edges) - 1))
        spans = spans_of(numbers, [(edges[start], edges[stop]) for _, start, stop in classes])
        children = tuple(_class(shape, *own, span) for own, span in zip(classes, spans, strict=True))
        return Part("support vectors", counted(len(edges) - 1, "vector"), "numbers", span, children)
    if region.role == "intercept" and region.is_placed and 1 < len(numbers) <= MOST_PAIRS:
        spans = spans_of(numbers, pairwise(range(len(numbers) + 1)))
        titles = (names.whose(shape, index, "").strip() or str(index + 1) for index in range(len(numbers)))
        children = tuple(Part(title, span.text, "value", span) for title, span in zip(titles, spans, strict=True))
        return replace(part, children=children)
    return part


def _table(survey: Survey, table: Table) -> Part:
    firsts = list(accumulate(map(len, table.blocks), initial=0))

    def line(row: int) -> Span:
        block = bisect_right(firsts, row) - 1
        return table.blocks[block].row_span(row - firsts[block])

    children: tuple[Part, ...] = ()
    if survey.shape and table is survey.vectors:
        shape = holding(survey.shape, len(table))
        children = tuple(_class(shape, *own, line(own[1]).to(line(own[2] - 1))) for own in _by_class(shape))
    return Part(f"{table.noun}s", counted(len(table), "row"), "numbers", line(0).to(line(len(table) - 1)), children)


def _sections(survey: Survey) -> Iterator[Part]:
    """Each section reaches to the next, and holds the values and rows that stand in it."""
    sections, source = survey.document.sections, survey.document.span.source
    starts = [section.span.start for section in sections]
    inside: list[list[Part]] = [[] for _ in sections]
    for part in _in_order([*map(_value, survey.statements), *(_table(survey, t) for t in survey.tables if len(t))]):
        inside[max(0, bisect_right(starts, part.span.start) - 1)].append(part)
    for section, after, children in zip(sections, [*starts[1:], len(source.data)], inside, strict=True):
        own = Span(source, section.span.start, max(section.span.end, source.text_end(after)))
        detail = next((part.detail for part in children if part.name == "type" or part.kind == "numbers"), "")
        yield Part(section.name, detail, "section", _around([own, *(part.span for part in children)]), tuple(children))
