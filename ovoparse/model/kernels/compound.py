"""Kernels that are made of other kernels. Their class-level traits are their own: `walk` gives those of the parts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import ClassVar

import numpy as np

from ovoparse.model.kernels.base import Kernel, Tool, Wrapping
from ovoparse.model.kernels.parameters import constant_parameter, factor_parameter
from ovoparse.model.matrix import Floats, Integers
from ovoparse.model.operands import Operands


@dataclass(frozen=True)
class _Wrapper(Kernel):
    inner: Kernel

    tools = frozenset({Tool.MYSVM})
    wrapping = Wrapping.ONE
    depends_on_width = False

    @property
    def children(self) -> tuple[Kernel, ...]:
        return (self.inner,)


@dataclass(frozen=True)
class Affine(_Wrapper):
    gamma: float = factor_parameter()
    coef0: float = constant_parameter()

    kind = "affine"

    def __call__(self, operands: Operands) -> Floats:
        return self.gamma * self.inner(operands) + self.coef0

    @property
    def formula(self) -> str:
        return f"{self.gamma:g}·[{self.inner.formula}] + {self.coef0:g}"


class Normalized(_Wrapper):
    kind = "normalized"

    def __call__(self, operands: Operands) -> Floats:
        values = self.inner(operands)
        if operands.is_against_itself:
            # Asking the inner kernel twice more would triple the work at each level of nesting.
            of_examples = of_vectors = values.diagonal()
        else:
            of_examples = self._diagonal(operands.examples_against_themselves())
            of_vectors = self._diagonal(operands.vectors_against_themselves())
        product = of_examples[:, None] * of_vectors
        return np.where(product > 0, values / np.sqrt(product), 0)

    def _diagonal(self, blocks: Iterable[Operands]) -> Floats:
        """K(x, x) for each row x."""
        diagonals = [self.inner(block).diagonal() for block in blocks]
        return np.concatenate([np.empty(0), *diagonals])

    @property
    def formula(self) -> str:
        return f"K(x,s) / √(K(x,x)·K(s,s)), K = {self.inner.formula}"


@dataclass(frozen=True)
class Sum(Kernel):
    """Each part sees the features from its first to its last, counted from 1."""

    parts: tuple[tuple[int, int, Kernel], ...]

    kind = "sum"
    tools = frozenset({Tool.MYSVM})
    wrapping = Wrapping.RANGES
    depends_on_width = False
    sign: ClassVar[str] = "+"
    combine: ClassVar[np.ufunc] = np.add

    def __call__(self, operands: Operands) -> Floats:
        values = (kernel(operands.between(first - 1, last)) for first, last, kernel in self.parts)
        return reduce(self.combine, values)

    @property
    def formula(self) -> str:
        terms = [f"[{kernel.formula} on {first}..{last}]" for first, last, kernel in self.parts]
        return f" {self.sign} ".join(terms)

    @property
    def children(self) -> tuple[Kernel, ...]:
        return tuple(kernel for _, _, kernel in self.parts)

    @property
    def is_bilinear(self) -> bool:
        return all(child.is_bilinear for child in self.children)

    def column_factors(self, columns: Integers) -> Floats:
        factors = np.zeros(len(columns))
        for first, last, kernel in self.parts:
            start = first - 1
            inside = (columns >= start) & (columns < last)
            factors[inside] += kernel.column_factors(columns[inside] - start)
        return factors


class Product(Sum):
    kind = "product"
    sign = "·"
    combine = np.multiply

    @property
    def is_bilinear(self) -> bool:
        return False
