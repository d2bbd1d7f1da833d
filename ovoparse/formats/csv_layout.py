"""Works out a table's separator, header and label column from its first lines."""

import csv
import re
from collections import Counter
from itertools import islice

from ovoparse.checks.options import Options
from ovoparse.diagnostics import Report, Source, Span
from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import listed, printable, quote
from ovoparse.internal import internal

LABEL_NAMES = ("label", "labels", "class", "target", "y")
NO_LABEL = "none"
_SAMPLE_LINES, _SAMPLE_BYTES = 60, 1 << 18
_HASH_CELL = re.compile(r"(?:#+|#[^\s0-9.+,;-][^\s,;]*)[,;\t][-+.]?[0-9]|#[A-Z][A-Z/0]*[A!?] +[-+.]?[0-9]")
_HOW = "name it with --label-column NAME, NUMBER or none (label_column=)"


@internal
class CsvLayout:
    """Of `width` columns, those in `features` are read, and `label` if there is one. Rows begin at `start`."""

    delimiter: str
    decimal: str
    start: int
    width: int
    features: tuple[int, ...]
    label: int | None
    feature_names: tuple[str, ...]


def cells(line: str, delimiter: str) -> list[str]:
    text = line.replace("\t", " ").strip() if delimiter == " " else line.strip("\r\n")
    try:
        return [cell.strip(" \t") for cell in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])]
    except csv.Error:
        return [text]


def number(cell: str, decimal: str) -> float | None:
    if not cell.isascii() or "_" in cell or (decimal == "," and "." in cell):
        return None
    try:
        return float(cell.replace(decimal, "."))
    except ValueError:
        return None


def is_skipped(line: str, delimiter: str) -> bool:
    """An empty row or a comment. A row that opens with a spreadsheet's #N/A or #DIV/0! is neither."""
    if not (text := line.strip(f" \t\r\n{delimiter}")):
        return True
    return text.startswith("#") and not _HASH_CELL.match(text) and line.lstrip().startswith("#")


def is_numeric(cell: str) -> bool:
    """Also of a number with a slip in it, which must get its error and not pass for a word."""
    return (
        number(cell.replace(",", "."), ".") is not None
        or re.fullmatch(r"[^A-NP-Za-df-np-z]*[0-9][^A-NP-Za-df-np-z]*", cell) is not None
    )


def _delimiter(lines: list[str]) -> str:
    def merit(delimiter: str) -> tuple[bool, float, int]:
        rows = [cells(line, delimiter) for line in lines[-12:]]
        width = Counter(map(len, rows)).most_common(1)[0][0]
        filled = [cell for row in rows for cell in row if cell]
        numbers = sum(number(cell.replace(",", "."), ".") is not None for cell in filled)
        return width > 1 and numbers > 0, round(numbers / max(1, len(filled)), 1), -";\t, ".index(delimiter)

    return max(";\t, ", key=merit)


