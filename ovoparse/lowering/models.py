"""From a checked AST to a Model or Ranges."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from ovoparse.ast import Convention, ModelNode, RangesNode, Role, Task
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.grids import coefficient_grid, value_grid, weight_grid
from ovoparse.checks.options import Options
from ovoparse.checks.vectors import coefficients_on_rows
from ovoparse.lowering.classes import class_names, positive_class
from ovoparse.lowering.kernels import build_kernel
from ovoparse.lowering.rows import features, floats_per_row, integers_per_row
from ovoparse.lowering.scaling import with_scaling_of_vectors
from ovoparse.model import Model, Ranges
from ovoparse.model.decision import Density, Logistic, Platt, Probability
from ovoparse.model.kernels import Kernel, Linear, Polynomial
from ovoparse.model.matrix import Floats, Matrix, Sparse
from ovoparse.model.scaling import Output, Standardizing


class _Terms(NamedTuple):
    """The numbers of a decision function. Where `vectors` are weights, there are no `coefficients`."""

    vectors: Matrix
    coefficients: Floats | None
    intercepts: Floats


def build_model(shape: Shape, base: int, options: Options, format: str) -> Model:
    """`base` is the index of the first feature in sparse rows. The kernel's gamma must be a number, and no word."""
    node = shape.node
    task = Task(node.task.value) if node.task else Task.SCORE
    kernel = build_kernel(node.kernel, options.user_kernel) if node.kernel else Linear()
    terms = _terms_of_weights(shape, base) if shape.has_weights else _terms_of_vectors(shape, base, kernel)
    takes_extra_features = isinstance(terms.vectors, Sparse) or Convention.EXTRA_FEATURES_ALLOWED in node.conventions
    model = Model(
        task=task,
        kernel=kernel,
        vectors=terms.vectors,
        coefficients=terms.coefficients,
        intercepts=terms.intercepts,
        classes=class_names(shape, task),
        class_sizes=shape.class_sizes,
        positive=positive_class(shape),
        index_base=base,
        fixed_width=not takes_extra_features,
        probability=_probability(node, task),
        targets=floats_per_row(node.vectors, Role.TARGET) if node.vectors else None,
        parameters={**node.parameters, **_laplace_scale(node, task)},
        format=format,
        zero_is_positive=Convention.ZERO_FAVOURS_POSITIVE in node.conventions and shape.nb_classes == 2,
        gamma_place=_gamma_place(node),
        is_checked=True,
        stated_base=_stated_base(options),
    )
    return with_scaling_of_vectors(with_scaling(model), node)


def _numbers(node: ModelNode, role: Role) -> Floats:
    return node.blocks[role].numbers.values


def _intercepts(shape: Shape) -> Floats:
    """A model adds its intercepts."""
    if Role.INTERCEPT not in shape.node.blocks:
        return np.zeros(shape.nb_outputs or 0)
    stated = _numbers(shape.node, Role.INTERCEPT)
    return -stated if Convention.INTERCEPT_SUBTRACTED in shape.node.conventions else stated


def _terms_of_vectors(shape: Shape, base: int, kernel: Kernel) -> _Terms:
    node = shape.node
    if node.vectors is not None:
        vectors = features(node.vectors, base, shape.nb_ins or 0)
    else:
        vectors = value_grid(shape).fold(_numbers(node, Role.VALUE))
    if kernel.is_lookup and isinstance(vectors, Sparse):
        vectors = _as_selectors(vectors)
    if layout := shape.layout:
        return _Terms(vectors[layout.sources], layout.coefficients, layout.intercepts)
    return _Terms(vectors, _coefficients(shape), _intercepts(shape))


def _as_selectors(vectors: Sparse) -> Sparse:
    """With a precomputed kernel, the vector `0:n` becomes the unit vector that picks an example's n-th value."""
    serials = vectors.data.astype(np.int64)
    width = int(serials.max(initial=0)) + 1
    return Sparse(np.ones(len(serials)), serials, vectors.indptr, width)


def _coefficients(shape: Shape) -> Floats:
    grid = coefficient_grid(shape)
    if Role.COEFFICIENT in shape.node.blocks:
        return np.ascontiguousarray(grid.fold(_numbers(shape.node, Role.COEFFICIENT)))
    on_rows = coefficients_on_rows(shape)
    if on_rows is None:
        return np.zeros((grid.nb_rows, grid.nb_columns))
    return on_rows


