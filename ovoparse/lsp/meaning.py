"""What stands at a byte offset, in any format: the text of a hover."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ovoparse.ast import Rows, Table
from ovoparse.ast.arrays import Indices
from ovoparse.ast.vocabulary import NOUNS, ROWS, Role, RowKind, Task
from ovoparse.checks.cardinality import Shape
from ovoparse.diagnostics import Span
from ovoparse.lowering.places import Coefficient, Places, VectorValue, Weight
from ovoparse.lsp import columns, names
from ovoparse.lsp.machines import in_machines
from ovoparse.lsp.number_spans import number_at
from ovoparse.lsp.regions import Doubt, Region
from ovoparse.lsp.survey import Survey, holding
from ovoparse.model.kernels import kernel_class

_FIELD_NOUNS: dict[str, str] = {
    **NOUNS,
    Role.CLASS_NAME: "class",
    Role.QID: "query id",
    Role.SID: "slack id",
    Role.KERNEL_ID: "kernel id",
    Role.VECTOR_ID: "id",
    Role.LOW: "least value",
    Role.HIGH: "greatest value",
}
"""Any other role is called by its own name."""

_TAG = re.compile(rb"[A-Za-z]{0,20}:(?=\S)")


@dataclass(frozen=True)
class Meaning:
    """`note` is a sentence on how far the `text` can be trusted, or on what follows from it."""

    span: Span
    text: str
    note: str = ""


def meaning_at(survey: Survey, offset: int) -> Meaning | None:
    """The meaning of the value that stands at an offset, or ends there. A tag such as `qid:` counts as its value."""
    if meaning := _value_at(survey, offset):
        return meaning
    tag = _TAG.match(survey.document.span.source.data, offset)
    if tag and (meaning := _value_at(survey, tag.end())):
        return replace(meaning, span=replace(meaning.span, start=offset))
    return None


def _value_at(survey: Survey, offset: int) -> Meaning | None:
    if survey.shape and (found := in_machines(survey.shape, offset)):
        return Meaning(*found)
    for statement in survey.statements:
        if statement.span.start <= offset <= statement.span.end:
            return Meaning(statement.span, statement.meaning)
    for table in survey.tables:
        if meaning := _in_columns(table, offset) or _in_table(survey, table, offset):
            return meaning
    places = survey.places
    if places is None:
        return None
    return _in_regions(survey.regions, places, offset) or _in_regions(survey.doubtful_regions, places, offset)


# ---- Free numbers


def _in_regions(regions: list[Region], places: Places, offset: int) -> Meaning | None:
    for region in regions:
        if found := number_at(region.numbers, offset):
            position, span = found
            note = region.doubt or _favoured_class(region, places.shape, position)
            return Meaning(span, _free_number(region, places, position), str(note))
    return None


def _favoured_class(region: Region, shape: Shape, position: int) -> str:
    if region.role == Role.INTERCEPT and (classes := names.pair(shape, position)):
        return f"A decision value above 0 favours {classes[0]}."
    return ""


def _free_number(region: Region, places: Places, position: int) -> str:
    if region.doubt == Doubt.SURPLUS:
        return "a number too many"
    if region.is_placed:
        name = _of_matrix(region, places, position) or _of_output(region.role, places.shape, position)
        if name:
            return name
    return f"{NOUNS[region.role]} {position + 1} of {len(region.numbers):,}"


def _of_matrix(region: Region, places: Places, position: int) -> str | None:
    shape = places.shape
    match region.address_at(places, position):
        case Coefficient(row, vector):
            return names.coefficient(shape, row, vector)
        case VectorValue(vector, column):
            if region.lines is not None:
                shape = holding(shape, nb_vectors=len(region.lines) - 1)
            return f"feature {column + 1} of {names.vector(shape, vector)}"
        case Weight(output, column):
            return names.weight(shape, None if column is None else column + 1, output)
    return None


def _of_output(role: Role, shape: Shape, output: int) -> str | None:
    """A number of a list that has one for each decision value."""
    task = shape.node.task
    if role == Role.INTERCEPT:
        return names.intercept(shape, output)
    if role == Role.PROBABILITY_A and task and task.value == Task.REGRESSION:
        return "scale of the Laplace distribution of the errors"
    if role in (Role.PROBABILITY_A, Role.PROBABILITY_B):
        return names.of_output(shape, NOUNS[role], output)
    return None


# ---- Fields of rows


def _in_columns(table: Table, offset: int) -> Meaning | None:
    if table.header is None:
        return None
    for span, text in columns.declarations(table.header):
        if span.start <= offset <= span.end:
            return Meaning(span, text)
    cell = columns.cell_at(table, table.header, offset)
    return Meaning(*cell) if cell else None


def _in_table(survey: Survey, table: Table, offset: int) -> Meaning | None:
    shape = None
    if survey.shape and table is survey.vectors:
        shape = holding(survey.shape, nb_vectors=len(table))
    nb_rows_before = 0
    for rows in table.blocks:
        in_block = int(np.searchsorted(rows.starts, offset, "right")) - 1
        if in_block >= 0:
            row = _Row(
                rows=rows,
                in_block=in_block,
                number=nb_rows_before + in_block,
                noun=table.noun,
                index_base=survey.base_of(table),
                shape=shape,
            )
            if meaning := row.meaning_at(offset):
                return meaning
        nb_rows_before += len(rows)
    return None


@dataclass(frozen=True)
class _Row:
    """One row of a table. A field's `place` counts among the row's fields of the same role."""

    rows: Rows
    in_block: int
    number: int
    """In the whole table, from 0."""
    noun: str
    index_base: int
    shape: Shape | None
    """Only for a row that is one of a model's vectors."""

    def meaning_at(self, offset: int) -> Meaning | None:
        if self.rows.damaged[self.in_block]:
            line = self.rows.row_span(self.in_block)
            if offset > line.end:
                return None
            return Meaning(line, self._title(), "This row has an error, so its fields are unknown.")
        found = self.rows.find(offset)
        if found is None:
            return None
        _, role, place = found
        if role in (Role.INDEX, Role.VALUE) and self._count(Role.VALUE):
            return self._feature(role, place)
        if role == Role.COEFFICIENT and self.shape:
            return self._coefficient(self.shape, place)
        return Meaning(self._span(role, place), self._other_field(role, place))

    def _feature(self, role: str, place: int) -> Meaning:
        """In a sparse row, an index and its value are one thing."""
        if place < min(self._count(Role.INDEX), self._count(Role.VALUE)):
            feature = int(self._value(Role.INDEX, place))
            span = self._span(Role.INDEX, place).to(self._span(Role.VALUE, place))
        else:
            feature = place + self.index_base
            span = self._span(role, place)
        if self.shape and self.shape.has_weights:
            return Meaning(span, names.weight(self.shape, feature, self.number))
        if self.shape and self.shape.node.kernel and kernel_class(self.shape.node.kernel.kind).is_lookup:
            return Meaning(span, f"the training row that is {self._title()}")
        return Meaning(span, f"feature {feature} of {self._title()}")

    def _coefficient(self, shape: Shape, place: int) -> Meaning:
        span = self._span(Role.COEFFICIENT, place)
        if shape.node.machines is not None:
            return Meaning(span, f"dual coefficient of {self._title()}")
        if shape.nb_classes is None or self._count(Role.COEFFICIENT) != shape.nb_classes - 1:
            text = f"dual coefficient {place + 1} of {self._title()}"
            return Meaning(span, text, "The count of coefficients is wrong, so the other class is unknown.")
        text = names.coefficient(shape, place, self.number, self.noun)
        if self.noun != ROWS[RowKind.EXAMPLE]:
            return Meaning(span, text)
        # A model that keeps all of its training rows calls their coefficients alphas.
        if self._value(Role.COEFFICIENT, place):
            return Meaning(span, f"alpha: the {text}")
        return Meaning(span, f"alpha: the {text}", "It is 0, so this example is no support vector.")

    def _other_field(self, role: str, place: int) -> str:
        noun = _FIELD_NOUNS.get(role, role)
        is_feature_range = self._count(Role.LOW) and self._count(Role.INDEX)
        if is_feature_range:
            return f"{noun} of feature {self._value(Role.INDEX, 0)}"
        if self._count(role) > 1:
            return f"{noun} {place + 1} of {self._title()}"
        return f"{noun} of {self._title()}"

    def _title(self) -> str:
        if self.shape:
            return names.vector(self.shape, self.number, self.noun)
        return f"{self.noun} {self.number + 1}"

    @cached_property
    def _edges(self) -> Mapping[str, Indices]:
        """For each role, the start and the end of each of its fields. Finding them reads the row again."""
        return self.rows.places(int(self.rows.starts[self.in_block]))

    def _count(self, role: str) -> int:
        return len(self._edges.get(role, ()))

    def _span(self, role: str, place: int) -> Span:
        start, end = self._edges[role][place].tolist()
        return Span(self.rows.source, start, end)

    def _value(self, role: str, place: int) -> int | float:
        column = self.rows.columns[role]
        value: int | float = column.values[column.offsets[self.in_block] + place].item()
        return value
