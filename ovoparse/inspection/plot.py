"""One picture of a model: its decision regions if it has two inputs, otherwise its vectors or its weights."""

import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ovoparse.audit import margins
from ovoparse.diagnostics.wording import counted, quote
from ovoparse.inspection.model_facts import can_evaluate, first_index, in_use, sides_of
from ovoparse.inspection.summary_text import largest
from ovoparse.model import Model
from ovoparse.model.matrix import Floats, Integers, to_dense
from ovoparse.system.output import replacing

_GRID, _MOST_CLASSES, _MOST_POINTS, _MOST_WEIGHTS = 400, 30, 1500, 20
_STYLE: Any = {
    # Class names come from a file, and `$` in one must not start a formula.
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
}


def draw(facts: Mapping[str, Any], model: Model | None, path: str | os.PathLike[str]) -> None:
    picture = io.BytesIO()
    with rc_context(_STYLE):
        figure = Figure(figsize=(9, 5.5), dpi=130, layout="constrained")
        if model is None:
            _labels(figure, facts)
        else:
            _model(figure, model, facts)
        figure.savefig(picture, format=Path(path).suffix[1:] or "png")
    with replacing(path) as file:
        file.write(picture.getvalue())


def _model(figure: Figure, model: Model, facts: Mapping[str, Any]) -> None:
    if not len(model.vectors) or not model.nb_ins or not in_use(model).any():
        raise ValueError("there is nothing to draw: this model has no support vectors or no inputs")
    formula = model.kernel.formula
    what = f"{model.nb_classes:,} classes" if model.task == "classification" else model.task.replace("_", "-")
    held = "weights" if model.coefficients is None else counted(facts["nb_svs"], "support vector")
    figure.suptitle(f"{what}, {held}, {model.kernel.kind} kernel {formula if len(formula) < 50 else ''}")
    if model.nb_ins == 2 and can_evaluate(model):
        _regions(figure, model)
    elif model.nb_ins == 1 and can_evaluate(model):
        _curve(figure.subplots(), model)
    elif model.coefficients is None:
        _weights(figure, facts["hyperplanes"] or [])
    else:
        _vectors(figure, model, model.coefficients)


def _colours(count: int) -> Floats:
    if count <= 20:
        return np.asarray(colormaps["tab10" if count <= 10 else "tab20"](np.arange(count)))
    return np.asarray(colormaps["turbo"](np.linspace(0, 1, count)))


def _group_names(model: Model) -> list[str]:
    """The groups of `sides_of`."""
    if model.task == "classification":
        return [quote(name)[1:-1] for name in model.classes]
    return ["support vectors"] if model.task == "one_class" else ["coefficient > 0", "coefficient < 0"]


def _groups(model: Model) -> Integers:
    return np.zeros(len(model.vectors), np.int64) if model.task == "one_class" else sides_of(model)


def _axis_values(model: Model) -> list[Floats]:
    """A grid along each input, around the vectors; for weights, around the origin and out past the hyperplanes."""
    points = to_dense(model.vectors)
    if model.coefficients is None:
        lengths = np.linalg.norm(points, axis=1)
        reach = float(np.median((abs(model.intercepts) + 1) / np.where(lengths > 0, lengths, 1)))
        points = np.outer([-1.5, 1.5], np.full(model.nb_ins, reach))
    low, high = points.min(axis=0), points.max(axis=0)
    room = np.where(high > low, 0.15 * (high - low), np.maximum(1, 1e-6 * abs(high)))
    return [np.linspace(start, stop, _GRID) for start, stop in zip(low - room, high + room, strict=True)]


