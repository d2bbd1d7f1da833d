"""mySVM's example sets: their formats, delimiters and headers."""

from itertools import permutations

import numpy as np
import pytest
import scipy.sparse

import ovoparse
from tests.support import faults, only

pytestmark = pytest.mark.usefixtures("either_way")


def read(text, head="@examples\n"):
    """The rows and the targets of a text that has no fault."""
    assert faults(head + text) == []
    data = ovoparse.load_data((head + text).encode())
    return scipy.sparse.csr_matrix(data.X).toarray().tolist(), None if data.y is None else data.y.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "format sparse\n1:-1 2:0 3:1.2 y:2 a:0",
        "format sparse\n3:1.2 y:2 1:-1",
        "format sparse\n3:1.2 2 1:-1",
        "2 -1 0 1.2",
        "format xya\n-1 0 1.2 2 0",
        "format xy\ndelimiter ','\n-1,,1.2,2",
    ],
)
def test_the_six_spellings_give_the_same_example(text):
    assert read(text + "\n") == ([[-1, 0, 1.2]], [2])


ORDERS = ["".join(order) for letters in ("x", "xy", "xa", "xya") for order in permutations(letters)]


@pytest.mark.parametrize("delimiter", " ,;.|")
@pytest.mark.parametrize("order", [*ORDERS, "sparse"])
def test_any_order_with_any_delimiter(order, delimiter):
    rng = np.random.default_rng(0)
    table, lines = rng.normal(size=(12, 5)).round(3), []
    for *x, y, a in table.tolist():
        items = rng.permutation([*(f"{j + 1}:{value}" for j, value in enumerate(x)), f"y:{y}", f"a:{a}"])
        fields = items if order == "sparse" else [v for letter in order for v in {"x": x, "y": [y], "a": [a]}[letter]]
        mark = "." if delimiter == "," else "," if delimiter == "." else rng.choice([".", ","])
        lines.append(delimiter.join(str(field).replace(".", mark) for field in fields))
    text = f"format {order}\ndelimiter '{delimiter}'\n" + "\n".join(lines)
    has = "xya" if order == "sparse" else order
    assert read(text) == (table[:, :3].tolist(), table[:, 3].tolist() if "y" in has else None)
    alpha = ovoparse.load_data(text.encode()).alpha
    assert alpha.tolist() == table[:, 4].tolist() if "a" in has else alpha is None


@pytest.mark.parametrize(
    ("delimiter", "row", "values"),
    [
        ("' '", "1,5 -3,25e1 .5 5. +2", [1.5, -32.5, 0.5, 5, 2]),
        ("' '", ".5\t1 # remark", [0.5, 1]),
        ("','", "1,5", [1, 5]),
        ("','", "1, 2", [1, 2]),
        ("','", "1 ,2", [1, 0, 2]),
        ("','", "1 2,3", [1, 2, 3]),
        ("','", "1,,,2", [1, 0, 0, 2]),
        ("','", ",1", [0, 1]),
        ("','", "1,2,", [1, 2]),
        ("','", "1,2,,\r", [1, 2, 0]),
        ("'.'", "1.2,5", [1, 2.5]),
        ("'.'", "1..2", [1, 0, 2]),
        (";", "1;2,5;3.5", [1, 2.5, 3.5]),
        ('";"', "1;2", [1, 2]),
    ],
)
def test_fields(delimiter, row, values):
    assert read(f"format x\ndelimiter {delimiter}\n" + f"{row}\n" * 9) == ([values] * 9, None)


def test_the_format_and_the_delimiter_change_midway():
    text = "1 2 3\nformat sparse\n-1 2:7\nformat xy delimiter ,\n8,9,1\ndelimiter ' '\n8,5 9 -1\n"
    assert read(text) == ([[2, 3], [0, 7], [8, 9], [8.5, 9]], [1, -1, 1, -1])


