"""What stands at a byte offset, in any format."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ovoparse.ast import Rows, Table
from ovoparse.ast.vocabulary import NOUNS, Convention
from ovoparse.checks.cardinality import Shape
from ovoparse.diagnostics import Span
from ovoparse.lsp import names
from ovoparse.lsp.regions import SURPLUS, Region, number_at
from ovoparse.lsp.survey import Survey, holding

_FIELDS = {
    "class_name": "class",
    "qid": "query id",
    "sid": "slack id",
    "kernel_id": "kernel id",
    "low": "least value",
    "high": "greatest value",
}
_TAG = re.compile(rb"[A-Za-z]{0,20}:(?=\S)")


@dataclass(frozen=True)
class Meaning:
    """`note` is a sentence on how far the `text` can be trusted, or on what follows from it."""

    span: Span
    text: str
    note: str = ""


def meaning_at(survey: Survey, offset: int) -> Meaning | None:
    """The meaning of the value that stands at an offset, or ends there. A tag such as `qid:` counts as its value."""
    found = _value_at(survey, offset)
    if not found and (tag := _TAG.match(survey.document.span.source.data, offset)):
        found = _value_at(survey, tag.end())
        return found and replace(found, span=replace(found.span, start=offset))
    return found


def _value_at(survey: Survey, offset: int) -> Meaning | None:
    for stated in survey.statements:
        if stated.span.start <= offset <= stated.span.end:
            return Meaning(stated.span, stated.meaning)
    for table in survey.tables:
        before = 0
        for rows in table.blocks:
            if found := _in_rows(survey, table, rows, before, offset):
                return found
            before += len(rows)
    if (shape := survey.shape) is None:
        return None
    return _in_regions(survey.regions, shape, offset) or _in_regions(survey.doubtful_regions, shape, offset)


def _in_regions(regions: list[Region], shape: Shape, offset: int) -> Meaning | None:
    for region in regions:
        if found := number_at(region.numbers, offset):
            index, span = found
            return Meaning(span, _free_number(region, shape, index), region.doubt or _favours(region, shape, index))
    return None


def _favours(region: Region, shape: Shape, index: int) -> str:
    classes = names.pair(shape, index) if region.role == "intercept" else None
    return f"A decision value above 0 favours {classes[0]}." if classes else ""


def _free_number(region: Region, shape: Shape, index: int) -> str:
    conventions, noun = shape.node.conventions, NOUNS[region.role]
    match region.role if region.is_placed else None:
        case "coefficient" if Convention.COEFFICIENTS_BY_VECTOR in conventions:
            vector, row = divmod(index, (shape.nb_classes or 2) - 1)
            return names.coefficient(shape, row, vector)
        case "coefficient":
            return names.coefficient(shape, *divmod(index, shape.nb_svs or 1))
        case "value":
            vector, column = region.cell(index, shape.nb_ins or 1)
            shape = shape if region.lines is None else holding(shape, len(region.lines) - 1)
            return f"feature {column + 1} of {names.vector(shape, vector)}"
        case "weight":
            width = shape.nb_ins or 0
            if Convention.WEIGHTS_BY_CLASS in conventions:
                output, column = region.cell(index, width + shape.has_bias_row)
            else:
                column, output = region.cell(index, shape.nb_outputs or 1)
            return names.weight(shape, None if shape.has_bias_row and column == width else column + 1, output)
        case "intercept":
            return names.intercept(shape, index)
        case "probability_a" if shape.node.task and shape.node.task.value == "regression":
            return "scale of the Laplace distribution of the errors"
        case "probability_a" | "probability_b":
            return noun + names.whose(shape, index, "of")
        case None if region.doubt == SURPLUS:
            return "a number too many"
    return f"{noun} {index + 1} of {len(region.numbers):,}"


def _in_rows(survey: Survey, table: Table, rows: Rows, before: int, offset: int) -> Meaning | None:
    if (row := int(np.searchsorted(rows.starts, offset, "right")) - 1) < 0:
        return None
    number = before + row
    shape = holding(survey.shape, len(table)) if survey.shape and table is survey.vectors else None
    title = names.vector(shape, number, table.noun) if shape else f"{table.noun} {number + 1}"
    if rows.damaged[row]:
        line = rows.row_span(row)
        return Meaning(line, title, "This row has an error, so its fields are unknown.") if offset <= line.end else None
    if (found := rows.find(offset)) is None:
        return None
    _, role, place = found
    places = rows.places(int(rows.starts[row]))

    def span(role: str) -> Span:
        return Span(rows.source, *places[role][place].tolist())

    def value(role: str, place: int) -> int | float:
        column = rows.columns[role]
        number: int | float = column.values[column.offsets[row] + place].item()
        return number

    if role in ("index", "value") and "value" in places:
        is_pair = place < min(len(places.get("index", ())), len(places["value"]))
        feature = int(value("index", place)) if is_pair else place + survey.base_of(table)
        whole = span("index").to(span("value")) if is_pair else span(role)
        if shape and shape.has_weights:
            return Meaning(whole, names.weight(shape, feature, number))
        if shape and shape.node.kernel and shape.node.kernel.kind == "precomputed":
            return Meaning(whole, f"the training row that is {title}")
        return Meaning(whole, f"feature {feature} of {title}")
    if role == "coefficient" and shape:
        return _coefficient(shape, table, number, place, span(role), len(places[role]), value(role, place))
    if "low" in places and "index" in places:
        return Meaning(span(role), f"{_FIELDS.get(role, role)} of feature {value('index', 0)}")
    which = f" {place + 1}" if len(places[role]) > 1 else ""
    return Meaning(span(role), f"{_FIELDS.get(role) or NOUNS.get(role, role)}{which} of {title}")


def _coefficient(shape: Shape, table: Table, number: int, place: int, span: Span, count: int, value: float) -> Meaning:
    if shape.nb_classes is None or count != shape.nb_classes - 1:
        text = f"dual coefficient {place + 1} of {names.vector(shape, number, table.noun)}"
        return Meaning(span, text, "The count of coefficients is wrong, so the other class is unknown.")
    text = names.coefficient(shape, place, number, table.noun)
    if table.noun != "example":
        return Meaning(span, text)
    # A model that keeps all of its training rows calls their coefficients alphas.
    return Meaning(span, f"alpha: the {text}", "" if value else "It is 0, so this example is no support vector.")
