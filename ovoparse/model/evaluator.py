"""The one evaluator: blocked matrix products on a pool of threads."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ovoparse.model.basis import Basis
from ovoparse.model.decision import Expansion, Votes
from ovoparse.model.kernels import Anova, Kernel, Linear, Polynomial, Rbf, UserKernel
from ovoparse.model.matrix import Floats, Integers, Matrix, Sparse, all_finite
from ovoparse.model.operands import Array, Operands, Side
from ovoparse.model.scaling import Standardizing
from ovoparse.system.progress import progress
from ovoparse.system.threads import ordered_map, serial_blas, thread_count

_CACHED_CELLS, _MOST_CELLS = 1 << 16, 1 << 21
_MOST_WEIGHTS = 1 << 25
_SCREEN_FROM = 1 << 19
"""Kernel values in one call from which a first pass in float32 pays."""
_ROUNDING = 2.0**-24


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
        gamma = max((part.gamma for part in kernel.walk() if isinstance(part, Rbf)), default=0)
        self._basis = Basis(vectors, scaling, gamma, as_is)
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
        return self._blocks(examples, lambda block, dense, rows: finish(self._values(block, dense), rows))

    def winners(self, examples: Matrix, votes: Votes) -> Integers:
        """The class with the most votes, the lowest on a tie."""
        basis, kernel = self._basis, self._kernel
        screens = (
            isinstance(kernel, Rbf | Polynomial)
            and len(examples) >= 64
            and len(examples) * len(basis.sides[0].matrix) >= _SCREEN_FROM
            and len(basis.sides) == 1
        )

        def work(block: Matrix, dense: bool, _rows: slice) -> Array:
            nonlocal screens
            if not screens or not dense:
                return votes.winners(self._values(block, dense))
            winner, sure = votes.settled(*self._screen(block))
            if len(unsure := np.flatnonzero(~sure)):
                screens &= len(unsure) < 0.4 * len(block)
                winner[unsure] = votes.winners(self._values(block[unsure], dense))
            return winner

        if screens:
            _ = self._coarse
        return self._blocks(examples, work)

    def _operands(self, basis: Basis, block: Matrix, dense: bool, dtype: Any = np.float64) -> Operands:
        operands = basis.against(block, self._kernel.sees_unused, dense, dtype)
        if isinstance(self._kernel, UserKernel) and block.shape[1] > operands.dimension:
            return replace(operands, dimension=block.shape[1])
        return operands

    def _values(self, block: Matrix, dense: bool) -> Floats:
        with np.errstate(all="ignore"):
            values = self._kernel(self._operands(self._basis, block, dense))
            values = (self._expansion(values) if self._expansion else values) + self._intercepts
        if not all_finite(values):
            raise OverflowError("the model's value overflows on this data; is the data scaled as in training?")
        return values

    @cached_property
    def _coarse(self) -> tuple[Basis, Expansion, Expansion, Array]:
        expansion = self._expansion or Expansion(np.eye(len(self._intercepts)), ())
        with np.errstate(all="ignore"):
            signed = expansion.with_coefficients(expansion.coefficients.astype(np.float32))
            sizes = expansion.with_coefficients(abs(signed.coefficients))
            return self._basis.in_float32(), signed, sizes, sizes(np.ones((1, signed.coefficients.shape[1])))

    def _screen(self, block: Matrix) -> tuple[Array, Array]:
        """Decision values in float32, and a worst-case bound on the error of each."""
        (basis, signed, sizes, total), kernel = self._coarse, self._kernel
        with np.errstate(all="ignore"):
            operands = self._operands(basis, block, True, np.float32)
            values = kernel(operands)
            decisions = signed(values) + self._intercepts
            own, theirs = (np.sqrt(norms, dtype=np.float64) for norms in operands.norms)
            unit = (sum(len(x.columns) for x, _ in operands.slabs) + 10) * _ROUNDING
            if isinstance(kernel, Polynomial):
                weighted = sizes(np.abs(values, out=values)).astype(np.float64)
                drift = unit * (abs(kernel.gamma) * own * theirs.max() + abs(kernel.coef0))[:, None]
                # Hölder's inequality bounds the sum of |coefficient|·|base|^(degree − 1).
                typical = (weighted / np.maximum(total, 1e-300)) ** (1 / max(kernel.degree, 1))
                slack = total * ((typical + drift) ** kernel.degree - typical**kernel.degree)
                slack += weighted * kernel.degree * _ROUNDING
            elif isinstance(kernel, Rbf):
                weighted = sizes(values).astype(np.float64)
                slack = weighted * np.expm1(unit * kernel.gamma * (own + theirs.max()) ** 2)[:, None]
            slack += weighted * ((signed.longest_sum + 16) * _ROUNDING) + total * 1e-25 + 1e-30
        return decisions, np.where(np.isfinite(decisions), 1.01 * slack, np.inf)

    def _blocks(self, examples: Matrix, work: Callable[[Matrix, bool, slice], Array]) -> Array:
        dense, count = self._basis.densifies(examples), len(examples)
        size = self._block_size(examples, dense) if count > 1 else 1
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

    def _block_size(self, examples: Matrix, dense: bool) -> int:
        """Enough rows for an efficient product, and few enough for the cache or at least for memory."""
        first: Side = self._basis.sides[0]
        vectors, columns = len(first.matrix), len(first.columns)
        per_row = len(examples.data) // len(examples) if isinstance(examples, Sparse) else examples.shape[1]
        widest = max(1, vectors, 2 * self._outputs, columns * dense, per_row)
        by_feature = any(isinstance(part, Anova) for part in self._kernel.walk())
        wanted = max(_CACHED_CELLS * (1 if by_feature else 4) // widest, 1 if by_feature else min(256, 8 * columns))
        if len(examples) * widest > 4 * _CACHED_CELLS:
            wanted = min(wanted, -(-len(examples) // thread_count()))
        return max(1, min(wanted, _MOST_CELLS // widest if widest < _MOST_CELLS // 16 else 4 * _MOST_CELLS // widest))
