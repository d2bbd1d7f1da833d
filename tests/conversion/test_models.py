"""Models between formats, judged by scikit-learn, LIBSVM and LIBLINEAR."""

import io
from dataclasses import replace

import numpy as np
import pytest
from liblinear import liblinearutil
from libsvm import svmutil

import ovoparse
from ovoparse.conversion import ConversionWarning
from ovoparse.model import rewrites
from tests.support import blobs, fitted, libsvm_answers, libsvm_trained, ovo_text

pytestmark = pytest.mark.filterwarnings("ignore::ovoparse.conversion.ConversionWarning")
KERNELS = [{"kernel": "linear"}, {"kernel": "rbf"}, {"kernel": "poly", "degree": 2, "coef0": 0.7}]
FRESH = np.random.default_rng(1).normal(size=(80, 4)) * 2
LINE = (
    "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 0.25\nlabel 1 -1\nnr_sv 1 1\nSV\n"
    "0.5 1:1 2:2\n-0.5 1:-1\n"
)
ROWS = "@examples\nb 0.25\nformat xya\n1.5 0 7 4 2 0.5\n0 1 7 1 -1.5 0\n-1 2 7 0 3 -0.75\n4 4 7 -2 1 0.5\n"


def converted(text, to, **options):
    out = io.StringIO()
    ovoparse.convert(text, out, to, **options)
    assert ovoparse.check(out.getvalue()) == []
    return out.getvalue()


def by_libsvm(folder, text, X, probability=False):
    (folder / "ours").write_text(text)
    model = svmutil.svm_load_model(str(folder / "ours"))
    return libsvm_answers(model, X, probability)


def numbers_in(text):
    return [float(word) for word in text.replace(":", " ").split() if not word[0].isalpha()]


def by_liblinear(folder, text, X):
    (folder / "ours").write_text(text)
    return liblinearutil.predict([], X.tolist(), liblinearutil.load_model(str(folder / "ours")), "-q")[0]


def liblinear_trained(folder, classes, flags):
    X, y = blobs(0, classes)
    model = liblinearutil.train(y.tolist(), X.tolist(), f"-q {flags}")
    liblinearutil.save_model(str(folder / "trained"), model)
    return (folder / "trained").read_text()


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kernel", KERNELS)
def test_libsvm_predicts_from_ovo_as_scikit_learn_does(tmp_path, classes, kernel):
    svc, _, _ = fitted(classes=classes, **kernel)
    text = converted(ovo_text(svc), "libsvm")
    labels, values = by_libsvm(tmp_path, text, FRESH)
    assert labels == svc.predict(FRESH).tolist()
    assert np.allclose(np.squeeze(values), svc.decision_function(FRESH))
    assert converted(text, "ovo") == converted(ovo_text(svc), "ovo")


@pytest.mark.parametrize("flags", ["-s 1 -t 3 -g 0.01", "-b 1", "-s 2", "-s 2 -b 1", "-s 3 -b 1", "-s 4 -t 1"])
def test_libsvm_reads_its_own_models_rewritten(tmp_path, flags):
    _, text = libsvm_trained(tmp_path, *blobs(0), flags)
    ours, asks = converted(text, "libsvm", reformat=True), "-b" in flags
    assert [line.split()[0] for line in ours.split("SV\n")[0].splitlines()] == [
        line.split()[0] for line in text.split("SV\n")[0].splitlines()
    ]
    assert numbers_in(ours) == numbers_in(text)
    # LIBSVM adds up on several threads, so its last digit differs from one call to the next.
    for found, expected in zip(*(by_libsvm(tmp_path, model, FRESH, asks) for model in (ours, text)), strict=True):
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-11)


def test_a_precomputed_kernel_keeps_its_row_numbers():
    text = LINE.replace("linear", "precomputed").replace("1:1 2:2", "0:3").replace("1:-1", "0:7")
    assert converted(text, "libsvm", reformat=True) == text


