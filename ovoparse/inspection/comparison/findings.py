"""Collects the changes of one comparison, and decides when two numbers differ."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from ovoparse.inspection.comparison.changes import Change, ChangeKind
from ovoparse.model.matrix import Booleans, Floats

_VALUE_FACTOR = 100
"""Decision values may differ by this many tolerances, which by default is the 1e-3 at which solvers stop."""


def differ(old: Floats | float, new: Floats | float, tolerance: float, sizes: Floats | None = None) -> Booleans:
    """Where numbers differ by more than a share of their size, which by default is the greater magnitude."""
    with np.errstate(all="ignore"):
        gaps = abs(np.subtract(old, new))
        if sizes is None:
            sizes = np.maximum(np.abs(old), np.abs(new))
        # An intercept of 0 is written as the least normal number, where it must keep a value of 0 in its class.
        is_negligible = gaps <= np.finfo(np.float64).tiny
        # A gap that overflows is within the tolerance of a size that does, but is no agreement.
        is_within_tolerance = np.isfinite(gaps) & (gaps <= tolerance * sizes)
        return np.asarray(~(is_negligible | is_within_tolerance))


@dataclass
class Findings:
    """Of each kind of change, the first `limit` are spelt out, and the rest only counted."""

    tolerance: float
    limit: int
    changes: list[Change] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    is_exact: bool = True
    """Stays true while no two numbers have needed the tolerance to agree."""

    @property
    def nb_changes(self) -> int:
        return sum(self.counts.values())

    @property
    def value_tolerance(self) -> float:
        """The share by which two decision values may differ."""
        return _VALUE_FACTOR * self.tolerance

    def note(self, text: str) -> None:
        self.notes.append(text)

    def add(self, change: Change) -> None:
        self.add_many(change.kind, 1, [change])

    def add_many(self, kind: ChangeKind, count: int, changes: Iterable[Change]) -> None:
        """There may be millions, so `changes` should be a generator. Only those that are shown are taken from it."""
        if not count:
            return
        before = self.counts.get(kind, 0)
        self.changes += islice(changes, max(0, self.limit - before))
        self.counts[kind] = before + count

    def differ(self, old: Floats | float, new: Floats | float, sizes: Floats | None = None) -> Booleans:
        """Where numbers differ by more than the tolerance. It is remembered if any differ by less."""
        is_changed = differ(old, new, self.tolerance, sizes)
        self.is_exact &= bool((is_changed | np.equal(old, new)).all())
        return is_changed

    def extend(self, other: "Findings") -> None:
        for change in other.changes:
            self.add(change)
        nb_spelt_out: Counter[str] = Counter(change.kind for change in other.changes)
        for kind, count in other.counts.items():
            self.counts[kind] = self.counts.get(kind, 0) + count - nb_spelt_out[kind]
        self.notes += other.notes
        self.is_exact &= other.is_exact
