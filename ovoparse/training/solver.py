"""States mySVM's problem in LIBSVM's terms, and takes the solution back into mySVM's."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ovoparse.diagnostics import Code
from ovoparse.model import Model
from ovoparse.model.matrix import Floats
from ovoparse.training.problem import refusal
from ovoparse.training.stage import Stage, copies

_LIBSVM_ITERATIONS = 10_000_000
"""LIBSVM's own limit, for a file that states none."""
_STEPS_AN_ITERATION = 5
"""An iteration of mySVM optimises ten alphas, and a step of LIBSVM two."""
_REACHES = (1e2, 1e5, 1e8)


@dataclass(frozen=True, eq=False)
class Fit:
    """`alphas` and `b` are in scaled space. `lost` is the share of the alphas' weight that is_zero took away."""

    C: float
    alphas: Floats
    b: float
    converged: bool = True
    lost: float = 0.0

    def model(self, stage: Stage) -> Model:
        parameters = {**stage.model.parameters, "C": self.C}
        return replace(
            stage.model, coefficients=self.alphas[None], intercepts=np.array([self.b]), parameters=parameters
        )


def libsvm() -> Any:
    try:
        from sklearn import svm
    except ImportError as error:
        raise ImportError('training needs scikit-learn: pip install ".[sklearn]"') from error
    return svm


def loss_weights(stage: Stage) -> tuple[float, float]:
    """L+ and L−: the weights of a value that is too high, and of one that is too low."""
    settings, targets = stage.problem.settings, stage.model.targets
    if settings["balance_cost"] and targets is not None:
        return float(np.mean(targets > 0)), float(np.mean(targets < 0))
    return settings["L+"], settings["L-"]


def solve(stage: Stage, C: float) -> Fit:
    """A C of 0 or less is the automatic one."""
    problem = stage.problem
    if problem.settings["nu"] is not None:
        C = C if C > 0 and problem.task == "regression" else 1.0
    elif C <= 0:
        C = stage.automatic_c
    fit = {"pattern": _pattern, "regression": _regression, "distribution": _distribution}[problem.task](stage, C)
    sizes = abs(fit.alphas)
    # Unscaled data can make every alpha tiny, so only a stated is_zero is taken as an absolute size.
    small = sizes <= problem.settings["is_zero"] * (1 if "is_zero" in problem.stated else min(1, sizes.max()))
    alphas = np.where(small, 0.0, fit.alphas)
    b = fit.b if stage.shift is None else fit.b - float(stage.shift @ (stage.given.T @ alphas))
    return replace(fit, alphas=alphas, b=b, lost=float(sizes[small].sum() / (sizes.sum() or 1)))


def _costs(stage: Stage) -> Floats:
    return np.ones(len(stage.model.vectors)) if stage.cost is None else stage.cost


def _pattern(stage: Stage, C: float) -> Fit:
    targets, nu = stage.model.targets, stage.problem.settings["nu"]
    assert targets is not None
    if not np.ptp(targets):
        return Fit(C, np.zeros(len(targets)), float(targets[0]))
    high, low = loss_weights(stage)
    weights = _costs(stage) * np.where(targets > 0, low, high)
    if nu is None:
        return _fit(stage, C, libsvm().SVC(C=C), stage.given, targets, weights)
    room = 2 * min(weights[targets > 0].sum(), weights[targets < 0].sum())
    return _fit(stage, C, libsvm().NuSVC(nu=_nu(stage, weights, room)), stage.given, targets, weights)


def _distribution(stage: Stage, C: float) -> Fit:
    weights = _costs(stage) * loss_weights(stage)[1]
    fit = _fit(stage, C, libsvm().OneClassSVM(nu=_nu(stage, weights, weights.sum())), stage.given, None, weights)
    return replace(fit, alphas=fit.alphas / len(weights), b=fit.b / len(weights))


