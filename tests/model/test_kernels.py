"""Every kernel that mySVM has, against its formula for one pair of vectors."""

import tracemalloc
from math import prod

import numpy as np
import pytest
import scipy.sparse

import ovoparse
from ovoparse.model import kernels
from tests.support import numbers, pairs

WIDTH = 6


def radial(u, v):
    return np.exp(-0.3 * sum((u - v) ** 2))


def anova(u, v):
    return sum(np.exp(-0.4 * (u - v) ** 2)) ** 2


def polynomial(u, v):
    return (u @ v + 1) ** 3


def exponential(u, v):
    return sum(0.7**j * u[j] * v[j] for j in range(len(u)))


def fourier(u, v):
    return prod(np.sin(2.5 * d) / np.sin(d / 2) if d else 2 for d in u - v)


def reg_fourier(u, v):
    return prod(0.84 / (2 * (1.16 - 0.8 * np.cos(np.pi * d))) for d in u - v)


def regularized(kernel):
    return lambda u, v: kernel(u, v) / own**0.5 if (own := kernel(u, u) * kernel(v, v)) > 0 else 0


def aggregation(type, *parts):
    head = [f"{type}_aggregation", f"number_parts {len(parts)}", *(f"range {span}" for span, _ in parts)]
    return "\n".join(head + [f"@kernel\ntype {text}" for _, text in parts])


RADIAL, ANOVA, POLYNOMIAL = "radial\ngamma 0.3", "anova\ngamma 0.4\ndegree 2", "polynomial\ndegree 3"
EXPONENTIAL, FOURIER = "exponential\nlambda 0.7", "fourier\nN 2"

KERNELS = {
    "dot": ("dot", np.dot),
    "polynomial": (POLYNOMIAL, polynomial),
    "radial": (RADIAL, radial),
    "neural": ("neural\na 0.2\nb -0.5", lambda u, v: np.tanh(0.2 * u @ v - 0.5)),
    "neural by default": ("neural", lambda u, v: np.tanh(u @ v + 1)),
    "anova": (ANOVA, anova),
    "user": ("user\nparam_f_1 1.5", lambda u, v: 1.5 * sum(abs(u - v))),
    "user2": ("user2\nparam_i 7 3", lambda u, v: 3 * sum(abs(u - v))),
    "lin_dot": ("lin_dot\na -2\nb 3", lambda u, v: 3 - 2 * u @ v),
    "lin_dot by default": ("lin_dot", np.dot),
    "exponential": (EXPONENTIAL, exponential),
    "fourier": (FOURIER, fourier),
    "reg_fourier": ("reg_fourier\nq 0.4", reg_fourier),
    "zero": ("zero", lambda _u, _v: 0),
    "lintransform": (f"lintransform\na 2\nb -1\n@kernel\ntype {ANOVA}", lambda u, v: 2 * anova(u, v) - 1),
    "regularized": (f"regularized\n@kernel\ntype {POLYNOMIAL}", regularized(polynomial)),
    "regularized dot": ("complete_matrix\n@kernel\ntype dot", regularized(np.dot)),
    "regularized anova": (f"reg\n@kernel\ntype {ANOVA}", regularized(anova)),
    "overlapping sum": (
        aggregation("sum", ("3 6", ANOVA), ("1 4", RADIAL), ("2 5", EXPONENTIAL)),
        lambda u, v: anova(u[2:], v[2:]) + radial(u[:4], v[:4]) + exponential(u[1:5], v[1:5]),
    ),
    "product": (
        aggregation("prod", ("1 1", POLYNOMIAL), ("2 6", FOURIER)),
        lambda u, v: polynomial(u[:1], v[:1]) * fourier(u[1:], v[1:]),
    ),
    "nested": (
        aggregation("sum", ("2 6", aggregation("prod", ("1 2", RADIAL), ("3 5", ANOVA))), ("1 3", "dot")),
        lambda u, v: radial(u[1:3], v[1:3]) * anova(u[3:], v[3:]) + u[:3] @ v[:3],
    ),
    "user in a sum": (
        aggregation("sum", ("2 4", "user\nparam_i_2 2"), ("5 6", "dot")),
        lambda u, v: 2 * sum(abs(u[1:4] - v[1:4])) + u[4:] @ v[4:],
    ),
}


def user_kernel(X, vectors, parameters):
    (factor,) = parameters.values()
    return factor * abs(X[:, None] - vectors).sum(axis=2)


def model_text(kernel, S, y, alphas, scale, sparse):
    rows = zip(S, y, alphas, strict=True)
    lines = [f"{pairs(s)} y:{t} a:{a}" if sparse else numbers([*s, t, a]) for s, t, a in rows]
    head = f"@parameters\n{'scale' if scale else 'no_scale'}\n@kernel\ntype {kernel}\n@examples\n"
    return f"{head}dimension {S.shape[1]}\nb 0.25\nformat {'sparse' if sparse else 'xya'}\n" + "\n".join(lines)


def by_the_formula(formula, S, y, alphas, X, scale):
    if scale:
        deviation = S.std(axis=0, ddof=1)
        S, X = (np.divide(A - S.mean(axis=0), deviation, out=0 * A, where=deviation > 0) for A in (S, X))
    values = np.array([0.25 + sum(a * formula(x, s) for a, s in zip(alphas, S, strict=True) if a) for x in X])
    return y.mean() + y.std(ddof=1) * values if scale else values


