"""A fitted estimator as the shared AST, which is then checked and built like that of a file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, issparse
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM
from sklearn.utils.validation import check_is_fitted

from ovoparse.ast import Block, Column, Document, KernelNode, Listing, ModelNode, Numbers, Rows, Table, Value
from ovoparse.ast.vocabulary import ROWS, Convention, Count, Role, RowKind, Task
from ovoparse.audit.objective import Objective
from ovoparse.audit.settling import settle_and_audit
from ovoparse.checks.document import check_document
from ovoparse.checks.options import Options
from ovoparse.diagnostics import NOWHERE, Report
from ovoparse.diagnostics.wording import listed
from ovoparse.model import Model
from ovoparse.model.decision import Platt, couple
from ovoparse.model.kernels import Precomputed, UserKernel
from ovoparse.model.kernels.base import REGISTER
from ovoparse.model.labels import named
from ovoparse.model.matrix import Floats, Matrix, Sparse, as_matrix, to_dense

Estimator = Any
"""scikit-learn has no type annotations."""


class _Kind(NamedTuple):
    task: Task
    svm_type: str | None = None
    """LIBSVM's name for it. An estimator that holds weights has none."""


_ESTIMATORS = {
    SVC: _Kind(Task.CLASSIFICATION, "c_svc"),
    NuSVC: _Kind(Task.CLASSIFICATION, "nu_svc"),
    SVR: _Kind(Task.REGRESSION, "epsilon_svr"),
    NuSVR: _Kind(Task.REGRESSION, "nu_svr"),
    OneClassSVM: _Kind(Task.ONE_CLASS, "one_class"),
    LinearSVC: _Kind(Task.CLASSIFICATION),
    LinearSVR: _Kind(Task.REGRESSION),
}
_FORMAT = "sklearn"


# ---- Stored pickles name these three by this module.


def TextLabelled(*parts: Any) -> Model:
    """Stored pickles call this by name, for a model whose labels are texts such as "7"."""
    return replace(Model(*parts), label_type="str")


class CoupledPlatt(Platt):
    """scikit-learn puts even two classes through the iterative coupling, which stops up to 0.005 short."""

    def __call__(self, values: Floats, nb_classes: int) -> Floats:
        # It starts with the negative class, and where it stops depends on that.
        of_negative = super().__call__(values, nb_classes)[:, 1:]
        return couple(of_negative, nb_classes)[:, ::-1]


@dataclass(frozen=True)
class _CallableKernel:
    """An estimator's kernel, which gets matrices of the kind that it was fitted on."""

    function: Callable[[Any, Any], Any]
    is_sparse: bool

    def __call__(self, examples: Floats, vectors: Floats, _parameters: Mapping[str, Any]) -> Floats:
        if self.is_sparse:
            values = self.function(csr_matrix(examples), csr_matrix(vectors))
        else:
            values = self.function(examples, vectors)
        return to_dense(as_matrix(values))


# ---- From an estimator to a model


def model_of(estimator: Estimator) -> Model:
    task, svm_type = _kind_of(estimator)
    node = _with_vectors(estimator, svm_type) if svm_type else _with_weights(estimator)
    node = replace(node, task=Value(task))
    if task == Task.CLASSIFICATION:
        node = _with_classes(node, estimator)
    model = _checked_model(node, Options(user_kernel=_user_kernel(estimator)))
    return _with_habits(model, estimator)


def _kind_of(estimator: Estimator) -> _Kind:
    """Refuses what no model can stand for."""
    if isinstance(estimator, Pipeline):
        raise TypeError(
            "a model holds one SVM and no steps before it, so it cannot stand for a Pipeline: "
            "pass pipeline[-1], and give that model the data from pipeline[:-1].transform(X)"
        )
    kinds = [kind for known, kind in _ESTIMATORS.items() if isinstance(estimator, known)]
    if not kinds:
        raise _unknown_estimator(estimator)
    check_is_fitted(estimator)
    if getattr(estimator, "break_ties", False) and len(estimator.classes_) > 2:
        raise ValueError(
            "with break_ties=True the estimator settles a tied vote by the decision values, but a model gives it to "
            "the first class; if that will do, call set_params(break_ties=False), which needs no new fit"
        )
    return kinds[0]


