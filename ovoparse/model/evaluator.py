"""The one evaluator: blocked matrix products on a pool of threads."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, partial

import numpy as np

from ovoparse.model.condorcet import CondorcetSearch
from ovoparse.model.expansion import Expansion
from ovoparse.model.float32 import Float32Pass, can_screen
from ovoparse.model.kernels import Anova, Kernel, Linear, Polynomial, Rbf, UserKernel
from ovoparse.model.matrix import Floats, Integers, Matrix, Sparse, all_finite
from ovoparse.model.near_zero import NEAR_ZERO, SumsInOrder
from ovoparse.model.operands import Array, Side
from ovoparse.model.packed_vectors import PackedVectors
from ovoparse.model.scaling import Standardizing
from ovoparse.model.votes import UNSETTLED, Votes
from ovoparse.system.progress import progress
from ovoparse.system.threads import ordered_map, serial_blas, thread_count

_CACHED_CELLS, _MOST_CELLS = 1 << 16, 1 << 21
_MOST_WEIGHTS = 1 << 25
_SCREEN_FROM = 1 << 19
"""Kernel values in one call from which a first pass in float32 pays."""
_DUELS_FROM = 400
"""Pairs of classes from which it pays to look for an unbeaten class first."""


class Evaluator:
    """Without an `expansion` the kernel's values are the result: the vectors are weights."""

    def __init__(
        self,
        kernel: Kernel,
        vectors: Matrix,
        expansion: Expansion | None = None,
        intercepts: Floats | None = None,
        scaling: Standardizing | None = None,
        as_is: bool = False,
    ) -> None:
        self._kernel, self._expansion = kernel, expansion
        self._intercepts = np.zeros(len(vectors)) if intercepts is None else intercepts
        self._outputs = len(self._intercepts) if expansion else 0
        self._screen: Float32Pass | None = None
        self._in_order: Callable[[], SumsInOrder] | None = None
        if expansion and isinstance(kernel, Linear | Polynomial) and not scaling and not as_is:
            # Made when a value near 0 first turns up, which for most models is never.
            self._in_order = cache(partial(SumsInOrder, kernel, vectors, expansion, self._intercepts))
        gamma = max((part.gamma for part in kernel.walk() if isinstance(part, Rbf)), default=0)
        self._basis = PackedVectors(vectors, scaling, gamma, as_is)
        columns = sum(len(side.columns) for side in self._basis.sides)
        few = len(self._intercepts) <= len(vectors) and len(self._intercepts) * columns <= _MOST_WEIGHTS
        if isinstance(kernel, Linear) and expansion and few and not as_is:
            self._fold(expansion)

    def _fold(self, expansion: Expansion) -> None:
        """A linear kernel needs only one weight for each feature and output."""
        sides = []
        for side in self._basis.sides:
            weights = expansion(side.transposed if isinstance(side.matrix, Sparse) else side.matrix.T).T
            if side.offset is not None:
                weights = weights + expansion(np.ones((1, len(side.matrix)))).T * side.offset - side.offset
            sides.append(replace(side, matrix=weights))
        self._basis, self._expansion = self._basis.holding(sides), None

    def reserve(self, outputs: int) -> None:
        """Size the blocks for a caller that makes this many numbers out of each row."""
        self._outputs = outputs

    def map(self, examples: Matrix, finish: Callable[[Floats, slice], Array]) -> Array:
        """`finish` on the decision values of each block of rows, joined."""
        return self._blocks(
            examples, lambda block, dense, rows: finish(self._values(block, dense), rows), self._outputs
        )

    def winners(self, examples: Matrix, votes: Votes) -> Integers:
        """The class with the most votes, the lowest on a tie. A short cut goes first, where one pays."""

        def by_votes(rows: Matrix) -> Integers:
            return self.map(rows, lambda values, _: votes.winners(values))

        kernel, expansion = self._kernel, self._expansion
        if expansion and len(self._intercepts) >= _DUELS_FROM:
            duels = self._duels
            winner = self._blocks(examples, lambda block, dense, _: duels(self._kernel_values(block, dense)), 0)
        elif expansion and self._is_worth_a_screen(examples) and can_screen(kernel, self._basis):
            self._screen = screen = self._screen or Float32Pass(kernel, self._basis, expansion, self._intercepts)
            pays = True

            def screened(block: Matrix, _dense: bool, _rows: slice) -> Array:
                nonlocal pays
                found = screen.winners(block, votes) if pays else np.full(len(block), UNSETTLED)
                pays &= bool(np.mean(found == UNSETTLED) < 0.4)
                return found

            winner = self._blocks(examples, screened, self._outputs, 2)
        else:
            return by_votes(examples)
        if len(rest := np.flatnonzero(winner == UNSETTLED)):
            winner[rest] = by_votes(examples[rest])
        return winner

    def _is_worth_a_screen(self, examples: Matrix) -> bool:
        count = len(examples)
        return (
            count >= 64 and count * len(self._basis.sides[0].matrix) >= _SCREEN_FROM and self._basis.densifies(examples)
        )

    @cached_property
    def _duels(self) -> CondorcetSearch:
        assert self._expansion is not None
        return CondorcetSearch(self._expansion, self._intercepts)

    def _kernel_values(self, block: Matrix, dense: bool) -> Floats:
        operands = self._basis.against(block, self._kernel.sees_unused, dense)
        if isinstance(self._kernel, UserKernel) and block.shape[1] > operands.dimension:
            operands = replace(operands, dimension=block.shape[1])
        with np.errstate(all="ignore"):
            return self._kernel(operands)

    def _values(self, block: Matrix, dense: bool) -> Floats:
        values = self._kernel_values(block, dense)
        with np.errstate(all="ignore"):
            values = (self._expansion(values) if self._expansion else values) + self._intercepts
        if not all_finite(values):
            raise OverflowError("the model's value overflows on this data; is the data scaled as in training?")
        if self._in_order and (abs(values) < NEAR_ZERO).any():
            self._in_order().redo(block, values)
        return values

    def _blocks(
        self, examples: Matrix, work: Callable[[Matrix, bool, slice], Array], outputs: int, factor: int = 1
    ) -> Array:
        """`work` makes `outputs` numbers out of each row, and can take blocks that are `factor` times as large."""
        dense, count = self._basis.densifies(examples), len(examples)
        size = self._block_size(examples, dense, outputs, factor) if count > 1 else 1
        if count <= size and count * len(self._basis.sides[0].matrix) < _CACHED_CELLS:
            return work(examples, dense, slice(0, count))

        def job(start: int) -> Array:
            return work(examples[start : start + size], dense, slice(start, min(start + size, count)))

        results = []
        with serial_blas():
            for result in ordered_map(job, range(0, count, size)):
                results.append(result)
                progress("evaluating", min(count, len(results) * size), count)
        return np.concatenate(results)

    def _block_size(self, examples: Matrix, dense: bool, outputs: int, factor: int) -> int:
        """Enough rows for an efficient product, and few enough for the cache or at least for memory."""
        first: Side = self._basis.sides[0]
        vectors, columns = len(first.matrix), len(first.columns)
        per_row = len(examples.data) // len(examples) if isinstance(examples, Sparse) else examples.shape[1]
        widest = max(1, vectors, 2 * outputs, columns * dense, per_row)
        by_feature = any(isinstance(part, Anova) for part in self._kernel.walk())
        wanted = max(_CACHED_CELLS * (1 if by_feature else 4) // widest, 1 if by_feature else min(256, 8 * columns))
        size = max(1, factor * min(wanted, _MOST_CELLS * (1 if widest < _MOST_CELLS // 16 else 4) // widest))
        if len(examples) * widest <= 4 * _CACHED_CELLS:
            return size
        # Blocks of equal size, as many for each thread.
        return -(-len(examples) // (thread_count() * -(-len(examples) // (thread_count() * size))))
