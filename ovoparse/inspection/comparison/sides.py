"""One of two models under comparison, with the places of its parts if it came from a file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from ovoparse import api
from ovoparse.ast import KernelNode, ModelNode
from ovoparse.ast.vocabulary import Count, Role
from ovoparse.checks.naming import place_in_file
from ovoparse.diagnostics import Report
from ovoparse.formats.base import FileKind
from ovoparse.inspection.comparison.changes import Place
from ovoparse.lowering.places import Places
from ovoparse.model import Model, rewrites
from ovoparse.model.index_base import Numbering
from ovoparse.model.matrix import Matrix, Sparse, to_sparse, widened
from ovoparse.system.input import Readable

Comparable = Model | Readable | Sequence[Readable]
"""A model, its file, or its several files."""


@dataclass(frozen=True)
class Side:
    """Both sides' features get common numbers: column j of the model is feature j + `first_feature`."""

    model: Model
    places: Places | None = None
    first_feature: int = 1

    @staticmethod
    def read(given: Comparable, options: api.ReadOptions) -> "Side":
        if isinstance(given, Model):
            return Side(given)
        sources = given if isinstance(given, list | tuple) else [cast(Readable, given)]
        report = Report()
        reading = api.read_model(sources, api.request_for(FileKind.MODEL, options), report)
        report.raise_or_warn()
        assert reading is not None and reading.model is not None
        return Side(reading.model, reading.places)

    # ---- Between the model's columns and the common numbers

    def to_features(self, rows: Matrix) -> Sparse:
        """Rows of this model's columns in the common numbers, without their zeros."""
        rows = to_sparse(rows)
        features = rows.indices.astype(np.int64) + self.first_feature
        return rows.keep(rows.data != 0, features, rows.width + self.first_feature)

    def to_columns(self, rows: Sparse) -> Matrix:
        """The way back, for rows that the model is to evaluate. Features that it cannot have are dropped."""
        width = self.model.nb_ins
        columns = rows.indices - self.first_feature
        is_own = (columns >= 0) & (columns < width)
        return widened(rows.keep(is_own, columns, width), width)

    def number_in_file(self, vector: int) -> int:
        """What messages call one of the model's vectors, from 1."""
        return 1 + (place_in_file(self.places.shape, vector) if self.places else vector)

    # ---- Places in the file. Each is None if there is no file, or the file does not state the thing.

    @property
    def node(self) -> ModelNode | None:
        return self.places.shape.node if self.places else None

    @property
    def kernel_node(self) -> KernelNode | None:
        return self.node.kernel if self.node else None

    def task_at(self) -> Place | None:
        if self.node is None or self.node.task is None:
            return None
        return Place.of(self.node.task.span)

    def class_names_at(self) -> Place | None:
        if self.node is None or self.node.class_names is None:
            return None
        return Place.of(self.node.class_names.span)

    def count_at(self, count: Count) -> Place | None:
        if self.node is None or count not in self.node.counts:
            return None
        return Place.of(self.node.counts[count].span)

    def class_at(self, name: str) -> Place | None:
        return Place.of(self.places.class_name_span(name)) if self.places else None

    def number_at(self, role: Role, position: int) -> Place | None:
        return Place.of(self.places.number_span(role, position)) if self.places else None

    def coefficient_at(self, row: int, vector: int) -> Place | None:
        return Place.of(self.places.coefficient_span(row, vector)) if self.places else None

    def vector_at(self, vector: int) -> Place | None:
        return Place.of(self.places.vector_span(vector)) if self.places else None

    def value_at(self, vector: int, feature: int) -> Place | None:
        if self.model.kernel.is_lookup:
            # The file has the number of a training row, where the model has a 1 in that row's column.
            return self.vector_at(vector)
        return Place.of(self.places.value_span(vector, feature - self.first_feature)) if self.places else None

    def weight_at(self, output: int, feature: int | None) -> Place | None:
        """Without a `feature`, the number that the intercept comes from."""
        if self.places is None:
            return None
        if self.places.shape.has_weights:
            column = None if feature is None else feature - self.first_feature
            return Place.of(self.places.weight_span(output, column))
        # The weights are sums over the support vectors. With scaled inputs, so is a part of the intercept.
        if feature is None and not self.model.scaling:
            return self.number_at(Role.INTERCEPT, output)
        return None


def aligned(a: Side, b: Side) -> tuple[Side, Side]:
    """Gives the features their common numbers: written indices keep theirs, and a model without counts as the other."""
    a = _with_first_feature(a)
    b = _with_first_feature(b)
    bases = [side.model.index_base for side in (a, b) if not side.model.fixed_width] or [1]
    return replace(a, first_feature=bases[0]), replace(b, first_feature=bases[-1])


def _with_first_feature(side: Side) -> Side:
    if not Numbering.of(side.model).lacks_first_feature:
        return side
    model = rewrites.with_first_feature(side.model)
    # Weights have no written indices, so their places would be one off.
    if side.places is None or model.coefficients is None:
        return Side(model)
    return Side(model, Places(side.places.shape, model.index_base))


def linear_sides(a: Side, b: Side) -> tuple[Side, Side] | None:
    """Both in the form that `hyperplanes` takes, if both are linear in their inputs."""
    old = rewrites.linear_form(a.model)
    new = rewrites.linear_form(b.model)
    if old is None or new is None:
        return None
    return replace(a, model=old), replace(b, model=new)
