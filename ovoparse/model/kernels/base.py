"""What a kernel declares about itself, and the register of all kernels."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from enum import StrEnum, auto
from functools import cache
from typing import ClassVar, Self

import numpy as np

from ovoparse.model.kernels.parameters import SIGMA, Parameter, Width
from ovoparse.model.matrix import Floats, Integers
from ovoparse.model.operands import Operands


class Tool(StrEnum):
    """A program, or the format of several, that a model can be written for."""

    OVO = auto()
    LIBSVM = auto()
    LIBLINEAR = auto()
    SVMLIGHT = auto()
    MYSVM = auto()
    SKLEARN = auto()


class Argument(StrEnum):
    """The one quantity of x and s that a kernel is a function of."""

    PRODUCT = auto()
    """x·s, which it takes from `Operands.dot`."""
    DISTANCE = auto()
    """gamma·‖x−s‖², which it takes from `Operands.exponent`."""
    OTHER = auto()


class Wrapping(StrEnum):
    """How a kernel is made of others."""

    NONE = auto()
    ONE = auto()
    """Its first field, `inner`, is a kernel."""
    RANGES = auto()
    """Its field `parts` has a kernel for each range of features."""


@dataclass(frozen=True)
class Kernel(ABC):
    """K(x, s), for an example x and a support vector s. A subclass that sets `kind` is registered under it."""

    # ---- Its names

    kind: ClassVar[str]
    rule: ClassVar[str | None] = None
    """The name of its rule in a grammar. Without one, only a transformer's own methods can make it."""
    tools: ClassVar[frozenset[Tool]] = frozenset()
    """Those that have it. Writing it for any other is refused, unless an exact rewrite gives one that they have."""
    type_number: ClassVar[int | None] = None
    """Its number after `-t` in LIBSVM and SVMlight."""
    sklearn_name: ClassVar[str | None] = None
    width: ClassVar[Width | None] = None
    """With this, a file may state sigma in place of gamma."""

    # ---- Its traits. Each default is safe: it forgoes a short cut, a rewrite or an audit.

    argument: ClassVar[Argument] = Argument.OTHER
    wrapping: ClassVar[Wrapping] = Wrapping.NONE
    sees_unused: ClassVar[bool] = True
    """Whether features that no support vector has change its value."""
    depends_on_width: ClassVar[bool] = True
    """Whether a last feature that is 0 on both sides may change its value."""
    allows_renumbering: ClassVar[bool] = False
    """Whether a new first feature that is 0 on both sides leaves its value as it is."""
    is_mercer: ClassVar[bool] = False
    """Whether it is positive semi-definite with its usual parameters, so that trainers converge on it."""
    is_radial: ClassVar[bool] = False
    """Whether K(x, x) is 1, and K falls to 0 with the distance."""
    is_lookup: ClassVar[bool] = False
    """Whether the examples are rows of a kernel matrix, so that columns are training rows and not features."""
    is_exact_on_integers: ClassVar[bool] = False
    """Whether it only adds and multiplies, so that whole features can put an example exactly on the boundary."""
    goes_by_feature: ClassVar[bool] = False
    """Whether it passes over its block of values once for each feature, so that the block should fit the cache."""

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            REGISTER.add(cls)

    @abstractmethod
    def __call__(self, operands: Operands) -> Floats:
        """Its values, examples × vectors, in an array that the caller may overwrite."""

    @property
    @abstractmethod
    def formula(self) -> str: ...

    def of_argument(self, values: Floats) -> Floats:
        """Its values from those of its `argument`, x·s or −‖x−s‖², which costs no matrix product."""
        if self.argument == Argument.OTHER:
            raise TypeError(f"the {self.kind} kernel is a function of neither the product nor the distance")
        with np.errstate(all="ignore"):
            return self(_KnownArgument(values))

    # ---- Its parameters

    @classmethod
    def declared_parameters(cls) -> Mapping[str, Parameter]:
        """The fields that were made with `parameter`, by name and in order."""
        return _declared_parameters(cls)

    @classmethod
    def rule_parameters(cls) -> Mapping[str, Parameter]:
        """The parameters that have a rule in the vocabulary for this kernel's sake."""
        if cls.width:
            return {**cls.declared_parameters(), "sigma": SIGMA}
        return cls.declared_parameters()

    @property
    def parameter_values(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in self.declared_parameters()}

    @property
    def has_tunable_gamma(self) -> bool:
        """Whether it has a gamma that shapes it. That of a wrapper is only a factor on the coefficients."""
        return "gamma" in self.declared_parameters() and self.wrapping == Wrapping.NONE

    def with_parameters(self, **values: float) -> Self:
        return replace(self, **values)

    @property
    def growth_degree(self) -> int:
        """The power that it raises something to, by which a relative error in that grows."""
        return int(self.parameter_values.get("degree", 1))

    # ---- Traits that depend on its parameters or its parts

    @property
    def is_indefinite(self) -> bool:
        """Whether it is known not to be positive semi-definite."""
        return False

    @property
    def is_bilinear(self) -> bool:
        """Whether it is a weighted dot product, Σ factor_j·x_j·s_j, so that a model with it has hyperplanes."""
        return False

    def column_factors(self, columns: Integers) -> Floats:
        """The factor_j of a bilinear kernel, for each of the columns j."""
        raise NotImplementedError(f"the {self.kind} kernel is not bilinear")

    @property
    def can_evaluate(self) -> bool:
        """False if it, or a part of it, is a user's code that has not been given."""
        return all(child.can_evaluate for child in self.children)

    @property
    def children(self) -> tuple["Kernel", ...]:
        return ()

    def walk(self) -> Iterator["Kernel"]:
        """The kernel and all that it is made of, outermost first."""
        yield self
        for child in self.children:
            yield from child.walk()


