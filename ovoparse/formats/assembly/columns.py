"""Puts together the columns that a header declares."""

from collections.abc import Sequence

from ovoparse.ast.columns import ColumnHeader, ColumnNode, Name, without_quotes
from ovoparse.ast.parts import Field
from ovoparse.ast.vocabulary import MISSING, ColumnKind, Role
from ovoparse.diagnostics import Span
from ovoparse.formats.context import Context


def column_node(kind: ColumnKind, span: Span, fields: Sequence[Field], context: Context) -> ColumnNode:
    names = _names(Role.COLUMN_NAME, fields, context)
    name = names[0] if names else Name("", span)
    return ColumnNode(kind, span, name, categories=_names(Role.CATEGORY, fields, context))


def column_header(columns: Sequence[ColumnNode], context: Context) -> ColumnHeader | None:
    """None for a format whose rows have no cells."""
    ebnf = context.grammar.written
    if Role.CELL not in ebnf.names:
        return None
    marks = ebnf.terminals_in(MISSING) if MISSING in ebnf.names else []
    return ColumnHeader(
        columns=tuple(columns),
        missing_marks=tuple(mark.literal for mark in marks if mark.literal),
        has_quotes=_may_be_quoted(Role.CELL, context),
        is_partial=context.is_partial,
    )


def _names(role: Role, fields: Sequence[Field], context: Context) -> tuple[Name, ...]:
    names = [Name(field.value, field.span) for field in fields if field.role == role and isinstance(field.value, str)]
    plain = [Name(without_quotes(name.text), name.span) for name in names]
    # A header may have thousands of columns, so the grammar is asked only where the answer matters.
    if plain != names and _may_be_quoted(role, context):
        return tuple(plain)
    return tuple(names)


def _may_be_quoted(role: Role, context: Context) -> bool:
    return any(terminal.is_quoted for terminal in context.grammar.written.terminals_in(role))
