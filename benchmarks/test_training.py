"""Training from files, against the same fit called in scikit-learn on arrays that are scaled already."""

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

import ovoparse

WITHIN = 1 / 1.2
RADIAL = "@kernel\ntype radial\ngamma 0.05\n"


def written(folder, rows, task):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 20)).round(5)
    y = (np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + X[:, 3] + rng.normal(size=rows) / 2).round(5)
    y = np.where(y > 0, 1.0, -1.0) if task == "pattern" else y
    np.savetxt(folder / "train.dat", np.column_stack([y, X]), "%.5f", header="@examples", comments="")
    return folder / "train.dat", (X - X.mean(axis=0)) / X.std(axis=0, ddof=1), y


@pytest.mark.parametrize("task", ["pattern", "regression"])
def test_one_fit(race, tmp_path, task):
    path, X, y = written(tmp_path, 6000, task)
    if task == "pattern":
        peer, targets = SVC(C=2, gamma=0.05, cache_size=256), y
    else:
        peer, targets = SVR(C=2, gamma=0.05, epsilon=0, cache_size=256), (y - y.mean()) / y.std(ddof=1)
    training = race(
        f"Train {task}, radial, 6,000 × 20",
        lambda: ovoparse.train(f"@parameters\n{task}\nC 2\n{RADIAL}", path),
        {f"scikit-learn {type(peer).__name__}.fit": (lambda: peer.fit(X, targets), WITHIN)},
        rounds=3,
    )
    assert np.count_nonzero(training.model.coefficients) == pytest.approx(len(peer.support_), rel=0.01)


def test_gram_matrix(race, tmp_path):
    path, X, y = written(tmp_path, 2000, "pattern")
    peer = SVC(C=0.01, kernel="precomputed", cache_size=256)
    training = race(
        "Train pattern, anova, 2,000 × 20",
        lambda: ovoparse.train("@parameters\npattern\nC 0.01\n@kernel\ntype anova\ngamma 0.5\ndegree 2\n", path),
        {
            "NumPy and scikit-learn SVC.fit": (
                lambda: peer.fit(sum(np.exp(-0.5 * (x[:, None] - x) ** 2) for x in X.T) ** 2, y),
                WITHIN,
            )
        },
        rounds=3,
    )
    assert np.count_nonzero(training.model.coefficients) == pytest.approx(len(peer.support_), rel=0.01)


def test_search_for_c(race, tmp_path):
    path, X, y = written(tmp_path, 2000, "pattern")
    keys = "pattern\ncross_validation 5\ncv_inorder\nsearch_C multiply\ncmin 0.25\ncmax 32\ncdelta 2\n"
    folds = [(np.delete(np.arange(2000), rows), rows) for rows in np.split(np.arange(2000), 5)]
    peer = GridSearchCV(make_pipeline(StandardScaler(), SVC(gamma=0.05)), {"svc__C": 2.0 ** np.arange(-2, 6)}, cv=folds)
    training = race(
        "Search 8 values of C over 5 folds, radial, 2,000 × 20",
        lambda: ovoparse.train(f"@parameters\n{keys}{RADIAL}", path),
        {"scikit-learn GridSearchCV": (lambda: peer.fit(X, y), WITHIN)},
        rounds=3,
    )
    assert training.chosen.figures["accuracy"] == pytest.approx(peer.best_score_, abs=0.003)
