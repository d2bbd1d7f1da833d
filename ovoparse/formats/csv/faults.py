"""Says what is wrong with a row that could not be read."""

import re
from dataclasses import replace

from ovoparse.checks.miscounts import surplus
from ovoparse.diagnostics import Code, Repair, Report, Span
from ovoparse.diagnostics.wording import counted, quote
from ovoparse.formats import registry
from ovoparse.formats.csv import rows
from ovoparse.formats.csv.cells import locate
from ovoparse.formats.csv.layout import Layout
from ovoparse.formats.csv.numerals import Content, content_of, mark_in, may_be_grouped
from ovoparse.syntax.bulk.numbers import NumberRun
from ovoparse.syntax.parser.budget import can_explain
from ovoparse.syntax.parser.errors import ParseError

_MARK_NAMES = {".": "point", ",": "comma"}
_DECIMAL_HELP = "give the decimal mark with --decimal (decimal=); marks of thousands must be removed"
_ONE_READING = frozenset({Code.UNICODE_MINUS, Code.LOOK_ALIKE, Code.INVISIBLE_CHARACTER, Code.ODD_SPACE})
"""The causes whose repair can be safe in a table. There `2l` may be litres, and `O2` a name."""


def explain_row(line: Span, layout: Layout, report: Report, *, allow_nan: bool) -> None:
    """Reports the faults for which `rows.read_row` refused the line."""
    cells = locate(line.text, layout.delimiter)
    spans = rows.cell_spans(line, cells)
    stray_quotes = [span for span, cell in zip(spans, cells, strict=True) if cell.has_stray_quote]
    if stray_quotes:
        message = "this field opens with a quote that does not close at its end"
        help = "a field cannot go on in the next line, and a quote inside it is doubled"
        report.add(Code.UNEXPECTED_TEXT, stray_quotes[0], message, help=help, is_syntax=True)
    elif rows.may_be_commented_out(line.text, layout):
        message = "this line may be a comment, or an example"
        help = "delete the line or its #; a label that opens with # stands in quotes"
        report.add(Code.COMMENTED_ROW, line.whole_line, message, help=help, is_syntax=True)
    elif not rows.has_width([cell.text for cell in cells], layout):
        _explain_width(line, len(cells), layout, report)
    else:
        _explain_cells(line, spans, layout, report, allow_nan=allow_nan)


def _explain_width(line: Span, count: int, layout: Layout, report: Report) -> None:
    message = f"this row has {counted(count, 'field')}, but the other rows have {layout.width:,}"
    is_above_rows = line.source.offset + line.start < layout.first_row
    help = "if this line is a title, put # and a blank before it" if is_above_rows else None
    label = surplus(count - layout.width, "field")
    report.add(Code.EXAMPLE_LENGTH, line.whole_line.after, message, label=label, help=help, is_syntax=True)


def _explain_cells(line: Span, spans: list[Span], layout: Layout, report: Report, *, allow_nan: bool) -> None:
    for column in layout.margins:
        if spans[column].text:
            message = f"column {column + 1} has no heading, and is empty in the first rows"
            help = "--skip-columns (skip_columns=) leaves it out"
            report.add(Code.TABLE_COLUMNS, spans[column], message, help=help, is_syntax=True)
    if layout.label is not None and rows.label_text(spans[layout.label].text, layout) is None:
        _explain_label(spans[layout.label], layout, report)
    may_be_header = line.source.offset + line.start == layout.first_row
    for column in layout.features:
        if can_explain(report) and rows.feature_value(spans[column].text, layout, allow_nan=allow_nan) is None:
            _explain_number(spans[column], layout, report, may_be_header=may_be_header)


def _explain_label(span: Span, layout: Layout, report: Report) -> None:
    if span.text:
        _explain_mark(span, ",", layout, report)
    elif any(layout.first_labels):
        report.add(Code.MISSING_TARGET, span, "this row has no label, but other rows have one", is_syntax=True)
    else:
        help = "--skip-columns (skip_columns=) leaves an empty label column out"
        report.add(Code.MISSING_TARGET, span, "this row has no label", help=help, is_syntax=True)