class _KnownArgument(Operands):
    """Operands for a kernel that asks for one quantity alone, which is at hand."""

    def __init__(self, values: Floats) -> None:
        super().__init__(slabs=(), dimension=0)
        self._values = values

    def dot(self, factor: float = 1.0) -> Floats:
        return factor * self._values

    def exponent(self, gamma: float) -> Floats:
        return gamma * self._values


@cache
def _declared_parameters(kernel: type[Kernel]) -> Mapping[str, Parameter]:
    return {field.name: field.metadata[Parameter] for field in fields(kernel) if Parameter in field.metadata}


class Register:
    """The kernel classes, in the order of their definitions."""

    def __init__(self) -> None:
        self.by_kind: dict[str, type[Kernel]] = {}
        self._rules_are_fixed = False

    def add(self, kernel: type[Kernel]) -> None:
        if kernel.kind in self.by_kind:
            raise TypeError(f"there is a kernel of the kind {kernel.kind!r} already")
        # Its rule would be taken for mere structure, and a file with it could be read as having another kernel.
        if "rule" in vars(kernel) and self._rules_are_fixed:
            raise TypeError(f"the rule {kernel.rule!r} comes too late: define its kernel in ovoparse.model.kernels")
        self.by_kind[kernel.kind] = kernel

    def fix_rules(self) -> Mapping[str, type[Kernel]]:
        """The kernels that grammars can name, by rule. The vocabulary is made of these, so none may follow."""
        self._rules_are_fixed = True
        return {kernel.rule: kernel for kernel in self.by_kind.values() if kernel.rule and "rule" in vars(kernel)}


REGISTER = Register()


def kinds_known_to(tool: Tool) -> tuple[str, ...]:
    """The kinds of kernel that a tool has, in the order of its own numbers if it has such."""
    known = [kernel for kernel in REGISTER.by_kind.values() if tool in kernel.tools]
    if tool in (Tool.LIBSVM, Tool.SVMLIGHT):
        known.sort(key=lambda kernel: kernel.type_number or 0)
    return tuple(kernel.kind for kernel in known)


def power(values: Floats, degree: int) -> Floats:
    """Exponentiation by squaring, which is many times quicker than `pow`. `values` may be overwritten."""
    if degree <= 0:
        return np.ones_like(values)
    later_bits = f"{degree:b}"[1:]
    # For a power of two the base is never needed again, so it can be squared where it is.
    scratch = None if "1" in later_bits else values
    result = values
    for bit in later_bits:
        result = scratch = np.multiply(result, result, out=scratch)
        if bit == "1":
            result *= values
    return result
