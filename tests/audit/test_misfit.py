"""A wrecked model is reported though no one number is to blame, and a converged one is not."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, NuSVC

import ovoparse
from tests.audit.wrecks import WRECKS, Arrays, converged, measure_wrecks
from tests.samples import samples
from tests.support import blobs, faults, fitted, only, ovo_text, with_token


def arrays(svc):
    sign = -1 if len(svc.classes_) == 2 else 1
    kernel = svc.kernel, float(svc._gamma), svc.degree, float(svc.coef0)
    parts = svc.n_support_, sign * svc.dual_coef_, svc.support_vectors_, sign * svc.intercept_
    return Arrays(*kernel, *parts, svm_type="c_svc", style="")


def test_the_published_rate_of_wrecks():
    rates = measure_wrecks(range(1000, 1036))
    assert rates.alarms == []
    assert set(rates.tried) == set(WRECKS)
    assert rates.reported >= 0.99


@pytest.mark.parametrize("source", ["blobs", "iris", "cancer"])
def test_converged_models_are_silent(source):
    models = filter(None, (converged(seed, source) for seed in range(2000, 2027)))
    assert [found for model, _ in models for found in faults(model.text("ovo"), deep=True)] == []


@pytest.mark.parametrize("factor", [0, -1, 0.5, 1.01, 1000])
@pytest.mark.parametrize("cost", [0.01, 3])
def test_every_edited_coefficient_is_reported(factor, cost):
    model = arrays(fitted(rows=24, C=cost)[0])
    for row, vector in np.argwhere(model.coefficients)[::3]:
        coefficients = model.coefficients.copy()
        coefficients[row, vector] *= factor
        assert faults(replace(model, coefficients=coefficients).text("ovo")), (row, vector)


def test_the_warning_names_the_law_and_the_pair():
    model = arrays(fitted(classes=4, C=3)[0])
    coefficients = model.coefficients.copy()
    coefficients[0, : model.sizes[0]] *= 1.5
    found = only(replace(model, coefficients=coefficients).text("libsvm"))
    assert (found.code, found.severity) == ("model-misfit", "warning")
    assert "balance and margins fail in 1 of 6 pairs" in found.message
    assert 'class "0" against class "1"' in found.help


def test_worse_damage_is_louder():
    model = arrays(fitted(C=3, kernel="linear")[0])
    slight, grave = (only(replace(model, vectors=model.vectors * factor).text("ovo")) for factor in (1.05, 3))
    assert "do not trust" not in slight.message
    assert "do not trust" in grave.message


@pytest.mark.parametrize("format", ["ovo", "libsvm"])
@pytest.mark.parametrize("cost", [0.01, 3])
def test_two_classes_whose_values_are_all_negated_are_reported(format, cost):
    model = arrays(fitted(classes=2, C=cost)[0])
    assert faults(replace(model, coefficients=-model.coefficients, intercepts=-model.intercepts).text(format))


@pytest.mark.parametrize("classes", [2, 4])
def test_a_sample_of_a_large_model_is_enough(classes, monkeypatch):
    monkeypatch.setattr("ovoparse.audit.margin_law._PROBE_FROM", 0)
    monkeypatch.setattr("ovoparse.audit.sampling._CHEAP_WORK", 0)
    monkeypatch.setattr("ovoparse.audit.margin_law._WITNESSES", 200)
    X, y = blobs(0, classes, 900, 6, 0.5)
    weights = np.random.default_rng(0).uniform(0.1, 3, len(y))
    model = arrays(SVC(gamma=0.1).fit(X, y, sample_weight=weights))
    assert faults(model.text("ovo")) == []
    for wrecked in (replace(model, vectors=model.vectors[::-1]), replace(model, coefficients=model.coefficients / 9)):
        assert only(wrecked.text("ovo")).code == "model-misfit"


def test_a_least_squares_model_has_a_law_of_its_own():
    X, y = blobs(0, 2, 40)
    X, targets = X[np.argsort(y)], np.repeat([1.0, -1.0], 20)
    system = np.block([[rbf_kernel(X, gamma=0.3) + np.eye(40) / 5, np.ones((40, 1))], [np.ones(40), 0]])
    solution = np.linalg.solve(system, np.append(targets, 0))
    model = Arrays("rbf", 0.3, 3, 0.0, np.array([20, 20]), solution[None, :40], X, solution[40:], "c_svc", "")
    assert faults(model.text("libsvm")) == []
    assert faults(replace(model, vectors=X[::-1]).text("libsvm"))


def test_a_model_made_by_hand_is_silent():
    assert faults("ovo 2 2\nlinear\na 2\nb 1\n-0.5 2 0.25\n1 2\n3 4\n5 6\n7\n") == []


def test_svmlight_has_the_law_of_balance_unless_its_threshold_is_0():
    text = samples(0)["svmlight-model"]
    for line in (12, 13, 14):
        text = with_token(text, line, 0, lambda old: repr(abs(float(old)) * 7))
    assert only(text).code == "model-misfit"
    assert faults(with_token(text, 11, 0, "0")) == []


def test_load_model_audits():
    svc = fitted()[0]
    svc.support_vectors_ = svc.support_vectors_[::-1]
    with pytest.warns(ovoparse.FileWarning, match="model-misfit"):
        ovoparse.load_model(ovo_text(svc).encode())


@pytest.mark.parametrize("format", ["ovo", "libsvm"])
def test_a_nu_svc_with_a_tiny_nu_is_silent(format):
    """No coefficient reaches its bound, and classes that overlap may give a margin below 0."""
    alarms = []
    for seed in range(60):
        classes, rows, kernel = [(4, 8, "rbf"), (2, 50, "linear"), (2, 20, "sigmoid")][seed % 3]
        if (kernel, format) == ("sigmoid", "ovo"):
            continue
        X = np.random.default_rng(seed).normal(size=(rows, 3))
        svc = NuSVC(nu=0.01, kernel=kernel, gamma=0.4).fit(X, np.arange(rows) % classes)
        alarms += [(seed, found) for found in faults(ovoparse.dumps(ovoparse.from_sklearn(svc), format))]
    assert alarms == []