def test_the_dimension_may_grow():
    assert read("dim 1\n1 2\ndimension 2\n1 3 4\n") == ([[2, 0], [3, 4]], [1, 1])


def test_empty_lines_and_comments_stand_anywhere():
    text = "# a\n\n@examples # b\n\n  # c\ndim 1 # d\n\n1 2\n\n# e\n\nformat xy\n\n3 4\n\n"
    assert read(text, head="") == ([[2], [3]], [1, 4])


def test_the_marker_is_optional_at_the_top():
    assert read("format xy\n1 2 3\n", head="") == ([[1, 2]], [3])
    assert ovoparse.load_data(b"1 2 3\n", format="mysvm").y.tolist() == [1]


def test_each_set_has_its_own_headers():
    text = "number 1 dim 2 b 1 format xy delimiter ;\n1;2;3\n@examples\nnumber 2 dim 2 b 2\n4 5 6\n7 8 9\n"
    assert read(text) == ([[1, 2], [5, 6], [8, 9]], [3, 4, 7])
    sets = ovoparse.parse(f"@examples\n{text}".encode()).data
    assert [(len(table), table.delimiter) for table in sets] == [(1, ";"), (2, " ")]


def test_defaults_from_the_parameters_hold_for_later_sets_only():
    text = "1 2 3\n@parameters\nformat xy\ndelimiter ';'\n@examples\n4;5;6\n@examples\nformat yx\n7;8;9\n"
    assert read(text) == ([[2, 3], [4, 5], [8, 9]], [1, 6, 7])


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("1 2 3\n1 2\n1 2 3", ("example-length", 3, 4)),
        ("1 2 3\n1 2 3 4\n1 2 3", ("example-length", 3, 7)),
        ("dim 3\n1 2 3 4\n1 2\n3 4", ("example-length", 4, 4)),
        ("dim 3\n1 2 3\n1 2 3", ("input-count", 2, 5)),
        ("dim 3\ndim 2", ("out-of-range", 3, 5)),
        ("number -1", ("out-of-range", 2, 8)),
        ("b nan\n1 2", ("not-finite", 2, 3)),
        ("1 nan", ("not-finite", 2, 3)),
        ("1 1e", ("unexpected-text", 2, 3)),
        ("1 -", ("unexpected-text", 2, 3)),
        ("1 1,234.56", ("run-together", 2, 3)),
        ("format ya\n1 2", ("out-of-range", 2, 8)),
        ("format xyx\n1 2", ("out-of-range", 2, 8)),
        ("delimiter e\n1 2", ("out-of-range", 2, 11)),
        ("1 1:2\n1 2:2", ("missing-key", 2, 1)),
        ("format sparse\n1 2:1 1:1 2:3", ("index-repeated", 3, 11)),
        ("format sparse\n1 0:1", ("index-zero", 3, 3)),
        ("format sparse\n1 1:1 y:2", ("repeated-field", 3, 9)),
        ("format sparse\n1 qid:3 1:2", ("unexpected-text", 3, 3)),
    ],
)
def test_one_slip_is_one_error(text, fault):
    found = only(f"@examples\n{text}\n")
    assert (found.code, found.line, found.column, found.severity) == (*fault, "error")


@pytest.mark.parametrize(
    ("text", "fault", "targets"),
    [
        ("number 3\n1 2", ("example-count", 2, 8), [1]),
        ("format sparse dim 2\n1 4:1", ("index-too-high", 3, 3), [1]),
        ("format sparse\n1 1:1\n2:1", ("missing-target", 4, 1), [1, 0]),
        ("Format xy\n1 2", ("keyword-case", 2, 1), [2]),
        ("format XY\n1 2", ("keyword-case", 2, 8), [2]),
    ],
)
def test_a_warning_leaves_the_set_readable(text, fault, targets):
    text = f"@examples\n{text}\n"
    assert faults(text) == [fault]
    with pytest.warns(ovoparse.FileWarning):
        assert ovoparse.load_data(text.encode()).y.tolist() == targets
