"""Compares two models of support vectors part by part: kernel, scaling, intercepts, vectors and coefficients."""

from typing import Any

import numpy as np

from ovoparse.ast import KernelNode
from ovoparse.ast.vocabulary import Convention
from ovoparse.diagnostics.wording import counted, quote
from ovoparse.inspection.changes import Change, Place
from ovoparse.inspection.findings import Findings
from ovoparse.inspection.matching import Vectors, differences, match
from ovoparse.inspection.model_facts import contests, kernel_facts, sides_of
from ovoparse.inspection.pairing import Pairing
from ovoparse.inspection.sides import Side
from ovoparse.model import Model


def compare_expansions(a: Side, b: Side, pairing: Pairing, found: Findings) -> None:
    _kernels(kernel_facts(a.model.kernel), kernel_facts(b.model.kernel), a.kernel, b.kernel, found)
    _scalings(a, b, found)
    _intercepts(a, b, pairing, found)
    _vectors(a, b, pairing, found)


def _kernels(a: Any, b: Any, ours: KernelNode | None, theirs: KernelNode | None, found: Findings) -> None:
    def places(name: str) -> list[Place | None]:
        return [Place.of(node.parameters.get(name, node).span) if node else None for node in (ours, theirs)]

    if (a["type"], a.get("ranges")) != (b["type"], b.get("ranges")):
        both = (f"{kernel['type']} {kernel['formula']}" for kernel in (a, b))
        found.add(Change("kernel change", "kernel", next(both), next(both), *places("")))
        return
    for name in a["parameters"] | b["parameters"]:
        old, new = a["parameters"].get(name), b["parameters"].get(name)
        if found.apart(old, new) if isinstance(old, float) and isinstance(new, float) else old != new:
            stated = next(
                (node.parameters[name].name for node in (ours, theirs) if node and name in node.parameters), ""
            )
            found.add(Change("kernel change", stated or name, old, new, *places(name)))
    for number, parts in enumerate(zip(a.get("parts", ()), b.get("parts", ()), strict=True)):
        _kernels(*parts, ours.parts[number] if ours else None, theirs.parts[number] if theirs else None, found)


def _scalings(a: Side, b: Side, found: Findings) -> None:
    kind, ours, theirs = "scaling change", a.model.scaling, b.model.scaling
    if ours and theirs:
        features, here, there = np.intersect1d(ours.columns + a.first, theirs.columns + b.first, return_indices=True)
        if not len(features) == len(ours.columns) == len(theirs.columns):
            found.add(Change(kind, "features that vary", len(ours.columns), len(theirs.columns)))
        left, right = (np.stack([s.mean[at], s.deviation[at]], axis=1) for s, at in ((ours, here), (theirs, there)))

        def change(cell: Any) -> Change:
            title = f"{('mean', 'deviation')[cell[1]]} of feature {features[cell[0]]}"
            return Change(kind, title, float(left[*cell]), float(right[*cell]))

        found.each(kind, np.argwhere(found.apart(left, right, abs(left).sum(axis=1, keepdims=True))), change)
    elif ours or theirs:
        old, new = ("standardized" if scaling else "none" for scaling in (ours, theirs))
        found.add(Change(kind, "scaling of the inputs", old, new))
    for name in ("factor", "shift"):
        if found.apart(old := getattr(a.model.output, name), new := getattr(b.model.output, name)):
            found.add(Change(kind, f"the output's {name}", old, new))


def contest_title(contest: tuple[str | None, str | None]) -> str:
    return " of " + " against ".join(quote(name) for name in contest if name is not None)


def _intercepts(a: Side, b: Side, pairing: Pairing, found: Findings) -> None:
    """Both are shown as A's file would write them."""
    node = a.shape.node if a.shape else None
    sign = -1 if node and Convention.INTERCEPT_SUBTRACTED in node.conventions else 1
    name = (node.blocks["intercept"].name if node and "intercept" in node.blocks else "") or "intercept"
    old, new = sign * a.model.intercepts, sign * pairing.signs * b.model.intercepts[pairing.values]
    # An intercept that is all but 0 is what was left of sums of coefficients, and has no digits of its own.
    noise = 0 if a.model.coefficients is None else 1e-9 * abs(a.model.coefficients).max(initial=0)
    wrong = np.flatnonzero(found.apart(old, new, np.maximum(abs(old), abs(new)) + noise))
    pairs = contests(a.model) if len(wrong) else []

    def change(pair: int) -> Change:
        places = a.number_at("intercept", pair), b.number_at("intercept", int(pairing.values[pair]))
        title = name + (contest_title(pairs[pair]) if len(pairs) > 1 else "")
        return Change("changed intercept", title, float(old[pair]), float(new[pair]), *places)

    found.each("changed intercept", wrong, change)


