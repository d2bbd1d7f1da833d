"""The one evaluator: blocked matrix products on a pool of threads.

Decision values always come from float64. For labels alone there are two short cuts, the float32 pass and the Condorcet
search. Each settles the rows that it is sure of, and leaves the others to the full vote.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ovoparse.model.blocks import CACHED_CELLS, block_rows, evened_out
from ovoparse.model.expansion import Expansion
from ovoparse.model.kernels import Argument, Kernel, Linear, UserKernel
from ovoparse.model.matrix import Floats, Integers, Matrix, all_finite, values_per_row
from ovoparse.model.near_zero import NEAR_ZERO, SumsInOrder
from ovoparse.model.packed_vectors import PackedVectors
from ovoparse.model.scaling import Standardizing
from ovoparse.model.votes import UNSETTLED, Votes
from ovoparse.system.progress import progress
from ovoparse.system.threads import ordered_map, serial_blas

if TYPE_CHECKING:
    # Only a large job takes a short cut, so the others are spared the imports.
    from ovoparse.model.condorcet import CondorcetSearch
    from ovoparse.model.float32 import AnyFloat32Pass

_MOST_WEIGHTS = 1 << 25
"""256 MB. Past that, a linear model keeps its support vectors, which may be sparse."""
_FLOAT32_FROM_CELLS = 1 << 19
_FLOAT32_FROM_ROWS = 64
"""Kernel values and rows in one call from which a first pass in float32 repays its copy of the vectors."""
_MOST_UNSETTLED = 0.4
"""The float32 pass takes about half the time of the full one, so it stops paying near this share of rows left over."""
_CONDORCET_FROM_PAIRS = 400
"""Pairs of classes from which it pays to look for an unbeaten class first."""

Result = TypeVar("Result", bound=np.generic)


class _Block(NamedTuple):
    """Some consecutive examples."""

    examples: Matrix
    rows: slice
    dense: bool
    """Whether to make them dense. That is chosen once for a call, so that all its blocks round alike."""


class Evaluator:
    """Without an `expansion` the kernel's values are the result: the vectors are weights.

    `as_is` suits a few examples: it forgoes any preparation of the vectors that only many would repay.
    """

    def __init__(
        self,
        kernel: Kernel,
        vectors: Matrix,
        expansion: Expansion | None = None,
        intercepts: Floats | None = None,
        *,
        scaling: Standardizing | None = None,
        as_is: bool = False,
    ) -> None:
        self._kernel = kernel
        self._vectors = vectors
        self._intercepts = np.zeros(len(vectors)) if intercepts is None else intercepts
        self._outputs = len(self._intercepts) if expansion else 0
        self._packed = PackedVectors(vectors, scaling, gamma=_distance_factor(kernel), as_is=as_is)
        self._given_expansion = expansion
        self._expansion = expansion
        self._sums_again_near_zero = expansion is not None and kernel.is_exact_on_integers and not (scaling or as_is)
        if expansion and isinstance(kernel, Linear) and not as_is and self._has_few_weights():
            self._packed = self._packed.folded(expansion)
            self._expansion = None

    def _has_few_weights(self) -> bool:
        """Whether one weight for each feature and output is less work than the support vectors are."""
        columns = sum(len(side.columns) for side in self._packed.sides)
        return self._outputs <= len(self._vectors) and self._outputs * columns <= _MOST_WEIGHTS

    def reserve(self, outputs: int) -> None:
        """Size the blocks for a caller that makes this many numbers out of each row."""
        self._outputs = outputs

    # ---- Decision values

    def map(self, examples: Matrix, finish: Callable[[Floats, slice], NDArray[Result]]) -> NDArray[Result]:
        """`finish` on the decision values and the rows of each block of examples, joined."""
        return self._in_blocks(examples, lambda block: finish(self._values(block), block.rows), outputs=self._outputs)

    def _kernel_values(self, block: _Block) -> Floats:
        operands = self._packed.against(block.examples, with_unused=self._kernel.sees_unused, dense=block.dense)
        width = block.examples.shape[1]
        if isinstance(self._kernel, UserKernel) and width > operands.dimension:
            # The user's code gets whole rows, with the features that lie past the vectors' last.
            operands = replace(operands, dimension=width)
        with np.errstate(all="ignore"):
            return self._kernel(operands)

    def _values(self, block: _Block) -> Floats:
        values = self._kernel_values(block)
        with np.errstate(all="ignore"):
            if self._expansion:
                values = self._expansion(values)
            values = values + self._intercepts
        if not all_finite(values):
            raise OverflowError("the model's value overflows on this data; is the data scaled as in training?")
        if self._sums_again_near_zero and (abs(values) < NEAR_ZERO).any():
            self._sums_in_order.redo(block.examples, values)
        return values

    @cached_property
    def _sums_in_order(self) -> SumsInOrder:
        """Made when a value near 0 first turns up, which for most models is never."""
        assert self._given_expansion is not None
        return SumsInOrder(self._kernel, self._vectors, self._given_expansion, self._intercepts)

    # ---- Labels

    def winners(self, examples: Matrix, votes: Votes) -> Integers:
        """The class with the most votes, the lowest on a tie."""
        if self._expansion and len(self._intercepts) >= _CONDORCET_FROM_PAIRS:
            winners = self._by_condorcet_search(examples)
        elif self._repays_float32(examples) and self._float32_pass:
            winners = self._by_float32(examples, self._float32_pass, votes)
        else:
            return self._by_full_vote(examples, votes)
        unsettled = np.flatnonzero(winners == UNSETTLED)
        if len(unsettled):
            winners[unsettled] = self._by_full_vote(examples[unsettled], votes)
        return winners

    def _by_full_vote(self, examples: Matrix, votes: Votes) -> Integers:
        return self.map(examples, lambda values, _: votes.winners(values))

    def _by_condorcet_search(self, examples: Matrix) -> Integers:
        search = self._condorcet_search
        return self._in_blocks(examples, lambda block: search.winners(self._kernel_values(block)), outputs=0)

    @cached_property
    def _condorcet_search(self) -> "CondorcetSearch":
        from ovoparse.model.condorcet import CondorcetSearch

        assert self._expansion is not None
        return CondorcetSearch(self._expansion, self._intercepts)

    def _repays_float32(self, examples: Matrix) -> bool:
        cells = len(examples) * len(self._packed)
        return len(examples) >= _FLOAT32_FROM_ROWS and cells >= _FLOAT32_FROM_CELLS and self._packed.densifies(examples)

    @cached_property
    def _float32_pass(self) -> "AnyFloat32Pass | None":
        from ovoparse.model.float32 import float32_pass

        if self._expansion is None:
            return None
        return float32_pass(self._kernel, self._packed, self._expansion, self._intercepts)

    def _by_float32(self, examples: Matrix, first_pass: "AnyFloat32Pass", votes: Votes) -> Integers:
        pays = True

        def settle(block: _Block) -> Integers:
            nonlocal pays
            if not pays:
                return np.full(len(block.examples), UNSETTLED)
            winners = first_pass.winners(block.examples, votes)
            if np.mean(winners == UNSETTLED) >= _MOST_UNSETTLED:
                pays = False
            return winners

        return self._in_blocks(examples, settle, outputs=self._outputs, in_float32=True)

    # ---- Blocks

    def _in_blocks(
        self, examples: Matrix, work: Callable[[_Block], NDArray[Result]], *, outputs: int, in_float32: bool = False
    ) -> NDArray[Result]:
        """`work` on each block, joined. It makes up to `outputs` numbers out of each row on its way."""
        count = len(examples)
        dense = self._packed.densifies(examples)
        size = 1
        if count > 1:
            size = self._block_size(examples, dense=dense, outputs=outputs, in_float32=in_float32)
        if count <= size and count * len(self._packed) < CACHED_CELLS:
            # Setting up threads would take longer than the job.
            return work(_Block(examples, slice(0, count), dense))

        def job(start: int) -> NDArray[Result]:
            rows = slice(start, min(start + size, count))
            return work(_Block(examples[rows], rows, dense))

        results = []
        with serial_blas():
            for result in ordered_map(job, range(0, count, size)):
                results.append(result)
                progress("evaluating", min(count, len(results) * size), count)
        return np.concatenate(results)

    def _block_size(self, examples: Matrix, *, dense: bool, outputs: int, in_float32: bool) -> int:
        columns = len(self._packed.sides[0].columns)
        # A pair's sum is held as its two halves.
        cells_per_row = max(1, len(self._packed), 2 * outputs, values_per_row(examples))
        if dense:
            cells_per_row = max(cells_per_row, columns)
        goes_by_feature = any(part.goes_by_feature for part in self._kernel.walk())
        rows = block_rows(cells_per_row, columns, goes_by_feature=goes_by_feature)
        if in_float32:
            rows *= 2
        return evened_out(max(1, rows), len(examples), cells_per_row)


def _distance_factor(kernel: Kernel) -> float:
    """The greatest gamma by which any part of the kernel multiplies a squared distance, or 0."""
    parts = [part for part in kernel.walk() if part.argument == Argument.DISTANCE]
    return max((part.parameter_values.get("gamma", 1) for part in parts), default=0)
