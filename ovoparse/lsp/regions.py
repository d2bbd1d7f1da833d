"""A model's free numbers by role, even where their count is wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ovoparse.ast import Block, Numbers
from ovoparse.ast.arrays import Indices
from ovoparse.ast.vocabulary import Role
from ovoparse.checks.cardinality import Cardinality, Shape, roles_in
from ovoparse.checks.locate.stream import Stream
from ovoparse.lowering.places import Address, Places


class Doubt(StrEnum):
    """Why a number may not be what its place suggests, in the words of a hover."""

    BY_LINES = "The count of numbers is wrong, so this goes by the lines."
    FROM_START = "The count of numbers is wrong, so this holds only if the fault comes later."
    SURPLUS = "The declared counts leave no place for it."
    UNKNOWN = "The counts that would say more are missing or wrong."


@dataclass(frozen=True)
class Region:
    """Free numbers of one role."""

    role: Role
    numbers: Numbers
    doubt: Doubt | None = None
    lines: Indices | None = None
    """Where the lines tell the vectors apart, and not the counts: the position at which each starts, then the end."""

    @property
    def is_placed(self) -> bool:
        """Whether a number's position in the region says which one of the model's it is."""
        return self.doubt not in (Doubt.SURPLUS, Doubt.UNKNOWN)

    def address_at(self, places: Places, position: int) -> Address | None:
        if self.lines is None:
            return places.address_at(self.role, position)
        line = int(np.searchsorted(self.lines, position, "right")) - 1
        return places.address_in_run(self.role, run=line, place=position - int(self.lines[line]))


def unsplit_regions(role: Role, block: Block, shape: Shape) -> list[Region]:
    """The best reading of a block that the checker could not split by role. Nothing for one that it could."""
    numbers = block.numbers
    roles = roles_in(role, block)
    if roles[0] in shape.node.blocks:
        return []
    parts = [part for name in roles if (part := shape.cardinality(name))]
    if len(parts) < len(roles):
        return [Region(role, numbers, Doubt.UNKNOWN)]
    return _by_lines(Stream(block, parts, shape)) or list(_by_counts(numbers, parts))


def _by_lines(stream: Stream) -> list[Region]:
    """The regions if one part is vectors and most of them have a line each, which keeps a fault to its own line."""
    lines = stream.layout(stream.plan) if stream.plan else None
    if lines is None:
        return []
    numbers = stream.numbers
    before = stream.parts[: stream.body_index]
    after = stream.parts[stream.body_index + 1 :]
    body_end = lines.total - lines.tail
    return [
        *_by_counts(numbers.slice(0, lines.head), before),
        Region(stream.body.role, numbers.slice(lines.head, body_end), Doubt.BY_LINES, lines=lines.edges - lines.head),
        *_by_counts(numbers.slice(body_end, lines.total), after),
    ]


def _by_counts(numbers: Numbers, parts: Sequence[Cardinality]) -> Iterator[Region]:
    """Each part takes its count from the start, for as long as there are numbers."""
    # These can add up only if the lines have cut them out of a block that does not.
    adds_up = len(numbers) == sum(part.count for part in parts)
    doubt = Doubt.BY_LINES if adds_up else Doubt.FROM_START
    start = 0
    for part in parts:
        stop = min(len(numbers), start + part.count)
        yield Region(part.role, numbers.slice(start, stop), doubt)
        start = stop
    yield Region(Role.NUMBER, numbers.slice(start, len(numbers)), Doubt.SURPLUS)
