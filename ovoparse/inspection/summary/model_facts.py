"""What there is to say about a model, as plain values."""

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.formats.mysvm.settings import DEFAULTS
from ovoparse.inspection.kernels import feature_ranges, parameters_of
from ovoparse.inspection.summary.facts import Facts
from ovoparse.model import Model, rewrites
from ovoparse.model.decision import Density, Logistic, Platt
from ovoparse.model.kernels import Kernel
from ovoparse.model.matrix import Sparse, all_finite

_PROBABILITY_NAMES: dict[type, str] = {Platt: "platt", Logistic: "logistic", Density: "density"}


def model_facts(model: Model) -> Facts:
    output = model.output
    return {
        "kind": "model",
        "format": model.format,
        "task": str(model.task),
        "kernel": _kernel_facts(model.kernel),
        "nb_ins": model.nb_ins,
        "index_base": None if model.fixed_width else model.index_base,
        "nb_svs": None if model.coefficients is None else int(model.is_support_vector.sum()),
        "nb_rows": len(model.vectors),
        "classes": _class_facts(model),
        "decision": str(model.decision_rule),
        "positive": model.classes[model.positive] if model.nb_classes == 2 else None,
        "probability": _PROBABILITY_NAMES.get(type(model.probability)),
        "standardized": model.scaling is not None,
        "output": {"factor": output.factor, "shift": output.shift, "floor": output.floor, "ceiling": output.ceiling},
        "intercepts": model.intercepts,
        "hyperplanes": _hyperplane_facts(model),
        "parameters": _telling_parameters(model),
    }


def first_index(model: Model) -> int:
    """The number by which column 0 is shown."""
    return 1 if model.fixed_width else model.index_base


def _kernel_facts(kernel: Kernel) -> Facts:
    facts: Facts = {"type": kernel.kind, "formula": kernel.formula, "parameters": dict(parameters_of(kernel))}
    if kernel.children:
        facts["parts"] = [_kernel_facts(child) for child in kernel.children]
    if (ranges := feature_ranges(kernel)) is not None:
        facts["ranges"] = ranges
    return facts


def _class_facts(model: Model) -> list[Facts]:
    # Weights belong to no example, and a one-class model has seen no outliers.
    if model.coefficients is None or model.task != Task.CLASSIFICATION:
        return [{"name": name, "nb_svs": None} for name in model.classes]
    classes = model.vector_classes[model.is_support_vector]
    counts = np.bincount(classes, minlength=model.nb_classes).tolist()
    return [{"name": name, "nb_svs": count} for name, count in zip(model.classes, counts, strict=False)]


def _telling_parameters(model: Model) -> Facts:
    """A mySVM model has every parameter of its trainer, and those that are at their defaults say nothing."""
    return {name: value for name, value in model.parameters.items() if name not in DEFAULTS or DEFAULTS[name] != value}


def _hyperplane_facts(model: Model) -> list[Facts] | None:
    """None unless the model is linear, and its weights are few enough to work out and do not overflow."""
    linear = rewrites.linear_form(model)
    if linear is None or linear.nb_classes == 1:
        return None
    try:
        with np.errstate(all="ignore"):
            columns, weights, intercepts = rewrites.hyperplanes(linear)
    except OverflowError:
        return None
    if not all_finite(weights) or not all_finite(intercepts):
        return None

    indices = columns.astype(np.int64) + first_index(linear)
    planes = []
    for (positive, negative), row, intercept in zip(linear.contests, weights, intercepts.tolist(), strict=True):
        # Adding 0 turns −0.0 into 0.0.
        plane = {"positive": positive, "negative": negative, "intercept": intercept + 0.0}
        if isinstance(linear.vectors, Sparse) and not row.all():
            # A sparse model's planes are sparse too, since each pair uses only some of the columns.
            used = np.flatnonzero(row)
            planes.append({**plane, "indices": indices[used], "weights": row[used]})
        else:
            planes.append({**plane, "indices": indices, "weights": row})
    return planes
