"""Which columns of a table are its features, and which is its label."""

from dataclasses import replace

import pytest

import ovoparse
from tests.support import only

ROWS = "1,2,3\n4,5,6\n"
SHEET = "name,a,b,target\nTom,1,2,3\nRex,4,5,6\n"


@pytest.mark.parametrize(
    ("text", "options", "X", "y"),
    [
        (ROWS, {"nb_ins": 3}, [[1, 2, 3], [4, 5, 6]], None),
        (ROWS, {"nb_ins": 2, "label_column": 1}, [[2, 3], [5, 6]], [1, 4]),
        (ROWS, {"label_column": -1}, [[1, 2], [4, 5]], [3, 6]),
        (ROWS, {"columns": [3, 1]}, [[3, 1], [6, 4]], None),
        (ROWS, {"columns": ["2-3"], "label_column": "1"}, [[2, 3], [5, 6]], [1, 4]),
        (ROWS, {"skip_columns": [1], "nb_ins": 2}, [[2, 3], [5, 6]], None),
        ("ID,a,y\n" + ROWS, {"nb_ins": 1}, [[2], [5]], [3, 6]),
        ("PassengerId,a,species\n" + ROWS, {}, [[2], [5]], [3, 6]),
        ("a,sample_id,Class Label\n" + ROWS, {}, [[1], [4]], [3, 6]),
        ("x,y,acid\n" + ROWS, {}, [[1, 2, 3], [4, 5, 6]], None),
        ("label,y,b\n" + ROWS, {}, [[2, 3], [5, 6]], [1, 4]),
        ("id,a,b\n" + ROWS, {"columns": ["id", "b"]}, [[1, 3], [4, 6]], None),
        ("a,label,b\n" + ROWS, {}, [[1, 3], [4, 6]], [2, 5]),
        ("a,label,b\n" + ROWS, {"label_column": "A", "skip_columns": ["label"]}, [[3], [6]], [1, 4]),
        ("a,label,b\n" + ROWS, {"label_column": "none"}, [[1, 2, 3], [4, 5, 6]], None),
        (",a,target\n" + ROWS, {"label_column": 2}, [[2], [5]], [3, 6]),
        (",a,target\n" + ROWS, {"label_column": 3}, [[2], [5]], [3, 6]),
        (",a,target\n" + ROWS, {"skip_columns": [1]}, [[2], [5]], [3, 6]),
        ("1,2,2020-01-31\n4,5,2020-02-01\n", {}, [[1, 2], [4, 5]], ["2020-01-31", "2020-02-01"]),
        (SHEET, {}, [[1, 2], [4, 5]], [3, 6]),
        (SHEET, {"columns": ["b"]}, [[2], [5]], [3, 6]),
        (SHEET.replace("name", "pet"), {"skip_columns": ["pet"]}, [[1, 2], [4, 5]], [3, 6]),
        (SHEET.replace("name", "pet"), {"nb_ins": 2}, [[1, 2], [4, 5]], [3, 6]),
        (SHEET.replace("target", "c"), {}, [[1, 2, 3], [4, 5, 6]], ["Tom", "Rex"]),
    ],
)
def test_columns(text, options, X, y):
    data = ovoparse.load_data(text, **options)
    assert (data.X.tolist(), None if data.y is None else data.y.tolist()) == (X, y)


@pytest.mark.parametrize(
    ("text", "options", "code", "option"),
    [
        (ROWS, {"nb_ins": 2}, "label-column", "--label-column"),
        ("a,1,b\nc,2,d\n", {}, "label-column", "--label-column"),
        ("label,a,target\n" + ROWS, {}, "label-column", "--label-column"),
        ("label,a,b\n" + ROWS, {"nb_ins": 3}, "label-column", "--label-column none"),
        ("id,a,b\n" + ROWS, {"nb_ins": 3}, "label-column", "--columns"),
        (",a,b\n" + ROWS, {"label_column": 2}, "label-column", "--label-column"),
        (ROWS, {"label_column": 4}, "label-column", "--label-column"),
        ("a,b,class\n1,True,1\n2,False,2\n", {}, "table-columns", "--skip-columns"),
        ("a,label,b\n" + ROWS, {"label_column": "a"}, "table-columns", "--skip-columns"),
        (SHEET, {"columns": ["targte"]}, "table-columns", 'did you mean "target"'),
        (SHEET, {"columns": ["a", 2]}, "table-columns", "--columns"),
        (SHEET, {"columns": ["a"], "skip_columns": ["a"]}, "table-columns", "--skip-columns"),
        (SHEET, {"skip_columns": ["2-3"]}, "table-columns", "--columns"),
        (SHEET, {"skip_columns": ["2-999999999"]}, "table-columns", "--skip-columns"),
        ("a,a,b\n" + ROWS, {"skip_columns": ["a"]}, "table-columns", "number"),
    ],
)
def test_a_refusal_names_the_option_that_helps(text, options, code, option):
    found = only(text, **options)
    assert (found.code, found.severity) == (code, "error")
    assert option in found.help


@pytest.fixture
def model():
    unnamed = ovoparse.load_model("ovo 2 2\nlinear\ncat 1\ndog 1\n1 -1\n1 0\n0 1\n0\n")
    return replace(unnamed, feature_names=("a", "b"))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("b,a\n2,1\n", {}),
        ("B,extra,A,note,label\n2,9,1,fine,cat\n", {}),
        ("1,2\n", {}),
        ("b,a\n2,1\n", {"columns": [1, 2]}),
        ("q,p\n2,1\n", {"columns": ["p", "q"]}),
    ],
)
def test_columns_go_by_the_models_names(model, text, options):
    assert ovoparse.load_data(text, model=model, **options).X.tolist() == [[1, 2]]


def test_a_name_that_the_header_lacks(model):
    found = only("a,c\n1,2\n", model=model)
    assert found.message == 'the header lacks 1 feature of the model: "b"'
    assert "--columns" in found.help


def test_the_models_names_show_a_header_of_numbers(model):
    numbered = replace(model, feature_names=("400", "410"))
    assert ovoparse.load_data("410,400\n2,1\n", model=numbered).X.tolist() == [[1, 2]]


@pytest.mark.parametrize(
    "options",
    [
        {"header": 0},
        {"columns": "a"},
        {"columns": []},
        {"skip_columns": [1.5]},
        {"label_column": True},
        {"decimal": ";"},
        {"model_base": 2},
        {"tool": "other"},
    ],
)
def test_options_are_validated(options):
    (name,) = options
    with pytest.raises((TypeError, ValueError), match=f"^{name} "):
        ovoparse.check(ROWS, **options)
