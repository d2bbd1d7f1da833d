"""to_sklearn, against LIBSVM, LIBLINEAR and the models themselves."""

import pickle
from itertools import combinations, product

import numpy as np
import pytest
from liblinear import liblinearutil
from libsvm import svmutil
from scipy.sparse import csr_matrix
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import get_scorer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, OneClassSVM

import ovoparse
from tests.support import blobs, libsvm_answers, libsvm_trained, numbers, ovo_text, pairs

NEW = np.random.default_rng(1).normal(size=(400, 4)) * 2
LINE = "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 0.25\nlabel {}\nnr_sv 1 1\nSV\n"
LINE += "0.5 1:1\n-0.5 1:-1\n"
SVMLIGHT = "SVM-light Version V6.02\n2\n3\n0.5\n1\n1\nempty\n4\n10\n3\n0.25\n2 1:1 4:2 #\n-2 1:-1 #\n"
ties_change = pytest.mark.filterwarnings("ignore:the model gives a tied vote")


def exported(model, **options):
    saved = pickle.dumps(ovoparse.to_sklearn(model, **options))
    assert b"ovoparse" not in saved
    return pickle.loads(saved)


def mysvm(kernel, task, sparse=False, more=""):
    """A scaled model whose third column is constant."""
    X, y = blobs(0, 2, rows=12)
    X[:, 2], X[::2, 0] = 3, 0
    targets, alphas = (2 * y - 1, 2 * y - 1) if task == "pattern" else (X[:, 1] * 5 + 2, np.arange(12) % 3 - 0.5)
    rows = [
        f"{pairs(x)} y:{t} a:{a}" if sparse else f"{numbers(x)} {t} {a}"
        for x, t, a in zip(X, targets, alphas, strict=True)
    ]
    head = f"@kernel\ntype {kernel}\n@parameters\n{task}\n{more}@examples\ndimension 4\nb 0.1\n"
    return ovoparse.load_model(head + f"format {'sparse' if sparse else 'xya'}\n" + "\n".join(rows) + "\n")


@pytest.mark.parametrize(
    ("flags", "labels"),
    [
        *product(["-t 0", "-t 1 -r 1", "-t 2", "-t 3", "-s 1"], [[1, -1], [0, 1], [7, 2, 9, 4, 3]]),
        *product(["-s 2", "-s 3", "-s 4 -t 1"], [[0, 1]]),
    ],
)
def test_predicts_as_libsvm_does(tmp_path, flags, labels):
    X, y = blobs(0, len(labels), spread=0.5)
    theirs, text = libsvm_trained(tmp_path, X, np.take(labels, y), flags)
    expected = libsvm_answers(theirs, NEW)[0]
    estimator = exported(ovoparse.load_model(text), sort_classes=False)
    for layout in (np.asarray, csr_matrix):
        np.testing.assert_allclose(estimator.predict(layout(NEW)), expected, atol=1e-9)


def test_a_tied_vote_goes_to_the_lowest_label_or_to_the_class_listed_first():
    head = "svm_type c_svc\nkernel_type linear\nnr_class 3\ntotal_sv 3\nrho -1 1 -1\nlabel 9 2 5\nnr_sv 1 1 1\nSV\n"
    model = ovoparse.load_model(head + "0 0 1:1\n" * 3)
    assert exported(model, sort_classes=False).predict([[1]]).tolist() == [9]
    with pytest.warns(UserWarning, match="tied vote.*sort_classes=False"):
        assert exported(model).predict([[1]]).tolist() == [2]


@ties_change
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("flags", ["-t 0", "-t 2", "-s 1 -t 1"])
def test_sorted_classes_keep_the_value_of_every_pair(tmp_path, flags, seed):
    X, y = blobs(seed, 5, spread=0.5)
    labels = np.random.default_rng(seed).permutation([7, 2, 10, -4, 3])
    theirs, text = libsvm_trained(tmp_path, X, labels[y], flags)
    expected, values = libsvm_answers(theirs, NEW)
    by_pair = dict(zip(combinations(theirs.get_labels(), 2), np.array(values).T, strict=True))
    by_pair |= {(second, first): -value for (first, second), value in by_pair.items()}
    estimator = exported(ovoparse.load_model(text))
    assert estimator.classes_.tolist() == sorted(labels)

    votes = np.sort([sum(by_pair[own, other] > 0 for other in labels if other != own) for own in labels], axis=0)
    is_clear = votes[-1] > votes[-2]
    assert (estimator.predict(NEW) == expected)[is_clear].all()
    assert (estimator.classes_[estimator.decision_function(NEW).argmax(axis=1)] == expected)[is_clear].all()
    found = estimator.set_params(decision_function_shape="ovo").decision_function(NEW)
    np.testing.assert_allclose(found.T, [by_pair[pair] for pair in combinations(sorted(labels), 2)], atol=1e-9)