def find_layout(source: Source, options: Options, report: Report) -> CsvLayout | None:
    found = re.compile(rb"[^\n]+").finditer(source.data, source.start)
    near = (m for m in islice(found, 20 * _SAMPLE_LINES) if not is_skipped(decode(m[0]), ",;"))
    lines = [
        (m.start(), decode(m[0]))
        for i, m in enumerate(islice(near, _SAMPLE_LINES))
        if i < 6 or m.start() < _SAMPLE_BYTES
    ]
    delimiter = _delimiter([line for _, line in lines]) if lines else ","
    rows = [cells(line, delimiter) for _, line in lines]
    numeric_rows = [row for row in rows if any(map(is_numeric, row))]
    if not any(number(cell.replace(",", "."), ".") is not None for row in numeric_rows for cell in row):
        help = "`ovoparse formats` lists the formats; --format names one, and --grammar adds one"
        report.add(
            "unknown-format",
            Span(source, source.start, source.start),
            "the file is in no known format, and has no rows of numbers",
            help=help,
        )
        return None
    width = max(Counter(map(len, numeric_rows)).items(), key=lambda pair: (pair[1], pair[0]))[0]
    body = [row for row in numeric_rows if len(row) == width]
    numeric = [2 * sum(is_numeric(row[j]) or not row[j] for row in body) >= len(body) for j in range(width)]
    first = next((i for i, row in enumerate(rows) if _is_data(row, numeric)), len(rows) - 1)
    numbered = _counts_columns(rows[first], rows[first + 1 :])
    if numbered is None:
        message = "this row is read as an example, but it may be a header of column numbers, as pandas writes"
        place = Span(source, lines[first][0], lines[first][0]).whole_line
        report.add("numbered-header", place, message, severity="warning", help="delete a header, or write 0.0 for 0")
    first += bool(numbered)
    data = [row for row in rows[first:] if len(row) == width]
    header = rows[first - 1] if first else None
    if header and len(header) == width - 1 and _names_rows(data, lines[first][1], delimiter):
        header = ["", *header]
    header = header if header and len(header) == width else None
    # A trailing separator leaves an empty column, and pandas and R write row numbers under no name.
    kept = [
        j
        for j in range(width)
        if (any(row[j] for row in data) or j < width - 1)
        and not (header and j == 0 and not header[0] and all(header[1:-1]) and width > 2)
    ]
    marks = Counter(mark for row in data for j in kept if numeric[j] for mark in ",." if mark in row[j])
    decimal = (
        ","
        if marks[","] > marks["."] or (delimiter == ";" and not marks and re.search(rb"[0-9],[0-9]", source.data))
        else "."
    )
    if (
        delimiter == ","
        and decimal == ","
        and all(re.fullmatch(r"[^,]*(,[0-9]{3})?", row[j]) for row in data for j in kept)
    ):
        decimal = "."
    span = Span(source, lines[first - bool(header)][0], lines[first - bool(header)][0]).whole_line
    errors = report.errors
    label = _label_column(kept, header, [j for j in kept if not numeric[j]], options, span, report)
    if report.errors > errors:
        return None
    features = tuple(j for j in kept if j != label)
    names = tuple(header[j] for j in features) if header else ()
    return CsvLayout(delimiter, decimal, lines[first][0], width, features, label, names)


def _is_data(row: list[str], numeric: list[bool]) -> bool:
    """A title or a header has few numbers, or is mostly empty."""
    filled = [cell for j, cell in enumerate(row) if cell and (len(row) != len(numeric) or numeric[j])]
    if len(row) != len(numeric) and not any(map(is_numeric, row[:2])):
        return False
    return any(map(is_numeric, filled)) and 2 * sum(map(is_numeric, filled)) >= len(filled) + (len(row) != len(numeric))


def _names_rows(rows: list[list[str]], line: str, delimiter: str) -> bool:
    """Whether the first column has R's row names, over which it writes no heading: it alone is in quotes."""
    is_quoted = re.match(rf'"[^"]*"{re.escape(delimiter)}(?!"[-+.0-9])', line) is not None
    return is_quoted and len({row[0] for row in rows}) == len(rows)


def _counts_columns(row: list[str], others: list[list[str]]) -> bool | None:
    """Whether a row is a header of column numbers, as pandas writes for columns without names. None if unsure."""
    numbers = [cell for cell in row if cell.isdecimal()]
    if len(numbers) < 2 or not others or numbers != [str(i) for i in range(len(numbers))]:
        return False
    if len(numbers) < len(row):
        return len(row) <= len(numbers) + 2 and any(
            not cell or cell.lower() in LABEL_NAMES for cell in (row[0], row[-1])
        )
    if len(row) < 3 or others[0][:1] == [str(len(row))]:
        return False
    return len(row) > 5 or all(re.search("[.,]", cell) for other in others for cell in other) or None


def _label_column(
    columns: list[int], header: list[str] | None, wordy: list[int], options: Options, span: Span, report: Report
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
    candidates = named if len(named) == 1 and wordy in ([], named) else wordy or named
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        which = listed([str(columns.index(j) + 1) for j in candidates[:8]], "and")
        report.add("label-column", span, f"the label column is ambiguous: columns {which} could each be it", help=_HOW)
    elif due is not None and (len(columns) == due + 1 or (len(columns) > due and options.any_width)):
        message = f"the label column is ambiguous: all {len(columns):,} are numeric, and the model takes {due:,}"
        report.add("label-column", span, message, help=_HOW)
    return None
