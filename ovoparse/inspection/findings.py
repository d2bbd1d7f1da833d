"""Collects the changes of one comparison. Of each kind the first few are spelt out, and the rest only counted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ovoparse.inspection.changes import Change
from ovoparse.inspection.matching import Mask, apart


@dataclass
class Findings:
    """`is_exact` stays true while no two numbers have needed the tolerance to agree."""

    tolerance: float
    limit: int
    changes: list[Change] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    is_exact: bool = True

    def add(self, change: Change) -> None:
        self.each(change.kind, [0], lambda _: change)

    def each(self, kind: str, places: Sequence[Any] | NDArray[Any], make: Callable[[Any], Change]) -> None:
        if len(places):
            before = self.counts.get(kind, 0)
            self.changes += map(make, places[: max(0, self.limit - before)])
            self.counts[kind] = before + len(places)

    def apart(self, a: Any, b: Any, size: Any = None) -> Mask:
        wrong = apart(a, b, self.tolerance, size)
        self.is_exact &= bool((wrong | np.equal(a, b)).all())
        return wrong

    def join(self, other: "Findings") -> None:
        self.changes += other.changes
        self.counts |= other.counts
        self.notes += other.notes
        self.is_exact &= other.is_exact

    def __len__(self) -> int:
        return sum(self.counts.values())
