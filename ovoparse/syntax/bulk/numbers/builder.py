"""Gathers the pieces of a run of free numbers into one `Numbers`."""

from collections.abc import Sequence

import numpy as np

from ovoparse.ast.arrays import Floats, Indices, Numbers, Stretch, indices
from ovoparse.diagnostics import Source, Span
from ovoparse.syntax.bulk.builders import ArrayBuilder


class NumbersBuilder:
    """Takes numbers one at a time from the token path, or many at once from the bulk path."""

    def __init__(self, source: Source, separators: frozenset[int]) -> None:
        self._source = source
        self._separators = separators
        self._values = ArrayBuilder(np.float64)
        self._unread = ArrayBuilder(np.int64)
        self._breaks = ArrayBuilder(np.int64)
        self._stretches: list[Stretch] = []
        # Single numbers wait in lists, since each call of NumPy costs more than a token does.
        self._waiting_values: list[float] = []
        self._waiting_breaks: list[int] = []
        self._waiting_start = self._waiting_end = 0

    def __len__(self) -> int:
        return self._values.size + len(self._waiting_values)

    def add_break(self) -> None:
        """The next number opens a line."""
        self._waiting_breaks.append(len(self))

    def add_one(self, value: float, start: int, end: int) -> None:
        if not self._waiting_values:
            self._waiting_start = start
        self._waiting_values.append(value)
        self._waiting_end = end

    def add_many(self, values: Floats, span: Span, *, unread: Indices, breaks: Indices, share: float) -> None:
        """A number for each token of the span. `unread` and `breaks` are indices into `values`."""
        self._flush()
        self._stretches.append(Stretch(len(self), span, self._separators))
        self._unread.extend(unread + len(self))
        self._breaks.extend(breaks + len(self), share)
        self._values.extend(values, share)

    def add_faulty(self, meant: Sequence[object], span: Span) -> None:
        """Faulty text, and the numbers that it stands for. Where a value is not known, `meant` has None."""
        # Even if it stands for none, it ends the stretch, whose tokens must be its numbers.
        self._flush()
        if not meant:
            return
        # A value is trusted only if the text is a single number.
        unread = [index for index, value in enumerate(meant) if value is None or len(meant) > 1]
        self._stretches.append(Stretch(len(self), span))
        self._unread.extend(indices(unread) + len(self))
        self._values.extend(np.array([value if isinstance(value, float) else 0.0 for value in meant]))

    def finish(self, parts: tuple[str, ...]) -> Numbers:
        self._flush()
        breaks = self._breaks.finish()
        # A newline after the last number opens no line, and empty lines give one number several breaks.
        breaks = breaks[: np.searchsorted(breaks, len(self))]
        is_repeat = breaks[1:] == breaks[:-1]
        if is_repeat.any():
            breaks = breaks[np.append(True, ~is_repeat)]
        return Numbers(
            values=self._values.finish(),
            stretches=self._stretches,
            unread=self._unread.finish(),
            breaks=breaks,
            parts=parts,
        )

    def _flush(self) -> None:
        if self._waiting_values:
            span = Span(self._source, self._waiting_start, self._waiting_end)
            self._stretches.append(Stretch(self._values.size, span, self._separators))
            self._values.extend(np.array(self._waiting_values))
            self._waiting_values = []
        if self._waiting_breaks:
            self._breaks.extend(indices(self._waiting_breaks))
            self._waiting_breaks = []
