"""scikit-learn's estimators, with the attributes that their `fit` would have set. Some of those are private.

Of two classes, scikit-learn's metrics take the greater label as the positive one, so each estimator is turned that way.
`labels` has the label of each of the model's classes.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM

from ovoparse.ast.vocabulary import Task
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model import Model
from ovoparse.model.decision import Logistic, Platt
from ovoparse.model.kernels import Linear
from ovoparse.model.labels import Labels
from ovoparse.model.matrix import Floats, Integers, Sparse, to_sparse
from ovoparse.model.rewrites import MOST_WEIGHTS, coefficients_of, hyperplanes, nudged_up

Estimator = Any
"""scikit-learn has no type annotations."""

_BY_SVM_TYPE = {"nu_svc": NuSVC, "nu_svr": NuSVR}
_BY_TASK = {Task.CLASSIFICATION: SVC, Task.ONE_CLASS: OneClassSVM, Task.REGRESSION: SVR, Task.SCORE: SVR}


def fitted(estimator: Estimator, **attributes: object) -> Estimator:
    for name, value in attributes.items():
        setattr(estimator, name, value)
    return estimator


def require_room(cells: int, what: str) -> None:
    if cells > MOST_WEIGHTS:
        raise ValueError(f"scikit-learn would hold {what} densely, and {cells:,} numbers are too many")


def _greater_is_positive(model: Model, labels: Labels) -> bool:
    return bool(labels.argmax() == model.positive)


def _greater_gets_zero(model: Model, labels: Labels) -> bool:
    """Whether a value of exactly 0 means the greater of two labels."""
    return _greater_is_positive(model, labels) == model.zero_is_positive


# ---- Estimators that hold weights


def linear_estimator(model: Model, labels: Labels) -> Estimator:
    require_room(model.nb_ins * len(model.intercepts), "the weights")
    planes = hyperplanes(model)
    weights = np.zeros((len(planes.weights), model.nb_ins))
    weights[:, planes.columns] = planes.weights
    intercepts = planes.intercepts.copy()
    if model.task == Task.ONE_CLASS:
        # OneClassSVM holds no weights, so they become its only support vector.
        as_vector = replace(
            model, kernel=Linear(), vectors=weights, coefficients=np.ones((1, 1)), intercepts=intercepts, scaling=None
        )
        return kernel_machine(as_vector, labels, sparse=True)
    if not model.classes:
        return fitted(LinearSVR(), coef_=weights[0], intercept_=intercepts, n_features_in_=model.nb_ins)
    if model.nb_classes == 2:
        # These estimators give the greater label for a value above 0, and the lesser for 0 itself.
        if not _greater_is_positive(model, labels):
            weights, intercepts = -weights, -intercepts
        if _greater_gets_zero(model, labels):
            intercepts = nudged_up(intercepts)
        labels = np.sort(labels)
    classifier = _unfitted_linear_classifier(model)
    return fitted(classifier, coef_=weights, intercept_=intercepts, classes_=labels.copy(), n_features_in_=model.nb_ins)


def _unfitted_linear_classifier(model: Model) -> Estimator:
    if not isinstance(model.probability, Logistic):
        return LinearSVC()
    if model.nb_classes == 2:
        return LogisticRegression()
    # Of more classes LogisticRegression takes the softmax, but this one scales the logistics as LIBLINEAR does.
    return SGDClassifier(loss="log_loss")


# ---- Estimators that hold support vectors


@light_dataclass
class _LibsvmParts:
    """What the estimator hands to LIBSVM, in which a value above 0 favours the first class of a pair."""

    vectors: Integers
    """Which of the model's, in order."""
    class_sizes: list[int]
    coefficients: Floats
    """For all the model's vectors."""
    intercepts: Floats
    platt_slopes: Floats
    platt_offsets: Floats


