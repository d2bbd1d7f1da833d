"""A model as one of scikit-learn's own estimators, with the attributes that its `fit` would have set."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM

from ovoparse.model import Model
from ovoparse.model.decision import Logistic, Platt
from ovoparse.model.kernels import Linear
from ovoparse.model.labels import as_number
from ovoparse.model.matrix import Floats, Sparse, to_dense, widened
from ovoparse.model.rewrites import MOST_WEIGHTS, hyperplanes, nudged_up, unwrapped, with_class_order
from ovoparse.model.scaling import Standardizing

_KERNELS = {"linear": "linear", "rbf": "rbf", "polynomial": "poly", "sigmoid": "sigmoid", "precomputed": "precomputed"}
_NU = {"nu_svc": NuSVC, "nu_svr": NuSVR}
_TIED_VOTES = (
    "the model gives a tied vote to the class that it lists first, but scikit-learn sorts the classes "
    "and gives it to the lowest label; sort_classes=False keeps the model's order and its ties"
)


def estimator_of(model: Model, nb_ins: int | None, classes: Sequence[Any] | None, sort_classes: bool) -> Any:
    if not isinstance(model, Model):
        raise TypeError(f"to_sklearn takes a Model, as load_model gives, not {type(model).__name__}")
    model = model.rechecked()
    model, labels = _widened(unwrapped(model), nb_ins), model.labels
    _refuse_unfit(model)
    if classes is not None:
        model, labels = _cut(model, classes), np.asarray(classes)[::-1]
    if model.nb_classes > 2 and sort_classes:
        order = np.argsort(labels)
        if model.coefficients is not None and (order != np.arange(len(order))).any():
            _warn(_TIED_VOTES)
        model, labels = with_class_order(model, order), labels[order]
    if isinstance(model.probability, Platt) and "probability" not in SVC().get_params():
        _warn("this release of scikit-learn has no probabilities in an SVC; the model's own predict_proba still works")
        model = replace(model, probability=None)
    estimator = _estimator(model, labels)
    if model.feature_names:
        first_step = estimator[0] if isinstance(estimator, Pipeline) else estimator
        first_step.feature_names_in_ = np.array(model.feature_names, object)
    return estimator


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=4)


def _estimator(model: Model, labels: NDArray[Any]) -> Any:
    if model.coefficients is None or (model.scaling and model.kernel.is_bilinear):
        return _linear(model, labels)
    if model.scaling is None:
        return _kernel_machine(model, labels)
    scaler = _scaler(model, model.scaling)
    rows = model.vectors.tocsr() if isinstance(model.vectors, Sparse) else model.vectors
    if scaler.with_mean:
        scaled = scaler.transform(to_dense(model.vectors))
    else:
        scaled = Sparse((rows := scaler.transform(rows)).data, rows.indices, rows.indptr, model.nb_ins)
    return make_pipeline(scaler, _kernel_machine(replace(model, vectors=scaled, scaling=None), labels))


def _widened(model: Model, nb_ins: int | None) -> Model:
    if nb_ins is None or nb_ins == model.nb_ins:
        return model
    is_fixed = model.fixed_width or bool(model.feature_names)
    if nb_ins < model.nb_ins or is_fixed:
        least = "" if is_fixed else "at least "
        raise ValueError(f"nb_ins is {nb_ins:,}, but the model takes {least}{model.nb_ins:,} inputs")
    return replace(model, vectors=widened(model.vectors, nb_ins))


def _refuse_unfit(model: Model) -> None:
    if model.kernel.kind not in _KERNELS and not model.kernel.is_bilinear:
        reason = f"has no {model.kernel.kind} kernel, {model.kernel.formula}"
    elif model.output.floor is not None:
        reason = f"has no lower bound on a prediction, and this model has min_prediction {model.output.floor:g}"
    elif model.nb_classes == 1:
        reason = "has no classifier of a single class"
    elif not model.nb_ins or not len(model.vectors):
        reason = "has no SVM without " + ("features" if len(model.vectors) else "support vectors")
    elif model.nb_ins >= 2**31:
        reason = f"numbers features in 32 bits, and this model has {model.nb_ins:,}"
    else:
        return
    raise ValueError(f"scikit-learn {reason}; the model's own predict still works")


def _cut(model: Model, classes: Sequence[Any]) -> Model:
    """A classifier that gives `classes[1]` from the threshold of `Model.predict` upward."""
    if model.classes:
        raise ValueError("classes= is for a model that gives real values, and this one has classes of its own")
    if len(classes) != 2 or classes[0] == classes[1]:
        raise ValueError("classes must be two different labels: the negative one, then the positive one")
    low, high = map(as_number, classes)
    threshold = 0.0 if low is None or high is None else (low + high) / 2
    return replace(
        model,
        task="classification",
        classes=(str(classes[1]), str(classes[0])),
        intercepts=model.intercepts - threshold,
        zero_is_positive=True,
        parameters={},
    )


def _require_room(cells: int, what: str) -> None:
    if cells > MOST_WEIGHTS:
        raise ValueError(f"scikit-learn would hold {what} densely, and {cells:,} numbers are too many")


def _fitted(estimator: Any, **attributes: Any) -> Any:
    vars(estimator).update(attributes)
    return estimator


def _scaler(model: Model, scaling: Standardizing) -> Any:
    """Distances need no centring, so sparse data can stay sparse. A column that is left out is divided by infinity."""
    centres = not (isinstance(model.vectors, Sparse) and model.kernel.kind == "rbf")
    _require_room(model.nb_ins * (len(model.vectors) if centres else 1), "the scaled vectors")
    mean, scale = np.zeros(model.nb_ins), np.full(model.nb_ins, np.inf)
    mean[scaling.columns], scale[scaling.columns] = scaling.mean, scaling.deviation
    counts = {"n_features_in_": model.nb_ins, "n_samples_seen_": len(model.vectors)}
    return _fitted(StandardScaler(with_mean=centres), mean_=mean, scale_=scale, var_=scale**2, **counts)


def _greater_is_positive(model: Model, labels: NDArray[Any]) -> bool:
    """Of two classes, scikit-learn's metrics take the greater label as the positive one."""
    return bool(labels.argmax() == model.positive)


