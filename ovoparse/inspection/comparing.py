"""`diff`: whether two models are equivalent, and what changed if not."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from ovoparse import api
from ovoparse.diagnostics.wording import quote
from ovoparse.inspection.boundaries import boundary_drift
from ovoparse.inspection.changes import LIMIT, TOLERANCE, Change, Diff
from ovoparse.inspection.expansions import compare_expansions
from ovoparse.inspection.findings import Findings
from ovoparse.inspection.forms import linear_form, normal_form
from ovoparse.inspection.model_facts import decision_rule
from ovoparse.inspection.outcomes import Drift, changed_predictions, drift, is_always_zero, usual_size
from ovoparse.inspection.pairing import Pairing, label_keys, pairings
from ovoparse.inspection.planes import compare_planes
from ovoparse.inspection.sides import Comparable, Side, aligned
from ovoparse.model import Dataset
from ovoparse.model.decision import Density, Platt
from ovoparse.model.index_base import Numbering
from ovoparse.model.kernels import UserKernel

_VALUE_FACTOR = 100
"""Decision values may differ by this many tolerances, which by default is the 1e-3 at which solvers stop."""
_COUNTS_INPUTS = ("anova", "fourier", "reg_fourier")
"""Kernels to which even an input that is always 0 adds something."""


def diff(
    a: Comparable,
    b: Comparable,
    data: Any = None,
    *,
    tolerance: float = TOLERANCE,
    ignore_names: bool = False,
    limit: int = LIMIT,
    **options: Unpack[api.ReadOptions],
) -> Diff:
    """Compare two models, each a Model, a file or a list of files. `data` is a file, a Dataset or an array.

    Numbers agree if they differ by at most the share `tolerance`. Of each kind of change, `limit` are spelt out.
    """
    # Where there is data, `zero_based` speaks of that alone.
    for_models: api.ReadOptions = options if data is None else {**options, "zero_based": False}
    sides = Side.read(a, for_models), Side.read(b, for_models)
    batches = None if data is None else batches_for(*sides, data, {**options, "format": None, "grammar": None})
    return compare(*sides, batches, tolerance, ignore_names, limit)


def batches_for(a: Side, b: Side, data: Any, options: api.ReadOptions) -> Iterator[Dataset]:
    """The data as the more particular of the two models needs it read."""
    model = max(a.model, b.model, key=lambda model: ("delimiter" in model.parameters, model.fixed_width, model.nb_ins))
    if isinstance(data, Dataset):
        yield data
    elif isinstance(data, list | tuple) or hasattr(data, "shape"):
        yield Dataset(data, index_base=model.index_base)
    else:
        yield from api.iter_data(data, **{**options, "gamma": None, "model": model})  # type: ignore[arg-type]


def compare(
    a: Side, b: Side, batches: Iterable[Dataset] | None, tolerance: float, ignore_names: bool, limit: int
) -> Diff:
    if not 0 <= tolerance < 1:
        raise ValueError(f"the tolerance is a share of a number, from 0 to below 1, and cannot be {tolerance}")
    a, b = aligned(a, b)
    found, best = Findings(tolerance, limit), None
    _outline(a, b, found)
    _feature_names(a, b, found)
    _kernel_code(a, b, found)
    for candidate in pairings(a.model, b.model, ignore_names):
        trial = _numbers(a, b, candidate, Findings(tolerance, limit))
        best = (candidate, trial) if best is None or len(trial) < len(best[1]) else best
        if not trial:
            break
    pairing = best[0] if best else None
    if best:
        _classes(a, b, best[0], ignore_names, found)
        found.join(best[1])
        _zero_rule(a, b, best[0], found)
        _probabilities(a, b, best[0], found)
        if not found.is_exact or best[1]:
            _values(a, b, best[0], found, agree=not best[1])
    elif a.model.classes and b.model.classes:
        names = (
            f"{m.nb_classes:,} ({', '.join(m.classes[:20])}{', …' * (m.nb_classes > 20)})" for m in (a.model, b.model)
        )
        places = a.header_at("class_names"), b.header_at("class_names")
        found.add(Change("changed class", "classes", next(names), next(names), *places))
    predictions = None
    if batches is not None:
        least = 0.0 if a.model.classes else usual_size(a, b, pairing)
        predictions = changed_predictions(a.model, b.model, pairing, batches, _VALUE_FACTOR * tolerance, least)
        if predictions.changed and not found:
            found.notes.append("the models' numbers agree, but on this data a rounding or a tie decides")
    is_equivalent = not found and not (predictions and predictions.changed)
    return Diff(is_equivalent, tuple(found.changes), found.counts, tuple(found.notes), predictions)


def _outline(a: Side, b: Side, found: Findings) -> None:
    """The task, the inputs and the lower bound."""
    old, new = a.model, b.model
    is_score = "score" in (old.task, new.task) and {old.nb_classes, new.nb_classes} <= {0, 2}
    if old.task != new.task and old.classes and new.classes:
        found.notes.append(f"{'AB'[new.task == 'one_class']} is a one-class model, and the other a classifier")
    elif old.task != new.task and not is_score:
        tasks = old.task.replace("_", "-"), new.task.replace("_", "-")
        found.add(Change("changed setting", "task", *tasks, a.header_at("task"), b.header_at("task")))
    counts_inputs = any(part.kind in _COUNTS_INPUTS for part in old.kernel.walk())
    if old.nb_ins != new.nb_ins and (min(old, new, key=lambda model: model.nb_ins).fixed_width or counts_inputs):
        places = a.header_at("nb_ins"), b.header_at("nb_ins")
        found.add(Change("changed setting", "inputs", old.nb_ins, new.nb_ins, *places))
    floors = old.output.floor, new.output.floor
    if floors[0] != floors[1] and (None in floors or found.apart(*floors)):
        found.add(Change("changed setting", "min_prediction", *floors))
    if a.first != b.first and old.kernel.kind != "precomputed":
        if None not in (Numbering.of(old).first_index, Numbering.of(new).first_index):
            # The same row of a table is then another input to each.
            found.add(Change("changed setting", "index of the first feature", a.first, b.first))
        found.notes.append(f"A counts features from {a.first} and B from {b.first}; equal written indices are compared")


def _feature_names(a: Side, b: Side, found: Findings) -> None:
    """Named columns go by name, so the same numbers under other names are another model."""
    old, new = a.model.feature_names, b.model.feature_names
    if bool(old) != bool(new):
        found.notes.append(f"only {'A' if old else 'B'} has feature names, so features are compared by their place")
    for place, (was, now) in enumerate(zip(old, new, strict=False), 1):
        if was != now:
            found.add(Change("renamed feature", f"name of feature {place}", was, now))


def _kernel_code(a: Side, b: Side, found: Findings) -> None:
    """A custom kernel is its code, which no file holds."""
    ours, theirs = ([part for part in side.model.kernel.walk() if isinstance(part, UserKernel)] for side in (a, b))
    for old, new in zip(ours, theirs, strict=False):
        if old.name.lower() != new.name.lower():
            found.add(Change("kernel change", "custom kernel", old.name, new.name))
        elif old.function and new.function and old.function != new.function:
            found.add(Change("kernel change", "code of the custom kernel", repr(old.function), repr(new.function)))
        elif not (old.function and new.function):
            found.notes.append("the custom kernel's code is taken to be the same in both")


def _numbers(a: Side, b: Side, pairing: Pairing, found: Findings) -> Findings:
    """The changes in the files' own terms, unless the models prove to be one function in two forms."""
    other = replace(found, changes=[], counts={}, notes=[], is_exact=False)
    lines = [replace(side, model=linear) for side in (a, b) if (linear := linear_form(side.model))]
    are_linear = len(lines) == 2
    if not len(pairing.values):
        return found
    if a.model.coefficients is None or b.model.coefficients is None:
        if are_linear:
            compare_planes(lines[0], lines[1], pairing, found)
        else:
            found.add(Change("kernel change", "kernel", a.model.kernel.kind, b.model.kernel.kind))
        if (a.model.coefficients is None) != (b.model.coefficients is None) and are_linear:
            found.notes.append("one model has weights and the other support vectors, so the hyperplanes are compared")
        return found
    compare_expansions(a, b, pairing, found)
    if found and are_linear:
        try:
            compare_planes(lines[0], lines[1], pairing, other)
        except OverflowError as error:
            found.notes.append(str(error))
            return found
        other.notes.append("the support vectors or their coefficients differ, but the hyperplanes are the same")
    elif found.counts.keys() & {"kernel change", "scaling change"}:
        # A rounded gamma is raised to the degree.
        other.tolerance *= 1 + max(getattr(side.model.kernel, "degree", 1) for side in (a, b))
        compare_expansions(
            Side(normal_form(a.model), None, a.first), Side(normal_form(b.model), None, b.first), pairing, other
        )
        other.notes.append("the kernels are written differently, and the other numbers make up for that")
    else:
        return found
    # Sums and powers widen the tolerance, so an edit could hide in it if the values were not held to it too.
    return found if other or _exceeds(drift(a, b, pairing), found.tolerance) else other


