"""Joins the rows of a file to a Table, whether they were read in bulk or a token at a time."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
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
    """Each run is a block, and so are all other rows between two runs. They come in the file's order."""
    in_bulk = [rows for rows in contents.runs if rows.name == kind]
    runs = [rows for rows in in_bulk if not rows.is_among_single_rows]
    run_starts = sorted(_first_offset(rows) for rows in runs if len(rows))
    others: list[Row | Rows] = [row for row in contents.rows if row.kind == kind]
    others += [rows for rows in in_bulk if rows.is_among_single_rows]
    others.sort(key=_first_offset)
    groups = groupby(others, key=lambda piece: bisect_left(run_starts, _first_offset(piece)))
    gathered = [_joined(kind, list(pieces), context) for _, pieces in groups]
    return sorted([*runs, *gathered], key=_first_offset)


def _first_offset(rows: Row | Rows) -> int:
    if isinstance(rows, Row):
        return rows.span.start
    return int(rows.starts[0]) if len(rows) else 0


def _joined(kind: RowKind, pieces: Sequence[Row | Rows], context: Context) -> Rows:
    """One block, which is the same whichever of its rows were read in bulk."""
    arrays = RowsBuilder(ROLES.fields)
    nb_rows = sum(len(piece) if isinstance(piece, Rows) else 1 for piece in pieces)
    # These must not hold on to the pieces' arrays, of which the block has a copy.
    finders: list[Callable[[int], Places]] = []
    for piece in pieces:
        if isinstance(piece, Rows):
            arrays.add(piece, share=(len(arrays) + len(piece)) / nb_rows)
            finders.append(piece.places)
        else:
            arrays.add_row(piece.span.start, _values_by_role(piece.fields))
            finders.append(partial(_places, piece.fields))
    offsets = list(map(_first_offset, pieces))

    def places(start: int) -> Places:
        return finders[bisect_right(offsets, start) - 1](start)

    return arrays.finish(kind, context.source, context.grammar.rewritten.parts.get(kind, ()), places)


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


def _places(fields: Sequence[Field], _row_start: int) -> Places:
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
