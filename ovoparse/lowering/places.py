"""The map between a model's numbers and their places in its file, in both directions.

A file keeps a number either in a row, one support vector to a row, or *free*, in a list whose order a `Grid` gives.
The audits and `diff` ask where a number stands. The language server asks which number stands somewhere.
"""

from typing import NamedTuple

from ovoparse.ast import Rows
from ovoparse.ast.vocabulary import Role
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.grids import Grid, coefficient_grid, value_grid, weight_grid
from ovoparse.checks.naming import place_in_file
from ovoparse.diagnostics import Span
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model import Model


class Coefficient(NamedTuple):
    """`Model.coefficients[row, vector]`."""

    row: int
    vector: int


class VectorValue(NamedTuple):
    """`Model.vectors[vector, column]`."""

    vector: int
    column: int


class Weight(NamedTuple):
    """A column's weight in one decision value. The bias has no column."""

    output: int
    column: int | None


Address = Coefficient | VectorValue | Weight
"""Which of a model's numbers one is. All parts count from 0."""

_GRIDS = {Role.COEFFICIENT: coefficient_grid, Role.VALUE: value_grid, Role.WEIGHT: weight_grid}


@light_dataclass
class Places:
    """Where one model's numbers stand. `index_base` is the index that its rows write for column 0.

    The way to a span needs a sound file. The way back needs only the counts, so it serves a file with errors too.
    """

    shape: Shape
    index_base: int

    # ---- From a number to its span

    def coefficient_span(self, row: int, vector: int) -> Span:
        """A dual coefficient, or its vector's row if that leaves it out."""
        if layout := self.shape.layout:
            term = layout.term_at(row, vector)
            if term is None:
                return self.vector_span(vector)
            if span := self._span_in_machine(Role.COEFFICIENT, *term):
                return span
            # The machine's vectors are rows, each with its one coefficient.
            row = 0
        if block := self.shape.node.blocks.get(Role.COEFFICIENT):
            return block.numbers.span(coefficient_grid(self.shape).position(row, vector))
        rows, own_row = self._row_of(vector)
        if not rows.counts(Role.COEFFICIENT)[own_row]:
            return rows.row_span(own_row)
        first = int(rows.columns[Role.COEFFICIENT].offsets[own_row])
        return rows.span(Role.COEFFICIENT, first + row)

    def first_coefficient_span(self, pair: int) -> Span:
        """The first of a pair's machine, or in a file without machines the very first."""
        layout = self.shape.layout
        if layout is None:
            return self.coefficient_span(0, 0)
        term = layout.first_term(int(layout.machines[pair]))
        return self.coefficient_span(int(layout.terms.row[term]), int(layout.terms.vector[term]))

    def value_span(self, vector: int, column: int) -> Span:
        """A vector's value in a column, or where the vector starts if it has none there."""
        if self.shape.node.vectors is not None:
            return self._value_in_row(vector, column) or self.vector_span(vector)
        grid = value_grid(self.shape)
        if not 0 <= column < grid.nb_columns:
            column = 0
        return self.shape.node.blocks[Role.VALUE].numbers.span(grid.position(vector, column))

    def vector_span(self, vector: int) -> Span:
        """A vector's row, or its first value if it is free numbers."""
        if self.shape.node.vectors is None:
            return self.value_span(vector, 0)
        rows, own_row = self._row_of(vector)
        return rows.row_span(own_row)

    def weight_span(self, output: int, column: int | None) -> Span | None:
        """A weight, or without a `column` the number that the intercept comes from. None if there is no such one."""
        shape = self.shape
        if column is None and not shape.has_bias_row:
            return self.number_span(Role.INTERCEPT, output)
        if shape.node.vectors is not None:
            return self.vector_span(output) if column is None else self.value_span(output, column)
        nb_ins = shape.nb_ins or 0
        if column is None:
            column = nb_ins
        elif not 0 <= column < nb_ins:
            return None
        return self.number_span(Role.WEIGHT, weight_grid(shape).position(output, column))

    def number_span(self, role: Role, position: int) -> Span | None:
        """One of a list of free numbers, such as a pair's intercept. None if the file has no such list."""
        if role == Role.INTERCEPT and (layout := self.shape.layout):
            return self._span_in_machine(role, int(layout.machines[position]), 0)
        block = self.shape.node.blocks.get(role)
        return block.numbers.span(position) if block else None

    def written_sign(self, pair: int) -> float:
        """−1 if the file has a pair's classes the other way round, so that the model has its numbers negated."""
        layout = self.shape.layout
        return float(layout.signs[layout.machines[pair]]) if layout else 1.0

    def _span_in_machine(self, role: Role, machine: int, position: int) -> Span | None:
        block = (self.shape.node.machines or ())[machine].blocks.get(role)
        return block.numbers.span(position) if block else None

    def class_name_span(self, name: str) -> Span | None:
        names = self.shape.node.class_names
        for listed in names.items if names else ():
            if listed and listed.value == name:
                return listed.span
        return None

    def _row_of(self, vector: int) -> tuple[Rows, int]:
        """The block of rows that holds a vector, and its row in that block."""
        table = self.shape.node.vectors
        row = place_in_file(self.shape, vector)
        for rows in table.blocks if table else ():
            if row < len(rows):
                return rows, row
            row -= len(rows)
        raise IndexError(vector)

    def _value_in_row(self, vector: int, column: int) -> Span | None:
        rows, own_row = self._row_of(vector)
        if Role.VALUE not in rows.columns:
            return None
        start, stop = rows.columns[Role.VALUE].offsets[own_row : own_row + 2].tolist()
        if Role.INDEX in rows.columns:
            columns = (rows.columns[Role.INDEX].values[start:stop] - self.index_base).tolist()
        else:
            columns = range(stop - start)
        if column not in columns:
            return None
        return rows.span(Role.VALUE, start + columns.index(column))

    # ---- From a place to its number

    def address_at(self, role: Role, position: int) -> Address | None:
        """Which number stands at a position among the free numbers of a role. None if they form no matrix."""
        grid = self._grid(role)
        return self._address(role, *grid.cell(position)) if grid else None

    def address_in_run(self, role: Role, run: int, place: int) -> Address | None:
        """The same where the counts are wrong, and the file's lines tell which run of the grid a number is in."""
        grid = self._grid(role)
        return self._address(role, *grid.cell_in_run(run, place)) if grid else None

    def _grid(self, role: Role) -> Grid | None:
        return _GRIDS[role](self.shape) if role in _GRIDS else None

    def _address(self, role: Role, row: int, column: int) -> Address:
        if role == Role.COEFFICIENT:
            return Coefficient(row=row, vector=column)
        if role == Role.VALUE:
            return VectorValue(vector=row, column=column)
        is_bias = self.shape.has_bias_row and column == (self.shape.nb_ins or 0)
        return Weight(output=row, column=None if is_bias else column)


@light_dataclass
class LoweredModel:
    """A model, with the places in its file that it came from."""

    model: Model
    places: Places
