"""A sign that stands apart from its number."""

import pytest

import ovoparse

SHARED = """
%import ovoparse (NUMBER, BLANKS, _NL, value, minus, vocabulary_2)
%ignore BLANKS
start: vocabulary_2 _rows "b" ("+" | minus) intercept _NL
intercept: NUMBER
"""
ROWS = "_rows: support_vector+\n"
COEFFICIENT = "coefficient: NUMBER\n"


@pytest.fixture
def grammar_of(tmp_path):
    def write(rules, shared=SHARED):
        path = tmp_path / "signs.lark"
        path.write_text(shared + rules, "utf-8")
        return path

    return write


@pytest.mark.parametrize("nb_repeats", [1, 3000], ids=["small", "large"])
@pytest.mark.parametrize(
    ("rules", "row"),
    [
        (ROWS + COEFFICIENT + 'support_vector: ("+" | minus) coefficient "*" value+ _NL', "{} * 1 2\n"),
        (ROWS + COEFFICIENT + 'support_vector: ("+" | minus) coefficient value+ _NL', "{} 1 2\n"),
        (ROWS + COEFFICIENT + 'support_vector: "[" ("+" | minus) coefficient ";" value+ "]"', "[{}; 1 2] "),
        (ROWS + 'coefficient: ("+" | minus) NUMBER\nsupport_vector: coefficient "*" value+ _NL', "{} * 1 2\n"),
        (
            COEFFICIENT + '_rows: (("+" | minus) support_vector)+\nsupport_vector: coefficient "*" value+ _NL',
            "{} * 1 2\n",
        ),
    ],
    ids=["line", "side by side", "brackets", "in the value", "before the row"],
)
def test_it_negates_the_next_number_alone(grammar_of, rules, row, nb_repeats):
    text = "".join(map(row.format, ["- 2", "+ 3", "- -4"])) * nb_repeats + "b - 0.5\n"
    model = ovoparse.load_model(text, grammar=grammar_of(rules))
    assert model.coefficients.tolist() == [[-2, 3, 4] * nb_repeats]
    assert model.vectors.tolist() == [[1, 2]] * 3 * nb_repeats
    assert model.intercepts.tolist() == [-0.5]


@pytest.mark.parametrize(
    ("rules", "text"),
    [
        ('_rows: minus support_vector+\nsupport_vector: coefficient "*" value+ _NL', "- 2 * 1\nb + 1\n"),
        (ROWS + 'support_vector: minus minus coefficient "*" value+ _NL', "- - 2 * 1\nb + 1\n"),
    ],
)
def test_a_sign_is_never_dropped(grammar_of, rules, text):
    (found,) = ovoparse.check(text, grammar=grammar_of(COEFFICIENT + rules))
    assert found.message == "this sign has no number of its own after it"


@pytest.mark.parametrize("body", ['"+" | "-"', '"-"?', "/[-+]/"])
def test_a_rule_that_reads_more_than_a_minus_is_refused(grammar_of, body):
    rules = ROWS + COEFFICIENT + f'support_vector: minus coefficient "*" value+ _NL\nminus: {body}'
    shared = SHARED.replace(" minus,", "").replace('("+" | minus)', "minus")
    with pytest.raises(ValueError, match="whatever it reads"):
        ovoparse.load_model("- 2 * 1\nb - 1\n", grammar=grammar_of(rules, shared))


def test_a_sign_may_open_either_one_more_row_or_the_intercept(grammar_of):
    shared = SHARED.replace('_rows "b"', "support_vector+")
    rules = COEFFICIENT + 'support_vector: ("+" | minus)? coefficient "*" "<" value+ ">" _NL'
    model = ovoparse.load_model("2 * <1 2>\n- 3 * <4 5>\n- 0.5\n", grammar=grammar_of(rules, shared))
    assert (model.coefficients.tolist(), model.intercepts.tolist()) == ([[2, -3]], [-0.5])
