"""from_sklearn, against the estimators themselves."""

import pickle

import numpy as np
import pytest
from libsvm import svmutil
from scipy.sparse import csr_matrix
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM

import ovoparse
from tests.support import blobs

KERNELS = [
    {"kernel": "linear"},
    {"kernel": "rbf", "gamma": "scale"},
    {"kernel": "poly", "gamma": "auto", "degree": 2, "coef0": 0.5},
    {"kernel": "sigmoid", "gamma": 0.05, "coef0": -0.2},
]
NEW = np.random.default_rng(1).normal(size=(200, 4)) * 2


def thinned(classes):
    X, y = blobs(classes, classes)
    return np.where(abs(X) < 0.5, 0, X), y


def assert_agrees(estimator, X=NEW):
    model = pickle.loads(pickle.dumps(ovoparse.from_sklearn(estimator)))
    if hasattr(estimator, "decision_function"):
        np.testing.assert_allclose(model.decision_function(X), estimator.decision_function(X), atol=1e-9)
        assert model.predict(X).tolist() == estimator.predict(X).tolist()
    else:
        np.testing.assert_allclose(model.predict(X), estimator.predict(X), atol=1e-9)
    return model


@pytest.mark.parametrize("layout", [np.asarray, csr_matrix])
@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel["kernel"])
@pytest.mark.parametrize(
    ("kind", "classes"), [(SVC, 2), (SVC, 4), (NuSVC, 2), (NuSVC, 3), (SVR, 3), (NuSVR, 3), (OneClassSVM, 2)]
)
def test_agrees_with_the_estimator(kind, classes, kernel, layout):
    X, y = thinned(classes)
    shape = {"decision_function_shape": "ovo"} if kind in (SVC, NuSVC) else {}
    assert assert_agrees(kind(**kernel, **shape).fit(layout(X), y)).nb_ins == 4


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(("kind", "classes"), [(LinearSVC, 2), (LinearSVC, 3), (LinearSVR, 3)])
def test_weights(kind, classes, fit_intercept):
    assert_agrees(kind(fit_intercept=fit_intercept, C=0.1).fit(*blobs(0, classes)))


@pytest.mark.skipif("probability" not in SVC().get_params(), reason="this scikit-learn has no probabilities")
@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("classes", [2, 3, 5])
def test_probabilities(classes):
    X, y = blobs(3, classes, rows=90)
    svc = SVC(probability=True, random_state=0, class_weight={0: 3}).fit(X[10:], y[10:])
    np.testing.assert_allclose(ovoparse.from_sklearn(svc).predict_proba(NEW), svc.predict_proba(NEW), atol=1e-9)


@pytest.mark.parametrize(
    "labels",
    [
        ["cat", "big dog", "ant"],
        ["7", "10", "2"],
        [True, False],
        [2.0, -1.0],
        np.array(["b", "a"], object),
        [2**63 - 1, 2**63 - 2, -(2**63)],
        np.array([10**18 + 1, 10**18], np.uint64),
        np.array([3, 1], np.int8),
    ],
)
def test_labels_come_back_as_they_were(labels):
    X, y = blobs(0, len(labels))
    svc = SVC(decision_function_shape="ovo").fit(X, np.asarray(labels)[y])
    model = assert_agrees(svc)
    assert model.predict(NEW).dtype == svc.classes_.dtype
    back = ovoparse.to_sklearn(model).classes_
    assert (back.dtype, back.tolist()) == (svc.classes_.dtype, svc.classes_.tolist())


@pytest.mark.parametrize("classes", [2, 3])
def test_precomputed_kernel_takes_the_same_matrix(classes):
    X, y = blobs(0, classes)
    assert_agrees(SVC(kernel="precomputed", decision_function_shape="ovo").fit(X @ X.T, y), NEW @ X.T)