def _regions(figure: Figure, model: Model) -> None:
    axes, (across, up) = figure.subplots(), _axis_values(model)
    grid = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    colours, names = _colours(max(model.nb_classes, 2)), _group_names(model)
    extent = (across[0], across[-1], up[0], up[-1])
    values = model.decision_function(grid).reshape(_GRID, _GRID) if model.nb_classes in (0, 2) else None
    if model.classes:
        tints = 0.75 + 0.25 * colours[model.predict_class(grid).reshape(_GRID, _GRID)]
        axes.imshow(tints, origin="lower", extent=extent, aspect="auto")
    elif values is not None:
        figure.colorbar(axes.contourf(across, up, values, 20, cmap="viridis", alpha=0.6), label="f(x)")
    handles: list[Any] = []
    if model.coefficients is None and model.classes:
        names = [quote(name)[1:-1] for name in model.classes]
        handles = [
            axes.scatter([], [], color=0.75 + 0.25 * colour, marker="s", s=90) for colour in colours[: len(names)]
        ]
    elif model.coefficients is not None:
        points, groups, used = to_dense(model.vectors), _groups(model), in_use(model)
        size = float(np.clip(6000 / used.sum(), 6, 40))
        for group in range(len(names)):
            own = points[used & (groups == group)]
            handles.append(axes.scatter(own[:, 0], own[:, 1], size, color=colours[group], ec="black", lw=0.5, zorder=3))
    names = names[: len(handles)]
    if model.task == "one_class" and model.coefficients is not None:
        handles += [axes.scatter([], [], color=0.75 + 0.25 * colour, marker="s", s=90) for colour in colours]
        names += ["inliers", "outliers"]
    if values is not None and model.task != "regression":
        lines = [([0], "-", "f(x) = 0")] + [([-1, 1], "--", "f(x) = ±1")] * (model.task != "one_class")
        for levels, style, name in lines:
            if inside := [level for level in levels if values.min() < level < values.max()]:
                axes.contour(across, up, values, inside, colors="black", linestyles=style, linewidths=0.9)
                handles, names = [*handles, *axes.plot([], [], style, color="black", lw=0.9)], [*names, name]
    if 0 < len(handles) <= _MOST_CLASSES:
        title = "The dots are the support vectors" * (model.coefficients is not None and model.task != "one_class")
        figure.legend(handles, names, title=title, frameon=False, loc="outside lower center", ncols=min(len(names), 6))
    first = first_index(model)
    axes.set(xlabel=f"feature {first}", ylabel=f"feature {first + 1}", xlim=extent[:2], ylim=extent[2:])


def _curve(axes: Axes, model: Model) -> None:
    (across,) = _axis_values(model)
    if model.nb_classes in (0, 2):
        axes.plot(across, model.decision_function(across[:, None]), color="black")
        if model.coefficients is not None:
            points, groups = to_dense(model.vectors)[in_use(model)], _groups(model)[in_use(model)]
            for group, (name, colour) in enumerate(zip(_group_names(model), _colours(2), strict=False)):
                own = points[groups == group]
                axes.scatter(own, model.decision_function(own), color=colour, zorder=3, label=f" {name}")
            axes.legend(title="Support vectors" * (model.task != "one_class"), frameon=False)
        if model.task != "regression":
            axes.axhline(0, color="grey", lw=0.8)
        axes.set_ylabel("f(x)")
    else:
        winners = model.predict_class(across[:, None])
        axes.scatter(across, winners, marker="s", color=_colours(model.nb_classes)[winners])
        axes.set_yticks(range(model.nb_classes)[:_MOST_CLASSES], _group_names(model)[:_MOST_CLASSES])
    axes.set_xlabel(f"feature {first_index(model)}")


def _bars(axes: Axes, names: Sequence[str], counts: Sequence[int], title: str) -> None:
    bars = axes.barh(range(len(names)), counts, 0.7, color=_colours(len(names)))
    axes.bar_label(bars, [f"{count:,}" for count in counts], padding=3)
    axes.set_yticks(range(len(names)), names)
    axes.set(title=title, xlim=(0, 1.2 * max(*counts, 1)), ylim=(len(names) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))


