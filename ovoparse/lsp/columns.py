"""Declared columns and their cells, in words for a hover."""

from collections.abc import Iterator

import numpy as np

from ovoparse.ast import Convention, Role, Rows, Table
from ovoparse.ast.columns import ColumnHeader, ColumnNode
from ovoparse.ast.vocabulary import ColumnKind
from ovoparse.diagnostics import Span
from ovoparse.diagnostics.wording import counted, quote


def kind_in_words(column: ColumnNode) -> str:
    if column.kind == ColumnKind.NOMINAL:
        return f"nominal, with {counted(len(column.categories), 'value')}"
    return "numeric" if column.kind == ColumnKind.NUMERIC else "text"


def declarations(header: ColumnHeader) -> Iterator[tuple[Span, str]]:
    """Each name and each category in the header, with its meaning."""
    for number, column in enumerate(header.columns, 1):
        yield column.name.span, f"column {number} of {len(header.columns):,}: {kind_in_words(column)}"
        for place, category in enumerate(column.categories, 1):
            yield category.span, f"value {place} of {len(column.categories):,} of {quote(column.name.text)}"


def cell_at(table: Table, header: ColumnHeader, offset: int) -> tuple[Span, str] | None:
    """The cell at an offset, with its index if it has one, and its meaning."""
    nb_rows_before = 0
    for rows in table.blocks:
        found = rows.find(offset)
        if found and found[1] in (Role.CELL, Role.INDEX):
            row, _, place = found
            span, number = _cell(table, rows, row, place)
            column = header.columns[number]
            text = f"{quote(column.name.text)} of {table.noun} {nb_rows_before + row + 1}"
            if span.source.data[span.start : span.end].split()[-1] in header.missing_marks:
                text += ", which is missing"
            return span, f"{text} (column {number + 1}, {kind_in_words(column)})"
        nb_rows_before += len(rows)
    return None


def _cell(table: Table, rows: Rows, row: int, place: int) -> tuple[Span, int]:
    """Its span and its column, from 0. The checked rows have features in place of cells, so this reads the text."""
    edges = rows.places(int(rows.starts[row]))
    if Role.INDEX not in edges:
        return Span(rows.source, *edges[Role.CELL][place].tolist()), place
    index = Span(rows.source, *edges[Role.INDEX][place].tolist())
    both = np.append(edges[Role.INDEX][place], edges[Role.CELL][place])
    first_index = 0 if Convention.ZERO_BASED in table.conventions else 1
    return Span(rows.source, int(both.min()), int(both.max())), int(index.text) - first_index
