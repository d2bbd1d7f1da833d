"""Settles whether the indices of a table count from 0 or from 1. The base is never guessed."""

from functools import partial

import numpy as np

from ovoparse.ast import Convention, Role, Rows, Table
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code, Report, Severity, Source, Span
from ovoparse.diagnostics.wording import counted
from ovoparse.model.index_base import SAY_THE_BASE, TWO_BASES, Numbering

_DECLARATION = b"# Column indices are zero-based"
"""scikit-learn's comment. The grammar takes it before the first row, and skips it like any comment after that."""


class BaseCheck:
    """`base` is the index of the first feature, so far as the options, the model and the text so far tell."""

    def __init__(self, options: Options, report: Report, is_model: bool) -> None:
        self.report = report
        self._is_model = is_model
        self._stated_base = options.model_base if is_model else None
        """What the user says about these rows, if they are a model's."""
        self.model = Numbering.of(options.model) if options.model else None
        """The numbering of the model that the data is for."""
        if self._stated_base is not None:
            # A stated base 0 takes effect in `start`, if the format or the rows have an index 0.
            is_zero_based = False
        else:
            is_zero_based = options.zero_based or (self.model is not None and self.model.first_index == 0)
        self.base = 0 if is_zero_based else 1
        self._nb_zeros = 0
        self._first_zero: Span | None = None
        """The index 0 that made the file count from 0, if one did."""

    def start(self, table: Table) -> None:
        if Convention.ZERO_BASED in table.conventions:
            self.base = 0
        # Where a format's own tool has no index 0, the model's columns stay as its other counts describe them.
        if self._stated_base == 0 and (Convention.INDEX_ZERO_ALLOWED in table.conventions or _count_zeros(table)):
            self.base = 0

    def feed(self, rows: Rows, table: Table) -> None:
        indices = rows.columns[Role.INDEX].values
        if indices.min() <= 0:
            self._check_negatives(rows)
            if self.base == 1:
                self._check_zeros(rows, table)
        # Data that counts from 0 lines up in two ways with a model that does not show how it counts.
        if self.base == 0 and self.model and self.model.first_index is None:
            first_index = partial(rows.span, Role.INDEX, 0)
            self.report.tally(Code.MODEL_BASE, 1, first_index, lambda _: TWO_BASES, help=SAY_THE_BASE)

    def check_comments(self, source: Source) -> None:
        """Rows after scikit-learn's comment count from 0, which those before it were not said to."""
        # The search for one byte is much the quicker, and most files have no comment.
        if self.base == 0 or self._is_model or b"#" not in source.data:
            return
        start = source.data.find(_DECLARATION)
        while start >= 0:
            line = Span(source, start, start).whole_line
            if source.data[line.start : line.end].strip() == _DECLARATION:
                self.report.add(
                    Code.LATE_BASE,
                    line,
                    "this says that indices count from 0, but the rows before it may count from 0 or from 1",
                    help="if all count from 0, move it to the top or give --zero-based (zero_based=True); "
                    "if two files were joined, convert each with --index-base 1 first",
                )
            start = source.data.find(_DECLARATION, line.end)

    def finish(self, table: Table) -> None:
        """Many published models count from 0, but one index 0 among all the vectors looks like a typo."""
        if self._first_zero and self._nb_zeros == 1:
            self.report.add(
                Code.INDEX_ZERO,
                self._first_zero,
                f"index 0 occurs in this {table.noun} only, and makes the whole file count from 0",
                severity=Severity.WARNING,
                help=f"if that is meant, say so with {self._option}",
            )

    @property
    def _option(self) -> str:
        """The option that says that these rows count from 0."""
        return "--model-base 0 (model_base=0)" if self._is_model else "--zero-based (zero_based=True)"

    def _check_negatives(self, rows: Rows) -> None:
        indices = rows.columns[Role.INDEX].values

        def add(place: int) -> None:
            message = f"index {indices[place]} is negative; indices start at {self.base}"
            self.report.add(Code.INDEX_NEGATIVE, rows.span(Role.INDEX, place), message)

        self.report.each(Code.INDEX_NEGATIVE, np.flatnonzero(indices < 0), add)

    def _check_zeros(self, rows: Rows, table: Table) -> None:
        zeros = np.flatnonzero(rows.columns[Role.INDEX].values == 0)
        if not len(zeros):
            return
        first_zero = partial(rows.span, Role.INDEX, int(zeros[0]))
        if Convention.INDEX_ZERO_ALLOWED in table.conventions and self._stated_base != 1:
            self.base = 0
            self._first_zero = first_zero()
            self._nb_zeros = _count_zeros(table)
            return
        self.report.tally(
            Code.INDEX_ZERO,
            len(zeros),
            first_zero,
            lambda total: f"index 0 occurs {counted(total, 'time')}, but indices start at 1",
            help=f"if the file counts from 0, say so with {self._option}",
        )


def _count_zeros(table: Table) -> int:
    columns = [rows.columns[Role.INDEX] for rows in table.blocks if Role.INDEX in rows.columns]
    return sum(int(np.count_nonzero(column.values == 0)) for column in columns)
