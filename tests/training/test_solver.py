"""Each task and setting against scikit-learn, or against a general solver where that has no such setting."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM

import ovoparse
from tests.support import pairs, svmlight_text
from tests.training.cases import ANOVA, RADIAL, anova, curve, examples, parameters, scaled, two_classes

EXACT = {"tol": 1e-8, "gamma": 0.3}
NEW = curve(15, seed=9)[0]


def values(keys, X, y, kernel=RADIAL, **options):
    return ovoparse.train(parameters(keys, kernel), examples(X, y), **options).model.decision_function(NEW)


@pytest.mark.parametrize(
    ("keys", "oracle"),
    [
        ("C 2", SVC(C=2, **EXACT)),
        ("C 2 L 3", SVC(C=6, **EXACT)),
        ("C 2 L+ 3 L- 0.5", SVC(C=2, class_weight={-1: 3, 1: 0.5}, **EXACT)),
        ("C 2 balance_cost", SVC(C=2, class_weight={-1: 1 / 3, 1: 2 / 3}, **EXACT)),
        ("nu 0.4", NuSVC(nu=0.4, **EXACT)),
        ("nu 0.8 L 2", NuSVC(nu=0.4, **EXACT)),
        ("C 2 kernel_cache 0 working_set_size 2 shrink_const 1 descend 5", SVC(C=2, **EXACT)),
    ],
)
def test_pattern(keys, oracle):
    X, y = two_classes()
    expected = oracle.fit(scaled(X), y).decision_function(scaled(NEW, X))
    assert_allclose(values(f"pattern {keys}", X, y), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("kernel", "arguments"),
    [
        ("", {"kernel": "linear"}),
        ("@kernel\ntype polynomial\ndegree 2\n", {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 1}),
        ("@kernel\ntype neural\na 0.01\nb -0.2\n", {"kernel": "sigmoid", "gamma": 0.01, "coef0": -0.2}),
        (ANOVA, {"kernel": anova}),
        ("@kernel\ntype user\n", {"kernel": anova}),
    ],
)
@pytest.mark.parametrize("scale", ["scale", "no_scale"])
def test_kernels(kernel, arguments, scale):
    X, y = two_classes()
    rows, new = (scaled(X), scaled(NEW, X)) if scale == "scale" else (X, NEW)
    expected = SVC(C=0.5, tol=1e-8, **arguments).fit(rows, y).decision_function(new)
    assert_allclose(values(f"pattern C 0.5 {scale}", X, y, kernel, user_kernel=anova), expected, atol=1e-3)


@pytest.mark.parametrize("keys", ["C 2 epsilon 0.5", "C 20 nu 0.4"])
def test_regression_scales_its_targets_and_its_tube(keys):
    X, y = curve()
    deviation = y.std(ddof=1)
    oracle = NuSVR(C=20 / 60, nu=0.4, **EXACT) if "nu" in keys else SVR(C=2, epsilon=0.5 / deviation, **EXACT)
    expected = oracle.fit(scaled(X), scaled(y)).predict(scaled(NEW, X)) * deviation + y.mean()
    assert_allclose(values(keys, X, y), expected, atol=1e-4)


def test_distribution_needs_no_targets():
    X, _ = curve()
    expected = OneClassSVM(nu=0.3, **EXACT).fit(scaled(X)).decision_function(scaled(NEW, X)) / 60
    assert_allclose(values("distribution nu 0.3", X, None), expected, atol=1e-7)


@pytest.mark.parametrize(
    ("kernel", "gram"), [(RADIAL, lambda X: rbf_kernel(X, gamma=0.3)), (ANOVA, lambda X: anova(X, X))]
)
@pytest.mark.parametrize("nu", [None, 0.5])
def test_unequal_sides_reach_the_optimum_of_the_stated_dual(kernel, gram, nu):
    X, y = curve(14)
    K, C = gram(X), 0.3 if nu is None else 2 / 14
    above, below = (0.8, 0.1) if nu is None else (0, 0)
    keys = "C 0.3 epsilon+ 0.8 epsilon- 0.1" if nu is None else f"C 2 nu {nu}"
    model = ovoparse.train(parameters(f"no_scale L+ 3 L- 0.5 {keys}", kernel), examples(X, y)).model
    signs = np.hstack([np.eye(14), -np.eye(14)])
    linear = np.repeat([below, above], 14) - y @ signs
    constraints = [{"type": "eq", "fun": lambda v: (signs @ v).sum()}]
    constraints += [{"type": "eq", "fun": lambda v: v.sum() - 2 * nu}] * (nu is not None)
    optimum = minimize(
        lambda v: (signs @ v) @ K @ (signs @ v) / 2 + linear @ v,
        np.zeros(28),
        jac=lambda v: signs.T @ K @ signs @ v + linear,
        bounds=[(0, C * 0.5)] * 14 + [(0, C * 3)] * 14,
        constraints=constraints,
        options={"ftol": 1e-13, "maxiter": 500},
    )
    alphas = model.coefficients[0]
    assert_allclose(alphas, signs @ optimum.x, atol=1e-4)
    if nu is None:
        free = (alphas != 0) & (alphas < C * 0.5 - 1e-6) & (alphas > -C * 3 + 1e-6)
        assert free.any()
        assert_allclose((model.predict(X) - y)[free], np.where(alphas[free] > 0, -below, above), atol=1e-4)


@pytest.mark.parametrize(
    ("kernel", "diagonal"),
    [
        ("", lambda Z: (Z**2).sum(axis=1)),
        ("@kernel\ntype polynomial\ndegree 3\n", lambda Z: ((Z**2).sum(axis=1) + 1) ** 3),
        (ANOVA, lambda Z: 9),
    ],
)
def test_automatic_c(kernel, diagonal):
    X, y = two_classes(90)
    training = ovoparse.train(parameters("pattern", kernel), examples(X, y))
    assert pytest.approx(1 / np.mean(diagonal(scaled(X)))) == training.C
    assert abs(training.model.coefficients).max() == pytest.approx(training.C)


@pytest.mark.parametrize("kernel", ["", RADIAL.replace("0.3", "0.001"), "@kernel\ntype polynomial\ndegree 2\n"])
@pytest.mark.parametrize("keys", ["pattern", "pattern no_scale", "L+ 2", "distribution nu 0.5 no_scale"])
def test_sparse_rows_give_the_model_of_dense_ones(kernel, keys):
    rng = np.random.default_rng(0)
    X = rng.integers(1, 9, size=(100, 900)) * (rng.random((100, 900)) < 0.03)
    X[0, -1], y = 1, np.where(X[:, :450].sum(axis=1) > X[:, 450:].sum(axis=1), 1, -1)
    dense = "@examples\n" + "".join(f"{t} {' '.join(map(str, row))}\n" for t, row in zip(y, X, strict=True))
    one, other = (ovoparse.train(parameters(keys, kernel), text).model for text in (svmlight_text(X, y), dense))
    assert_allclose(one.decision_function(X), other.decision_function(X), rtol=1e-4, atol=1e-4)


def test_costs_weigh_examples():
    X, y = two_classes()
    costs = np.arange(60) % 4 + 0.5
    text = "".join(f"{t:g} cost:{cost} {pairs(row)}\n" for t, cost, row in zip(y, costs, X, strict=True))
    expected = SVC(C=2, **EXACT).fit(X, y, sample_weight=costs).decision_function(NEW)
    model = ovoparse.train(parameters("pattern no_scale C 2"), text).model
    assert_allclose(model.decision_function(NEW), expected, atol=1e-4)


def test_features_far_from_the_origin_keep_their_digits():
    X, y = two_classes()
    model = ovoparse.train(parameters("pattern no_scale C 2"), examples(X + 1.7e9, y)).model
    assert_allclose(model.decision_function(NEW + 1.7e9), values("pattern no_scale C 2", X, y), atol=1e-4)


def test_tiny_alphas_survive_the_default_is_zero():
    X, y = two_classes()
    small, usual = (ovoparse.train(parameters("pattern no_scale", ""), examples(X * f, y)).model for f in (1e7, 1))
    assert_allclose(small.coefficients * 1e14, usual.coefficients, atol=1e-5)


def test_a_stated_is_zero_drops_alphas_and_says_so():
    X, y = two_classes()
    with pytest.warns(ovoparse.FileWarning, match="alphas-dropped"):
        alphas = ovoparse.train(parameters("pattern C 2 is_zero 1"), examples(X, y)).model.coefficients
    assert abs(alphas[alphas != 0]).min() > 1


@pytest.mark.parametrize("limit", [0, 1])
def test_a_run_that_is_cut_short_says_so(limit):
    with pytest.warns(ovoparse.FileWarning, match=r":3:\d+: warning\[not-converged\]: the model did not"):
        training = ovoparse.train(parameters(f"pattern C 2 max_iterations {limit}"), examples(*two_classes()))
    assert not training.converged


def test_convergence_epsilon_is_the_tolerance():
    X, y = two_classes()
    loose = values("pattern C 2 no_scale convergence_epsilon 0.5", X, y)
    assert_allclose(loose, SVC(C=2, gamma=0.3, tol=0.5).fit(X, y).decision_function(NEW), atol=1e-9)
    assert abs(loose - values("pattern C 2 no_scale", X, y)).max() > 1e-3
