"""What is known of where things stand in a file, whether or not it has errors."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from ovoparse.ast import Block, Document, Table
from ovoparse.ast.vocabulary import Convention
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.document import Checked
from ovoparse.lsp.regions import Region, unsplit_regions
from ovoparse.lsp.stated import Statement, statements


@dataclass(frozen=True, eq=False)
class Survey:
    """`blocks_as_parsed` gives the model's free numbers before the checker split them, or dropped them."""

    checked: Checked
    zero_based: bool
    blocks_as_parsed: Callable[[], Mapping[str, Block]]

    @property
    def document(self) -> Document:
        return self.checked.document

    @property
    def shape(self) -> Shape | None:
        return self.checked.shape

    @cached_property
    def statements(self) -> list[Statement]:
        return [found for found in statements(self.document, self.shape) if found.span.end > found.span.start]

    @cached_property
    def regions(self) -> list[Region]:
        blocks = self.shape.node.blocks if self.shape else {}
        return [Region(role, block.numbers) for role, block in blocks.items() if len(block.numbers)]

    @cached_property
    def doubtful_regions(self) -> list[Region]:
        """These cost a second reading, so they are asked for last."""
        if self.shape is None or self.checked.model is not None:
            return []
        found = (unsplit_regions(role, block, self.shape) for role, block in self.blocks_as_parsed().items())
        return [region for regions in found for region in regions if len(region.numbers)]

    @property
    def vectors(self) -> Table | None:
        return self.shape.node.vectors if self.shape else None

    @property
    def tables(self) -> list[Table]:
        ranges = self.document.ranges
        found = (self.vectors, *self.document.data, ranges.table if ranges else None)
        return [table for table in found if table is not None]

    def base_of(self, table: Table) -> int:
        """The index of a dense row's first feature."""
        if table is self.vectors:
            return self.checked.base
        return int(not self.zero_based and Convention.ZERO_BASED not in table.conventions)


def holding(shape: Shape, nb_vectors: int) -> Shape:
    """The shape for a file with so many vectors. Sizes that add up to another count tell no vector's class."""
    return shape if sum(shape.class_sizes) == nb_vectors else replace(shape, class_sizes=())
