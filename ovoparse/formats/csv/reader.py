"""Tables as data, through Arrow's CSV reader. Python's reads what that refuses, and small files."""

import re
from contextlib import closing
from functools import partial

import numpy as np

from ovoparse.ast import Column, Document, Rows, Table
from ovoparse.checks.cardinality import surplus
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Report, Source, Span
from ovoparse.diagnostics.source import decode, encode
from ovoparse.diagnostics.wording import counted, quote
from ovoparse.formats import csv_cells, csv_layout, registry
from ovoparse.formats.csv_layout import CsvLayout
from ovoparse.syntax import pace
from ovoparse.syntax.columns import Places, indices
from ovoparse.syntax.growing import GrowingRows
from ovoparse.syntax.numbers import NumberRun
from ovoparse.vocabulary import ROLES

_CHUNK, _SMALL = 1 << 22, 1 << 11


class CsvReader:
    """Reads a file's windows in turn."""

    def __init__(self, options: Options, report: Report) -> None:
        self._options, self._report = options, report
        self.layout: CsvLayout | None = None
        self._gave_up = False

    def read(self, source: Source) -> Document | None:
        if is_first := self.layout is None:
            self.layout = csv_layout.find_layout(source, self._options, self._report)
        if self.layout is None:
            return None
        self.layout = layout = csv_layout.with_decimal_mark(self.layout, source)
        start, end, rows = (layout.start if is_first else source.start, len(source.data), GrowingRows(ROLES.fields))
        fast = pace.goes_fast((end - start) // 8)

        def cut(offset: int) -> int:
            return source.line_end(offset - 1) + 1

        def work(first: int, last: int) -> tuple[int, int, Rows | None]:
            return (
                first,
                last,
                _with_arrow(source, first, last, layout, self._options.allow_nan)
                if fast and not self._gave_up
                else None,
            )

        def take(first: int, last: int, piece: Rows | None) -> None:
            """What Arrow refuses is halved until it is small, so that one fault does not slow a whole chunk."""
            if self._gave_up:
                return
            if piece is not None:
                rows.add(piece, (last - start) / (end - start))
            elif fast and last - first > _SMALL and (middle := cut((first + last) // 2)) < last:
                take(*work(first, middle))
                take(*work(middle, last))
            else:
                self._by_lines(source, first, last, layout, rows)

        size = min(_CHUNK, max(pace.CHUNK, layout.width << 12))
        with closing(pace.chunks(source, start, end, cut, work, may_stop=False, most=size)) as pieces:
            for piece in pieces:
                take(*piece)
        block = rows.finish("example", source, (), partial(_places, source, layout))
        first_line = Span(source, start, start)
        return Document(
            "csv", first_line, data=(Table((block,), "example", first_line, feature_names=layout.feature_names),)
        )

    def _by_lines(self, source: Source, first: int, last: int, layout: CsvLayout, rows: GrowingRows) -> None:
        for found in re.compile(rb"[^\n]+").finditer(source.data, first, last):
            if self._gave_up:
                return
            if csv_cells.is_skipped(line := decode(found[0]), layout.delimiter):
                continue
            cells = csv_cells.cells(line, layout.delimiter)
            if len(cells) == layout.width - 1 and layout.width - 1 not in (*layout.features, layout.label):
                cells.append("")
            fields = self._fields(cells, layout) if len(cells) == layout.width else None
            if fields is None and self._report.explains:
                self._explain(Span(source, *found.span()).whole_line, cells, layout)
            elif fields is None:
                self._gave_up = True
                self._report.add(
                    "more-faults", Span(source, *found.span()), "there are too many faulty rows to read on from here"
                )
            rows.add_row(found.start(), fields)

    def _value(self, cell: str, layout: CsvLayout) -> float | None:
        return np.nan if not cell and self._options.allow_nan else csv_cells.number(cell, layout.decimal)

    def _fields(self, cells: list[str], layout: CsvLayout) -> dict[str, list[object]] | None:
        fields: dict[str, list[object]] = {"value": [self._value(cells[j], layout) for j in layout.features]}
        if layout.label is not None:
            fields["class_name"] = [_label(encode(cells[layout.label]), layout) or None]
        stray = layout.width - 1 not in (*layout.features, layout.label) and cells[-1]
        return None if stray or any(None in values for values in fields.values()) else fields

    def _explain(self, line: Span, cells: list[str], layout: CsvLayout) -> None:
        report = self._report
        spans = _cell_spans(line, cells) if len(cells) == layout.width else []
        bad = [j for j in layout.features if spans and self._value(cells[j], layout) is None]
        report.syntax_errors += not bad
        if spans and layout.label is not None and not cells[layout.label]:
            report.add("missing-target", spans[layout.label], "this row has no label, but other rows have one")
        elif not bad:
            due = layout.width - bool(spans)
            message = f"this row has {counted(len(cells), 'field')}, but the other rows have {due:,}"
            report.add("example-length", line.after, message, label=surplus(len(cells) - due, "field"))
        for j in bad:
            if report.explains:
                _explain_cell(spans[j], layout, report)


def _label(word: bytes, layout: CsvLayout) -> bytes:
    is_number = layout.decimal == "," and b"," in word and csv_cells.number(decode(word), ",") is not None
    return word.replace(b",", b".") if is_number else word.strip()


def _explain_cell(span: Span, layout: CsvLayout, report: Report) -> None:
    """The causes of bad numbers are those that the grammars know."""
    grammar = registry.grammar_of(registry.format_named("liblinear"))
    run = grammar.run(next(iter(grammar.rewritten.runs)))
    text = span.text
    if layout.decimal != "," and isinstance(run, NumberRun) and (slip := run.slip_in(span)):
        slip.report(report)
        return
    report.syntax_errors += 1
    if not text:
        report.add(
            "missing-token",
            span,
            "this field is empty, but must be a number",
            help="--allow-nan (allow_nan=True) reads it as NaN",
        )
    else:
        mixed = layout.decimal == "," and "." in text
        help = "other numbers here have a decimal comma, so this point may mark thousands" if mixed else None
        report.add("unexpected-text", span, f"expected a number, found {quote(text)}", help=help)


def _cell_spans(line: Span, cells: list[str]) -> list[Span]:
    data, position, spans = line.source.data, line.start, []
    for text in map(encode, cells):
        start = data.find(text, position, line.end)
        start = min(position, line.end) if start < 0 else start
        spans.append(Span(line.source, start, min(line.end, start + len(text))))
        position = start + len(text) + 1
    return spans


def _places(source: Source, layout: CsvLayout, start: int) -> Places:
    line = Span(source, start, start).whole_line
    spans = _cell_spans(line, csv_cells.cells(line.text, layout.delimiter))
    roles = {"value": layout.features, "class_name": () if layout.label is None else (layout.label,)}
    return {
        role: indices([(spans[j].start, spans[j].end) for j in columns]) for role, columns in roles.items() if columns
    }


def _with_arrow(source: Source, first: int, last: int, layout: CsvLayout, allow_nan: bool) -> Rows | None:
    import pyarrow as pa
    from pyarrow import csv

    text = np.frombuffer(source.data, np.uint8, last - first, first)
    edges = np.concatenate([[0], np.flatnonzero(text[:-1] == 10) + 1])
    kept, ends = (text[edges] != 10) & (text[edges] != 13), np.append(edges[1:], len(text))
    doubtful = np.flatnonzero((text[edges] == 35) | (text[edges] == ord(layout.delimiter.strip() or "#")))
    lines = (decode(text[edges[line] : ends[line]].tobytes()) for line in doubtful)
    if skipped := [n for n, line in zip(doubtful, lines, strict=True) if csv_cells.is_skipped(line, layout.delimiter)]:
        kept[skipped] = False
        text = text[np.repeat(kept, ends - edges)]
    starts = edges[kept] + first
    if not len(starts) or not layout.features:
        return None
    if layout.delimiter == " ":
        text = _single_blanks(text)
    names = [str(j) for j in range(layout.width)]
    types = dict.fromkeys(names, pa.binary()) | {names[j]: pa.float64() for j in layout.features}
    try:
        table = csv.read_csv(
            pa.py_buffer(text),
            csv.ReadOptions(use_threads=False, column_names=names, block_size=len(text) + 1),
            csv.ParseOptions(delimiter=layout.delimiter),
            csv.ConvertOptions(column_types=types, null_values=[""] * allow_nan, decimal_point=layout.decimal or "."),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != len(starts):
        return None
    if layout.width - 1 not in (*layout.features, layout.label) and any(table[-1].to_pylist()):
        return None
    batch = table.select(layout.features).combine_chunks().to_batches()[0]
    count, width = len(starts), len(layout.features)
    columns = {"value": Column(np.asarray(batch.to_tensor(null_to_nan=True)).ravel(), np.arange(count + 1) * width)}
    if layout.label is not None:
        coded = table[layout.label].combine_chunks().dictionary_encode()
        words = np.fromiter((_label(word, layout) for word in coded.dictionary.to_pylist()), object)
        if not all(words):
            return None
        columns["class_name"] = Column(
            words[np.frombuffer(coded.indices.buffers()[1], np.int32, count)], np.arange(count + 1)
        )
    return Rows("", source, starts, columns, np.zeros(count, np.bool_))


def _single_blanks(text: np.ndarray) -> np.ndarray:
    """One blank between fields, and none at the ends of a line."""
    blank = (text == 32) | (text == 9)
    kept = text[~(blank & np.append(text[1:] <= 32, True))]
    kept[kept == 9] = 32
    return np.asarray(kept[~((kept == 32) & np.append(True, kept[:-1] == 10))])