def _exceeds(measured: Drift | None, tolerance: float) -> bool:
    return measured is not None and measured.exceeds(_VALUE_FACTOR * tolerance)


def _values(a: Side, b: Side, pairing: Pairing, found: Findings, agree: bool) -> None:
    """Numbers that `agree` must also give the same values: six digits of a timestamp do not."""
    measured = drift(a, b, pairing)
    if agree:
        found.notes.append(f"the numbers are not identical, but agree to within {found.tolerance:g} of their size")
    if agree and measured and _exceeds(measured, found.tolerance):
        found.add(Change("changed value", "the rounding moves a decision value", measured.old, measured.new))
    elif agree and (moved := boundary_drift(a, b, pairing)) and _exceeds(moved, found.tolerance):
        found.add(Change("changed value", "the rounding moves the value on A's boundary", moved.old, moved.new))
    elif measured and measured.largest:
        found.notes.append(f"on a sample of support vectors the decision values differ by up to {measured.largest:.2g}")


def _zero_rule(a: Side, b: Side, pairing: Pairing, found: Findings) -> None:
    """Which of two classes a value of exactly 0 gets."""
    old, new = a.model, b.model
    if (old.nb_classes, new.nb_classes) != (2, 2):
        return
    ours, theirs = (int(model.class_from(np.zeros(1))[0]) for model in (old, new))
    if pairing.classes[ours] == theirs:
        return
    if is_always_zero(a, b, pairing):
        found.add(Change("changed class", "the class of a value of 0", old.classes[ours], new.classes[theirs]))
    else:
        found.notes.append(
            f"a value of exactly 0 is {quote(old.classes[ours])} in A, and {quote(new.classes[theirs])} in B"
        )


