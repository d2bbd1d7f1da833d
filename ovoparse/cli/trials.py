"""Holds a sample against its tool's answers, and tries other conventions to find those that would make them agree."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from ovoparse import api, pipeline
from ovoparse.cli.answers import Answers, Outcome, compare
from ovoparse.diagnostics import InvalidFile, Report
from ovoparse.diagnostics.wording import listed
from ovoparse.formats import FormatTransformer
from ovoparse.formats.base import FileKind
from ovoparse.formats.lint.variants import Change, changes_for, variant_of
from ovoparse.loading import LoadedFile
from ovoparse.model import Dataset, Model
from ovoparse.model.dataset import concatenate
from ovoparse.request import Request

_MOST_CHANGES = 3
"""With more at once, some set might agree by chance."""


class Expectation(NamedTuple):
    """What the tool answered for some data."""

    data: str
    data_options: api.ReadOptions
    answers: Answers


class _Trial(NamedTuple):
    outcome: Outcome
    effect: object
    """It is equal for two trials that came to the same."""
    values: bytes = b""
    """The decision values, if there is a model."""
    has_warnings: bool = False


class Trials:
    """For one sample."""

    def __init__(self, file: LoadedFile, request: Request, expectation: Expectation) -> None:
        self._file = file
        self._request = request
        self._expectation = expectation
        self._changes = changes_for(file.format)
        self._data: dict[object, Dataset] = {}
        self._trials: dict[tuple[Change, ...], _Trial] = {}

    def verdict(self) -> Outcome:
        """Raises `InvalidFile` or ValueError if the data or the answers do not suit the model as it is."""
        own = self._trials[()] = self._run(self._file)
        # A plug-in's code may have its own idea of the conventions.
        if self._file.format.transformer is not FormatTransformer:
            return own.outcome
        remarks = self._doubts(own) if own.outcome.agrees else self._suggestions(own)
        return own.outcome._replace(text="\n  ".join([own.outcome.text, *remarks]))

    def _suggestions(self, own: _Trial) -> list[str]:
        effective = self._effective_after(())
        if not own.values:
            # While there is no model, a change to its numbers shows no effect. So one that gives a model comes first.
            curing = next((change for change in effective if self._trial((change,)).values), None)
            later = self._effective_after((curing,)) if curing else []
            effective = [change for change in self._changes if change in effective or change in later]
        for size in range(1, _MOST_CHANGES + 1):
            found = [changes for changes in combinations(effective, size) if self._trial(changes).outcome.agrees]
            # Of two ways to the same answers, the audits can tell which puts the vectors in their own classes.
            silent = [changes for changes in found if not self._trial(changes).has_warnings]
            if found:
                return [f"it agrees if you {self._in_words(changes)}" for changes in silent or found]
        return ["no change of conventions makes it agree; see whether the model needs any text that is not used"]

    def _effective_after(self, made: tuple[Change, ...]) -> list[Change]:
        before = self._trial(made).effect
        others = [change for change in self._changes if change not in made]
        return [change for change in others if self._trial((*made, change)).effect != before]

    def _doubts(self, own: _Trial) -> list[str]:
        """Labels can agree by luck, where no example is near enough to the boundary."""
        if not own.outcome.is_of_labels:
            return []
        trials = {change: self._trial((change,)) for change in self._changes}
        rivals = [change for change, trial in trials.items() if trial.outcome.agrees and trial.values != own.values]
        return [f"it also agrees if you {self._in_words([rival])}; decision values would tell" for rival in rivals]

    def _in_words(self, changes: Sequence[Change]) -> str:
        variant = variant_of(self._file.format, changes)
        additions = [f"add {change}" for change in sorted(variant.added)]
        removals = [f"remove {change}" for change in sorted(variant.removed)]
        return listed([*additions, *removals], "and")

    def _trial(self, changes: tuple[Change, ...]) -> _Trial:
        if changes not in self._trials:
            file = self._file._replace(format=variant_of(self._file.format, changes))
            try:
                self._trials[changes] = self._run(file)
            except (InvalidFile, ValueError) as refusal:
                self._trials[changes] = _Trial(Outcome(False, str(refusal)), effect=str(refusal))
        return self._trials[changes]

    def _run(self, file: LoadedFile) -> _Trial:
        report = Report()
        reading = pipeline.run([file], replace(self._request, format=file.format), report)
        if reading and not report.errors:
            reading.require_model(report)
        if reading is None or reading.model is None or report.errors:
            messages = [diagnostic.message for diagnostic in report.diagnostics()]
            return _Trial(Outcome(False, "cannot be compared, since it gives no sound model"), effect=messages)
        model = reading.model
        data = self._data_for(model)
        outcome = compare(model, data, self._expectation.answers)
        values = model.decision_function(data).tobytes()
        effect = (values, model.classes, model.positive, model.zero_is_positive)
        return _Trial(outcome, effect, values, has_warnings=bool(report.diagnostics()))

    def _data_for(self, model: Model) -> Dataset:
        """The data is read as the model needs it, which few conventions change."""
        needs = (model.index_base, model.nb_ins, model.fixed_width)
        if needs not in self._data:
            report = Report()
            request = api.request_for(FileKind.DATA, {**self._expectation.data_options, "gamma": None, "model": model})
            batches = list(api.read_batches(self._expectation.data, request, report))
            if report.errors:
                raise InvalidFile(report.diagnostics())
            self._data[needs] = concatenate(batches)
        return self._data[needs]