def _terms_of_weights(shape: Shape, base: int) -> _Terms:
    node, nb_ins = shape.node, shape.nb_ins or 0
    intercepts = _intercepts(shape)
    if node.vectors is not None:
        weights = features(node.vectors, base, nb_ins + shape.has_bias_row)
    else:
        weights = weight_grid(shape).fold(_numbers(node, Role.WEIGHT))
    if node.bias and shape.has_bias_row:
        # The last feature is the constant `bias`, so its term is an intercept.
        weights, of_bias = _without_column(weights, last=nb_ins)
        intercepts = intercepts + of_bias * node.bias.value
    if Convention.HIGHEST_SCORE_WINS in node.conventions and shape.nb_outputs == 2:
        # Of two scores only the difference matters, and a model of two classes has one decision value.
        return _Terms(_first_less_second(weights), None, intercepts[:1] - intercepts[1:])
    return _Terms(weights, None, intercepts)


def _without_column(weights: Matrix, last: int) -> tuple[Matrix, Floats]:
    """The columns before the last, and that one."""
    if not isinstance(weights, Sparse):
        return weights[:, :last], weights[:, last]
    is_last = weights.indices == last
    return weights.keep(~is_last, weights.indices, last), weights.row_sums(weights.data * is_last)


def _first_less_second(weights: Matrix) -> Matrix:
    if not isinstance(weights, Sparse):
        return weights[:1] - weights[1:]
    signed = np.where(weights.rows == 0, weights.data, -weights.data)
    columns, slots = np.unique(weights.indices, return_inverse=True)
    sums = np.bincount(slots, signed, len(columns)).astype(np.float64)
    return Sparse(sums, columns, np.array([0, len(columns)]), weights.width)


def _probability(node: ModelNode, task: Task) -> Probability | None:
    if task == Task.CLASSIFICATION and Role.PROBABILITY_A in node.blocks and Role.PROBABILITY_B in node.blocks:
        return Platt(_numbers(node, Role.PROBABILITY_A), _numbers(node, Role.PROBABILITY_B))
    if task == Task.ONE_CLASS and Role.DENSITY_MARK in node.blocks:
        return Density(_numbers(node, Role.DENSITY_MARK))
    if Convention.LOGISTIC in node.conventions:
        return Logistic()
    return None


def _laplace_scale(node: ModelNode, task: Task) -> dict[str, float]:
    """In a regression model, LIBSVM's `probA` is the scale of the Laplace distribution that it fits to the errors."""
    if task == Task.REGRESSION and Role.PROBABILITY_A in node.blocks:
        return {"laplace_scale": float(_numbers(node, Role.PROBABILITY_A)[0])}
    return {}


def _gamma_place(node: ModelNode) -> Literal["kernel", "last_line", "none"]:
    """Where the file has a polynomial kernel's gamma, in a format whose tools differ on that."""
    if node.kernel is None or node.kernel.kind != Polynomial.kind:
        return "kernel"
    if Convention.GAMMA_MAY_DEFAULT_TO_ONE not in node.conventions:
        return "kernel"
    gamma = node.kernel.parameters.get("gamma")
    if gamma is None:
        return "none"
    follows_header = gamma.span.start > node.span.start
    return "last_line" if follows_header else "kernel"


def _stated_base(options: Options) -> int | None:
    """The index of the model's first feature, if the user has said it."""
    if options.model_base is None and options.zero_based:
        return 0
    return options.model_base


def with_scaling(model: Model) -> Model:
    """Applies mySVM's settings `scale` and `min_prediction` among a model's parameters.

    A model that was trained with `scale` stores all of its rows unscaled, and its scaling is worked out from them.
    """
    least = model.parameters.get("min_prediction")
    if not model.parameters.get("scale"):
        return replace(model, scaling=None, output=Output(1.0, 0.0, least))
    factor, shift = 1.0, 0.0
    if model.task == Task.REGRESSION and model.targets is not None and len(model.targets):
        shift = float(model.targets.mean())
        # Targets that are all equal have no deviation to divide by.
        if np.ptp(model.targets) > 0:
            factor = float(model.targets.std(ddof=1))
    return replace(model, scaling=Standardizing.of(model.vectors), output=Output(factor, shift, least))


def build_ranges(node: RangesNode) -> Ranges:
    lower, upper = node.bounds.values.tolist()
    target = None
    if len(node.target_bounds):
        target_lower, target_upper, least, greatest = node.target_bounds.values.tolist()
        target = (target_lower, target_upper, least, greatest)
    indices = integers_per_row(node.table, Role.INDEX)
    low, high = floats_per_row(node.table, Role.LOW), floats_per_row(node.table, Role.HIGH)
    if indices is None or low is None or high is None:
        return Ranges((lower, upper), np.empty(0, np.int64), np.empty(0), np.empty(0), target)
    return Ranges((lower, upper), indices, low, high, target)