def _vectors(figure: Figure, model: Model, coefficients: Floats) -> None:
    names, groups, used = _group_names(model), _groups(model), in_use(model)
    counts = np.bincount(groups[used], minlength=len(names))
    shown = np.sort(largest(counts, _MOST_CLASSES))
    chosen, random = np.flatnonzero(np.isin(groups, shown) & coefficients.any(axis=0)), np.random.default_rng(0)
    notes = [f"the {len(shown)} largest classes"] * (len(shown) < len(names))
    notes += [f"the dots are a sample of {_MOST_POINTS:,} vectors"] * (len(chosen) > _MOST_POINTS)
    chosen = np.sort(random.permutation(chosen)[:_MOST_POINTS])
    figure.set_size_inches(11, float(np.clip(2.4 + 0.4 * len(shown), 3.6, 10)))
    figure.supxlabel("; ".join(notes), fontsize="small", color="dimgrey")
    ratios = (1, 2, 1.3) if can_evaluate(model) and len(chosen) else (1, 2)
    left, *panels = figure.subplots(1, len(ratios), sharey=True, width_ratios=ratios)
    _bars(left, [names[group] for group in shown], counts[shown].tolist(), "Support vectors")
    left.set_ylabel("class" * (model.task == "classification"))
    largest_of = ", the largest of its pairs" * (model.nb_classes > 2)
    panels[-1].set(title="Dual coefficients", xlabel=f"magnitude{largest_of}")
    panels[-1].axvline(0, color="lightgrey", lw=0.9, zorder=0)
    columns = [abs(coefficients[:, chosen]).max(axis=0, initial=0)]
    if len(panels) == 2:
        columns.insert(0, _margin_panel(panels[0], model, coefficients, chosen))
    rows = np.searchsorted(shown, groups[chosen])
    heights, size = rows + random.uniform(-0.3, 0.3, len(rows)), float(np.clip(4000 / max(len(rows), 1), 9, 36))
    for axes, values in zip(panels, columns, strict=True):
        axes.scatter(values, heights, size, color=_colours(len(shown))[rows], alpha=0.65, lw=0)
        axes.tick_params(left=False)


def _margin_panel(axes: Axes, model: Model, coefficients: Floats, chosen: Integers) -> Floats:
    """Sets the axes up, and gives each vector's place along them."""
    levels = {"classification": (0, 1), "one_class": (0,), "score": (-1, 0, 1), "regression": ()}
    for level in levels[model.task]:
        axes.axvline(level, color="black", lw=0.9, ls="--" if level else "-", zorder=0)
    if model.task != "classification":
        axes.set(title="The model's value at each", xlabel="f(s)")
        return model.decision_function(model.vectors[chosen])
    values = _least_margins(model, coefficients, chosen)
    on, wrong = np.mean(abs(values - 1) < 0.01), np.mean(values < 0)
    title = f"Margins: {on:.0%} on it, {wrong:.0%} on the wrong side"
    axes.set(title=title, xlabel="y·f(s)" + ", the least of its pairs" * (model.nb_classes > 2))
    return values


def _least_margins(model: Model, coefficients: Floats, chosen: Integers) -> Floats:
    members = margins.members_of(model, coefficients)
    members = members[np.isin(members.vector, chosen)]
    found = members.side * margins.measure(model, members).miss + 1
    return np.minimum.reduceat(found, np.searchsorted(members.vector, chosen))


def _weights(figure: Figure, planes: Sequence[Mapping[str, Any]]) -> None:
    if not (shown := planes[:6]):
        raise ValueError("there is nothing to draw: this model has no hyperplane")
    for axes, plane in zip(figure.subplots(1, len(shown), sharex=True, squeeze=False)[0], shown, strict=True):
        places = largest(plane["weights"], _MOST_WEIGHTS)
        weights = plane["weights"][places]
        axes.barh(range(len(places)), weights, color=_colours(2)[(weights < 0).astype(np.int64)])
        axes.set_yticks(range(len(places)), [f"x{index}" for index in plane["indices"][places]])
        axes.axvline(0, color="black", lw=0.9)
        axes.invert_yaxis()
        axes.set_title(f"for class {quote(plane['positive'])}" if plane["positive"] is not None else "")
    figure.supxlabel(
        "the largest weights" + f" of the first {len(shown)} classes" * (len(shown) < len(planes)), fontsize="medium"
    )


def _labels(figure: Figure, facts: Mapping[str, Any]) -> None:
    if not facts.get("labels"):
        raise ValueError("there is nothing to draw: a plot shows a model, or the class labels of a data set")
    names, counts = list(facts["labels"]), np.array(list(facts["labels"].values()))
    shown = np.sort(largest(counts, _MOST_CLASSES))
    figure.set_figheight(float(np.clip(1.8 + 0.35 * len(shown), 3, 10)))
    figure.suptitle(f"{counted(facts['nb_examples'], 'example')} × {counted(facts['nb_ins'], 'feature')}")
    title = "Examples of each label" + f", the {len(shown)} commonest" * (len(shown) < len(names))
    _bars(figure.subplots(), [quote(names[place])[1:-1] for place in shown], counts[shown].tolist(), title)
