"""Reads data a window at a time, in bounded memory, with the checks carried from one window to the next."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ovoparse import lookahead, pipeline
from ovoparse.ast import Document, Table
from ovoparse.ast.vocabulary import Convention
from ovoparse.checks.document import check_headers, check_structure
from ovoparse.checks.tables import TableCheck
from ovoparse.checks.targets import Census
from ovoparse.diagnostics import Code, Report, Source, Span
from ovoparse.formats import Format, registry
from ovoparse.lowering.datasets import build_dataset, has_text_labels
from ovoparse.model import Dataset
from ovoparse.request import Request
from ovoparse.system import input
from ovoparse.system.input import Input
from ovoparse.system.suffixes import promised_kind

Reader = Callable[[Source, bool], Document | None]
Windows = Iterable[tuple[Source, bool]]
"""Whole lines, and whether they are the file's last."""

_censuses: dict[tuple[object, ...], Census | None] = {}
"""What looking ahead found in a file, so that a process does so once for all the ranges that it reads."""
_MOST_CENSUSES = 64


def streams(file: Input, format: Format, request: Request) -> bool:
    """Whether the file is nothing but data, in lines, so that it need not be held whole."""
    if format.kind == "data":
        return format.grammar is None or _has_independent_rows(format)
    if format.kind != "any" or len(file.head) < input.HEAD or promised_kind(file.name) == "model":
        return False
    opening = _reader(file, format, request, Report())(_first_lines(file), False)
    if opening is None or not opening.data or opening.kernel or opening.settings is not None:
        return False
    return not _has_model(opening) and not lookahead.may_have_more_than_examples(file)


def batches(
    file: Input,
    format: Format,
    request: Request,
    report: Report,
    byte_range: tuple[int, int] | None = None,
    eager: bool = False,
) -> Iterator[Dataset]:
    """A Dataset for each window while there is no error. The rest of the file is still checked.

    With `eager`, each batch is final: its `y` is of the kind that the whole file's is, the rows before the
    first error are given too, and reading stops with that window. Without it, early batches may have numbers
    where later ones have texts or lists.
    """
    request = replace(request, options=replace(request.options, keeps_ast=False))
    stream = _Stream(file, format, request, report, eager)
    if byte_range is None:
        return stream.read(_whole_file(file, format))
    return stream.read_range(*byte_range)


