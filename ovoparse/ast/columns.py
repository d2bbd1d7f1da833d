"""The columns that a header declares, and the cells of the rows below it.

Only its column says what a cell's text means, so the parser converts none. It keeps each as one integer, made of its
start and its length, and the checker reads the text from there.
"""

import re
from dataclasses import dataclass
from typing import TypeVar

from ovoparse.ast.arrays import Indices
from ovoparse.ast.vocabulary import ColumnKind, Role
from ovoparse.diagnostics import Source, Span
from ovoparse.diagnostics.source import decode

Offset = TypeVar("Offset", int, Indices)

_LENGTH_BITS = 26
_LONGEST = (1 << _LENGTH_BITS) - 1
"""64 MB. Only free text can be longer, which is no feature, and so it is cut."""

_QUOTES = "\"'"
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|[0-3][0-7]{2}|.)")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass(frozen=True)
class Name:
    """The name of a column or of a category, without its quotes."""

    text: str
    span: Span


@dataclass(frozen=True)
class ColumnNode:
    """One declared column."""

    kind: ColumnKind
    span: Span
    name: Name
    categories: tuple[Name, ...] = ()
    """The values that a nominal column may have."""


@dataclass(frozen=True)
class ColumnHeader:
    """The declared columns in their order, and how the format spells a cell."""

    columns: tuple[ColumnNode, ...]
    missing_marks: tuple[bytes, ...] = ()
    """The texts that stand for a missing value."""
    has_quotes: bool = False
    """Whether a cell may stand in quotes that are no part of it."""
    is_partial: bool = False
    """Whether some of it could not be read, so that the rows cannot be held to it."""

    def text_of(self, cell: bytes) -> str:
        return without_quotes(decode(cell)) if self.has_quotes else decode(cell)


def without_quotes(text: str) -> str:
    """A quoted text as it is meant, with the escapes of C and Java. Any other stays as it is."""
    is_quoted = len(text) >= 2 and text[0] == text[-1] and text[0] in _QUOTES
    return _ESCAPE.sub(_unescaped, text[1:-1]) if is_quoted else text


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) == 1:
        return _CONTROLS.get(code, code)
    if not code.startswith("u"):
        return chr(int(code, 8))
    character = chr(int(code[1:], 16))
    # Half of a surrogate pair is no character, and could not be written to a file.
    return escape[0] if "\ud800" <= character <= "\udfff" else character


# ---- Cells


def is_cell(role: str) -> bool:
    """Whether a field is kept as its place, and not as its value."""
    return role == Role.CELL


def cell_at(start: int, end: int) -> int:
    return start << _LENGTH_BITS | min(end - start, _LONGEST)


def cells_at(starts: Indices, ends: Indices, origin: int) -> Indices:
    """The offsets count from `origin`."""
    cells = starts + origin
    cells <<= _LENGTH_BITS
    cells |= (ends - starts).clip(max=_LONGEST)
    return cells


def cell_starts(cells: Offset) -> Offset:
    return cells >> _LENGTH_BITS


def cell_lengths(cells: Offset) -> Offset:
    return cells & _LONGEST


def cell_span(source: Source, cell: int) -> Span:
    start = cell_starts(cell)
    return Span(source, start, start + cell_lengths(cell))