def _greater_gets_zero(model: Model, labels: NDArray[Any]) -> bool:
    """Whether a value of exactly 0 means the greater of two labels."""
    return _greater_is_positive(model, labels) == model.zero_is_positive


def _linear(model: Model, labels: NDArray[Any]) -> Any:
    _require_room(model.nb_ins * len(model.intercepts), "the weights")
    columns, used, intercepts = hyperplanes(model)
    weights, intercepts = np.zeros((len(used), model.nb_ins)), intercepts.copy()
    weights[:, columns] = used
    if model.task == "one_class":
        as_vector = replace(model, vectors=weights, coefficients=np.ones((1, 1)), intercepts=intercepts)
        return _kernel_machine(replace(as_vector, kernel=Linear(), scaling=None), labels, sparse=True)
    if not model.classes:
        return _fitted(LinearSVR(), coef_=weights[0], intercept_=intercepts, n_features_in_=model.nb_ins)
    if model.nb_classes == 2:
        if not _greater_is_positive(model, labels):
            weights, intercepts = -weights, -intercepts
        if _greater_gets_zero(model, labels):
            intercepts = nudged_up(intercepts)
        labels = np.sort(labels)
    estimator = LinearSVC()
    if isinstance(model.probability, Logistic):
        # Of more classes LogisticRegression takes the softmax, but this one scales the logistics as LIBLINEAR does.
        estimator = LogisticRegression() if model.nb_classes == 2 else SGDClassifier(loss="log_loss")
    return _fitted(estimator, coef_=weights, intercept_=intercepts, classes_=labels.copy(), n_features_in_=model.nb_ins)


