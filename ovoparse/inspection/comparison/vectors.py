"""Compares the support vectors of two models, and their coefficients."""

from dataclasses import dataclass

import numpy as np

from ovoparse.diagnostics.wording import counted, quote
from ovoparse.inspection.comparison.changes import Change, ChangeKind
from ovoparse.inspection.comparison.findings import Findings
from ovoparse.inspection.comparison.matching import Matching, Vectors, match
from ovoparse.inspection.comparison.pairing import Pairing
from ovoparse.inspection.comparison.rows import differences
from ovoparse.inspection.comparison.sides import Side
from ovoparse.model import rewrites
from ovoparse.model.matrix import Integers
from ovoparse.model.pairs import coefficient_row


def compare_vectors(a: Side, b: Side, pairing: Pairing, findings: Findings) -> None:
    nb_classes = len(pairing.classes)
    if nb_classes > 2:
        old = _vectors_of_pairs(a, np.arange(nb_classes))
        new = _vectors_of_pairs(b, pairing.classes)
    else:
        old = _vectors_of_one_value(a, sign=1.0)
        new = _vectors_of_one_value(b, sign=float(pairing.signs[0]))
    matching = match(old, new, findings.tolerance)
    findings.is_exact &= matching.is_exact
    describe = _Describer(a, b, pairing, old=old, new=new, matching=matching, tolerance=findings.tolerance)

    # Twins whose coefficients cancel add nothing to a model.
    removed = matching.only_a[old.coefficients[matching.only_a].any(axis=1)]
    added = matching.only_b[new.coefficients[matching.only_b].any(axis=1)]
    findings.add_many(ChangeKind.REMOVED_VECTOR, len(removed), map(describe.removed, removed))
    findings.add_many(ChangeKind.ADDED_VECTOR, len(added), map(describe.added, added))
    findings.add_many(ChangeKind.VECTOR, len(matching.edited), map(describe.edited, matching.edited))

    sizes = np.maximum(old.sizes[matching.a], new.sizes[matching.b])
    is_changed = findings.differ(old.coefficients[matching.a], new.coefficients[matching.b], sizes)
    cells = np.argwhere(is_changed)
    reweighted = (describe.reweighted(int(place), int(opponent)) for place, opponent in cells)
    findings.add_many(ChangeKind.COEFFICIENT, len(cells), reweighted)


def _vectors_of_one_value(side: Side, *, sign: float) -> Vectors:
    """They are all in one group, since not every format says which of two classes a vector has."""
    rows = side.to_features(side.model.vectors)
    coefficients = sign * rewrites.coefficients_of(side.model).T
    return Vectors.of(rows, groups=np.zeros(len(rows), np.int64), coefficients=coefficients)


def _vectors_of_pairs(side: Side, order: Integers) -> Vectors:
    """In A's terms, whose class i is this model's `order[i]`: a vector has a coefficient against each class."""
    nb_classes = len(order)
    own = side.model.vector_classes[:, None]
    own_in_a = np.argsort(order)[own]
    opponents = order
    opponents_in_a = np.arange(nb_classes)

    # A vector has no coefficient against its own class. Any row will do for that cell, which becomes 0 below.
    rows = np.minimum(coefficient_row(own, opponents), nb_classes - 2)
    table = np.take_along_axis(rewrites.coefficients_of(side.model).T, rows, axis=1)
    # A pair's value favours its lower class, so its coefficients turn if A has the two in the other order.
    is_turned = (own < opponents) != (own_in_a < opponents_in_a)
    table = np.where(is_turned, -table, table)
    table = np.where(opponents == own, 0, table)
    return Vectors.of(side.to_features(side.model.vectors), groups=own_in_a[:, 0], coefficients=table)


@dataclass(frozen=True)
class _Describer:
    """Spells a change out, with the vector's number in its file. A `match` is a place in the matching's lists."""

    a: Side
    b: Side
    pairing: Pairing
    old: Vectors
    new: Vectors
    matching: Matching
    tolerance: float

    def removed(self, place: int) -> Change:
        vector = int(self.old.origins[place])
        title = _title(self.a, vector)
        return Change(ChangeKind.REMOVED_VECTOR, title, "present", None, a_at=self.a.vector_at(vector))

    def added(self, place: int) -> Change:
        vector = int(self.new.origins[place])
        title = _title(self.b, vector)
        return Change(ChangeKind.ADDED_VECTOR, title, None, "present", b_at=self.b.vector_at(vector))

    def edited(self, match: int) -> Change:
        """Only the first value that differs is shown."""
        old_row = self.old.rows[self.matching.a[[match]]]
        new_row = self.new.rows[self.matching.b[[match]]]
        cells = differences(old_row, new_row, self.tolerance)
        feature = int(cells.columns[0])
        which = f"feature {feature}"
        if len(cells.columns) > 1:
            which += f" (and {counted(len(cells.columns) - 1, 'other')})"

        in_a, in_b = self._vector_numbers(match)
        return Change(
            ChangeKind.VECTOR,
            f"{which} of {_title(self.a, in_a)}",
            float(cells.old[0]),
            float(cells.new[0]),
            a_at=self.a.value_at(in_a, feature),
            b_at=self.b.value_at(in_b, feature),
        )

    def reweighted(self, match: int, opponent: int) -> Change:
        in_a, in_b = self._vector_numbers(match)
        title = f"coefficient of {_title(self.a, in_a)}"
        row_in_a = row_in_b = 0
        order = self.pairing.classes
        if len(order) > 2:
            own = int(self.old.groups[self.matching.a[match]])
            title += f" against {quote(self.a.model.classes[opponent])}"
            row_in_a = coefficient_row(own, opponent)
            row_in_b = coefficient_row(int(order[own]), int(order[opponent]))
        return Change(
            ChangeKind.COEFFICIENT,
            title,
            float(self.old.coefficients[self.matching.a[match], opponent]),
            float(self.new.coefficients[self.matching.b[match], opponent]),
            a_at=self.a.coefficient_at(row_in_a, in_a),
            b_at=self.b.coefficient_at(row_in_b, in_b),
        )

    def _vector_numbers(self, match: int) -> tuple[int, int]:
        return int(self.old.origins[self.matching.a[match]]), int(self.new.origins[self.matching.b[match]])


def _title(side: Side, vector: int) -> str:
    model = side.model
    number = side.number_in_file(vector)
    if model.class_sizes:
        own_class = model.classes[model.vector_classes[vector]]
        return f"support vector {number} (class {quote(own_class)})"
    if model.targets is not None:
        # Such a file lists every training row, so the number is not one among the support vectors.
        return f"example {number}"
    return f"support vector {number}"