def _unknown_estimator(estimator: object) -> TypeError:
    known = listed([known.__name__ for known in _ESTIMATORS])
    given = f"the class {estimator.__name__}" if isinstance(estimator, type) else type(estimator).__name__
    message = f"from_sklearn takes a fitted {known}, not {given}"
    if hasattr(estimator, "best_estimator_"):
        message += "; pass its best_estimator_"
    return TypeError(message)


def _checked_model(node: ModelNode, options: Options) -> Model:
    report = Report()
    checked = check_document(Document(_FORMAT, NOWHERE, node), options, report)
    lowered = None
    if checked.shape and not report.errors:
        lowered = settle_and_audit(
            checked.shape,
            index_base=checked.base,
            options=options,
            format=_FORMAT,
            objective=Objective(),
            kernel_is_known=True,
            report=report,
        )
    report.raise_or_warn()
    assert lowered is not None
    return lowered.model


def _user_kernel(estimator: Estimator) -> _CallableKernel | None:
    function = getattr(estimator, "kernel", None)
    if not callable(function):
        return None
    return _CallableKernel(function, is_sparse=issparse(_training_rows(estimator)))


def _training_rows(estimator: Estimator) -> Any:
    """With a callable kernel an estimator keeps these, in a private attribute, and no `support_vectors_`."""
    return estimator._BaseLibSVM__Xfit


def _with_habits(model: Model, estimator: Estimator) -> Model:
    """Where scikit-learn differs from the files in what it takes or gives."""
    feature_names = tuple(map(str, getattr(estimator, "feature_names_in_", ())))
    model = replace(model, stated_base=1, feature_names=feature_names)
    if model.kernel.is_lookup and isinstance(model.vectors, Sparse):
        # Its kernel matrix has no column 0 for the example's own number.
        vectors = replace(model.vectors, indices=model.vectors.indices - 1, width=estimator.shape_fit_[0])
        model = replace(model, vectors=vectors, index_base=1)
    if model.task != Task.CLASSIFICATION:
        return model
    if model.nb_classes == 2:
        # An SVC negates LIBSVM's value, whose 0 goes to the second class. A LinearSVC asks for a value above 0.
        model = replace(model, zero_is_positive=model.coefficients is not None)
        if isinstance(model.probability, Platt):
            model = replace(model, probability=CoupledPlatt(model.probability.a, model.probability.b))
    dtype = estimator.classes_.dtype
    # NumPy's letters for texts of fixed and of varying length, whose types' names hold a size.
    is_text = dtype.kind in "UT"
    return replace(model, label_type="str" if is_text else dtype.name)


# ---- Its attributes as nodes, each named as the estimator names it


def _copied(array: Any) -> Matrix:
    """A model's arrays are read-only, and must not change with the estimator's."""
    if hasattr(array, "tocsr"):
        return as_matrix(array.copy())
    return as_matrix(np.array(array, ndmin=2, order="C"))


def _block(array: Any, name: str) -> Block:
    return Block(Numbers(to_dense(_copied(array)).ravel()), name=name)


def _with_weights(estimator: Estimator) -> ModelNode:
    # Without `fit_intercept` there is a single 0, however many rows of weights there are.
    intercepts = estimator.intercept_ + np.zeros(len(_copied(estimator.coef_)))
    return ModelNode(
        counts={Count.NB_INS: Value(estimator.n_features_in_, name="n_features_in_")},
        blocks={Role.WEIGHT: _block(estimator.coef_, "coef_"), Role.INTERCEPT: _block(intercepts, "intercept_")},
        conventions={Convention.WEIGHTS_BY_CLASS: NOWHERE},
        spelling={Role.WEIGHT: "coef_", Count.NB_INS: "n_features_in_"},
    )