def _classes(a: Side, b: Side, pairing: Pairing, ignore_names: bool, found: Findings) -> None:
    old, new, order = a.model, b.model, pairing.classes.tolist()
    if bool(old.classes) != bool(new.classes):
        side, name = ("B", old.classes[order.index(0)]) if old.classes else ("A", new.classes[order[0]])
        found.notes.append(f"{side} gives a bare score, which above 0 stands for class {quote(name)}")
        return
    ours, theirs = label_keys(old), label_keys(new)
    renamed = [(old.classes[i], new.classes[j]) for i, j in enumerate(order) if ours[i] != theirs[j]]
    if not ignore_names:
        for was, now in renamed:
            found.add(Change("renamed class", "class name", was, now, a.class_at(was), b.class_at(now)))
    if len(order) == 2 and pairing.signs[0] < 0:
        found.notes.append("the classes are in the other order, so the decision values have opposite signs")
    elif len(order) > 2 and order != sorted(order):
        ties = "; a tied vote goes to the first, and so may differ" * ("vote" in map(decision_rule, (old, new)))
        found.notes.append(f"the classes are in another order{ties}")
    elif len(order) > 2 and decision_rule(old) != decision_rule(new):
        found.notes.append("one model takes the highest value, and the other votes on the differences of the values")


def _probabilities(a: Side, b: Side, pairing: Pairing, found: Findings) -> None:
    """One model may lack them and still be equivalent, since formats drop them."""
    old, new, kind = a.model.probability, b.model.probability, "changed probability parameter"
    tables: list[tuple[str, str, Any, Any, Any]] = []
    if old is None or new is None:
        found.notes += [f"only {'A' if new is None else 'B'} gives probabilities"] * (old is not new)
    elif isinstance(old, Platt) and isinstance(new, Platt):
        at = pairing.values
        tables = [("probability_a", "probA", old.a, new.a[at], at)]
        tables += [("probability_b", "probB", old.b, pairing.signs * new.b[at], at)]
    elif isinstance(old, Density) and isinstance(new, Density):
        tables = [("density_mark", "density mark", old.marks, new.marks, np.arange(len(old.marks)))]
    elif type(old) is not type(new):
        found.add(Change(kind, "the method of the probabilities", type(old).__name__, type(new).__name__))
    cells = [(table, int(at)) for table in tables for at in np.flatnonzero(found.apart(table[2], table[3]))]

    def change(cell: Any) -> Change:
        (role, name, ours, theirs, places), at = cell
        where = a.number_at(role, at), b.number_at(role, int(places[at]))
        return Change(kind, f"{name} {at + 1}", float(ours[at]), float(theirs[at]), *where)

    found.each(kind, cells, change)
