"""svm-scale's range files, and `predict --scale`."""

import shutil
import subprocess

import numpy as np
import pytest

import ovoparse
from tests.support import blobs, edited, faults, run, svmlight_text

RANGES = "y\n0 1\n10 20\nx\n-1 1\n1 0 10\n3 -4 4\n4 2 6\n"


def tool(*arguments):
    return subprocess.run(arguments, capture_output=True, text=True, check=True).stdout


@pytest.mark.skipif(not shutil.which("svm-scale"), reason="needs LIBSVM's tools")
@pytest.mark.parametrize(
    ("scaling", "training"), [("", "-s 0"), ("-l 0 -u 1", "-s 1"), ("-l 0.5 -u 3", "-s 3"), ("-y -1 2", "-s 3 -t 1")]
)
def test_equals_svm_scale_followed_by_svm_predict(tmp_path, monkeypatch, scaling, training):
    monkeypatch.chdir(tmp_path)
    X, y = blobs(3, rows=90, width=6)
    X *= [1, 100, 0.01, 1, 5, 1] * (np.random.default_rng(0).random(X.shape) < 0.7)
    X[:60, 3], X[:60, 5] = 7, 0
    (tmp_path / "train").write_text(svmlight_text(X[:60], y[:60] * 10))
    (tmp_path / "new").write_text(svmlight_text(X[60:], y[60:] * 10))
    (tmp_path / "train.scaled").write_text(tool("svm-scale", *scaling.split(), "-s", "range", "train"))
    (tmp_path / "new.scaled").write_text(tool("svm-scale", "-r", "range", "new"))
    tool("svm-train", *training.split(), "train.scaled", "model")
    tool("svm-predict", "new.scaled", "model", "expected")

    assert ovoparse.check("range") == []
    printed = run("predict", "--scale", "range", "model", "new").stdout
    # svm-scale prints six digits.
    np.testing.assert_allclose(np.loadtxt(printed.splitlines()), np.loadtxt("expected"), atol=1e-3)
    ours, theirs = ovoparse.load_ranges("range").apply(ovoparse.load_data("new")), ovoparse.load_data("new.scaled")
    np.testing.assert_allclose(ours.X.toarray(), theirs.X.toarray(), rtol=1e-5)
    np.testing.assert_allclose(ours.y, theirs.y)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("data", ["15 1:5 2:9 3:8 5:1\n30 4:3\n", "@examples\n15 5 9 8 0 1\n30 0 0 0 3 0\n"])
def test_absent_features_are_scaled_and_those_without_a_range_are_dropped(data):
    scaled = ovoparse.load_ranges(RANGES.encode()).apply(ovoparse.load_data(data.encode()))
    assert scaled.X.toarray().tolist() == [[0, 0, 2, -2], [-1, 0, 0, -0.5]]
    assert scaled.y.tolist() == [0.5, 2]


def test_targets_that_were_all_equal_go_to_the_lower_bound():
    ranges = ovoparse.load_ranges(edited(RANGES, 3, "10 10").encode())
    assert ranges.apply(ovoparse.load_data(b"10 1:1\n")).y.tolist() == [0]


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("line", "new", "fault"),
    [
        (2, "1 1", ("out-of-range", 2, 3)),
        (3, "20 10", ("out-of-range", 3, 4)),
        (5, "1 -1", ("out-of-range", 5, 3)),
        (7, "3 4 -4", ("out-of-range", 7, 5)),
        (7, "3 nan 4", ("not-finite", 7, 3)),
        (7, "1 -4 4", ("index-order", 7, 1)),
        (6, "-1 0 10", ("index-negative", 6, 1)),
        (7, "3 -4", ("missing-token", 7, 5)),
    ],
)
def test_one_slip_is_one_error(line, new, fault):
    assert faults(edited(RANGES, line, new)) == [fault]


def test_another_kind_of_file_is_refused():
    with pytest.raises(ovoparse.InvalidFile, match="not a range file"):
        ovoparse.load_ranges(b"1 1:0.5\n")