@ties_change
def test_sorted_classes_keep_the_class_of_a_drawn_pair_and_of_equal_scores():
    pairs = "svm_type c_svc\nkernel_type linear\nnr_class 3\ntotal_sv 3\nrho 0 0 0\nlabel 9 2 5\nnr_sv 1 1 1\nSV\n"
    scores = "solver_type L2R_LR\nnr_class 3\nlabel 9 2 5\nnr_feature 1\nbias -1\nw\n1 2 3\n"
    assert exported(ovoparse.load_model(pairs + "0 0 1:1\n" * 3)).predict([[0]]).tolist() == [5]
    assert exported(ovoparse.load_model(scores)).predict([[0], [1]]).tolist() == [9, 5]


@ties_change
def test_calibration_and_its_scores(tmp_path):
    X, y = blobs(0, 3, rows=150, spread=3)
    y = np.take([5, 3, 4], y)
    estimator = exported(ovoparse.load_model(libsvm_trained(tmp_path, X, y, "-t 2")[1]))
    calibrated = CalibratedClassifierCV(FrozenEstimator(estimator)).fit(X, y)
    assert get_scorer("roc_auc_ovr")(calibrated, X, y) > 0.95
    assert clone(estimator).fit(X, y).decision_function(X).shape == estimator.decision_function(X).shape


def test_a_release_without_probabilities(tmp_path, monkeypatch):
    class Later(SVC):
        def __init__(self, *, kernel="rbf", gamma="scale"):
            super().__init__(kernel=kernel, gamma=gamma)

    monkeypatch.setattr("ovoparse.interop.exporting.SVC", Later)
    model = ovoparse.load_model(libsvm_trained(tmp_path, *blobs(0, 2), "-b 1")[1])
    with pytest.warns(UserWarning, match="no probabilities"):
        estimator = ovoparse.to_sklearn(model)
    assert estimator.predict(NEW).tolist() == model.predict(NEW).tolist()
    del estimator._probA, estimator._probB
    assert ovoparse.from_sklearn(estimator).probability is None


@pytest.mark.parametrize("labels", [(1, -1), (-1, 1)])
def test_a_value_of_zero_keeps_its_class(labels):
    names = "{} {}".format(*labels)
    weights = f"solver_type L2R_LR\nnr_class 2\nlabel {names}\nnr_feature 1\nbias 1\nw\n1\n-0.25\n"
    X = [[np.nextafter(0.25, 0)], [0.25], [np.nextafter(0.25, 1)]]
    for text in (LINE.format(names), weights):
        assert exported(ovoparse.load_model(text)).predict(X).tolist() == [labels[1], labels[1], labels[0]]


@ties_change
@pytest.mark.skipif("probability" not in SVC().get_params(), reason="this scikit-learn has no probabilities")
@pytest.mark.parametrize("labels", [[3, 5], [5, 3], [5, 3, 4]])
def test_probabilities_and_scores(tmp_path, labels):
    X, y = blobs(0, len(labels))
    theirs, text = libsvm_trained(tmp_path, X, y := np.take(labels, y), "-b 1")
    estimator = exported(ovoparse.load_model(text))
    expected = np.array(svmutil.svm_predict([], NEW.tolist(), theirs, "-q -b 1")[2])
    columns = [theirs.get_labels().index(label) for label in estimator.classes_]
    np.testing.assert_allclose(estimator.predict_proba(NEW), expected[:, columns], atol=0.005)
    assert get_scorer("roc_auc" if len(labels) == 2 else "roc_auc_ovr")(estimator, X, y) > 0.8


