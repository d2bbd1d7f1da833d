"""Checks rows, of examples or of support vectors. A table may come a window at a time."""

from copy import copy
from dataclasses import replace
from functools import partial
from itertools import accumulate, zip_longest

import numpy as np

from ovoparse.ast import Column, Rows, Table, Value
from ovoparse.ast.arrays import Places
from ovoparse.ast.vocabulary import Convention
from ovoparse.checks import indices
from ovoparse.checks.bases import BaseCheck
from ovoparse.checks.cardinality import declarations, report_count, surplus
from ovoparse.checks.finite import check_finite
from ovoparse.checks.label_values import has_text_classes
from ovoparse.checks.options import Options
from ovoparse.checks.repeats import check_repeats
from ovoparse.checks.targets import TargetCheck
from ovoparse.diagnostics import Code, Report, Span
from ovoparse.diagnostics.wording import counted
from ovoparse.model.matrix import Integers
from ovoparse.syntax.grammar.ebnf import JOINED
from ovoparse.syntax.parser.values import MAX_INTEGER

_NB_JUDGES = 10
"""How many examples must agree on a width to outvote the declared one."""


def commonest(counts: Integers) -> int:
    """The count that most rows have; of equally common ones, the first."""
    if (counts == counts[0]).all():
        return int(counts[0])
    values, first, times = np.unique(counts, return_index=True, return_counts=True)
    return int(values[np.lexsort((first, -times))[0]])


