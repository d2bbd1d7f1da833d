"""Cross-validation: the folds, and the figures of each C on each of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import SupportsInt

import numpy as np

from ovoparse.diagnostics import Code
from ovoparse.formats.mysvm.settings import TaskWord
from ovoparse.model.matrix import Floats, Integers
from ovoparse.system.progress import progress
from ovoparse.system.threads import thread_count
from ovoparse.training.outcome import Folds, Score, Trial
from ovoparse.training.prepared import MOST_GRAM_ROWS, Prepared, kernel_values, prepare
from ovoparse.training.problem import Problem, refusal
from ovoparse.training.search import is_adaptive, nb_steps
from ovoparse.training.settings import Settings
from ovoparse.training.solver import Fit, solve
from ovoparse.training.workers import side_by_side

_MOST_CELLS = MOST_GRAM_ROWS**2
"""What the Gram matrices of the folds may take together, unless one alone needs it."""
_FOLDS_A_THREAD = 4
"""Enough at a time to keep the threads busy while their fits end at different times."""


def folds_of(problem: Problem, seed: int) -> Folds:
    """With more chunks than examples, each example is one."""
    settings = problem.settings
    count = len(problem.rows)
    nb_chunks = min(settings.nb_chunks, count)
    if settings.window >= nb_chunks > 0:
        message = f"a window of {settings.window:,} chunks leaves none of the {count:,} examples to test on"
        raise refusal(Code.UNTRAINABLE, problem.span("cv_window"), message)
    order = np.arange(count) if settings.keeps_order else np.random.default_rng(seed).permutation(count)
    return Folds(order, nb_chunks, window=settings.window if nb_chunks else 0)


@dataclass(frozen=True, eq=False)
class _Fold:
    prepared: Prepared
    tested: Integers
    test_kernel: Floats | None
    """The kernel's values between the tested rows and the training rows, if those go in as a Gram matrix."""

    def score(self, C: float) -> Score:
        problem = self.prepared.problem
        fit = solve(self.prepared, C)
        if self.test_kernel is None:
            values = fit.model(self.prepared).decision_function(problem.rows[self.tested])
        else:
            values = self.prepared.model.output(self.test_kernel @ fit.alphas + fit.b)
        return Score(
            C=fit.C,
            figures=_figures(problem, self.tested, values),
            nb_svs=int(np.count_nonzero(fit.alphas)),
            converged=fit.converged,
        )


class Trainer:
    """Makes the fits of one run. Without folds, a C is judged on the training rows themselves."""

    def __init__(self, problem: Problem, folds: Folds) -> None:
        self._problem = problem
        self._settings = problem.settings
        self._folds = folds
        self._tries_many = nb_steps(problem.settings.search) > 1
        self._kept: dict[int, _Fold] = {}
        gram_cells = (len(problem.rows) * problem.settings.copies) ** 2
        self._most_grams = max(1, _MOST_CELLS // gram_cells)

    @cached_property
    def whole(self) -> Prepared:
        """All the rows."""
        # Scaled, each fold has statistics and so kernel values of its own, and the whole serves only the last fit.
        serves_trials = not self._folds or not self._settings.scales
        return prepare(self._problem, slice(None), reused=self._tries_many and serves_trials)

    def fit(self, C: float) -> Fit:
        """On all the rows."""
        whole = self.whole
        # One job, but in a thread of its own, so that this one can show progress and take Ctrl-C.
        (fit,) = side_by_side(lambda C: solve(whole, C), [C], lambda _: progress("training", 0, None), most=1)
        return fit

    def judge(self, values: Sequence[float]) -> list[Trial]:
        """A few folds at a time meet every C, so that no Gram matrix is needed again and few are held."""
        search = self._settings.search
        nb_folds = max(1, len(self._folds))
        work = "searching for C" if search.is_on else "cross-validating"
        total = None if is_adaptive(search) else nb_folds * len(values)
        scores: list[Score] = []

        def show_progress(done: int) -> None:
            progress(work, len(scores) + done, total)

        while len(scores) < nb_folds * len(values):
            scores += self._next_scores(len(scores) // len(values), values, show_progress)
        # The scores go fold by fold, with one for each C.
        return [Trial(tuple(scores[place :: len(values)])) for place in range(len(values))]

    def _next_scores(self, first: int, values: Sequence[float], show_progress: Callable[[int], None]) -> list[Score]:
        """Those of as many folds from `first` on as may be held at once."""
        nb_folds = max(1, len(self._folds))
        folds = [self._fold(first)]
        room = self._most_grams if folds[0].prepared.is_gram else nb_folds * len(values)
        stop = min(nb_folds, first + min(room, _FOLDS_A_THREAD * thread_count()))
        folds += map(self._fold, range(first + 1, stop))
        jobs = list(product(folds, values))
        # Fits share their fold's matrix, unless each doubles it for itself.
        most = room if self._settings.copies > 1 else len(jobs)
        return side_by_side(lambda job: _Fold.score(*job), jobs, show_progress, most=most)

    def _fold(self, number: int) -> _Fold:
        if number in self._kept:
            return self._kept[number]
        problem = self._problem
        if not self._folds:
            gram = self.whole.rows if self.whole.is_gram else None
            return _Fold(self.whole, np.arange(len(problem.rows)), gram)
        trained, tested = self._folds[number]
        if not self._settings.scales and self.whole.is_gram:
            # Unscaled, every fold sees the same kernel values.
            gram = self.whole.rows
            prepared = prepare(problem, trained, gram=gram[np.ix_(trained, trained)])
            return _Fold(prepared, tested, gram[np.ix_(tested, trained)])
        prepared = prepare(problem, trained, reused=self._tries_many)
        test_kernel = kernel_values(prepared.model, problem.rows[tested]) if prepared.is_gram else None
        fold = _Fold(prepared, tested, test_kernel)
        # An adaptive search comes back to each fold for each C.
        if is_adaptive(self._settings.search) and len(self._kept) < self._most_grams:
            self._kept[number] = fold
        return fold


def _figures(problem: Problem, rows: Integers, values: Floats) -> dict[str, float]:
    if problem.settings.task == TaskWord.DISTRIBUTION or problem.targets is None:
        return {"inside": float(np.mean(values > 0))}
    if problem.settings.task == TaskWord.PATTERN:
        return _classification_figures(values, problem.targets[rows])
    return _regression_figures(values - problem.targets[rows], problem.settings)


def _classification_figures(values: Floats, targets: Floats) -> dict[str, float]:
    predicted = values > 0
    true = targets > 0
    true_positives = np.count_nonzero(predicted & true)
    return {
        "accuracy": float(np.mean(predicted == true)),
        "precision": _share(true_positives, np.count_nonzero(predicted)),
        "recall": _share(true_positives, np.count_nonzero(true)),
    }


def _share(part: SupportsInt, whole: SupportsInt) -> float:
    return int(part) / int(whole) if int(whole) else np.nan


def _regression_figures(errors: Floats, settings: Settings) -> dict[str, float]:
    above_tube = np.maximum(errors - settings.epsilon_above, 0)
    below_tube = np.maximum(-errors - settings.epsilon_below, 0)
    with np.errstate(over="ignore"):
        return {
            "loss": float(np.mean(settings.loss_above * above_tube + settings.loss_below * below_tube)),
            "mean_absolute_error": float(np.mean(abs(errors))),
            "mean_squared_error": float(np.mean(errors**2)),
        }
