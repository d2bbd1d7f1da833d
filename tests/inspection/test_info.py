"""`info`: its facts against scikit-learn's, its text, and its pictures."""

import json

import numpy as np
import pytest
from matplotlib import colormaps
from matplotlib.image import imread
from scipy.sparse import csr_matrix
from sklearn.svm import SVC, SVR, LinearSVC, OneClassSVM

import ovoparse
from ovoparse.system import input
from tests.support import blobs, fitted, numbers, ovo_text, run, svmlight_text

LINE = "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 0.25\nlabel 1 -1\nnr_sv 1 1\nSV\n"
LINE += "0.5 1:1 2:2\n-0.5 1:-1\n"


def facts(text, *options):
    result = run("info", "--json", "-", *options, stdin=text)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_the_hyperplane_and_its_positive_side():
    text = run("info", "-", stdin=LINE).stdout
    assert "f(x) = 1·x1 + 1·x2 − 0.25" in text
    assert 'class "1" if f(x) > 0, else class "-1"' in text
    assert facts(LINE)["hyperplanes"] == [
        {"positive": "1", "negative": "-1", "intercept": -0.25, "indices": [1, 2], "weights": [1, 1]}
    ]


@pytest.mark.parametrize("classes", [2, 4])
def test_hyperplanes_are_scikit_learns(classes):
    svc, X, y = fitted(classes=classes, kernel="linear")
    sparse = ovoparse.info(ovoparse.from_sklearn(SVC(kernel="linear").fit(csr_matrix(X), y)))
    for found in (facts(ovo_text(svc)), sparse):
        planes = found["hyperplanes"]
        np.testing.assert_allclose([plane["weights"] for plane in planes], svc.coef_, atol=1e-9)
        np.testing.assert_allclose([plane["intercept"] for plane in planes], svc.intercept_, atol=1e-9)
        assert planes[0]["positive"] == ("1" if classes == 2 else "0")
        assert [entry["nb_svs"] for entry in found["classes"]] == svc.n_support_.tolist()


@pytest.mark.parametrize("kernel", ["dot", "lin_dot\na 2\nb 3", "exponential\nlambda 0.5"])
def test_scaling_is_folded_into_the_weights_of_a_model_in_two_files(tmp_path, kernel):
    X, _ = blobs(0, rows=9)
    rows = "".join(f"{numbers(x)} {x[0] * 3 + 1} {n % 3 - 0.5 if n else 0}\n" for n, x in enumerate(X))
    (tmp_path / "param").write_text(f"@kernel\ntype {kernel}\n@parameters\nregression\n")
    (tmp_path / "svm").write_text(f"# svm example set\ndimension 4\nb 0.5\nformat xya\n{rows}")
    found = json.loads(run("info", "--json", tmp_path / "param", tmp_path / "svm").stdout)
    (plane,), model = found["hyperplanes"], ovoparse.load_model(tmp_path / "param", tmp_path / "svm")
    np.testing.assert_allclose(X @ plane["weights"] + plane["intercept"], model.predict(X))
    assert (found["nb_svs"], found["nb_rows"], found["standardized"]) == (8, 9, True)
    assert ovoparse.info(tmp_path / "param")["parameters"]["kernel"] == kernel.split()[0]


def test_a_huge_index_costs_nothing():
    (plane,) = facts(LINE.replace("2:2", f"{2**62}:2"))["hyperplanes"]
    assert plane["indices"] == [1, 2**62]


def test_many_weights_are_cut_to_the_largest():
    text = str(ovoparse.info(LINE.replace("1:1 2:2", " ".join(f"{j}:{j}" for j in range(1, 101)))))
    assert "f(x) = 50·x100 + 49.5·x99" in text
    assert "+ 94 more − 0.25" in text


def test_a_kernel_model():
    found = facts(ovo_text(fitted()[0]))
    assert found["kernel"] == {"type": "rbf", "formula": "exp(−0.3·‖x−s‖²)", "parameters": {"gamma": 0.3}}
    assert (found["decision"], found["hyperplanes"], found["nb_ins"]) == ("vote", None, 4)


