"""A gamma that an OVO file leaves out, judged by the one that scikit-learn trained with."""

import io
import warnings

import numpy as np
import pytest
from sklearn.svm import SVC

import ovoparse
from tests.support import blobs, faults, fitted, only, ovo_text, with_token

pytestmark = pytest.mark.filterwarnings("ignore::ovoparse.FileWarning", "ignore::sklearn.exceptions.ConvergenceWarning")
BY_HAND = "ovo 2 2\npolynomial 2 0\nyes 1\nno 1\n-1 1\n0 1\n1 0\n0\n"


def exported(svc, digits=17):
    """As SAVer's exporter writes a polynomial, which is without its gamma."""
    return ovo_text(svc, f"polynomial {svc.degree} {svc.coef0}", digits)


def polynomial(gamma, **parameters):
    return fitted(**{"rows": 150, "C": 10, "degree": 2, "coef0": 1, **parameters}, kernel="poly", gamma=gamma)[0]


def gamma_of(text, **options):
    return ovoparse.load_model(text, **options).kernel.gamma


def rewritten(text, **options):
    out = io.StringIO()
    with warnings.catch_warnings(action="ignore"):
        ovoparse.convert(text, out, "ovo", **options)
    return out.getvalue()


UNDECIDED = exported(polynomial(0.05, C=1e-4))


@pytest.mark.parametrize("gamma", [1, "scale"])
def test_the_margins_prove_a_gamma_that_is_not_the_specifications(gamma):
    svc = polynomial(gamma)
    assert faults(exported(svc)) == [("gamma-inferred", 2, 1)]
    assert gamma_of(exported(svc)) == pytest.approx(svc._gamma, rel=2e-3)


@pytest.mark.parametrize(("kernel", "line"), [("poly", "polynomial 3.0 0.0"), ("rbf", "rbf auto")])
def test_a_model_that_follows_the_specification_is_silent(kernel, line):
    text = ovo_text(fitted(kernel=kernel, gamma="auto")[0], line)
    assert (gamma_of(text), faults(text)) == (1 / 4, [])


@pytest.mark.parametrize("seed", range(4))
def test_intercepts_near_one_do_not_prove_a_vanishing_kernel(seed):
    """As in images of dark and of bright things, at a high degree."""
    rng, y = np.random.default_rng(seed), np.arange(200) % 8
    X = rng.uniform(size=(200, 100)) * (0.15 + y[:, None] / 9) * (rng.uniform(size=(8, 100)) < 0.6)[y]
    assert gamma_of(exported(SVC(kernel="poly", degree=9, gamma=1, C=5).fit(X, y))) == 1


@pytest.mark.parametrize("gamma", [1, 0.25])
@pytest.mark.parametrize("parameters", [{"C": 1e-5}, {"tol": 0.3}], ids=["all at their bound", "stopped early"])
def test_the_numbers_choose_a_convention_where_margins_prove_nothing(gamma, parameters):
    assert gamma_of(exported(polynomial(gamma, **parameters))) == gamma


def test_an_edited_model_keeps_its_gamma():
    text = exported(polynomial(1, classes=5))
    assert gamma_of(with_token(text, len(text.splitlines()), 0, "40")) == 1


def test_a_file_made_by_hand_follows_the_specification_though_one_fits_its_margins():
    assert (gamma_of(BY_HAND), faults(BY_HAND)) == (0.5, [])


def test_a_trained_model_that_favours_neither_is_an_error_that_names_both():
    found = only(UNDECIDED)
    assert (found.code, found.severity, found.line) == ("gamma-unknown", "error", 2)
    assert "1/nb_ins = 0.25 and SAVer takes 1" in found.message
    assert all(option in found.help for option in ("--gamma", "--for saver", "--for caisar"))


@pytest.mark.parametrize("text", [UNDECIDED, BY_HAND], ids=["trained", "by hand"])
def test_the_user_settles_it(text):
    model = ovoparse.load_model(text, tool="caisar")
    assert model.kernel.gamma == 1 / model.nb_ins
    assert gamma_of(text, tool="saver") == 1
    assert gamma_of(text, tool="saver", gamma=0.05) == 0.05


def test_labels_that_do_not_depend_on_gamma_are_given():
    text = "ovo 2 2\npolynomial 2 0\nyes 1\nno 1\n-0.123456 0.123456\n0 1\n1 0\n0\n"
    assert (only(text).code, only(text).severity) == ("gamma-unknown", "warning")


