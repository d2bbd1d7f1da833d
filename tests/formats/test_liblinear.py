"""LIBLINEAR's models: they answer as LIBLINEAR does, and one wrong count is one error."""

import numpy as np
import pytest
import scipy.sparse
from liblinear import liblinearutil

import ovoparse
from tests.support import blobs, edited, faults, only, run, svmlight_text

LOGISTIC, REGRESSION, ONE_CLASS = [0, 6, 7], [11, 12, 13], 21

MODEL = """\
solver_type L2R_LR
nr_class 3
label 5 2 9
nr_feature 2
bias 2
w
1 2 3
4 5 6
7 8 9
"""


def trained(folder, solver, classes, bias):
    """LIBLINEAR's model and its file, and new rows with a feature that it has not seen."""
    rng = np.random.default_rng([solver, classes])
    X, y = blobs(solver, classes, rows=80, width=6)
    X[rng.random(X.shape) < 0.25] = 0
    y = X[:, 0] - X[:, 1] + 3 if solver in REGRESSION else rng.permutation(np.arange(-3, 9))[y]
    path, flags = folder / "model", f"-q -s {solver} -B {bias} -c {rng.uniform(0.2, 2)}"
    liblinearutil.save_model(str(path), liblinearutil.train(y[:50].tolist(), X[:50, :5].tolist(), flags))
    return liblinearutil.load_model(str(path)), path, X[50:]


CASES = [
    *((solver, classes, bias) for solver in range(8) for classes in (2, 4) for bias in (-1, 0, 2.5)),
    *((solver, 2, bias) for solver in REGRESSION for bias in (-1, 0, 2.5)),
    (ONE_CLASS, 2, -1),
]


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(("solver", "classes", "bias"), CASES)
def test_agrees_with_liblinear(tmp_path, solver, classes, bias):
    theirs, path, X = trained(tmp_path, solver, classes, bias)
    assert ovoparse.check(path) == []
    model = ovoparse.load_model(path)
    labels, _, values = liblinearutil.predict([], X.tolist(), theirs, "-q")
    for rows in (X, scipy.sparse.csr_matrix(X)):
        np.testing.assert_allclose(model.decision_function(rows).reshape(len(X), -1), values, atol=1e-10)
        np.testing.assert_allclose(model.predict(rows), labels, atol=1e-10)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("solver", LOGISTIC)
def test_probabilities_agree_with_liblinear(tmp_path, solver, classes):
    theirs, path, X = trained(tmp_path, solver, classes, 1)
    labels, _, shares = liblinearutil.predict([], X.tolist(), theirs, "-q -b 1")
    np.testing.assert_allclose(ovoparse.load_model(path).predict_proba(X), shares, atol=1e-12)
    printed = run("predict", "--probability", path, "-", stdin=svmlight_text(X, labels)).stdout.splitlines()
    assert printed[0].split() == ["labels", *map(str, theirs.get_labels())]
    np.testing.assert_allclose(np.loadtxt(printed[1:]), np.column_stack([labels, shares]), atol=1e-12)


def test_other_solvers_have_no_probabilities():
    with pytest.raises(ValueError, match="no class probabilities"):
        ovoparse.load_model(edited(MODEL, 1, "solver_type MCSVM_CS").encode()).predict_proba([[1, 1]])


@pytest.mark.usefixtures("either_way")
def test_line_breaks_among_the_weights_mean_nothing():
    head, weights = MODEL.split("w\n")
    for text in (MODEL, f"{head}w\n{' '.join(weights.split())}", f"{head}w\n" + "\n".join(weights.split())):
        assert ovoparse.load_model(text.encode()).decision_function([[1, 10]]).tolist() == [[55, 68, 81]]


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("line", "new", "fault"),
    [
        (2, "nr_class 4", ("class-count", 2, 10)),
        (2, "nr_class 2", ("class-count", 2, 10)),
        (3, "label 5 2", ("class-count", 3, 1)),
        (3, "label 5 2 5", ("class-repeated", 3, 11)),
        (4, "nr_feature 3", ("weight-count", 6, 1)),
        (4, "nr_feature -2", ("out-of-range", 4, 12)),
        (5, "bias -1", ("weight-count", 6, 1)),
        (5, "bias nan", ("not-finite", 5, 6)),
        (5, "bias 2\nbias 2", ("repeated-key", 6, 6)),
        (8, "4 5", ("weight-count", 8, 4)),
        (8, "4 5 6 7", ("weight-count", 8, 1)),
        (8, "4 inf 6", ("not-finite", 8, 3)),
        (8, None, ("weight-count", 6, 1)),
        (1, "solver_type L2R_L2LOSS_SVR", ("key-mismatch", 1, 13)),
        (1, "solver_type L2R_RANKSVM", ("unsupported", 1, 13)),
        (1, "olver_type L2R_LR", ("misspelt-keyword", 1, 1)),
    ],
)
def test_one_slip_is_one_error(line, new, fault):
    assert faults(edited(MODEL, line, new)) == [fault]


@pytest.mark.parametrize("line", range(1, 6))
def test_each_key_is_needed(line):
    found = only(edited(MODEL, line, None))
    assert found.code == "missing-key"
    assert f"needs {MODEL.splitlines()[line - 1].split()[0]}" in found.message


def test_rho_is_for_a_one_class_model_alone():
    one_class = "solver_type ONECLASS_SVM\nnr_class 2\nnr_feature 1\nbias -1\nrho 2\nw\n1\n"
    assert ovoparse.load_model(one_class.encode()).predict([[3], [2]]).tolist() == [1, -1]
    assert faults(edited(one_class, 5, None)) == [("missing-key", 5, 1)]
    assert faults(edited(one_class, 1, "solver_type L2R_L2LOSS_SVR")) == [("key-mismatch", 5, 1)]
    assert faults(edited(one_class, 1, "solver_type L2R_LR\nlabel 1 -1")) == [("key-mismatch", 6, 1)]
