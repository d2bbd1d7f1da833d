"""What the readers of both kinds of run share."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ovoparse.ast.arrays import Indices
from ovoparse.diagnostics import Code, Report, Source, Span
from ovoparse.diagnostics.report import EXPLAINED
from ovoparse.diagnostics.wording import counted
from ovoparse.light_dataclass import light_dataclass

_LOOKS_NUMERIC = np.isin(np.arange(256), [*b"0123456789+-.", *range(128, 256)])


@light_dataclass
class RunBounds:
    """Where a run starts and how far it may go.

    It ends at `end`, after `limit` items, or at the first text that is no item and where `stops` says that
    the grammar goes on.
    """

    source: Source
    start: int
    end: int
    stops: Callable[[int], bool] | None
    limit: int | None = None

    def first_stop(self, starts: Indices) -> int:
        """How many of these faulty items come before the run's end, without a look at each."""
        if self.stops is None:
            return len(starts)
        first: NDArray[np.uint8] = np.frombuffer(self.source.data, np.uint8)[starts]
        wordy = np.flatnonzero(~_LOOKS_NUMERIC[first])
        return next((int(i) for i in wordy if self.stops(int(starts[i]))), len(starts))


def count_unexplained(report: Report, count: int, first: Callable[[], Span], noun: str) -> None:
    if count:
        report.tally(
            Code.MORE_FAULTS,
            count,
            first,
            lambda total: f"{counted(total, f'more {noun}')} from here on cannot be read either",
            help=f"only the first {EXPLAINED} syntax errors are explained; mend those and check again",
        )
