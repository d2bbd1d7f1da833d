"""The second pass over data, and what it asks of each format."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from ovoparse.conversion import losses, sizes
from ovoparse.conversion.data.labels import Labels
from ovoparse.conversion.data.survey import Extra, Survey
from ovoparse.conversion.names import NameRule
from ovoparse.conversion.options import WriteOptions
from ovoparse.conversion.output_format import Content, OutputFormat
from ovoparse.diagnostics import Source
from ovoparse.formats.writers.text import stored
from ovoparse.model import Dataset
from ovoparse.model.matrix import widened
from ovoparse.system.progress import progress


class DataFormat(OutputFormat, ABC):
    """A format that examples can be written in."""

    content = Content.DATA
    label_rule: ClassVar[NameRule]
    takes_label_lists: ClassVar[bool] = False
    extras: ClassVar[tuple[Extra, ...]] = ()
    """Those that it has a place for."""
    has_headings: ClassVar[bool] = False
    """Whether its columns have names, which also say which column is the label."""
    keeps_comment_lines: ClassVar[bool] = False
    """Whether it has `with_comment_lines`."""

    def labels(self, options: WriteOptions) -> Labels:
        return Labels(format=self.name, rule=self.label_rule, takes_lists=self.takes_label_lists, rename=options.rename)

    @abstractmethod
    def index_base(self, survey: Survey, options: WriteOptions) -> int | None:
        """The index of the first feature, or None if the format has no indices."""

    def check(self, plan: "Plan") -> None:
        """Raise a ValueError for data that the format cannot hold."""

    def name_notes(self, survey: Survey) -> list[str]:
        """Notes on the feature names that a format with headings cannot keep."""
        return []

    @abstractmethod
    def header(self, plan: "Plan") -> bytes: ...

    @abstractmethod
    def rows(self, batch: Dataset, plan: "Plan", *, is_first: bool) -> Iterator[bytes]:
        """Whole lines, one for each example. The batch has the plan's width, and its labels are ready to write."""

    # ---- As the format of a source

    def with_comment_lines(self, rows: Iterable[bytes], source: Iterable[Source]) -> Iterator[bytes]:
        """The written rows, with the comment lines of a source in this format back between them."""
        raise NotImplementedError

    def has_several_sets(self, source: Iterable[Source]) -> bool:
        """Whether a source in this format has several sets of examples, which are written as one."""
        return False


@dataclass(frozen=True)
class Plan:
    """How a surveyed data set is written. `plan_for` makes one only if the format can hold the data."""

    format: DataFormat
    survey: Survey
    width: int
    index_base: int | None

    def header(self) -> bytes:
        return self.format.header(self)

    def rows(self, batches: Iterable[Dataset]) -> Iterator[bytes]:
        """Whole lines, one for each example."""
        nb_written = 0
        for batch in filter(len, batches):
            yield from self.format.rows(self._prepared(batch), self, is_first=nb_written == 0)
            nb_written += len(batch)
            progress("writing", nb_written, self.survey.nb_rows)

    def _prepared(self, batch: Dataset) -> Dataset:
        features = batch.features
        if batch.shape[1] != self.width:
            # Sparse rows take no memory for the zeros that widen them.
            features = widened(stored(features), self.width)
        alpha = batch.alpha if self.survey.has_alphas_throughout else None
        return replace(batch, features=features, y=self.survey.labels.written(batch), alpha=alpha, label_texts=None)

    def losses(self, skipped: Sequence[str] = ()) -> list[str]:
        """Notes on what is not written. `skipped` is what else the file held that its reader did not keep."""
        survey = self.survey
        parts = [*survey.passed_over, *skipped]
        parts += [extra.value for extra in Extra if extra in survey.extras and not self._keeps(extra)]
        if not self.format.has_headings and not losses.are_only_numbered(survey.feature_names):
            parts.append(losses.FEATURE_NAMES)
        return losses.dropped(parts, self.format) + self.format.name_notes(survey)

    def _keeps(self, extra: Extra) -> bool:
        # One example set has alphas in every row or in none, and an alpha that is made up would be part of a model.
        if extra == Extra.ALPHA and not self.survey.has_alphas_throughout:
            return False
        return extra in self.format.extras

    def notes(self) -> list[str]:
        """What a reader of the output must know."""
        notes = []
        if self.index_base is not None:
            notes += sizes.index_notes(self.width, self.index_base)
        if not self.survey.is_finite:
            notes.append("the data holds NaN or infinity, so reading it needs --allow-nan")
        return notes


def plan_for(survey: Survey, format: DataFormat, options: WriteOptions) -> Plan:
    """Raises a ValueError for what the format cannot hold."""
    survey.labels.check()
    width = sizes.chosen_width(survey.width, options)
    # Among lists of labels, a row without a target has an empty list.
    if survey.has_targets and survey.lacks_targets and not survey.has_label_lists:
        raise ValueError(f"{format.name} cannot hold example sets of which some have targets and some have none")
    plan = Plan(format, survey, width, format.index_base(survey, options))
    format.check(plan)
    return plan
