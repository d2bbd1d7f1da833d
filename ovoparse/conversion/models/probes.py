"""The inputs on which a model and its rewriting are compared."""

from dataclasses import replace

import numpy as np

from ovoparse.model import Model
from ovoparse.model.matrix import Floats, Matrix, Sparse, stack, to_sparse, widened

_MOST_VECTORS = 100
_MOST_NUMBERS = 1 << 21
"""A model with very many pairs, or very wide dense vectors, gets fewer probes, so that they stay near this size."""
_FACTORS = (-0.5, 1.5)
"""A moved probe has each value times a factor between these, so that it may shrink, grow or change its sign."""


def probes_for(model: Model, width: int) -> Matrix:
    """Some of the model's own vectors, the same again moved at random, and the origin.

    Far from its vectors an RBF model's value is just its intercept, so other inputs would test little.
    """
    origin = to_sparse(np.zeros((1, 0)))
    nb_vectors = len(model.vectors)
    if not nb_vectors:
        return widened(origin, width)

    # Seeded, so that a conversion has the same outcome each time.
    random = np.random.default_rng(0)
    # A model with few vectors, such as a single hyperplane, has each of them moved several times.
    chosen = np.resize(random.permutation(nb_vectors), _nb_moved_probes(model))
    vectors = to_sparse(model.vectors[chosen])
    factors = random.uniform(*_FACTORS, len(vectors.data))
    moved = replace(vectors, data=vectors.data * factors)
    return stack([vectors[:nb_vectors], moved, origin], width)


def _nb_moved_probes(model: Model) -> int:
    numbers_for_each = max(len(model.intercepts), 1)
    if not isinstance(model.vectors, Sparse):
        numbers_for_each = max(numbers_for_each, model.nb_ins)
    affordable = _MOST_NUMBERS // numbers_for_each
    return max(2, min(_MOST_VECTORS, affordable))


def values_on(model: Model, probes: Matrix) -> Floats:
    """A row of decision values for each probe."""
    if model.fixed_width:
        # The probes are as wide as the wider of two models, but have nothing beyond what both take.
        probes = widened(to_sparse(probes), model.nb_ins)
    return model.decision_function(probes).reshape(len(probes), -1)
