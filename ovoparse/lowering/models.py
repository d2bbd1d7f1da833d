"""The step from a clean AST to a Model or Ranges."""

from dataclasses import replace
from typing import Literal, cast

import numpy as np

from ovoparse.ast import ModelNode, RangesNode
from ovoparse.ast.vocabulary import Convention
from ovoparse.checks.cardinality import Shape, coefficients_on_lines
from ovoparse.checks.kernels import build_kernel
from ovoparse.checks.naming import listed_order, positive_class
from ovoparse.checks.options import Options
from ovoparse.lowering.datasets import features, per_row
from ovoparse.model import Model, Ranges
from ovoparse.model.decision import Density, Logistic, Platt, Probability
from ovoparse.model.kernels import Linear, Precomputed
from ovoparse.model.matrix import Floats, Matrix, Sparse
from ovoparse.model.model import Task
from ovoparse.model.scaling import Output, Standardizing


def build_ranges(node: RangesNode) -> Ranges:
    indices, low, high = (
        per_row(node.table, role, default) for role, default in (("index", 0), ("low", 0.0), ("high", 0.0))
    )
    lower, upper = node.bounds.values.tolist()
    target = cast(tuple[float, float, float, float], tuple(node.target_bounds.values.tolist())) or None
    if indices is None or low is None or high is None:
        return Ranges((lower, upper), np.empty(0, np.int64), np.empty(0), np.empty(0), target)
    return Ranges((lower, upper), indices, low, high, target)


def build_model(shape: Shape, base: int, options: Options, format: str) -> Model:
    """The kernel's gamma must be a number by now."""
    node = shape.node
    numbers = {role: block.numbers.values for role, block in node.blocks.items()}
    task = cast(Task, node.task.value if node.task else "score")
    kernel = build_kernel(node.kernel, options.user_kernel) if node.kernel else Linear()
    outputs, width = shape.nb_outputs or 0, shape.nb_ins or 0
    intercepts = numbers.get("intercept", np.zeros(outputs))
    if Convention.INTERCEPT_SUBTRACTED in node.conventions and "intercept" in numbers:
        intercepts = -intercepts
    coefficients = None if shape.has_weights else _coefficients(shape, numbers)
    if node.vectors is not None:
        vectors = features(node.vectors, base, width)
    elif shape.has_weights:
        by_class = Convention.WEIGHTS_BY_CLASS in node.conventions
        rows = width + shape.has_bias_row
        vectors = numbers["weight"].reshape(outputs, rows) if by_class else numbers["weight"].reshape(rows, outputs).T
        if node.bias and shape.has_bias_row:
            vectors, intercepts = vectors[:, :width], intercepts + vectors[:, width] * node.bias.value
    else:
        vectors = numbers["value"].reshape(shape.nb_svs or 0, width)
    if isinstance(kernel, Precomputed) and isinstance(vectors, Sparse):
        serials = vectors.data.astype(np.int64)
        vectors = Sparse(np.ones(len(serials)), serials, vectors.indptr, int(serials.max(initial=0)) + 1)
    if Convention.HIGHEST_SCORE_WINS in node.conventions and shape.has_weights and outputs == 2:
        vectors, intercepts = _first_less_second(vectors), intercepts[:1] - intercepts[1:]
    open_ended = isinstance(vectors, Sparse) or Convention.EXTRA_FEATURES_ALLOWED in node.conventions
    model = Model(
        task,
        kernel,
        vectors,
        coefficients,
        intercepts,
        classes=_classes(shape, task),
        class_sizes=shape.class_sizes,
        positive=positive_class(shape),
        index_base=base,
        fixed_width=not open_ended,
        probability=_probability(shape, task, numbers),
        targets=per_row(node.vectors, "target", 0.0) if node.vectors is not None else None,
        parameters={**node.parameters, **_laplace_scale(task, numbers)},
        format=format,
        zero_is_positive=Convention.ZERO_FAVOURS_POSITIVE in node.conventions and shape.nb_classes == 2,
        gamma_place=_gamma_place(node),
        is_checked=True,
        stated_base=0 if options.model_base is None and options.zero_based else options.model_base,
    )
    return with_scaling(model)


def _gamma_place(node: ModelNode) -> Literal["kernel", "last_line", "none"]:
    if (
        node.kernel is None
        or node.kernel.kind != "polynomial"
        or Convention.GAMMA_MAY_DEFAULT_TO_ONE not in node.conventions
    ):
        return "kernel"
    gamma = node.kernel.parameters.get("gamma")
    if gamma is None:
        return "none"
    follows_header = gamma.span.start > node.span.start
    return "last_line" if follows_header else "kernel"


def _first_less_second(weights: Matrix) -> Matrix:
    if not isinstance(weights, Sparse):
        return weights[:1] - weights[1:]
    columns, slots = np.unique(weights.indices, return_inverse=True)
    values = np.bincount(slots, weights.data * (1 - 2 * weights.rows), len(columns)).astype(np.float64)
    return Sparse(values, columns, np.array([0, len(columns)]), weights.width)


def _coefficients(shape: Shape, numbers: dict[str, Floats]) -> Floats:
    count, rows = shape.nb_svs or 0, (shape.nb_classes or 2) - 1
    if "coefficient" not in numbers:
        on_lines = coefficients_on_lines(shape)
        return np.zeros((rows, count)) if on_lines is None else on_lines
    if Convention.COEFFICIENTS_BY_VECTOR in shape.node.conventions:
        return np.ascontiguousarray(numbers["coefficient"].reshape(count, rows).T)
    return numbers["coefficient"].reshape(rows, count)


def _classes(shape: Shape, task: Task) -> tuple[str, ...]:
    if task in ("regression", "score"):
        return ()
    if names := shape.node.class_names:
        return tuple(name.value for place in listed_order(shape) if (name := names.items[place]))
    return ("1", "-1") if shape.nb_classes == 2 else tuple(map(str, range(shape.nb_classes or 0)))


def _probability(shape: Shape, task: Task, numbers: dict[str, Floats]) -> Probability | None:
    if task == "classification" and "probability_a" in numbers and "probability_b" in numbers:
        return Platt(numbers["probability_a"], numbers["probability_b"])
    if task == "one_class" and "density_mark" in numbers:
        return Density(numbers["density_mark"])
    return Logistic() if Convention.LOGISTIC in shape.node.conventions else None


def _laplace_scale(task: Task, numbers: dict[str, Floats]) -> dict[str, float]:
    has_one = task == "regression" and "probability_a" in numbers
    return {"laplace_scale": float(numbers["probability_a"][0])} if has_one else {}


def with_scaling(model: Model) -> Model:
    """A model trained with `scale` does not store its scaling, which comes again from all of its rows."""
    factor, shift, scaling = 1.0, 0.0, None
    if model.parameters.get("scale"):
        scaling = Standardizing.of(model.vectors)
        if model.task == "regression" and model.targets is not None and len(model.targets):
            varies = len(model.targets) > 1 and np.ptp(model.targets) > 0
            factor, shift = float(model.targets.std(ddof=1)) if varies else 1.0, float(model.targets.mean())
    return replace(model, scaling=scaling, output=Output(factor, shift, model.parameters.get("min_prediction")))
