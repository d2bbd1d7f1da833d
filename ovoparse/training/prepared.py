"""Some training rows made ready for the solver: scaled by their own statistics, as features or as a Gram matrix."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.diagnostics import Code, InvalidFile
from ovoparse.formats.mysvm.settings import TaskWord
from ovoparse.lowering.models import with_scaling
from ovoparse.model import Model
from ovoparse.model.evaluator import Evaluator
from ovoparse.model.kernels import Kernel, Linear, Polynomial, Rbf, Sigmoid
from ovoparse.model.matrix import Floats, Integers, Matrix, Sparse, square_norms, to_dense
from ovoparse.model.operands import CANCELLATION, Operands
from ovoparse.model.packed_vectors import PackedVectors
from ovoparse.training.problem import Problem, refusal

MOST_GRAM_ROWS = 16_384
"""A Gram matrix of this many rows takes 2 GiB."""
_GRAM_BY_CHOICE = 8_192
"""Up to this many rows a kernel that LIBSVM has goes in as a Gram matrix too, if that is used again and again."""
_DENSE_FROM = 0.25
"""Sparse rows with at least this share of their cells filled go in as dense ones."""
_FEW_CELLS = 1 << 16
"""So do those that make a matrix this small."""
_TASKS = {
    TaskWord.PATTERN: Task.CLASSIFICATION,
    TaskWord.REGRESSION: Task.REGRESSION,
    TaskWord.DISTRIBUTION: Task.ONE_CLASS,
}

SolverInput = Any
"""What scikit-learn takes for X: an array, or a SciPy sparse matrix."""
KernelArguments = Mapping[str, str | float]


@dataclass(frozen=True, eq=False)
class Prepared:
    problem: Problem
    model: Model
    """It has the rows, their targets and their scaling, and no alphas yet."""
    costs: Floats
    rows: SolverInput
    """What LIBSVM gets: features, or a Gram matrix."""
    kernel_arguments: KernelArguments
    shift: Floats | None = None
    """If there is one, `rows` are the true features minus this."""

    @property
    def is_gram(self) -> bool:
        return self.kernel_arguments["kernel"] == "precomputed"

    @cached_property
    def automatic_c(self) -> float:
        """1 / mean K(x,x). A kernel whose mean is not above 0 gives no scale, and gets 1."""
        diagonal = self.rows.diagonal() if self.is_gram else _diagonal(self.model)
        mean = float(np.mean(diagonal))
        return 1 / mean if 0 < mean < np.inf else 1.0


class _Features(NamedTuple):
    rows: SolverInput
    shift: Floats | None = None


def untrained(problem: Problem, rows: Integers | slice) -> Model:
    """The rows and their scaling, as a reader of the saved model will find it again."""
    data = problem.examples.data
    model = Model(
        task=_TASKS[problem.settings.task],
        kernel=problem.kernel,
        vectors=problem.rows[rows],
        coefficients=None,
        intercepts=np.zeros(1),
        classes=problem.classes,
        index_base=data.index_base,
        stated_base=data.index_base,
        targets=None if problem.targets is None else problem.targets[rows],
        parameters=problem.settings.by_name,
        format="mysvm",
        feature_names=data.feature_names,
        is_checked=True,
    )
    return with_scaling(model)


def prepare(problem: Problem, rows: Integers | slice, *, reused: bool = False, gram: Floats | None = None) -> Prepared:
    """`reused` says that many fits will follow. `gram` is the rows' Gram matrix, if that is known."""
    model = untrained(problem, rows)
    stated_costs = problem.examples.data.cost
    costs = np.ones(len(model.vectors)) if stated_costs is None else stated_costs[rows]
    size = len(model.vectors) * problem.settings.copies
    arguments = _libsvm_kernel(problem.kernel)
    prefers_gram = gram is not None or (reused and size <= _GRAM_BY_CHOICE)
    if arguments and not prefers_gram and (features := _features(model)):
        return Prepared(problem, model, costs, features.rows, kernel_arguments=arguments, shift=features.shift)
    if size > MOST_GRAM_ROWS:
        raise _gram_too_large(problem, size, libsvm_has_kernel=arguments is not None)
    if gram is None:
        gram = kernel_values(model, model.vectors)
    return Prepared(problem, model, costs, gram, kernel_arguments={"kernel": "precomputed"})


def _gram_too_large(problem: Problem, size: int, libsvm_has_kernel: bool) -> InvalidFile:
    message = f"this kernel needs a Gram matrix of {size:,} rows, and the limit is {MOST_GRAM_ROWS:,}"
    if libsvm_has_kernel:
        help = "with no_scale, sparse data needs none for this kernel"
    else:
        help = "dot, radial, polynomial and neural need none"
    return refusal(Code.UNTRAINABLE, problem.kernel_span, message, help)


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
        return np.concatenate([model.kernel(part).diagonal().copy() for part in operands.examples_against_themselves()])


def _libsvm_kernel(kernel: Kernel) -> KernelArguments | None:
    """None for a kernel that LIBSVM lacks."""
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


def _features(model: Model) -> _Features | None:
    """The scaled rows, or None if they could only be had by filling a large sparse matrix."""
    rows = _used_columns(model)
    if isinstance(rows, Sparse) and not _is_cheap_to_fill(rows):
        return _sparse_features(rows, model)
    dense = to_dense(rows)
    if model.scaling:
        dense = (dense - model.scaling.mean) / model.scaling.deviation
    elif isinstance(model.kernel, Rbf) and model.kernel.gamma * square_norms(dense).max() > CANCELLATION**2:
        # LIBSVM expands ‖x−s‖², which leaves no digits of features like timestamps.
        dense = dense - dense.mean(axis=0)
    if not dense.shape[1]:
        # scikit-learn refuses a matrix without columns.
        return _Features(np.zeros((len(dense), 1)))
    return _Features(np.ascontiguousarray(dense))


def _used_columns(model: Model) -> Matrix:
    """Without the features that scaling drops as constant, or that no sparse row has."""
    rows = model.vectors
    scaling = model.scaling
    if isinstance(rows, Sparse):
        columns = scaling.columns if scaling else np.unique(rows.indices)
        slots = np.searchsorted(columns, rows.indices)
        # An index above all the columns gets the slot past the end, where −1 matches nothing.
        is_kept = np.append(columns, np.int64(-1))[slots] == rows.indices
        return rows.keep(is_kept, slots, len(columns))
    if scaling and len(scaling.columns) < rows.shape[1]:
        return rows.take(scaling.columns, axis=1)
    return rows


def _is_cheap_to_fill(rows: Sparse) -> bool:
    cells = len(rows) * rows.width
    return cells <= _FEW_CELLS or len(rows.data) >= _DENSE_FROM * cells


def _sparse_features(rows: Sparse, model: Model) -> _Features | None:
    """Centring would fill the matrix, so it is left out where the kernel allows that."""
    scaling = model.scaling
    if not scaling:
        return _Features(rows.tocsr())
    uncentred = replace(rows, data=rows.data / scaling.deviation[rows.indices]).tocsr()
    if isinstance(model.kernel, Rbf):
        # Centring changes no distance.
        return _Features(uncentred)
    if isinstance(model.kernel, Linear) and model.task != Task.ONE_CLASS:
        # Of a dot kernel's solution it changes only b, as long as the alphas sum to 0.
        return _Features(uncentred, shift=-scaling.mean / scaling.deviation)
    return None