@pytest.mark.parametrize("flags", ["-s 0", "-s 2", "-s 3", "-t 1 -d 1 -r 2"])
def test_liblinear_predicts_a_linear_libsvm_model(tmp_path, flags):
    _, text = libsvm_trained(tmp_path, *blobs(0, 2), f"-t 0 {flags}")
    assert np.allclose(by_liblinear(tmp_path, converted(text, "liblinear"), FRESH), by_libsvm(tmp_path, text, FRESH)[0])


@pytest.mark.parametrize(("classes", "flags"), [(2, "-s 0 -B 2"), (2, "-s 4"), (4, "-B 1"), (4, "-s 4"), (2, "-s 11")])
def test_liblinear_models_keep_their_labels_even_on_a_tie(tmp_path, classes, flags):
    text, X = liblinear_trained(tmp_path, classes, flags), np.vstack([FRESH, np.zeros(4)])
    labels = by_liblinear(tmp_path, text, X)
    assert by_liblinear(tmp_path, converted(text, "liblinear", reformat=True), X) == labels
    assert np.allclose(by_libsvm(tmp_path, converted(text, "libsvm"), X)[0], labels)
    if flags != "-s 11":
        assert ovoparse.load_model(converted(text, "ovo")).predict(X).tolist() == labels


@pytest.mark.parametrize("to", ["svmlight-model", "mysvm"])
@pytest.mark.parametrize("kernel", [*KERNELS, {"kernel": "poly", "degree": 3}, {"kernel": "poly", "degree": 1}])
def test_two_classes_go_to_a_sign_and_back(to, kernel):
    svc, _, _ = fitted(classes=2, **kernel)
    text = converted(ovo_text(svc), to, rename={0: -1, 1: 1})
    assert np.allclose(ovoparse.load_model(text).decision_function(FRESH), svc.decision_function(FRESH))
    back = ovoparse.load_model(converted(text, "ovo", rename={-1: 0}))
    assert back.predict(FRESH).tolist() == svc.predict(FRESH).tolist()


@pytest.mark.parametrize("rho", [0, 2])
def test_turning_the_sign_keeps_the_class_on_the_boundary(rho):
    text = LINE.replace("label 1 -1", "label -1 1").replace("0.25", str(rho))
    X = [[rho, 0], [rho + 1e-9, 0], [rho - 1e-9, 0]]
    assert ovoparse.load_model(text).predict(X).tolist() == [1, -1, 1]
    assert ovoparse.load_model(converted(text, "mysvm")).predict(X).tolist() == [1, -1, 1]


@pytest.mark.parametrize(
    ("kernel", "scale"),
    [
        ("dot", "scale"),
        ("lin_dot\na -2\nb 3", "scale"),
        ("exponential\nlambda 0.5", "scale"),
        ("exponential\nlambda 0.5", "no_scale"),
        ("zero", "no_scale"),
        ("aggregation\nnumber_parts 2\nrange 1 2\nrange 2 3\n@kernel\ntype dot\n@kernel\ntype dot", "scale"),
        ("polynomial\ndegree 1", "scale"),
        ("polynomial\ndegree 2", "no_scale"),
        ("neural\na -0.1\nb 0.2", "no_scale"),
        ("lintransform\na 2\nb 1\n@kernel\ntype radial\ngamma 0.1", "no_scale"),
    ],
)
def test_mysvm_identities_hold_in_libsvm(tmp_path, kernel, scale):
    text = f"@parameters\n{scale}\n@kernel\ntype {kernel}\n{ROWS}"
    assert np.allclose(
        by_libsvm(tmp_path, converted(text, "libsvm"), FRESH)[0], ovoparse.load_model(text).predict(FRESH)
    )


def test_for_saver_folds_gamma_in():
    svc, _, _ = fitted(kernel="poly", degree=3, coef0=0.6)
    assert "\npolynomial gamma 0.3 3.0 0.6\n" in converted(ovo_text(svc), "ovo")
    out = io.StringIO()
    ovoparse.convert(ovo_text(svc), out, for_saver=True)
    assert "\npolynomial 3.0 2.0\n" in out.getvalue()
    assert out.getvalue().endswith("\ngamma 1\n")
    assert np.allclose(ovoparse.load_model(out.getvalue()).decision_function(FRESH), svc.decision_function(FRESH))


