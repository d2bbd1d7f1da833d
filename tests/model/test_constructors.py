"""What Model(...) and Dataset(...) take, and what they refuse."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_array, csc_matrix, csr_matrix

import ovoparse
from ovoparse import Dataset, Model
from ovoparse.model.decision import Logistic, Platt
from ovoparse.model.kernels import Affine, Linear, Polynomial, Precomputed, Rbf, RegularizedFourier, Sum
from ovoparse.model.matrix import Sparse, to_dense
from ovoparse.model.scaling import Output, Standardizing

ROWS = [[1.0, 0.0], [0.5, 2.0]]
LAYOUTS = [list, np.array, np.asfortranarray, np.ma.array, csr_matrix, csc_matrix, coo_array, pd.DataFrame]
PARTS = {
    "task": "classification",
    "kernel": Linear(),
    "vectors": ROWS,
    "coefficients": [1, -1],
    "intercepts": 0.25,
    "classes": ["1", "-1"],
}
THREE = {"classes": ["a", "b", "c"], "class_sizes": [1, 1, 0], "coefficients": np.eye(2), "intercepts": [0, 0, 0]}
MASKED = np.ma.array(ROWS, mask=[[0, 1], [0, 0]])
NOT_NUMBERS = [
    (MASKED, "masked"),
    (list(MASKED), "masked"),
    (pd.DataFrame([[1, None], [2, 3]], dtype="Int64"), "missing values|NaN"),
    ([[1, None], [2, 3]], "missing values"),
    (np.array([[1, "2"], [3, 4]], object), "text"),
    ([["1", "2"], ["3", "4"]], "text"),
    (np.array([[1, np.complex64(2j)], [3, 4]], object), "complex"),
    (csr_matrix(np.eye(2) * 1j), "complex"),
    (np.eye(2).astype("timedelta64[s]"), "timedelta"),
    ([[1, np.inf], [2, 3]], "infinity in row 0, column 1"),
    ([[1, 2], [3]], "one length"),
    ([1, 2], "two dimensions"),
]


def model(**changes):
    return Model(**PARTS | changes)


def sparse(indices, indptr=(0, 2, 3)):
    return Sparse(np.ones(3), np.array(indices), np.array(indptr), 2)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_is_evaluated_and_written(layout):
    made, data = model(vectors=layout(ROWS)), Dataset(layout(ROWS), pd.Series([1, -1]))
    assert made.decision_function(data).tolist() == [0.75, -3.5]
    assert ovoparse.load_model(ovoparse.dumps(made, "libsvm")).decision_function(ROWS).tolist() == [0.75, -3.5]
    assert ovoparse.dumps(data, "svmlight") == "1 1:1\n-1 1:0.5 2:2\n"
    assert to_dense(data[1:].features).tolist() == ROWS[1:]


@pytest.mark.parametrize("layout", [np.array, csr_matrix])
def test_the_callers_arrays_stay_the_callers(layout):
    rows, numbers = layout(ROWS), np.array([1.0, -1.0])
    made, data = model(vectors=rows, coefficients=numbers), Dataset(rows, numbers)
    replace(made, intercepts=numbers[:1], targets=numbers)
    rows *= 3
    numbers *= 5
    assert made.decision_function(data).tolist() == [0.75, -3.5]
    assert data.y.tolist() == [1, -1]


def test_scipys_repeated_and_unsorted_entries_mean_what_they_do_there():
    matrix = csr_matrix(([1.0, 2.0, 4.0], [1, 0, 1], [0, 3]), shape=(1, 2))
    assert ovoparse.dumps(Dataset(matrix, [1]), "svmlight") == "1 1:2 2:5\n"
    assert matrix.indices.tolist() == [1, 0, 1]


@pytest.mark.parametrize(("rows", "words"), NOT_NUMBERS)
def test_only_real_numbers_are_rows(rows, words):
    for take in (Dataset, model().predict, lambda rows: model(vectors=rows)):
        with pytest.raises(ValueError, match=words):
            take(rows)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"task": "ranking"}, "task must be"),
        ({"task": "regression"}, "has no classes"),
        ({"classes": []}, "needs classes"),
        ({"classes": "ab"}, "must be a list"),
        ({"classes": [1, 1.0]}, "more than once"),
        ({"classes": [1, None]}, "a text or a finite number"),
        ({"coefficients": [1, -1, 0]}, r"coefficients must have the shape \(1, 2\)"),
        ({"coefficients": [1, np.nan]}, "NaN or infinity in coefficients"),
        ({"coefficients": None}, "must be 1 row, not 2"),
        ({"coefficients": None, "kernel": Rbf(1)}, "linear kernel"),
        ({"intercepts": [0, 0]}, "intercepts must have the shape"),
        ({"class_sizes": [2, 1]}, "add up to the 2 vectors"),
        ({"class_sizes": [3, -1]}, "add up"),
        ({"class_sizes": [1.5, 0.5]}, "whole numbers"),
        (THREE | {"class_sizes": []}, "each of the 3 classes"),
        (THREE | {"positive": 1}, "one of two classes"),
        (THREE | {"probability": Logistic()}, "probability must be"),
        (THREE | {"probability": Platt(np.ones(1), np.ones(1))}, "each pair"),
        ({"positive": 2}, "0 or 1"),
        ({"index_base": -1}, "0 or 1"),
        ({"targets": [1]}, "one for each vector"),
        ({"feature_names": ["a"]}, "1 name for 2 features"),
        ({"kernel": "rbf"}, "ovoparse.model.kernels"),
        ({"kernel": Rbf(0)}, "above 0"),
        ({"kernel": Affine(Rbf(np.nan))}, "NaN"),
        ({"kernel": Polynomial(2.5)}, "whole number"),
        ({"kernel": Polynomial(-1)}, "from 0"),
        ({"kernel": RegularizedFourier(1)}, "between 0 and 1"),
        ({"kernel": Sum(((2, 1, Linear()),))}, "2..1"),
        ({"kernel": Precomputed()}, "a single 1"),
        ({"scaling": Standardizing([0], [0], [0])}, "not be 0"),
        ({"scaling": Standardizing([2], [0], [1])}, "among the 2 inputs"),
        ({"output": Output(np.inf)}, "infinity"),
        ({"vectors": sparse([1, 0, 0])}, "in row 0"),
        ({"vectors": sparse([0, 1, 1], (0, 1, 3))}, "in row 1"),
        ({"vectors": sparse([0, 2, 0])}, "outside"),
        ({"vectors": sparse([0, 1, 0], (0, 2, 4))}, "do not make a sparse matrix"),
    ],
)
def test_unsound_models(changes, words):
    with pytest.raises(ValueError, match=words):
        model(**changes)
    with pytest.raises(ValueError, match=words):
        replace(model(), **changes).rechecked()


@pytest.mark.parametrize("classes", [[True, False], [2.0, 0.5], [2**63 - 1, 2**63 - 2], np.array([3, 4]), ["a", "b"]])
def test_classes_come_back_as_they_were_given(classes):
    found, given = model(classes=classes).predict(ROWS), np.asarray(classes)
    assert (found.dtype, found.tolist()) == (given.dtype, given.tolist())


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"y": [1]}, "one entry for each of the 2"),
        ({"y": np.eye(2)}, "one entry"),
        ({"y": 1}, "one entry"),
        ({"y": [1, np.nan]}, "NaN"),
        ({"y": [1, 2j]}, "complex"),
        ({"y": ["a", None]}, "None in row 1"),
        ({"y": pd.Series(["a", None])}, "in row 1"),
        ({"y": np.ma.array([1, 2], mask=[0, 1])}, "masked"),
        ({"y": [(1,), (-1,)]}, "from 0 up"),
        ({"qid": [1, 1.5]}, "whole numbers"),
        ({"qid": [1, 2**63]}, "64 bits"),
        ({"sid": [1, -1]}, "at least 1"),
        ({"cost": [1, np.inf]}, "infinity"),
        ({"alpha": [1, 2, 3]}, "one entry"),
        ({"remarks": [1, 2]}, "texts, bytes or None"),
        ({"index_base": 2}, "0 or 1"),
        ({"feature_names": ["a", "b", "c"]}, "3 names"),
    ],
)
def test_unsound_data(parts, words):
    with pytest.raises(ValueError, match=words):
        Dataset(ROWS, **parts)


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        ([True, False], [1.0, 0.0]),
        (np.array([[1], [2]]), [1.0, 2.0]),
        (pd.Series(["a", "b"], dtype="category"), ["a", "b"]),
        (np.array([10**18, 10**18 + 1]), ["1000000000000000000", "1000000000000000001"]),
        ([[1, 2], []], [(1, 2), ()]),
    ],
)
def test_targets_get_the_types_of_a_files(y, expected):
    assert Dataset(ROWS, y).y.tolist() == expected


def test_the_spelling_of_labels_goes_with_its_rows_and_its_targets():
    data = Dataset(ROWS, [1, 2], label_texts=["1.0", "+2"], passed_over=("the title",))
    assert (data[1:].label_texts.tolist(), data[1:].passed_over) == (["+2"], ("the title",))
    assert replace(data, y=np.array([3.0, 4.0])).rechecked().label_texts is None
