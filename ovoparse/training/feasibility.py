"""Refuses the settings that LIBSVM cannot carry out, and points out those that the task has no use for."""

from collections.abc import Iterator

from ovoparse.diagnostics import Code, Report
from ovoparse.model.kernels import Linear, UserKernel
from ovoparse.training.problem import Problem
from ovoparse.training.search import MOST_STEPS, nb_steps


def check_problem(problem: Problem, report: Report) -> None:
    stated = problem.stated
    for name, why in _inexpressible(problem):
        report.add(Code.UNTRAINABLE, stated[name].span, why)
    for name, why in _idle(problem):
        if name in stated:
            message = f"{stated[name].name} has no effect: {why}"
            report.add(Code.IDLE_SETTING, stated[name].span, message, severity="warning")
    if any(isinstance(part, UserKernel) and not part.function for part in problem.kernel.walk()):
        help = "give it with --user-kernel module:function (user_kernel=)"
        report.add(Code.UNTRAINABLE, problem.kernel_span, "this kernel needs the user's own code", help=help)
    settings = problem.settings
    if settings["search_C"] != "n" and not settings["cross_validation"] and not report.errors:
        report.add(
            Code.SEARCH_UNVALIDATED,
            problem.span("search_C"),
            "each C is judged on the examples that it was trained on, which favours the highest",
            severity="warning",
            help="add `cross_validation 5`",
        )


def _has_fixed_c(problem: Problem) -> bool:
    return problem.task == "distribution" or (problem.task == "pattern" and problem.settings["nu"] is not None)


def _inexpressible(problem: Problem) -> Iterator[tuple[str, str]]:
    settings, task = problem.settings, problem.task
    if not settings["biased"]:
        yield "biased", "LIBSVM always makes the alphas sum to 0, so it cannot train `unbiased`"
    for name in ("quadraticLoss+", "quadraticLoss-"):
        if settings[name]:
            yield name, "LIBSVM has only the linear loss, so it cannot train with a quadratic one"
    if settings["balance_cost"] and task != "pattern":
        yield "balance_cost", f"balance_cost weighs two classes, and {task} has none"
    for name in ("L-",) if task == "distribution" else () if settings["balance_cost"] else ("L+", "L-"):
        if settings[name] == 0:
            yield name, "with no loss on one side every alpha is 0, so there is nothing to learn"
    if settings["nu"] == 0:
        yield "nu", "with nu 0 every alpha is 0, so there is nothing to learn"
    if task == "distribution" and settings["nu"] is None:
        yield "task", "distribution needs nu, the share of the examples that may lie outside"
    if settings["convergence_epsilon"] == 0:
        yield "convergence_epsilon", "LIBSVM needs a convergence_epsilon above 0"
    if settings["search_C"] == "n":
        return
    if _has_fixed_c(problem):
        yield "search_C", f"there is no C to search for: {task} with nu has none"
    elif settings["loo_estim"] and not settings["cross_validation"]:
        yield "loo_estim", "LIBSVM has no leave-one-out estimate to judge each C by; use cross_validation"
    if nb_steps(settings) > MOST_STEPS and not settings["search_stop"]:
        yield "search_C", f"this search has more than {MOST_STEPS:,} steps; raise cdelta, or set search_stop"


def _idle(problem: Problem) -> Iterator[tuple[str, str]]:
    settings, task = problem.settings, problem.task
    if _has_fixed_c(problem) and settings["C"] not in (0, 1):
        yield "C", f"{task} with nu has no C"
    if task != "regression" or settings["nu"] is not None:
        why = "nu finds the width of the tube" if task == "regression" else f"{task} has no tube"
        yield from ((name, why) for name in ("epsilon+", "epsilon-") if settings[name])
    if settings["balance_cost"] and task == "pattern":
        yield from ((name, "balance_cost takes its place") for name in ("L+", "L-") if settings[name] != 1)
    if task == "distribution" and settings["L+"] not in (1, settings["L-"]):
        yield "L+", "distribution has no negative alphas"
    if settings["print_w"] and not isinstance(problem.kernel, Linear):
        yield "print_w", "only the dot kernel has weights"
    if settings["loo_estim"] and (settings["search_C"] == "n" or settings["cross_validation"]):
        yield "loo_estim", "no estimate is made; a cross_validation with a chunk for each example gives the true figure"
