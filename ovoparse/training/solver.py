"""States mySVM's problem in LIBSVM's terms, and takes the solution back into mySVM's."""

from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from ovoparse.diagnostics import Code
from ovoparse.formats.mysvm.settings import TaskWord
from ovoparse.model import Model
from ovoparse.model.matrix import Floats
from ovoparse.training.prepared import Prepared, SolverInput
from ovoparse.training.problem import Problem, refusal

Estimator = Any
"""One of scikit-learn's wrappers of LIBSVM, which have no types."""

_LIBSVM_ITERATIONS = 10_000_000
"""LIBSVM's own limit, for a file that states none."""
_STEPS_AN_ITERATION = 5
"""An iteration of mySVM optimises ten alphas, and a step of LIBSVM two."""
_MOST_ITERATIONS = 2**31 - 1
"""LIBSVM counts them in a C int."""
_MOST_CACHE_MEGABYTES = 1 << 20
_TUBE_WIDENINGS = (1e2, 1e5, 1e8)
"""In units of the targets' range. A wider tube costs digits, so the narrowest that serves is taken."""


@dataclass(frozen=True, eq=False)
class Fit:
    """`alphas` and `b` are in scaled space. `lost` is the share of the alphas' weight that is_zero took away."""

    C: float
    alphas: Floats
    b: float
    converged: bool = True
    lost: float = 0.0

    def model(self, prepared: Prepared) -> Model:
        return replace(
            prepared.model,
            coefficients=self.alphas[None],
            intercepts=np.array([self.b]),
            parameters={**prepared.model.parameters, "C": self.C},
        )


class _Sample(NamedTuple):
    """What an estimator is fitted on."""

    rows: SolverInput
    targets: Floats | None
    weights: Floats


def libsvm() -> ModuleType:
    try:
        from sklearn import svm
    except ImportError as error:
        raise ImportError('training needs scikit-learn: pip install ".[sklearn]"') from error
    module: ModuleType = svm
    return module


def solve(prepared: Prepared, C: float) -> Fit:
    """A C of 0 or less is the automatic one."""
    C = _effective_c(prepared, C)
    match prepared.problem.settings.task:
        case TaskWord.PATTERN:
            fit = _classification(prepared, C)
        case TaskWord.REGRESSION:
            fit = _regression(prepared, C)
        case TaskWord.DISTRIBUTION:
            fit = _one_class(prepared, C)
    fit = _without_tiny_alphas(fit, prepared.problem)
    if prepared.shift is None:
        return fit
    # The solver saw x − shift, so its w·x is too high by w·shift on the true features.
    weights = prepared.rows.T @ fit.alphas
    return replace(fit, b=fit.b - float(prepared.shift @ weights))


def _effective_c(prepared: Prepared, C: float) -> float:
    settings = prepared.problem.settings
    if settings.nu is None:
        return C if C > 0 else prepared.automatic_c
    if C > 0 and settings.has_c:
        return C
    return 1.0


def _without_tiny_alphas(fit: Fit, problem: Problem) -> Fit:
    sizes = abs(fit.alphas)
    threshold = problem.settings.is_zero
    if "is_zero" not in problem.stated:
        # Unscaled data can make every alpha tiny, so only a stated is_zero is taken as an absolute size.
        threshold *= min(1, sizes.max())
    is_tiny = sizes <= threshold
    lost = float(sizes[is_tiny].sum() / (sizes.sum() or 1))
    return replace(fit, alphas=np.where(is_tiny, 0.0, fit.alphas), lost=lost)


def _loss_weights(prepared: Prepared) -> tuple[float, float]:
    """L+ and L−: the weights of a value that is too high, and of one that is too low."""
    settings = prepared.problem.settings
    targets = prepared.model.targets
    if settings.balances_cost and targets is not None:
        # Each class is weighed by the other's share.
        return float(np.mean(targets > 0)), float(np.mean(targets < 0))
    return settings.loss_above, settings.loss_below


def _classification(prepared: Prepared, C: float) -> Fit:
    targets = prepared.model.targets
    assert targets is not None
    if not np.ptp(targets):
        # A fold may have one class only, which LIBSVM refuses. The best model then always answers that class.
        return Fit(C, np.zeros(len(targets)), float(targets[0]))
    above, below = _loss_weights(prepared)
    # A positive example can only be scored too low, and a negative one too high.
    weights = prepared.costs * np.where(targets > 0, below, above)
    sample = _Sample(prepared.rows, targets, weights)
    if prepared.problem.settings.nu is None:
        return _fit(libsvm().SVC(C=C), sample, prepared, C)
    # Both classes' alphas have the same sum, so the lighter class bounds it.
    room = 2 * min(weights[targets > 0].sum(), weights[targets < 0].sum())
    return _fit(libsvm().NuSVC(nu=_nu(prepared, weights, room)), sample, prepared, C)


def _one_class(prepared: Prepared, C: float) -> Fit:
    _, below = _loss_weights(prepared)
    weights = prepared.costs * below
    estimator = libsvm().OneClassSVM(nu=_nu(prepared, weights, weights.sum()))
    fit = _fit(estimator, _Sample(prepared.rows, None, weights), prepared, C)
    # LIBSVM's alphas sum to nu times the number of rows, and mySVM's to nu.
    return replace(fit, alphas=fit.alphas / len(weights), b=fit.b / len(weights))


