"""The labels of examples on their way into a format: renamed, spelt as their file had them, and kept apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.conversion import names
from ovoparse.diagnostics import wording
from ovoparse.diagnostics.wording import quote
from ovoparse.formats.writers.cells import is_formula
from ovoparse.model import Dataset
from ovoparse.model.labels import as_number

_RULES = {"svmlight": names.NUMBER, "mysvm": names.NUMBER, "csv": names.CELL, "saver-data": names.BARE_CELL}
_MOST_CLASSES = 10_000
"""Numbers with more distinct values than this are measurements, whose spelling means nothing."""


@dataclass
class Labels:
    """Takes the batches of one data set, and remembers what must be judged over all of them."""

    format: str
    rename: Mapping[str, str]
    has_formulas: bool = False
    _renamed: set[str] = field(default_factory=set)
    _spellings: dict[float, str] = field(default_factory=dict)
    _twins: tuple[str, str] | None = None

    def written(self, data: Dataset) -> NDArray[Any] | None:
        """The labels as the format's writer takes them: numbers, texts, or lists."""
        if data.y is None:
            return None
        if data.y.dtype == object:
            self._require_lists()
            return data.y
        if data.y.dtype.kind == "f" and data.label_texts is None and not self.rename:
            return data.y
        old, codes = _distinct(data.y, data.label_texts)
        if self.rename:
            self._renamed.update(name for name in old if names.new_name(name, self.rename) is not None)
        rule = _RULES[self.format]
        new = names.spelt(old, self.rename, rule, self.format)
        if rule.numeric:
            self._look_for_twins(new)
        else:
            self.has_formulas |= any(map(is_formula, new))
        texts: NDArray[Any] = np.array(new, np.dtypes.StringDType())[codes]
        return texts

    def check(self) -> None:
        """Refuse what shows only once every batch has been seen."""
        names.check_all_used(self.rename, self._renamed)
        if self._twins and len(self._spellings) <= _MOST_CLASSES:
            one, other = self._twins
            raise ValueError(
                f"in {self.format} the labels {quote(one)} and {quote(other)} would be one number; if they are one "
                f"label, say so with --rename {other}={one} (rename=), and if they are two, give one another number"
            )

    def _require_lists(self) -> None:
        if self.rename:
            raise ValueError("lists of labels cannot be renamed")
        if self.format != "svmlight":
            raise ValueError(f"{self.format} cannot hold lists of labels")

    def _look_for_twins(self, labels: Sequence[str]) -> None:
        for label in labels:
            if len(self._spellings) > _MOST_CLASSES:
                return
            first = self._spellings.setdefault(float(label), label)
            if first != label and not all(map(names.PLAIN_INTEGER.fullmatch, (first, label))):
                self._twins = self._twins or (first, label)


def _distinct(y: NDArray[Any], texts: NDArray[Any] | None) -> tuple[list[str], NDArray[Any]]:
    """Each label once, as text, and the place of each row's among them."""
    is_numeric = y.dtype.kind == "f"
    if is_numeric and texts is None:
        values, codes = np.unique(y, return_inverse=True)
        return list(map(wording.number, values.tolist())), codes
    given = (y if texts is None else texts).tolist()
    places = {label: place for place, label in enumerate(dict.fromkeys(given))}
    codes = np.fromiter(map(places.__getitem__, given), np.int64, len(given))
    if not is_numeric:
        return list(places), codes
    # A number with a decimal comma would be a word in the file that we write.
    values = y[np.unique(codes, return_index=True)[1]]
    both = zip(places, values.tolist(), strict=True)
    return [label if as_number(label) == value else wording.number(value) for label, value in both], codes
