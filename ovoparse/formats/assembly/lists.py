"""Joins the fields of one role that stand outside rows: numbers to a Block, classes to a Listing."""

import re
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from ovoparse.ast import Block, Listing, Numbers, Value
from ovoparse.ast.arrays import Stretch, indices
from ovoparse.ast.parts import Field
from ovoparse.ast.vocabulary import Role
from ovoparse.formats.assembly.contents import Contents
from ovoparse.formats.context import Context

Item = TypeVar("Item")

_QUOTES = "\"'"
_ESCAPE = re.compile(r"""\\([\\"'])""")


def numbers_of(role: str, contents: Contents) -> Numbers:
    return Numbers.join([as_numbers(field) for field in contents.fields.get(role, ())])


def as_numbers(field: Field) -> Numbers:
    """A run as it is, and a single number as a run of one. One that could not be read keeps its place, as a 0."""
    if isinstance(field.value, Numbers):
        return field.value
    stretches = [Stretch(0, field.span)]
    if field.value is None:
        return Numbers(np.zeros(1), stretches, unread=indices([0]))
    return Numbers(np.array([float(field.value)]), stretches)


def block_of(role: str, contents: Contents) -> Block | None:
    """None if the file has neither the list's keyword nor a number of it."""
    if heading := contents.headings.get(role):
        return Block(numbers_of(role, contents), heading.span, heading.keyword)
    if fields := contents.fields.get(role):
        return Block(numbers_of(role, contents), fields[0].span, fields[0].keyword)
    return None


def class_names(contents: Contents, context: Context) -> Listing[str] | None:
    has_quotes = names_have_quotes(context)
    names: list[Value[str] | None] = []
    for field in contents.fields.get(Role.CLASS_NAME, ()):
        if isinstance(field.value, str):
            names.append(Value(unquoted(field.value) if has_quotes else field.value, field.span))
        else:
            names.append(None)
    return _listing(Role.CLASS_NAME, names, contents)


def class_sizes(contents: Contents) -> Listing[int] | None:
    sizes: list[Value[int] | None] = []
    for field in contents.fields.get(Role.CLASS_SIZE, ()):
        if isinstance(field.value, int):
            sizes.append(Value(field.value, field.span, "the class size"))
        else:
            sizes.append(None)
    return _listing(Role.CLASS_SIZE, sizes, contents)


def _listing(role: Role, items: Sequence[Value[Item] | None], contents: Contents) -> Listing[Item] | None:
    fields = contents.fields.get(role, ())
    heading = contents.headings.get(role)
    if heading and heading.keyword:
        span = heading.span.to(fields[-1].span) if fields else heading.span
        return Listing(tuple(items), span, heading.keyword)
    return Listing(tuple(items), fields[0].span) if fields else None


def names_have_quotes(context: Context) -> bool:
    """Quotes are no part of a class's name where its terminal demands them. Elsewhere they are."""
    return any(terminal.is_quoted for terminal in context.grammar.written.terminals_in(Role.CLASS_NAME))


def unquoted(name: str) -> str:
    is_quoted = len(name) > 2 and name[0] == name[-1] and name[0] in _QUOTES
    return _ESCAPE.sub(r"\1", name[1:-1]) if is_quoted else name
