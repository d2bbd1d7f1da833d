"""The order in which a file lists a matrix as free numbers: the one place for that arithmetic.

It needs only the counts, so it serves before there is a model: to word a wrong count, to fold the numbers into
matrices, and to find a number again.
"""

from typing import TYPE_CHECKING

from ovoparse.ast.vocabulary import Convention
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model.matrix import Floats

if TYPE_CHECKING:
    from ovoparse.checks.cardinality import Shape


@light_dataclass
class Grid:
    """A matrix as the model holds it, which the file lists row by row or column by column.

    A *run* is a row or a column that is listed in one piece. Most files give each run a line.
    """

    nb_rows: int
    nb_columns: int
    is_listed_by_rows: bool

    @property
    def size(self) -> int:
        return self.nb_rows * self.nb_columns

    @property
    def run_length(self) -> int:
        return self.nb_columns if self.is_listed_by_rows else self.nb_rows

    def position(self, row: int, column: int) -> int:
        """How many numbers the file lists before this cell."""
        if self.is_listed_by_rows:
            return row * self.nb_columns + column
        return column * self.nb_rows + row

    def cell(self, position: int) -> tuple[int, int]:
        """The row and the column of the number at a position."""
        # A damaged file may have numbers although a count says 0.
        run, place = divmod(position, max(self.run_length, 1))
        return self.cell_in_run(run, place)

    def cell_in_run(self, run: int, place: int) -> tuple[int, int]:
        """The row and the column of a number whose run is known."""
        return (run, place) if self.is_listed_by_rows else (place, run)

    def fold(self, numbers: Floats) -> Floats:
        """The matrix of these numbers, as a view of them."""
        if self.is_listed_by_rows:
            return numbers.reshape(self.nb_rows, self.nb_columns)
        return numbers.reshape(self.nb_columns, self.nb_rows).T


def coefficient_grid(shape: "Shape") -> Grid:
    """A column for each support vector, and a row for each class but the vector's own."""
    return Grid(
        nb_rows=(shape.nb_classes or 2) - 1,
        nb_columns=shape.nb_svs or 0,
        is_listed_by_rows=Convention.COEFFICIENTS_BY_VECTOR not in shape.node.conventions,
    )


def value_grid(shape: "Shape") -> Grid:
    """A row for each support vector, and a column for each feature."""
    return Grid(nb_rows=shape.nb_svs or 0, nb_columns=shape.nb_ins or 0, is_listed_by_rows=True)


def weight_grid(shape: "Shape") -> Grid:
    """A row for each decision value, and a column for each feature. The bias, if there is one, has the last."""
    return Grid(
        nb_rows=shape.nb_outputs or 0,
        nb_columns=(shape.nb_ins or 0) + shape.has_bias_row,
        is_listed_by_rows=Convention.WEIGHTS_BY_CLASS in shape.node.conventions,
    )
