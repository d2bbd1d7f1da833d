"""A label keeps its text."""

import pytest

import ovoparse
from tests.support import run

pytestmark = pytest.mark.filterwarnings("ignore:.*one-input")

TWINS = "ovo 1 3\nlinear\n{} 1\n{} 1\n{} 1\n0.5 -0.5 -0.25 0.25 0.5 -0.5\n2\n0\n-2\n-1 0 1\n"
"""It gives its first class to 5, its second to 0.1, and its third to -5."""


def table(labels):
    return "label,a\n" + "".join(f"{label},{value}\n" for label, value in zip(labels, (5, 0.1, -5), strict=True))


@pytest.mark.parametrize(
    ("labels", "y"),
    [
        (["1", "+2", "1e3"], [1, 2, 1000]),
        (["01", "1", "1.0"], ["01", "1", "1.0"]),
        (["1234567890123456789", "1234567890123456788", "1"], ["1234567890123456789", "1234567890123456788", "1"]),
    ],
)
def test_labels_are_numbers_unless_that_loses_a_code(labels, y):
    data = ovoparse.load_data(table(labels))
    assert (data.y.tolist(), data.label_texts.tolist()) == (y, labels)


@pytest.mark.parametrize(
    ("classes", "labels"),
    [
        (["1", "1.0", "1e0"], ["1", "1.0", "1e0"]),
        (["1", "2", "3"], ["01", "2.0", "3e0"]),
        (["100000000000000001", "100000000000000002", "3"], ["100000000000000001", "100000000000000002", "3"]),
        (["1234567890123456789", "1234567890123456788", "3"], ["1234567890123456789", "1234567890123456788", "3"]),
    ],
)
def test_labels_are_compared_as_the_model_tells_its_classes_apart(classes, labels, tmp_path):
    (path := tmp_path / "model").write_text(TWINS.format(*classes))
    model = ovoparse.load_model(path)
    data = ovoparse.load_data(table(labels), model=model)
    assert (model.predict(data) == data.y).all()
    assert "(3 of 3)" in run("predict", path, "-", stdin=table(labels)).stderr
    assert "(1 of 3)" in run("predict", path, "-", stdin=table([labels[1], labels[0], labels[2]])).stderr


def test_a_long_id_is_not_taken_for_its_neighbour(tmp_path):
    (path := tmp_path / "model").write_text(TWINS.format("1234567890123456789", "2", "3"))
    assert "(2 of 3)" in run("predict", path, "-", stdin=table(["1234567890123456788", "2", "3"])).stderr


def test_one_long_label_does_not_pad_the_others():
    data = ovoparse.load_data(f"label,a\n{'x' * 1000},1\n" + "cat,2\n" * 500)
    assert (data.y[0], data.y[-1]) == ("x" * 1000, "cat")
    assert data.y.nbytes + data.label_texts.nbytes < 32 * len(data)