@pytest.mark.parametrize("kernel", ["rbf", "precomputed"])
def test_libsvm_predicts_the_same_from_the_written_model(tmp_path, kernel):
    X, y = blobs(0, 2)
    X, new = (X @ X.T, NEW @ X.T) if kernel == "precomputed" else (X, NEW)
    svc = SVC(kernel=kernel).fit(X, y)
    ovoparse.dump(ovoparse.from_sklearn(svc), tmp_path / "model", format="libsvm")
    rows = [{0: 0.0} | dict(enumerate(row, 1)) for row in new.tolist()]
    theirs = svmutil.svm_load_model(str(tmp_path / "model"))
    assert svmutil.svm_predict([], rows, theirs, "-q")[0] == svc.predict(new).tolist()


def test_the_rows_of_a_precomputed_kernel_cannot_be_renumbered():
    X, y = blobs(0, 2)
    with pytest.raises(ValueError, match="no base or width"):
        ovoparse.dumps(ovoparse.from_sklearn(SVC(kernel="precomputed").fit(X @ X.T, y)), "libsvm", index_base=0)


def squared(left, right):
    product = left @ right.T
    return product.multiply(product) if hasattr(product, "multiply") else product**2


@pytest.mark.parametrize("layout", [np.asarray, csr_matrix])
def test_callable_kernel(layout):
    X, y = thinned(3)
    svc = SVC(kernel=squared).fit(layout(X), y)
    assert ovoparse.from_sklearn(svc).predict(NEW).tolist() == svc.predict(layout(NEW)).tolist()


@pytest.mark.parametrize("format", ["ovo", "libsvm", "liblinear", "svmlight-model", "mysvm"])
def test_no_file_holds_a_callable_kernel(format):
    X, y = blobs(0, 2)
    with pytest.raises(ValueError, match=r"cannot hold .* kernel"):
        ovoparse.dumps(ovoparse.from_sklearn(SVC(kernel=squared).fit(X, 2 * y - 1)), format)


def test_kernel_on_objects_is_refused():
    svc = SVC(kernel=lambda a, b: np.array([[float(x[0] == z[0]) for z in b] for x in a])).fit(["ab", "cd"], [0, 1])
    with pytest.raises(ValueError, match="takes objects"):
        ovoparse.from_sklearn(svc)


@pytest.mark.parametrize("layout", [np.asarray, csr_matrix])
def test_no_support_vectors(layout):
    X, y = blobs(0)
    assert assert_agrees(SVR(epsilon=100).fit(layout(X), y)).nb_svs == 0


def test_estimator_and_model_share_nothing():
    svc = SVC().fit(*blobs(0))
    model = ovoparse.from_sklearn(svc)
    before = model.decision_function(NEW)
    svc.support_vectors_ += 1
    svc.dual_coef_ *= 2
    assert (pickle.loads(pickle.dumps(model)).decision_function(NEW) == before).all()


def test_damage_meets_the_checks_of_a_file():
    svc = SVC().fit(*blobs(0))
    svc._n_support[0] += 10
    svc.intercept_[1] = np.nan
    with pytest.raises(ovoparse.InvalidFile) as raised:
        ovoparse.from_sklearn(svc)
    assert {found.code for found in raised.value.diagnostics} == {"support-vector-count", "not-finite"}


def test_an_edit_meets_the_audits():
    svc = SVC(C=10).fit(*blobs(0, spread=0.7))
    svc.intercept_[1] += 0.5
    with pytest.warns(ovoparse.FileWarning, match="suspect-intercept"):
        ovoparse.from_sklearn(svc)


@pytest.mark.parametrize(
    ("estimator", "error", "words"),
    [
        (SVC(), NotFittedError, "not fitted"),
        (SVC, TypeError, "not the class SVC"),
        (make_pipeline(StandardScaler(), SVC()).fit(*blobs(0)), TypeError, r"pipeline\[-1\]"),
        (GridSearchCV(SVC(), {"C": [1]}, cv=2).fit(*blobs(0)), TypeError, "best_estimator_"),
        (SVC(break_ties=True).fit(*blobs(0)), ValueError, "break_ties"),
    ],
)
def test_refusals(estimator, error, words):
    with pytest.raises(error, match=words):
        ovoparse.from_sklearn(estimator)
