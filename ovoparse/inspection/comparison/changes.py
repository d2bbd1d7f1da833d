"""The outcome of comparing two models, and its text."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from enum import StrEnum

from ovoparse.diagnostics import Span
from ovoparse.diagnostics.wording import counted, printable

TOLERANCE = 1e-5
"""Six significant digits, which LIBSVM long printed, are within half of this share of a number."""
LIMIT = 10
"""How many changes of each kind are spelt out, unless the user says."""

_USUAL_DIGITS = 6
_ALL_DIGITS = 17
"""So many tell any two floats apart."""


class ChangeKind(StrEnum):
    """What changes are grouped and counted by."""

    SETTING = "changed setting"
    RENAMED_FEATURE = "renamed feature"
    CLASS = "changed class"
    RENAMED_CLASS = "renamed class"
    KERNEL = "kernel change"
    SCALING = "scaling change"
    INTERCEPT = "changed intercept"
    WEIGHT = "changed weight"
    REMOVED_VECTOR = "removed vector"
    ADDED_VECTOR = "added vector"
    VECTOR = "changed vector"
    COEFFICIENT = "changed coefficient"
    PROBABILITY = "changed probability parameter"
    VALUE = "changed value"

    def __repr__(self) -> str:
        # Users see these in a Diff, where the manual has them as plain strings.
        return repr(self.value)


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    column: int

    @staticmethod
    def of(span: Span | None) -> "Place | None":
        if span is None or not span.source.data:
            return None
        line, column = span.source.position(span.start)
        return Place(span.source.name, line, column)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Change:
    """`a` and `b` are what each model has, or None if it has no such thing. `kind` groups changes."""

    kind: ChangeKind
    what: str
    a: str | float | None
    b: str | float | None
    a_at: Place | None = None
    b_at: Place | None = None

    def lines(self) -> Iterator[str]:
        if self.b is None:
            yield f"{self.what}: only in A"
        elif self.a is None:
            yield f"{self.what}: only in B"
        else:
            old, new = _told_apart(self.a, self.b)
            yield f"{self.what}: {old} → {new}"
        places = [f"{side} {place}" for side, place in (("A", self.a_at), ("B", self.b_at)) if place]
        if places:
            yield "    " + "  ".join(places)


@dataclass(frozen=True)
class Predictions:
    """`first` has the first examples that change, counted from 1. `largest` is the largest change of a real value."""

    examples: int
    changed: int
    first: tuple[int, ...]
    largest: float | None

    def __str__(self) -> str:
        verb, noun = ("changes", "example") if self.changed == 1 else ("change", "examples")
        text = f"{self.changed:,} of {counted(self.examples, 'prediction')} {verb}"
        if self.first:
            text += f": {noun} {', '.join(map(str, self.first))}"
            if self.changed > len(self.first):
                text += ", …"
        if self.largest:
            text += f"; the largest difference is {self.largest:.3g}"
        return text


@dataclass(frozen=True)
class Diff:
    """`counts` has the number of changes of each kind, of which `changes` has the first few.

    `notes` are differences that leave the models equivalent, and what helps to read the changes.
    """

    equivalent: bool
    changes: tuple[Change, ...] = ()
    counts: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    predictions: Predictions | None = None

    def __str__(self) -> str:
        return "\n".join(map(printable, self._lines()))

    def _lines(self) -> Iterator[str]:
        yield "equivalent" if self.equivalent else "different"
        for kind, count in self.counts.items():
            shown = [change for change in self.changes if change.kind == kind]
            for change in shown:
                yield from (f"  {line}" for line in change.lines())
            if count > len(shown):
                yield f"  … {counted(count, kind)} in all"
        for note in self.notes:
            yield f"note: {note}"
        if self.predictions is not None:
            yield str(self.predictions)

    def to_json(self) -> str:
        return json.dumps(asdict(self))


def _told_apart(a: str | float, b: str | float) -> tuple[str, str]:
    """Numbers get six digits, or as many more as it takes to show a difference."""
    if isinstance(a, str) or isinstance(b, str):
        return str(a), str(b)
    digits = _USUAL_DIGITS
    while digits < _ALL_DIGITS and f"{a:.{digits}g}" == f"{b:.{digits}g}":
        digits += 1
    # Adding 0 turns −0.0 into 0.0.
    return f"{a + 0:.{digits}g}", f"{b + 0:.{digits}g}"
