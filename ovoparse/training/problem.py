"""What is to be learnt: the task, its settings, the kernel, and the training rows with numeric targets."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast import Value
from ovoparse.ast.parts import Scalar
from ovoparse.diagnostics import Code, InvalidFile, Report, Span, wording
from ovoparse.diagnostics.wording import counted, listed, quote
from ovoparse.formats.mysvm.settings import TaskWord, with_defaults
from ovoparse.lowering.kernels import build_kernel
from ovoparse.model import Dataset
from ovoparse.model.kernels import Kernel, KernelFunction, Linear
from ovoparse.model.labels import as_number
from ovoparse.model.matrix import Floats, Integers, Matrix, all_finite, values_of
from ovoparse.training.inputs import ExampleSet, Inputs
from ovoparse.training.settings import Settings

Label = float | str

_ONE_CLASS_NAMES = ("1", "-1")
_MOST_LABELS_SHOWN = 4


@dataclass(frozen=True, eq=False)
class Problem:
    """`stated` has the settings that the file gives, and `settings` all of them.

    For `pattern` the targets are +1 and −1, and stand for the two `classes` in that order.
    """

    stated: Mapping[str, Value[Scalar]]
    settings: Settings
    kernel: Kernel
    kernel_span: Span
    examples: ExampleSet
    targets: Floats | None
    classes: tuple[str, ...]

    @property
    def rows(self) -> Matrix:
        return self.examples.data.features

    def span(self, *names: str) -> Span:
        """Where the first of these settings stands that is stated, or else where the training set starts."""
        for name in names:
            if name in self.stated:
                return self.stated[name].span
        return self.examples.table.span


def refusal(code: Code, span: Span, message: str, help: str | None = None) -> InvalidFile:
    report = Report()
    report.add(code, span, message, help=help)
    return InvalidFile(report.diagnostics())


def pose(inputs: Inputs, user_kernel: KernelFunction | None) -> Problem:
    """Raises `InvalidFile` if the training set does not suit the task."""
    examples = inputs.training
    _check_examples(examples)
    stated = inputs.settings or {}
    values = with_defaults(stated)
    if inputs.settings is None and _are_two_classes(examples.data):
        values["task"] = TaskWord.PATTERN.value
    settings = Settings.of(values)
    targets, classes = _targets(examples, settings.task)
    return Problem(
        stated=stated,
        settings=settings,
        kernel=build_kernel(inputs.kernel, user_kernel) if inputs.kernel else Linear(),
        kernel_span=(inputs.kernel or examples.table).span,
        examples=examples,
        targets=targets,
        classes=classes,
    )


def _are_two_classes(data: Dataset) -> bool:
    """mySVM's rule where there are no parameters at all: every target is +1 or −1. Words can be nothing else."""
    if data.y is None:
        return False
    return data.y.dtype != np.float64 or bool((abs(data.y) == 1).all())


def _check_examples(examples: ExampleSet) -> None:
    data = examples.data
    span = examples.table.span
    if len(data) < 2:
        raise refusal(Code.TRAINING_DATA, span, f"training needs two examples or more, and this set has {len(data)}")
    if data.y is not None and data.y.dtype == object:
        message = "these examples have lists of labels, and training needs one target each"
        raise refusal(Code.TRAINING_DATA, span, message)
    if not _is_finite(data):
        raise refusal(Code.TRAINING_DATA, span, "these examples have nan or inf, which cannot be trained on")
    if data.cost is not None and (data.cost <= 0).any():
        row = int(np.argmax(data.cost <= 0))
        message = f"a cost multiplies C and must be above 0, but this one is {data.cost[row]:g}"
        raise refusal(Code.TRAINING_DATA, examples.row_span(row), message)


def _is_finite(data: Dataset) -> bool:
    parts = (values_of(data.features), data.y, data.cost)
    return all(all_finite(part) for part in parts if part is not None and part.dtype == np.float64)


def _targets(examples: ExampleSet, task: TaskWord) -> tuple[Floats | None, tuple[str, ...]]:
    """The numbers that the solver gets, and the names of the classes."""
    labels = examples.data.y
    are_numbers = labels is not None and labels.dtype == np.float64
    if task == TaskWord.DISTRIBUTION:
        # It learns from the features alone. Numeric targets are only kept, for the saved model's rows.
        return (labels if are_numbers else None), _ONE_CLASS_NAMES
    if labels is None:
        raise _no_targets(examples)
    if task == TaskWord.PATTERN:
        positive, negative = _two_labels(examples, labels)
        classes = _class_name(examples.data, positive), _class_name(examples.data, negative)
        return np.where(labels == positive, 1.0, -1.0), classes
    if not are_numbers:
        message = "the task is regression, but the targets are words"
        raise refusal(Code.TRAINING_DATA, examples.row_span(0), message, "to classify, add `pattern` to @parameters")
    return labels, ()


def _no_targets(examples: ExampleSet) -> InvalidFile:
    message = "the first example set is the one to train on, but it has no targets"
    help = None
    if examples.data.format == "csv":
        help = "in CSV, --label-column (label_column=) says which column has them"
    return refusal(Code.TRAINING_DATA, examples.row_span(0), message, help)


def _two_labels(examples: ExampleSet, labels: NDArray[np.generic]) -> tuple[Label, Label]:
    """The positive one and the negative one. Where 1 or −1 is a label, it keeps its sign."""
    values, first_rows = np.unique(labels, return_index=True)
    if len(values) != 2:
        raise _not_two_labels(examples, labels, np.sort(first_rows))
    low, high = values.tolist()
    if low == 1 or high == -1:
        return low, high
    return high, low


def _not_two_labels(examples: ExampleSet, labels: NDArray[np.generic], first_rows: Integers) -> InvalidFile:
    names = [quote(_name(label)) for label in labels[first_rows[:_MOST_LABELS_SHOWN]].tolist()]
    if len(first_rows) > _MOST_LABELS_SHOWN:
        names.append("more")
    found = counted(len(first_rows), "label")
    message = f"`pattern` separates two classes, but this set has {found}: {listed(names, 'and')}"
    # The fault shows where a third label first comes.
    row = int(first_rows[2]) if len(first_rows) > 2 else 0
    return refusal(Code.TRAINING_DATA, examples.row_span(row), message)


def _class_name(data: Dataset, label: Label) -> str:
    """The label as its first row in a table spells it."""
    if data.label_texts is not None:
        text = str(data.label_texts[np.argmax(data.y == label)])
        # A decimal comma would make a word of the number.
        if as_number(text) == label:
            return text
    return _name(label)


def _name(label: Label) -> str:
    if isinstance(label, str):
        return label
    # Adding 0 turns −0 into 0.
    return wording.number(label + 0.0)
