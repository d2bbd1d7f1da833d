"""Training files as text, and the scaling that mySVM prescribes, written without ovoparse."""

import numpy as np

from tests.support import blobs, numbers

RADIAL = "@kernel\ntype radial\ngamma 0.3\n"
ANOVA = "@kernel\ntype anova\ngamma 0.5\ndegree 2\n"


def parameters(keys, kernel=RADIAL):
    """Solved far more exactly than by default, so that other solvers' results can be compared."""
    return f"@parameters\nconvergence_epsilon 1e-8\n{keys}\n{kernel}"


def examples(X, y=None):
    rows = X if y is None else np.column_stack([X, y])
    return f"@examples\nformat {'x' if y is None else 'xy'}\n" + "".join(f"{numbers(row)}\n" for row in rows)


def two_classes(rows=60, seed=1):
    """Overlapping, of unequal size, and with features of unequal spread."""
    X, y = blobs(seed, 3, rows, 3, spread=0.7)
    return X * [1, 2, 0.5] + [0, 3, 1], np.where(y == 0, 1.0, -1.0)


def curve(rows=60, seed=2):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3)) * [1, 2, 0.5] + [0, 3, 1]
    return X, 10 + 4 * np.sin(X[:, 0]) + X[:, 1] + rng.normal(size=rows)


def scaled(X, like=None):
    like = X if like is None else like
    return (X - like.mean(axis=0)) / like.std(axis=0, ddof=1)


def anova(U, V, _parameters=None):
    return np.exp(-0.5 * (U[:, None] - V[None]) ** 2).sum(axis=2) ** 2
