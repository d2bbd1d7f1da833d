"""Reads data a window at a time, in bounded memory, with the checks carried from one window to the next."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from ovoparse import reading
from ovoparse.ast import Document, Table
from ovoparse.checks.build_data import build_dataset
from ovoparse.checks.document import check_headers
from ovoparse.checks.tables import TableCheck
from ovoparse.diagnostics import Report, Source
from ovoparse.formats import Format, registry
from ovoparse.model import Dataset
from ovoparse.request import Request
from ovoparse.system import input
from ovoparse.system.input import Input

Reader = Callable[[Source, bool], Document | None]


def _reader(format: Format, request: Request, report: Report) -> Reader:
    if format.grammar is None:
        from ovoparse.formats.csv import CsvReader

        tables = CsvReader(request.options, report)
        return lambda source, _last: tables.read(source)
    driver = reading.driver_for(format, request.earlier, report)
    return lambda source, last: reading.transform(driver, source, format, request.earlier, report, last)


def _opening(file: Input, format: Format, request: Request) -> Document | None:
    """The first lines as a document, whatever their faults."""
    lines = file.head[: file.head.rfind(b"\n") + 1] or file.head
    return _reader(format, request, Report())(Source(file.name, lines), False)


def streams(file: Input, format: Format, request: Request) -> bool:
    """Whether the file is nothing but data, in lines, so that it need not be held whole."""
    if format.kind == "data" and format.grammar is not None:
        return any(run.is_rows for run in registry.grammar_of(format).rewritten.runs.values())
    if format.kind != "any":
        return format.kind == "data"
    if len(file.head) < input.HEAD or (document := _opening(file, format, request)) is None:
        return False
    return (
        bool(document.data)
        and not document.kernel
        and not any(t.has("coefficient") or t.intercept for t in document.data)
    )


def batches(
    file: Input,
    format: Format,
    request: Request,
    report: Report,
    byte_range: tuple[int, int] | None = None,
    eager: bool = False,
) -> Iterator[Dataset]:
    """A Dataset for each window while there is no error. The rest of the file is still checked.

    With `eager`, the rows before the first error are given too, and reading stops with that window.
    """
    request = replace(request, options=replace(request.options, keeps_ast=False))
    read, checks, document = _reader(format, request, report), list[TableCheck](), None
    windows = file.windows(input.WINDOW) if byte_range is None else _part(file, format, request, *byte_range)
    for source, last in windows:
        if is_first := document is None:
            reading.check_encoding(file, source, format, report)
        if (document := read(source, last)) is None:
            return
        if byte_range and is_first:
            document = replace(
                document, data=tuple(_lines(table, lambda starts: starts < 0) for table in document.data)
            )
        check_headers(document, report)
        checks += [TableCheck(request.options, report) for _ in document.data[len(checks) :]]
        scratch = Report()
        before = [check.reporting_to(scratch) for check in checks]
        tables = [check.feed(table) for check, table in zip(checks, document.data, strict=True)]
        if last:
            for check, table in zip(checks, tables, strict=True):
                check.finish(table)
        if report.errors and eager:
            yield from _before_error(document, source, before, request, report)
            return
        for check, table in zip(checks, tables, strict=True):
            if not report.errors and (len(table) or (last and not check.rows)):
                yield build_dataset(table, check, request.options, format.name)


def _part(file: Input, format: Format, request: Request, start: int, end: int) -> Iterator[tuple[Source, bool]]:
    """The file's header, which says how to read the rest, and then the lines in the range."""
    if format.kind != "data":
        raise ValueError(f"{format.name} files can change their layout midway, so they cannot be read by byte range")
    opening = _opening(file, format, request)
    firsts = [int(rows.starts[0]) for table in (opening.data if opening else ()) for rows in table.blocks if len(rows)]
    first = file.head.rfind(b"\n", 0, min(firsts, default=0)) + 1
    # CSV needs some rows to tell its layout. Those of the opening are dropped once it has.
    header = file.head[:first] if format.grammar else file.head[: file.head.rfind(b"\n") + 1] or file.head
    yield Source(file.name, header), False
    for source in file.part(max(start, first), end, input.WINDOW):
        yield source, False


def _lines(table: Table, wanted: Callable[[np.ndarray], np.ndarray]) -> Table:
    """The first rows of each block, as far as their starts are wanted."""
    return replace(
        table, blocks=tuple(rows.slice(0, int(np.count_nonzero(wanted(rows.starts)))) for rows in table.blocks)
    )


def _before_error(
    document: Document, source: Source, checks: list[TableCheck], request: Request, report: Report
) -> Iterable[Dataset]:
    line = min(found.line for found in report.diagnostics() if found.severity == "error") - source.line(0)
    newlines = np.flatnonzero(np.frombuffer(source.data, np.uint8) == 10)
    end = newlines[line - 1] if 0 < line <= len(newlines) else 0
    for check, whole in zip(checks, document.data, strict=True):
        table = check.feed(_lines(whole, lambda starts: starts < end))
        if len(table) and not check.report.errors:
            yield build_dataset(table, check, request.options, document.format)