@pytest.mark.parametrize("seed", range(60))
def test_a_trained_model_is_read_right_or_refused(seed):
    rng = np.random.default_rng(seed)
    X, y = blobs(seed, rng.choice([2, 3, 5]), rng.choice([15, 90]), rng.choice([2, 4, 30]))
    X = (X - X.min()) / np.ptp(X)
    settings = {"degree": rng.choice([2, 3, 9]), "coef0": rng.choice([0, 1]), "C": rng.choice([1e-4, 0.1, 10])}
    svc = SVC(kernel="poly", gamma=[1, "auto", "scale"][seed % 3], max_iter=rng.choice([30, 9000]), **settings)
    text = exported(svc.fit(X, y), digits=rng.choice([5, 17]))
    if not any(found.severity == "error" for found in ovoparse.check(text)):
        assert gamma_of(text) == pytest.approx(svc._gamma, rel=0.02)
    for_saver = rewritten(text, gamma=svc._gamma, for_saver=True)
    expected = ovoparse.load_model(text, gamma=svc._gamma).decision_function(X)
    np.testing.assert_allclose(ovoparse.load_model(for_saver).decision_function(X), expected, rtol=1e-6, atol=1e-6)


def test_rbf_scale_is_proven_and_fixed():
    svc, _, _ = fitted(rows=150, C=10, gamma="scale")
    text = ovo_text(svc, "rbf scale")
    assert faults(text) == [("gamma-inferred", 2, 5)]
    assert gamma_of(text) == pytest.approx(svc._gamma, rel=2e-3)
    assert faults(ovoparse.repair(text)) == []


@pytest.mark.parametrize("tool", [None, "saver", "caisar"])
def test_rbf_scale_is_an_error_where_nothing_proves_it(tool):
    assert faults(BY_HAND.replace("polynomial 2 0", "rbf scale"), tool=tool) == [("gamma-unknown", 2, 5)]


@pytest.mark.parametrize("gamma", [1, "auto", "scale"])
def test_no_fix_or_conversion_adds_the_keyword(gamma):
    text = exported(polynomial(gamma))
    assert ovoparse.repair(text) in (text, text.encode())
    for written in (rewritten(text, rename={0: "cat"}), ovoparse.dumps(ovoparse.load_model(text))):
        assert "gamma" not in written
        assert gamma_of(written) == gamma_of(text)


def test_caisar_gets_the_keyword():
    assert "\npolynomial gamma 1.0 2.0 1.0\n" in rewritten(exported(polynomial(1)), tool="caisar")


@pytest.mark.parametrize(
    ("text", "options", "gamma"),
    [(UNDECIDED, {"gamma": 0.05}, 0.05), (BY_HAND, {"width": 4}, 0.5), (BY_HAND + "gamma 3\n", {}, 3)],
    ids=["given", "widened", "kept"],
)
def test_a_gamma_that_would_be_lost_goes_on_the_last_line(text, options, gamma):
    lines = rewritten(text, **options).splitlines()
    assert (lines[1].split()[:2], lines[-1]) == (["polynomial", "2.0"], f"gamma {gamma}")
    assert gamma_of("\n".join(lines)) == gamma


@pytest.mark.usefixtures("either_way")
def test_the_last_line_states_gamma_once():
    assert (gamma_of(BY_HAND + "gamma 1"), faults(BY_HAND + "gamma 1", gamma=1)) == (1, [])
    assert faults(BY_HAND + "gamma -1\n") == [("out-of-range", 9, 7)]
    assert faults(BY_HAND.replace("polynomial", "polynomial gamma 2") + "gamma 1\n") == [("repeated-key", 9, 7)]


def test_a_last_line_gamma_is_an_error_with_a_kernel_that_has_none():
    found = only(BY_HAND.replace("polynomial 2 0", "linear") + "gamma 2\n")
    assert (found.code, found.severity, found.line) == ("key-mismatch", "error", 9)


def test_idle_kernel_parameters_are_normal_in_a_libsvm_file():
    header = "svm_type c_svc\nkernel_type linear\ndegree 3\ngamma 2\nnr_class 2\ntotal_sv 2\nrho 0\n"
    assert faults(header + "label 1 -1\nnr_sv 1 1\nSV\n1 1:1\n-1 2:1\n") == []
