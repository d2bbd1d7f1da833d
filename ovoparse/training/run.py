"""A training run from its files to its outcome."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

import numpy as np

from ovoparse import api
from ovoparse.diagnostics import Code, InvalidFile, Report
from ovoparse.model import Model
from ovoparse.request import Request
from ovoparse.system.input import Readable
from ovoparse.training import search
from ovoparse.training.feasibility import check_problem
from ovoparse.training.inputs import ExampleSet, Inputs, paths_of, read_inputs
from ovoparse.training.outcome import Folds, Prediction, Training, Trial
from ovoparse.training.problem import Problem, pose, refusal
from ovoparse.training.solver import Fit, libsvm
from ovoparse.training.validation import Trainer, folds_of

_HARMLESS_LOSS = 1e-6


def train(*sources: Readable, seed: int = 0, **options: Unpack[api.ReadOptions]) -> Training:
    """Carry out mySVM's parameters on the first example set, and apply the model to the others.

    `seed` shuffles the rows for cross-validation. Raises `InvalidFile`; warnings go through `warnings`.
    """
    report = Report()
    inputs, problem = read_problem(sources, api.request_for("data", options), report)
    inputs = replace(inputs, paths=inputs.paths + paths_of(options.get("grammar")))
    training = carry_out(inputs, problem, seed, report)
    report.raise_or_warn()
    return training


def read_problem(sources: Sequence[Readable], request: Request, report: Report) -> tuple[Inputs, Problem]:
    """Raises `InvalidFile` for all that can be known to be wrong before the work starts."""
    if request.options.gamma is not None:
        raise ValueError("training takes gamma from the @kernel section only")
    if inputs := read_inputs(sources, request, report):
        problem = pose(inputs, request.options.user_kernel)
        check_problem(problem, report)
        if not report.errors:
            return inputs, problem
    raise InvalidFile(report.diagnostics())


def carry_out(inputs: Inputs, problem: Problem, seed: int, report: Report) -> Training:
    libsvm()
    settings, folds = problem.settings, folds_of(problem, seed)
    trainer, C = Trainer(problem, folds), settings["C"]
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Solver terminated early")
            if settings["search_C"] == "n":
                trials = trainer.judge([C]) if folds else []
                chosen = trials[0] if trials else None
            else:
                trials = search.search(settings, trainer.judge)
                chosen = search.best(trials)
                C = chosen.C
            fit = trainer.fit(C)
    except OverflowError:
        help = None if settings["scale"] else "try `scale`"
        raise refusal(Code.UNTRAINABLE, problem.kernel_span, "the kernel overflows on this data", help) from None
    _check_convergence(problem, fit, trials, report)
    _check_threshold(problem, fit, report)
    _check_folds(problem, folds, report)
    model = fit.model(trainer.whole)
    predictions = tuple(_predict(model, examples) for examples in inputs.further)
    return Training(model, fit.converged, folds, tuple(trials), chosen, predictions, inputs)


def _predict(model: Model, examples: ExampleSet) -> Prediction:
    data, span = examples.data, examples.table.span
    try:
        return Prediction(examples.file, span.line, data, model.predict(data) if len(data) else np.empty(0))
    except (ValueError, OverflowError) as error:
        raise refusal(Code.TRAINING_DATA, span, f"the model cannot be applied to this set: {error}") from None


def _check_convergence(problem: Problem, fit: Fit, trials: Sequence[Trial], report: Report) -> None:
    scores = [score for trial in trials for score in trial.scores]
    stopped = sum(not score.converged for score in scores)
    which = ["the model"] * (not fit.converged) + [f"{stopped:,} of the {len(scores):,} trial fits"] * bool(stopped)
    if which:
        report.add(
            Code.NOT_CONVERGED,
            problem.span("max_iterations"),
            f"{' and '.join(which)} did not converge within the limit of iterations",
            severity="warning",
            help="raise max_iterations or convergence_epsilon, or lower C",
        )


def _check_threshold(problem: Problem, fit: Fit, report: Report) -> None:
    if fit.lost == 1:
        raise refusal(Code.UNTRAINABLE, problem.span("is_zero"), "is_zero is above every alpha, which leaves no model")
    if fit.lost > _HARMLESS_LOSS:
        message = f"is_zero drops alphas that make {100 * fit.lost:.2g}% of their sum, so the model is off the optimum"
        report.add(Code.ALPHAS_DROPPED, problem.span("is_zero"), message, severity="warning", help="lower is_zero")


def _check_folds(problem: Problem, folds: Folds, report: Report) -> None:
    targets = problem.targets
    if problem.task != "pattern" or targets is None:
        return
    if count := sum(not np.ptp(targets[trained]) for trained, _ in folds):
        report.add(
            Code.ONE_CLASS_FOLD,
            problem.span("cv_window", "cv_inorder", "cross_validation"),
            f"in {count:,} of the {len(folds):,} folds the training examples have one class, "
            "which is then always predicted",
            severity="warning",
        )