@pytest.mark.parametrize("labels", [[1, -1], [0, 1], [7, 2, 9]])
@pytest.mark.parametrize("flags", ["-s 0 -B 2", "-s 1", "-s 4 -B 1", "-s 11 -B 1", "-s 21"])
def test_predicts_as_liblinear_does(tmp_path, flags, labels):
    X, y = blobs(0, len(labels))
    theirs = liblinearutil.train(np.take(labels, y).tolist(), X.tolist(), f"-q {flags}")
    liblinearutil.save_model(str(tmp_path / "model"), theirs)
    estimator = exported(ovoparse.load_model(tmp_path / "model"))
    expected, _, shares = liblinearutil.predict([], NEW.tolist(), theirs, "-q" + " -b 1" * ("-s 0" in flags))
    np.testing.assert_allclose(estimator.predict(csr_matrix(NEW)), expected, atol=1e-9)
    if "-s 0" in flags:
        columns = [theirs.get_labels().index(label) for label in estimator.classes_]
        np.testing.assert_allclose(estimator.predict_proba(NEW), np.array(shares)[:, columns], atol=1e-12)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("task", ["pattern", "regression"])
@pytest.mark.parametrize(
    "kernel",
    [
        "dot",
        "zero",
        "exponential\nlambda 0.5",
        "radial\ngamma 0.5",
        "polynomial\ndegree 1",
        "polynomial\ndegree 3",
        "neural\na -0.2",
        "lin_dot\na 2\nb 3",
        "lintransform\na 2\nb 3\n@kernel\ntype radial\ngamma 0.5",
    ],
)
def test_scaled_mysvm_models(kernel, task, sparse):
    model = mysvm(kernel, task, sparse)
    np.testing.assert_allclose(exported(model).predict(NEW), model.predict(NEW), atol=1e-8)


def test_svmlight_gives_values_or_classes():
    model = ovoparse.load_model(SVMLIGHT)
    np.testing.assert_allclose(exported(model).predict(NEW), model.predict(NEW), atol=1e-12)
    for classes in ((-1, 1), (0, 1), ("spam", "ham")):
        assert exported(model, classes=classes).predict(NEW).tolist() == model.predict(NEW, classes=classes).tolist()


def test_wider_data():
    model = ovoparse.load_model(LINE.format("1 -1"))
    assert exported(model, nb_ins=4).predict(NEW).tolist() == model.predict(NEW).tolist()
    with pytest.raises(ValueError, match="at least 4"):
        exported(ovoparse.load_model(SVMLIGHT), nb_ins=3)


@pytest.mark.parametrize("classes", [2, 4])
def test_takes_the_place_of_the_original_in_a_pipeline(classes):
    X, y = blobs(0, classes)
    y = np.array(["ant", "bee", "cat", "dog"])[y]
    original = make_pipeline(StandardScaler(), SVC(kernel="linear")).fit(X, y)
    pipeline = make_pipeline(original[0], exported(ovoparse.load_model(ovo_text(original[1]))))
    assert pipeline.predict(NEW).tolist() == original.predict(NEW).tolist()
    np.testing.assert_allclose(pipeline.decision_function(NEW), original.decision_function(NEW), atol=1e-9)
    np.testing.assert_allclose(pipeline[1].coef_, original[1].coef_, atol=1e-9)
    assert clone(pipeline).fit(X, y).score(X, y) == original.score(X, y)


@pytest.mark.parametrize("kind", [SVC, SVR, OneClassSVM])
@pytest.mark.parametrize("kernel", ["rbf", "precomputed"])
def test_there_and_back(kind, kernel):
    X, y = blobs(0, 2)
    X, new = (X @ X.T, NEW @ X.T) if kernel == "precomputed" else (csr_matrix(X), NEW)
    original = kind(kernel=kernel).fit(X, y)
    model = ovoparse.from_sklearn(original)
    np.testing.assert_allclose(exported(model).predict(new), original.predict(new), atol=1e-9)
    again = ovoparse.from_sklearn(exported(model))
    np.testing.assert_allclose(again.decision_function(new), model.decision_function(new), atol=1e-9)


def test_refusals_give_the_reason():
    huge = ovoparse.load_model(LINE.format("1 -1").replace("1:-1", f"{2**40}:-1"))
    for model, words in (
        (mysvm("anova\ngamma 1\ndegree 2", "pattern"), "no anova kernel"),
        (mysvm("dot", "regression", more="min_prediction 1\n"), "min_prediction 1"),
        (huge, "32 bits"),
    ):
        with pytest.raises(ValueError, match=words):
            ovoparse.to_sklearn(model)