def _explain_number(span: Span, layout: Layout, report: Report, *, may_be_header: bool) -> None:
    text = span.text
    if not text:
        help = "--allow-nan (allow_nan=True) reads it as NaN"
        report.add(Code.MISSING_TOKEN, span, "this field is empty, but must be a number", help=help, is_syntax=True)
    elif mark := mark_in(text):
        _explain_mark(span, mark, layout, report)
    elif error := _typo_in(span, layout):
        # A heading is no number with a typo, so a row that may be the header is never changed unasked.
        if error.repair and (may_be_header or not _has_one_reading(error, text, layout)):
            error = replace(error, repair=replace(error.repair, safe=False))
        error.report(report)
    else:
        help = _help_for(text, may_be_header=may_be_header)
        report.add(Code.UNEXPECTED_TEXT, span, f"expected a number, found {quote(text)}", help=help, is_syntax=True)


def _help_for(text: str, *, may_be_header: bool) -> str:
    if may_be_header:
        return "if this row names the columns, give --header (header=True)"
    if content_of(text) is Content.NUMBER:
        return "write the number alone, without a unit or marks of thousands"
    return "if this column is no feature, give it to --label-column or --skip-columns"


def _explain_mark(span: Span, mark: str, layout: Layout, report: Report) -> None:
    """A number whose point or comma is not known to be the table's decimal mark."""
    text = span.text
    if layout.decimal is None:
        message = _without_known_mark(text, mark)
        report.add(Code.DECIMAL_MARK, span, message, help=_DECIMAL_HELP, is_syntax=True)
        return
    message = (
        f"{quote(text)} has a {_MARK_NAMES[mark]}, but the table's decimal mark is the {_MARK_NAMES[layout.decimal]}"
    )
    if may_be_grouped(text):
        report.add(Code.DECIMAL_MARK, span, f"{message}, so it may mark thousands", help=_DECIMAL_HELP, is_syntax=True)
        return
    # Only suggested: a table with both marks was put together from two, and 1.5 may be a date in one of them.
    meant = text.replace(mark, layout.decimal)
    can_be_written = layout.decimal != layout.delimiter
    repair = Repair(f"write {quote(meant)}", span, meant) if can_be_written else None
    code = Code.DECIMAL_COMMA if mark == "," else Code.DECIMAL_MARK
    help = "--decimal (decimal=) names the mark, and a table has one"
    report.add(code, span, message, help=help, repair=repair, is_syntax=True)


def _without_known_mark(text: str, mark: str) -> str:
    if not may_be_grouped(text):
        return f"{quote(text)} has a {_MARK_NAMES[mark]}, but the table's decimal mark is not known"
    as_decimal = text.replace(",", ".")
    as_thousands = text.replace(mark, "")
    return f"{quote(text)} may be {as_decimal} or {as_thousands}"


def _typo_in(span: Span, layout: Layout) -> ParseError | None:
    """The causes of bad numbers are those that the grammars know. They write a decimal point."""
    if "," in span.text or (layout.decimal == "," and "." in span.text):
        return None
    # Any run of plain numbers would do. This grammar is small, and its one run is that of the weights.
    grammar = registry.LIBLINEAR.compiled_grammar()
    run = grammar.run(next(iter(grammar.rewritten.runs)))
    return run.typo_in(span) if isinstance(run, NumberRun) else None


def _has_one_reading(error: ParseError, text: str, layout: Layout) -> bool:
    """Whether the repair is certain, and gives a number that this table reads."""
    # Something unseen between digits may stand for a dash or a separator.
    parts_digits = re.search(r"[0-9][^\d.\uff0eeE+-]+[0-9]", text) is not None
    if error.code not in _ONE_READING or error.repair is None or parts_digits:
        return False
    return rows.feature_value(error.repair.text, layout, allow_nan=False) is not None
