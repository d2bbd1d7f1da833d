"""Bar charts: of a data set's labels, and of a linear model's weights."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ovoparse.diagnostics.wording import counted, quote
from ovoparse.inspection.summary.facts import Facts, places_of_largest, shown_name
from ovoparse.inspection.summary.plot.groups import MOST_GROUPS, colours

_MOST_PLANES = 6
_MOST_WEIGHTS = 20


def draw_counts(axes: Axes, names: Sequence[str], counts: Sequence[int], title: str) -> None:
    rows = range(len(names))
    bars = axes.barh(rows, counts, height=0.7, color=colours(len(names)))
    axes.bar_label(bars, [f"{count:,}" for count in counts], padding=3)
    axes.set_yticks(rows, names)
    axes.set_title(title)
    # There is room for the number beside the longest bar, and the first name is at the top.
    axes.set_xlim(0, 1.2 * max(*counts, 1))
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))


def draw_labels(figure: Figure, facts: Facts) -> None:
    labels = facts.get("labels")
    if not labels:
        raise ValueError("there is nothing to draw: a plot shows a model, or the class labels of a data set")
    names = list(labels)
    counts = np.array(list(labels.values()))
    shown = np.sort(places_of_largest(counts, MOST_GROUPS))

    figure.set_figheight(float(np.clip(1.8 + 0.35 * len(shown), 3, 10)))
    figure.suptitle(f"{counted(facts['nb_examples'], 'example')} × {counted(facts['nb_ins'], 'feature')}")
    title = "Examples of each label"
    if len(shown) < len(names):
        title += f", the {len(shown)} commonest"
    draw_counts(figure.subplots(), [shown_name(names[place]) for place in shown], counts[shown].tolist(), title)


def draw_weights(figure: Figure, planes: Sequence[Facts]) -> None:
    """A panel for each of the first hyperplanes."""
    if not planes:
        raise ValueError("there is nothing to draw: this model has no hyperplane")
    shown = planes[:_MOST_PLANES]
    (panels,) = figure.subplots(1, len(shown), sharex=True, squeeze=False)
    for axes, plane in zip(panels, shown, strict=True):
        _draw_plane(axes, plane)

    caption = "the largest weights"
    if len(shown) < len(planes):
        caption += f" of the first {len(shown)} classes"
    figure.supxlabel(caption, fontsize="medium")


def _draw_plane(axes: Axes, plane: Facts) -> None:
    places = places_of_largest(plane["weights"], _MOST_WEIGHTS)
    weights = plane["weights"][places]
    is_negative = weights < 0
    rows = range(len(places))
    axes.barh(rows, weights, color=colours(2)[is_negative.astype(np.int64)])
    axes.set_yticks(rows, [f"x{index}" for index in plane["indices"][places]])
    axes.axvline(0, color="black", linewidth=0.9)
    axes.invert_yaxis()
    if plane["positive"] is not None:
        axes.set_title(f"for class {quote(plane['positive'])}")