class _Stream:
    """One pass over a file's windows. `checks` has one for each example set so far."""

    def __init__(self, file: Input, format: Format, request: Request, report: Report, eager: bool) -> None:
        self._file, self._format, self._request = file, format, request
        self._report, self._eager = report, eager
        self._parse = _reader(file, format, request, report)
        self.checks: list[TableCheck] = []
        self._has_looked_ahead = False
        self._kind_given: str | None = None
        """What the targets of the batches so far were."""

    def read(self, windows: Windows) -> Iterator[Dataset]:
        for source, is_last in windows:
            if source.offset == 0:
                pipeline.check_encoding(self._file, source, self._format, self._report)
            document = self._parse(source, is_last)
            if document is None:
                return
            self._open_sets(document)
            if self._eager and not is_last:
                self._look_ahead(document)
            before = [check.reporting_to(Report()) for check in self.checks]
            tables = self._check(document, source, is_last)
            if not self._report.errors:
                yield from self._datasets(tables, is_last)
            elif self._eager:
                yield from self._before_error(document, source, before)
                return

    def read_range(self, start: int, end: int) -> Iterator[Dataset]:
        """The lines that begin in a range, read as the file's opening says."""
        if self._format.kind != "data" or not streams(self._file, self._format, self._request):
            name = self._format.name
            raise ValueError(f"{name} files can change their layout midway, so they cannot be read by byte range")
        first_row = self._read_opening(start)
        if first_row is not None:
            windows = self._file.part(max(start, first_row), end, input.WINDOW)
            yield from self.read((source, False) for source in windows)

    def _read_opening(self, range_start: int) -> int | None:
        """Take in the header and the first rows, and give where rows begin, or None if the header is faulty."""
        source = _opening(self._file, self._format)
        without_opening = self._report.fork()
        document = self._parse(source, False)
        if document is None:
            return None
        self._open_sets(document)
        self._look_ahead(document)
        self._check(document, source, is_last=False)
        first_row = _first_row(document, source)
        first_line = source.line(first_row)
        found = self._report.diagnostics()
        if any(fault.severity == "error" and fault.line < first_line for fault in found):
            return None
        # Faults among these rows belong to the range that has them.
        if any(fault.line >= first_line for fault in found):
            self._report.adopt(without_opening)
        if range_start < len(source.data):
            for check in self.checks:
                check.targets.forget()
        return first_row

    def _open_sets(self, document: Document) -> None:
        for _ in document.data[len(self.checks) :]:
            self.checks.append(TableCheck(self._request.options, self._report))

    def _check(self, document: Document, source: Source, is_last: bool) -> list[Table]:
        check_headers(document, self._report)
        tables = [check.feed(table) for check, table in zip(self.checks, document.data, strict=True)]
        for check, table in zip(self.checks, tables, strict=True):
            if not table.blocks and self._format.kind == "data":
                check.bases.check_comments(source)
            if is_last:
                check.finish(table)
                continue
            if self._eager:
                check.targets.settle()
            check.targets.release_window()
        if self._format.kind == "any":
            self._check_sections(document, is_last)
        elif is_last and document.repetitions:
            check_structure(replace(document, data=()), self._request.options, self._report)
        return tables

    def _check_sections(self, document: Document, is_last: bool) -> None:
        """Only in a pipe can mySVM's other sections come as a surprise, after rows that are gone."""
        if _has_model(document):
            self._report.tally(
                Code.UNSUPPORTED,
                1,
                lambda: _first_of_model(document),
                lambda _: "this makes a model of the examples before it, which a pipe cannot give again",
                help="save the text as a file, and give that",
            )
        elif is_last and document.kernel:
            joined = self._format.transformer.join([replace(document, data=())], self._report)
            check_structure(joined, self._request.options, self._report)

    def _datasets(self, tables: list[Table], is_last: bool) -> Iterator[Dataset]:
        for check, table in zip(self.checks, tables, strict=True):
            if not len(table) and (check.rows or not is_last):
                continue
            data = build_dataset(table, check, self._request.options, self._format.name)
            if self._eager and not self._keeps_its_kind(check.targets.census, table):
                return
            yield data

    def _before_error(self, document: Document, source: Source, checks: list[TableCheck]) -> Iterator[Dataset]:
        """The window's rows above the first error. `checks` stand where they did before this window."""
        error_line = min(found.line for found in self._report.diagnostics() if found.severity == "error")
        nb_sound_lines = error_line - source.line(0)
        newlines = np.flatnonzero(np.frombuffer(source.data, np.uint8) == ord("\n"))
        end = newlines[nb_sound_lines - 1] if 0 < nb_sound_lines <= len(newlines) else 0
        for check, whole in zip(checks, document.data, strict=True):
            table = check.feed(_rows_before(whole, end))
            if len(table) and not check.report.errors:
                yield build_dataset(table, check, self._request.options, document.format)

    def _look_ahead(self, document: Document) -> None:
        """One late list of labels makes lists of all targets, and one late word makes texts of all labels."""
        if self._has_looked_ahead or self._format.kind != "data" or not any(map(len, document.data)):
            return
        self._has_looked_ahead = True
        key = _identity(self._file, self._format, self._request)
        if key in _censuses:
            census = _censuses[key]
        else:
            census = _census_if_needed(self._file, self._format, self._request, document.data[0])
        if key and len(_censuses) < _MOST_CENSUSES:
            _censuses[key] = census
        if census is not None:
            self.checks[0].targets.foresee(census)

    def _keeps_its_kind(self, census: Census, table: Table) -> bool:
        """Report a batch whose targets are of another kind than earlier ones, as can happen in a pipe."""
        kind = "lists" if census.has_lists else "texts" if census.has_texts else "numbers"
        if self._kind_given in (None, kind):
            self._kind_given = kind
            return True
        rows = next(rows for rows in table.blocks if len(rows))
        message = f"from about here on the labels are {kind}, but earlier batches have given them as numbers"
        help = "a pipe cannot be read ahead: give iter_data a file, or use load_data"
        self._report.add(Code.UNSUPPORTED, rows.row_span(0), message, help=help)
        return False


