"""Joins the rows of a file to a Table, whether they were read in bulk or a token at a time."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from ovoparse.ast import Column, Numbers, Rows, Table
from ovoparse.ast.arrays import Indices, Places, Stretch
from ovoparse.ast.parts import Field, Row
from ovoparse.ast.vocabulary import ROWS, Role, RowKind
from ovoparse.diagnostics.source import decode, encode
from ovoparse.formats.assembly.contents import Contents
from ovoparse.formats.assembly.lists import names_have_quotes, unquoted
from ovoparse.formats.context import Context
from ovoparse.formats.rules import ROLES
from ovoparse.syntax.bulk.builders import RowsBuilder


def table_of(kind: RowKind, contents: Contents, context: Context) -> Table:
    blocks = [_without_ignored(rows) for rows in _blocks(kind, contents, context)]
    if heading := contents.headings.get(kind):
        span = heading.span
    else:
        span = next((rows.row_span(0) for rows in blocks if len(rows)), context.start)
    if names_have_quotes(context):
        blocks = [_with_unquoted_names(rows) for rows in blocks]
    return Table(tuple(blocks), ROWS[kind], span, conventions=contents.conventions)


def _blocks(kind: RowKind, contents: Contents, context: Context) -> list[Rows]:
    """Each run is a block, and so are the single rows between two runs. They come in the file's order."""
    runs = [rows for rows in contents.runs if rows.name == kind]
    run_starts = sorted(_first_offset(rows) for rows in runs if len(rows))
    singles = (row for row in contents.rows if row.kind == kind)
    groups = groupby(singles, key=lambda row: bisect_left(run_starts, row.span.start))
    gathered = [_as_arrays(kind, list(rows), context) for _, rows in groups]
    return sorted([*runs, *gathered], key=_first_offset)


def _first_offset(rows: Rows) -> int:
    return int(rows.starts[0]) if len(rows) else 0


def _as_arrays(kind: RowKind, rows: Sequence[Row], context: Context) -> Rows:
    fields_at = {row.span.start: row.fields for row in rows}
    arrays = RowsBuilder(ROLES.fields)
    for start, fields in fields_at.items():
        arrays.add_row(start, _values_by_role(fields))
    joined_roles = context.grammar.rewritten.parts.get(kind, ())
    return arrays.finish(kind, context.source, joined_roles, lambda start: _places(fields_at[start]))


def _values_by_role(fields: Sequence[Field]) -> dict[str, list[int | float | bytes]] | None:
    """None for a damaged row: one with a field that could not be read."""
    values: dict[str, list[int | float | bytes]] = {}
    for field in fields:
        if field.role not in ROLES.fields:
            continue
        column = values.setdefault(field.role, [])
        match field.value:
            case Numbers() as run if not len(run.unread):
                column += run.values.tolist()
            case str() as text:
                column.append(encode(text))
            case int() | float() as number:
                column.append(number)
            case _:
                return None
    return values


def _places(fields: Sequence[Field]) -> Places:
    edges: dict[str, list[Indices]] = {}
    for field in fields:
        stretches = field.value.stretches if isinstance(field.value, Numbers) else [Stretch(0, field.span)]
        edges.setdefault(field.role, []).extend(stretch.edges() for stretch in stretches)
    return {role: np.concatenate(pieces) for role, pieces in edges.items()}


def _without_ignored(rows: Rows) -> Rows:
    """Their column stays only where a count is still to be held against it."""
    is_counted = any(count.role == Role.IGNORED for count in rows.repeats)
    if is_counted or Role.IGNORED not in rows.columns:
        return rows
    return replace(rows, columns={role: column for role, column in rows.columns.items() if role != Role.IGNORED})


def _with_unquoted_names(rows: Rows) -> Rows:
    column = rows.columns.get(Role.CLASS_NAME)
    if column is None:
        return rows
    plain = {name: encode(unquoted(decode(name))) for name in set(column.values)}
    names = np.array([plain[name] for name in column.values], object)
    return replace(rows, columns={**rows.columns, Role.CLASS_NAME: Column(names, column.offsets)})