def _regression(stage: Stage, C: float) -> Fit:
    settings, output, costs = stage.problem.settings, stage.model.output, _costs(stage)
    assert stage.model.targets is not None
    targets, count = (stage.model.targets - output.shift) / output.factor, len(costs)
    high, low = loss_weights(stage)
    weights = costs * high if copies(stage.problem) == 1 else np.concatenate([costs * high, costs * low])
    half_width = 0.0
    if settings["nu"] is None:
        # A tube that is wider on one side is a symmetric one around shifted targets.
        above, below = settings["epsilon+"] / output.factor, settings["epsilon-"] / output.factor
        targets, half_width = targets + (above - below) / 2, (above + below) / 2

    def estimator(epsilon: float) -> Any:
        if settings["nu"] is None:
            return libsvm().SVR(C=C, epsilon=epsilon)
        return libsvm().NuSVR(C=C / count, nu=_nu(stage, weights, 2 * costs.sum() / (1 / high + 1 / low)))

    if len(weights) == count:
        return _fit(stage, C, estimator(half_width), stage.given, targets, weights)
    # LIBSVM bounds an alpha alike on both sides. So each row goes in twice, in a tube that is wider by `reach`:
    # one copy is moved down until only the upper edge matters, and the other up. Each has its own weight.
    given = np.tile(stage.given, (2, 2)) if stage.is_gram else stage.given[np.tile(np.arange(count), 2)]
    for times in _REACHES:
        reach = times * (float(np.ptp(targets)) or 1.0)
        moved = np.concatenate([targets - reach, targets + reach])
        fit = _fit(stage, C, estimator(half_width + reach), given, moved, weights)
        upper, lower = fit.alphas.reshape(2, count)
        # The signs prove that no value came near a far edge, so that the solution is the exact one.
        if (upper.max() <= 0 <= lower.min()) or not fit.converged:
            return replace(fit, alphas=upper + lower)
    raise refusal(Code.UNTRAINABLE, stage.problem.span("L+", "L-"), "L+ and L- are too far apart for LIBSVM")


def _nu(stage: Stage, weights: Floats, room: float) -> float:
    """mySVM's nu is a share of the number of rows and LIBSVM's one of their weights, which bound it by `room`."""
    nu, count = stage.problem.settings["nu"], len(stage.model.vectors)
    if nu * count > room * (1 + 1e-12):
        why = "the smaller class" if stage.problem.task == "pattern" else "the weight of the loss"
        message = f"nu is {nu:g}, but on {count:,} training examples {why} allows at most {room / count:.4g}"
        raise refusal(Code.UNTRAINABLE, stage.problem.span("nu"), message)
    # At the very limit every alpha is at its bound, and LIBSVM finds no b.
    return float(min(nu * count, room * (1 - 1e-9)) / weights.sum())


def _fit(stage: Stage, C: float, estimator: Any, given: Any, targets: Floats | None, weights: Floats) -> Fit:
    problem, settings = stage.problem, stage.problem.settings
    is_limited = "max_iterations" in problem.stated
    limit = settings["max_iterations"] * _STEPS_AN_ITERATION if is_limited else _LIBSVM_ITERATIONS
    estimator.set_params(
        **stage.kernel,
        tol=settings["convergence_epsilon"],
        cache_size=min(max(settings["kernel_cache"], 1), 1 << 20),
        max_iter=min(limit, 2**31 - 1),
    )
    try:
        estimator.fit(given, targets, sample_weight=weights)
    except ValueError as error:
        help = "the kernel's values or C may be too large or too small" + "; try `scale`" * (not settings["scale"])
        if settings["nu"] is not None and problem.task == "pattern":
            help = "where the classes overlap, a low nu leaves no margin; raise it"
        message = f"LIBSVM found no solution: {str(error).split('.')[0]}"
        raise refusal(Code.UNTRAINABLE, problem.kernel_span, message, help) from error
    found, alphas = estimator.dual_coef_, np.zeros(len(weights))
    alphas[estimator.support_] = (found if isinstance(found, np.ndarray) else found.toarray()).ravel()
    return Fit(C, alphas, float(estimator.intercept_[0]), converged=not estimator.fit_status_)