def _regression(prepared: Prepared, C: float) -> Fit:
    settings = prepared.problem.settings
    output = prepared.model.output
    assert prepared.model.targets is not None
    targets = (prepared.model.targets - output.shift) / output.factor
    half_width = 0.0
    if settings.nu is None:
        # A tube that is wider on one side is a symmetric one around shifted targets.
        above = settings.epsilon_above / output.factor
        below = settings.epsilon_below / output.factor
        targets = targets + (above - below) / 2
        half_width = (above + below) / 2
    if settings.copies > 1:
        return _lopsided_regression(prepared, C, targets, half_width)
    loss, _ = _loss_weights(prepared)
    sample = _Sample(prepared.rows, targets, prepared.costs * loss)
    return _fit(_regressor(prepared, C, half_width, sample.weights), sample, prepared, C)


def _lopsided_regression(prepared: Prepared, C: float, targets: Floats, half_width: float) -> Fit:
    """With another loss above the tube than below it.

    LIBSVM bounds an alpha alike on both sides. So each row goes in twice, in a wider tube: one copy is moved down
    until only the upper edge matters, and the other up. Each has its own weight.
    """
    above, below = _loss_weights(prepared)
    weights = np.concatenate([prepared.costs * above, prepared.costs * below])
    rows = _doubled(prepared)
    target_range = float(np.ptp(targets)) or 1.0
    for times in _TUBE_WIDENINGS:
        widening = times * target_range
        moved = np.concatenate([targets - widening, targets + widening])
        estimator = _regressor(prepared, C, half_width + widening, weights)
        fit = _fit(estimator, _Sample(rows, moved, weights), prepared, C)
        upper, lower = fit.alphas.reshape(2, len(targets))
        # The signs prove that no value came near a far edge, so that the solution is the exact one.
        if (upper.max() <= 0 <= lower.min()) or not fit.converged:
            return replace(fit, alphas=upper + lower)
    raise refusal(Code.UNTRAINABLE, prepared.problem.span("L+", "L-"), "L+ and L- are too far apart for LIBSVM")


def _doubled(prepared: Prepared) -> SolverInput:
    if prepared.is_gram:
        return np.tile(prepared.rows, (2, 2))
    return prepared.rows[np.tile(np.arange(len(prepared.costs)), 2)]


def _regressor(prepared: Prepared, C: float, epsilon: float, weights: Floats) -> Estimator:
    if prepared.problem.settings.nu is None:
        return libsvm().SVR(C=C, epsilon=epsilon)
    above, below = _loss_weights(prepared)
    room = 2 * prepared.costs.sum() / (1 / above + 1 / below)
    # With nu, mySVM's C bounds the sum of the alphas and LIBSVM's each one.
    return libsvm().NuSVR(C=C / len(prepared.costs), nu=_nu(prepared, weights, room))


def _nu(prepared: Prepared, weights: Floats, room: float) -> float:
    """mySVM's nu is a share of the number of rows and LIBSVM's one of their weights, which bound it by `room`."""
    problem = prepared.problem
    nu = problem.settings.nu
    assert nu is not None
    count = len(prepared.costs)
    if nu * count > room * (1 + 1e-12):
        bound_by = "the smaller class" if problem.settings.task == TaskWord.PATTERN else "the weight of the loss"
        message = f"nu is {nu:g}, but on {count:,} training examples {bound_by} allows at most {room / count:.4g}"
        raise refusal(Code.UNTRAINABLE, problem.span("nu"), message)
    # At the very limit every alpha is at its bound, and LIBSVM finds no b.
    return float(min(nu * count, room * (1 - 1e-9)) / weights.sum())


def _fit(estimator: Estimator, sample: _Sample, prepared: Prepared, C: float) -> Fit:
    problem = prepared.problem
    estimator.set_params(
        **prepared.kernel_arguments,
        tol=problem.settings.tolerance,
        cache_size=min(max(problem.settings.cache_megabytes, 1), _MOST_CACHE_MEGABYTES),
        max_iter=_most_steps(problem),
    )
    try:
        estimator.fit(sample.rows, sample.targets, sample_weight=sample.weights)
    except ValueError as error:
        first_sentence = str(error).split(".")[0]
        message = f"LIBSVM found no solution: {first_sentence}"
        raise refusal(Code.UNTRAINABLE, problem.kernel_span, message, _advice(problem)) from error
    # scikit-learn keeps only the support vectors' alphas, as a sparse matrix if the rows were one.
    found = estimator.dual_coef_
    if not isinstance(found, np.ndarray):
        found = found.toarray()
    alphas = np.zeros(len(sample.weights))
    alphas[estimator.support_] = found.ravel()
    return Fit(C, alphas, float(estimator.intercept_[0]), converged=not estimator.fit_status_)


def _most_steps(problem: Problem) -> int:
    if "max_iterations" not in problem.stated:
        return _LIBSVM_ITERATIONS
    return min(problem.settings.max_iterations * _STEPS_AN_ITERATION, _MOST_ITERATIONS)


def _advice(problem: Problem) -> str:
    settings = problem.settings
    if settings.nu is not None and settings.task == TaskWord.PATTERN:
        return "where the classes overlap, a low nu leaves no margin; raise it"
    advice = "the kernel's values or C may be too large or too small"
    return advice if settings.scales else f"{advice}; try `scale`"
