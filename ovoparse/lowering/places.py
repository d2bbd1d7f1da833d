"""Where each number of a checked model stands in its file."""

from ovoparse.ast import Rows
from ovoparse.ast.vocabulary import Convention
from ovoparse.checks.cardinality import Shape
from ovoparse.diagnostics import Span


def _row(shape: Shape, vector: int) -> tuple[Rows, int]:
    for rows in shape.node.vectors.blocks if shape.node.vectors else ():
        if vector < len(rows):
            return rows, vector
        vector -= len(rows)
    raise IndexError(vector)


def coefficient_span(shape: Shape, row: int, vector: int) -> Span:
    if block := shape.node.blocks.get("coefficient"):
        by_vector = Convention.COEFFICIENTS_BY_VECTOR in shape.node.conventions
        return block.numbers.span(
            vector * ((shape.nb_classes or 2) - 1) + row if by_vector else row * (shape.nb_svs or 0) + vector
        )
    rows, own = _row(shape, vector)
    if not rows.counts("coefficient")[own]:
        return rows.row_span(own)
    return rows.span("coefficient", int(rows.columns["coefficient"].offsets[own]) + row)


def value_span(shape: Shape, vector: int, column: int, base: int) -> Span:
    """A vector's value in a column, or its line if the value is left out there."""
    if shape.node.vectors is None:
        return shape.node.blocks["value"].numbers.span(vector * (shape.nb_ins or 0) + column)
    rows, own = _row(shape, vector)
    start, stop = rows.columns["value"].offsets[own : own + 2].tolist() if "value" in rows.columns else (0, 0)
    columns = (
        (rows.columns["index"].values[start:stop] - base).tolist() if "index" in rows.columns else range(stop - start)
    )
    return rows.span("value", start + columns.index(column)) if column in columns else rows.row_span(own)


def intercept_span(shape: Shape, pair: int) -> Span:
    block = shape.node.blocks.get("intercept")
    return block.numbers.span(pair) if block else shape.node.span
