"""Cross-validation: the folds, and the figures of each C on each of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from ovoparse.diagnostics import Code
from ovoparse.model.matrix import Floats, Integers
from ovoparse.system.progress import progress
from ovoparse.system.threads import thread_count
from ovoparse.training.outcome import Folds, Score, Trial
from ovoparse.training.problem import Problem, refusal
from ovoparse.training.search import is_adaptive, nb_steps
from ovoparse.training.solver import Fit, solve
from ovoparse.training.stage import MOST_GRAM_ROWS, Stage, copies, kernel_values, prepare
from ovoparse.training.workers import side_by_side

_MOST_CELLS = MOST_GRAM_ROWS**2
"""What the Gram matrices of the folds may take together, unless one alone needs it."""


def folds_of(problem: Problem, seed: int) -> Folds:
    """With more chunks than examples, each example is one."""
    settings, count = problem.settings, len(problem.rows)
    nb_chunks, window = min(settings["cross_validation"], count), settings["cv_window"]
    if window >= nb_chunks > 0:
        message = f"a window of {window:,} chunks leaves none of the {count:,} examples to test on"
        raise refusal(Code.UNTRAINABLE, problem.span("cv_window"), message)
    order = np.arange(count) if settings["cv_inorder"] else np.random.default_rng(seed).permutation(count)
    return Folds(order, nb_chunks, window if nb_chunks else 0)


@dataclass(frozen=True, eq=False)
class _Fold:
    """`across` has the kernel's values between the `tested` rows and the stage's, if the stage is a Gram matrix."""

    stage: Stage
    tested: Integers
    across: Floats | None

    def score(self, C: float) -> Score:
        stage, fit = self.stage, solve(self.stage, C)
        if self.across is None:
            values = fit.model(stage).decision_function(stage.problem.rows[self.tested])
        else:
            values = stage.model.output(self.across @ fit.alphas + fit.b)
        figures = _figures(stage.problem, self.tested, values)
        return Score(fit.C, figures, int(np.count_nonzero(fit.alphas)), fit.converged)


class Trainer:
    """Makes the fits of one run. Without folds, a C is judged on the training rows themselves."""

    def __init__(self, problem: Problem, folds: Folds) -> None:
        self._problem, self._folds = problem, folds
        self._reused = nb_steps(problem.settings) > 1
        self._kept: dict[int, _Fold] = {}
        self._room = max(1, _MOST_CELLS // (len(problem.rows) * copies(problem)) ** 2)

    @cached_property
    def whole(self) -> Stage:
        shares = not self._folds or not self._problem.settings["scale"]
        return prepare(self._problem, slice(None), reused=self._reused and shares)

    def fit(self, C: float) -> Fit:
        """On all the rows."""
        stage = self.whole
        return side_by_side(lambda C: solve(stage, C), [C], lambda _: progress("training", 0, None), 1)[0]

    def judge(self, values: Sequence[float]) -> list[Trial]:
        """A few folds at a time meet every C, so that no Gram matrix is needed again and few are held."""
        settings, count = self._problem.settings, max(1, len(self._folds))
        work = "searching for C" if settings["search_C"] != "n" else "cross-validating"
        total = None if is_adaptive(settings) else count * len(values)
        scores: list[Score] = []

        def tick(done: int) -> None:
            progress(work, len(scores) + done, total)

        while (first := len(scores) // len(values)) < count:
            folds = [self._fold(first)]
            room = self._room if folds[0].stage.is_gram else count * len(values)
            folds += map(self._fold, range(first + 1, min(count, first + min(room, 4 * thread_count()))))
            jobs = list(product(folds, values))
            # Fits share their fold's matrix, unless each doubles it for itself.
            most = room if copies(self._problem) > 1 else len(jobs)
            scores.extend(side_by_side(lambda job: job[0].score(job[1]), jobs, tick, most))
            del folds, jobs
        return [Trial(tuple(scores[place :: len(values)])) for place in range(len(values))]

    def _fold(self, number: int) -> _Fold:
        if number in self._kept:
            return self._kept[number]
        problem = self._problem
        if not self._folds:
            return _Fold(self.whole, np.arange(len(problem.rows)), self.whole.given if self.whole.is_gram else None)
        trained, tested = self._folds[number]
        if not problem.settings["scale"] and self.whole.is_gram:
            # Unscaled, every fold sees the same kernel values.
            gram = self.whole.given
            stage = prepare(problem, trained, gram=gram[np.ix_(trained, trained)])
            return _Fold(stage, tested, gram[np.ix_(tested, trained)])
        stage = prepare(problem, trained, reused=self._reused)
        fold = _Fold(stage, tested, kernel_values(stage.model, problem.rows[tested]) if stage.is_gram else None)
        if is_adaptive(problem.settings) and len(self._kept) < self._room:
            self._kept[number] = fold
        return fold


def _figures(problem: Problem, rows: Integers, values: Floats) -> dict[str, float]:
    if problem.task == "distribution" or problem.targets is None:
        return {"inside": float(np.mean(values > 0))}
    targets, settings = problem.targets[rows], problem.settings
    if problem.task == "pattern":
        said, true = values > 0, targets > 0
        hits = np.count_nonzero(said & true)
        return {
            "accuracy": float(np.mean(said == true)),
            "precision": hits / np.count_nonzero(said) if said.any() else np.nan,
            "recall": hits / np.count_nonzero(true) if true.any() else np.nan,
        }
    miss = values - targets
    above, below = np.maximum(miss - settings["epsilon+"], 0), np.maximum(-miss - settings["epsilon-"], 0)
    with np.errstate(over="ignore"):
        return {
            "loss": float(np.mean(settings["L+"] * above + settings["L-"] * below)),
            "mean_absolute_error": float(np.mean(abs(miss))),
            "mean_squared_error": float(np.mean(miss**2)),
        }
