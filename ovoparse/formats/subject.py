"""What a grammar describes, by the names of its rules."""

from enum import StrEnum, auto
from functools import lru_cache

from ovoparse.ast.vocabulary import Role, RowKind
from ovoparse.formats import rules
from ovoparse.syntax.grammar.ebnf import Ebnf, Ref

_PARTS_OF_MODELS = frozenset({RowKind.SUPPORT_VECTOR, RowKind.WEIGHT_VECTOR, Role.WEIGHT, Role.INTERCEPT})


class Subject(StrEnum):
    MODEL = auto()
    DATA = auto()
    RANGES = auto()


def subject_of(ebnf: Ebnf) -> Subject:
    if RowKind.FEATURE_RANGE in ebnf.names:
        return Subject.RANGES
    if RowKind.EXAMPLE in ebnf.names and ebnf.names.isdisjoint(_PARTS_OF_MODELS):
        return Subject.DATA
    return Subject.MODEL


@lru_cache(32)
def kernel_parameters(ebnf: Ebnf, kernel_rule: str) -> frozenset[str]:
    """The parameters that a file can give one kernel: those inside its rule, and those inside no kernel's."""
    other_kernels = ebnf.keys_of(name for name in rules.KERNELS if name != kernel_rule)
    reached = ebnf.names_under(Ref(ebnf.start), skipped=other_kernels)
    return frozenset(reached.intersection(rules.KERNEL_PARAMETERS))
