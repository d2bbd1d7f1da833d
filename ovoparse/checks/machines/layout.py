"""Rearranges the terms of sound machines as a model holds them: vectors by class, each with k−1 coefficients.

No number changes, except in its sign. The way back to each one's place in the file is kept.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ovoparse.ast import Convention
from ovoparse.ast.arrays import Floats, Indices, indices
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.machines.pairs import Pair
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model.pairs import coefficient_row, pair_between

_UNKNOWN = -1


class Function(NamedTuple):
    """A sound machine's numbers, as the file has them."""

    intercept: float
    coefficients: Floats
    places: Indices
    """Of each coefficient's vector in the pool."""


@light_dataclass
class Terms:
    """An entry for each term of each machine, in the file's order."""

    machine: Indices
    row: Indices
    """With `vector`, the term's cell in the model's coefficients."""
    vector: Indices


@light_dataclass
class Layout:
    """The numbers of a model, and where among its machines each came from."""

    sources: Indices
    """For each of the model's vectors, its place in the pool. One that serves two classes is there for each."""
    class_sizes: tuple[int, ...]
    coefficients: Floats
    intercepts: Floats
    positive: int
    """Of two classes, the one that a value above 0 favours."""
    terms: Terms
    sides: Indices
    """For each machine, the class that its value above 0 favours, and the other."""
    machines: Indices
    """For each of the model's pairs, its machine."""
    signs: Floats
    """For each machine, −1 if the model has its numbers negated, and otherwise 1."""

    def term_at(self, row: int, vector: int) -> tuple[int, int] | None:
        """The machine that a coefficient came from, and its position there. None for a 0 that the file leaves out."""
        found = np.flatnonzero((self.terms.row == row) & (self.terms.vector == vector))
        if not len(found):
            return None
        machine = int(self.terms.machine[found[0]])
        return machine, int(found[0]) - self.first_term(machine)

    def first_term(self, machine: int) -> int:
        return int(np.searchsorted(self.terms.machine, machine))


def lay_out(shape: Shape, functions: Sequence[Function], pairs: Sequence[Pair], pool_size: int) -> Layout:
    nb_classes = shape.nb_classes or 2
    sides = indices(pairs).reshape(-1, 2)
    if shape.is_classifier and Convention.POSITIVE_FAVOURS_SECOND in shape.node.conventions:
        sides = sides[:, ::-1]
    favoured, other = sides.T
    # Among three classes or more, a model's value favours the lower of a pair. Of two, it may favour either.
    signs = np.where((favoured > other) & (nb_classes > 2), -1.0, 1.0)

    machine = np.repeat(np.arange(len(functions)), [len(function.places) for function in functions])
    places = np.concatenate([indices(), *(function.places for function in functions)])
    written = np.concatenate([np.empty(0), *(function.coefficients for function in functions)])
    own = np.zeros(len(places), np.int64)
    if shape.is_classifier:
        own = _classes_of_terms(places, written, machine, sides)
    opponent = sides.sum(axis=1)[machine] - own

    classes, sources, vector = _group_by_class(own, places, pool_size)
    terms = Terms(machine=machine, row=coefficient_row(own, opponent), vector=vector)
    coefficients = np.zeros((nb_classes - 1, len(sources)))
    coefficients[terms.row, terms.vector] = signs[machine] * written

    intercepts = signs * [function.intercept for function in functions]
    if Convention.INTERCEPT_SUBTRACTED in shape.node.conventions:
        intercepts = -intercepts
    machines = np.argsort(pair_between(favoured, other, nb_classes))
    return Layout(
        sources=sources,
        class_sizes=tuple(np.bincount(classes, minlength=nb_classes).tolist()) if shape.is_classifier else (),
        coefficients=coefficients,
        intercepts=intercepts[machines],
        positive=int(favoured[0]) if nb_classes == 2 else 0,
        terms=terms,
        sides=sides,
        machines=machines,
        signs=signs,
    )


def _classes_of_terms(places: Indices, written: Floats, machine: Indices, sides: Indices) -> Indices:
    """The class that each term's vector is filed under. Either class of its pair would give the same predictions.

    Training gives a coefficient the sign that favours its vector's class. Yet where a vector is in several pairs, the
    class that they all share is the better evidence, and lets the audits see a sign that was edited.
    """
    favoured, other = sides[machine].T
    shared = _shared_classes(places, favoured, other)
    # nu-SVC may turn all the signs of a pair. The vectors whose class is known show that, and the others follow.
    agreement = np.sign(written) * (1.0 * (shared == favoured) - (shared == other))
    is_turned = np.bincount(machine, agreement, len(sides)) < 0
    by_sign = np.where((written < 0) != is_turned[machine], other, favoured)
    return np.where(shared == _UNKNOWN, by_sign, shared)


def _shared_classes(places: Indices, favoured: Indices, other: Indices) -> Indices:
    """For each term whose vector is in several pairs, the class that is in them all. For any other, `_UNKNOWN`."""
    _, first_terms, vectors, nb_uses = np.unique(places, return_index=True, return_inverse=True, return_counts=True)
    shared = np.full(len(nb_uses), _UNKNOWN)
    # Such a class is one of the two in the vector's first pair.
    for candidates in (favoured[first_terms], other[first_terms]):
        is_in_pair = (candidates[vectors] == favoured) | (candidates[vectors] == other)
        is_shared = (np.bincount(vectors, is_in_pair) == nb_uses) & (nb_uses > 1)
        shared[is_shared] = candidates[is_shared]
    return indices(shared[vectors])


def _group_by_class(own: Indices, places: Indices, pool_size: int) -> tuple[Indices, Indices, Indices]:
    """The class and the place in the pool of each of the model's vectors, and the vector of each term."""
    # A vector that no machine uses stays in the model, in the first class and with coefficients of 0.
    unused = np.flatnonzero(np.bincount(places, minlength=pool_size) == 0)
    keys, vectors = np.unique(np.concatenate([own * pool_size + places, unused]), return_inverse=True)
    classes, sources = np.divmod(keys, max(pool_size, 1))
    return classes, sources, vectors[: len(places)]
