"""What a training run gives back."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ovoparse.conversion.files import Writable
from ovoparse.model import Dataset, Model
from ovoparse.model.matrix import Integers
from ovoparse.training.inputs import Inputs
from ovoparse.training.saving import save


@dataclass(frozen=True, eq=False)
class Folds:
    """A sequence of (training rows, test rows), as scikit-learn's `cv=` takes it. Each is made when asked for."""

    order: Integers = field(repr=False)
    nb_chunks: int
    window: int

    def __len__(self) -> int:
        return self.nb_chunks - self.window

    def __iter__(self) -> Iterator[tuple[Integers, Integers]]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, number: int) -> tuple[Integers, Integers]:
        # The first chunks of a moving window are only trained on. Indexing a range gives Python's rules for `number`.
        tested_chunk = range(self.window, self.nb_chunks)[number]
        start = self._start_of(tested_chunk)
        stop = self._start_of(tested_chunk + 1)
        if self.window:
            trained = self.order[self._start_of(tested_chunk - self.window) : start]
        else:
            trained = np.delete(self.order, slice(start, stop))
        return np.sort(trained), np.sort(self.order[start:stop])

    def _start_of(self, chunk: int) -> int:
        return chunk * len(self.order) // self.nb_chunks


@dataclass(frozen=True)
class Score:
    """One fit, judged on its fold's test rows. A figure that is undefined there is NaN."""

    C: float
    figures: Mapping[str, float]
    nb_svs: int
    converged: bool


@dataclass(frozen=True)
class Trial:
    """One setting of C, with a score for each fold."""

    scores: tuple[Score, ...]

    @property
    def C(self) -> float:
        """The automatic C differs from fold to fold, and this is then its mean."""
        values = {score.C for score in self.scores}
        return values.pop() if len(values) == 1 else _mean([score.C for score in self.scores])

    @cached_property
    def figures(self) -> dict[str, float]:
        """Each figure's mean over the folds."""
        return {name: _mean([score.figures[name] for score in self.scores]) for name in self.scores[0].figures}

    @property
    def nb_svs(self) -> float:
        return _mean([score.nb_svs for score in self.scores])

    @property
    def error(self) -> float:
        """What a search makes least."""
        if "accuracy" in self.figures:
            # The order in which the folds were summed must not decide between equal accuracies.
            return round(1 - self.figures["accuracy"], 12)
        return self.figures["loss"]


@dataclass(frozen=True, eq=False)
class Prediction:
    """A further example set, with the model's label or value for each row."""

    file: str
    line: int
    data: Dataset
    predicted: NDArray[np.generic] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Training:
    """`model` is trained on all the rows. `chosen` is the one of the `trials` whose C it has, if there are any."""

    model: Model
    converged: bool
    folds: Folds
    trials: tuple[Trial, ...] = field(repr=False)
    chosen: Trial | None = field(repr=False)
    predictions: tuple[Prediction, ...]
    inputs: Inputs = field(repr=False)

    @property
    def C(self) -> float:
        return float(self.model.parameters["C"])

    def save(self, target: Writable, format: str = "mysvm", *, width: int | None = None) -> None:
        """Write the model to a path or an open file. An input of the run is never overwritten."""
        save(self.model, self.inputs, target, format, width)


def _mean(values: list[float]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return math.fsum(known) / len(known) if known else math.nan
