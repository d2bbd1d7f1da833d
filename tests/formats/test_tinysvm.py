"""TinySVM's models, with scikit-learn's numbers in them."""

import numpy as np
import pytest
from sklearn.svm import SVC, SVR

import ovoparse
from tests.support import blobs, pairs

X, y = blobs(3, 2, rows=80)
TYPES = {"linear": 0, "poly": 1, "sigmoid": 2, "rbf": 3}
NB_HEADER_LINES = 9


def fitted(kernel, estimator=SVC):
    targets = y if estimator is SVC else X[:, 0] * X[:, 1]
    return estimator(kernel=kernel, degree=2, gamma=0.125, coef0=0.5).fit(X, targets)


def lines_of(svm):
    rows = zip(svm.dual_coef_[0], svm.support_vectors_, strict=True)
    return [
        "TinySVM Version 0.09",
        f"{TYPES[svm.kernel]} # kernel type",
        "2 # kernel parameter -d",
        "7 # kernel parameter -g",
        "0.125 # kernel parameter -s",
        "0.5 # kernel parameter -r",
        "empty # kernel parameter -u",
        f"{len(svm.support_) + 1} 5 80 1.5 # number of SVs/BSVs/number of training data/L1 loss ",
        f"{-svm.intercept_[0]} # threshold b",
        *(f"{alpha} {pairs(row)}" for alpha, row in rows),
    ]


def text_of(lines):
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("estimator", [SVC, SVR])
@pytest.mark.parametrize("kernel", TYPES)
def test_a_trained_model_is_detected_silent_and_right(kernel, estimator):
    svm = fitted(kernel, estimator)
    text = text_of(lines_of(svm))
    assert ovoparse.check(text) == []
    model = ovoparse.load_model(text)
    assert model.format == "tinysvm"
    expected = svm.decision_function(X) if estimator is SVC else svm.predict(X)
    np.testing.assert_allclose(model.predict(X), expected, atol=1e-6)


def test_comments_are_optional():
    lines = lines_of(fitted("rbf"))
    bare = ovoparse.load_model(text_of(line.partition("#")[0] for line in lines))
    assert bare.predict(X).tolist() == ovoparse.load_model(text_of(lines)).predict(X).tolist()


@pytest.mark.parametrize("line", range(1, NB_HEADER_LINES + 1))
@pytest.mark.parametrize("nb_copies", [0, 2], ids=["lost", "doubled"])
def test_a_lost_or_doubled_header_line_is_one_error_there(line, nb_copies):
    lines = lines_of(fitted("rbf"))
    lines[line - 1 : line] *= nb_copies
    (found,) = ovoparse.check(text_of(lines))
    assert found.severity == "error"
    assert found.line in (line, line + 1)


@pytest.mark.parametrize(
    ("line", "text", "code", "reported"),
    [
        (2, "4 # kernel type", "unsupported", 2),
        (5, "0 # kernel parameter -s", "out-of-range", 5),
        (12, "", "support-vector-count", 8),
    ],
)
def test_faults(line, text, code, reported):
    lines = lines_of(fitted("rbf"))
    lines[line - 1] = text
    assert [(found.code, found.line) for found in ovoparse.check(text_of(lines))] == [(code, reported)]
