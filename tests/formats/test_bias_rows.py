"""`bias` in a model whose weights are rows."""

import pytest

import ovoparse

GRAMMAR = """
%import ovoparse (NUMBER, INTEGER, NAME, BLANKS, _NL, value, pair, bias_is_an_input)
%ignore BLANKS
start: bias_is_an_input nb_ins? bias _NL weight_vector+
nb_ins: "dim" INTEGER
bias: "bias" NUMBER
weight_vector: class_name "=" {}+ _NL
class_name: NAME
"""


@pytest.fixture
def grammar_of(tmp_path):
    def write(item):
        path = tmp_path / "rows.lark"
        path.write_text(GRAMMAR.format(item), "utf-8")
        return path

    return write


@pytest.mark.parametrize(
    ("item", "text", "expected"),
    [
        ("value", "dim 2 bias 10\na = 1 2 3\nb = 0 1 0\nc = 2 0 -1\n", [33, 1, -8]),
        ("pair", "dim 2 bias 10\na = 1:1 2:2 3:3\nb = 2:1\nc = 1:2 3:-1\n", [33, 1, -8]),
        ("pair", "dim 2 bias 10\na = 1:1 2:2\nb = 2:1\nc = 1:2\n", [3, 1, 2]),
        ("value", "dim 2 bias -1\na = 1 2\nb = 0 1\nc = 2 0\n", [3, 1, 2]),
    ],
)
def test_the_last_weight_of_each_row_is_the_biases(grammar_of, item, text, expected):
    model = ovoparse.load_model(text, grammar=grammar_of(item))
    assert model.nb_ins == 2
    assert model.decision_function([[1, 1]]).tolist() == [expected]


@pytest.mark.parametrize(
    ("item", "text"),
    [
        ("value", "dim 2 bias 1\na = 1 2 3\nb = 0 1\nc = 2 0 -1\n"),
        ("value", "dim 2 bias 1\na = 1 2\nb = 0 1\nc = 2 0\n"),
        ("value", "dim 2 bias -1\na = 1 2 3\nb = 0 1 0\nc = 2 0 -1\n"),
        ("pair", "dim 2 bias 1\na = 1:1 4:3\nb = 2:1\nc = 1:2\n"),
        ("pair", "bias 1\na = 1:1 2:3\nb = 2:1\nc = 1:2\n"),
    ],
)
def test_a_wrong_width_is_one_error(grammar_of, item, text):
    found = ovoparse.check(text, grammar=grammar_of(item))
    assert [fault.severity for fault in found] == ["error"]


def test_no_fix_writes_the_width_of_the_rows_as_the_number_of_inputs(grammar_of):
    (found,) = ovoparse.check("dim 2 bias 1\na = 1 2\nb = 0 1\nc = 2 0\n", grammar=grammar_of("value"))
    assert (found.message, found.fix) == ("dim+1 is 3, but every weight vector has 2 values", None)
