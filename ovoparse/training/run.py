"""A training run from its files to its outcome."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Unpack

import numpy as np

from ovoparse import api
from ovoparse.diagnostics import Code, InvalidFile, Report, Severity
from ovoparse.formats.base import FileKind
from ovoparse.formats.mysvm.settings import TaskWord
from ovoparse.model import Model
from ovoparse.request import Request
from ovoparse.system.input import Readable
from ovoparse.training import search
from ovoparse.training.feasibility import check_problem
from ovoparse.training.inputs import ExampleSet, Inputs, paths_of, read_inputs
from ovoparse.training.outcome import Folds, Prediction, Training, Trial
from ovoparse.training.problem import Problem, pose, refusal
from ovoparse.training.settings import Settings
from ovoparse.training.solver import Fit, libsvm
from ovoparse.training.validation import Trainer, folds_of

_HARMLESS_LOSS = 1e-6
"""The share of the alphas' sum that is_zero may drop without a warning: far below the solver's tolerance."""


def train(*sources: Readable, seed: int = 0, **options: Unpack[api.ReadOptions]) -> Training:
    """Carry out mySVM's parameters on the first example set, and apply the model to the others.

    `seed` shuffles the rows for cross-validation. Raises `InvalidFile`; warnings go through `warnings`.
    """
    report = Report()
    inputs, problem = read_problem(sources, api.request_for(FileKind.DATA, options), report)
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
        if check_problem(problem, report):
            return inputs, problem
    raise InvalidFile(report.diagnostics())


def carry_out(inputs: Inputs, problem: Problem, seed: int, report: Report) -> Training:
    # Imported here, so that a missing scikit-learn is said at once and no two threads import it together.
    libsvm()
    folds = folds_of(problem, seed)
    trainer = Trainer(problem, folds)
    with _solving(problem):
        trials = _trials(problem.settings, folds, trainer)
        chosen = search.best(trials) if trials else None
        # Without a search, the trial's C may be the mean of the folds' automatic ones, which is not the whole's.
        C = chosen.C if chosen and problem.settings.search.is_on else problem.settings.C
        fit = trainer.fit(C)
    _check_convergence(problem, fit, trials, report)
    _check_threshold(problem, fit, report)
    _check_folds(problem, folds, report)
    model = fit.model(trainer.whole)
    return Training(
        model=model,
        converged=fit.converged,
        folds=folds,
        trials=tuple(trials),
        chosen=chosen,
        predictions=tuple(_predict(model, examples) for examples in inputs.further),
        inputs=inputs,
    )


@contextmanager
def _solving(problem: Problem) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            # scikit-learn warns for each fit. One diagnostic says it for all.
            warnings.filterwarnings("ignore", "Solver terminated early")
            yield
    except OverflowError:
        help = None if problem.settings.scales else "try `scale`"
        raise refusal(Code.UNTRAINABLE, problem.kernel_span, "the kernel overflows on this data", help) from None


def _trials(settings: Settings, folds: Folds, trainer: Trainer) -> list[Trial]:
    if settings.search.is_on:
        return search.run_search(settings.search, trainer.judge)
    if folds:
        return trainer.judge([settings.C])
    return []


def _predict(model: Model, examples: ExampleSet) -> Prediction:
    data = examples.data
    span = examples.table.span
    try:
        predicted = model.predict(data) if len(data) else np.empty(0)
    except (ValueError, OverflowError) as error:
        raise refusal(Code.TRAINING_DATA, span, f"the model cannot be applied to this set: {error}") from None
    return Prediction(examples.file, span.line, data, predicted)


def _check_convergence(problem: Problem, fit: Fit, trials: Sequence[Trial], report: Report) -> None:
    scores = [score for trial in trials for score in trial.scores]
    unconverged = []
    if not fit.converged:
        unconverged.append("the model")
    if nb_stopped := sum(not score.converged for score in scores):
        unconverged.append(f"{nb_stopped:,} of the {len(scores):,} trial fits")
    if unconverged:
        report.add(
            Code.NOT_CONVERGED,
            problem.span("max_iterations"),
            f"{' and '.join(unconverged)} did not converge within the limit of iterations",
            severity=Severity.WARNING,
            help="raise max_iterations or convergence_epsilon, or lower C",
        )


def _check_threshold(problem: Problem, fit: Fit, report: Report) -> None:
    if fit.lost == 1:
        raise refusal(Code.UNTRAINABLE, problem.span("is_zero"), "is_zero is above every alpha, which leaves no model")
    if fit.lost > _HARMLESS_LOSS:
        message = f"is_zero drops alphas that make {100 * fit.lost:.2g}% of their sum, so the model is off the optimum"
        report.add(
            Code.ALPHAS_DROPPED, problem.span("is_zero"), message, severity=Severity.WARNING, help="lower is_zero"
        )


def _check_folds(problem: Problem, folds: Folds, report: Report) -> None:
    targets = problem.targets
    if problem.settings.task != TaskWord.PATTERN or targets is None:
        return
    if count := sum(not np.ptp(targets[trained]) for trained, _ in folds):
        report.add(
            Code.ONE_CLASS_FOLD,
            problem.span("cv_window", "cv_inorder", "cross_validation"),
            f"in {count:,} of the {len(folds):,} folds the training examples have one class, "
            "which is then always predicted",
            severity=Severity.WARNING,
        )
