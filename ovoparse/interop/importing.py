"""A fitted estimator as the shared AST, which is then checked and built like that of a file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM
from sklearn.utils.validation import check_is_fitted

from ovoparse.ast import Block, Column, Document, KernelNode, Listing, ModelNode, Numbers, Rows, Table, Value
from ovoparse.ast.vocabulary import Convention
from ovoparse.checks.document import check_structure, finish
from ovoparse.checks.kernels import parameters_of
from ovoparse.checks.options import Options
from ovoparse.diagnostics import NOWHERE, Report
from ovoparse.diagnostics.wording import listed
from ovoparse.model import Model
from ovoparse.model.decision import Platt, couple
from ovoparse.model.labels import named
from ovoparse.model.matrix import Floats, Matrix, Sparse, as_matrix, to_dense

_ESTIMATORS = {
    SVC: ("classification", "c_svc"),
    NuSVC: ("classification", "nu_svc"),
    SVR: ("regression", "epsilon_svr"),
    NuSVR: ("regression", "nu_svr"),
    OneClassSVM: ("one_class", "one_class"),
    LinearSVC: ("classification", ""),
    LinearSVR: ("regression", ""),
}
"""The task of each, and LIBSVM's name for it if it has support vectors."""


def TextLabelled(*parts: Any) -> Model:
    """Stored pickles call this by name, for a model whose labels are texts such as "7"."""
    return replace(Model(*parts), label_type="str")


class CoupledPlatt(Platt):
    """scikit-learn puts even two classes through the iterative coupling, which stops up to 0.005 short."""

    def __call__(self, values: Floats, nb_classes: int) -> Floats:
        # It starts with the negative class, and where it stops depends on that.
        return couple(super().__call__(values, nb_classes)[:, 1:], nb_classes)[:, ::-1]


@dataclass(frozen=True)
class _CallableKernel:
    """An estimator's kernel, which gets matrices of the kind that it was fitted on."""

    function: Callable[[Any, Any], Any]
    is_sparse: bool

    def __call__(self, examples: Any, vectors: Any, _parameters: Mapping[str, Any]) -> Any:
        values = self.function(*(csr_matrix(rows) if self.is_sparse else rows for rows in (examples, vectors)))
        return to_dense(as_matrix(values))


def model_of(estimator: Any) -> Model:
    task, svm_type = _kind_of(estimator)
    node = _with_vectors(estimator, svm_type) if svm_type else _with_weights(estimator)
    node = replace(node, task=Value(task))
    if task == "classification":
        node = _with_classes(node, estimator)
    function = getattr(estimator, "kernel", None)
    kernel = _CallableKernel(function, issparse(estimator._BaseLibSVM__Xfit)) if callable(function) else None
    options, report = Options(user_kernel=kernel), Report()
    checked = check_structure(Document("sklearn", NOWHERE, node), options, report)
    finish(checked, options, report)
    report.raise_or_warn()
    assert checked.model is not None
    return _with_habits(checked.model, estimator)


def _kind_of(estimator: Any) -> tuple[str, str]:
    if isinstance(estimator, Pipeline):
        raise TypeError(
            "a model holds one SVM and no steps before it, so it cannot stand for a Pipeline: "
            "pass pipeline[-1], and give that model the data from pipeline[:-1].transform(X)"
        )
    kind = next((kind for known, kind in _ESTIMATORS.items() if isinstance(estimator, known)), None)
    if kind is None:
        given = f"the class {estimator.__name__}" if isinstance(estimator, type) else type(estimator).__name__
        hint = "; pass its best_estimator_" * hasattr(estimator, "best_estimator_")
        raise TypeError(f"from_sklearn takes a fitted {listed([k.__name__ for k in _ESTIMATORS])}, not {given}{hint}")
    check_is_fitted(estimator)
    if getattr(estimator, "break_ties", False) and len(estimator.classes_) > 2:
        raise ValueError(
            "with break_ties=True the estimator settles a tied vote by the decision values, but a model gives it to "
            "the first class; if that will do, call set_params(break_ties=False), which needs no new fit"
        )
    return kind


def _copied(array: Any) -> Matrix:
    """A model's arrays are read-only, and must not change with the estimator's."""
    return as_matrix(array.copy() if hasattr(array, "tocsr") else np.array(array, ndmin=2, order="C"))


def _block(array: Any, name: str) -> Block:
    return Block(Numbers(to_dense(_copied(array)).ravel()), name=name)


def _with_weights(estimator: Any) -> ModelNode:
    weights = _copied(estimator.coef_)
    return ModelNode(
        counts={"nb_ins": Value(estimator.n_features_in_, name="n_features_in_")},
        blocks={
            "weight": _block(estimator.coef_, "coef_"),
            "intercept": _block(estimator.intercept_ + np.zeros(len(weights)), "intercept_"),
        },
        conventions={Convention.WEIGHTS_BY_CLASS: NOWHERE},
        spelling={"weight": "coef_", "nb_ins": "n_features_in_"},
    )


