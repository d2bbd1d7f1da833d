"""A model with its classes in another order, as scikit-learn's sorted `classes_` needs it."""

from dataclasses import replace

import numpy as np

from ovoparse.model import Model
from ovoparse.model.decision import Platt, pair_number
from ovoparse.model.matrix import Floats, Integers


def nudged_up(intercepts: Floats) -> Floats:
    """The next float up as an intercept takes a value of exactly 0 above 0, and no other value across it."""
    return np.nextafter(intercepts, np.inf)


def with_class_order(model: Model, order: Integers) -> Model:
    """Three classes or more, of which class i is the given model's class `order[i]`."""
    if (order == np.arange(len(order))).all():
        return model
    renamed = replace(model, classes=tuple(model.classes[old] for old in order))
    return _of_scores(renamed, order) if model.coefficients is None else _of_pairs(renamed, order)


def _of_scores(model: Model, order: Integers) -> Model:
    """Of equal scores the first wins. Each class loses a float's last digit for each class that was before it."""
    intercepts = model.intercepts[order]
    return replace(model, vectors=model.vectors[order], intercepts=intercepts - order * np.spacing(abs(intercepts)))


def _of_pairs(model: Model, order: Integers) -> Model:
    """Every pair votes as before. A pair whose classes change places has its value negated."""
    assert model.coefficients is not None
    count, edges = len(order), np.cumsum([0, *model.class_sizes])
    groups = [np.arange(edges[own], edges[own + 1]) for own in order]
    blocks = []
    for place, (own, vectors) in enumerate(zip(order, groups, strict=True)):
        # A class has a row of coefficients against each other class, in the order of those.
        others = np.delete(order, place)
        rows = others - (others > own)
        changes_places = (others < own) != (np.arange(count - 1) < place)
        blocks.append(model.coefficients[np.ix_(rows, vectors)] * np.where(changes_places, -1, 1)[:, None])

    first, second = (order[places] for places in np.triu_indices(count, 1))
    pairs = pair_number(np.minimum(first, second), np.maximum(first, second), count)
    is_turned, intercepts = first > second, model.intercepts[pairs]
    probability = model.probability
    if isinstance(probability, Platt):
        # 1 − 1/(1 + exp(a·v + b)) is 1/(1 + exp(a·(−v) − b)).
        probability = Platt(probability.a[pairs], np.where(is_turned, -1, 1) * probability.b[pairs])
    return replace(
        model,
        vectors=model.vectors[np.concatenate(groups)],
        coefficients=np.hstack(blocks),
        intercepts=np.where(is_turned, nudged_up(-intercepts), intercepts),
        class_sizes=tuple(map(len, groups)),
        probability=probability,
        targets=None,
    )