def random_rows(rng, count, width, share):
    return rng.normal(size=(count, width)).round(3) * (rng.random((count, width)) < share)


@pytest.mark.parametrize("sparse", [False, True], ids=["dense", "sparse"])
@pytest.mark.parametrize("scale", [False, True], ids=["no_scale", "scale"])
@pytest.mark.parametrize("name", KERNELS)
def test_the_value_is_that_of_the_formula(name, scale, sparse):
    rng, (kernel, formula) = np.random.default_rng(0), KERNELS[name]
    S, X = (random_rows(rng, count, WIDTH, 0.7) for count in (9, 7))
    S[:, 2], S[:, 4], S[0], X[0], X[1] = 0, 1.5, [0, 0, 0, 0, 1.5, 0], 0, S[3]
    y, alphas = rng.normal(5, 2, 9), rng.normal(size=9) * (np.arange(9) % 4 != 1)
    model = ovoparse.load_model(model_text(kernel, S, y, alphas, scale, sparse).encode(), user_kernel=user_kernel)
    expected = by_the_formula(formula, S, y, alphas, X, scale)
    for rows in (X, scipy.sparse.csr_matrix(X)):
        np.testing.assert_allclose(model.predict(rows), expected, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("scale", [False, True], ids=["no_scale", "scale"])
@pytest.mark.parametrize("name", KERNELS)
def test_the_value_is_the_same_where_the_vectors_are_kept_sparse(name, scale, monkeypatch):
    monkeypatch.setattr("ovoparse.model.packed_vectors._FEW_VECTOR_CELLS", 0)
    rng, (kernel, formula) = np.random.default_rng(1), KERNELS[name]
    S, X = random_rows(rng, 50, WIDTH, 0.0), random_rows(rng, 6, WIDTH, 0.6)
    S[:, 1] = rng.normal(size=50).round(3)
    S[[0, 1, 1, 2, 3, 4], [0, 0, 3, 3, 4, 5]] = 1, -2, 0.5, 1.5, -1, 2
    y, alphas = rng.normal(5, 2, 50), rng.normal(size=50)
    model = ovoparse.load_model(model_text(kernel, S, y, alphas, scale, True).encode(), user_kernel=user_kernel)
    expected = by_the_formula(formula, S, y, alphas, X, scale)
    for rows in (X, scipy.sparse.csr_matrix(X)):
        np.testing.assert_allclose(model.predict(rows), expected, rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize(
    ("kernel", "formula"),
    [(RADIAL, radial), (ANOVA, lambda u, v: (sum(np.exp(-0.4 * (u - v) ** 2)) - 2) ** 2)],
    ids=["radial", "anova"],
)
def test_features_beyond_the_dimension_count_only_without_scaling(kernel, formula):
    rng = np.random.default_rng(2)
    S, X, y, alphas = rng.normal(size=(5, 3)), rng.normal(size=(4, 5)), rng.normal(size=5), rng.normal(size=5)
    plain, scaled = (ovoparse.load_model(model_text(kernel, S, y, alphas, scale, False).encode()) for scale in (0, 1))
    padded = np.pad(S, [(0, 0), (0, 2)])
    np.testing.assert_allclose(plain.predict(X), by_the_formula(formula, padded, y, alphas, X, False))
    np.testing.assert_allclose(scaled.predict(X), scaled.predict(X[:, :3]))


def peak_of(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["anova", "fourier", "reg_fourier", "regularized anova"])
def test_no_array_of_rows_by_vectors_by_features_is_built(name):
    rng, size = np.random.default_rng(0), 120
    S, X = rng.normal(size=(2, size, size)).round(2)
    model = ovoparse.load_model(model_text(KERNELS[name][0], S, S[0], S[1], False, False).encode())
    assert peak_of(lambda: model.predict(X)) < size**3 * 8 / 5


@pytest.mark.parametrize("scale", [False, True], ids=["no_scale", "scale"])
@pytest.mark.parametrize("name", ["dot", "radial", "anova", "exponential"])
def test_a_million_features_stay_sparse(name, scale):
    rng, width = np.random.default_rng(0), 10**6
    lines = [" ".join(f"{j}:1" for j in rng.choice(width, 10, replace=False) + 1) + " y:1 a:0.5" for _ in range(200)]
    head = f"@parameters\n{'scale' if scale else 'no_scale'}\n@kernel\ntype {KERNELS[name][0]}\n"
    text = f"{head}@examples\ndimension {width}\nformat sparse\n" + "\n".join(lines)
    model, data = ovoparse.load_model(text.encode()), ovoparse.load_data(text.encode())
    assert peak_of(lambda: model.predict(data)) < 5 * width * 8


def test_nested_normalizations_cost_no_more_than_the_square_of_their_depth():
    calls, depth = [], 8
    kernel = kernels.UserKernel("user", {}, lambda X, S, _: calls.append(1) or X @ S.T)
    for _ in range(depth):
        kernel = kernels.Normalized(kernels.Sum(((1, 2, kernel),)))
    model = ovoparse.Model("regression", kernel, [[3.0, 4.0]], [1.0], [0.0])
    assert model.predict([[2.0, 0.0]]) == pytest.approx([0.6])
    assert len(calls) == 2 * depth + 1
