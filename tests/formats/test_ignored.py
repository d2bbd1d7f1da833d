"""`ignored` skips numbers, free or in a row."""

import pytest

import ovoparse
from tests.formats.invented import saved

IMPORTS = """
intercept: NUMBER
weight: NUMBER
target: NUMBER
%import ovoparse (NUMBER, BLANKS, _NL, value, ignored, vocabulary_2)
%ignore BLANKS
"""


def grammar(folder, rules):
    return saved(folder, f"start: vocabulary_2 {rules}{IMPORTS}", "skipping.lark")


@pytest.mark.usefixtures("either_way")
def test_free_numbers(tmp_path):
    path = grammar(tmp_path, '"cache" ignored* _NL "w" weight+ _NL "b" ignored intercept _NL')
    model = ovoparse.load_model(b"cache 9 nan 9\nw 1 2\nb 9 0.5\n", grammar=path)
    assert model.decision_function([[1, 1]]).tolist() == [3.5]


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("end", ["_NL", '";" _NL?'])
def test_in_a_row(tmp_path, end):
    path = grammar(tmp_path, f'example+\nexample: ignored target value+ "|" ignored* {end}')
    text = "7 1 2 3 | nan 9;\n8 -1 4 5 |;\n"
    data = ovoparse.load_data(text.replace(";", "" if end == "_NL" else ";").encode(), grammar=path)
    assert (data.features.tolist(), data.y.tolist()) == ([[2, 3], [4, 5]], [1, -1])


@pytest.mark.parametrize("rules", ["example+\nexample: target value+ ignored+ _NL", "ignored+ weight+ _NL"])
def test_a_mark_must_part_them_from_other_numbers(tmp_path, rules):
    with pytest.raises(ovoparse.InvalidFile, match="nothing tells"):
        ovoparse.load_model(b"1 2 3\n", grammar=grammar(tmp_path, rules))
