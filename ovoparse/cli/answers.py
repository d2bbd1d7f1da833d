"""A tool's own predictions, as `--expect` gives them, and how a model's compare with them."""

from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ovoparse.diagnostics import wording
from ovoparse.diagnostics.wording import counted, quote
from ovoparse.model import Dataset, Model
from ovoparse.model.labels import as_number
from ovoparse.model.matrix import Floats

_RELATIVE_TOLERANCE = 1e-4
"""Of the largest value. It allows for a tool that computes in float32, or that saves six digits."""


class Answers(NamedTuple):
    """One for each example: a label, or a line of decision values."""

    path: str
    texts: list[str]
    lines: list[int]
    values: Floats | None
    """A row for each example, if all are numbers."""
    tolerance: float

    @property
    def could_be_labels(self) -> bool:
        if self.values is None:
            return True
        return self.values.shape[1] == 1 and bool((self.values == self.values.round()).all())


class Outcome(NamedTuple):
    agrees: bool
    text: str
    is_of_labels: bool = False


def read_answers(path: str, tolerance: float | None) -> Answers:
    """Raises ValueError for a file that has none."""
    every_line = Path(path).read_text("utf-8-sig", errors="surrogateescape").split("\n")
    numbered = {number: line.strip() for number, line in enumerate(every_line, start=1) if line.strip()}
    if not numbered:
        raise ValueError(f"{path} has no answers; it needs a line for each example")
    texts = list(numbered.values())
    rows = [text.replace(",", " ").split() for text in texts]
    words = [word for row in rows for word in row]
    numbers = [as_number(word) for word in words]
    if not words or None in numbers or len(set(map(len, rows))) > 1:
        return Answers(path, texts, list(numbered), values=None, tolerance=0.0)
    values = np.array(numbers).reshape(len(rows), -1)
    if tolerance is None:
        tolerance = _RELATIVE_TOLERANCE * float(np.abs(values).max()) + _rounding(words)
    return Answers(path, texts, list(numbered), values, tolerance)


def _rounding(words: Sequence[str]) -> float:
    """Half a unit of the last decimal place that the tool prints. Whole numbers are taken as exact."""
    exponent = min(int(Decimal(word).as_tuple().exponent) for word in words)
    return 0.5 * 10.0**exponent if exponent < 0 else 0.0


def compare(model: Model, data: Dataset, answers: Answers) -> Outcome:
    if len(data) != len(answers.texts):
        raise ValueError(
            f"{answers.path} has {counted(len(answers.texts), 'answer')}, "
            f"but the data has {counted(len(data), 'example')}"
        )
    classes = set(map(_label, model.classes))
    are_classes = classes.issuperset(map(_label, answers.texts))
    if model.classes and (are_classes or answers.could_be_labels):
        return _compare_labels(model, data, answers)
    if answers.values is None:
        return Outcome(False, f"{answers.path} has labels, but the model gives real values")
    return _compare_values(model.decision_function(data).reshape(len(data), -1), answers.values, answers)


def _label(text: str) -> float | str:
    """Tools write the class 1 as 1, +1 or 1.0."""
    number = as_number(text)
    return text if number is None else number


def _compare_labels(model: Model, data: Dataset, answers: Answers) -> Outcome:
    predicted = [model.classes[place] for place in model.predict_class(data)]
    wrong = [row for row, text in enumerate(answers.texts) if _label(text) != _label(predicted[row])]
    if not wrong:
        return Outcome(True, f"agrees with {answers.path} on {counted(len(data), 'label')}", is_of_labels=True)
    return Outcome(False, _difference(answers, wrong, "label", given=predicted[wrong[0]]), is_of_labels=True)


def _compare_values(values: Floats, expected: Floats, answers: Answers) -> Outcome:
    if values.shape != expected.shape:
        stated = counted(expected.shape[1], "value")
        return Outcome(False, f"{answers.path} has {stated} a line, but the model gives {values.shape[1]}")
    gaps = np.abs(values - expected).max(axis=1)
    # A value that is not a number is within no tolerance.
    wrong = np.flatnonzero(~(gaps <= answers.tolerance)).tolist()
    if not wrong:
        examples = counted(len(values), "example")
        return Outcome(True, f"agrees with {answers.path} on the values of {examples}, to within {gaps.max():.1g}")
    given = " ".join(wording.number(float(f"{value:.6g}")) for value in values[wrong[0]])
    text = _difference(answers, wrong, "example", given=given)
    text += f"\n  the greatest difference is {gaps.max():.2g}, and --tolerance is {answers.tolerance:.2g}"
    if np.abs(values + expected).max() <= answers.tolerance:
        text += "\n  each value has the opposite sign; if the tool only counts the other class positive, compare labels"
    return Outcome(False, text)


def _difference(answers: Answers, wrong: Sequence[int], noun: str, *, given: str) -> str:
    first = wrong[0]
    return (
        f"differs from {answers.path} on {len(wrong):,} of {counted(len(answers.texts), noun)}\n"
        f"  line {answers.lines[first]} has {quote(answers.texts[first])}, and the model gives {quote(given)}"
    )
