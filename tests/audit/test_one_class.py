"""A one-class model is silent in a classifier's format, and a classifier that has lost its signs is not."""

from dataclasses import replace

import pytest
from sklearn.svm import OneClassSVM

import ovoparse
from tests.support import blobs, faults, fitted

FORMATS = pytest.mark.parametrize("format", ["ovo", "svmlight-model"])
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@FORMATS
@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
@pytest.mark.parametrize("nu", [0.05, 0.31, 0.5])
@pytest.mark.parametrize("seed", range(3))
def test_a_converted_one_class_model_is_silent(format, kernel, nu, seed, tmp_path):
    X, _ = blobs(seed)
    path = tmp_path / "converted"
    ovoparse.dump(ovoparse.from_sklearn(OneClassSVM(kernel=kernel, nu=nu).fit(X)), path, format=format)
    assert faults(path) == []


@FORMATS
@pytest.mark.parametrize("C", [1, 100])
@pytest.mark.parametrize("seed", range(3))
def test_a_classifier_without_its_signs_is_reported(format, C, seed, tmp_path):
    model = ovoparse.from_sklearn(fitted(seed, classes=2, C=C)[0])
    path = tmp_path / "wrecked"
    ovoparse.dump(replace(model, coefficients=abs(model.coefficients)), path, format=format, rename={0: -1})
    assert "model-misfit" in [code for code, _, _ in faults(path)]
