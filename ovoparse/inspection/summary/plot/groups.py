"""The groups that a picture tells apart by colour: the classes, or else the signs of the coefficients."""

import numpy as np
from matplotlib import colormaps

from ovoparse.ast.vocabulary import Task
from ovoparse.inspection.summary.facts import shown_name
from ovoparse.model import Model
from ovoparse.model.matrix import Floats, Integers

MOST_GROUPS = 30
"""The names of more would not be legible in a legend or along an axis."""


def colours(count: int) -> Floats:
    """An RGBA row for each group: from a palette of distinct colours, while there is one that is large enough."""
    if count <= 10:
        return np.asarray(colormaps["tab10"](np.arange(count)))
    if count <= 20:
        return np.asarray(colormaps["tab20"](np.arange(count)))
    return np.asarray(colormaps["turbo"](np.linspace(0, 1, count)))


def group_names(model: Model) -> list[str]:
    if model.task == Task.CLASSIFICATION:
        return [shown_name(name) for name in model.classes]
    if model.task == Task.ONE_CLASS:
        return ["support vectors"]
    return ["coefficient > 0", "coefficient < 0"]


def vector_groups(model: Model) -> Integers:
    """Each vector's place among the `group_names`."""
    if model.task == Task.ONE_CLASS:
        return np.zeros(len(model.vectors), np.int64)
    return model.vector_classes
