"""The kernel algebra. Each kernel turns operands into a block of its values, and can state its formula."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, ClassVar

import numpy as np

from ovoparse.model.operands import Array, Operands

KernelFunction = Callable[[Array, Array, Mapping[str, Any]], Any]
"""A user's kernel: (examples n×d, vectors m×d, parameters) gives the n×m values."""


class Kernel(ABC):
    kind: ClassVar[str]
    sees_unused: ClassVar[bool] = True
    """Whether features that no support vector has change its value."""

    @abstractmethod
    def __call__(self, operands: Operands) -> Array: ...

    @property
    @abstractmethod
    def formula(self) -> str: ...

    @property
    def children(self) -> tuple["Kernel", ...]:
        return ()

    def walk(self) -> Iterator["Kernel"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True)
class Linear(Kernel):
    kind = "linear"
    sees_unused = False

    def __call__(self, operands: Operands) -> Array:
        return operands.dot()

    @property
    def formula(self) -> str:
        return "x·s"


@dataclass(frozen=True)
class Rbf(Kernel):
    gamma: float
    kind = "rbf"

    def __call__(self, operands: Operands) -> Array:
        values = operands.exponent(self.gamma)
        return np.exp(values, out=values)

    @property
    def formula(self) -> str:
        return f"exp(−{self.gamma:g}·‖x−s‖²)"


@dataclass(frozen=True)
class Polynomial(Kernel):
    degree: int
    gamma: float = 1.0
    coef0: float = 0.0
    kind = "polynomial"
    sees_unused = False

    def __call__(self, operands: Operands) -> Array:
        values = operands.dot(self.gamma)
        if self.coef0:
            values += self.coef0
        return power(values, self.degree)

    @property
    def formula(self) -> str:
        return f"({self.gamma:g}·x·s + {self.coef0:g})^{self.degree}"


@dataclass(frozen=True)
class Sigmoid(Kernel):
    gamma: float = 1.0
    coef0: float = 0.0
    kind = "sigmoid"
    sees_unused = False

    def __call__(self, operands: Operands) -> Array:
        values = operands.dot(self.gamma)
        values += self.coef0
        return np.tanh(values, out=values)

    @property
    def formula(self) -> str:
        return f"tanh({self.gamma:g}·x·s + {self.coef0:g})"


class Precomputed(Linear):
    """Vector s is the unit vector of its training row's column, so the product looks the value up."""

    kind = "precomputed"

    @property
    def formula(self) -> str:
        return "x[training row of s]"


@dataclass(frozen=True)
class Anova(Kernel):
    gamma: float
    degree: int
    kind = "anova"

    def __call__(self, operands: Operands) -> Array:
        return power(operands.sum_of(lambda d: np.exp(-self.gamma * d * d)), self.degree)

    @property
    def formula(self) -> str:
        return f"(Σ exp(−{self.gamma:g}·(x_j−s_j)²))^{self.degree}"


@dataclass(frozen=True)
class Exponential(Kernel):
    decay: float
    kind = "exponential"
    sees_unused = False

    def __call__(self, operands: Operands) -> Array:
        return operands.weighted(lambda columns: self.decay ** columns.astype(np.float64))

    @property
    def formula(self) -> str:
        return f"Σ {self.decay:g}^(j−1)·x_j·s_j"


@dataclass(frozen=True)
class Fourier(Kernel):
    order: int
    kind = "fourier"

    def __call__(self, operands: Operands) -> Array:
        def term(d: Array) -> Array:
            # At 0 mySVM takes the order itself, not the limit 2·order + 1, and its models were trained so.
            at_zero = np.full(d.shape, float(self.order))
            np.divide(np.sin((self.order + 0.5) * d), np.sin(d / 2), out=at_zero, where=d != 0)
            return at_zero

        return operands.product_of(term)

    @property
    def formula(self) -> str:
        return f"Π sin({self.order + 0.5:g}·(x_j−s_j)) / sin((x_j−s_j)/2)"


@dataclass(frozen=True)
class RegularizedFourier(Kernel):
    q: float
    kind = "reg_fourier"

    def __call__(self, operands: Operands) -> Array:
        q = self.q
        return operands.product_of(lambda d: (1 - q * q) / (2 * (1 - 2 * q * np.cos(np.pi * d) + q * q)))

    @property
    def formula(self) -> str:
        return f"Π (1−q²) / (2·(1 − 2q·cos(π(x_j−s_j)) + q²)), q = {self.q:g}"


