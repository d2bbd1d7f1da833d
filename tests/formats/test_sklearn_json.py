"""The example grammar for sklearn-json, against scikit-learn."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.svm import SVC

import ovoparse
from tests.support import blobs, only, run

EXAMPLES = Path(__file__).parents[2] / "examples"
GRAMMAR = EXAMPLES / "sklearn-json" / "sklearn-json.lark"
ARRAYS = ["class_weight_", "classes_", "support_", "n_support_", "intercept_", "_intercept_"]


def as_saved(svc):
    saved = {"meta": "svm", **{name: getattr(svc, name).tolist() for name in ARRAYS}, "probA_": [], "probB_": []}
    saved |= {"shape_fit_": svc.shape_fit_, "_gamma": svc._gamma, "params": svc.get_params()}
    return saved | {name: getattr(svc, name).tolist() for name in ["support_vectors_", "dual_coef_", "_dual_coef_"]}


@pytest.mark.parametrize("labels", [[0, 1], ["no", "yes"], [3, 5, 8], ["ant", "bee", "cat"]], ids=str)
@pytest.mark.parametrize(
    "parameters",
    [
        {"kernel": "rbf", "class_weight": "balanced"},
        {"kernel": "linear"},
        {"kernel": "poly", "degree": 2, "coef0": 1.5, "gamma": "auto"},
        {"kernel": "sigmoid", "gamma": 0.01, "coef0": -0.5},
    ],
    ids=lambda parameters: parameters["kernel"],
)
def test_it_predicts_as_scikit_learn_does(labels, parameters):
    X, y = blobs(1, len(labels))
    svc = SVC(decision_function_shape="ovo", **parameters).fit(X, np.array(labels)[y])
    for layout in ({}, {"indent": 2, "sort_keys": True}):
        text = json.dumps(as_saved(svc), **layout).encode()
        assert ovoparse.check(text, grammar=GRAMMAR) == []
        model = ovoparse.load_model(text, grammar=GRAMMAR)
        assert model.predict(X).tolist() == svc.predict(X).tolist()
        np.testing.assert_allclose(model.decision_function(X), svc.decision_function(X), atol=1e-9)


def test_another_estimator_is_one_error():
    assert only('{"meta": "lr", "coef_": [[1, 2]]}', grammar=GRAMMAR).code == "unsupported"


def test_the_grammar_drops_nothing_unremarked():
    result = run("grammar", GRAMMAR, GRAMMAR.with_name("sample.json"))
    assert (result.exit_code, "warning" in result.output) == (0, False), result.output
