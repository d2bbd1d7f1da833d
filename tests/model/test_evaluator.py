"""The evaluator against the formulas written out, in every layout that it chooses among."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.sparse import random as sparse_random
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_info

import ovoparse
from ovoparse.model import Model
from ovoparse.model.float32 import Float32Pass
from ovoparse.model.kernels import Linear, Polynomial, Rbf, Sigmoid
from ovoparse.model.matrix import as_matrix
from ovoparse.model.votes import Votes
from ovoparse.system.threads import serial_blas
from tests.support import fitted, ovo_text

FORMULAS = {
    Linear(): lambda X, S: X @ S.T,
    Rbf(0.2): lambda X, S: np.exp(-0.2 * cdist(X, S, "sqeuclidean")),
    Polynomial(3, 0.1, 1): lambda X, S: (0.1 * X @ S.T + 1) ** 3,
    Sigmoid(0.1, -1): lambda X, S: np.tanh(0.1 * X @ S.T - 1),
}
SPARSE_RBF = "svm_type epsilon_svr\nkernel_type rbf\ngamma 0.5\nnr_class 2\ntotal_sv 1\nrho 0\nSV\n2 {}\n"


def made_up(kernel, vectors, classes, seed=0):
    rng, count = np.random.default_rng(seed), vectors.shape[0]
    sizes = tuple(len(part) for part in np.array_split(range(count), classes))
    coefficients, intercepts = rng.normal(size=(classes - 1, count)), rng.normal(size=classes * (classes - 1) // 2)
    names = tuple(map(str, range(classes)))
    return Model("classification", kernel, as_matrix(vectors), coefficients, intercepts, names, sizes)


def by_the_book(model, values):
    """Decision values and labels from the kernel's values."""
    own = np.repeat(range(model.nb_classes), model.class_sizes)
    decisions, votes = [], np.zeros((len(values), model.nb_classes))
    for (i, j), intercept in zip(combinations(range(model.nb_classes), 2), model.intercepts, strict=True):
        weights = model.coefficients[j - 1] * (own == i) + model.coefficients[i] * (own == j)
        decisions.append(values @ weights + intercept)
        votes[:, i] += decisions[-1] > 0
        votes[:, j] += decisions[-1] <= 0
    return np.squeeze(np.transpose(decisions)), votes.argmax(axis=1)


@pytest.mark.parametrize("kernel", FORMULAS, ids=lambda kernel: kernel.kind)
@pytest.mark.parametrize(
    ("count", "width", "density", "classes"),
    [(700, 4, 1, 2), (600, 60, 0.4, 7), (400, 3000, 0.004, 3), (500, 2000, None, 2), (200, 5, 1, 50)],
)
def test_every_layout_gives_the_formula(kernel, count, width, density, classes):
    def rows(count, seed):
        # Without a density, some columns are full and the rest nearly empty, as in text.
        kept = np.random.default_rng(seed).random((count, width)) < (density or 2 / np.arange(1, width + 1))
        return np.random.default_rng(seed).normal(size=(count, width)) * kept

    S, X = rows(count, 1), rows(1500, 2)
    for vectors in (S, csr_matrix(S)):
        model = made_up(kernel, vectors, classes)
        decisions, labels = by_the_book(model, FORMULAS[kernel](X, S))
        for given in (X, csr_matrix(X)):
            np.testing.assert_allclose(model.decision_function(given), decisions, rtol=1e-9, atol=1e-9)
            assert model.predict(given).tolist() == labels.tolist()
            assert model.predict(given[:1]).tolist() == labels[:1].tolist()


@pytest.mark.parametrize("kernel", [Rbf(0.2), Polynomial(3, 0.1, 1)], ids=lambda kernel: kernel.kind)
@pytest.mark.parametrize("classes", [2, 4])
def test_float32_never_changes_a_label(kernel, classes, monkeypatch):
    """The examples are bisected towards a boundary until float32 cannot tell the side."""
    rng = np.random.default_rng(0)
    S, low, high = (rng.normal(size=(count, 20)) for count in (1200, 700, 700))
    model = made_up(kernel, S, classes)
    first = model.class_from(model.decision_function(low))
    for _ in range(28):
        middle = (low + high) / 2
        same = (model.class_from(model.decision_function(middle)) == first)[:, None]
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    X = rng.permutation(np.vstack([low, high, rng.normal(size=(4000, 20))]))
    screened, screen = [], Float32Pass.winners
    monkeypatch.setattr(Float32Pass, "winners", lambda *given: screened.append(1) or screen(*given))
    assert model.predict(X).tolist() == by_the_book(model, FORMULAS[kernel](X, S))[1].tolist()
    assert screened


