"""Compares what two models have apart from their classes and their trained numbers."""

from ovoparse.ast.vocabulary import Count, Task
from ovoparse.inspection.comparison.changes import Change, ChangeKind
from ovoparse.inspection.comparison.findings import Findings
from ovoparse.inspection.comparison.sides import Side
from ovoparse.model import Model
from ovoparse.model.index_base import Numbering
from ovoparse.model.kernels import UserKernel


def compare_settings(a: Side, b: Side, findings: Findings) -> None:
    _compare_tasks(a, b, findings)
    _compare_widths(a, b, findings)
    _compare_bounds("min_prediction", a.model.output.floor, b.model.output.floor, findings)
    _compare_bounds("the ceiling of predictions", a.model.output.ceiling, b.model.output.ceiling, findings)
    _compare_first_features(a, b, findings)
    _compare_feature_names(a.model, b.model, findings)
    _compare_kernel_code(a.model, b.model, findings)


def _compare_tasks(a: Side, b: Side, findings: Findings) -> None:
    old, new = a.model, b.model
    if old.task == new.task:
        return
    if old.classes and new.classes:
        one_class_side = "B" if new.task == Task.ONE_CLASS else "A"
        findings.note(f"{one_class_side} is a one-class model, and the other a classifier")
        return
    # A file that does not say its task may have that of any model with a single value.
    if Task.SCORE in (old.task, new.task) and {old.nb_classes, new.nb_classes} <= {0, 2}:
        return
    old_task = old.task.replace("_", "-")
    new_task = new.task.replace("_", "-")
    findings.add(Change(ChangeKind.SETTING, "task", old_task, new_task, a_at=a.task_at(), b_at=b.task_at()))


def _compare_widths(a: Side, b: Side, findings: Findings) -> None:
    """A sparse model is only as wide as its highest index, and as a rule takes wider data just the same."""
    old, new = a.model, b.model
    if old.nb_ins == new.nb_ins:
        return
    narrower = old if old.nb_ins < new.nb_ins else new
    # Of a user's kernel it is only feared, and not known, that it depends on the width.
    known_parts = [part for part in old.kernel.walk() if not isinstance(part, UserKernel)]
    if narrower.fixed_width or any(part.depends_on_width for part in known_parts):
        a_at = a.count_at(Count.NB_INS)
        b_at = b.count_at(Count.NB_INS)
        findings.add(Change(ChangeKind.SETTING, "inputs", old.nb_ins, new.nb_ins, a_at=a_at, b_at=b_at))


def _compare_bounds(title: str, old: float | None, new: float | None, findings: Findings) -> None:
    if old == new:
        return
    if old is None or new is None or findings.differ(old, new):
        findings.add(Change(ChangeKind.SETTING, title, old, new))


def _compare_first_features(a: Side, b: Side, findings: Findings) -> None:
    old, new = a.first_feature, b.first_feature
    if old == new or a.model.kernel.is_lookup:
        return
    if all(Numbering.of(side.model).first_index is not None for side in (a, b)):
        # The same row of a table is then another input to each.
        findings.add(Change(ChangeKind.SETTING, "index of the first feature", old, new))
    findings.note(f"A counts features from {old} and B from {new}; equal written indices are compared")


def _compare_feature_names(old: Model, new: Model, findings: Findings) -> None:
    """Named columns go by name, so the same numbers under other names are another model."""
    if bool(old.feature_names) != bool(new.feature_names):
        named_side = "A" if old.feature_names else "B"
        findings.note(f"only {named_side} has feature names, so features are compared by their place")
    for number, (old_name, new_name) in enumerate(zip(old.feature_names, new.feature_names, strict=False), start=1):
        if old_name != new_name:
            findings.add(Change(ChangeKind.RENAMED_FEATURE, f"name of feature {number}", old_name, new_name))


def _compare_kernel_code(a: Model, b: Model, findings: Findings) -> None:
    """A custom kernel is its code, which no file holds."""
    for old, new in zip(_user_kernels(a), _user_kernels(b), strict=False):
        if old.name.lower() != new.name.lower():
            findings.add(Change(ChangeKind.KERNEL, "custom kernel", old.name, new.name))
        elif not (old.function and new.function):
            findings.note("the custom kernel's code is taken to be the same in both")
        elif old.function != new.function:
            findings.add(Change(ChangeKind.KERNEL, "code of the custom kernel", repr(old.function), repr(new.function)))


def _user_kernels(model: Model) -> list[UserKernel]:
    return [part for part in model.kernel.walk() if isinstance(part, UserKernel)]