@pytest.mark.parametrize("to", ["ovo", "libsvm", "liblinear", "svmlight-model", "mysvm"])
@pytest.mark.parametrize("names", [("1", "-1"), ("-1", "1")])
@pytest.mark.parametrize("edge", [0, 1, -2, 0.75])
@pytest.mark.parametrize("source", ["ovo", "libsvm"])
def test_an_example_on_the_boundary_keeps_its_class(tmp_path, source, edge, names, to):
    positive, negative = map(int, names)
    if source == "ovo":
        text, tied = f"ovo 2 2 linear {positive} 1 {negative} 1\n-0.5 0.5\n-1 0\n1 0\n{-edge}\n", positive
    else:
        text, tied = LINE.replace("label 1 -1", f"label {positive} {negative}").replace("0.25", str(edge)), negative
    X = np.array([[edge, 0], [edge + 1e-9, 0], [edge - 1e-9, 0]])
    expected, written = [tied, positive, negative], converted(text, to)
    assert ovoparse.load_model(text).predict(X).tolist() == expected
    labels = ovoparse.load_model(written).predict(X)
    if to == "svmlight-model":
        labels = np.where(labels > 0, 1, -1)
    assert labels.tolist() == expected
    if to == "libsvm":
        assert by_libsvm(tmp_path, written, X)[0] == expected
    if to == "liblinear":
        assert by_liblinear(tmp_path, written, X) == expected


def test_for_saver_no_pair_is_left_on_the_boundary():
    written = converted(converted(THREE, "libsvm"), "ovo", for_saver=True)
    assert (ovoparse.load_model(written).decision_function([[0, 0]]) < 0).all()


def test_features_unseen_by_a_sparse_model_count_once_there_is_room():
    text, X = LINE.replace("linear", "rbf\ngamma 0.5"), [[1, 1, 0, 1]]
    with pytest.warns(ConversionWarning, match="more than 2 features is refused"):
        converted(text, "ovo")
    wide = ovoparse.load_model(converted(text, "ovo", width=4))
    assert np.allclose(wide.decision_function(X), ovoparse.load_model(text).decision_function(X))


def test_renumbering_is_explicit():
    text = LINE.replace(" 1:", " 0:").replace(" 2:", " 1:")
    with pytest.raises(ValueError, match="--index-base 1"):
        converted(text, "liblinear")
    assert converted(text, "libsvm", index_base=1) == LINE


def test_a_huge_index_stays_sparse_or_is_refused():
    text = LINE.replace(" 2:", f" {2**40}:")
    with pytest.warns(ConversionWarning, match="past 2147483647"):
        assert f" {2**40}:2 #" in converted(text, "svmlight-model")
    for to in ("ovo", "liblinear"):
        with pytest.raises(ValueError, match="writes every zero"):
            converted(text, to)


def test_an_svmlight_model_is_a_regression_unless_told():
    text = converted(LINE, "svmlight-model")
    with pytest.warns(ConversionWarning, match="does not say its task"):
        assert "epsilon_svr" in converted(text, "libsvm")
    assert converted(text, "libsvm", task="classification") == LINE


def test_what_is_dropped_or_rounded_is_said():
    with pytest.warns(ConversionWarning, match="probabilities are dropped"):
        converted(LINE.replace("nr_sv", "probA -1\nprobB 0\nnr_sv"), "ovo")
    with pytest.warns(ConversionWarning, match=r"32 bits, which moves this model's values by up to \S+e-0[78]"):
        converted(LINE, "svmlight-model")