def _census_if_needed(file: Input, format: Format, request: Request, opening: Table) -> Census | None:
    """The kinds of target in the whole file, or None if a quick scan shows that its opening tells them."""
    rows = next(rows for rows in opening.blocks if len(rows))
    start = rows.source.offset + int(rows.starts[0])
    if opening.has("class_name"):
        if has_text_labels(opening, request.options):
            return Census(has_texts=True)
        may_change = lookahead.may_have_texts(file, start)
    else:
        is_open = format.grammar is not None and not opening.has("label") and opening.nb_labels is None
        may_change = is_open and lookahead.may_have_lists(file, start)
    if not may_change:
        return None
    with file.again() as twin:
        assert twin is not None
        rehearsal = _Stream(twin, format, request, Report(), eager=False)
        for _ in rehearsal.read(_whole_file(twin, format)):
            if rehearsal.checks[0].targets.census.has_texts:
                break
    return rehearsal.checks[0].targets.census if rehearsal.checks else None


def _identity(file: Input, format: Format, request: Request) -> tuple[object, ...]:
    """What a census depends on. Empty for a file that is not on disk."""
    if not os.path.isfile(file.name):
        return ()
    status = os.stat(file.name)
    version = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    classes = request.options.model.classes if request.options.model else ()
    return version, file.size, file.head[:256], repr(format), repr(request.options), classes


def _reader(file: Input, format: Format, request: Request, report: Report) -> Reader:
    if format.grammar is None:
        from ovoparse.formats.csv import CsvReader

        tables = CsvReader(
            request.options, report, reread=partial(lookahead.windows_again, file) if file.size else None
        )
        return lambda source, _last: tables.read(source)
    parser = pipeline.parser_for(format, request.earlier, report)
    return lambda source, last: pipeline.transform(parser, source, format, request.earlier, report, last)


def _has_independent_rows(format: Format) -> bool:
    """Whether a grammar has rows that can be read apart from those around them.

    They cannot if `times` counts them, or if one late index 0 renumbers those before it.
    """
    grammar = registry.grammar_of(format)
    row_rules = {run.name for run in grammar.rewritten.runs.values() if run.is_rows}
    are_counted = any(step.item in row_rules for step in grammar.rewritten.steps.values())
    return bool(row_rules) and not are_counted and Convention.INDEX_ZERO_ALLOWED not in grammar.written.names


def _has_model(document: Document) -> bool:
    if not document.data:
        return False
    first = document.data[0]
    return first.has("coefficient") or (first.intercept is not None and first.has("index"))


def _first_of_model(document: Document) -> Span:
    table = document.data[0]
    if table.intercept:
        return table.intercept.span
    rows = next(rows for rows in table.blocks if "coefficient" in (*rows.columns, *rows.parts))
    return rows.row_span(int(np.argmax(rows.counts("coefficient") > 0)))


def _first_lines(file: Input) -> Source:
    return Source(file.name, file.head[: file.head.rfind(b"\n") + 1] or file.head)


def _whole_file(file: Input, format: Format) -> Windows:
    """The file's windows, of which the first is long enough to show the layout."""
    windows = file.windows(input.WINDOW)
    first, is_last = next(windows)
    while not is_last and not _shows_layout(first, format):
        following, is_last = next(windows)
        first = Source(file.name, first.data + following.data)
    yield first, is_last
    del first
    yield from windows


def _opening(file: Input, format: Format) -> Source:
    """The whole lines that begin in the file's head, and more if those do not show the layout."""
    size = len(file.head)
    while True:
        source = next(file.part(0, size, size))
        if len(source.data) < size or _shows_layout(source, format):
            return source
        size = 2 * len(source.data)


def _shows_layout(opening: Source, format: Format) -> bool:
    if format.grammar is not None:
        return True
    from ovoparse.formats.csv import holds_sample

    return holds_sample(opening)


def _first_row(document: Document, source: Source) -> int:
    """Where the line of the first row starts, or the end of the text if it has none."""
    starts = [int(rows.starts[0]) for table in document.data for rows in table.blocks if len(rows)]
    return source.data.rfind(b"\n", 0, min(starts)) + 1 if starts else len(source.data)


def _rows_before(table: Table, end: int) -> Table:
    blocks = tuple(rows.slice(0, int(np.searchsorted(rows.starts, end))) for rows in table.blocks)
    return replace(table, blocks=blocks)
