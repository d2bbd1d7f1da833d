"""The class of a decision value of exactly 0."""

import pickle
from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_matrix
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
    assert (vars(model._evaluator).get("_float32_pass") is not None) == (path == "float32")


@pytest.mark.parametrize("estimator", [SVC(kernel="linear"), NuSVC(kernel="linear"), LinearSVC(fit_intercept=False)])
def test_as_the_estimator_has_it(estimator):
    estimator.fit([[-1], [1]], ["no", "yes"])
    assert estimator.decision_function([[0]]) == 0
    assert ovoparse.from_sklearn(estimator).predict([[0]]) == estimator.predict([[0]])


@pytest.mark.parametrize("classes", [2, 3])
def test_rounding_on_the_boundary_is_that_of_the_estimator(classes):
    corners = np.array(list(product([0.0, 1.0], repeat=5)))
    on_the_boundary = 0
    for seed in range(60):
        X = np.random.default_rng(seed).integers(0, 2, (24, 5))
        svc = SVC(kernel="linear", decision_function_shape="ovo").fit(X, np.arange(24) % classes)
        model = ovoparse.from_sklearn(svc)
        on_the_boundary += (abs(svc.decision_function(corners)) < 1e-12).sum()
        assert model.predict(corners).tolist() == svc.predict(corners).tolist()
        assert model.predict(csr_matrix(corners)).tolist() == svc.predict(corners).tolist()
        assert ovoparse.to_sklearn(model).predict(corners).tolist() == svc.predict(corners).tolist()
    assert on_the_boundary > 20


@pytest.mark.parametrize("zero_is_positive", [False, True])
@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("classes", [("a", "b"), ("b", "a")])
@pytest.mark.parametrize("coefficients", [None, [1]])
def test_to_sklearn_keeps_it(coefficients, classes, positive, zero_is_positive):
    rule = {"positive": positive, "zero_is_positive": zero_is_positive}
    model = Model("classification", Linear(), [[1]], coefficients, -0.5, classes, **rule)
    X = [[0.25], [0.5], [0.75]]
    assert ovoparse.to_sklearn(model).predict(X).tolist() == model.predict(X).tolist()
