"""Brings a model into the shape of a format, refusing what that cannot express and noting what it drops."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.conversion import names, sizes
from ovoparse.conversion.options import WriteOptions
from ovoparse.conversion.output_format import Content, OutputFormat
from ovoparse.formats.writers.text import stored
from ovoparse.model import Model, rewrites
from ovoparse.model.decision import Probability
from ovoparse.model.matrix import Matrix, all_finite, values_of, widened


class ModelFormat(OutputFormat, ABC):
    """A format that models can be written in."""

    content = Content.MODEL
    probabilities: ClassVar[tuple[type[Probability], ...]] = ()
    """The kinds of probability that it has a place for."""
    zero_is_positive: ClassVar[bool] = False
    """Whether its tool gives a value of exactly 0 to the positive one of two classes."""
    can_be_copied: ClassVar[bool] = True
    """Whether a sound file in this format is as good as its rewriting."""

    @abstractmethod
    def fit(self, model: Model, fitting: "Fitting") -> Model:
        """A model that predicts the same, in the shape that `text` takes. `steps` has what formats share of this."""

    @abstractmethod
    def text(self, model: Model) -> Iterator[bytes]:
        """The file of a fitted model."""

    def caveats(self, model: Model, probes: Matrix) -> list[str]:
        """Notes on how the format's own tool would differ from ovoparse, for a model that is new to the format."""
        return []


@dataclass
class Fitting:
    """One model on its way into a format. It records what was done to the model, for the user and for verification."""

    format: ModelFormat
    options: WriteOptions
    notes: list[str] = field(default_factory=list)
    class_names: dict[str, str] = field(default_factory=dict)
    """What each class is called in the format."""
    sign: int = 1
    """What the value of two classes is multiplied by."""

    def note(self, text: str) -> None:
        self.notes.append(text)

    def refusal(self, what: str, why: str = "") -> ValueError:
        message = f"{self.format.name} cannot hold {what}"
        if why:
            message += f": {why}"
        return ValueError(message)

    def fit(self, model: Model) -> Model:
        """The model as the format's `text` takes it, with the write options applied."""
        if not _is_finite(model):
            raise ValueError("the model holds NaN or infinity")
        model = _with_asked_task(model, self.options)
        model = _with_asked_width(model, self.options)
        model = self._without_own_labels(model)

        # An overflow is found in the result, and refused once, whichever step it came from.
        with np.errstate(all="ignore"):
            model = self.format.fit(model, self)
        model = rewrites.with_zero_rule(model, zero_is_positive=self.format.zero_is_positive)

        names.check_all_used(self.options.rename, self.class_names)
        if not _is_finite(model):
            raise self.refusal("this model", "its numbers overflow when they are rewritten")
        return model

    def _without_own_labels(self, model: Model) -> Model:
        """No format that is written has a place for a one-class model's labels."""
        if model.task != Task.ONE_CLASS:
            return model
        model = rewrites.with_positive(model, 0)
        if model.classes != names.SIGNS:
            inside, outside = model.classes
            self.note(f"{self.format.name} calls an inlier 1 and an outlier -1, not {inside} and {outside}")
        return replace(model, classes=names.SIGNS)


def as_sign_classifier(model: Model) -> Model:
    """A model of one value, as one whose class is 1 above 0 and otherwise -1."""
    return replace(model, task=Task.CLASSIFICATION, classes=names.SIGNS, positive=0, class_sizes=())


def _is_finite(model: Model) -> bool:
    parts = (values_of(model.vectors), model.coefficients, model.intercepts)
    return all(all_finite(part) for part in parts if part is not None)


def _with_asked_task(model: Model, options: WriteOptions) -> Model:
    """Only a model whose file does not say its task can be given one."""
    if options.task is None or options.task == model.task:
        return model
    if model.task != Task.SCORE:
        raise ValueError(f"the model's task is {model.task.replace('_', '-')}, and cannot become {options.task}")
    if options.task == Task.CLASSIFICATION:
        return as_sign_classifier(model)
    return replace(model, task=Task.REGRESSION)


def _with_asked_width(model: Model, options: WriteOptions) -> Model:
    asks_for_other_base = options.index_base not in (None, model.index_base)
    if model.kernel.is_lookup and (asks_for_other_base or options.width):
        raise ValueError("a precomputed kernel counts training rows, not features, so it has no base or width to set")

    width = sizes.chosen_width(model.nb_ins, options)
    if width == model.nb_ins:
        return model
    if any(part.depends_on_width for part in model.kernel.walk()):
        raise ValueError(f"the width of this model cannot change: its {model.kernel.kind} kernel depends on it")
    # Sparse rows take no memory for the zeros that widen them.
    return replace(model, vectors=widened(stored(model.vectors), width))
