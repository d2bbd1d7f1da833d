"""Pictures of a model's function itself: a curve over one input, or decision regions over two."""

from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ovoparse.ast.vocabulary import Task
from ovoparse.inspection.summary.facts import shown_name
from ovoparse.inspection.summary.model_facts import first_index
from ovoparse.inspection.summary.plot.groups import MOST_GROUPS, colours, group_names, vector_groups
from ovoparse.model import Model
from ovoparse.model.matrix import Floats, to_dense

_STEPS = 400
"""The points along each input at which the model is evaluated."""
_BORDER = 0.15
"""The room on either side of the vectors, as a share of their extent."""
_MOST_LEGEND_COLUMNS = 6
_ABOVE_LINES = 3
"""The z-order of the dots. Matplotlib draws lines at 2."""


class _LegendEntry(NamedTuple):
    handle: Artist
    name: str


class _Grid(NamedTuple):
    across: Floats
    up: Floats

    @property
    def points(self) -> Floats:
        return np.stack(np.meshgrid(self.across, self.up), axis=-1).reshape(-1, 2)

    @property
    def extent(self) -> tuple[float, float, float, float]:
        return self.across[0], self.across[-1], self.up[0], self.up[-1]


def _has_single_value(model: Model) -> bool:
    return model.nb_classes in (0, 2)


def _steps_along_inputs(model: Model) -> list[Floats]:
    """Even steps along each input, around the vectors; for weights, around the origin and out past the hyperplanes."""
    points = to_dense(model.vectors)
    if model.coefficients is None:
        lengths = np.linalg.norm(points, axis=1)
        # The far margin of w·x + c lies (|c| + 1) / ‖w‖ from the origin.
        distances = (abs(model.intercepts) + 1) / np.where(lengths > 0, lengths, 1)
        points = np.outer([-1.5, 1.5], np.full(model.nb_ins, float(np.median(distances))))
    low = points.min(axis=0)
    high = points.max(axis=0)
    # An input on which all vectors agree still needs an axis whose ends differ.
    border = np.where(high > low, _BORDER * (high - low), np.maximum(1, 1e-6 * abs(high)))
    return [np.linspace(start, stop, _STEPS) for start, stop in zip(low - border, high + border, strict=True)]


# ---- Two inputs


def draw_regions(figure: Figure, model: Model) -> None:
    axes = figure.subplots()
    grid = _Grid(*_steps_along_inputs(model))
    palette = colours(max(model.nb_classes, 2))
    values = None
    if _has_single_value(model):
        values = model.decision_function(grid.points).reshape(_STEPS, _STEPS)

    if model.classes:
        winners = model.predict_class(grid.points).reshape(_STEPS, _STEPS)
        axes.imshow(_tint(palette[winners]), origin="lower", extent=grid.extent, aspect="auto")
    elif values is not None:
        shading = axes.contourf(grid.across, grid.up, values, levels=20, cmap="viridis", alpha=0.6)
        figure.colorbar(shading, label="f(x)")

    entries = _draw_groups(axes, model, palette)
    if values is not None and model.task != Task.REGRESSION:
        entries += _draw_contour(axes, grid, values, levels=[0], style="-", name="f(x) = 0")
        if model.task != Task.ONE_CLASS:
            entries += _draw_contour(axes, grid, values, levels=[-1, 1], style="--", name="f(x) = ±1")
    _draw_legend(figure, model, entries)

    first = first_index(model)
    axes.set(xlabel=f"feature {first}", ylabel=f"feature {first + 1}", xlim=grid.extent[:2], ylim=grid.extent[2:])


def _tint(colour: Floats) -> Floats:
    """Three quarters of the way to white, so that a dot shows against the region of its class."""
    return 0.75 + 0.25 * colour


def _draw_groups(axes: Axes, model: Model, palette: Floats) -> list[_LegendEntry]:
    """Draws the support vectors, and gives the entries that explain the colours."""
    if model.coefficients is None:
        return _swatches(axes, [shown_name(name) for name in model.classes], palette)

    points = to_dense(model.vectors)[model.is_support_vector]
    groups = vector_groups(model)[model.is_support_vector]
    # The more dots there are, the smaller each is.
    size = float(np.clip(6000 / len(points), 6, 40))
    entries = []
    for group, name in enumerate(group_names(model)):
        x, y = points[groups == group].T
        dots = axes.scatter(x, y, s=size, color=palette[group], edgecolor="black", linewidth=0.5, zorder=_ABOVE_LINES)
        entries.append(_LegendEntry(dots, name))
    if model.task == Task.ONE_CLASS:
        entries += _swatches(axes, ["inliers", "outliers"], palette)
    return entries


def _swatches(axes: Axes, names: list[str], palette: Floats) -> list[_LegendEntry]:
    """An image has no handle for a legend, so each region gets that of a scatter without points."""
    return [
        _LegendEntry(axes.scatter([], [], color=_tint(colour), marker="s", s=90), name)
        for name, colour in zip(names, palette, strict=False)
    ]


def _draw_contour(
    axes: Axes, grid: _Grid, values: Floats, *, levels: list[int], style: str, name: str
) -> list[_LegendEntry]:
    crossed = [level for level in levels if values.min() < level < values.max()]
    if not crossed:
        return []
    axes.contour(grid.across, grid.up, values, crossed, colors="black", linestyles=style, linewidths=0.9)
    (line,) = axes.plot([], [], style, color="black", linewidth=0.9)
    return [_LegendEntry(line, name)]


def _draw_legend(figure: Figure, model: Model, entries: list[_LegendEntry]) -> None:
    if not 0 < len(entries) <= MOST_GROUPS:
        return
    # The entry of a one-class model's dots says what they are itself.
    dots_need_title = model.coefficients is not None and model.task != Task.ONE_CLASS
    figure.legend(
        [entry.handle for entry in entries],
        [entry.name for entry in entries],
        title="The dots are the support vectors" if dots_need_title else "",
        frameon=False,
        loc="outside lower center",
        ncols=min(len(entries), _MOST_LEGEND_COLUMNS),
    )


# ---- One input


def draw_curve(axes: Axes, model: Model) -> None:
    (across,) = _steps_along_inputs(model)
    inputs = across[:, None]
    if _has_single_value(model):
        axes.plot(across, model.decision_function(inputs), color="black")
        if model.coefficients is not None:
            _draw_vectors_on_curve(axes, model)
        if model.task != Task.REGRESSION:
            axes.axhline(0, color="grey", linewidth=0.8)
        axes.set_ylabel("f(x)")
    else:
        winners = model.predict_class(inputs)
        axes.scatter(across, winners, marker="s", color=colours(model.nb_classes)[winners])
        names = group_names(model)[:MOST_GROUPS]
        axes.set_yticks(range(len(names)), names)
    axes.set_xlabel(f"feature {first_index(model)}")


def _draw_vectors_on_curve(axes: Axes, model: Model) -> None:
    points = to_dense(model.vectors)[model.is_support_vector]
    groups = vector_groups(model)[model.is_support_vector]
    palette = colours(2)
    for group, name in enumerate(group_names(model)):
        own = points[groups == group]
        # The blank keeps matplotlib from hiding a name that starts with an underscore.
        axes.scatter(own, model.decision_function(own), color=palette[group], zorder=_ABOVE_LINES, label=f" {name}")
    axes.legend(title="" if model.task == Task.ONE_CLASS else "Support vectors", frameon=False)