@pytest.mark.parametrize("scale", [1e-25, 1e-6, 1e6, 1e25])
def test_float32_is_safe_at_any_scale(scale):
    S, X = (np.random.default_rng(count).normal(size=(count, 10)) for count in (800, 2000))
    X[::50] *= 30
    for kernel in (Rbf(0.2), Polynomial(3, 0.1, 1)):
        expected = by_the_book(made_up(kernel, S, 3), FORMULAS[kernel](X, S))[1]
        scaled = made_up(replace(kernel, gamma=kernel.gamma / scale**2), S * scale, 3)
        assert scaled.predict(X * scale).tolist() == expected.tolist()


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_of_many_classes_the_unbeaten_one_is_found_without_a_vote(kernel, monkeypatch):
    svc, X, _ = fitted(classes=45, rows=270, kernel=kernel, C=10)
    X, voted, vote = X + np.random.default_rng(0).normal(size=X.shape), [], Votes.winners
    monkeypatch.setattr(Votes, "winners", lambda votes, values: voted.append(len(values)) or vote(votes, values))
    assert ovoparse.from_sklearn(svc).predict(X).tolist() == svc.predict(X).tolist()
    assert 0 < sum(voted) < len(X) / 2


@pytest.mark.parametrize("sparse", [False, True])
def test_features_far_from_zero_keep_their_precision(sparse):
    rng = np.random.default_rng(0)
    S, X = (rng.normal(size=(count, 3)) + np.array([1.7e9, 0, -4e6]) for count in (50, 80))
    model = made_up(Rbf(0.2), csr_matrix(S) if sparse else S, 2)
    expected = by_the_book(model, FORMULAS[Rbf(0.2)](X, S))[0]
    np.testing.assert_allclose(model.decision_function(csr_matrix(X) if sparse else X), expected, atol=1e-9)


def test_a_huge_index_costs_no_memory():
    model = ovoparse.load_model(SPARSE_RBF.format(f"1:1 {2**60}:2"))
    data = ovoparse.load_data(f"0 {2**60}:1\n0 1:1 {2**60}:2 {2**61}:2\n")
    np.testing.assert_allclose(model.predict(data), [2 * np.exp(-1), 2 * np.exp(-2)])


def test_zero_based_data_needs_the_base_of_a_model_without_index_0():
    model, data = ovoparse.load_model(SPARSE_RBF.format("1:1")), ovoparse.load_data("0 1:1\n", zero_based=True)
    with pytest.raises(ValueError, match="model_base"):
        model.predict(data)


@pytest.mark.parametrize(
    ("X", "words"),
    [
        ([[1, 2, 3]], "X has 3 features, but the model takes 4"),
        (sparse_random(2, 5, 0.5), "X has 5 features, but the model takes 4"),
        ([[1, 2, 3, 4], [1, 2, np.nan, 4]], "row 1, column 2"),
        (csr_matrix([[0, np.inf, 0, 0]]), "row 0, column 1"),
        ([1, 2, 3, 4], r"pass \[x\]"),
        ([[1, 2, 3, 4], [1]], "all of one length"),
        ([[1j, 2, 3, 4]], "complex"),
    ],
)
def test_unfit_examples_are_refused(X, words):
    with pytest.raises(ValueError, match=words):
        ovoparse.load_model(ovo_text(fitted()[0])).predict(X)


def test_no_examples_give_no_answers():
    model = ovoparse.load_model(ovo_text(fitted()[0]))
    assert (model.predict(np.empty((0, 4))).shape, model.decision_function(np.empty((0, 4))).shape) == ((0,), (0, 3))


def test_an_overflow_is_an_error_and_not_a_label():
    with pytest.raises(OverflowError):
        made_up(Polynomial(9), np.ones((2, 2)), 2).predict([[1e200, 0]])


def test_models_pickle_and_are_shared_between_threads():
    svc, X, _ = fitted(rows=300)
    model, X = pickle.loads(pickle.dumps(ovoparse.load_model(ovo_text(svc)))), np.tile(X, (20, 1))
    with ThreadPoolExecutor(4) as pool:
        assert {tuple(labels) for labels in pool.map(model.predict, [X] * 8)} == {tuple(svc.predict(X))}
    with pytest.raises(ValueError, match="read-only"):
        model.vectors[0, 0] = 1


def test_blas_gets_its_threads_back_when_the_first_caller_leaves_first():
    def counts():
        return [library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"]

    before, first, second = counts(), serial_blas(), serial_blas()
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        one.submit(first.__enter__).result()
        other.submit(second.__enter__).result()
        assert 1 in one.submit(counts).result()
        one.submit(first.__exit__, None, None, None).result()
        other.submit(second.__exit__, None, None, None).result()
    assert counts() == before
