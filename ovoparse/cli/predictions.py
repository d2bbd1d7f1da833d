"""What `ovoparse predict` prints for each example: a label, a value, or a label with probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import click
import numpy as np

from ovoparse.diagnostics import wording
from ovoparse.model import Dataset, Model
from ovoparse.model.labels import cut
from ovoparse.model.matrix import Floats, Integers

_FEW_VALUES = 50_000
"""Python formats this many numbers in less time than it takes to import Arrow."""


class Predicted(NamedTuple):
    text: str
    answers: Integers | Floats
    """Each example's place among the printer's `names`, or its value if there are none."""


@dataclass(frozen=True)
class Asked:
    """The options that say what to print."""

    decision: bool
    probability: bool
    classes: tuple[str, ...] | None
    threshold: float | None

    @property
    def cuts(self) -> bool:
        """Whether a real value is to be cut into two labels."""
        return self.classes is not None or self.threshold is not None


class Printer:
    def __init__(self, model: Model, asked: Asked) -> None:
        _refuse_misuse(model, asked)
        self._model = model
        self._asked = asked
        self.names = _names(model, asked)
        """The labels that can be printed. It is empty for real values."""
        # A regression that was trained for probabilities has only a scale, and prints its values as svm-predict does.
        self.has_probabilities = asked.probability and bool(model.classes)

    @property
    def nb_columns(self) -> int:
        """How many numbers a line has, at least 1."""
        if self._asked.decision:
            return max(1, len(self._model.intercepts))
        if self.has_probabilities:
            return self._model.nb_classes
        return 1

    def predict(self, data: Dataset, labels: Sequence[str]) -> Predicted:
        """`labels` are the `names` as the output spells them."""
        model = self._model
        if self.has_probabilities:
            return self._with_probabilities(data, labels)
        if not self.names:
            values = model.decision_function(data)
            return Predicted(_number_lines(values), values)
        if not self._asked.cuts and not self._asked.decision:
            # Labels alone have a quicker way than through the decision values.
            places = model.predict_class(data)
            return Predicted(_label_lines(places, labels), places)
        values = model.decision_function(data)
        places = self._places_of(values)
        if self._asked.decision:
            return Predicted(_number_lines(values), places)
        return Predicted(_label_lines(places, labels), places)

    def _places_of(self, values: Floats) -> Integers:
        if self._asked.cuts:
            return cut(values, self.names, self._asked.threshold)
        return self._model.class_from(values)

    def _with_probabilities(self, data: Dataset, labels: Sequence[str]) -> Predicted:
        probabilities = self._model.predict_proba(data)
        places = self._model.class_of(data, probabilities)
        rows = zip(places.tolist(), _number_lines(probabilities).splitlines(), strict=True)
        return Predicted("".join(f"{labels[place]} {numbers}\n" for place, numbers in rows), places)


def _refuse_misuse(model: Model, asked: Asked) -> None:
    if asked.probability and (asked.decision or asked.cuts):
        raise click.UsageError("--probability cannot be combined with --decision, --classes or --threshold")
    if asked.cuts and model.nb_classes not in (0, 2):
        message = f"--classes and --threshold need a single value, and this model has {model.nb_classes} classes"
        raise click.UsageError(message)
    has_probabilities = model.probability is not None or "laplace_scale" in model.parameters
    if asked.probability and not has_probabilities:
        raise click.UsageError("this model has no probabilities: it was trained without them")
    if not model.kernel.can_evaluate:
        raise click.UsageError("this model's kernel is the user's own code; give it with --user-kernel module:function")


def _names(model: Model, asked: Asked) -> tuple[str, ...]:
    """Those of a cut come with the negative one first."""
    if not asked.cuts:
        return model.classes
    if asked.classes:
        return asked.classes
    if model.classes:
        return model.classes[model.negative], model.classes[model.positive]
    return "-1", "1"


def _label_lines(places: Integers, labels: Sequence[str]) -> str:
    return "\n".join(np.array(labels, object)[places].tolist()) + "\n"


def _number_lines(numbers: Floats) -> str:
    """A line for each example, with each number as the shortest text that reads back to it."""
    rows = numbers.reshape(len(numbers), -1)
    if numbers.size < _FEW_VALUES:
        return "".join(" ".join(map(wording.number, row)) + "\n" for row in rows.tolist())
    from ovoparse.formats.writers.text import dense_lines

    return b"".join(dense_lines(rows)).decode()
