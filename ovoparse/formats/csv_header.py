"""Tells a table's titles and header from its examples, and its label column from its features."""

import re

from ovoparse.checks.options import Options
from ovoparse.diagnostics import Report, Span
from ovoparse.diagnostics.wording import listed, printable, quote
from ovoparse.formats.csv_cells import is_numeric

Row = list[str]

LABEL_NAMES = ("label", "labels", "class", "target", "y")
NO_LABEL = "none"
_ID_NAMES = ("id", "index", "row", "unnamed: 0")
_MISSING = ("na", "n/a", "#n/a", "null", "none", "?")
_HOW = "name it with --label-column NAME, NUMBER or none (label_column=)"


def first_example(rows: list[Row], numeric: list[bool]) -> int:
    """The first row that has numbers where the others do, or whose numbers are all missing."""
    is_under_header = False
    for place, row in enumerate(rows):
        if len(row) != len(numeric):
            filled = [cell for cell in row if cell]
            if any(map(is_numeric, row[:2])) and 2 * sum(map(is_numeric, filled)) > len(filled):
                return place
            continue
        due = [cell for cell, is_due in zip(row, numeric, strict=True) if is_due]
        filled = [cell for cell in due if cell]
        like_numbers = sum(is_numeric(cell) or cell.lower() in _MISSING for cell in filled)
        if (filled or is_under_header) and 2 * like_numbers >= len(filled):
            return place
        is_under_header |= len(filled) == len(due)
    return len(rows) - 1


def is_header_of_numbers(row: Row, others: list[Row]) -> bool | None:
    """Whether a row names its columns by numbers: wavelengths, say, or pandas' 0, 1, 2. None if it may."""
    others = [other for other in others if len(other) == len(row)]
    if not others or len(row) < 2:
        return False
    if any(row[end].lower() in LABEL_NAMES[:-1] and all(row[end] != o[end] for o in others) for end in (0, -1)):
        return True
    if not row[0] and _counts([other[0] for other in others]) and len(others) > 1:
        return True
    numbers = [cell for cell in row if cell.isdecimal()]
    if len(numbers) < 2 or numbers[0] != "0" or not _counts(numbers):
        return False
    if len(numbers) < len(row):
        return len(row) <= len(numbers) + 2 and not all(row)
    if len(row) < 3 or others[0][0] == str(len(row)):
        return False
    unlike = [all(re.search("[^-+0-9]", cell) for cell in column) for column in zip(*others, strict=True)]
    return len(row) > 5 or sum(unlike) >= len(row) - 1 or None


def _counts(cells: Row) -> bool:
    return any(cells == [str(number) for number in range(start, start + len(cells))] for start in (0, 1))


def lacks_first_heading(header_line: str, line: str, rows: list[Row], delimiter: str) -> bool:
    """Whether the first column has row names with no heading: in quotes from R, or under a blank from pandas."""
    names = [row[0] for row in rows]
    if re.match(rf'"[^"]*"{re.escape(delimiter)}(?!"[-+.0-9])', line):
        return len(set(names)) == len(names)
    return header_line.startswith(" ") and _counts(names)


def without_id(columns: list[int], header: Row | None, nb_ins: int | None) -> list[int]:
    """The features less a first one that is called an id, if it is one more than the model takes."""
    is_surplus = nb_ins is not None and len(columns) == nb_ins + 1
    return columns[1:] if is_surplus and header and header[columns[0]].lower() in _ID_NAMES else columns


def label_column(
    columns: list[int], header: Row | None, wordy: list[int], options: Options, span: Span, report: Report
) -> int | None:
    wanted, due = options.label_column, options.nb_ins
    names = {j: header[j].lower() for j in columns} if header else {}
    if wanted is not None:
        by_name = [j for j, name in names.items() if name == str(wanted).lower()]
        place = int(wanted) if re.fullmatch(r"-?[0-9]{1,9}", str(wanted)) else 0
        if by_name and not isinstance(wanted, int):
            return by_name[0]
        if 0 < abs(place) <= len(columns):
            return columns[place - (place > 0)]
        if wanted != NO_LABEL:
            has = (
                f"the header has {printable(listed([quote(name) for name in (header or [])[:8]], 'and'))}"
                if header
                else "there is no header"
            )
            report.add(
                "label-column",
                span,
                f"there is no column {quote(str(wanted))}: {has}, and columns count from 1 to {len(columns)}",
            )
        return None
    named = [j for j, name in names.items() if name in LABEL_NAMES]
    named = [j for j in named if names[j] != "y"] or ([] if wordy or "x" in names.values() else named)
    if len(columns) == due and not wordy:
        if named and names[named[0]] != "y":
            message = f"the model takes all {due} columns, so {quote(names[named[0]])} is read as a feature"
            report.add("label-column", span, message, severity="warning")
        return None
    candidates = wordy if wordy and set(wordy) <= set(named) else sorted({*named, *wordy})
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        which = listed([str(columns.index(j) + 1) for j in candidates[:8]], "and")
        report.add("label-column", span, f"the label column is ambiguous: columns {which} could each be it", help=_HOW)
    elif (
        due is not None
        and (count := len(without_id(columns, header, due))) > due
        and (count == due + 1 or options.any_width)
    ):
        message = f"the label column is ambiguous: all {len(columns):,} are numeric, and the model takes {due:,}"
        report.add("label-column", span, message, help=_HOW)
    return None
