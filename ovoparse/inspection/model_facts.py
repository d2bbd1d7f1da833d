"""What there is to say about a model, as plain values."""

from itertools import combinations
from typing import Any

import numpy as np

from ovoparse.checks.kernels import parameters_of
from ovoparse.checks.settings import DEFAULTS
from ovoparse.inspection.forms import linear_form
from ovoparse.interop.folding import hyperplanes
from ovoparse.model import Model
from ovoparse.model.decision import Density, Logistic, Platt
from ovoparse.model.kernels import Kernel, Precomputed, Sum, UserKernel
from ovoparse.model.matrix import Integers, Sparse, all_finite

_PROBABILITIES = {"platt": Platt, "logistic": Logistic, "density": Density}


def model_facts(model: Model) -> dict[str, Any]:
    counts = np.bincount(sides_of(model)[in_use(model)], minlength=model.nb_classes).tolist()
    has_counts = model.coefficients is not None and model.task == "classification"
    output, probability = model.output, model.probability
    return {
        "kind": "model",
        "format": model.format,
        "task": model.task,
        "kernel": kernel_facts(model.kernel),
        "nb_ins": model.nb_ins,
        "index_base": None if model.fixed_width else model.index_base,
        "nb_svs": None if model.coefficients is None else int(in_use(model).sum()),
        "nb_rows": len(model.vectors),
        "classes": [
            {"name": name, "nb_svs": counts[number] if has_counts else None}
            for number, name in enumerate(model.classes)
        ],
        "decision": decision_rule(model),
        "positive": model.classes[model.positive] if model.nb_classes == 2 else None,
        "probability": next((name for name, kind in _PROBABILITIES.items() if isinstance(probability, kind)), None),
        "standardized": model.scaling is not None,
        "output": {"factor": output.factor, "shift": output.shift, "floor": output.floor},
        "intercepts": model.intercepts,
        "hyperplanes": _hyperplanes(linear) if (linear := linear_form(model)) else None,
        "parameters": {
            name: value for name, value in model.parameters.items() if name not in DEFAULTS or DEFAULTS[name] != value
        },
    }


def kernel_facts(kernel: Kernel) -> dict[str, Any]:
    parameters = {name: getattr(kernel, name) for name in parameters_of(kernel.kind)}
    if isinstance(kernel, UserKernel):
        parameters = dict(kernel.parameters)
    facts: dict[str, Any] = {"type": kernel.kind, "formula": kernel.formula, "parameters": parameters}
    if kernel.children:
        facts["parts"] = [kernel_facts(child) for child in kernel.children]
    if isinstance(kernel, Sum):
        facts["ranges"] = [[first, last] for first, last, _ in kernel.parts]
    return facts


def in_use(model: Model) -> Any:
    """Which rows are support vectors. mySVM keeps the other training rows too, with an alpha of 0."""
    if model.coefficients is None or model.class_sizes or model.targets is None:
        return np.ones(len(model.vectors), np.bool_)
    return model.coefficients[0] != 0


def sides_of(model: Model) -> Integers:
    """The class of each vector. Where the file does not say, 0 for a positive coefficient and 1 for a negative."""
    if model.class_sizes:
        return np.repeat(np.arange(len(model.class_sizes)), model.class_sizes)
    if model.coefficients is None:
        return np.arange(len(model.vectors))
    return np.where(model.coefficients[0] < 0, 1 - model.positive, model.positive)


def can_evaluate(model: Model) -> bool:
    """Whether the model's value can be had for its own vectors."""
    return not any(
        isinstance(part, Precomputed) or (isinstance(part, UserKernel) and not part.function)
        for part in model.kernel.walk()
    )


def decision_rule(model: Model) -> str:
    if model.nb_classes < 3:
        return ("value", "constant", "sign")[model.nb_classes]
    return "highest" if model.coefficients is None else "vote"


def contests(model: Model) -> list[tuple[str | None, str | None]]:
    """For each decision value, the class that it favours and the class that it is against."""
    match decision_rule(model):
        case "sign":
            return [(model.classes[model.positive], model.classes[1 - model.positive])]
        case "value":
            return [(None, None)]
        case "highest":
            return [(name, None) for name in model.classes]
    return list(combinations(model.classes, 2))


def first_index(model: Model) -> int:
    """The number by which column 0 is shown."""
    return 1 if model.fixed_width else model.index_base


def _hyperplanes(model: Model) -> list[dict[str, Any]] | None:
    """None if there are too many weights, or they overflow."""
    if model.nb_classes == 1:
        return None
    try:
        with np.errstate(all="ignore"):
            columns, weights, intercepts = hyperplanes(model)
    except OverflowError:
        return None
    if not all_finite(weights) or not all_finite(intercepts):
        return None
    indices, planes = columns.astype(np.int64) + first_index(model), []
    for (positive, negative), row, intercept in zip(contests(model), weights, intercepts.tolist(), strict=True):
        kept = np.flatnonzero(row) if isinstance(model.vectors, Sparse) and not row.all() else slice(None)
        sides = {"positive": positive, "negative": negative}
        planes.append({**sides, "intercept": intercept + 0.0, "indices": indices[kept], "weights": row[kept]})
    return planes