@dataclass(frozen=True)
class Zero(Kernel):
    kind = "zero"
    sees_unused = False

    def __call__(self, operands: Operands) -> Array:
        return np.zeros(operands.shape)

    @property
    def formula(self) -> str:
        return "0"


@dataclass(frozen=True)
class Affine(Kernel):
    inner: Kernel
    gamma: float = 1.0
    coef0: float = 0.0
    kind = "affine"

    def __call__(self, operands: Operands) -> Array:
        return self.gamma * self.inner(operands) + self.coef0

    @property
    def formula(self) -> str:
        return f"{self.gamma:g}·[{self.inner.formula}] + {self.coef0:g}"

    @property
    def children(self) -> tuple[Kernel, ...]:
        return (self.inner,)


@dataclass(frozen=True)
class Normalized(Kernel):
    inner: Kernel
    kind = "normalized"

    def __call__(self, operands: Operands) -> Array:
        own, theirs = (
            np.concatenate([np.empty(0), *(self.inner(part).diagonal() for part in operands.selves(side))])
            for side in (0, 1)
        )
        product = own[:, None] * theirs
        return np.where(product > 0, self.inner(operands) / np.sqrt(product), 0)

    @property
    def formula(self) -> str:
        return f"K(x,s) / √(K(x,x)·K(s,s)), K = {self.inner.formula}"

    @property
    def children(self) -> tuple[Kernel, ...]:
        return (self.inner,)


@dataclass(frozen=True)
class Sum(Kernel):
    """Each part sees the features from its first to its last, counted from 1."""

    parts: tuple[tuple[int, int, Kernel], ...]
    kind = "sum"
    sign: ClassVar[str] = "+"
    combine: ClassVar[np.ufunc] = np.add

    def __call__(self, operands: Operands) -> Array:
        return reduce(self.combine, (kernel(operands.between(first - 1, last)) for first, last, kernel in self.parts))

    @property
    def formula(self) -> str:
        return f" {self.sign} ".join(f"[{kernel.formula} on {first}..{last}]" for first, last, kernel in self.parts)

    @property
    def children(self) -> tuple[Kernel, ...]:
        return tuple(kernel for _, _, kernel in self.parts)


class Product(Sum):
    kind = "product"
    sign = "·"
    combine = np.multiply


@dataclass(frozen=True)
class UserKernel(Kernel):
    """Code that was compiled into the training program. `name` is the file's word for it."""

    name: str
    parameters: Mapping[str, Any] = field(hash=False)
    function: KernelFunction | None = field(default=None, compare=False)
    kind = "user"

    def __call__(self, operands: Operands) -> Array:
        if self.function is None:
            raise ValueError(
                "this model's kernel is code that was compiled into its training program; "
                "pass it as user_kernel=, or --user-kernel module:function"
            )
        examples, vectors = operands.dense()
        try:
            values = np.array(self.function(examples, vectors, dict(self.parameters)), np.float64)
        except Exception as error:
            raise ValueError(f"the user kernel failed: {error!r}") from error
        if values.shape != operands.shape:
            raise ValueError(f"the user kernel gave shape {values.shape}, not examples × vectors = {operands.shape}")
        return values

    @property
    def formula(self) -> str:
        return "the user's function"


WHOLE_PARAMETERS = ("degree", "order")


def unmet_range(kind: str, name: str, value: float) -> str | None:
    """In words, the range of a kernel's parameter, if the value lies outside it."""
    if name == "gamma" and kind in ("rbf", "anova") and value <= 0:
        return "above 0"
    if name == "q" and not 0 < value < 1:
        return "between 0 and 1"
    if name in WHOLE_PARAMETERS and not 0 <= value < 2**31:
        return "from 0 to 2^31−1"
    return None


def power(values: Array, degree: int) -> Array:
    """By squaring, which is many times quicker than `pow`. `values` is used up."""
    if degree <= 0:
        return np.ones_like(values)
    result, spare = values, None if degree & (degree - 1) else values
    for bit in f"{degree:b}"[1:]:
        result = spare = np.multiply(result, result, out=spare)
        if bit == "1":
            result *= values
    return result
