"""Holds rows of cells to the columns that their header declares, and makes rows of features and labels of them."""

from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np

from ovoparse.ast import Column, Convention, Role, Rows, Table, Value
from ovoparse.ast.arrays import Flags
from ovoparse.ast.columns import ColumnHeader, ColumnNode
from ovoparse.ast.vocabulary import ColumnKind
from ovoparse.checks.columns.cells import CellReader, Contents
from ovoparse.checks.columns.choice import Choice
from ovoparse.checks.columns.declared_choice import choose_declared
from ovoparse.checks.columns.faults import Misfit, report_misfits, span_at
from ovoparse.checks.columns.features import Features, labels_of
from ovoparse.checks.columns.header import check_header
from ovoparse.checks.columns.placing import Placed, place_cells
from ovoparse.checks.columns.refusal import Refusal
from ovoparse.checks.finite import check_finite
from ovoparse.checks.options import Options
from ovoparse.checks.rows.repeats import check_repeats
from ovoparse.checks.rows.suspects import Suspects
from ovoparse.checks.rows.widths import WidthCheck
from ovoparse.diagnostics import Code, Report
from ovoparse.diagnostics.wording import counted, quote

_NAN_HELP = "--allow-nan (allow_nan=True) reads it all the same"
_MISSING_HELP = "--allow-nan (allow_nan=True) reads them as NaN, and --skip-columns (skip_columns=) leaves columns out"


class ColumnCheck:
    """Making one checks the header and chooses the columns. Then call `feed` with each block of rows."""

    def __init__(self, header: ColumnHeader, options: Options, report: Report) -> None:
        self.report = report
        self._header = header
        self._options = options
        self._widths = WidthCheck(report, coefficients=None)
        self._misfits: frozenset[Misfit] = frozenset()
        self._has_labelled_rows = False
        self._unlabelled = Suspects()
        self._is_known = check_header(header, report) and bool(header.columns) and not header.is_partial
        """Whether the columns are certain. If not, their one fault would echo in every row."""
        self.choice = self._choose() if self._is_known else None
        """None after an error."""
        self._reader = CellReader(header)
        self._features = Features(header, self.choice.features if self.choice else ())

    def reporting_to(self, report: Report) -> "ColumnCheck":
        """A copy that goes on from here by itself."""
        twin = copy(self)
        twin._widths = copy(self._widths)
        twin.report = twin._widths.report = report
        return twin

    @property
    def label(self) -> ColumnNode | None:
        if self.choice is None or self.choice.label is None:
            return None
        return self._header.columns[self.choice.label]

    def described(self, table: Table) -> Table:
        """The table with the names of its features, and with the columns that are left out."""
        if self.choice is None:
            return table
        columns = self._header.columns
        names = tuple(columns[column].name.text for column in self.choice.features)
        skipped = tuple(Value(words, columns[column].span) for column, words in self.choice.skipped.items())
        return replace(table, feature_names=names if any(names) else (), passed_over=skipped)

    def feed(self, table: Table, rows: Rows, base: int) -> Rows:
        """Returns the rows with values and labels in place of their cells. The first feature gets the index `base`."""
        if not self._is_known or not len(rows):
            return replace(rows, columns={}, damaged=np.ones(len(rows), np.bool_))
        check_repeats(rows, self.report)
        columns = self._header.columns
        width = Value(len(columns), columns[-1].name.span, "the number of columns")
        first_index = 0 if Convention.ZERO_BASED in table.conventions else 1
        placed = place_cells(table, rows, width, first_index, self._widths)
        contents = self._reader.read(rows.source, placed.cells, placed.columns)
        self._check_contents(placed, contents)

        others = {role: column for role, column in rows.columns.items() if role not in (Role.CELL, Role.INDEX)}
        features = self._features.of(placed, contents, base)
        return replace(placed.rows, columns={**others, **features, **self._labels(placed, contents)})

    def _choose(self) -> Choice | None:
        try:
            return choose_declared(self._header, self._options)
        except Refusal as refusal:
            self.report.add(refusal.code, refusal.span, refusal.message, help=refusal.help)
            return None

    def _check_contents(self, placed: Placed, contents: Contents) -> None:
        if contents.is_faulty.any():
            places = np.flatnonzero(contents.is_faulty)
            self._misfits = report_misfits(placed, places, self._header, self._misfits, self.report)
        if self._options.allow_nan:
            return
        check_finite(contents.numbers.ravel(), partial(span_at, placed), self.report, _NAN_HELP)
        if costs := placed.rows.columns.get(Role.COST):
            check_finite(costs.values, partial(placed.rows.span, Role.COST), self.report, _NAN_HELP)
        if self._options.needs_numbers and contents.is_missing.any():
            self._report_missing_features(placed, contents.is_missing)

    def _report_missing_features(self, placed: Placed, is_missing: Flags) -> None:
        def message(total: int) -> str:
            return f"features must be numbers, but they have {counted(total, 'missing value')}"

        places = np.flatnonzero(is_missing & self._features.are_among(placed.columns))
        if len(places):
            first = partial(span_at, placed, int(places[0]))
            self.report.tally(Code.MISSING_VALUE, len(places), first, message, help=_MISSING_HELP)

    def _labels(self, placed: Placed, contents: Contents) -> dict[str, Column]:
        """Rows to be predicted usually have no label at all, which is sound. Only some without one need a decision."""
        if self.choice is None or self.choice.label is None:
            return {}
        declared = self._header.columns[self.choice.label]
        labels = labels_of(placed, contents, self._header, self.choice.label)
        may_be_nan = declared.kind == ColumnKind.NUMERIC and self._options.allow_nan
        if not self._options.needs_numbers or may_be_nan:
            return {labels.role: labels.column}

        self._has_labelled_rows |= bool((~labels.is_missing & ~placed.rows.damaged).any())
        unlabelled = np.flatnonzero(labels.is_missing)
        self._unlabelled = self._unlabelled.plus(unlabelled, placed.rows.row_span).detached()
        if not self._has_labelled_rows:
            return {}
        self._report_unlabelled(declared)
        return {labels.role: labels.column}

    def _report_unlabelled(self, label: ColumnNode) -> None:
        name = quote(label.name.text)
        unlabelled, self._unlabelled = self._unlabelled, Suspects()
        if not unlabelled.count:
            return

        def message(total: int) -> str:
            return f"the label {name} is missing in {counted(total, 'row')}, but others have one"

        help = f"give --skip-columns (skip_columns=) the column {name} to read all rows without labels"
        if label.kind == ColumnKind.NUMERIC:
            help += ", or read the missing ones as NaN with --allow-nan (allow_nan=True)"
        self.report.tally(Code.MISSING_VALUE, unlabelled.count, lambda: unlabelled.held[0], message, help=help)
