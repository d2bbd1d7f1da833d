"""mySVM's training parameters: their defaults, their ranges, and how they must fit together."""

import math
from collections.abc import Mapping
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

from ovoparse.ast import Value
from ovoparse.ast.parts import Scalar
from ovoparse.checks.finite import check_finite_value
from ovoparse.diagnostics import Code, Report, Severity

if TYPE_CHECKING:
    from ovoparse.audit.objective import Objective

Settings = Mapping[str, Value[Scalar]]
"""The parameters that a file states, by the names in `DEFAULTS`."""


class TaskWord(StrEnum):
    """mySVM's words for classification, regression and one-class estimation."""

    PATTERN = auto()
    REGRESSION = auto()
    DISTRIBUTION = auto()


class Search(StrEnum):
    """The values of `search_C`. A file's word counts by its first letter."""

    NONE = "n"
    ADD = "a"
    MULTIPLY = "m"
    GOLDEN_SECTION = "g"


# The values are plain, since users see them in `Model.parameters`, where each has its own type.
DEFAULTS: Mapping[str, Any] = {
    # The problem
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
    # How rows are written
    "format": "yx",
    "delimiter": " ",
    # Cross-validation, and the search for C
    "cross_validation": 0,
    "cv_inorder": False,
    "cv_window": 0,
    "search_C": "n",
    "cmin": 1.0,
    "cmax": 1.0,
    "cdelta": 1.0,
    "search_stop": 0,
    # The solver
    "working_set_size": 10,
    "max_iterations": 100_000,
    "shrink_const": 50,
    "descend": 1e-15,
    "is_zero": 1e-10,
    "convergence_epsilon": 1e-3,
    "kernel_cache": 256,
    # What is printed
    "verbosity": 3,
    "print_w": False,
    "loo_estim": False,
}


class _Range(NamedTuple):
    """The values that a parameter may have. Both ends belong to it."""

    least: int
    most: float = math.inf


_RANGES = {
    "nu": _Range(0, 1),
    "L+": _Range(0),
    "L-": _Range(0),
    "epsilon+": _Range(0),
    "epsilon-": _Range(0),
    "cross_validation": _Range(0),
    "cv_window": _Range(0),
    "cmin": _Range(0),
    "search_stop": _Range(0),
    "working_set_size": _Range(2),
    "max_iterations": _Range(0),
    "shrink_const": _Range(1),
    "convergence_epsilon": _Range(0),
    "kernel_cache": _Range(0),
    "verbosity": _Range(0, 5),
}
_POSITIVE = ("cmax", "cdelta", "is_zero")


class _Conflict(NamedTuple):
    """Parameters that do not fit together. The first of `names` that the file states gets the diagnostic."""

    message: str
    names: tuple[str, ...]
    severity: Severity = Severity.ERROR


def with_defaults(settings: Settings) -> dict[str, Any]:
    """The value of every parameter."""
    values = dict(DEFAULTS)
    for name, given in settings.items():
        values[name] = given.value
    # A window of earlier chunks has a meaning only if the rows keep their order.
    if values["cv_window"] > 0:
        values["cv_inorder"] = True
    return values


def objective_of(parameters: Mapping[str, Any]) -> "Objective":
    """What training with these parameters optimises, in the audits' terms."""
    from ovoparse.audit.objective import Objective

    values = {**DEFAULTS, **parameters}
    return Objective(
        has_free_intercept=bool(values["biased"]),
        has_learnt_margin=bool(values["nu"]),
        has_quadratic_loss=bool(values["quadraticLoss+"] or values["quadraticLoss-"]),
        epsilon=max(values["epsilon+"], values["epsilon-"]),
    )


def check_settings(settings: Settings, report: Report) -> None:
    are_in_range = [_check_range(name, given, report) for name, given in settings.items()]
    # A value that is out of range would cause conflicts that are no faults of their own.
    if not all(are_in_range):
        return
    for conflict in (_search_conflict(settings), _validation_conflict(settings)):
        if conflict:
            _report_conflict(conflict, settings, report)


def _check_range(name: str, given: Value[Scalar], report: Report) -> bool:
    value = given.value
    if isinstance(value, str):
        return True
    if isinstance(value, float) and not check_finite_value(Value(value, given.span), report):
        return False
    rule = _broken_rule(name, given.name, value)
    if rule:
        report.add(Code.OUT_OF_RANGE, given.span, f"{given.name} must be {rule}, but is {value:g}")
    return rule is None


def _broken_rule(name: str, keyword: str, value: float) -> str | None:
    """The parameter's range in words, if the value is outside it."""
    # `L` sets both weights, and unlike either alone it may not be 0.
    must_be_positive = name in _POSITIVE or keyword == "L"
    if must_be_positive and value <= 0:
        return "above 0"
    allowed = _RANGES.get(name)
    if allowed is None or allowed.least <= value <= allowed.most:
        return None
    if allowed.most == math.inf:
        return f"at least {allowed.least}"
    return f"from {allowed.least} to {allowed.most}"


def _search_conflict(settings: Settings) -> _Conflict | None:
    """The search for C steps from cmin to cmax, and must get there."""
    values = with_defaults(settings)
    search, step = values["search_C"], values["cdelta"]
    low, high = values["cmin"], values["cmax"]

    # Without a search, one bound alone is not held against the other's default.
    bounds_matter = search != Search.NONE or {"cmin", "cmax"} <= settings.keys()
    if low > high and bounds_matter:
        return _Conflict(f"cmin is {low:g}, which is above cmax, {high:g}", ("cmin", "cmax"))
    if search == Search.MULTIPLY and step <= 1 and low < high:
        message = f"search_C would never end: multiplying by cdelta = {step:g} does not raise C"
        return _Conflict(message, ("cdelta", "search_C"))
    if search == Search.MULTIPLY and low == 0:
        return _Conflict("search_C would never end: multiplying cannot raise C from cmin = 0", ("cmin", "search_C"))
    if search == Search.ADD and high + step == high:
        message = f"search_C would never end: adding cdelta = {step:g} does not change a C near cmax"
        return _Conflict(message, ("cdelta", "cmax"))
    return None


def _validation_conflict(settings: Settings) -> _Conflict | None:
    """Cross-validation needs a chunk to train on and one to test on."""
    values = with_defaults(settings)
    nb_folds, window = values["cross_validation"], values["cv_window"]
    if nb_folds == 1:
        return _Conflict("cross-validation with one chunk leaves nothing to train on", ("cross_validation",))
    if window and not nb_folds:
        return _Conflict("cv_window has no effect without cross_validation", ("cv_window",), severity=Severity.WARNING)
    if window >= nb_folds > 0:
        message = f"a window of {window} chunks leaves none of the {nb_folds} to test on"
        return _Conflict(message, ("cv_window", "cross_validation"))
    return None


def _report_conflict(conflict: _Conflict, settings: Settings, report: Report) -> None:
    first, *others = (settings[name] for name in conflict.names if name in settings)
    related = [(other.span, f"{other.name} is set here") for other in others]
    report.add(Code.PARAMETER_CONFLICT, first.span, conflict.message, severity=conflict.severity, related=related)
