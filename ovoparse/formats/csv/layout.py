"""Works out a table's layout from its first lines and the options."""

import re

from ovoparse.ast import Value
from ovoparse.checks.columns.choice import Choice, choose_columns
from ovoparse.checks.columns.index import Kind
from ovoparse.checks.columns.refusal import Refusal
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code, Source, Span
from ovoparse.diagnostics.wording import counted
from ovoparse.formats.csv import decimal_mark
from ovoparse.formats.csv.cells import is_hashed
from ovoparse.formats.csv.header import Top, find_top
from ovoparse.formats.csv.sample import Line, Sample, filled_lines, take_sample
from ovoparse.formats.csv.shape import column_kinds, fits, row_width
from ovoparse.light_dataclass import light_dataclass

_SHAPE_LINE = re.compile(r'[\s"]*#\s*[0-9]+[\s",;]+(?P<nb_features>[0-9]{1,9})[\s",;]*')
"""A SAVer data set's `# ROWS FEATURES`, also as a spreadsheet saves it."""


@light_dataclass
class Layout:
    """Rows begin at byte `start`, and have `width` columns, which count from 0. Empty fields may follow those."""

    delimiter: str
    decimal: str | None
    """None until a number shows it."""
    start: int
    width: int
    features: tuple[int, ...]
    label: int | None
    margins: tuple[int, ...]
    """Columns without a heading or a value, which must stay empty."""
    feature_names: tuple[str, ...]
    first_labels: frozenset[str]
    has_hashed_rows: bool
    """Whether some of the first rows open with #, as the labels #1 and #ff0000 do."""
    first_row: int
    """Where the first row is if there is no header, since a fault in it may mean that it is one. Otherwise -1."""
    passed_over: tuple[Value[str], ...]
    """Words for each part of the file that is no data, such as a title, with its place."""


def find_layout(source: Source, options: Options) -> Layout:
    """Raises `Refusal` where the table has no reading, or two."""
    sample = take_sample(source, options.decimal)
    _require_numbers(sample)
    width = row_width(sample.lines)
    top = find_top(sample, width, options)
    # A last column may have its heading, and be empty in every row.
    width = max(width, len(top.headings))
    start = max((line.span.end for line in top.lines), default=source.start)
    rows = [line for line in sample.lines if line.span.start >= start and fits(line, width)]

    place = (top.header or rows[0]).span.whole_line
    choice = choose_columns(top.headings, _kinds(rows, width), options, place)
    if not top.header and choice.label is None and options.label_column is None and options.columns is None:
        _refuse_unplaced_label(source, len(choice.features), rows[0])
    skipped = [Value(words, place) for words in choice.skipped.values()]
    return Layout(
        delimiter=sample.delimiter,
        decimal=options.decimal or _decimal_mark(rows, choice, sample.delimiter),
        start=start,
        width=width,
        features=choice.features,
        label=choice.label,
        margins=_margins(choice, width),
        feature_names=_feature_names(top, choice),
        first_labels=_labels(rows, choice),
        has_hashed_rows=any(is_hashed(row.text) for row in rows),
        first_row=-1 if top.header else rows[0].span.start,
        passed_over=(*_above_rows(sample, top, start), *skipped),
    )


def _require_numbers(sample: Sample) -> None:
    """Detection takes a file for a table when nothing else fits, so this is its last word too."""
    if any(line.has_number for line in sample.lines):
        return
    source = sample.source
    message = "the file is in no known format, and has no rows of numbers"
    help = "`ovoparse formats` lists the formats; --format names one, and --grammar adds one"
    raise Refusal(Code.UNKNOWN_FORMAT, Span(source, source.start, source.start), message, help)


def _refuse_unplaced_label(source: Source, nb_columns: int, first_row: Line) -> None:
    """A SAVer data set with another delimiter or a title is read as a table, where its label must not be a feature."""
    for span in filled_lines(source, source.start, first_row.span.start):
        shape = _SHAPE_LINE.fullmatch(span.text)
        if shape and int(shape["nb_features"]) == nb_columns - 1:
            declared = counted(nb_columns - 1, "feature")
            message = f"this line seems to declare {declared}, so one of the {nb_columns:,} columns may be the label"
            help = "name it with --label-column NUMBER or none (label_column=); in a SAVer data set it is column 1"
            raise Refusal(Code.LABEL_COLUMN, span.whole_line, message, help)


def _decimal_mark(rows: list[Line], choice: Choice, delimiter: str) -> str | None:
    feature_cells = [row.cells[column] for row in rows for column in choice.features]
    return decimal_mark.commonest(feature_cells, delimiter)


def _margins(choice: Choice, width: int) -> tuple[int, ...]:
    accounted_for = {*choice.features, choice.label, *choice.skipped}
    return tuple(column for column in range(width) if column not in accounted_for)


def _feature_names(top: Top, choice: Choice) -> tuple[str, ...]:
    if not top.headings:
        return ()
    return tuple(top.headings[column] for column in choice.features)


def _labels(rows: list[Line], choice: Choice) -> frozenset[str]:
    if choice.label is None:
        return frozenset()
    return frozenset(row.cells[choice.label] for row in rows)


def _kinds(rows: list[Line], width: int) -> list[Kind]:
    """A row without a number, such as a repeated header, says nothing of the columns."""
    telling = [row for row in rows if row.has_number]
    if not telling:
        return [Kind.NUMBERS] * width
    return column_kinds(telling, width)


def _above_rows(sample: Sample, top: Top, start: int) -> list[Value[str]]:
    """The first title, the row of units and the first comment, as far as there are such."""
    titles = [line for line in top.titles if not line.declares_delimiter]
    parts = [Value("the title", line.span) for line in titles[:1]]
    parts += [Value("the row of units", line.span) for line in top.units]
    source = sample.source
    # A header may be written as a comment, and is then not passed over.
    line_ends = {line.span.end for line in top.lines}
    for span in filled_lines(source, source.start, start):
        if is_hashed(span.text) and span.end not in line_ends:
            return [*parts, Value("the comments", span)]
    return parts
