"""The first pass over data: what a header must say, and what decides whether a format will do."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from ovoparse.conversion import losses
from ovoparse.conversion.data.labels import Labels, are_lists, are_numbers
from ovoparse.formats.writers.cells import is_formula
from ovoparse.model import Dataset
from ovoparse.model.matrix import Matrix, Sparse, all_finite, values_of


class Extra(Enum):
    """What examples may have besides their features and targets. Each value is what a note calls it."""

    QID = "the qids"
    SID = "the sids"
    COST = "the costs"
    COMMENT = losses.COMMENTS
    ALPHA = "the alphas"


@dataclass
class Survey:
    """What all the batches of a data set have shown."""

    labels: Labels
    nb_rows: int = 0
    width: int = 0
    nb_stored: int = 0
    """The feature values that are held in memory, which in sparse rows leaves out the zeros."""
    nb_comments: int = 0
    uses_last_column: bool = False
    index_base: int = 1
    is_sparse: bool = False
    is_finite: bool = True
    has_targets: bool = False
    lacks_targets: bool = False
    """Both hold where some batches have targets and others do not."""
    has_label_lists: bool = False
    extras: set[Extra] = field(default_factory=set)
    """Those that some batch has."""
    lacks_alphas: bool = False
    feature_names: tuple[str, ...] = ()
    passed_over: tuple[str, ...] = ()
    """The parts of the file that its reader did not keep, such as "the title"."""

    @property
    def has_formulas(self) -> bool:
        """Whether a spreadsheet would run some label or name."""
        return self.labels.has_formulas or any(map(is_formula, self.feature_names))

    @property
    def has_alphas_throughout(self) -> bool:
        return Extra.ALPHA in self.extras and not self.lacks_alphas

    def add(self, batch: Dataset) -> None:
        self.nb_rows += len(batch)
        self.index_base = batch.index_base
        self.feature_names = batch.feature_names
        self.passed_over = tuple(dict.fromkeys([*self.passed_over, *batch.passed_over]))
        self._add_features(batch.features)
        self._add_targets(batch)
        self._add_extras(batch)

    def _add_features(self, features: Matrix) -> None:
        width = features.shape[1]
        if width > self.width:
            self.width = width
            self.uses_last_column = False
        if width == self.width:
            self.uses_last_column |= _uses_last_column(features)

        stored = values_of(features)
        self.nb_stored += stored.size
        self.is_finite &= all_finite(stored)
        self.is_sparse |= isinstance(features, Sparse)

    def _add_targets(self, batch: Dataset) -> None:
        if batch.y is None:
            self.lacks_targets = True
            return
        self.has_targets = True
        self.has_label_lists |= are_lists(batch.y)
        if are_numbers(batch.y):
            self.is_finite &= all_finite(batch.y)
        # A label that the format cannot hold must be found before anything is written.
        self.labels.written(batch)

    def _add_extras(self, batch: Dataset) -> None:
        columns = {
            Extra.QID: batch.qid,
            Extra.SID: batch.sid,
            Extra.COST: batch.cost,
            Extra.COMMENT: batch.remarks,
            Extra.ALPHA: batch.alpha,
        }
        self.extras.update(extra for extra, column in columns.items() if column is not None)
        self.lacks_alphas |= batch.alpha is None
        if batch.remarks is not None:
            self.nb_comments += len(batch) - batch.remarks.count(None)


def surveyed(batches: Iterable[Dataset], labels: Labels) -> Survey:
    survey = Survey(labels)
    for batch in batches:
        survey.add(batch)
    return survey


def _uses_last_column(features: Matrix) -> bool:
    """Whether a sparse format would write a value there."""
    if isinstance(features, Sparse):
        return int(features.indices.max(initial=-1)) + 1 == features.width
    # By their bits, since −0.0 is written and only +0.0 is left out.
    return bool(features[:, -1:].view(np.int64).any())