def _with_vectors(estimator: Estimator, svm_type: str) -> ModelNode:
    is_lookup = estimator.kernel == Precomputed.sklearn_name
    vectors = _serial_numbers(estimator) if is_lookup else _vectors(estimator)
    blocks = {
        Role.COEFFICIENT: _block(estimator.dual_coef_, "dual_coef_"),
        Role.INTERCEPT: _block(estimator.intercept_, "intercept_"),
    }
    table = None
    if isinstance(vectors, Sparse):
        table = _table(vectors, first_index=0 if is_lookup else 1)
    else:
        blocks[Role.VALUE] = Block(Numbers(vectors.ravel()), name="support_vectors_")
    counts = {Count.NB_SVS: Value(len(estimator.support_), name="len(support_)")}
    if not is_lookup:
        width = estimator.n_features_in_ if hasattr(estimator, "n_features_in_") else vectors.shape[1]
        counts[Count.NB_INS] = Value(width, name="n_features_in_")
    return ModelNode(
        kernel=_kernel(estimator),
        counts=counts,
        blocks=blocks,
        vectors=table,
        conventions={Convention.NEGATIVE_GAMMA_ALLOWED: NOWHERE, Convention.EMPTY_CLASSES_ALLOWED: NOWHERE},
        spelling={key: count.name for key, count in counts.items()},
        parameters={"svm_type": svm_type},
    )


def _serial_numbers(estimator: Estimator) -> Sparse:
    """As in LIBSVM's files with a precomputed kernel: feature 0 is the number of the training row, from 1."""
    rows = estimator.support_
    return Sparse(rows + 1.0, indices=np.zeros(len(rows), np.int64), indptr=np.arange(len(rows) + 1), width=1)


def _vectors(estimator: Estimator) -> Matrix:
    if not callable(estimator.kernel):
        return _copied(estimator.support_vectors_)
    try:
        return as_matrix(_training_rows(estimator))[estimator.support_]
    except ValueError:
        raise ValueError("this estimator's kernel takes objects, and a model's vectors are rows of numbers") from None


def _table(vectors: Sparse, first_index: int) -> Table:
    columns: dict[str, Column] = {}
    # As from a file, a role that occurs in no row has no column.
    if len(vectors.data):
        offsets = vectors.indptr.astype(np.int64)
        columns[Role.INDEX] = Column(vectors.indices.astype(np.int64) + first_index, offsets)
        columns[Role.VALUE] = Column(vectors.data, offsets)
    rows = Rows(
        name=RowKind.SUPPORT_VECTOR,
        source=NOWHERE.source,
        starts=np.zeros(len(vectors), np.int64),
        columns=columns,
        damaged=np.zeros(len(vectors), np.bool_),
    )
    return Table((rows,), noun=ROWS[RowKind.SUPPORT_VECTOR])


def _kernel(estimator: Estimator) -> KernelNode:
    name = estimator.kernel
    if callable(name):
        return KernelNode(UserKernel.kind, name=getattr(name, "__name__", "callable"))
    kernel = next((kernel for kernel in REGISTER.by_kind.values() if kernel.sklearn_name == name), UserKernel)
    # `gamma` may be "scale" or "auto"; `_gamma` is the number that the fit used.
    given = {"gamma": estimator._gamma, "degree": estimator.degree, "coef0": estimator.coef0}
    parameters = {key: Value(float(given[key]), name=key) for key in kernel.declared_parameters()}
    return KernelNode(kernel.kind, name=name, parameters=parameters)


def _with_classes(node: ModelNode, estimator: Estimator) -> ModelNode:
    """Of two classes the second is the positive one, so they are listed in reverse, as OVO does."""
    is_reversed = len(estimator.classes_) == 2
    order = slice(None, None, -1) if is_reversed else slice(None)
    names, _ = named(estimator.classes_.tolist())
    node = replace(
        node,
        class_names=Listing(tuple(map(Value, names[order])), name="classes_"),
        conventions={**node.conventions, Convention.TWO_CLASSES_REVERSED: NOWHERE},
    )
    if node.kernel is None:
        return node
    blocks = dict(node.blocks)
    # Releases without the parameter `probability` may lack the attribute.
    if len(getattr(estimator, "_probA", ())):
        # These two describe the first class on LIBSVM's value. Turning both round keeps a and negates b.
        offsets = -estimator._probB if is_reversed else estimator._probB
        blocks[Role.PROBABILITY_A] = _block(estimator._probA, "probA_")
        blocks[Role.PROBABILITY_B] = _block(offsets, "probB_")
    sizes = Listing(tuple(map(Value, estimator.n_support_.tolist()[order])), name="n_support_")
    return replace(node, class_sizes=sizes, blocks=blocks)
