"""One of two models under comparison, with the places of its parts if it came from a file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ovoparse import api
from ovoparse.ast import KernelNode
from ovoparse.ast.vocabulary import Convention
from ovoparse.checks.cardinality import Shape
from ovoparse.diagnostics import Report
from ovoparse.inspection.changes import Place
from ovoparse.lowering import places
from ovoparse.model import Model
from ovoparse.model.index_base import Numbering
from ovoparse.model.matrix import Matrix, Sparse, to_sparse, widened
from ovoparse.system.input import Readable

Comparable = Model | Readable | Sequence[Readable]
"""A model, its file, or its several files."""


@dataclass(frozen=True)
class Side:
    """Both sides' features get common numbers: column j of the model is number j + `first`."""

    model: Model
    shape: Shape | None = None
    first: int = 1

    @staticmethod
    def read(given: Comparable, options: api.ReadOptions) -> "Side":
        if isinstance(given, Model):
            return Side(given)
        sources: Any = given if isinstance(given, list | tuple) else [given]
        report = Report()
        checked = api.read_model(sources, api.request_for("model", options), report)
        report.raise_or_warn()
        assert checked is not None and checked.model is not None
        return Side(checked.model, checked.shape)

    def numbered(self, rows: Matrix) -> Sparse:
        """Rows of this model's columns in the common numbers, without their zeros."""
        rows = to_sparse(rows)
        return rows.keep(rows.data != 0, rows.indices.astype(np.int64) + self.first, rows.width + self.first)

    def columns(self, numbered: Sparse) -> Matrix:
        """The way back, for rows that the model is to evaluate. Features that it cannot have are dropped."""
        columns, width = numbered.indices - self.first, self.model.nb_ins
        return widened(numbered.keep((columns >= 0) & (columns < width), columns, width), width)

    @property
    def kernel(self) -> KernelNode | None:
        return self.shape.node.kernel if self.shape else None

    def header_at(self, part: str) -> Place | None:
        """`part` is `task`, `class_names` or a count."""
        node = self.shape and (self.shape.node.counts.get(part) or getattr(self.shape.node, part, None))
        return Place.of(node.span if node else None)

    def class_at(self, name: str) -> Place | None:
        names = self.shape.node.class_names if self.shape else None
        return next(
            (Place.of(item.span) for item in (names.items if names else ()) if item and item.value == name), None
        )

    def number_at(self, role: str, number: int) -> Place | None:
        block = self.shape.node.blocks.get(role) if self.shape else None
        return Place.of(block.numbers.span(number)) if block else None

    def coefficient_at(self, row: int, vector: int) -> Place | None:
        return Place.of(places.coefficient_span(self.shape, row, vector)) if self.shape else None

    def value_at(self, vector: int, feature: int | None = None) -> Place | None:
        """Without a `feature`, where the vector starts."""
        if self.shape is None:
            return None
        column = -1 if feature is None or self.model.kernel.kind == "precomputed" else feature - self.first
        if self.shape.node.vectors is None and not 0 <= column < self.model.nb_ins:
            column = 0
        return Place.of(places.value_span(self.shape, vector, column, self.model.index_base))

    def weight_at(self, output: int, feature: int | None) -> Place | None:
        """Without a `feature`, the number that the intercept comes from."""
        if (shape := self.shape) is None or not shape.has_weights:
            return self.number_at("intercept", output) if feature is None and not self.model.scaling else None
        if feature is None and not shape.has_bias_row:
            return self.number_at("intercept", output)
        if shape.node.vectors is not None:
            return self.value_at(output, feature)
        width = self.model.nb_ins
        if feature is not None and not 0 <= feature - self.first < width:
            return None
        column = width if feature is None else feature - self.first
        if Convention.WEIGHTS_BY_CLASS in shape.node.conventions:
            return self.number_at("weight", output * (width + shape.has_bias_row) + column)
        return self.number_at("weight", column * len(self.model.intercepts) + output)


def _with_first_feature(side: Side) -> Side:
    if not Numbering.of(side.model).lacks_first_feature:
        return side
    from ovoparse.model.rewrites import with_first_feature

    # Weights have no written indices, so their places would be one off.
    return Side(with_first_feature(side.model), None if side.model.coefficients is None else side.shape)


def aligned(a: Side, b: Side) -> tuple[Side, Side]:
    """Written indices keep their meaning. A model that has none counts as the other does."""
    a, b = _with_first_feature(a), _with_first_feature(b)
    bases = [side.model.index_base for side in (a, b) if not side.model.fixed_width] or [1]
    return replace(a, first=bases[0]), replace(b, first=bases[-1])
