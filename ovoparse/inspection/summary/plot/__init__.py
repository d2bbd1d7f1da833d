"""One picture of a model or of a data set's labels. Only this package imports matplotlib."""

import io
import os
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from ovoparse.ast.vocabulary import Task
from ovoparse.diagnostics.wording import counted
from ovoparse.inspection.summary.facts import Facts
from ovoparse.inspection.summary.plot.bars import draw_labels, draw_weights
from ovoparse.inspection.summary.plot.input_space import draw_curve, draw_regions
from ovoparse.inspection.summary.plot.vectors import draw_vectors
from ovoparse.model import Model
from ovoparse.system.output import replacing

_LONGEST_FORMULA = 49
"""A longer one would not fit in the title."""
_STYLE: Any = {
    # Class names come from a file, and `$` in one must not start a formula.
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
}


def draw(facts: Facts, model: Model | None, path: str | os.PathLike[str]) -> None:
    picture = io.BytesIO()
    with rc_context(_STYLE):
        # A bare Figure needs no display, and leaves the state of the user's pyplot alone.
        figure = Figure(figsize=(9, 5.5), dpi=130, layout="constrained")
        if model is None:
            draw_labels(figure, facts)
        else:
            _draw_model(figure, model, facts)
        figure.savefig(picture, format=Path(path).suffix[1:] or "png")
    with replacing(path) as file:
        file.write(picture.getvalue())


def _draw_model(figure: Figure, model: Model, facts: Facts) -> None:
    """The function itself if it has one or two inputs, and otherwise the model's weights or its vectors."""
    if not model.nb_ins or not model.is_support_vector.any():
        raise ValueError("there is nothing to draw: this model has no support vectors or no inputs")
    figure.suptitle(_title(model, facts))
    if model.nb_ins == 2 and model.can_evaluate_own_vectors:
        draw_regions(figure, model)
    elif model.nb_ins == 1 and model.can_evaluate_own_vectors:
        draw_curve(figure.subplots(), model)
    elif model.coefficients is None:
        draw_weights(figure, facts["hyperplanes"] or [])
    else:
        draw_vectors(figure, model, model.coefficients)


def _title(model: Model, facts: Facts) -> str:
    task = model.task.replace("_", "-")
    if model.task == Task.CLASSIFICATION:
        task = f"{model.nb_classes:,} classes"
    held = "weights" if model.coefficients is None else counted(facts["nb_svs"], "support vector")
    formula = model.kernel.formula
    if len(formula) > _LONGEST_FORMULA:
        formula = ""
    return f"{task}, {held}, {model.kernel.kind} kernel {formula}"