def kernel_machine(model: Model, labels: Labels, *, sparse: bool = False) -> Estimator:
    is_binary = model.task == Task.CLASSIFICATION and model.nb_classes == 2
    parts = _libsvm_parts(model, is_binary=is_binary)
    if is_binary:
        parts = _with_lesser_label_first(parts, model, labels)
        labels = np.sort(labels)
    estimator = _unfitted_kernel_machine(model)
    # An estimator with sparse vectors takes data of both kinds, and one with dense vectors only dense data.
    _set_vectors(estimator, model, parts.vectors, sparse=sparse or not model.fixed_width)

    coefficients = np.ascontiguousarray(parts.coefficients[:, parts.vectors])
    stored = _with_zeros_stored if estimator._sparse else np.asarray
    # The attributes without an underscore are for show. Of two classes they are negated, to favour the second.
    shown_sign = -1 if is_binary else 1
    fitted(
        estimator,
        dual_coef_=stored(shown_sign * coefficients),
        intercept_=shown_sign * parts.intercepts,
        _dual_coef_=stored(coefficients),
        _intercept_=parts.intercepts,
        _n_support=np.array(parts.class_sizes, np.int32),
        _gamma=model.kernel.parameter_values.get("gamma", 0.0),
        _probA=parts.platt_slopes,
        _probB=parts.platt_offsets,
        _effective_probability=isinstance(model.probability, Platt),
        n_features_in_=model.nb_ins,
        fit_status_=0,
    )
    if model.task == Task.CLASSIFICATION:
        fitted(estimator, classes_=labels.copy(), class_weight_=np.ones(len(labels)))
    elif model.task == Task.ONE_CLASS:
        fitted(estimator, offset_=-parts.intercepts)
    return estimator


def _libsvm_parts(model: Model, *, is_binary: bool) -> _LibsvmParts:
    coefficients = coefficients_of(model)
    vectors = np.arange(len(model.vectors))
    sizes = list(model.class_sizes)
    if not sizes or is_binary:
        # mySVM keeps all of its training rows. They stay only if no vector would be left otherwise.
        if coefficients.any():
            vectors = np.flatnonzero(coefficients[0])
        # Without classes, scikit-learn holds the number of vectors twice.
        sizes = [len(vectors), len(vectors)]
    intercepts = model.intercepts.copy()
    if model.task == Task.ONE_CLASS and model.zero_is_positive:
        intercepts = nudged_up(intercepts)
    slopes, offsets = np.empty(0), np.empty(0)
    if isinstance(model.probability, Platt):
        slopes, offsets = model.probability.a.copy(), model.probability.b.copy()
    return _LibsvmParts(
        vectors=vectors,
        class_sizes=sizes,
        coefficients=coefficients,
        intercepts=intercepts,
        platt_slopes=slopes,
        platt_offsets=offsets,
    )


def _with_lesser_label_first(parts: _LibsvmParts, model: Model, labels: Labels) -> _LibsvmParts:
    """Of two classes. LIBSVM then gives a value of exactly 0 to the greater label."""
    if _greater_is_positive(model, labels):
        parts = replace(
            parts, coefficients=-parts.coefficients, intercepts=-parts.intercepts, platt_offsets=-parts.platt_offsets
        )
    if not _greater_gets_zero(model, labels):
        parts = replace(parts, intercepts=nudged_up(parts.intercepts))
    is_of_second = parts.coefficients[0, parts.vectors] < 0
    first, second = parts.vectors[~is_of_second], parts.vectors[is_of_second]
    return replace(parts, vectors=np.concatenate([first, second]), class_sizes=[len(first), len(second)])


def _unfitted_kernel_machine(model: Model) -> Estimator:
    settings: dict[str, object] = {"kernel": model.kernel.sklearn_name, **model.kernel.parameter_values}
    if isinstance(model.probability, Platt):
        settings["probability"] = True
    estimator_class = _BY_SVM_TYPE.get(model.parameters.get("svm_type", ""), _BY_TASK[model.task])
    return estimator_class(**settings)


def _set_vectors(estimator: Estimator, model: Model, kept: Integers, *, sparse: bool) -> None:
    vectors = model.vectors[kept]
    if model.kernel.is_lookup:
        fitted(
            estimator,
            _sparse=False,
            support_=to_sparse(vectors).indices.astype(np.int32),
            support_vectors_=np.empty((0, 0)),
            shape_fit_=(model.nb_ins, model.nb_ins),
        )
        return
    if isinstance(vectors, Sparse) or sparse:
        fitted(estimator, _sparse=True, support_vectors_=to_sparse(vectors).tocsr())
    else:
        fitted(estimator, _sparse=False, support_vectors_=np.ascontiguousarray(vectors))
    fitted(estimator, support_=kept.astype(np.int32), shape_fit_=model.vectors.shape)


def _with_zeros_stored(coefficients: Floats) -> Any:
    """A SciPy matrix. LIBSVM is handed its `data` as if it were dense, so the zeros must be there too."""
    nb_rows, nb_columns = coefficients.shape
    indices = np.tile(np.arange(nb_columns), nb_rows)
    indptr = np.arange(nb_rows + 1) * nb_columns
    return csr_matrix((coefficients.ravel(), indices, indptr))
