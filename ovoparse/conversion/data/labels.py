"""The labels of examples on their way into a format: renamed, spelt as their file had them, and kept apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ovoparse.conversion import names
from ovoparse.conversion.names import NameRule
from ovoparse.diagnostics import wording
from ovoparse.diagnostics.wording import quote
from ovoparse.formats.writers.cells import is_formula
from ovoparse.model import Dataset
from ovoparse.model.labels import as_number
from ovoparse.model.matrix import Integers

Targets = NDArray[Any]
"""One for each example: floats, texts, or tuples of labels. NumPy's types have no union of those."""

_MOST_CLASSES = 10_000
"""Numbers with more distinct values than this are measurements, whose spelling means nothing."""


def are_numbers(targets: Targets) -> bool:
    return targets.dtype.kind == "f"


def are_lists(targets: Targets) -> bool:
    return targets.dtype.kind == "O"


@dataclass(kw_only=True)
class Labels:
    """Takes the batches of one data set, and remembers what must be judged over all of them."""

    format: str
    rule: NameRule
    takes_lists: bool
    rename: Mapping[str, str]
    has_formulas: bool = False
    """Whether a spreadsheet would run some label."""
    _renamed: set[str] = field(default_factory=set)
    _first_spellings: dict[float, str] = field(default_factory=dict)
    _clash: tuple[str, str] | None = None
    """The first two labels that may be different codes, and are the same number."""

    def written(self, data: Dataset) -> Targets | None:
        """A batch's labels as the format's writer takes them."""
        if data.y is None:
            return None
        if are_lists(data.y):
            self._check_lists()
            return data.y
        if are_numbers(data.y) and data.label_texts is None and not self.rename:
            # Every format holds numbers, and its writer spells them much faster than we could here.
            return data.y

        distinct = _distinct_labels(data.y, data.label_texts)
        if self.rename:
            self._renamed.update(name for name in distinct.names if names.new_name(name, self.rename) is not None)
        written = names.written_names(distinct.names, self.rename, self.rule, self.format)
        if self.rule.is_numeric:
            self._look_for_clash(written)
        else:
            self.has_formulas |= any(map(is_formula, written))
        return np.array(written, np.dtypes.StringDType())[distinct.place_of_row]

    def check(self) -> None:
        """Refuse what shows only once every batch has been seen."""
        names.check_all_used(self.rename, self._renamed)
        if self._clash and not self._are_measurements:
            one, other = self._clash
            raise ValueError(
                f"in {self.format} the labels {quote(one)} and {quote(other)} would be one number; if they are one "
                f"label, say so with --rename {other}={one} (rename=), and if they are two, give one another number"
            )

    @property
    def _are_measurements(self) -> bool:
        return len(self._first_spellings) > _MOST_CLASSES

    def _check_lists(self) -> None:
        if self.rename:
            raise ValueError("lists of labels cannot be renamed")
        if not self.takes_lists:
            raise ValueError(f"{self.format} cannot hold lists of labels")

    def _look_for_clash(self, labels: Sequence[str]) -> None:
        for label in labels:
            if self._are_measurements:
                return
            first = self._first_spellings.setdefault(float(label), label)
            if first == label or self._clash:
                continue
            if not (names.PLAIN_INTEGER.fullmatch(first) and names.PLAIN_INTEGER.fullmatch(label)):
                self._clash = first, label


class _DistinctLabels(NamedTuple):
    names: list[str]
    place_of_row: Integers
    """Which of the names each example has."""


def _distinct_labels(y: Targets, texts: Targets | None) -> _DistinctLabels:
    """`texts` are the file's spellings of `y`, where the reader has kept them."""
    if texts is None and are_numbers(y):
        values, place_of_row = np.unique(y, return_inverse=True)
        return _DistinctLabels([wording.number(value) for value in values.tolist()], place_of_row)

    spellings = (y if texts is None else texts).tolist()
    places = {spelling: place for place, spelling in enumerate(dict.fromkeys(spellings))}
    place_of_row = np.fromiter(map(places.__getitem__, spellings), np.int64, len(spellings))
    if not are_numbers(y):
        return _DistinctLabels(list(places), place_of_row)

    _, first_rows = np.unique(place_of_row, return_index=True)
    return _DistinctLabels(list(map(_numeral, places, y[first_rows].tolist())), place_of_row)


def _numeral(spelling: str, value: float) -> str:
    # A number with a decimal comma would be a word in the file that we write.
    return spelling if as_number(spelling) == value else wording.number(value)