class TableCheck:
    """`coefficients` is how many lead each support vector, and is None for a table of examples."""

    def __init__(self, options: Options, report: Report, coefficients: Value[int] | None = None) -> None:
        self._options, self.report, self._coefficients = options, report, coefficients
        self.width = 0
        """The number of features so far, declared or seen."""
        self.is_declared = False
        self.rows = self.doubtful = 0
        """All rows, and those so damaged that they may stand for none or for two."""
        self._ends_badly = False
        self._dense: Value[int] | None = None
        self._has_dense_rows = False
        self._common_misfit: int | None = None
        """The width that was reported as that of every row, against the declared one."""
        self.bases = BaseCheck(options, report, is_model=coefficients is not None)
        self.targets = TargetCheck(report, has_texts=has_text_classes(options.model))

    @property
    def base(self) -> int:
        return self.bases.base

    def reporting_to(self, report: Report) -> "TableCheck":
        """A copy that goes on from here by itself."""
        twin = copy(self)
        twin.report = report
        twin.bases = self.bases.reporting_to(report)
        twin.targets = self.targets.reporting_to(report)
        return twin

    def feed(self, table: Table) -> Table:
        """Check a table's rows, and give it back with joined fields split by their roles."""
        self.bases.start(table)
        self.targets.start(table)
        blocks, known = [], table.nb_ins
        if known and known.value < 0 and self._coefficients is None:
            self.report.add(Code.OUT_OF_RANGE, known.span, f"{known.name} must be at least 0, but is {known.value}")
        for rows, declared in zip_longest(table.blocks, table.widths):
            blocks.append(self._block(table, rows, declared or (None if table.widths else known)))
        if known and known.value >= 0:
            self.width, self.is_declared = max(self.width, known.value), True
        return replace(table, blocks=tuple(blocks))

    def agrees_with(self, count: int) -> bool:
        """Whether the number of rows is `count`, or may be, given the faults reported already."""
        return abs(self.rows - count) <= self.doubtful or (self._ends_badly and self.rows < count)

    def finish(self, table: Table) -> None:
        self.targets.settle()
        self.bases.finish(table)
        if (declared := table.nb_rows) and not self.agrees_with(declared.value):
            but = f"there {'is' if self.rows == 1 else 'are'} {counted(self.rows, table.noun)}"
            advisory = Convention.COUNTS_ARE_ADVISORY in table.conventions
            report_count(self.report, Code.EXAMPLE_COUNT, declared, self.rows, but, advisory=advisory)

    def _block(self, table: Table, rows: Rows, declared: Value[int] | None) -> Rows:
        is_model, report = self._coefficients is not None, self.report
        if JOINED in rows.columns or ("value" in rows.columns and "index" not in rows.columns):
            rows = self._dense_rows(table, rows, declared)
        check_repeats(rows, report)
        if self._coefficients and "coefficient" in rows.columns.keys() - rows.parts and self._coefficients.name:
            self._check_coefficients(rows, self._coefficients)
        if "index" in rows.columns:
            self._sparse_rows(table, rows, declared)
        if is_model or not self._options.allow_nan:
            help = None if is_model else "--allow-nan (allow_nan=True) reads it all the same"
            for role, column in rows.columns.items():
                if column.values.dtype == np.float64:
                    check_finite(column.values, partial(rows.span, role), report, help)
        self.targets.feed(rows, table)
        if not rows.parts and "class_name" not in rows.columns:
            self.bases.check_comments(rows.source)
        if Convention.NO_EMPTY_LINES in table.conventions and len(rows):
            report.each(
                Code.EMPTY_LINE, rows.gaps[rows.gaps < rows.starts[-1]], partial(self._empty_line, rows), "warning"
            )
        self.rows += len(rows)
        self.doubtful += int(np.count_nonzero(rows.damaged))
        if len(rows):
            self._ends_badly = bool(rows.damaged[-1]) and not rows.source.data.endswith(b"\n")
        return rows

    def _empty_line(self, rows: Rows, start: int) -> None:
        message = "a line without a support vector is skipped here, but the format's own tool would misread it"
        self.report.add(Code.EMPTY_LINE, Span(rows.source, start, start), message, severity="warning")

    def _check_coefficients(self, rows: Rows, due: Value[int]) -> None:
        counts = rows.counts("coefficient")
        wrong = np.flatnonzero((counts != due.value) & ~rows.damaged)

        def add(row: int) -> None:
            self.report.add(
                Code.COEFFICIENT_COUNT,
                rows.row_span(row),
                f"support vector {self.rows + row + 1} has {counted(int(counts[row]), 'dual coefficient')}, "
                f"but {due.name}",
                label=surplus(int(counts[row]) - due.value, "coefficient"),
                related=[(due.span, "declared here")] if due.span.end else [],
            )

        # The rest of a wrapped line shows as a row with none of its coefficients, or with the others.
        rests = np.zeros(len(wrong), np.bool_)
        rests[1:] = (np.diff(wrong) == 1) & (counts[wrong[:-1]] + counts[wrong[1:]] == due.value)
        rests[1:] &= (rows.counts("index") + rows.counts("value"))[wrong[:-1]] == 0
        self.report.each(Code.COEFFICIENT_COUNT, wrong[~rests], add)
        self.doubtful += int(np.count_nonzero(rests | (counts[wrong] == 0)))

    def _sparse_rows(self, table: Table, rows: Rows, declared: Value[int] | None) -> None:
        report, options = self.report, self._options
        self.bases.feed(rows, table)
        indices.check_order(rows, self.base, Convention.INDICES_IN_ANY_ORDER in table.conventions, report)
        highest = int(rows.columns["index"].values.max())
        if options.nb_ins is not None and not options.any_width and highest + 1 - self.base > options.nb_ins:
            indices.check_width(
                rows, self.base, Value(options.nb_ins, name="the model's number of inputs"), False, report
            )
        elif declared and highest + 1 - self.base > declared.value >= 0:
            indices.check_width(rows, self.base, declared, Convention.COUNTS_ARE_ADVISORY in table.conventions, report)
        elif highest + 1 - self.base > MAX_INTEGER:
            indices.check_width(
                rows, self.base, Value(MAX_INTEGER, name="the most that an array can have"), False, report
            )
        self.width = max(self.width, highest + 1 - self.base)

    def _dense_rows(self, table: Table, rows: Rows, declared: Value[int] | None) -> Rows:
        role = JOINED if JOINED in rows.columns else "value"
        parts = rows.parts or ("value",)
        if role == JOINED and not rows.parts and self._coefficients and self._coefficients.name:
            parts = ("coefficient", "value")
        leading = self._coefficients.value if self._coefficients else 1
        sizes = [leading if part == "coefficient" else int(part != "value") for part in parts]
        counts = rows.counts(role) - sum(sizes)
        if not declared or declared.value < 0:
            width = max(commonest(counts[~rows.damaged]), int("value" in parts))
            declared = self._dense or Value(width if "value" in parts and "index" not in rows.columns else 0)
        self.is_declared = True
        self.width = max(self.width, declared.value)
        wrong = (counts != declared.value) & ~rows.damaged
        self._dense = self._dense if wrong.all() else declared
        if not self._has_dense_rows:
            self._check_declared_width(table, rows, counts, declared, sum(sizes))
            self._has_dense_rows = not rows.damaged.all()
        if wrong.any():
            self._wrong_widths(table, rows, role, counts, np.flatnonzero(wrong), declared, sum(sizes))
        sizes = [size or declared.value * (part == "value") for size, part in zip(sizes, parts, strict=True)]
        rows = _split(replace(rows, damaged=rows.damaged | wrong), role, parts, sizes)
        if self._options.nb_ins and not rows.damaged.all():
            self._check_model_width(table, rows, declared, self._options.nb_ins)
        return rows

    def _check_model_width(self, table: Table, rows: Rows, width: Value[int], due: int) -> None:
        if self.bases.model and self.bases.model.lacks_first_feature:
            due += 1
        file_says_features = bool(width.name) or Convention.EXTRA_FEATURES_ALLOWED in table.conventions
        if width.value < due or (width.value > due and not self._options.any_width):
            first_sound = int(rows.damaged.argmin())
            message = f"the examples have {counted(width.value, 'feature')}, but the model takes {due:,}"
            help = None if file_says_features else "in a table, --columns or --skip-columns chooses the features"
            self.report.tally(Code.INPUT_COUNT, 1, partial(rows.row_span, first_sound), lambda _: message, help=help)
            return
        user_says_features = self._options.columns is not None or bool(self._options.skip_columns)
        if width.value > due and not (file_says_features or user_says_features):
            self._check_surplus_columns(rows, width.value, due)

    def _check_surplus_columns(self, rows: Rows, width: int, due: int) -> None:
        """A sparse model has no index for a last feature that was always 0, so columns of zeros may follow."""
        surplus_values = rows.columns["value"].values.reshape(-1, width)[:, due:]
        if not surplus_values.any():
            return
        row, column = np.argwhere(surplus_values)[0].tolist()
        message = (
            f"the table has {width:,} columns of features, but the model knows {due:,}: "
            "either the last are features that it never met, or some column is an id or a label"
        )
        help = (
            "leave a column out with --skip-columns or --label-column, or name all features with --columns; "
            "if the model counts from 0 but has no index 0, give --model-base 0"
        )
        place = partial(rows.span, "value", row * width + due + column)
        self.report.tally(Code.INPUT_COUNT, 1, place, lambda _: message, help=help)

    def _check_declared_width(self, table: Table, rows: Rows, counts: Integers, due: Value[int], others: int) -> None:
        """If the rows agree on another width, the declaration is at fault and they are not."""
        sound = np.flatnonzero(~rows.damaged)
        # Data may come a window at a time, so its first rows decide, however many are at hand.
        judges = sound if self._coefficients else sound[:_NB_JUDGES]
        if not due.span.end or len(judges) < 2 or np.ptp(counts[judges]) > 0:
            return
        found = int(counts[judges[0]])
        if found <= 0 or found == due.value:
            return
        self._common_misfit = found
        if len(judges) < len(sound):
            but = f"each of the first {counted(len(judges), table.noun)} has {counted(found, 'value')}"
        else:
            but = f"every {table.noun} has {counted(found, 'value')}"
        if others:
            but += f" besides its {counted(others, 'other number')}"
        report_count(self.report, Code.INPUT_COUNT, due, found, but, [(rows.row_span(int(judges[0])), "from here on")])

    def _wrong_widths(
        self, table: Table, rows: Rows, role: str, counts: Integers, wrong: Integers, due: Value[int], others: int
    ) -> None:
        if self._common_misfit is not None:
            wrong = wrong[counts[wrong] != self._common_misfit]
        if not len(wrong):
            return
        wraps = (np.diff(wrong) == 1) & (counts[wrong[:-1]] + counts[wrong[1:]] + others == due.value)
        code = Code.SUPPORT_VECTOR_LENGTH if self._coefficients else Code.EXAMPLE_LENGTH

        def add(place: int) -> None:
            row = int(wrong[place])
            first, stop = map(int, rows.columns[role].offsets[row : row + 2])
            last = rows.span(role, stop - 1) if stop > first else rows.row_span(row)
            found, expected = int(counts[row]) + others, due.value + others
            why = f"{due.name} is {due.value}" if due.name else f"the other rows have {expected:,}"
            # A byte range does not know how many examples come before it.
            subject = f"{table.noun} {self.rows + row + 1}" if self._coefficients else f"this {table.noun}"
            self.report.add(
                code,
                last if found > expected else last.after,
                f"{subject} has {counted(found, 'number' if others else 'value')}, but {why}"
                + f", which with the rest of the row makes {expected:,}" * bool(others and due.name),
                label=f"{surplus(found - expected)} on this line",
                help="it seems to go on in the next line, but a row is one line"
                if place < len(wraps) and wraps[place]
                else None,
                related=declarations([due]),
            )

        self.report.each(code, np.flatnonzero(~np.append(False, wraps)), add)


def _split(rows: Rows, role: str, parts: tuple[str, ...], sizes: list[int]) -> Rows:
    """Deal each sound row's numbers out to the parts."""
    column, sound = rows.columns[role], ~rows.damaged
    values = column.values if sound.all() else column.values[np.repeat(sound, column.counts)]
    columns = {name: other for name, other in rows.columns.items() if name != role}
    bounds = list(zip(parts, accumulate([0, *sizes]), sizes, strict=False))
    if len(values):
        grid, before = values.reshape(-1, sum(sizes)), np.append(0, np.cumsum(sound))
        columns |= {part: Column(grid[:, at : at + size].ravel(), before * size) for part, at, size in bounds if size}

    def places(start: int) -> Places:
        found = dict(rows.places(start))
        if (edges := found.pop(role, None)) is not None:
            found |= {part: edges[at : at + size] for part, at, size in bounds}
        return found

    return replace(rows, columns=columns, parts=parts, places=places)
