"""The class of a decision value of exactly 0."""

import pickle

import numpy as np
import pytest
from sklearn.svm import SVC, LinearSVC, NuSVC

import ovoparse
from ovoparse import Model
from ovoparse.model.kernels import Linear, Polynomial


@pytest.mark.parametrize("zero_is_positive", [False, True])
@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("path", ["weights", "float64", "float32"])
def test_the_model_says_which_class_gets_it(path, positive, zero_is_positive):
    if path == "weights":
        parts = Linear(), np.ones((1, 1)), None
    else:
        parts = Polynomial(3), np.ones((1024, 1)), np.ones((1, 1024))
    rule = {"positive": positive, "zero_is_positive": zero_is_positive}
    model = pickle.loads(pickle.dumps(Model("classification", *parts, np.zeros(1), ("a", "b"), **rule)))
    repeats = 400 if path == "float32" else 1
    X = np.tile([[-1.0], [0.0], [1.0]], (repeats, 1))
    expected = [1 - positive, positive if zero_is_positive else 1 - positive, positive] * repeats
    assert model.predict_class(X).tolist() == expected
    assert model.class_from(model.decision_function(X)).tolist() == expected
    assert (model._evaluator._screen is not None) == (path == "float32")


@pytest.mark.parametrize("estimator", [SVC(kernel="linear"), NuSVC(kernel="linear"), LinearSVC(fit_intercept=False)])
def test_as_the_estimator_has_it(estimator):
    estimator.fit([[-1], [1]], ["no", "yes"])
    assert estimator.decision_function([[0]]) == 0
    assert ovoparse.from_sklearn(estimator).predict([[0]]) == estimator.predict([[0]])
