"""Reads one line of a table by its layout. This is the definition that the bulk path must agree with."""

import math
import re

from ovoparse.ast.arrays import Indices, Places, indices
from ovoparse.ast.vocabulary import Role
from ovoparse.diagnostics import Source, Span
from ovoparse.diagnostics.source import encode
from ovoparse.formats.csv.cells import BLANKS, Cell, is_hashed, is_hashed_row, locate, split
from ovoparse.formats.csv.formulas import unprotected
from ovoparse.formats.csv.layout import Layout
from ovoparse.formats.csv.numerals import Content, content_of, mark_in, number

Field = int | float | bytes
Fields = dict[str, list[Field]]

_COMMENT_OPENER = re.compile(r"\s*#+ *")


def is_empty(line: str, layout: Layout) -> bool:
    """Whether the line has no cell with anything in it."""
    return not line.strip(f' \t\r"{layout.delimiter}') and not any(split(line, layout.delimiter))


def is_comment(line: str, layout: Layout) -> bool:
    """Whether a line opens with #, and cannot be taken for a row with or without that."""
    if not is_hashed(line):
        return False
    cells = split(line, layout.delimiter)
    if _hash_is_in_cell(line, cells, layout):
        return False
    return not _has_rows_numbers(cells, layout) and not _has_rows_numbers(_uncommented(line, layout), layout)


def _hash_is_in_cell(line: str, cells: list[str], layout: Layout) -> bool:
    """Whether the # that opens a line seems to be a part of a row's first cell."""
    # Where labels such as #1 occur, only a blank after the # makes a comment.
    if layout.has_hashed_rows and len(cells) > 1 and not re.match(r"\s*#+\s", line):
        return True
    if has_width(cells, layout) and is_hashed_row(line, layout.delimiter):
        return True
    # A spreadsheet's #N/A or #DIV/0! opens a row, whatever follows.
    is_full = len(cells) == layout.width and layout.width > 1
    return is_full and bool(cells[0].strip("#")) and content_of(cells[0]) is Content.MISSING


def _uncommented(line: str, layout: Layout) -> list[str]:
    return split(_COMMENT_OPENER.sub("", line, count=1), layout.delimiter)


def _has_rows_numbers(cells: list[str], layout: Layout) -> bool:
    return has_width(cells, layout) and all(content_of(cells[column]) is Content.NUMBER for column in layout.features)


def may_be_commented_out(line: str, layout: Layout) -> bool:
    """Whether the # before a row may be a comment's. Otherwise it is part of a label, a name or an error value."""
    if not is_hashed(line):
        return False
    # Where blanks separate, `# 150 4` is as much a comment as a row with the label #.
    if re.match(r"\s*#+\s", line) and layout.delimiter == BLANKS:
        return not is_comment(line, layout)
    cells = _uncommented(line, layout)
    if not _has_rows_numbers(cells, layout):
        return False
    # No number opens with #, and no label with # and a blank.
    if 0 in layout.features or re.match(r"\s*#+ ", line):
        return True
    return layout.label == 0 and cells[0] in layout.first_labels


def has_width(cells: list[str], layout: Layout) -> bool:
    return len(cells) >= layout.width and not any(cells[layout.width :])


def feature_value(cell: str, layout: Layout, *, allow_nan: bool) -> float | None:
    if allow_nan and not cell:
        return math.nan
    return number(cell, layout.decimal)


def label_text(cell: str, layout: Layout) -> bytes | None:
    """A label keeps its text, but for a decimal comma. None if it is empty, or its comma is not understood yet."""
    if mark_in(cell) == ",":
        if layout.decimal == ",":
            return encode(cell.replace(",", "."))
        if layout.decimal is None and layout.delimiter != ",":
            return None
    return encode(unprotected(cell)) or None


def read_row(line: str, layout: Layout, *, allow_nan: bool) -> Fields | None:
    """The row's values by role, or None if it has a fault."""
    cells = split(line, layout.delimiter)
    if not _has_rows_shape(line, cells, layout) or may_be_commented_out(line, layout):
        return None
    values: list[Field] = []
    for column in layout.features:
        value = feature_value(cells[column], layout, allow_nan=allow_nan)
        if value is None:
            return None
        values.append(value)
    fields: Fields = {Role.VALUE: values}
    if layout.label is not None:
        label = label_text(cells[layout.label], layout)
        if label is None:
            return None
        fields[Role.CLASS_NAME] = [label]
    return fields


def _has_rows_shape(line: str, cells: list[str], layout: Layout) -> bool:
    if not has_width(cells, layout) or any(cells[column] for column in layout.margins):
        return False
    return '"' not in line or not any(cell.has_stray_quote for cell in locate(line, layout.delimiter))


def cell_spans(line: Span, cells: list[Cell]) -> list[Span]:
    """Cells count characters, and spans count bytes."""
    text = line.text
    spans = []
    position, offset = 0, line.start
    for cell in cells:
        start = offset + len(encode(text[position : cell.start]))
        offset = start + len(encode(text[cell.start : cell.end]))
        position = cell.end
        spans.append(Span(line.source, start, offset))
    return spans


def places(source: Source, layout: Layout, start: int) -> Places:
    """Where the fields of the row at `start` are."""
    line = Span(source, start, source.line_end(start))
    spans = cell_spans(line, locate(line.text, layout.delimiter))
    found: dict[str, Indices] = {
        Role.VALUE: indices([(spans[column].start, spans[column].end) for column in layout.features])
    }
    if layout.label is not None:
        found[Role.CLASS_NAME] = indices([(spans[layout.label].start, spans[layout.label].end)])
    return found
