"""A training run's results as text."""

import math
from collections.abc import Mapping

import numpy as np

from ovoparse.diagnostics.alignment import aligned
from ovoparse.diagnostics.wording import counted
from ovoparse.model import Model
from ovoparse.model.kernels import Linear
from ovoparse.model.matrix import to_sparse
from ovoparse.training.outcome import Folds, Training, Trial
from ovoparse.training.settings import Settings

_SHARES = ("accuracy", "precision", "recall", "inside")
"""The figures that are shown as percentages."""


def results(training: Training) -> str:
    """The table of the cross-validation or of the search, and then what the model is."""
    model = training.model
    settings = Settings.of(model.parameters)
    lines = []
    if training.chosen and settings.search.is_on:
        lines += [*_search_table(training, training.chosen), ""]
    elif training.chosen:
        lines += [*_fold_table(training.folds, training.chosen), ""]
    lines.append(_headline(training, settings))
    if model.parameters["print_w"] and isinstance(model.kernel, Linear):
        lines += _weights(model)
    return "".join(f"{line}\n" for line in lines)


def _headline(training: Training, settings: Settings) -> str:
    model = training.model
    assert model.coefficients is not None
    values = []
    if settings.has_c:
        values.append(f"C {training.C:.6g}")
    if settings.nu is not None:
        values.append(f"nu {settings.nu:g}")
    # A mySVM model keeps all its training rows, most of them with an alpha of 0.
    examples = counted(len(model.vectors), "example")
    support_vectors = counted(int(np.count_nonzero(model.coefficients)), "support vector")
    headline = f"{settings.task} with {' and '.join(values)} on {examples}: {support_vectors}"
    return headline if training.converged else f"{headline}, not converged"


def _search_table(training: Training, chosen: Trial) -> list[str]:
    table = [["C", *_headings(chosen), ""]]
    for trial in sorted(training.trials, key=lambda trial: trial.C):
        mark = "best" if trial is chosen else ""
        table.append([f"{trial.C:.6g}", *_cells(trial.figures, trial.nb_svs), mark])
    return [f"search for C, by {_method(training.folds)}", *aligned(table)]


def _fold_table(folds: Folds, trial: Trial) -> list[str]:
    table = [["fold", *_headings(trial)]]
    for number, score in enumerate(trial.scores, 1):
        table.append([str(number), *_cells(score.figures, score.nb_svs)])
    table.append(["mean", *_cells(trial.figures, trial.nb_svs)])
    return [_method(folds), *aligned(table)]


def _method(folds: Folds) -> str:
    if folds.window:
        return f"a window of {counted(folds.window, 'chunk')} moved over {folds.nb_chunks:,}"
    if folds:
        return f"{len(folds):,}-fold cross-validation"
    return "the training examples"


def _headings(trial: Trial) -> list[str]:
    return [*(name.replace("_", " ") for name in trial.figures), "support vectors"]


def _cells(figures: Mapping[str, float], nb_svs: float) -> list[str]:
    cells = [_figure(name, value) for name, value in figures.items()]
    # The mean over the folds may have a fraction.
    return [*cells, f"{nb_svs:.1f}".removesuffix(".0")]


def _figure(name: str, value: float) -> str:
    if math.isnan(value):
        return "-"
    if name in _SHARES:
        return f"{100 * value:.2f}%"
    return f"{value:.6g}"


def _weights(model: Model) -> list[str]:
    """The hyperplane of a dot kernel in the data's own units, for the features that occur."""
    assert model.coefficients is not None
    alphas, rows, b = model.coefficients[0], to_sparse(model.vectors), float(model.intercepts[0])
    columns, slots = np.unique(rows.indices, return_inverse=True)
    weights = np.bincount(slots, rows.data * alphas[rows.rows], len(columns)).astype(np.float64)
    if scaling := model.scaling:
        weights = weights[np.searchsorted(columns, scaling.columns)]
        columns, weights = scaling.columns, (weights - scaling.mean * alphas.sum()) / scaling.deviation**2
        b -= float(weights @ scaling.mean)
    output = model.output
    pairs = zip((columns + model.index_base).tolist(), (output.factor * weights).tolist(), strict=True)
    return [*(f"w[{index}] = {weight:.8g}" for index, weight in pairs), f"b = {output.shift + output.factor * b:.8g}"]
