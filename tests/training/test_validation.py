"""Cross-validation and the search for C, against scikit-learn on the same folds."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR

import ovoparse
from ovoparse.system.progress import listening
from ovoparse.training import validation
from tests.training.cases import ANOVA, RADIAL, anova, curve, examples, parameters, two_classes


class Scaler(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.mean_, self.deviation_ = X.mean(axis=0), X.std(axis=0, ddof=1)
        return self

    def transform(self, X):
        return (X - self.mean_) / self.deviation_

    def inverse_transform(self, X):
        return X * self.deviation_ + self.mean_


def trained(keys, kernel=RADIAL, data=None, **options):
    return ovoparse.train(parameters(keys, kernel), examples(*(data or two_classes())), **options)


def figures(trial, name):
    return [score.figures[name] for score in trial.scores]


@pytest.mark.parametrize(
    ("keys", "folds"),
    [("cv 5 cv_inorder", KFold(5)), ("cv 5 cv_window 2", TimeSeriesSplit(3, max_train_size=24, test_size=12))],
)
def test_folds_in_order(keys, folds):
    found = [[part.tolist() for part in fold] for fold in trained(f"pattern {keys}").folds]
    assert found == [[part.tolist() for part in fold] for fold in folds.split(range(60))]


def test_shuffled_folds_follow_the_seed_and_test_each_row_once():
    first, again, other = (
        np.concatenate([tested for _, tested in trained("pattern cv 7", seed=seed).folds]).tolist()
        for seed in (3, 3, 4)
    )
    assert first == again != other
    assert sorted(first) == list(range(60)) != first


def test_more_chunks_than_rows_leave_one_out():
    assert [len(tested) for _, tested in trained("pattern cv 1000000000000", data=two_classes(12)).folds] == [1] * 12


@pytest.mark.parametrize(("kernel", "function"), [(RADIAL, "rbf"), (ANOVA, anova)])
@pytest.mark.parametrize("scale", ["scale", "no_scale"])
@pytest.mark.parametrize("keys", ["cv 4", "cv 4 cv_window 2"])
def test_pattern_figures(kernel, function, scale, keys):
    training = trained(f"pattern C 2 {scale} {keys}", kernel)
    oracle = make_pipeline(*[Scaler()] * (scale == "scale"), SVC(C=2, kernel=function, gamma=0.3, tol=1e-8))
    expected = cross_validate(oracle, *two_classes(), cv=training.folds, scoring=["accuracy", "precision", "recall"])
    for name in ("accuracy", "precision", "recall"):
        assert_allclose(figures(training.chosen, name), expected[f"test_{name}"])
        assert training.chosen.figures[name] == pytest.approx(expected[f"test_{name}"].mean())


@pytest.mark.parametrize(("kernel", "function"), [(RADIAL, "rbf"), (ANOVA, anova)])
def test_regression_figures(kernel, function):
    training = trained("C 2 cv 7", kernel, curve())
    pipeline = make_pipeline(Scaler(), SVR(C=2, epsilon=0, kernel=function, gamma=0.3, tol=1e-8))
    names = ("mean_absolute_error", "mean_squared_error")
    oracle = TransformedTargetRegressor(pipeline, transformer=Scaler())
    expected = cross_validate(oracle, *curve(), cv=training.folds, scoring=[f"neg_{name}" for name in names])
    for name in names:
        assert_allclose(figures(training.chosen, name), -expected[f"test_neg_{name}"], rtol=1e-4)


def test_the_loss_is_weighted_and_outside_the_tube():
    X, y = curve()
    keys = "C 2 L+ 3 epsilon- 0.5"
    miss = trained(keys, data=(X[:30], y[:30])).model.predict(X[30:]) - y[30:]
    loss = np.where(miss > 0, 3 * miss, np.maximum(-miss - 0.5, 0)).mean()
    assert trained(f"{keys} cv 2 cv_window 1", data=(X, y)).chosen.figures["loss"] == pytest.approx(loss)


def test_search_equals_a_grid_search():
    training = trained("pattern cv 4 search_C m cmin 0.01 cmax 1000 cdelta 10")
    grid = {"svc__C": [0.01, 0.1, 1, 10, 100, 1000]}
    pipeline = make_pipeline(Scaler(), SVC(gamma=0.3, tol=1e-8))
    oracle = GridSearchCV(pipeline, grid, cv=list(training.folds)).fit(*two_classes())
    assert [trial.C for trial in training.trials] == grid["svc__C"]
    assert_allclose([trial.figures["accuracy"] for trial in training.trials], oracle.cv_results_["mean_test_score"])
    assert oracle.best_params_["svc__C"] == training.C
    X = two_classes()[0]
    assert_allclose(training.model.decision_function(X), oracle.decision_function(X), atol=1e-4)


def test_adding_reaches_cmax():
    training = trained("pattern cv 2 search_C a cmin 0.1 cmax 0.3 cdelta 0.1")
    assert [trial.C for trial in training.trials] == [0.1, 0.2, 0.3]


def test_search_stop_counts_steps_without_improvement():
    training = trained("pattern cv 3 search_C a cmin 1e-6 cmax 1000 cdelta 1e-6 search_stop 3")
    assert (len(training.trials), training.C) == (4, 1e-6)


def test_golden_section_finds_the_least_loss_of_a_fine_grid():
    golden = trained("cv 3 search_C g cmin 0.1 cmax 10 cdelta 0.01", data=curve())
    grid = trained("cv 3 search_C m cmin 0.1 cmax 10 cdelta 1.1", data=curve())
    assert len(golden.trials) < 20
    assert golden.chosen.figures["loss"] <= grid.chosen.figures["loss"] * 1.001


@pytest.mark.parametrize("search", ["m cdelta 2", "m cdelta 2 search_stop 9", "g cdelta 0.1"])
@pytest.mark.parametrize(("keys", "cells"), [("", 3 * 60 * 40 + 60 * 60), ("no_scale", 60 * 60)])
def test_a_search_computes_each_kernel_value_once(search, keys, cells):
    sizes = []

    def kernel(U, V, _parameters):
        sizes.append(len(U) * len(V))
        return anova(U, V)

    training = trained(f"pattern cv 3 {keys} cmax 64 search_C {search}", "@kernel\ntype user\n", user_kernel=kernel)
    assert len(training.trials) > 5
    assert sum(sizes) == cells


def test_folds_that_do_not_fit_together_give_the_same_figures(monkeypatch):
    keys = "pattern cv 4 search_C g cmax 9"
    expected = [trial.figures for trial in trained(keys, ANOVA).trials]
    monkeypatch.setattr(validation, "_MOST_CELLS", 60 * 60)
    assert [trial.figures for trial in trained(keys, ANOVA).trials] == expected


def test_without_folds_a_search_is_judged_on_the_training_rows():
    X, y = two_classes()
    with pytest.warns(ovoparse.FileWarning, match="search-unvalidated"):
        training = trained("pattern search_C m cmax 100 cdelta 10")
    assert training.chosen.figures["accuracy"] == np.mean(training.model.predict(X) == y)


def test_a_fold_with_one_class_predicts_it():
    X, y = two_classes()
    with pytest.warns(ovoparse.FileWarning, match="in 1 of the 3 folds"):
        training = trained("pattern cv 3 cv_inorder", data=(X, np.sort(y)))
    assert figures(training.chosen, "accuracy")[2] == 0


def test_progress_counts_the_fits():
    heard = []
    with listening(lambda *news: heard.append(news)):
        trained("pattern cv 3 search_C a cmax 2")
    assert {news[1:] for news in heard if news[0] == "searching for C"} == {(done, 6) for done in range(6)}
