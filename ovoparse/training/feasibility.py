"""Refuses the settings that LIBSVM cannot carry out, and points out those that the task has no use for."""

from collections.abc import Iterator
from typing import NamedTuple

from ovoparse.diagnostics import Code, Report, Severity
from ovoparse.formats.mysvm.settings import TaskWord
from ovoparse.model.kernels import Linear
from ovoparse.training.problem import Problem
from ovoparse.training.search import MOST_STEPS, nb_steps
from ovoparse.training.settings import Settings


class _Objection(NamedTuple):
    setting: str
    reason: str


def check_problem(problem: Problem, report: Report) -> bool:
    """Gives whether the problem can be trained."""
    settings = problem.settings
    obstacles = [*_beyond_libsvm(settings), *_nothing_to_learn(settings), *_hopeless_search(settings)]
    for setting, reason in obstacles:
        report.add(Code.UNTRAINABLE, problem.stated[setting].span, reason)
    for setting, reason in (*_idle_in_the_loss(settings), *_idle_otherwise(problem)):
        if stated := problem.stated.get(setting):
            report.add(
                Code.IDLE_SETTING, stated.span, f"{stated.name} has no effect: {reason}", severity=Severity.WARNING
            )
    lacks_code = not problem.kernel.can_evaluate
    if lacks_code:
        help = "give it with --user-kernel module:function (user_kernel=)"
        report.add(Code.UNTRAINABLE, problem.kernel_span, "this kernel needs the user's own code", help=help)
    if obstacles or lacks_code:
        return False
    if settings.search.is_on and not settings.nb_chunks:
        report.add(
            Code.SEARCH_UNVALIDATED,
            problem.span("search_C"),
            "each C is judged on the examples that it was trained on, which favours the highest",
            severity=Severity.WARNING,
            help="add `cross_validation 5`",
        )
    return True


def _beyond_libsvm(settings: Settings) -> Iterator[_Objection]:
    if not settings.by_name["biased"]:
        yield _Objection("biased", "LIBSVM always makes the alphas sum to 0, so it cannot train `unbiased`")
    for name in ("quadraticLoss+", "quadraticLoss-"):
        if settings.by_name[name]:
            yield _Objection(name, "LIBSVM has only the linear loss, so it cannot train with a quadratic one")
    if settings.balances_cost and settings.task != TaskWord.PATTERN:
        yield _Objection("balance_cost", f"balance_cost weighs two classes, and {settings.task} has none")
    if settings.tolerance == 0:
        yield _Objection("convergence_epsilon", "LIBSVM needs a convergence_epsilon above 0")


def _nothing_to_learn(settings: Settings) -> Iterator[_Objection]:
    for name in _losses_in_use(settings):
        if settings.by_name[name] == 0:
            yield _Objection(name, "with no loss on one side every alpha is 0, so there is nothing to learn")
    if settings.nu == 0:
        yield _Objection("nu", "with nu 0 every alpha is 0, so there is nothing to learn")
    if settings.task == TaskWord.DISTRIBUTION and settings.nu is None:
        yield _Objection("task", "distribution needs nu, the share of the examples that may lie outside")


def _losses_in_use(settings: Settings) -> tuple[str, ...]:
    if settings.task == TaskWord.DISTRIBUTION:
        # All examples are of one class, so a value can only be too low.
        return ("L-",)
    if settings.balances_cost:
        return ()
    return "L+", "L-"


def _hopeless_search(settings: Settings) -> Iterator[_Objection]:
    search = settings.search
    if not search.is_on:
        return
    if not settings.has_c:
        yield _Objection("search_C", f"there is no C to search for: {settings.task} with nu has none")
    elif settings.by_name["loo_estim"] and not settings.nb_chunks:
        yield _Objection("loo_estim", "LIBSVM has no leave-one-out estimate to judge each C by; use cross_validation")
    if nb_steps(search) > MOST_STEPS and not search.patience:
        reason = f"this search has more than {MOST_STEPS:,} steps; raise cdelta, or set search_stop"
        yield _Objection("search_C", reason)


def _idle_in_the_loss(settings: Settings) -> Iterator[_Objection]:
    """A setting at the value that changes nothing is no mistake, and is passed over."""
    task = settings.task
    if reason := _why_epsilon_is_idle(settings):
        for name in ("epsilon+", "epsilon-"):
            if settings.by_name[name] != 0:
                yield _Objection(name, reason)
    if settings.balances_cost and task == TaskWord.PATTERN:
        for name in ("L+", "L-"):
            if settings.by_name[name] != 1:
                yield _Objection(name, "balance_cost takes its place")
    # `L` sets both sides, so an L+ that equals L- may not have been asked for.
    if task == TaskWord.DISTRIBUTION and settings.loss_above not in (1, settings.loss_below):
        yield _Objection("L+", "distribution has no negative alphas")


def _why_epsilon_is_idle(settings: Settings) -> str | None:
    if settings.task != TaskWord.REGRESSION:
        return f"{settings.task} has no tube"
    if settings.nu is not None:
        return "nu finds the width of the tube"
    return None


def _idle_otherwise(problem: Problem) -> Iterator[_Objection]:
    settings = problem.settings
    if not settings.has_c and settings.C not in (0, 1):
        yield _Objection("C", f"{settings.task} with nu has no C")
    if settings.by_name["print_w"] and not isinstance(problem.kernel, Linear):
        yield _Objection("print_w", "only the dot kernel has weights")
    # A search that would be judged by the estimate is refused instead.
    if settings.by_name["loo_estim"] and (not settings.search.is_on or settings.nb_chunks):
        reason = "no estimate is made; a cross_validation with a chunk for each example gives the true figure"
        yield _Objection("loo_estim", reason)
