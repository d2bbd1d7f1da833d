"""Columns go by name where the model and the data both have names."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.sparse import csr_matrix
from sklearn.svm import SVC, SVR, LinearSVC

import ovoparse
from ovoparse import Dataset, Model
from ovoparse.model.kernels import Linear
from tests.support import blobs

X, Y = blobs(0, 2)
FRAME = pd.DataFrame(X, columns=["a", "b", "c", "d"])
SHUFFLED = FRAME[["c", "a", "d", "b"]]


@pytest.mark.parametrize("kind", [SVC, SVR, LinearSVC])
def test_there_and_back(kind):
    estimator = kind().fit(FRAME, Y)
    model, expected = ovoparse.from_sklearn(estimator), estimator.predict(FRAME)
    sparse = Dataset(csr_matrix(SHUFFLED), feature_names=SHUFFLED.columns)
    for given in (FRAME, X, pd.DataFrame(X), SHUFFLED, Dataset(SHUFFLED), sparse, pa.table(SHUFFLED.to_dict("list"))):
        np.testing.assert_allclose(model.predict(given), expected)
    back = ovoparse.to_sklearn(model)
    np.testing.assert_allclose(back.predict(FRAME), expected)
    with pytest.raises(ValueError, match="same order"):
        back.predict(SHUFFLED)


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (FRAME.drop(columns="b"), 'X lacks "b"'),
        (FRAME.assign(y=Y), 'the model has no "y"'),
        (FRAME.rename(columns={"a": "A"}), 'X lacks "a"; the model has no "A"'),
        (FRAME[["a", "b", "c", "d", "a"]], 'more than one column is called "a"'),
    ],
)
def test_other_names_are_refused(frame, words):
    model = ovoparse.from_sklearn(SVC().fit(FRAME, Y))
    for given in (frame, Dataset(frame)):
        with pytest.raises(ValueError, match=words):
            model.predict(given)


def test_a_name_that_repeats_is_taken_only_in_the_same_order():
    model = Model("score", Linear(), [[1, 10, 100]], None, 0, feature_names=["a", "a", "b"])
    assert model.predict(pd.DataFrame([[1, 2, 3]], columns=["a", "a", "b"])) == 321
    with pytest.raises(ValueError, match="more than one column"):
        model.predict(pd.DataFrame([[1, 2, 3]], columns=["a", "b", "a"]))


def test_training_on_a_table_keeps_its_names():
    def table(frame):
        return frame.assign(label=np.take(["no", "yes"], Y)).to_csv(index=False)

    training = ovoparse.train(table(FRAME), table(SHUFFLED))
    assert training.model.feature_names == ("a", "b", "c", "d")
    expected = training.model.predict(X).tolist()
    assert training.predictions[0].predicted.tolist() == expected
    assert ovoparse.to_sklearn(training.model).predict(FRAME).tolist() == expected


def test_single_rows_of_a_frame_go_by_name():
    estimator = SVC().fit(FRAME, Y)
    model = ovoparse.from_sklearn(estimator)
    rows = [SHUFFLED.iloc[0], SHUFFLED.iloc[1]]
    for given in (rows, Dataset(rows)):
        np.testing.assert_allclose(model.decision_function(given), estimator.decision_function(FRAME[:2]))
    with pytest.raises(ValueError, match="another order"):
        model.predict([SHUFFLED.iloc[0], FRAME.iloc[1]])