def _with_vectors(estimator: Any, svm_type: str) -> ModelNode:
    vectors = _vectors(estimator)
    blocks = {
        "coefficient": _block(estimator.dual_coef_, "dual_coef_"),
        "intercept": _block(estimator.intercept_, "intercept_"),
    }
    if not isinstance(vectors, Sparse):
        blocks["value"] = Block(Numbers(vectors.ravel()), name="support_vectors_")
    counts = {"nb_svs": Value(len(estimator.support_), name="len(support_)")}
    if estimator.kernel != "precomputed":
        counts["nb_ins"] = Value(vars(estimator).get("n_features_in_", vectors.shape[1]), name="n_features_in_")
    return ModelNode(
        kernel=_kernel(estimator),
        counts=counts,
        blocks=blocks,
        vectors=_table(vectors, estimator.kernel != "precomputed") if isinstance(vectors, Sparse) else None,
        conventions=dict.fromkeys((Convention.NEGATIVE_GAMMA_ALLOWED, Convention.EMPTY_CLASSES_ALLOWED), NOWHERE),
        spelling={name: count.name for name, count in counts.items()},
        parameters={"svm_type": svm_type},
    )


def _vectors(estimator: Any) -> Matrix:
    rows = estimator.support_
    if estimator.kernel == "precomputed":
        # As in LIBSVM's files: feature 0 is the number of the training row.
        return Sparse(rows + 1.0, np.zeros(len(rows), np.int64), np.arange(len(rows) + 1), 1)
    if not callable(estimator.kernel):
        return _copied(estimator.support_vectors_)
    try:
        return as_matrix(estimator._BaseLibSVM__Xfit)[rows]
    except ValueError:
        raise ValueError("this estimator's kernel takes objects, and a model's vectors are rows of numbers") from None


def _table(vectors: Sparse, base: int) -> Table:
    offsets, count = vectors.indptr.astype(np.int64), len(vectors)
    columns = {
        "index": Column(vectors.indices.astype(np.int64) + base, offsets),
        "value": Column(vectors.data, offsets),
    }
    starts, damaged = np.zeros(count, np.int64), np.zeros(count, np.bool_)
    rows = Rows("support_vector", NOWHERE.source, starts, columns if len(vectors.data) else {}, damaged)
    return Table((rows,), "support vector")


def _kernel(estimator: Any) -> KernelNode:
    name = estimator.kernel
    if callable(name):
        return KernelNode("user", name=getattr(name, "__name__", "callable"))
    kind = "polynomial" if name == "poly" else name
    # `gamma` may be "scale" or "auto"; `_gamma` is the number that the fit used.
    given = {"gamma": estimator._gamma, "degree": estimator.degree, "coef0": estimator.coef0}
    parameters = {key: Value(float(given[key]), name=key) for key in parameters_of(kind)}
    return KernelNode(kind, name=name, parameters=parameters)


def _with_classes(node: ModelNode, estimator: Any) -> ModelNode:
    """Of two classes the second is the positive one, so they are listed in reverse, as OVO does."""
    step = -1 if len(estimator.classes_) == 2 else 1
    labels, _ = named(estimator.classes_.tolist())
    node = replace(
        node,
        class_names=Listing(tuple(map(Value, labels[::step])), name="classes_"),
        conventions={**node.conventions, Convention.TWO_CLASSES_REVERSED: NOWHERE},
    )
    if node.kernel is None:
        return node
    blocks = dict(node.blocks)
    # Releases without the parameter `probability` may lack the attribute.
    if len(getattr(estimator, "_probA", ())):
        # These two describe the first class on LIBSVM's value. Turning both round keeps a and negates b.
        blocks["probability_a"] = _block(estimator._probA, "probA_")
        blocks["probability_b"] = _block(step * estimator._probB, "probB_")
    sizes = Listing(tuple(map(Value, estimator.n_support_.tolist()[::step])), name="n_support_")
    return replace(node, class_sizes=sizes, blocks=blocks)


def _with_habits(model: Model, estimator: Any) -> Model:
    """Where scikit-learn differs from the files in what it takes or gives."""
    model = replace(model, stated_base=1, feature_names=tuple(map(str, getattr(estimator, "feature_names_in_", ()))))
    if model.kernel.kind == "precomputed" and isinstance(vectors := model.vectors, Sparse):
        # Its kernel matrix has no column 0 for the example's own number.
        vectors = replace(vectors, indices=vectors.indices - 1, width=estimator.shape_fit_[0])
        model = replace(model, vectors=vectors, index_base=1)
    if model.task == "classification" and model.nb_classes == 2:
        # An SVC negates LIBSVM's value, whose 0 goes to the second class. A LinearSVC asks for a value above 0.
        model = replace(model, zero_is_positive=model.coefficients is not None)
    if isinstance(platt := model.probability, Platt) and model.nb_classes == 2:
        model = replace(model, probability=CoupledPlatt(platt.a, platt.b))
    if model.task == "classification":
        labels = estimator.classes_
        model = replace(model, label_type="str" if labels.dtype.kind in "UT" else labels.dtype.name)
    return model
