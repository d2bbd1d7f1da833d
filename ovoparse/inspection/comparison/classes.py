"""Compares the classes of two models: their number, their names, their order, and which of them gets a value of 0."""

import numpy as np

from ovoparse.diagnostics.wording import quote
from ovoparse.inspection.comparison.changes import Change, ChangeKind
from ovoparse.inspection.comparison.drift import has_tie
from ovoparse.inspection.comparison.findings import Findings
from ovoparse.inspection.comparison.pairing import Pairing, label_keys
from ovoparse.inspection.comparison.sides import Side
from ovoparse.model import Model
from ovoparse.model.decision import DecisionRule

_MOST_NAMES_SHOWN = 20


def report_other_number(a: Side, b: Side, findings: Findings) -> None:
    """For two classifiers whose classes cannot be paired."""
    old = _class_list(a.model)
    new = _class_list(b.model)
    findings.add(Change(ChangeKind.CLASS, "classes", old, new, a_at=a.class_names_at(), b_at=b.class_names_at()))


def _class_list(model: Model) -> str:
    names = list(model.classes[:_MOST_NAMES_SHOWN])
    if model.nb_classes > len(names):
        names.append("…")
    return f"{model.nb_classes:,} ({', '.join(names)})"


def compare_classes(a: Side, b: Side, pairing: Pairing, findings: Findings, *, ignore_names: bool) -> None:
    old, new = a.model, b.model
    order = pairing.classes.tolist()
    if old.classes and not new.classes:
        findings.note(f"B gives a bare score, which above 0 stands for class {quote(old.classes[order.index(0)])}")
    elif new.classes and not old.classes:
        findings.note(f"A gives a bare score, which above 0 stands for class {quote(new.classes[order[0]])}")
    else:
        if not ignore_names:
            _compare_names(a, b, order, findings)
        _note_order(old, new, pairing, findings)


def _compare_names(a: Side, b: Side, order: list[int], findings: Findings) -> None:
    old_keys = label_keys(a.model)
    new_keys = label_keys(b.model)
    for in_a, in_b in enumerate(order):
        if old_keys[in_a] == new_keys[in_b]:
            continue
        old = a.model.classes[in_a]
        new = b.model.classes[in_b]
        findings.add(
            Change(ChangeKind.RENAMED_CLASS, "class name", old, new, a_at=a.class_at(old), b_at=b.class_at(new))
        )


def _note_order(old: Model, new: Model, pairing: Pairing, findings: Findings) -> None:
    """These differences leave the labels alone, but show in the decision values."""
    order = pairing.classes.tolist()
    if len(order) <= 2:
        if len(order) == 2 and pairing.signs[0] < 0:
            findings.note("the classes are in the other order, so the decision values have opposite signs")
    elif order != sorted(order):
        note = "the classes are in another order"
        if DecisionRule.VOTE in (old.decision_rule, new.decision_rule):
            note += "; a tied vote goes to the first, and so may differ"
        findings.note(note)
    elif old.decision_rule != new.decision_rule:
        findings.note("one model takes the highest value, and the other votes on the differences of the values")


def compare_class_of_zero(a: Side, b: Side, pairing: Pairing, findings: Findings) -> None:
    """Tools differ in which of two classes a value of exactly 0 gets. That is a change where a 0 is seen to occur."""
    if a.model.nb_classes != 2 or b.model.nb_classes != 2:
        return
    in_a = int(a.model.class_from(np.zeros(1))[0])
    in_b = int(b.model.class_from(np.zeros(1))[0])
    if pairing.classes[in_a] == in_b or _is_nudged_to(pairing.classes[in_a], a.model, b.model, pairing):
        return
    old = a.model.classes[in_a]
    new = b.model.classes[in_b]
    if has_tie(a, b, pairing):
        findings.add(Change(ChangeKind.CLASS, "the class of a value of 0", old, new))
    else:
        findings.note(f"a value of exactly 0 is {quote(old)} in A, and {quote(new)} in B")


def _is_nudged_to(wanted: int, old: Model, new: Model, pairing: Pairing) -> bool:
    """Whether B's intercept is one float off A's, so that A's 0 gets the `wanted` class. `convert` writes it so."""
    intercept = pairing.signs[0] * old.intercepts[0]
    step = new.intercepts[0] - intercept
    largest_nudge = max(np.spacing(abs(intercept)), np.finfo(np.float64).tiny)
    return bool(0 < abs(step) <= largest_nudge and new.class_from(np.array([step]))[0] == wanted)
