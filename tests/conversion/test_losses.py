"""What a conversion leaves out is said."""

import io

import pytest

import ovoparse
from ovoparse.conversion import ConversionWarning
from ovoparse.model.kernels import Linear

pytestmark = pytest.mark.filterwarnings("error::ovoparse.conversion.ConversionWarning")

SHARED = "%import ovoparse (NUMBER, INTEGER, BLANKS, _NL, value)\n%ignore BLANKS\n%ignore /;[^\\n]*/\n"
MODEL_GRAMMAR = """start: _TITLE _NL regression kernel intercept _NL support_vector+
_TITLE.2: ";; model"
regression: "fit"
kernel: linear
linear: "dot"
intercept: NUMBER
support_vector: coefficient "|" value+ _NL
coefficient: NUMBER
"""
DATA_GRAMMAR = 'start: example+\nexample: target "|" value+ comment? _NL\ntarget: NUMBER\ncomment: /;[^\\n]*/\n'
RANGE_GRAMMAR = """start: "to" bound bound _NL feature_range+
bound: NUMBER
feature_range: index low high _NL
index: INTEGER
low: NUMBER
high: NUMBER
"""


@pytest.mark.parametrize(
    ("rules", "text", "to"),
    [
        (MODEL_GRAMMAR, ";; model\nfit dot 0.5\n1 | 2 3\n", "libsvm"),
        (DATA_GRAMMAR, "1 | 2 3\n", "csv"),
        (DATA_GRAMMAR, "1 | 2 3 ; kept with its row\n", "svmlight"),
        (RANGE_GRAMMAR, "to 0 1\n1 2 3\n", "svm-scale"),
    ],
    ids=["model", "data", "row comments", "ranges"],
)
def test_comments_that_a_users_grammar_ignores(tmp_path, rules, text, to):
    grammar = tmp_path / "own.lark"
    grammar.write_text(rules + SHARED)
    ovoparse.convert(text, io.StringIO(), to, grammar=grammar)
    with pytest.warns(ConversionWarning, match="the comments are dropped"):
        ovoparse.convert(text + "; checked by hand\n", io.StringIO(), to, grammar=grammar)


@pytest.mark.parametrize("names", [("width", "height"), ("x1", "x2")])
@pytest.mark.parametrize("to", ["libsvm", "ovo", "liblinear", "svmlight-model", "mysvm"])
def test_a_saved_model_is_said_to_take_columns_by_position(names, to):
    model = ovoparse.Model(
        "classification", Linear(), [[1, 2], [3, 1]], [[1, -1]], [0], classes=("1", "-1"), feature_names=names
    )
    with pytest.warns(ConversionWarning) as notes:
        ovoparse.dumps(model, to)
    assert sum("feature names are dropped" in str(note.message) for note in notes) == 1
    assert any("takes columns by position" in str(note.message) for note in notes)


def test_a_grammar_that_is_named_like_a_format_is_not_that_format(tmp_path):
    grammar = tmp_path / "svmlight.lark"
    grammar.write_text(DATA_GRAMMAR + SHARED)
    out = io.StringIO()
    ovoparse.convert("1 | 2 3\n", out, "svmlight", grammar=grammar)
    assert out.getvalue() == "1 1:2 2:3\n"
    with pytest.warns(ConversionWarning, match="the comments are dropped"):
        ovoparse.convert("; by hand\n1 | 2 3\n", io.StringIO(), "svmlight", grammar=grammar)
