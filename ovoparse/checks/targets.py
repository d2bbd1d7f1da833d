"""Checks what a row says besides its features: its target or labels, and its ids."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast import Convention, Role, Rows, Table
from ovoparse.checks.miscounts import declarations
from ovoparse.checks.rows.suspects import Suspects
from ovoparse.diagnostics import Code, Report, Severity
from ovoparse.model.matrix import Integers

EXACT_INTEGERS = 2**53
"""A 64-bit float holds every whole number up to here."""


@dataclass(frozen=True)
class Census:
    """Which kinds of target a table has. One row, anywhere, can decide how all the others are read."""

    nb_singles: int = 0
    """The rows with one number for a target."""
    nb_lists: int = 0
    """The rows with a list of labels, such as `1,5`."""
    declares_labels: bool = False
    """Whether a header gives the number of labels, which makes a list of every target."""
    has_texts: bool = False
    """Whether some label of a table is a word or a code, so that all are texts."""

    @property
    def has_lists(self) -> bool:
        return self.nb_lists > 0 or self.declares_labels


class TargetCheck:
    """Every row has a target or none has, unless targets are lists of labels, which may be empty.

    Whether a row breaks that rule depends on rows that may come in a later window, so `settle` gives the verdict.
    """

    def __init__(self, report: Report) -> None:
        self.report = report
        self.census = Census()
        self._census_is_complete = False
        self._reads_missing_as_zero = False
        self.forget()

    def forget(self) -> None:
        """Drop the rows that await a verdict."""
        self._bare = Suspects()
        """The rows without a target."""
        self._reals = Suspects()
        """The targets that cannot be labels."""
        self._lists = Suspects()
        """The lists of labels."""

    def foresee(self, census: Census) -> None:
        """Take the census of the whole file from an earlier pass."""
        self.census = census
        self._census_is_complete = True

    def note_texts(self) -> None:
        """A label has turned out to be no number, so the labels of all later windows are texts too."""
        self.census = replace(self.census, has_texts=True)

    def start(self, table: Table) -> None:
        self._reads_missing_as_zero = Convention.COUNTS_ARE_ADVISORY in table.conventions
        if table.nb_labels is not None:
            self.census = replace(self.census, declares_labels=True)

    def feed(self, rows: Rows, table: Table) -> None:
        self._take_census(rows)
        self._check_label_range(rows, table)
        # A grammar that takes the fields in any order cannot also hold each to once a row.
        if Convention.INDICES_IN_ANY_ORDER in table.conventions:
            self._check_once_a_row(rows, Role.TARGET, "target", help="a number without an index is the target")
            self._check_once_a_row(rows, Role.COEFFICIENT, "alpha")
        self._check_ids(rows)

    def _check_ids(self, rows: Rows) -> None:
        if Role.SID in rows.columns:
            is_wrong = rows.columns[Role.SID].values < 1
            self._report_fields(rows, Role.SID, is_wrong, Code.OUT_OF_RANGE, "a sid must be at least 1")
        if Role.KERNEL_ID in rows.columns:
            message = "only kernel id 0 is supported; SVMlight combines vectors of equal ids only"
            is_wrong = rows.columns[Role.KERNEL_ID].values != 0
            self._report_fields(rows, Role.KERNEL_ID, is_wrong, Code.UNSUPPORTED, message)

    def release_window(self) -> None:
        """Keep only the lines of the rows that await a verdict, and not the window around them."""
        self._bare = self._bare.detached()
        self._reals = self._reals.detached()
        self._lists = self._lists.detached()

    def settle(self) -> None:
        """Report the rows that do not fit the kind of targets that the census shows."""
        if self.census.has_lists:
            self._report_mixed()
        elif self.census.nb_singles:
            self._report_missing()

    def _take_census(self, rows: Rows) -> None:
        has_single = rows.counts(Role.TARGET) > 0
        has_list = rows.counts(Role.LABEL) > 0
        if not self._census_is_complete:
            self.census = replace(
                self.census,
                nb_singles=self.census.nb_singles + int(np.count_nonzero(has_single)),
                nb_lists=self.census.nb_lists + int(np.count_nonzero(has_list)),
            )
        # Which of these are faults depends on the whole census, so all three kinds are kept for now.
        if Role.CLASS_NAME not in rows.columns:
            bare = np.flatnonzero(~(has_single | has_list | rows.damaged))
            self._bare = self._bare.plus(bare, rows.row_span)
        if Role.TARGET in rows.columns:
            targets = rows.columns[Role.TARGET].values
            is_no_label = (targets != np.floor(targets)) | (targets < 0) | (targets > EXACT_INTEGERS)
            self._reals = self._reals.plus(np.flatnonzero(is_no_label), partial(rows.span, Role.TARGET))
        if Role.LABEL in rows.columns:
            first_labels: Integers = rows.columns[Role.LABEL].offsets[:-1][has_list]
            self._lists = self._lists.plus(first_labels, partial(rows.span, Role.LABEL))

    def _report_missing(self) -> None:
        message = "this row has no target, but other rows have one"
        if self._reads_missing_as_zero:
            self._bare.report(
                self.report, Code.MISSING_TARGET, f"{message}; it is read as 0", severity=Severity.WARNING
            )
        else:
            self._bare.report(self.report, Code.MISSING_TARGET, message)
        self._bare = Suspects()

    def _report_mixed(self) -> None:
        """Among real or signed targets, 1,5 is a number with a decimal comma and not a list. The fewer are blamed."""
        if not self._reals.count:
            return
        if 0 < self.census.nb_lists <= self.census.nb_singles:
            message = "this reads as a list of labels, but other rows have real targets; is it a decimal comma?"
            self._lists.report(self.report, Code.MIXED_TARGETS, message)
            self._lists = Suspects()
        else:
            message = "other rows have lists of labels, and a label is a whole number from 0 up"
            self._reals.report(self.report, Code.MIXED_TARGETS, message)
            self._reals = Suspects()

    def _report_fields(self, rows: Rows, role: Role, is_wrong: NDArray[np.bool_], code: Code, message: str) -> None:
        def add(place: int) -> None:
            self.report.add(code, rows.span(role, place), message)

        self.report.each(code, np.flatnonzero(is_wrong), add)

    def _check_once_a_row(self, rows: Rows, role: Role, noun: str, help: str | None = None) -> None:
        def add(row: int) -> None:
            first = int(rows.columns[role].offsets[row])
            message = f"this row has a second {noun}"
            related = [(rows.span(role, first), "the first")]
            self.report.add(Code.REPEATED_FIELD, rows.span(role, first + 1), message, help=help, related=related)

        self.report.each(Code.REPEATED_FIELD, np.flatnonzero(rows.counts(role) > 1), add)

    def _check_label_range(self, rows: Rows, table: Table) -> None:
        if (declared := table.nb_labels) is None:
            return
        # Single labels and lists are in two columns, and are merged so that the file's first faults are shown.
        found: list[tuple[int, Role, int]] = []
        for role in (Role.TARGET, Role.LABEL):
            column = rows.columns.get(role)
            if column is None:
                continue
            places = np.flatnonzero(column.values >= declared.value)
            owners = np.searchsorted(column.offsets, places, "right")
            found += zip(owners.tolist(), repeat(role), places.tolist())
        found.sort()

        def add(number: int) -> None:
            _, role, place = found[number]
            message = f"labels count from 0, and {declared.name} is {declared.value}"
            self.report.add(Code.OUT_OF_RANGE, rows.span(role, place), message, related=declarations([declared]))

        self.report.each(Code.OUT_OF_RANGE, range(len(found)), add)