def test_a_single_class_goes_between_libsvm_and_liblinear(tmp_path):
    text = "svm_type c_svc\nkernel_type linear\nnr_class 1\ntotal_sv 0\nrho\nlabel 7\nnr_sv 0\nSV\n"
    assert by_liblinear(tmp_path, converted(text, "liblinear"), FRESH[:2]) == [7, 7]
    assert converted(converted(text, "liblinear"), "libsvm") == text


@pytest.mark.parametrize("to", ["ovo", "libsvm", "liblinear", "svmlight-model", "mysvm"])
def test_a_model_without_vectors_is_its_intercept(to):
    text = LINE.split("0.5 1:1")[0].replace("total_sv 2", "total_sv 0").replace("nr_sv 1 1", "nr_sv 0 0")
    back = ovoparse.load_model(converted(text, to, width=2))
    assert back.decision_function([[1, 2]]).tolist() == pytest.approx([-0.25], abs=1e-16)


THREE = "ovo 2 3\nlinear\n1 1\n2 1\n3 1\n1 -1 -1 1 1 -1\n1 0\n0 1\n1 1\n0 0 0\n"


@pytest.mark.parametrize(
    ("text", "to", "options", "message"),
    [
        (LINE.replace("linear", "sigmoid\ngamma 1\ncoef0 0"), "ovo", {}, "the sigmoid kernel .* only linear, rbf and"),
        (LINE.replace("linear", "rbf\ngamma 1"), "liblinear", {}, "the rbf kernel"),
        (THREE, "svmlight-model", {}, "3 classes"),
        (THREE, "mysvm", {}, "3 classes"),
        (THREE, "liblinear", {}, "vote in pairs"),
        (f"@kernel\ntype dot\n{ROWS}", "ovo", {}, "a regression"),
        (f"@kernel\ntype radial\ngamma 1\n{ROWS}", "libsvm", {}, "scaling of the inputs"),
        (f"@parameters\nmin_prediction 0\n@kernel\ntype dot\n{ROWS}", "libsvm", {}, "min_prediction 0"),
        (f"@kernel\ntype anova\ngamma 1\ndegree 2\n{ROWS}", "mysvm", {"width": 9}, "width of this model cannot"),
        (THREE.replace("\n2 1", "\ncat 1"), "libsvm", {}, '"cat".*--rename cat=2'),
        (THREE.replace("\n2 1", "\n2147483648 1"), "libsvm", {}, "32-bit integer"),
        (THREE, "libsvm", {"rename": {"2": "1.0"}}, 'classes "1" and "2" would both be "1"'),
        (THREE, "ovo", {"rename": {"2": "ankle boot"}}, "one printable word"),
        (THREE, "ovo", {"rename": {"2": "a\nb"}}, "a<U.000A>b"),
        (THREE, "ovo", {"rename": {"4": "a"}}, 'no class "4"'),
        (THREE, "ovo", {"width": 1}, "there are 2 features"),
        (THREE, "ovo", {"task": "regression"}, "cannot become regression"),
        (LINE.replace("label 1 -1", "label 4 2"), "mysvm", {}, "--rename 4=1 --rename 2=-1"),
        (LINE.replace("linear", "polynomial\ndegree 9\ngamma 1e-90\ncoef0 1"), "ovo", {"for_saver": True}, "hold this"),
        (LINE, "csv", {}, "csv does not hold a model"),
    ],
)
def test_refusals_give_the_reason(text, to, options, message):
    with pytest.raises(ValueError, match=message):
        converted(text, to, **options)


@pytest.mark.parametrize(
    "slip", [lambda model: {"intercepts": -model.intercepts}, lambda model: {"classes": model.classes[::-1]}]
)
def test_a_wrong_rewriting_is_caught_before_anything_is_written(tmp_path, monkeypatch, slip):
    monkeypatch.setattr(rewrites, "without_empty_classes", lambda model: replace(model, **slip(model)))
    with pytest.raises(ValueError, match="read back, it predicts otherwise"):
        ovoparse.convert(LINE, tmp_path / "out.ovo")
    assert list(tmp_path.iterdir()) == []
