"""`predict`, against scikit-learn, Intel's extension of it, and ONNX Runtime."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

import ovoparse
from benchmarks import inputs

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")


def onnx_runtime(svc, X):
    """It takes only float32."""
    import onnxruntime
    from skl2onnx import to_onnx

    X = X.astype(np.float32)
    graph = to_onnx(svc, X[:1], options={"zipmap": False}).SerializeToString()
    session = onnxruntime.InferenceSession(graph)
    return lambda: session.run(["label"], {"X": X})


def run(race, work, svc, new, peers, target):
    model, labels = ovoparse.from_sklearn(svc), []
    peers = {"scikit-learn": (lambda: labels.append(svc.predict(new)), target), **peers}
    found = race(f"`predict`, {work}, {model.nb_svs:,} vectors", lambda: model.predict(new), peers)
    assert np.array_equal(found, labels[0])


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_images(race, kernel):
    intel = pytest.importorskip("sklearnex.svm")
    X, y = inputs.images(9000)
    train, new = (X[:3000], y[:3000]), X[3000:]
    svc = SVC(kernel=kernel, C=5, coef0=1).fit(*train)
    theirs = intel.SVC(kernel=kernel, C=5, coef0=1).fit(*train)
    peers = {"Intel's extension": (lambda: theirs.predict(new), 2), "ONNX Runtime": (onnx_runtime(svc, new), 2)}
    run(race, f"{'RBF' if kernel == 'rbf' else 'polynomial'}, 6,000 × 784", svc, new, peers, 20)


def test_text(race):
    """Words are drawn by Zipf's law, a little differently in the two classes."""
    rng, y = np.random.default_rng(0), np.arange(9000) % 2
    words = (50_000 ** rng.random((9000, 100)) + y[:, None] * (rng.random((9000, 100)) < 0.1)).astype(np.int32)
    X = csr_matrix((np.log1p(words).ravel(), words.ravel(), np.arange(9001) * 100), (9000, 50_002))
    X.sum_duplicates()
    X = normalize(X)
    run(race, "sparse text, 5,000 rows", SVC(gamma=1).fit(X[:4000], y[:4000]), X[4000:], {}, 3)


def test_four_features(race):
    X, y = inputs.clouds(104_000, 4, 3, 1.0)
    svc = SVC().fit(X[:4000], y[:4000])
    run(race, "100,000 × 4", svc, X[4000:], {"ONNX Runtime": (onnx_runtime(svc, X[4000:]), None)}, 3)


@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_a_thousand_classes(race):
    X, y = inputs.clouds(3200, 20, 1000, 2.0)
    run(race, "1,000 classes, 200 rows", SVC().fit(X[:3000], y[:3000]), X[3000:], {}, None)


@pytest.mark.parametrize(("width", "rows"), [(4, 150), (784, 1500)])
def test_one_row_a_call(race, width, rows):
    X, y = inputs.images(rows) if width == 784 else inputs.clouds(rows, width, 3, 1.0)
    svc, new = SVC().fit(X, y), X[:100, None]
    model = ovoparse.from_sklearn(svc)
    work = f"`predict`, 100 calls of one row, {width} features, {model.nb_svs:,} vectors"
    peers = {"scikit-learn": (lambda: list(map(svc.predict, new)), 1)}
    assert np.array_equal(np.ravel(race(work, lambda: list(map(model.predict, new)), peers)), svc.predict(X[:100]))
