"""Works out a table's separator, decimal mark and columns from its first lines."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice

from ovoparse.checks.options import Options
from ovoparse.diagnostics import Report, Source, Span
from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import quote
from ovoparse.formats import csv_header
from ovoparse.formats.csv_cells import cells, is_numeric, is_skipped, number
from ovoparse.internal import internal

_SAMPLE_LINES, _SAMPLE_BYTES = 60, 1 << 18
_FRACTION = re.compile(rb"([.,])(?<=[0-9].)[0-9]")


@internal
class CsvLayout:
    """Of `width` columns, those in `features` are read, and `label` if there is one. Rows begin at `start`."""

    delimiter: str
    decimal: str | None
    start: int
    width: int
    features: tuple[int, ...]
    label: int | None
    feature_names: tuple[str, ...]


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
    first = csv_header.first_example(rows, numeric)
    spans = [Span(source, start, start) for start, _ in lines]
    if (numbered := csv_header.is_header_of_numbers(rows[first], rows[first + 1 :])) is None:
        message = "this row is read as an example, but it may be a header of column numbers, as pandas writes"
        help = "delete a header, or write 0.0 for 0"
        report.add("numbered-header", spans[first].whole_line, message, severity="warning", help=help)
    first += bool(numbered)
    data = [row for row in rows[first:] if len(row) == width]
    header = rows[first - 1] if first else None
    if (
        header
        and len(header) == width - 1
        and csv_header.lacks_first_heading(lines[first - 1][1], lines[first][1], data, delimiter)
    ):
        header = ["", *header]
    header = header if header and len(header) == width else None
    # A trailing separator leaves an empty column, and pandas and R write row names under no heading.
    kept = [
        j
        for j in range(width)
        if (any(row[j] for row in data) or j < width - 1)
        and not (header and j == 0 and not header[0] and all(header[1:-1]) and width > 2)
    ]
    decimal = _decimal_mark([row[j] for row in data for j in kept if numeric[j]], delimiter, spans[first], report)
    errors, top = report.errors, spans[first - bool(header)].whole_line
    label = csv_header.label_column(kept, header, [j for j in kept if not numeric[j]], options, top, report)
    if report.errors > errors:
        return None
    features = tuple(csv_header.without_id([j for j in kept if j != label], header, options.nb_ins))
    names = tuple(header[j] for j in features) if header else ()
    return CsvLayout(delimiter, decimal, lines[first][0], width, features, label, names)


def _decimal_mark(numbers: list[str], delimiter: str, first_row: Span, report: Report) -> str | None:
    commas = [cell for cell in numbers if "," in cell]
    points = sum("." in cell for cell in numbers)
    if len(commas) <= points:
        return "." if points or delimiter == "," else None
    if delimiter != ";" and all(re.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}", cell) for cell in commas):
        if delimiter == ",":
            return "."
        message = f"{quote(commas[0])} is read with a decimal comma, but the commas in this table may mark thousands"
        at = max(first_row.start, first_row.source.data.find(commas[0].encode(), first_row.start))
        report.add("decimal-comma", Span(first_row.source, at, at + len(commas[0])), message, severity="warning")
    return ","


def with_decimal_mark(layout: CsvLayout, source: Source) -> CsvLayout:
    """Where the first rows have only whole numbers, the first fraction decides."""
    if layout.decimal is None and (found := _FRACTION.search(source.data, 0 if source.offset else layout.start)):
        return replace(layout, decimal=found[1].decode())
    return layout
