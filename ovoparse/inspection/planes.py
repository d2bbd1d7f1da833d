"""Compares two linear models by their hyperplanes, whatever form each has."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ovoparse.inspection.changes import Change, Place
from ovoparse.inspection.expansions import contest_title
from ovoparse.inspection.findings import Findings
from ovoparse.inspection.model_facts import contests, decision_rule
from ovoparse.inspection.pairing import Pairing, pairwise_values
from ovoparse.inspection.sides import Side
from ovoparse.interop.folding import hyperplanes
from ovoparse.model.matrix import Floats, Integers


class Planes(NamedTuple):
    """Two models' hyperplanes in A's order: a row for each, a column for each of `features`, and the intercept."""

    features: Integers
    old: Floats
    new: Floats
    sizes: Floats
    """The magnitudes of the terms that each number is the sum of."""
    outputs: Integers
    """Which of B's values each row is."""


def paired_planes(a: Side, b: Side, pairing: Pairing) -> Planes:
    """Both are in `linear_form`."""
    by_class = decision_rule(a.model) == decision_rule(b.model) == "highest"
    planes = [[hyperplanes(side.model, sizes=sizes) for sizes in (False, True)] for side in (a, b)]
    own = [both[0][0].astype(np.int64) + side.first for side, both in zip((a, b), planes, strict=True)]
    features = own[0] if np.array_equal(own[0], own[1]) else _union(*own)
    outputs, signs = (pairing.classes, np.ones(1)) if by_class else (pairing.values, pairing.signs)

    def table(number: int, side: Side) -> tuple[Floats, Floats]:
        """A row for each decision value, with the intercept in its last column; and the sizes of those numbers."""
        places, both = np.append(np.searchsorted(features, own[number]), len(features)), []
        for _, weights, intercepts in planes[number]:
            both.append(np.zeros((len(weights), len(features) + 1)))
            both[-1][:, places] = np.column_stack([weights, intercepts])
        if by_class or decision_rule(side.model) != "highest":
            return both[0], both[1]
        return pairwise_values(side.model, both[0]), np.tile(2 * both[1].max(axis=0), (len(outputs), 1))

    (old, old_sizes), (new, new_sizes) = table(0, a), table(1, b)
    return Planes(features, old, signs[:, None] * new[outputs], old_sizes + new_sizes[outputs], outputs)


def compare_planes(a: Side, b: Side, pairing: Pairing, found: Findings) -> None:
    """Both are in `linear_form`. A weight that is a sum may be off by the tolerance of all of its terms."""
    by_class = decision_rule(a.model) == decision_rule(b.model) == "highest"
    features, old, new, sizes, outputs = paired_planes(a, b, pairing)
    wrong = found.apart(old, new, sizes)
    sides: Any = contests(a.model) if by_class or len(old) == 1 else list(combinations(a.model.classes, 2))

    def at(side: Side, output: int, feature: int | None) -> Place | None:
        return side.weight_at(output, feature) if by_class or decision_rule(side.model) != "highest" else None

    def change(kind: str, output: int, column: int) -> Change:
        feature = int(features[column]) if column < len(features) else None
        title = "intercept" if feature is None else f"weight of feature {feature}"
        title += contest_title(sides[output]).replace(" of ", " for ", 1) if len(old) > 1 else ""
        places = at(a, output, feature), at(b, int(outputs[output]), feature)
        return Change(kind, title, float(old[output, column]), float(new[output, column]), *places)

    intercept, weight = "changed intercept", "changed weight"
    found.each(intercept, np.flatnonzero(wrong[:, -1]), lambda output: change(intercept, int(output), len(features)))
    found.each(weight, np.argwhere(wrong[:, :-1]), lambda cell: change(weight, *map(int, cell)))


def _union(a: Integers, b: Integers) -> Integers:
    merged = np.sort(np.concatenate([a, b]), kind="stable")
    return merged.compress(np.append(True, merged[1:] != merged[:-1]))
