"""The outcome of comparing two models, and its text."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

from ovoparse.diagnostics import Span
from ovoparse.diagnostics.wording import counted, printable

TOLERANCE = 1e-5
"""Six significant digits, which LIBSVM long printed, are within half of this share of a number."""
LIMIT = 10


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    column: int

    @staticmethod
    def of(span: Span | None) -> "Place | None":
        return Place(span.source.name, *span.source.position(span.start)) if span and span.source.data else None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Change:
    """`a` and `b` are what each model has, or None if it has no such thing. `kind` groups changes."""

    kind: str
    what: str
    a: str | float | None
    b: str | float | None
    a_at: Place | None = None
    b_at: Place | None = None

    def lines(self) -> Iterator[str]:
        if self.a is None or self.b is None:
            yield f"{self.what}: only in {'A' if self.b is None else 'B'}"
        else:
            yield f"{self.what}: {' → '.join(_told_apart(self.a, self.b))}"
        if places := [f"{side} {at}" for side, at in (("A", self.a_at), ("B", self.b_at)) if at]:
            yield "    " + "  ".join(places)


@dataclass(frozen=True)
class Predictions:
    """`first` has the first examples that change, counted from 1. `largest` is the largest change of a real value."""

    examples: int
    changed: int
    first: tuple[int, ...]
    largest: float | None

    def __str__(self) -> str:
        text = f"{self.changed:,} of {counted(self.examples, 'prediction')} change{'s' * (self.changed == 1)}"
        if self.first:
            more = ", …" * (self.changed > len(self.first))
            text += f": example{'s' * (self.changed > 1)} {', '.join(map(str, self.first))}{more}"
        return text + (f"; the largest difference is {self.largest:.3g}" if self.largest else "")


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
        lines = ["equivalent" if self.equivalent else "different"]
        for kind, count in self.counts.items():
            shown = [change for change in self.changes if change.kind == kind]
            lines += [f"  {line}" for change in shown for line in change.lines()]
            lines += [f"  … {counted(count, kind)} in all"] * (count > len(shown))
        lines += [f"note: {note}" for note in self.notes] + [str(self.predictions)] * (self.predictions is not None)
        return "\n".join(map(printable, lines))

    def to_json(self) -> str:
        return json.dumps(asdict(self))


def _told_apart(a: str | float, b: str | float) -> tuple[str, str]:
    """Numbers get six digits, or as many more as it takes to show a difference."""
    if isinstance(a, str) or isinstance(b, str):
        return str(a), str(b)
    digits = next((digits for digits in range(6, 17) if f"{a:.{digits}g}" != f"{b:.{digits}g}"), 17)
    return f"{a + 0:.{digits}g}", f"{b + 0:.{digits}g}"
