"""mySVM's training parameters: their defaults, their ranges, and how they must fit together."""

import math
from collections.abc import Mapping
from typing import Any

from ovoparse.ast import Value
from ovoparse.checks.finite import check_finite_value
from ovoparse.diagnostics import Code, Report

DEFAULTS: Mapping[str, Any] = {
    "task": "regression",
    "C": 0.0,
    "nu": None,
    "L+": 1.0,
    "L-": 1.0,
    "balance_cost": False,
    "epsilon+": 0.0,
    "epsilon-": 0.0,
    "quadraticLoss+": False,
    "quadraticLoss-": False,
    "biased": True,
    "scale": True,
    "min_prediction": None,
    "format": "yx",
    "delimiter": " ",
    "cross_validation": 0,
    "cv_inorder": False,
    "cv_window": 0,
    "search_C": "n",
    "cmin": 1.0,
    "cmax": 1.0,
    "cdelta": 1.0,
    "search_stop": 0,
    "working_set_size": 10,
    "max_iterations": 100_000,
    "shrink_const": 50,
    "descend": 1e-15,
    "is_zero": 1e-10,
    "convergence_epsilon": 1e-3,
    "kernel_cache": 256,
    "verbosity": 3,
    "print_w": False,
    "loo_estim": False,
}

_AT_LEAST = {
    **dict.fromkeys(("nu", "L+", "L-", "epsilon+", "epsilon-", "cross_validation", "cv_window", "cmin"), 0),
    **dict.fromkeys(("search_stop", "max_iterations", "convergence_epsilon", "kernel_cache", "verbosity"), 0),
    "working_set_size": 2,
    "shrink_const": 1,
}
_POSITIVE = ("cmax", "cdelta", "is_zero")
_AT_MOST = {"nu": 1, "verbosity": 5}


def with_defaults(settings: Mapping[str, Value[Any]]) -> dict[str, Any]:
    values = {**DEFAULTS, **{name: given.value for name, given in settings.items()}}
    return {**values, "cv_inorder": values["cv_inorder"] or values["cv_window"] > 0}


def check_settings(settings: Mapping[str, Value[Any]], report: Report) -> None:
    errors = report.errors
    for name, given in settings.items():
        value = given.value
        if isinstance(value, float) and not check_finite_value(given, report):
            continue
        # `L` sets both weights, and unlike either alone it may not be 0.
        if (name in _POSITIVE or given.name == "L") and value <= 0:
            rule = "above 0"
        elif name in _AT_LEAST and not _AT_LEAST[name] <= value <= _AT_MOST.get(name, math.inf):
            rule = f"from {_AT_LEAST[name]} to {_AT_MOST[name]}" if name in _AT_MOST else f"at least {_AT_LEAST[name]}"
        else:
            continue
        report.add(Code.OUT_OF_RANGE, given.span, f"{given.name} must be {rule}, but is {value:g}")
    if report.errors == errors:
        _check_together(settings, report)


def _check_together(settings: Mapping[str, Value[Any]], report: Report) -> None:
    values = with_defaults(settings)
    mode, low, high, step = (values[name] for name in ("search_C", "cmin", "cmax", "cdelta"))

    def conflict(message: str, *names: str, harmless: bool = False) -> None:
        first, *others = (settings[name] for name in names if name in settings)
        related = [(other.span, f"{other.name} is set here") for other in others]
        report.add(
            Code.PARAMETER_CONFLICT, first.span, message, severity="warning" if harmless else "error", related=related
        )

    if low > high and (mode != "n" or {"cmin", "cmax"} <= settings.keys()):
        conflict(f"cmin is {low:g}, which is above cmax, {high:g}", "cmin", "cmax")
    elif mode == "m" and step <= 1 and low < high:
        conflict(f"search_C would never end: multiplying by cdelta = {step:g} does not raise C", "cdelta", "search_C")
    elif mode == "m" and low == 0:
        conflict("search_C would never end: multiplying cannot raise C from cmin = 0", "cmin", "search_C")
    elif mode == "a" and high + step == high:
        conflict(f"search_C would never end: adding cdelta = {step:g} does not change a C near cmax", "cdelta", "cmax")
    folds, window = values["cross_validation"], values["cv_window"]
    if folds == 1:
        conflict("cross-validation with one chunk leaves nothing to train on", "cross_validation")
    elif window and not folds:
        conflict("cv_window has no effect without cross_validation", "cv_window", harmless=True)
    elif window >= folds > 0:
        conflict(f"a window of {window} chunks leaves none of the {folds} to test on", "cv_window", "cross_validation")