def _kernel_machine(model: Model, labels: NDArray[Any], sparse: bool = False) -> Any:
    """The attributes with a leading underscore are LIBSVM's, in which a positive value favours the first class."""
    assert model.coefficients is not None
    is_classifier = model.task == "classification"
    is_binary = is_classifier and model.nb_classes == 2
    coefficients, intercepts, platt = model.coefficients, model.intercepts.copy(), model.probability
    slopes, offsets = (platt.a.copy(), platt.b.copy()) if isinstance(platt, Platt) else (np.empty(0), np.empty(0))
    kept, sizes = np.arange(len(model.vectors)), list(model.class_sizes)
    if not sizes or is_binary:
        # mySVM keeps all of its training rows.
        kept = np.flatnonzero(coefficients[0]) if coefficients.any() else kept
        sizes = [len(kept)] * 2
    if model.task == "one_class" and model.zero_is_positive:
        intercepts = nudged_up(intercepts)
    if is_binary:
        if _greater_is_positive(model, labels):
            coefficients, intercepts, offsets = -coefficients, -intercepts, -offsets
        if not _greater_gets_zero(model, labels):
            intercepts = nudged_up(intercepts)
        second = coefficients[0, kept] < 0
        kept, labels = kept[np.argsort(second, kind="stable")], np.sort(labels)
        sizes = [int((~second).sum()), int(second.sum())]
    coefficients, sign = np.ascontiguousarray(coefficients[:, kept]), -1 if is_binary else 1
    stored = _stored_vectors(model, kept, sparse or not model.fixed_width)
    estimator = _fitted(
        _unfitted(model),
        **stored,
        dual_coef_=_with_zeros(sign * coefficients) if stored["_sparse"] else sign * coefficients,
        _dual_coef_=_with_zeros(coefficients) if stored["_sparse"] else coefficients,
        intercept_=sign * intercepts,
        _intercept_=intercepts,
        _n_support=np.array(sizes, np.int32),
        _gamma=getattr(model.kernel, "gamma", 0.0),
        _probA=slopes,
        _probB=offsets,
        _effective_probability=isinstance(platt, Platt),
        n_features_in_=model.nb_ins,
        fit_status_=0,
    )
    if is_classifier:
        return _fitted(estimator, classes_=labels.copy(), class_weight_=np.ones(len(labels)))
    return _fitted(estimator, offset_=-intercepts) if model.task == "one_class" else estimator


def _unfitted(model: Model) -> Any:
    settings = {**vars(model.kernel), "kernel": _KERNELS[model.kernel.kind]}
    if isinstance(model.probability, Platt):
        settings["probability"] = True
    usual = {"classification": SVC, "one_class": OneClassSVM}.get(model.task, SVR)
    return _NU.get(model.parameters.get("svm_type", ""), usual)(**settings)


def _stored_vectors(model: Model, kept: NDArray[Any], sparse: bool) -> dict[str, Any]:
    """An estimator with sparse vectors takes data of both kinds, and one with dense vectors only dense data."""
    vectors: Any = model.vectors[kept]
    if model.kernel.kind == "precomputed":
        rows, square = vectors.indices.astype(np.int32), (model.nb_ins, model.nb_ins)
        return {"_sparse": False, "support_": rows, "support_vectors_": np.empty((0, 0)), "shape_fit_": square}
    if sparse := sparse or isinstance(vectors, Sparse):
        vectors = vectors.tocsr() if isinstance(vectors, Sparse) else csr_matrix(vectors)
    return {
        "_sparse": sparse,
        "support_": kept.astype(np.int32),
        "support_vectors_": vectors if sparse else np.ascontiguousarray(vectors),
        "shape_fit_": model.vectors.shape,
    }


def _with_zeros(coefficients: Floats) -> Any:
    """LIBSVM is handed the matrix's `data` as if it were dense, so the zeros must be stored too."""
    rows, count = coefficients.shape
    return csr_matrix((coefficients.ravel(), np.tile(np.arange(count), rows), np.arange(rows + 1) * count))
