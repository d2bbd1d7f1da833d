"""A training run's results as text."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ovoparse.diagnostics.wording import counted
from ovoparse.model import Model
from ovoparse.model.kernels import Linear
from ovoparse.model.matrix import to_sparse
from ovoparse.training.outcome import Training, Trial

_SHARES = ("accuracy", "precision", "recall", "inside")


def results(training: Training) -> str:
    """The table of the cross-validation or of the search, and then what the model is."""
    model = training.model
    lines = [*_trials(training, training.chosen), ""] if training.chosen else []
    lines.append(_headline(training))
    if model.parameters["print_w"] and isinstance(model.kernel, Linear):
        lines += _weights(model)
    return "".join(f"{line}\n" for line in lines)


def _headline(training: Training) -> str:
    model, settings = training.model, training.model.parameters
    has_c = settings["nu"] is None or model.task == "regression"
    values = [f"C {training.C:.6g}"] * has_c + ([] if settings["nu"] is None else [f"nu {settings['nu']:g}"])
    used = 0 if model.coefficients is None else np.count_nonzero(model.coefficients)
    return (
        f"{settings['task']} with {' and '.join(values)} on {counted(len(model.vectors), 'example')}: "
        f"{counted(int(used), 'support vector')}" + ", not converged" * (not training.converged)
    )


def _trials(training: Training, chosen: Trial) -> Iterator[str]:
    folds = training.folds
    if folds.window:
        how = f"a window of {counted(folds.window, 'chunk')} moved over {folds.nb_chunks:,}"
    else:
        how = f"{len(folds):,}-fold cross-validation" if folds else "the training examples"
    names = [*(name.replace("_", " ") for name in chosen.figures), "support vectors"]
    if training.model.parameters["search_C"] != "n":
        yield f"search for C, by {how}"
        table = [["C", *names, ""]] + [
            [f"{trial.C:.6g}", *_cells(trial.figures, trial.nb_svs), "best" * (trial is chosen)]
            for trial in sorted(training.trials, key=lambda trial: trial.C)
        ]
    else:
        yield how
        table = [["fold", *names]]
        table += [[str(number), *_cells(score.figures, score.nb_svs)] for number, score in enumerate(chosen.scores, 1)]
        table.append(["mean", *_cells(chosen.figures, chosen.nb_svs)])
    yield from _aligned(table)


def _cells(figures: Mapping[str, float], nb_svs: float) -> list[str]:
    return [
        *(
            "-" if math.isnan(value) else f"{100 * value:.2f}%" if name in _SHARES else f"{value:.6g}"
            for name, value in figures.items()
        ),
        f"{nb_svs:.1f}".removesuffix(".0"),
    ]


def _aligned(table: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        yield "  ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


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
