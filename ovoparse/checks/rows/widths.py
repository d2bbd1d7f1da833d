"""Checks that dense rows are all as long, and splits the numbers that stand side by side in them by their roles."""

from dataclasses import replace

import numpy as np

from ovoparse.ast import Column, Role, Rows, Table, Value
from ovoparse.ast.arrays import Places
from ovoparse.checks.miscounts import declarations, report_count, surplus
from ovoparse.checks.rows.wrapping import place_in_wrapped_row
from ovoparse.diagnostics import Code, Report
from ovoparse.diagnostics.wording import counted
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model.matrix import Integers

_NB_JUDGES = 10
"""How many examples must agree on a width to outvote the declared one.

Data may come a window at a time, so only its first rows can decide if size is to change nothing.
"""


def is_dense(rows: Rows) -> bool:
    has_values_alone = Role.VALUE in rows.columns and Role.INDEX not in rows.columns
    return has_values_alone or Role.NUMBER in rows.columns


def commonest(counts: Integers) -> int:
    """The count that most rows have; of equally common ones, the first."""
    # The usual case is spared the sort.
    if (counts == counts[0]).all():
        return int(counts[0])
    values, first_rows, frequencies = np.unique(counts, return_index=True, return_counts=True)
    return int(values[np.lexsort((first_rows, -frequencies))[0]])


@light_dataclass
class _DenseRows:
    """A block of rows whose numbers have yet to be split."""

    rows: Rows
    noun: str
    """What messages call a row."""
    role: Role
    """The column that has the numbers."""
    parts: tuple[str, ...]
    """The roles of a row's numbers, in order."""
    nb_others: int
    """How many numbers a row has besides its values."""
    widths: Integers
    """How many that leaves for the values, in each row."""


class WidthCheck:
    """Keeps the width from one block of rows to the next. `coefficients` is as for `TableCheck`."""

    def __init__(self, report: Report, coefficients: Value[int] | None) -> None:
        self.report = report
        self._coefficients = coefficients
        self._width_so_far: Value[int] | None = None
        self._has_judged_declaration = False
        self._width_against_declaration: int | None = None
        """The width that the first rows agree on, if the declared one was blamed for differing from it."""

    def feed(self, table: Table, rows: Rows, declared: Value[int] | None, rows_before: int) -> tuple[Rows, Value[int]]:
        """Returns the rows split by role, with those of a wrong length marked as damaged, and their width."""
        dense = self._measure(table, rows)
        if declared and declared.value >= 0:
            width = declared
        else:
            width = self._width_so_far or _usual_width(dense)
        is_wrong = (dense.widths != width.value) & ~rows.damaged
        if not is_wrong.all():
            self._width_so_far = width
        if not self._has_judged_declaration:
            self._judge_declaration(dense, width)
            self._has_judged_declaration = not rows.damaged.all()
        if self._width_against_declaration is None:
            to_blame = is_wrong
        else:
            to_blame = is_wrong & (dense.widths != self._width_against_declaration)
        if to_blame.any():
            self._report_rows(dense, np.flatnonzero(to_blame), width, rows_before)

        sizes = [self._size_of(part, width.value) for part in dense.parts]
        return _split(replace(rows, damaged=rows.damaged | is_wrong), dense.role, dense.parts, sizes), width

    def _measure(self, table: Table, rows: Rows) -> _DenseRows:
        role = Role.NUMBER if Role.NUMBER in rows.columns else Role.VALUE
        if rows.parts:
            parts = rows.parts
        elif role == Role.NUMBER and self._coefficients and self._coefficients.name:
            parts = (Role.COEFFICIENT, Role.VALUE)
        else:
            parts = (Role.VALUE,)
        nb_others = sum(self._size_of(part, width=0) for part in parts)
        return _DenseRows(rows, table.noun, role, parts, nb_others=nb_others, widths=rows.counts(role) - nb_others)

    def _size_of(self, part: str, width: int) -> int:
        """How many numbers of a role each row has."""
        if part == Role.VALUE:
            return width
        if part == Role.COEFFICIENT and self._coefficients:
            return self._coefficients.value
        return 1

    def _judge_declaration(self, dense: _DenseRows, declared: Value[int]) -> None:
        """If the rows agree on another width, the declaration is at fault and they are not."""
        sound = np.flatnonzero(~dense.rows.damaged)
        judges = sound if self._coefficients else sound[:_NB_JUDGES]
        if not declared.span.end or len(judges) < 2 or np.ptp(dense.widths[judges]) > 0:
            return
        found = int(dense.widths[judges[0]])
        if found <= 0 or found == declared.value:
            return
        self._width_against_declaration = found
        if len(judges) < len(sound):
            but = f"each of the first {counted(len(judges), dense.noun)} has {counted(found, 'value')}"
        else:
            but = f"every {dense.noun} has {counted(found, 'value')}"
        if dense.nb_others:
            but += f" besides its {counted(dense.nb_others, 'other number')}"
        related = [(dense.rows.row_span(int(judges[0])), "from here on")]
        # A count of declared columns is written nowhere, so there is no number to correct.
        is_written = declared.span.text.strip("+-0123456789.") == ""
        report_count(self.report, Code.INPUT_COUNT, declared, found if is_written else None, but, related=related)

    def _report_rows(self, dense: _DenseRows, wrong: Integers, due: Value[int], rows_before: int) -> None:
        # A row that is broken over two lines gives two wrong rows, of which only the first is reported.
        above, below = wrong[:-1], wrong[1:]
        add_up = dense.widths[above] + dense.widths[below] + dense.nb_others == due.value
        is_broken = (below == above + 1) & add_up
        goes_on, is_rest = np.append(is_broken, False), np.append(False, is_broken)
        code = Code.SUPPORT_VECTOR_LENGTH if self._coefficients else Code.EXAMPLE_LENGTH

        def add(place: int) -> None:
            row = int(wrong[place])
            difference = int(dense.widths[row]) - due.value
            start, stop = dense.rows.columns[dense.role].offsets[row : row + 2].tolist()
            last_number = dense.rows.span(dense.role, stop - 1) if stop > start else dense.rows.row_span(row)
            # An example has no number, since a byte range does not know how many come before it.
            subject = f"{dense.noun} {rows_before + row + 1}" if self._coefficients else f"this {dense.noun}"
            span = last_number if difference > 0 else last_number.after
            label = f"{surplus(difference)} on this line"
            if in_wrapped_row := place_in_wrapped_row(dense.rows, dense.role, row, difference):
                span, label = in_wrapped_row, f"{surplus(difference)}, perhaps here"
            self.report.add(
                code,
                span,
                f"{subject} has {_length_against_due(dense, row, due)}",
                label=label,
                help="it seems to go on in the next line, but a row is one line" if goes_on[place] else None,
                related=declarations([due]),
            )

        self.report.each(code, np.flatnonzero(~is_rest), add)


