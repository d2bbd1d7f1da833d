"""A model as one of scikit-learn's own estimators: whether it can be one, and of which kind."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from ovoparse.ast.vocabulary import Task
from ovoparse.interop.estimators import Estimator, fitted, kernel_machine, linear_estimator, require_room
from ovoparse.model import Model, rewrites
from ovoparse.model.decision import Platt
from ovoparse.model.kernels import Argument, Tool
from ovoparse.model.labels import Labels, threshold_between
from ovoparse.model.matrix import Matrix, Sparse, to_dense, to_sparse, widened
from ovoparse.model.scaling import Standardizing

_TIED_VOTES = (
    "the model gives a tied vote to the class that it lists first, but scikit-learn sorts the classes "
    "and gives it to the lowest label; sort_classes=False keeps the model's order and its ties"
)
_OWN_LABELS = "scikit-learn calls an inlier 1 and an outlier -1, and not by the model's own labels"
_NO_PROBABILITIES = (
    "this release of scikit-learn has no probabilities in an SVC; the model's own predict_proba still works"
)


def estimator_of(model: Model, *, nb_ins: int | None, classes: Sequence[Any] | None, sort_classes: bool) -> Estimator:
    if not isinstance(model, Model):
        raise TypeError(f"to_sklearn takes a Model, as load_model gives, not {type(model).__name__}")
    model = model.rechecked()
    labels = model.labels
    model = _widened(rewrites.unwrapped(model), nb_ins)
    if reason := _obstacle(model):
        raise ValueError(f"scikit-learn {reason}; the model's own predict still works")
    if classes is not None:
        model = _as_classifier(model, classes)
        labels = np.asarray(classes)[::-1]
    if model.nb_classes > 2 and sort_classes:
        model, labels = _with_sorted_classes(model, labels)
    if isinstance(model.probability, Platt) and "probability" not in SVC().get_params():
        # That many frames up is the line that called `to_sklearn`.
        warnings.warn(_NO_PROBABILITIES, stacklevel=3)
        model = replace(model, probability=None)
    if model.task == Task.ONE_CLASS and model.classes != ("1", "-1"):
        warnings.warn(_OWN_LABELS, stacklevel=3)
    estimator = _estimator(model, labels)
    if model.feature_names:
        first_step = estimator[0] if isinstance(estimator, Pipeline) else estimator
        first_step.feature_names_in_ = np.array(model.feature_names, object)
    return estimator


def _with_sorted_classes(model: Model, labels: Labels) -> tuple[Model, Labels]:
    order = np.argsort(labels)
    is_sorted = (order == np.arange(len(order))).all()
    # Ties between scores can be kept as they were, but tied votes cannot.
    if model.coefficients is not None and not is_sorted:
        warnings.warn(_TIED_VOTES, stacklevel=4)
    return rewrites.with_class_order(model, order), labels[order]


def _widened(model: Model, nb_ins: int | None) -> Model:
    if nb_ins is None or nb_ins == model.nb_ins:
        return model
    if model.fixed_width or model.feature_names:
        raise ValueError(f"nb_ins is {nb_ins:,}, but the model takes {model.nb_ins:,} inputs")
    if nb_ins < model.nb_ins:
        raise ValueError(f"nb_ins is {nb_ins:,}, but the model takes at least {model.nb_ins:,} inputs")
    return replace(model, vectors=widened(model.vectors, nb_ins))


def _obstacle(model: Model) -> str | None:
    """Why no estimator can stand for the model, as the end of a sentence about scikit-learn."""
    kernel = model.kernel
    if Tool.SKLEARN not in kernel.tools and not kernel.is_bilinear:
        return f"has no {kernel.kind} kernel, {kernel.formula}"
    if model.output.ceiling is not None:
        return f"has no upper bound on a prediction, and this model has one of {model.output.ceiling:g}"
    if model.output.floor is not None:
        return f"has no lower bound on a prediction, and this model has min_prediction {model.output.floor:g}"
    if model.nb_classes == 1:
        return "has no classifier of a single class"
    if not len(model.vectors):
        return "has no SVM without support vectors"
    if not model.nb_ins:
        return "has no SVM without features"
    if model.nb_ins >= 2**31:
        return f"numbers features in 32 bits, and this model has {model.nb_ins:,}"
    return None


def _as_classifier(model: Model, classes: Sequence[Any]) -> Model:
    """One that gives `classes[1]` from the threshold of `Model.predict` upward."""
    if model.classes:
        raise ValueError("classes= is for a model that gives real values, and this one has classes of its own")
    threshold = threshold_between(classes)
    negative, positive = classes
    return replace(
        model,
        task=Task.CLASSIFICATION,
        classes=(str(positive), str(negative)),
        intercepts=model.intercepts - threshold,
        zero_is_positive=True,
        parameters={},
    )


def _estimator(model: Model, labels: Labels) -> Estimator:
    # A scaling folds into the weights of a single hyperplane, and is a step of its own before any other.
    is_one_hyperplane = model.kernel.is_bilinear and model.nb_classes <= 2
    if model.coefficients is None or (model.scaling and is_one_hyperplane):
        return linear_estimator(model, labels)
    if model.scaling is None:
        return kernel_machine(model, labels)
    scaler = _scaler(model, model.scaling)
    on_scaled_rows = replace(model, vectors=_transformed(model.vectors, scaler), scaling=None)
    return make_pipeline(scaler, kernel_machine(on_scaled_rows, labels))


def _scaler(model: Model, scaling: Standardizing) -> Estimator:
    # Distances need no centring, so sparse data can stay sparse.
    stays_sparse = isinstance(model.vectors, Sparse) and model.kernel.argument == Argument.DISTANCE
    dense_rows = 1 if stays_sparse else len(model.vectors)
    require_room(dense_rows * model.nb_ins, "the scaled vectors")
    mean = np.zeros(model.nb_ins)
    mean[scaling.columns] = scaling.mean
    # A column that the scaling leaves out is to become 0, so it is divided by infinity.
    scale = np.full(model.nb_ins, np.inf)
    scale[scaling.columns] = scaling.deviation
    return fitted(
        StandardScaler(with_mean=not stays_sparse),
        mean_=mean,
        scale_=scale,
        var_=scale**2,
        n_features_in_=model.nb_ins,
        n_samples_seen_=len(model.vectors),
    )


def _transformed(vectors: Matrix, scaler: Estimator) -> Matrix:
    if scaler.with_mean:
        return np.asarray(scaler.transform(to_dense(vectors)))
    scaled = scaler.transform(to_sparse(vectors).tocsr())
    return Sparse(scaled.data, scaled.indices, scaled.indptr, vectors.shape[1])
