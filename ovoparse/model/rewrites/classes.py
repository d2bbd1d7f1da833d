"""Rewrites of the classes: their order, which of two is positive, and which gets a value of exactly 0."""

import sys
from dataclasses import replace

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.model.decision import Platt
from ovoparse.model.matrix import Floats, Integers, stack, to_sparse
from ovoparse.model.model import Model
from ovoparse.model.pairs import class_pairs, class_slices, coefficient_row, pair_between
from ovoparse.model.rewrites.vectors import coefficients_of, with_only_vectors

# ---- Two classes


def with_positive(model: Model, positive: int) -> Model:
    """Two classes in the order that makes `classes[positive]` the positive one. The values stay as they are."""
    if model.nb_classes != 2 or model.positive == positive:
        return model
    return replace(model, classes=model.classes[::-1], positive=positive, class_sizes=())


def negated(model: Model) -> Model:
    """Two classes with the other one positive. A value of exactly 0 stays with its class."""
    return replace(
        model,
        coefficients=-coefficients_of(model),
        # A plain minus would make −0.0 of 0.0, which a writer would print with its sign.
        intercepts=0.0 - model.intercepts,
        positive=model.negative,
        zero_is_positive=not model.zero_is_positive,
    )


def grouped_by_class(model: Model) -> Model:
    """The vectors of two classes, sorted by the signs of their coefficients unless they are in groups already."""
    if model.task != Task.CLASSIFICATION or model.class_sizes:
        return model
    coefficients = coefficients_of(model)[0]
    groups = [np.flatnonzero(coefficients > 0), np.flatnonzero(coefficients < 0)]
    if model.positive == 1:
        groups.reverse()
    grouped = with_only_vectors(model, np.concatenate(groups))
    return replace(grouped, class_sizes=tuple(map(len, groups)))


# ---- A value of exactly 0


def with_zero_rule(model: Model, *, zero_is_positive: bool) -> Model:
    """Two classes for a format that has this rule for a value of exactly 0, which is to keep its class."""
    if model.nb_classes != 2 or model.zero_is_positive == zero_is_positive:
        return model
    return replace(off_zero(model, upwards=model.zero_is_positive), zero_is_positive=zero_is_positive)


def nudged_up(intercepts: Floats) -> Floats:
    """The next float up as an intercept takes a value of exactly 0 above 0, and no other value across it."""
    return np.nextafter(intercepts, np.inf)


def off_zero(model: Model, *, upwards: bool) -> Model:
    """As `nudged_up`, in either direction, for a model that is to be written to a file."""
    direction = 1.0 if upwards else -1.0
    intercepts = np.nextafter(model.intercepts, direction * np.inf)
    # C's readers may refuse subnormal numbers, so the step goes over them: from 0 to the least normal one, and back.
    is_subnormal = abs(intercepts) < sys.float_info.min
    beyond = np.where(model.intercepts == 0, direction * sys.float_info.min, 0.0)
    return replace(model, intercepts=np.where(is_subnormal, beyond, intercepts))


# ---- Any number of classes


def without_empty_classes(model: Model) -> Model:
    """A class without vectors gets one whose coefficients are 0."""
    sizes = np.array(model.class_sizes)
    if sizes.all():
        return model
    empty_row = to_sparse(np.zeros((1, 0)))
    padded = replace(
        model,
        vectors=stack([model.vectors, empty_row], model.nb_ins),
        coefficients=np.pad(coefficients_of(model), ((0, 0), (0, 1))),
    )
    places_of_empty_classes = np.cumsum(sizes)[sizes == 0]
    order = np.insert(np.arange(model.nb_svs), places_of_empty_classes, model.nb_svs)
    return replace(with_only_vectors(padded, order), class_sizes=tuple(np.maximum(sizes, 1).tolist()))


def with_class_order(model: Model, order: Integers) -> Model:
    """Three classes or more, of which class i is the given model's class `order[i]`."""
    if (order == np.arange(len(order))).all():
        return model
    renamed = replace(model, classes=tuple(model.classes[old] for old in order))
    if model.coefficients is None:
        return _with_scores_in_order(renamed, order)
    return _with_pairs_in_order(renamed, order)


def _with_scores_in_order(model: Model, order: Integers) -> Model:
    """Of equal scores the first wins. Each class loses a float's last digit for each class that was before it."""
    intercepts = model.intercepts[order]
    handicap = order * np.spacing(abs(intercepts))
    return replace(model, vectors=model.vectors[order], intercepts=intercepts - handicap)


def _with_pairs_in_order(model: Model, order: Integers) -> Model:
    """Every pair votes as before. A pair whose classes change places has its value negated."""
    count = len(order)
    old_groups = class_slices(model.class_sizes)
    groups = [np.arange(old_groups[own].start, old_groups[own].stop) for own in order]
    coefficients = [_coefficients_of_class(model, order, place, vectors) for place, vectors in enumerate(groups)]

    low, high = class_pairs(count)
    old_pairs = pair_between(order[low], order[high], count)
    is_turned = order[low] > order[high]
    intercepts = model.intercepts[old_pairs]
    probability = model.probability
    if isinstance(probability, Platt):
        # 1 − 1/(1 + exp(a·v + b)) is 1/(1 + exp(a·(−v) − b)).
        probability = Platt(probability.a[old_pairs], np.where(is_turned, -1, 1) * probability.b[old_pairs])
    return replace(
        model,
        vectors=model.vectors[np.concatenate(groups)],
        coefficients=np.hstack(coefficients),
        # A value of exactly 0 voted for the pair's second class, which is the first in a turned pair.
        intercepts=np.where(is_turned, nudged_up(-intercepts), intercepts),
        class_sizes=tuple(map(len, groups)),
        probability=probability,
        targets=None,
    )


def _coefficients_of_class(model: Model, order: Integers, place: int, vectors: Integers) -> Floats:
    """Those of the class that comes to stand at `place`, against the other classes in their new order."""
    own = order[place]
    opponents = np.delete(order, place)
    was_before = opponents < own
    is_before = np.arange(len(opponents)) < place
    signs = np.where(was_before == is_before, 1, -1)
    rows = coefficient_row(own, opponents)
    return np.asarray(coefficients_of(model)[np.ix_(rows, vectors)] * signs[:, None])
