"""Every feature on a model with the Cauchy kernel, against scikit-learn. test_new_kernel.py runs these."""

from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC

import ovoparse
from tests.lsp.looking import said
from tests.support import blobs, numbers, pairs

LIBSVM = (Path(__file__).parents[2] / "grammars/libsvm.lark").read_text(encoding="utf-8")
GAMMA = 0.3
FIRST_VECTOR_LINE = 10


def cauchy_kernel(examples, vectors, further=0.0):
    return 1 / (1 + GAMMA * (euclidean_distances(examples, vectors, squared=True) + further))


X, y = blobs(1, 3, rows=90)
X[abs(X) < 0.5] = 0
SVM = SVC(kernel=cauchy_kernel, C=10, decision_function_shape="ovo").fit(X, y)


def model_text(gamma=GAMMA, coefficients=SVM.dual_coef_):
    rows = [f"{numbers(own, 17)} {pairs(X[row])}" for own, row in zip(coefficients.T, SVM.support_, strict=True)]
    header = [
        "svm_type c_svc",
        "kernel_type cauchy",
        f"gamma {gamma}",
        "nr_class 3",
        f"total_sv {len(rows)}",
        f"rho {numbers(-SVM.intercept_, 17)}",
        "label " + " ".join(map(str, SVM.classes_)),
        "nr_sv " + " ".join(map(str, SVM.n_support_)),
        "SV",
    ]
    return "\n".join(header + rows) + "\n"


@pytest.fixture(scope="module")
def grammar(tmp_path_factory):
    path = tmp_path_factory.mktemp("grammar") / "cauchy.lark"
    path.write_text(LIBSVM.replace("| precomputed)", "| precomputed | cauchy)") + 'cauchy: "cauchy"\n', "utf-8")
    return path


@pytest.fixture(scope="module")
def model(grammar):
    return ovoparse.load_model(model_text(), grammar=grammar)


def messages(text, grammar):
    return [found.message for found in ovoparse.check(text, grammar=grammar)]


def test_a_sound_model_is_silent(grammar):
    assert messages(model_text(), grammar) == []


def test_the_checker_knows_its_parameters(grammar):
    assert messages(model_text(gamma=0), grammar) == ["gamma must be above 0, but is 0"]
    assert messages(model_text().replace(f"gamma {GAMMA}\n", ""), grammar) == ["the cauchy kernel needs gamma"]


@pytest.mark.parametrize("layout", [np.asarray, csr_matrix])
@pytest.mark.parametrize("are_vectors_sparse", [False, True])
def test_predictions(grammar, layout, are_vectors_sparse, monkeypatch):
    if are_vectors_sparse:
        monkeypatch.setattr("ovoparse.model.packed_vectors._FEW_VECTOR_CELLS", 0)
        monkeypatch.setattr("ovoparse.model.packed_vectors.DENSE_FROM", 2)
    model = ovoparse.load_model(model_text(), grammar=grammar)
    np.testing.assert_allclose(model.decision_function(layout(X)), SVM.decision_function(X), atol=1e-9)
    assert model.predict(layout(X)).tolist() == SVM.predict(X).tolist()


@pytest.mark.parametrize("layout", [np.asarray, csr_matrix])
def test_a_feature_that_no_vector_has_counts_in_the_distance(model, layout):
    wider = np.hstack([X, np.full((len(X), 1), 2.0)])
    by_matrix = SVC(kernel="precomputed", C=10, decision_function_shape="ovo").fit(cauchy_kernel(X, X), y)
    expected = by_matrix.decision_function(cauchy_kernel(X, X, further=2.0**2))
    np.testing.assert_allclose(model.decision_function(layout(wider)), expected, atol=1e-9)


def test_info(model):
    assert "1 / (1 + 0.3·‖x−s‖²)" in str(ovoparse.info(model))


def test_diff(model, grammar):
    assert "gamma" not in str(ovoparse.diff(model, model))
    assert "gamma" in str(ovoparse.diff(model, ovoparse.load_model(model_text(gamma=0.3001), grammar=grammar)))


def test_hover(grammar):
    lines = said(model_text(), grammar=grammar)
    assert lines[1][1] == "the kernel: cauchy"
    assert lines[2][1] == "gamma of the cauchy kernel"


def test_the_audit_finds_the_right_gamma(grammar):
    (found,) = ovoparse.check(model_text(gamma=3), grammar=grammar)
    assert (found.code, found.line) == ("suspect-gamma", 3)
    assert float(found.fix.message.removeprefix("write ")) == pytest.approx(GAMMA, rel=1e-3)


def test_the_audit_finds_a_wrong_sign(grammar):
    coefficients = SVM.dual_coef_.copy()
    vector = coefficients[0].argmax()
    coefficients[0, vector] *= -1
    (found,) = ovoparse.check(model_text(coefficients=coefficients), grammar=grammar)
    assert (found.code, found.line) == ("suspect-coefficient", FIRST_VECTOR_LINE + vector)


@pytest.mark.parametrize("format", ["ovo", "libsvm", "liblinear", "svmlight-model", "mysvm"])
def test_writers_refuse_with_the_reason(model, format):
    two_classes = ovoparse.Model("classification", model.kernel, X[:2], [1, -1], [0], classes=(1, -1))
    with pytest.raises(ValueError, match=f"{format} cannot hold (the|a) cauchy kernel"):
        ovoparse.dumps(two_classes, format)


def test_to_sklearn_refuses_with_the_reason(model):
    with pytest.raises(ValueError, match="scikit-learn has no cauchy kernel"):
        ovoparse.to_sklearn(model)
