"""Compares two linear models by their hyperplanes, whatever form each has. Both are in `linear_form` here."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from ovoparse.inspection.comparison.changes import Change, ChangeKind, Place
from ovoparse.inspection.comparison.expansions import contest_words
from ovoparse.inspection.comparison.findings import Findings
from ovoparse.inspection.comparison.pairing import Pairing
from ovoparse.inspection.comparison.sides import Side
from ovoparse.model import rewrites
from ovoparse.model.decision import DecisionRule
from ovoparse.model.matrix import Floats, Integers
from ovoparse.model.rewrites.weights import Hyperplanes


class Planes(NamedTuple):
    """Two models' hyperplanes in A's order: a row for each, a column for each of `features`, and the intercept."""

    features: Integers
    old: Floats
    new: Floats
    sizes: Floats
    """The magnitudes of the terms that each number is the sum of."""
    outputs_in_b: Integers
    """Which of B's values each row is."""
    are_by_class: bool
    """Whether there is a row for each class, as where the highest value wins in both. Otherwise it is for each pair."""


class _Table(NamedTuple):
    """One model's part of `Planes`, in its own order."""

    numbers: Floats
    sizes: Floats


def paired_planes(a: Side, b: Side, pairing: Pairing) -> Planes:
    """Raises an OverflowError if there are too many weights."""
    old_planes = rewrites.hyperplanes(a.model)
    new_planes = rewrites.hyperplanes(b.model)
    features = _union(_features(a, old_planes), _features(b, new_planes))
    old = _table(a, old_planes, features)
    new = _table(b, new_planes, features)

    are_by_class = a.model.decision_rule == b.model.decision_rule == DecisionRule.HIGHEST
    if are_by_class:
        outputs = pairing.classes
        new_numbers = new.numbers[outputs]
    else:
        old = _by_pair(a, old)
        new = _by_pair(b, new)
        outputs = pairing.values
        new_numbers = pairing.signs[:, None] * new.numbers[outputs]
    sizes = old.sizes + new.sizes[outputs]
    return Planes(features, old.numbers, new_numbers, sizes, outputs_in_b=outputs, are_by_class=are_by_class)


def _features(side: Side, planes: Hyperplanes) -> Integers:
    return planes.columns.astype(np.int64) + side.first_feature


def _union(a: Integers, b: Integers) -> Integers:
    if np.array_equal(a, b):
        return a
    # Both are in order already, so a stable sort is one merge.
    merged = np.sort(np.concatenate([a, b]), kind="stable")
    return merged.compress(np.append(True, merged[1:] != merged[:-1]))


def _table(side: Side, planes: Hyperplanes, features: Integers) -> _Table:
    intercept_column = len(features)
    columns = np.append(np.searchsorted(features, _features(side, planes)), intercept_column)

    def spread(own: Hyperplanes) -> Floats:
        table = np.zeros((len(own.weights), len(features) + 1))
        table[:, columns] = np.column_stack([own.weights, own.intercepts])
        return table

    return _Table(numbers=spread(planes), sizes=spread(rewrites.hyperplanes(side.model, sizes=True)))


def _by_pair(side: Side, table: _Table) -> _Table:
    if side.model.decision_rule != DecisionRule.HIGHEST:
        return table
    numbers = side.model.pairwise_values(table.numbers)
    # A difference has two terms, and neither is larger than the largest in its column.
    sizes = np.tile(2 * table.sizes.max(axis=0), (len(numbers), 1))
    return _Table(numbers, sizes)


def compare_planes(a: Side, b: Side, pairing: Pairing, findings: Findings) -> None:
    """A weight that is a sum may be off by the tolerance of all of its terms."""
    planes = paired_planes(a, b, pairing)
    is_changed = findings.differ(planes.old, planes.new, planes.sizes)
    contests = a.model.contests
    if a.model.decision_rule == DecisionRule.HIGHEST and not planes.are_by_class:
        contests = list(combinations(a.model.classes, 2))

    def place(side: Side, output: int, feature: int | None) -> Place | None:
        # The difference of two classes' weights stands nowhere in the file.
        if side.model.decision_rule == DecisionRule.HIGHEST and not planes.are_by_class:
            return None
        return side.weight_at(output, feature)

    def change(output: int, column: int) -> Change:
        if column < len(planes.features):
            feature = int(planes.features[column])
            kind, title = ChangeKind.WEIGHT, f"weight of feature {feature}"
        else:
            feature = None
            kind, title = ChangeKind.INTERCEPT, "intercept"
        if len(contests) > 1:
            title += f" for {contest_words(contests[output])}"
        return Change(
            kind,
            title,
            float(planes.old[output, column]),
            float(planes.new[output, column]),
            a_at=place(a, output, feature),
            b_at=place(b, int(planes.outputs_in_b[output]), feature),
        )

    intercept_column = len(planes.features)
    outputs = np.flatnonzero(is_changed[:, intercept_column])
    findings.add_many(ChangeKind.INTERCEPT, len(outputs), (change(int(row), intercept_column) for row in outputs))
    cells = np.argwhere(is_changed[:, :intercept_column])
    findings.add_many(ChangeKind.WEIGHT, len(cells), (change(int(row), int(column)) for row, column in cells))