def _usual_width(dense: _DenseRows) -> Value[int]:
    # Beside indices, the numbers that stand side by side are those before the pairs, such as the coefficients.
    if Role.VALUE not in dense.parts or Role.INDEX in dense.rows.columns:
        return Value(0)
    return Value(max(commonest(dense.widths[~dense.rows.damaged]), 1))


def _length_against_due(dense: _DenseRows, row: int, due: Value[int]) -> str:
    length = counted(int(dense.widths[row]) + dense.nb_others, "number" if dense.nb_others else "value")
    due_length = due.value + dense.nb_others
    if not due.name:
        return f"{length}, but the other rows have {due_length:,}"
    if dense.nb_others:
        return f"{length}, but {due.name} is {due.value}, which with the rest of the row makes {due_length:,}"
    return f"{length}, but {due.name} is {due.value}"


def _split(rows: Rows, role: Role, parts: tuple[str, ...], sizes: list[int]) -> Rows:
    """Deals out the numbers in the column `role` of each undamaged row: so many to each of the parts."""
    shares: dict[str, slice] = {}
    length = 0
    for part, size in zip(parts, sizes, strict=True):
        shares[part] = slice(length, length + size)
        length += size

    joined, is_sound = rows.columns[role], ~rows.damaged
    values = joined.values if is_sound.all() else joined.values[np.repeat(is_sound, joined.counts)]
    columns = {name: column for name, column in rows.columns.items() if name != role}
    if len(values):
        matrix = values.reshape(-1, length)
        sound_before = np.append(0, np.cumsum(is_sound))
        for part, share in shares.items():
            if size := share.stop - share.start:
                columns[part] = Column(matrix[:, share].ravel(), sound_before * size)

    def places(row_start: int) -> Places:
        found = dict(rows.places(row_start))
        if (edges := found.pop(role, None)) is not None:
            found |= {part: edges[share] for part, share in shares.items()}
        return found

    return replace(rows, columns=columns, parts=parts, places=places)
