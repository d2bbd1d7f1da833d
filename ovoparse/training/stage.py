"""Some training rows made ready for the solver: scaled by their own statistics, as features or as a Gram matrix."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ovoparse.diagnostics import Code
from ovoparse.lowering.models import with_scaling
from ovoparse.model import Model
from ovoparse.model.evaluator import Evaluator
from ovoparse.model.kernels import Kernel, Linear, Polynomial, Rbf, Sigmoid
from ovoparse.model.matrix import Floats, Integers, Matrix, Sparse, square_norms, to_dense
from ovoparse.model.model import Task
from ovoparse.model.operands import CANCELLATION, Operands
from ovoparse.model.packed_vectors import PackedVectors
from ovoparse.training.problem import Problem, refusal

MOST_GRAM_ROWS = 16_384
"""A Gram matrix of this many rows takes 2 GiB."""
_GRAM_BY_CHOICE = 8_192
"""Up to this many rows a kernel that LIBSVM has goes in as a Gram matrix too, if that is used again and again."""
_DENSE_FROM = 0.25
_FEW_CELLS = 1 << 16
_TASKS: dict[str, Task] = {"pattern": "classification", "regression": "regression", "distribution": "one_class"}


@dataclass(frozen=True, eq=False)
class Stage:
    """`model` has the rows, their targets and their scaling, and no alphas yet.

    `given` is what LIBSVM gets, with its `kernel` arguments. With a `shift` it is the true features minus that.
    """

    problem: Problem
    model: Model
    cost: Floats | None
    given: Any
    kernel: dict[str, Any]
    shift: Floats | None = None

    @property
    def is_gram(self) -> bool:
        return bool(self.kernel["kernel"] == "precomputed")

    @cached_property
    def automatic_c(self) -> float:
        """1 / mean K(x,x). A kernel whose mean is not above 0 gives no scale, and gets 1."""
        mean = float(np.mean(self.given.diagonal() if self.is_gram else _diagonal(self.model)))
        return 1 / mean if 0 < mean < np.inf else 1.0


def copies(problem: Problem) -> int:
    """How many times the solver gets each row."""
    return 2 if problem.task == "regression" and problem.settings["L+"] != problem.settings["L-"] else 1


def untrained(problem: Problem, rows: Integers | slice) -> Model:
    """The rows and their scaling, as a reader of the saved model will find it again."""
    return with_scaling(
        Model(
            _TASKS[problem.task],
            problem.kernel,
            problem.rows[rows],
            None,
            np.zeros(1),
            classes=problem.classes,
            index_base=problem.examples.data.index_base,
            stated_base=problem.examples.data.index_base,
            targets=None if problem.targets is None else problem.targets[rows],
            parameters=problem.settings,
            format="mysvm",
            feature_names=problem.examples.data.feature_names,
            is_checked=True,
        )
    )


def prepare(problem: Problem, rows: Integers | slice, *, reused: bool = False, gram: Floats | None = None) -> Stage:
    """`reused` says that many fits will follow. `gram` is the rows' Gram matrix, if that is known."""
    model = untrained(problem, rows)
    cost = None if (costs := problem.examples.data.cost) is None else costs[rows]
    size, arguments = len(model.vectors) * copies(problem), _libsvm_kernel(problem.kernel)
    if gram is None and arguments and not (reused and size <= _GRAM_BY_CHOICE) and (found := _features(model)):
        return Stage(problem, model, cost, found[0], arguments, found[1])
    if size > MOST_GRAM_ROWS:
        raise refusal(
            Code.UNTRAINABLE,
            problem.kernel_span,
            f"this kernel needs a Gram matrix of {size:,} rows, and the limit is {MOST_GRAM_ROWS:,}",
            "with no_scale, sparse data needs none for this kernel"
            if arguments
            else "dot, radial, polynomial and neural need none",
        )
    gram = kernel_values(model, model.vectors) if gram is None else gram
    return Stage(problem, model, cost, gram, {"kernel": "precomputed"})


def kernel_values(model: Model, examples: Matrix) -> Floats:
    """Between the examples and the model's rows, both scaled as the model does."""
    values = np.empty((len(examples), len(model.vectors)))

    def keep(block: Floats, rows: slice) -> Floats:
        # Joining the blocks afterwards would hold the matrix twice.
        values[rows] = block
        return np.empty(0)

    Evaluator(model.kernel, model.vectors, scaling=model.scaling).map(examples, keep)
    return values


def _diagonal(model: Model) -> Floats:
    basis = PackedVectors(model.vectors, model.scaling, gamma=0)
    operands = Operands([(side, side) for side in basis.sides], basis.width)
    with np.errstate(all="ignore"):
        return np.concatenate([model.kernel(part).diagonal().copy() for part in operands.selves(0)])


def _libsvm_kernel(kernel: Kernel) -> dict[str, Any] | None:
    match kernel:
        case Linear():
            return {"kernel": "linear", "gamma": 1.0}
        case Rbf(gamma):
            return {"kernel": "rbf", "gamma": gamma}
        case Polynomial(degree, gamma, coef0):
            return {"kernel": "poly", "degree": degree, "gamma": gamma, "coef0": coef0}
        case Sigmoid(gamma, coef0) if gamma > 0:
            return {"kernel": "sigmoid", "gamma": gamma, "coef0": coef0}
    return None


def _features(model: Model) -> tuple[Any, Floats | None] | None:
    """The scaled rows and what they are off by, or None if they could only be had by filling a sparse matrix."""
    rows, scaling, kernel = model.vectors, model.scaling, model.kernel
    if isinstance(rows, Sparse):
        columns = scaling.columns if scaling else np.unique(rows.indices)
        slots = np.searchsorted(columns, rows.indices)
        rows = rows.keep(np.append(columns, np.int64(-1))[slots] == rows.indices, slots, len(columns))
        cells = len(rows) * len(columns)
        if cells > _FEW_CELLS and len(rows.data) < _DENSE_FROM * cells:
            if not scaling:
                return rows.tocsr(), None
            uncentred = replace(rows, data=rows.data / scaling.deviation[rows.indices]).tocsr()
            # Centring changes no distance, and of a dot kernel's solution only b, if the alphas sum to 0.
            if isinstance(kernel, Linear) and model.task != "one_class":
                return uncentred, -scaling.mean / scaling.deviation
            return (uncentred, None) if isinstance(kernel, Rbf) else None
    elif scaling and len(scaling.columns) < rows.shape[1]:
        rows = rows.take(scaling.columns, axis=1)
    dense = to_dense(rows)
    if scaling:
        dense = (dense - scaling.mean) / scaling.deviation
    elif isinstance(kernel, Rbf) and kernel.gamma * square_norms(dense).max() > CANCELLATION**2:
        # LIBSVM expands ‖x−s‖², which leaves no digits of features like timestamps.
        dense = dense - dense.mean(axis=0)
    return np.ascontiguousarray(dense) if dense.shape[1] else np.zeros((len(dense), 1)), None
