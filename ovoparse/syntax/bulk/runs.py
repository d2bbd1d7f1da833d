"""What the readers of both kinds of run share."""

from collections.abc import Callable

import numpy as np

from ovoparse.ast.arrays import Indices
from ovoparse.diagnostics import Code, Report, Source, Span
from ovoparse.diagnostics.wording import counted
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.bulk.ascii import NON_ASCII
from ovoparse.syntax.parser.budget import MAX_EXPLAINED

_MAY_START_NUMBER = np.isin(np.arange(256), [*b"0123456789+-.", *NON_ASCII])
"""For each byte, whether it can open a number, or one that was pasted with a typographic minus or blank."""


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

    @property
    def may_stop(self) -> bool:
        """Whether the run can be over before `end`."""
        return self.stops is not None or self.limit is not None

    def stops_at(self, position: int) -> bool:
        """Whether text that is no item ends the run here, and so is no fault."""
        return self.stops is not None and self.stops(position)

    def room(self, nb_read: int) -> int | None:
        """How many more items the run may take, if it has a limit."""
        return None if self.limit is None else self.limit - nb_read

    def share_before(self, position: int) -> float:
        """How much of the run's text lies before a position, from 0 to 1."""
        return (position - self.start) / (self.end - self.start)

    def first_stop(self, starts: Indices) -> int:
        """How many of the faulty items at `starts` come before the run's end.

        There may be millions, so `stops` is not asked about those that start as a number does.
        """
        if self.stops is None:
            return len(starts)
        first_bytes = np.frombuffer(self.source.data, np.uint8)[starts]
        for item in np.flatnonzero(~_MAY_START_NUMBER[first_bytes]):
            if self.stops(int(starts[item])):
                return int(item)
        return len(starts)


def count_unexplained(report: Report, count: int, first: Callable[[], Span], noun: str) -> None:
    """Adds faulty lines or tokens to the one error that counts them. `first` gives the place of the first."""
    if count:
        report.tally(
            Code.MORE_FAULTS,
            count,
            first,
            lambda total: f"{counted(total, f'more {noun}')} from here on cannot be read either",
            help=f"only the first {MAX_EXPLAINED} syntax errors are explained; mend those and check again",
        )
