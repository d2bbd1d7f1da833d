"""What is known of where things stand in a file, whether or not it has errors."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from ovoparse.ast import Block, Document, Table
from ovoparse.ast.vocabulary import Convention, Role
from ovoparse.checks.cardinality import Shape
from ovoparse.lowering.places import Places
from ovoparse.lsp.regions import Region, unsplit_regions
from ovoparse.lsp.stated import Statement, statements
from ovoparse.reading import Reading


@dataclass(frozen=True, eq=False)
class Survey:
    """A file's contents in three forms: single `statements`, `tables` of rows, and `regions` of free numbers."""

    reading: Reading
    zero_based: bool
    """Whether the user has said that the features of data count from 0."""
    blocks_as_parsed: Callable[[], Mapping[Role, Block]]
    """Gives the model's free numbers before the checker split them, or dropped them."""

    @property
    def document(self) -> Document:
        return self.reading.document

    @property
    def shape(self) -> Shape | None:
        return self.reading.shape

    @property
    def places(self) -> Places | None:
        """A file with errors has no lowered model, but its counts still say which number is which."""
        if self.reading.places is None and self.shape is not None:
            return Places(self.shape, self.reading.base)
        return self.reading.places

    @cached_property
    def statements(self) -> list[Statement]:
        # What the format implies, and the file does not say, has an empty span.
        stated = statements(self.document, self.shape)
        return [statement for statement in stated if statement.span.end > statement.span.start]

    @cached_property
    def regions(self) -> list[Region]:
        blocks = self.shape.node.blocks if self.shape else {}
        return [Region(role, block.numbers) for role, block in blocks.items() if len(block.numbers)]

    @cached_property
    def doubtful_regions(self) -> list[Region]:
        """The free numbers whose count is wrong. They cost a second parse, so they are asked for last."""
        if self.shape is None or self.reading.model is not None:
            return []
        regions = []
        for role, block in self.blocks_as_parsed().items():
            regions += unsplit_regions(role, block, self.shape)
        return [region for region in regions if len(region.numbers)]

    @property
    def vectors(self) -> Table | None:
        return self.shape.node.vectors if self.shape else None

    @property
    def tables(self) -> list[Table]:
        tables = list(self.document.data)
        if self.vectors is not None:
            tables.insert(0, self.vectors)
        if self.document.ranges:
            tables.append(self.document.ranges.table)
        return tables

    def base_of(self, table: Table) -> int:
        """The index of a dense row's first feature."""
        if table is self.vectors:
            return self.reading.base
        is_zero_based = self.zero_based or Convention.ZERO_BASED in table.conventions
        return 0 if is_zero_based else 1


def holding(shape: Shape, *, nb_vectors: int) -> Shape:
    """The shape for a file with so many vectors. Sizes that add up to another count tell no vector's class."""
    # The sizes of a model of machines are of its vectors as they are regrouped, and not as the file has them.
    if sum(shape.class_sizes) == nb_vectors and shape.layout is None:
        return shape
    return replace(shape, class_sizes=(), layout=None)
