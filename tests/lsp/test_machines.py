import numpy as np
import pytest

from ovoparse.lsp.outline import outline
from tests.formats.test_machines import BY_ID, BY_NUMBER, HEAD, OWN_ROWS, SMALL, WRITERS
from tests.lsp.looking import analysed, said

POOL = np.eye(3, dtype=int)


@pytest.fixture
def written(tmp_path):
    def written(rules, old="", new=""):
        (tmp_path / "format.lark").write_text(HEAD + rules)
        return "\n".join(WRITERS[rules](POOL, SMALL)).replace(old, new), tmp_path / "format.lark"

    return written


@pytest.mark.parametrize(
    ("rules", "line", "meaning"),
    [
        (BY_NUMBER, "v 0 0 1", "feature 3 of support vector 3"),
        (BY_NUMBER, "terms 2", "the number of terms of a against b (terms)"),
        (BY_NUMBER, "rho -1.5", "intercept of a against c, subtracted"),
        (BY_NUMBER, "alpha 3 -3", "dual coefficient of support vector 3 (class c) in b against c"),
        (BY_NUMBER, "index 0 2", "support vector 3 (class c), which is term 2 of a against c"),
        (BY_ID, "term sv1 -3", "dual coefficient of support vector 2 (class b) in c against b"),
        (BY_ID, "pair c a", "a class of a against c"),
        (OWN_ROWS, "b -2.5", "intercept of c against b, added"),
    ],
    ids=lambda given: given[:12].strip(),
)
def test_hover_on_the_last_word_of_a_line(written, rules, line, meaning):
    text, grammar = written(rules)
    assert said(text, grammar=grammar)[text.splitlines().index(line)][-1] == meaning


def test_hover_in_a_faulty_file_goes_by_position(written):
    text, grammar = written(BY_NUMBER, "index 0 2", "index 0 9")
    assert said(text, grammar=grammar)[-2][-1] == "dual coefficient 2 of decision function 3"


def test_the_outline_lists_the_machines(written):
    text, grammar = written(BY_NUMBER)
    *_, vectors, machines = outline(analysed(text, grammar=grammar).survey)
    assert (vectors.detail, vectors.children) == ("3 rows", ())
    assert [(part.name, part.detail) for part in machines.children] == [
        ("a against b", "2 terms"),
        ("a against c", "2 terms"),
        ("b against c", "2 terms"),
    ]
    assert machines.children[1].span.text.split()[:4] == ["terms", "2", "rho", "-1.5"]
