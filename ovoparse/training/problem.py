"""What is to be learnt: the task, its settings, the kernel, and the training rows with numeric targets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast import Value
from ovoparse.checks.kernels import build_kernel
from ovoparse.checks.settings import with_defaults
from ovoparse.diagnostics import Code, InvalidFile, Report, Span, wording
from ovoparse.diagnostics.wording import counted, listed, quote
from ovoparse.model.kernels import Kernel, KernelFunction, Linear
from ovoparse.model.labels import as_number
from ovoparse.model.matrix import Floats, Matrix, all_finite, values_of
from ovoparse.training.inputs import ExampleSet, Inputs

SIGNS = ("1", "-1")


@dataclass(frozen=True, eq=False)
class Problem:
    """`stated` has the settings that the file gives, and `settings` all of them.

    For `pattern` the targets are +1 and −1, and stand for the two `classes` in that order.
    """

    stated: Mapping[str, Value[Any]]
    settings: Mapping[str, Any]
    kernel: Kernel
    kernel_span: Span
    examples: ExampleSet
    targets: Floats | None
    classes: tuple[str, ...]

    @property
    def task(self) -> str:
        return str(self.settings["task"])

    @property
    def rows(self) -> Matrix:
        return self.examples.data.features

    def span(self, *names: str) -> Span:
        """Where the first of these settings stands that is stated, or else where the training set starts."""
        return next((self.stated[name].span for name in names if name in self.stated), self.examples.table.span)


def refusal(code: str, span: Span, message: str, help: str | None = None) -> InvalidFile:
    report = Report()
    report.add(code, span, message, help=help)
    return InvalidFile(report.diagnostics())


def pose(inputs: Inputs, user_kernel: KernelFunction | None) -> Problem:
    """Raises `InvalidFile` if the training set does not suit the task."""
    examples, stated = inputs.training, inputs.settings or {}
    settings, labels = with_defaults(stated), examples.data.y
    _check_examples(examples)
    if inputs.settings is None and labels is not None and (labels.dtype != np.float64 or (abs(labels) == 1).all()):
        settings["task"] = "pattern"
    targets, classes = _targets(examples, settings["task"])
    kernel = build_kernel(inputs.kernel, user_kernel) if inputs.kernel else Linear()
    span = inputs.kernel.span if inputs.kernel else examples.table.span
    return Problem(stated, settings, kernel, span, examples, targets, classes)


def _check_examples(examples: ExampleSet) -> None:
    data, span = examples.data, examples.table.span
    if len(data) < 2:
        raise refusal(Code.TRAINING_DATA, span, f"training needs two examples or more, and this set has {len(data)}")
    if data.y is not None and data.y.dtype == object:
        raise refusal(
            Code.TRAINING_DATA, span, "these examples have lists of labels, and training needs one target each"
        )
    numbers = [values_of(data.features), *(part for part in (data.y, data.cost) if part is not None)]
    if not all(all_finite(part) for part in numbers if part.dtype == np.float64):
        raise refusal(Code.TRAINING_DATA, span, "these examples have nan or inf, which cannot be trained on")
    if data.cost is not None and len(wrong := np.flatnonzero(data.cost <= 0)):
        message = f"a cost multiplies C and must be above 0, but this one is {data.cost[wrong[0]]:g}"
        raise refusal(Code.TRAINING_DATA, examples.row_span(int(wrong[0])), message)


def _targets(examples: ExampleSet, task: str) -> tuple[Floats | None, tuple[str, ...]]:
    labels = examples.data.y
    if task == "distribution":
        return labels if labels is not None and labels.dtype == np.float64 else None, SIGNS
    if labels is None:
        help = "in CSV, --label-column (label_column=) says which column has them" * (examples.data.format == "csv")
        message = "the first example set is the one to train on, but it has no targets"
        raise refusal(Code.TRAINING_DATA, examples.row_span(0), message, help or None)
    if task == "pattern":
        positive, negative = _two_labels(examples, labels)
        return np.where(labels == positive, 1.0, -1.0), (
            _class_name(examples, positive),
            _class_name(examples, negative),
        )
    if labels.dtype != np.float64:
        message = "the task is regression, but the targets are words"
        raise refusal(Code.TRAINING_DATA, examples.row_span(0), message, "to classify, add `pattern` to @parameters")
    return labels, ()


def _two_labels(examples: ExampleSet, labels: NDArray[Any]) -> tuple[Any, Any]:
    """The positive one and the negative one. Where 1 or −1 is a label, it keeps its sign."""
    values, first = np.unique(labels, return_index=True)
    if len(values) != 2:
        names = [quote(_name(value)) for value in labels[np.sort(first)[:4]].tolist()]
        shown = listed(names + ["more"] * (len(values) > 4), "and")
        message = f"`pattern` separates two classes, but this set has {counted(len(values), 'label')}: {shown}"
        raise refusal(Code.TRAINING_DATA, examples.row_span(int(np.sort(first)[2]) if len(values) > 2 else 0), message)
    low, high = values.tolist()
    return (low, high) if low == 1 or high == -1 else (high, low)


def _class_name(examples: ExampleSet, label: Any) -> str:
    """The label as its first row in a table spells it."""
    data = examples.data
    if data.label_texts is not None:
        text = str(data.label_texts[np.argmax(data.y == label)])
        # A decimal comma would make a word of the number.
        if as_number(text) == label:
            return text
    return _name(label)


def _name(label: Any) -> str:
    return label if isinstance(label, str) else wording.number(label + 0.0)
