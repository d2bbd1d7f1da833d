"""A block of free numbers beside what the counts call for, with the places and words that its reports share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ovoparse.ast import Block, Role
from ovoparse.checks.cardinality import Cardinality, Shape, grounds
from ovoparse.checks.locate.layout import Layout, Plan, best_layout, line_edges
from ovoparse.checks.naming import vector_title
from ovoparse.diagnostics import Span
from ovoparse.diagnostics.wording import counted


class Stream:
    """The numbers of a block, which should be those of `parts`, one part after the other.

    The *body* is the part that consists of vectors. The parts before it are the *head*, and those after it the *tail*.
    """

    def __init__(self, block: Block, parts: Sequence[Cardinality], shape: Shape) -> None:
        self.block = block
        self.numbers = block.numbers
        self.parts = parts
        self.shape = shape
        self.edges = line_edges(block.numbers)
        self.difference = len(block.numbers) - sum(part.count for part in parts)
        """How many numbers there are too many, or below 0 too few."""
        self.plan: Plan | None = None
        """None if no part consists of vectors."""
        self.body_index = 0
        for index, part in enumerate(parts):
            if part.width and part.width.value:
                self.body_index = index
                self.plan = Plan(
                    head=sum(earlier.count for earlier in parts[:index]),
                    count=part.count // part.width.value,
                    width=part.width.value,
                    tail=sum(later.count for later in parts[index + 1 :]),
                )
                break

    @property
    def body(self) -> Cardinality:
        return self.parts[self.body_index]

    def layout(self, plan: Plan) -> Layout | None:
        return best_layout(self.edges, plan.head, plan.count, plan.width, plan.tail)

    def has_unread(self, start: int, stop: int) -> bool:
        """Whether one of these numbers could not be read, so that it may stand for none or for several."""
        first, last = np.searchsorted(self.numbers.unread, [start, stop])
        return bool(first < last)

    # ---- Places

    def span_before(self, edge: int) -> Span:
        """The last number before an edge."""
        return self.numbers.span(edge - 1) if edge > 0 else self.block.span

    def span_between(self, start: int, stop: int) -> Span:
        """All of some numbers, since any of them may be the one too many."""
        if stop <= start:
            return self.gap_at(start)
        return self.numbers.span(start).to(self.numbers.span(stop - 1))

    def gap_at(self, edge: int) -> Span:
        """The empty place between two numbers, where one is missing."""
        if edge == 0 and len(self.numbers):
            first = self.numbers.span(0)
            return replace(first, end=first.start)
        return self.span_before(edge).after

    def line_at_fault(self, start: int, stop: int, difference: int) -> Span:
        """A line that has too many numbers is marked whole, and one that has too few at its end."""
        return self.span_between(start, stop) if difference > 0 else self.gap_at(stop)

    def header(self, parts: Sequence[Cardinality]) -> Span:
        """Where to report what has no known place: at the keyword above the numbers, or else at a declaration."""
        if self.block.name:
            return self.block.span
        return next((span for span, _ in grounds(parts)), self.gap_at(0))

    # ---- Words

    def title(self, plan: Plan, line: int) -> str:
        """What to call a line of the body, counted from 0. Before the first is the head, after the last the tail."""
        if line < 0:
            return f"the {self.parts[0].noun}s"
        if line >= plan.count:
            return f"the {self.parts[-1].noun}s"
        if self.body.role == Role.VALUE:
            return vector_title(self.shape, line)
        return f"line {line + 1} of the weights"

    def arithmetic(self) -> str:
        return f"expected {sum_of(self.parts)}, found {counted(len(self.numbers), 'number')}"


def sum_of(parts: Sequence[Cardinality]) -> str:
    return " + ".join(map(str, parts))
