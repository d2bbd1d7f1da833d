"""Checks rows, of examples or of support vectors. A table may come a window at a time."""

from copy import copy
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING

import numpy as np

from ovoparse.ast import Convention, Role, Rows, Table, Value
from ovoparse.ast.columns import ColumnHeader
from ovoparse.checks.finite import check_finite
from ovoparse.checks.miscounts import report_count, there_are
from ovoparse.checks.options import Options
from ovoparse.checks.rows import indices
from ovoparse.checks.rows.bases import BaseCheck
from ovoparse.checks.rows.coefficients import check_coefficients
from ovoparse.checks.rows.model_width import check_model_width
from ovoparse.checks.rows.repeats import check_repeats
from ovoparse.checks.rows.widths import WidthCheck, is_dense
from ovoparse.checks.targets import TargetCheck
from ovoparse.diagnostics import Code, Report, Severity, Span

if TYPE_CHECKING:
    from ovoparse.checks.columns.check import ColumnCheck


class TableCheck:
    """Call `feed` with each window of a table, and `finish` with the last.

    For a model's rows, `coefficients` is how many lead each of them, and its name says why. Without a name, the rows
    are not held to that number. For examples it is None.
    """

    def __init__(self, options: Options, report: Report, coefficients: Value[int] | None = None) -> None:
        self.report = report
        self.width = 0
        """The number of features so far, declared or seen."""
        self.is_declared = False
        """Whether `width` is certain. Sparse rows alone need not show their last features."""
        self.rows = 0
        """The number of rows so far."""
        self.doubtful = 0
        """How many of them are so damaged that they may stand for no row or for two."""
        self._options = options
        self._coefficients = coefficients
        self._is_model = coefficients is not None
        self._is_cut_short = False
        self._widths = WidthCheck(report, coefficients)
        self.bases = BaseCheck(options, report, is_model=self._is_model)
        self.targets = TargetCheck(report)
        self.columns: ColumnCheck | None = None
        """For rows of cells. The first window has all of their header."""

    @property
    def base(self) -> int:
        """The index of the first feature."""
        return self.bases.base

    def reporting_to(self, report: Report) -> "TableCheck":
        """A copy that goes on from here by itself."""
        twin = copy(self)
        twin._widths = copy(self._widths)
        twin.bases = copy(self.bases)
        twin.targets = copy(self.targets)
        twin.report = twin._widths.report = twin.bases.report = twin.targets.report = report
        twin.columns = self.columns and self.columns.reporting_to(report)
        return twin

    def feed(self, table: Table) -> Table:
        """Checks a table's rows, and returns it with the numbers that stand side by side split by their roles."""
        if table.header:
            return self._feed_cells(table, table.header)
        self.bases.start(table)
        self.targets.start(table)
        nb_ins = table.nb_ins
        # A model's counts have been checked with its header.
        if nb_ins and nb_ins.value < 0 and not self._is_model:
            self.report.add(Code.OUT_OF_RANGE, nb_ins.span, f"{nb_ins.name} must be at least 0, but is {nb_ins.value}")
        widths = table.widths or [nb_ins] * len(table.blocks)
        blocks = tuple(self._check_block(table, rows, width) for rows, width in zip_longest(table.blocks, widths))
        if nb_ins and nb_ins.value >= 0:
            self._declare_width(nb_ins.value)
        return replace(table, blocks=blocks)

    def finish(self, table: Table) -> None:
        """Reports what only the whole table shows."""
        self.targets.settle()
        self.bases.finish(table)
        declared = table.nb_rows
        if declared and not self.agrees_with(declared.value):
            but = there_are(self.rows, table.noun)
            advisory = Convention.COUNTS_ARE_ADVISORY in table.conventions
            report_count(self.report, Code.EXAMPLE_COUNT, declared, self.rows, but, advisory=advisory)

    def agrees_with(self, count: int) -> bool:
        """Whether the number of rows is `count`, or may have been before the damage that is reported already."""
        return abs(self.rows - count) <= self.doubtful or (self._is_cut_short and self.rows < count)

    def _declare_width(self, width: int) -> None:
        self.width = max(self.width, width)
        self.is_declared = True

    def _column_check(self, header: ColumnHeader) -> "ColumnCheck":
        # Most formats declare no columns, and start up sooner without this.
        from ovoparse.checks.columns.check import ColumnCheck

        if self.columns is None:
            self.columns = ColumnCheck(header, self._options, self.report)
            if self.columns.choice:
                self._declare_width(len(self.columns.choice.features))
        return self.columns

    def _feed_cells(self, table: Table, header: ColumnHeader) -> Table:
        columns = self._column_check(header)
        blocks = tuple(columns.feed(table, rows, self.base) for rows in table.blocks)
        for rows in blocks:
            if columns.choice:
                # A sparse model has no index for a rare feature, so sparse rows may well have more than it.
                is_sparse = Role.INDEX in rows.columns or Role.VALUE not in rows.columns
                self._check_model_width(table, rows, Value(self.width, name="columns" if is_sparse else ""))
            self._count(rows)
        return columns.described(replace(table, blocks=blocks))

    def _check_block(self, table: Table, rows: Rows, declared_width: Value[int] | None) -> Rows:
        # Dense rows go first, since the other checks need their numbers split by role.
        if is_dense(rows):
            rows = self._check_dense(table, rows, declared_width)
        check_repeats(rows, self.report)
        if self._coefficients and self._coefficients.name:
            self.doubtful += check_coefficients(rows, self._coefficients, self.rows, self.report)
        if Role.INDEX in rows.columns:
            self._check_sparse(table, rows, declared_width)
        self._check_finite(rows)
        self.targets.feed(rows, table)
        may_be_sparse = not rows.parts and Role.CLASS_NAME not in rows.columns
        if may_be_sparse:
            self.bases.check_comments(rows.source)
        if Convention.NO_EMPTY_LINES in table.conventions:
            _warn_of_empty_lines(rows, self.report)
        self._count(rows)
        return rows

    def _count(self, rows: Rows) -> None:
        self.rows += len(rows)
        self.doubtful += int(np.count_nonzero(rows.damaged))
        if len(rows):
            self._is_cut_short = bool(rows.damaged[-1]) and not rows.source.data.endswith(b"\n")

    def _check_dense(self, table: Table, rows: Rows, declared_width: Value[int] | None) -> Rows:
        rows, width = self._widths.feed(table, rows, declared_width, rows_before=self.rows)
        self._declare_width(width.value)
        self._check_model_width(table, rows, width)
        return rows

    def _check_model_width(self, table: Table, rows: Rows, width: Value[int]) -> None:
        if self._options.nb_ins and not rows.damaged.all():
            due = self._options.nb_ins
            if self.bases.model and self.bases.model.lacks_first_feature:
                due += 1
            check_model_width(table, rows, width, due=due, options=self._options, report=self.report)

    def _check_sparse(self, table: Table, rows: Rows, declared_width: Value[int] | None) -> None:
        self.bases.feed(rows, table)
        any_order = Convention.INDICES_IN_ANY_ORDER in table.conventions
        indices.check_order(rows, self.base, self.report, any_order=any_order)

        # Only the first limit that the rows exceed is reported, so that an index gets one message.
        width = int(rows.columns[Role.INDEX].values.max()) + 1 - self.base
        model_width = None if self._options.any_width else self._options.nb_ins
        if model_width is not None and width > model_width:
            indices.check_width(rows, self.base, Value(model_width, name="the model's number of inputs"), self.report)
        elif declared_width and width > declared_width.value >= 0:
            advisory = Convention.COUNTS_ARE_ADVISORY in table.conventions
            indices.check_width(rows, self.base, declared_width, self.report, advisory=advisory)
        elif width > indices.MAX_INT64:
            limit = Value(indices.MAX_INT64, name="the most that an array can have")
            indices.check_width(rows, self.base, limit, self.report)
        self.width = max(self.width, width)

    def _check_finite(self, rows: Rows) -> None:
        if self._options.allow_nan and not self._is_model:
            return
        help = None if self._is_model else "--allow-nan (allow_nan=True) reads it all the same"
        for role, column in rows.columns.items():
            if column.values.dtype == np.float64:
                check_finite(column.values, partial(rows.span, role), self.report, help)


def _warn_of_empty_lines(rows: Rows, report: Report) -> None:
    if not len(rows):
        return

    def add(start: int) -> None:
        message = "a line without a support vector is skipped here, but the format's own tool would misread it"
        report.add(Code.EMPTY_LINE, Span(rows.source, start, start), message, severity=Severity.WARNING)

    # The tool stops at its last row, so what follows that does no harm.
    report.each(Code.EMPTY_LINE, rows.gaps[rows.gaps < rows.starts[-1]], add, Severity.WARNING)
