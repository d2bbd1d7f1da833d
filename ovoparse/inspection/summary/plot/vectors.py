"""A picture of a model with many inputs: for each class, how many vectors it has, their margins and coefficients."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ovoparse.ast.vocabulary import Task
from ovoparse.audit import margins
from ovoparse.inspection.summary.facts import places_of_largest
from ovoparse.inspection.summary.plot.bars import draw_counts
from ovoparse.inspection.summary.plot.groups import MOST_GROUPS, colours, group_names, vector_groups
from ovoparse.model import Model
from ovoparse.model.matrix import Floats, Integers

_MOST_DOTS = 1500
"""Each costs an evaluation of the model, and more would only cover one another."""
_ON_MARGIN = 0.01
"""How near to 1 the margin of a vector is if it counts as on it. Solvers stop within a tenth of this."""
_MARKED_VALUES = {Task.CLASSIFICATION: (0, 1), Task.ONE_CLASS: (0,), Task.SCORE: (-1, 0, 1), Task.REGRESSION: ()}
"""Those of the boundary and the margins, where the task has them."""


def draw_vectors(figure: Figure, model: Model, coefficients: Floats) -> None:
    names = group_names(model)
    groups = vector_groups(model)
    counts = np.bincount(groups[model.is_support_vector], minlength=len(names))
    shown_groups = np.sort(places_of_largest(counts, MOST_GROUPS))

    random = np.random.default_rng(0)
    candidates = np.flatnonzero(np.isin(groups, shown_groups) & coefficients.any(axis=0))
    vectors = np.sort(random.permutation(candidates)[:_MOST_DOTS])

    notes = []
    if len(shown_groups) < len(names):
        notes.append(f"the {len(shown_groups)} largest classes")
    if len(vectors) < len(candidates):
        notes.append(f"the dots are a sample of {_MOST_DOTS:,} vectors")
    figure.set_size_inches(11, float(np.clip(2.4 + 0.4 * len(shown_groups), 3.6, 10)))
    figure.supxlabel("; ".join(notes), fontsize="small", color="dimgrey")

    shows_margins = model.can_evaluate_own_vectors and len(vectors) > 0
    widths = (1, 2, 1.3) if shows_margins else (1, 2)
    count_panel, *dot_panels = figure.subplots(1, len(widths), sharey=True, width_ratios=widths)
    shown_names = [names[group] for group in shown_groups]
    draw_counts(count_panel, shown_names, counts[shown_groups].tolist(), "Support vectors")
    if model.task == Task.CLASSIFICATION:
        count_panel.set_ylabel("class")

    positions = [_coefficient_panel(dot_panels[-1], model, coefficients[:, vectors])]
    if shows_margins:
        positions.insert(0, _margin_panel(dot_panels[0], model, coefficients, vectors))

    rows = np.searchsorted(shown_groups, groups[vectors])
    # The jitter keeps equal values, such as coefficients at their bound, from hiding one another.
    heights = rows + random.uniform(-0.3, 0.3, len(rows))
    size = float(np.clip(4000 / max(len(rows), 1), 9, 36))
    for axes, across in zip(dot_panels, positions, strict=True):
        axes.scatter(across, heights, s=size, color=colours(len(shown_groups))[rows], alpha=0.65, linewidth=0)
        axes.tick_params(left=False)


def _coefficient_panel(axes: Axes, model: Model, coefficients: Floats) -> Floats:
    """Sets the axes up, and gives each vector's place along them."""
    label = "magnitude"
    if model.nb_classes > 2:
        label += ", the largest of its pairs"
    axes.set(title="Dual coefficients", xlabel=label)
    axes.axvline(0, color="lightgrey", linewidth=0.9, zorder=0)
    return np.asarray(abs(coefficients).max(axis=0, initial=0))


def _margin_panel(axes: Axes, model: Model, coefficients: Floats, vectors: Integers) -> Floats:
    """Sets the axes up, and gives each vector's place along them."""
    for value in _MARKED_VALUES[model.task]:
        axes.axvline(value, color="black", linewidth=0.9, linestyle="--" if value else "-", zorder=0)
    if model.task != Task.CLASSIFICATION:
        axes.set(title="The model's value at each", xlabel="f(s)")
        return model.decision_function(model.vectors[vectors])

    least = _least_margins(model, coefficients, vectors)
    share_on_margin = np.mean(abs(least - 1) < _ON_MARGIN)
    share_wrong = np.mean(least < 0)
    label = "y·f(s)"
    if model.nb_classes > 2:
        label += ", the least of its pairs"
    axes.set(title=f"Margins: {share_on_margin:.0%} on it, {share_wrong:.0%} on the wrong side", xlabel=label)
    return least


def _least_margins(model: Model, coefficients: Floats, vectors: Integers) -> Floats:
    """For each of the vectors, the least y·f(s) among the pairs in which it has a coefficient."""
    members = margins.members_of(model, coefficients)
    members = members[np.isin(members.vector, vectors)]
    # A miss is f(s) − y, and y·y is 1.
    own_margins = members.side * margins.measure(model, members).miss + 1
    # The members are in the order of their vectors, so each vector's are one stretch.
    return np.minimum.reduceat(own_margins, np.searchsorted(members.vector, vectors))