def _distinct(side: Side, order: Any, sign: float) -> Vectors:
    """A's class i is this model's `order[i]`. The coefficients get a column for each of A's classes."""
    model, rows = side.model, side.numbered(side.model.vectors)
    assert model.coefficients is not None
    if len(order) < 3:
        return Vectors.of(rows, np.zeros(len(rows), np.int64), sign * model.coefficients.T)
    own, other = sides_of(model)[:, None], np.asarray(order)
    groups = np.argsort(order)[own]
    table = np.take_along_axis(model.coefficients.T, np.minimum(other - (other > own), len(order) - 2), axis=1)
    turned = (own < other) != (groups < np.arange(len(order)))
    return Vectors.of(rows, groups[:, 0], np.where(other == own, 0, np.where(turned, -table, table)))


def _vector_title(model: Model, vector: int) -> str:
    if not model.class_sizes:
        return f"{'support vector' if model.targets is None else 'example'} {vector + 1}"
    return f"support vector {vector + 1} (class {quote(model.classes[sides_of(model)[vector]])})"


def _vectors(a: Side, b: Side, pairing: Pairing, found: Findings) -> None:
    order = pairing.classes
    ours, theirs = _distinct(a, np.arange(len(order)), 1), _distinct(b, order, pairing.signs[:1].sum())
    pairs = match(ours, theirs, found.tolerance)
    found.is_exact &= pairs.is_exact

    def removed(place: int) -> Change:
        vector = int(ours.origins[place])
        return Change("removed vector", _vector_title(a.model, vector), "present", None, a.value_at(vector))

    def added(place: int) -> Change:
        vector = int(theirs.origins[place])
        return Change("added vector", _vector_title(b.model, vector), None, "present", None, b.value_at(vector))

    def edited(pair: int) -> Change:
        here, there = pairs.a[pair : pair + 1], pairs.b[pair : pair + 1]
        _, features, old, new = differences(ours.rows[here], theirs.rows[there], found.tolerance)
        left, right, feature = int(ours.origins[here[0]]), int(theirs.origins[there[0]]), int(features[0])
        others = f" (and {counted(len(features) - 1, 'other')})" * (len(features) > 1)
        title = f"feature {feature}{others} of {_vector_title(a.model, left)}"
        places = a.value_at(left, feature), b.value_at(right, feature)
        return Change("changed vector", title, float(old[0]), float(new[0]), *places)

    old, new = ours.coefficients[pairs.a], theirs.coefficients[pairs.b]

    def reweighted(cell: Any) -> Change:
        pair, other = map(int, cell)
        left, right = int(ours.origins[pairs.a[pair]]), int(theirs.origins[pairs.b[pair]])
        title, rows = f"coefficient of {_vector_title(a.model, left)}", (0, 0)
        if len(order) > 2:
            own = int(ours.groups[pairs.a[pair]])
            title += f" against {quote(a.model.classes[other])}"
            rows = other - (other > own), int(order[other] - (order[other] > order[own]))
        places = a.coefficient_at(rows[0], left), b.coefficient_at(rows[1], right)
        return Change("changed coefficient", title, float(old[pair, other]), float(new[pair, other]), *places)

    # Twins whose coefficients cancel add nothing to a model.
    found.each("removed vector", pairs.only_a[ours.coefficients[pairs.only_a].any(axis=1)], removed)
    found.each("added vector", pairs.only_b[theirs.coefficients[pairs.only_b].any(axis=1)], added)
    found.each("changed vector", pairs.edited, edited)
    sizes = np.maximum(ours.sizes[pairs.a], theirs.sizes[pairs.b])
    found.each("changed coefficient", np.argwhere(found.apart(old, new, sizes)), reweighted)
