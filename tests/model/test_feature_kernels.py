"""The kernels that add up a term for each feature, against scikit-learn."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.metrics.pairwise import chi2_kernel, laplacian_kernel

import ovoparse
from ovoparse.model.kernels import ChiSquared, Intersection, Laplacian
from ovoparse.model.scaling import Standardizing

GAMMA = 0.3
ORACLES = {
    Laplacian(GAMMA): lambda X, S: laplacian_kernel(X, S, gamma=GAMMA),
    ChiSquared(GAMMA): lambda X, S: chi2_kernel(X, S, gamma=GAMMA),
    Intersection(): lambda X, S: np.minimum(X[:, None], S).sum(axis=2),
}
GRAMMAR = """
%import ovoparse (NUMBER, BLANKS, _NL, value, vocabulary_2)
%ignore BLANKS
start: vocabulary_2 (laplacian | chi_squared | intersection) _NL intercept _NL support_vector+
laplacian: "laplace" gamma
chi_squared: "chi2" gamma
intersection: "min"
gamma: NUMBER
intercept: NUMBER
support_vector: coefficient ":" value+ _NL
coefficient: NUMBER
"""


def histograms(seed, rows):
    random = np.random.default_rng(seed)
    return random.random((rows, 7)) * (random.random((rows, 7)) < 0.5)


@pytest.mark.parametrize("kernel", ORACLES, ids=lambda kernel: kernel.kind)
@pytest.mark.parametrize("layout", [np.asarray, csr_matrix])
@pytest.mark.parametrize("vector_layout", [np.asarray, csr_matrix])
@pytest.mark.parametrize("is_scaled", [False, True])
def test_values(kernel, layout, vector_layout, is_scaled, monkeypatch):
    monkeypatch.setattr("ovoparse.model.packed_vectors._FEW_VECTOR_CELLS", 0)
    monkeypatch.setattr("ovoparse.model.packed_vectors.DENSE_FROM", 0.5)
    X, vectors, coefficients = histograms(0, 20), histograms(1, 12), np.linspace(-1, 2, 12)
    mean, deviation, scaling = 0, 1, None
    if is_scaled:
        mean, deviation = np.linspace(-2, -1, 7), np.linspace(1, 3, 7)
        scaling = Standardizing(np.arange(7), mean, deviation)
    else:
        vectors[:, 2] = 0
    model = ovoparse.Model("regression", kernel, vector_layout(vectors), coefficients, [0.5], scaling=scaling)
    expected = ORACLES[kernel]((X - mean) / deviation, (vectors - mean) / deviation) @ coefficients + 0.5
    np.testing.assert_allclose(model.predict(layout(X)), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("line", "expected"),
    [("laplace 0.5", np.exp(-0.5 * (2 + 2))), ("chi2 0.5", np.exp(-0.5 * 4 / 4)), ("min", -1 + 1)],
)
def test_a_grammar_names_them_and_features_may_be_negative(tmp_path, line, expected):
    grammar = tmp_path / "terms.lark"
    grammar.write_text(GRAMMAR, "utf-8")
    model = ovoparse.load_model(f"{line}\n0.25\n2: 1 3\n", grammar=grammar)
    assert model.predict([[-1, 1]]) == pytest.approx([2 * expected + 0.25])
