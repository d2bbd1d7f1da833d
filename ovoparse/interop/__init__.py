"""Models into and out of scikit-learn, which is imported only when one of the two functions is called."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

from ovoparse.model import Model

__all__ = ["from_sklearn", "to_sklearn"]


def from_sklearn(estimator: Any) -> Model:
    """The model of a fitted SVC, NuSVC, SVR, NuSVR, OneClassSVM, LinearSVC or LinearSVR, checked as a file is."""
    _require_sklearn()
    from ovoparse.interop.importing import model_of

    return model_of(estimator)


def to_sklearn(
    model: Model, *, nb_ins: int | None = None, classes: Sequence[Any] | None = None, sort_classes: bool = True
) -> Any:
    """A fitted estimator of scikit-learn's own that predicts what the model does, or a ValueError that says why not.

    `nb_ins` is the width of the data, where a sparse model's vectors leave the last features out.
    `classes=(negative, positive)` makes a classifier of a model that gives real values, as in `Model.predict`.
    `classes_` is sorted, as scikit-learn's metrics expect, so a tied vote goes to the lowest label. Where that is not
    the model's rule there is a warning, and `sort_classes=False` keeps the model's order of three classes or more.
    """
    _require_sklearn()
    from ovoparse.interop.exporting import estimator_of

    return estimator_of(model, nb_ins=nb_ins, classes=classes, sort_classes=sort_classes)


def _require_sklearn() -> None:
    if find_spec("sklearn") is None:
        raise ImportError('this needs scikit-learn: pip install ".[sklearn]"')
