"""Reading models whose rows stand in brackets or tags, against OpenCV and against our own reading of LIBSVM."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from sklearn.svm import SVC

import ovoparse

JSON_GRAMMAR = Path(__file__).parents[1] / "examples" / "sklearn-json" / "sklearn-json.lark"
# The rows and the features of a training set, and the least speed-up over OpenCV.
SHAPES = {"wide": (2000, 500, 2), "narrow": (10_000, 8, 1)}


def noise(nb_rows, nb_features):
    """Nearly every row of such data becomes a support vector."""
    rng = np.random.default_rng(0)
    return rng.normal(size=(nb_rows, nb_features)), rng.integers(2, size=nb_rows)


@cache
def opencv_model(cv2, shape):
    nb_rows, nb_features, _ = SHAPES[shape]
    X, y = noise(nb_rows, nb_features)
    svm = cv2.ml.SVM_create()
    svm.setGamma(1 / nb_features)
    svm.setTermCriteria((cv2.TERM_CRITERIA_EPS, 0, 1e-3))
    svm.train(X.astype(np.float32), cv2.ml.ROW_SAMPLE, y.astype(np.int32))
    return svm


def sklearn_json(svc, indent):
    """What sklearn-json writes, as far as it matters to the time."""
    arrays = ["classes_", "support_", "n_support_", "intercept_", "_intercept_", "support_vectors_"]
    members = {name: getattr(svc, name).tolist() for name in [*arrays, "dual_coef_", "_dual_coef_"]}
    settings = {"shape_fit_": svc.shape_fit_, "_gamma": svc._gamma, "params": svc.get_params()}
    return json.dumps({"meta": "svm", **settings, **members}, indent=indent).encode()


@pytest.mark.parametrize("syntax", ["xml", "yaml"])
@pytest.mark.parametrize("shape", SHAPES)
def test_opencv(race, saved, shape, syntax):
    cv2 = pytest.importorskip("cv2")
    svm = opencv_model(cv2, shape)
    _, nb_features, target = SHAPES[shape]
    path = saved(b"", f".{syntax}")
    svm.save(path)
    peers = {"OpenCV": (lambda: cv2.ml.SVM_load(path), target)}
    work = f"`load_model`, OpenCV's {syntax.upper()}, {nb_features} features"
    model = race(work, lambda: ovoparse.load_model(path), peers)
    assert model.vectors.shape == svm.getSupportVectors().shape


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("shape", SHAPES)
def test_json(race, saved, shape, indent):
    nb_rows, nb_features, _ = SHAPES[shape]
    svc = SVC().fit(*noise(nb_rows, nb_features))
    path = saved(sklearn_json(svc, indent))
    as_libsvm = saved(b"", ".model")
    ovoparse.dump(ovoparse.load_model(path, grammar=JSON_GRAMMAR), as_libsvm, format="libsvm")
    peers = {"the same model as LIBSVM's": (lambda: ovoparse.load_model(as_libsvm), 0.5)}
    work = f"`load_model`, JSON{' with indents' if indent else ''}, {nb_features} features"
    model = race(work, lambda: ovoparse.load_model(path, grammar=JSON_GRAMMAR), peers)
    assert np.array_equal(model.vectors, svc.support_vectors_)
