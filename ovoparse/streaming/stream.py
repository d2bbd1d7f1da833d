"""One pass over a file's windows, with the parser's state and the checks carried from each window to the next."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum, auto

import numpy as np

from ovoparse import pipeline
from ovoparse.ast import Document, Table
from ovoparse.checks.tables import TableCheck
from ovoparse.checks.targets import Census
from ovoparse.diagnostics import Code, Report, Severity, Source
from ovoparse.formats.base import FileKind, Format
from ovoparse.loading import check_opening
from ovoparse.lowering.datasets import build_dataset
from ovoparse.model import Dataset
from ovoparse.request import Request
from ovoparse.streaming import windows
from ovoparse.streaming.windows import Window
from ovoparse.system.input import Input


class _TargetKind(StrEnum):
    """What a batch's `y` holds."""

    NUMBERS = auto()
    TEXTS = auto()
    LISTS = auto()


class Stream:
    """`eager` is as for `streaming.batches`. `foresight` gives the whole file's census, from its first rows."""

    def __init__(
        self,
        file: Input,
        format: Format,
        request: Request,
        report: Report,
        *,
        eager: bool = False,
        foresight: Callable[[Table], Census | None] | None = None,
    ) -> None:
        self._file = file
        self._format = format
        self._options = request.options
        self._report = report
        self._eager = eager
        self._foresight = foresight
        self._reader = format.reader(request.options, report, earlier=request.earlier, streamed=file)
        self._kind_given: _TargetKind | None = None
        self.checks: list[TableCheck] = []
        """One for each example set so far."""

    def read(self, file_windows: Iterable[Window]) -> Iterator[Dataset]:
        for source, is_last in file_windows:
            if source.offset == 0:
                check_opening(self._file, source, self._format, self._report)
            document = self._parse(source, is_last)
            if document is None:
                return
            if self._eager and not is_last:
                self._look_ahead(document)
            # Should this window have an error, the rows above it are checked again, from here and in silence.
            checks_before = [check.reporting_to(Report()) for check in self.checks]
            tables = self._check(document, source, is_last)
            if not self._report.errors:
                yield from self._lower(tables, is_last)
            elif self._eager:
                yield from self._lower_above_error(document, source, checks_before)
                return

    def read_range(self, start: int, end: int) -> Iterator[Dataset]:
        """The lines that begin in a range of bytes, read as the file's opening says."""
        first_row = self._read_opening(start)
        if first_row is not None:
            yield from self.read(windows.byte_range(self._file, max(start, first_row), end))

    def _read_opening(self, range_start: int) -> int | None:
        """Take in the header and the first rows, and give where rows begin, or None if the header is faulty."""
        source = windows.opening(self._file, self._format)
        without_opening = self._report.copy()
        document = self._parse(source, is_last=False)
        if document is None:
            return None
        self._look_ahead(document)
        self._check(document, source, is_last=False)

        first_row = _first_row_start(document, source)
        first_line = source.line(first_row)
        faults = self._report.diagnostics()
        if any(fault.severity == Severity.ERROR and fault.line < first_line for fault in faults):
            return None
        # Faults among these rows belong to the range that has them.
        if any(fault.line >= first_line for fault in faults):
            self._report.replace_with(without_opening)
        # Rows that are about to be read again must not await a verdict twice.
        if range_start < len(source.data):
            for check in self.checks:
                check.targets.forget()
        return first_row

    # ---- Parse

    def _parse(self, source: Source, is_last: bool) -> Document | None:
        """The document so far, with this window's rows. Each example set that begins here gets its check."""
        document = self._reader.read(source, is_last)
        if document is None:
            return None
        while len(self.checks) < len(document.data):
            self.checks.append(TableCheck(self._options, self._report))
        return document

    def _look_ahead(self, document: Document) -> None:
        """Done once, as soon as there are rows."""
        has_rows = any(len(table) for table in document.data)
        if self._foresight is None or self._format.kind != FileKind.DATA or not has_rows:
            return
        census = self._foresight(document.data[0])
        self._foresight = None
        if census is not None:
            self.checks[0].targets.foresee(census)

    # ---- Check

    def _check(self, document: Document, source: Source, is_last: bool) -> list[Table]:
        """Gives the tables as checked, with each number in its role."""
        self._format.check(document, self._report)
        tables = [check.feed(table) for check, table in zip(self.checks, document.data, strict=True)]
        for check, table in zip(self.checks, tables, strict=True):
            # A window with no rows may still have the comment that says that indices count from 0.
            if not table.blocks and self._format.kind == FileKind.DATA:
                check.bases.check_comments(source)
            if is_last:
                check.finish(table)
                continue
            # A batch that is final must have its verdict now, not when the file ends.
            if self._eager:
                check.targets.settle()
            check.targets.release_window()
        if self._format.check_streamable(document, self._report) and is_last:
            self._check_rest(document)
        return tables

    def _check_rest(self, document: Document) -> None:
        """What the file has besides its rows, which is complete only at its end."""
        rest = self._format.join([replace(document, data=())], self._report)
        pipeline.check(rest, self._format, self._options, self._report)

    # ---- Lower

    def _lower(self, tables: Sequence[Table], is_last: bool) -> Iterator[Dataset]:
        for check, table in zip(self.checks, tables, strict=True):
            # A set with no rows at all still gives one Dataset, which has its width.
            is_empty_set = is_last and not check.rows
            if not len(table) and not is_empty_set:
                continue
            data = build_dataset(table, check, self._options, self._format.name)
            if self._eager and not self._keeps_its_kind(check.targets.census, table):
                return
            yield data

    def _lower_above_error(
        self, document: Document, source: Source, checks_before: Sequence[TableCheck]
    ) -> Iterator[Dataset]:
        """The window's rows above the first error."""
        errors = [fault for fault in self._report.diagnostics() if fault.severity == Severity.ERROR]
        sound_end = _end_of_lines_before(min(error.line for error in errors), source)
        for check, whole in zip(checks_before, document.data, strict=True):
            table = check.feed(_rows_before(sound_end, whole))
            if len(table) and not check.report.errors:
                yield build_dataset(table, check, self._options, document.format)

    def _keeps_its_kind(self, census: Census, table: Table) -> bool:
        """Report a batch whose targets are of another kind than earlier ones, as can happen in a pipe."""
        kind = _target_kind(census)
        if self._kind_given in (None, kind):
            self._kind_given = kind
            return True
        rows = next(rows for rows in table.blocks if len(rows))
        message = f"from about here on the labels are {kind}, but earlier batches have given them as numbers"
        help = "a pipe cannot be read ahead: give iter_data a file, or use load_data"
        self._report.add(Code.UNSUPPORTED, rows.row_span(0), message, help=help)
        return False


def _target_kind(census: Census) -> _TargetKind:
    if census.has_lists:
        return _TargetKind.LISTS
    if census.has_texts:
        return _TargetKind.TEXTS
    return _TargetKind.NUMBERS


def _first_row_start(document: Document, source: Source) -> int:
    """Where the line of the first row starts, or the end of the text if it has none."""
    starts = [int(rows.starts[0]) for table in document.data for rows in table.blocks if len(rows)]
    if not starts:
        return len(source.data)
    return source.data.rfind(b"\n", 0, min(starts)) + 1


def _end_of_lines_before(line: int, window: Source) -> int:
    """Where a window's lines above a line of the file end. 0 if that line is not in the window."""
    nb_lines = line - window.line(0)
    newlines = np.flatnonzero(np.frombuffer(window.data, np.uint8) == ord("\n"))
    if not 0 < nb_lines <= len(newlines):
        return 0
    return int(newlines[nb_lines - 1])


def _rows_before(end: int, table: Table) -> Table:
    blocks = tuple(rows.slice(0, int(np.searchsorted(rows.starts, end))) for rows in table.blocks)
    return replace(table, blocks=blocks)