def test_data_is_summed_over_its_windows(monkeypatch):
    X, y = blobs(0, rows=3000)
    X[abs(X) < 1] = 0
    monkeypatch.setattr(input, "WINDOW", 1 << 12)
    monkeypatch.setattr(input.Input, "whole", None)
    found = facts(svmlight_text(X, y) + "7 qid:4 9:1 # last\n")
    assert (found["nb_examples"], found["nb_ins"], found["width_is_inferred"]) == (3001, 9, True)
    assert found["density"] == (np.count_nonzero(X) + 1) / (3001 * 9)
    assert found["values"] == {"min": X.min(), "max": X.max()}
    assert found["labels"] == {"0": 1000, "1": 1000, "2": 1000, "7": 1}
    assert found["nb_comments"] == 1


def test_kinds_of_targets():
    assert facts("0.5 1:1\n2 1:1\n")["targets"] == {"min": 0.5, "max": 2, "mean": 1.25}
    assert facts("0.5 1:1\n2 1:1\n")["labels"] is None
    assert facts("1,2 1:1\n2 1:1\n")["labels"] == {"1": 1, "2": 2}
    assert facts("a,b,class\n1,2,dog\n3,4,cat\n")["labels"] == {"cat": 1, "dog": 1}
    assert facts("1 qid:3 1:1\n1 qid:3 1:2\n0 qid:8 1:1\n")["nb_queries"] == 2
    assert facts("nan 1:nan 2:3\n1 1:inf\n", "--allow-nan")["nb_not_finite"] == 2


def test_a_declared_width_is_not_called_inferred():
    assert "2 (inferred" in str(ovoparse.info("1 1:1\n0 2:1\n"))
    assert "features  4, sparse" in str(ovoparse.info(ovoparse.load_data("1 1:1\n0 2:1\n", nb_ins=4)))


def test_text_from_a_file_stays_text():
    result = run("info", "-", stdin="a,b,class\n1,2,\x1b[2Jdog\n3,4,cat\n")
    assert "<U+001B>" in result.output
    assert "\x1b" not in result.output


def test_a_broken_file_has_a_tree_but_no_summary():
    broken = LINE.replace("total_sv 2", "total_sv 3")
    result = run("info", "-", stdin=broken)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "nb_svs: 3  @4:10" in run("info", "--ast", "-", stdin=broken).stdout
    assert run("info", "--ast", "--json", "-", stdin=LINE).exit_code == 2


def test_regions_are_drawn_in_their_classes_colours(tmp_path):
    text = "ovo 2 2\nlinear\n$a^$ 1\n_b 1\n-1 1\n-1 -1\n1 1\n0\n"
    assert run("info", "-", "--plot", tmp_path / "out.png", stdin=text).exit_code == 0
    picture = imread(tmp_path / "out.png")[..., :3]
    height, width, _ = picture.shape
    for number, (down, across) in enumerate([(0.7, 0.3), (0.2, 0.7)]):
        tint = 0.75 + 0.25 * np.array(colormaps["tab10"](number)[:3])
        np.testing.assert_allclose(picture[int(down * height), int(across * width)], tint, atol=0.01)


@pytest.mark.parametrize(
    ("estimator", "width", "words"),
    [
        (SVC(C=1e4), 4, "Margins: 100% on it, 0% on the wrong side"),
        (SVC(), 1, "feature 1"),
        (SVC(kernel="precomputed"), 60, "Dual coefficients"),
        (SVR(), 1, "coefficient &gt; 0"),
        (SVR(), 2, "feature 2"),
        (OneClassSVM(), 2, "outliers"),
        (OneClassSVM(), 3, "value at each"),
        (LinearSVC(), 2, "feature 2"),
        (LinearSVC(), 5, "the largest weights"),
    ],
)
def test_each_kind_of_picture(tmp_path, estimator, width, words):
    X, y = blobs(0, width=width)
    model = ovoparse.from_sklearn(estimator.fit(X @ X.T if width == 60 else X, y))
    ovoparse.info(model).plot(tmp_path / "out.svg")
    assert words in (tmp_path / "out.svg").read_text()


def test_a_plot_never_overwrites_a_model(tmp_path):
    (tmp_path / "a.model").write_text(LINE)
    assert run("info", "--plot", tmp_path / "a.model", tmp_path / "a.model").exit_code == 2
    assert (tmp_path / "a.model").read_text() == LINE
