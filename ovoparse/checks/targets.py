"""Checks what a row says besides its features: its target or labels, and its ids."""

import numpy as np

from ovoparse.ast import Rows, Table
from ovoparse.checks.cardinality import declarations
from ovoparse.diagnostics import Report
from ovoparse.diagnostics.record import Severity


class TargetCheck:
    """Every row has a target or none has, unless targets are lists of labels, which may be empty."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self.has_lists = self.has_targets = self.has_words = False
        self._bare: Rows | None = None
        """The first rows of an earlier window, if none of them had a target."""

    def start(self, table: Table) -> None:
        self.has_lists |= table.has("label") or table.nb_labels is not None
        self.has_targets |= table.has("target")

    def feed(self, rows: Rows, table: Table) -> None:
        lenient = "counts_are_advisory" in table.conventions
        if self.has_lists:
            self._labels(rows, table)
        elif self.has_targets:
            for bare in filter(None, (self._bare, rows)):
                self._missing(bare, "warning" if lenient else "error")
            self._bare = None
        elif self._bare is None and len(rows):
            self._bare = rows.slice(0, 1)
        for role in ("target", "coefficient") if "indices_in_any_order" in table.conventions else ():
            self._twice(rows, role)
        if "sid" in rows.columns:
            self._each(rows, "sid", rows.columns["sid"].values < 1, "out-of-range", "a sid must be at least 1")
        if "kernel_id" in rows.columns:
            message = "only kernel id 0 is supported; SVMlight combines vectors of equal ids only"
            self._each(rows, "kernel_id", rows.columns["kernel_id"].values != 0, "unsupported", message)

    def _each(self, rows: Rows, role: str, wrong: np.ndarray, code: str, message: str) -> None:
        self.report.each(
            code, np.flatnonzero(wrong), lambda place: self.report.add(code, rows.span(role, place), message)
        )

    def _missing(self, rows: Rows, severity: Severity) -> None:
        def add(row: int) -> None:
            message = "this row has no target, but other rows have one" + "; it is read as 0" * (severity == "warning")
            self.report.add("missing-target", rows.row_span(row), message, severity=severity)

        if "target" not in rows.columns or len(rows.columns["target"].values) != len(rows) or severity == "warning":
            self.report.each(
                "missing-target", np.flatnonzero((rows.counts("target") == 0) & ~rows.damaged), add, severity
            )

    def _twice(self, rows: Rows, role: str) -> None:
        def add(row: int) -> None:
            first = int(rows.columns[role].offsets[row])
            message = f"this row has a second {'alpha' if role == 'coefficient' else 'target'}"
            help = "a number without an index is the target" if role == "target" else None
            related = [(rows.span(role, first), "the first")]
            self.report.add("repeated-field", rows.span(role, first + 1), message, help=help, related=related)

        self.report.each("repeated-field", np.flatnonzero(rows.counts(role) > 1), add)

    def _labels(self, rows: Rows, table: Table) -> None:
        report = self.report
        # Beside values with decimal commas, 1,5 may be a number too, and mending only the values would hide that.
        report.doubt("decimal-comma")
        if "target" in rows.columns:
            single = rows.columns["target"].values
            real = (single != np.floor(single)) | (single < 0) | (single > 2**53)
            if real.any() and "label" in rows.columns and np.count_nonzero(rows.counts("label")) <= len(single):
                # Among real or signed targets, 1,5 is a number with a decimal comma and not a list.
                firsts = np.zeros(len(rows.columns["label"].values), np.bool_)
                firsts[rows.columns["label"].offsets[:-1][rows.counts("label") > 0]] = True
                message = "this reads as a list of labels, but other rows have real targets; is it a decimal comma?"
                self._each(rows, "label", firsts, "mixed-targets", message)
            else:
                self._each(
                    rows,
                    "target",
                    real,
                    "mixed-targets",
                    "other rows have lists of labels, and a label is a whole number from 0 up",
                )
        if declared := table.nb_labels:
            for role in rows.columns.keys() & {"target", "label"}:

                def add(place: int, role: str = role) -> None:
                    message = f"labels count from 0, and {declared.name} is {declared.value}"
                    report.add("out-of-range", rows.span(role, place), message, related=declarations([declared]))

                report.each("out-of-range", np.flatnonzero(rows.columns[role].values >= declared.value), add)
