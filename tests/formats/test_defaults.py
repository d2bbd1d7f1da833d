"""`default{rule, "text"}`, and a one-class model's own labels."""

import pytest

import ovoparse

SHARED = """
%import ovoparse (NUMBER, INTEGER, WORD, BLANKS, _NL, value, default)
%ignore BLANKS
support_vector: coefficient ":" value+ _NL
coefficient: NUMBER
intercept: "b" NUMBER
coef0: "c" NUMBER
degree: "d" NUMBER
gamma: "g" NUMBER
class_name: WORD
nb_classes: "classes" INTEGER
"""
POLYNOMIAL = """
start: polynomial intercept? default{intercept, "10"} _NL support_vector+
polynomial: "poly" degree? coef0? default{degree, "2"} default{coef0, "1"}
"""
NOVELTY = """
%import ovoparse (vocabulary_2)
start: vocabulary_2 (one_class | regression) nb_classes? intercept _NL class_names? support_vector+
one_class: "novelty" default{class_name, "1"} default{class_name, "0"}
regression: "svr"
class_names: "labels" class_name+ _NL
"""


@pytest.fixture
def grammar_of(tmp_path):
    def write(rules, shared=SHARED):
        path = tmp_path / "defaults.lark"
        path.write_text(shared + rules, "utf-8")
        return path

    return write


@pytest.mark.parametrize(
    ("header", "expected"),
    [("poly", 7**2 + 10), ("poly d 3", 7**3 + 10), ("poly c 0", 6**2 + 10), ("poly d 1 c 2 b 0", 8)],
)
def test_a_default_holds_only_where_the_file_is_silent(grammar_of, header, expected):
    model = ovoparse.load_model(f"{header}\n1: 2\n", grammar=grammar_of(POLYNOMIAL))
    assert model.predict([[3]]).tolist() == [expected]


def test_a_default_may_be_all_that_a_format_has(grammar_of):
    rules = """
start: rbf default{intercept, "-0.5"} default{class_name, "yes"} default{class_name, "no"} support_vector+
rbf: default{gamma, "0.25"}
"""
    model = ovoparse.load_model("1: 2\n", grammar=grammar_of(rules))
    assert model.kernel.gamma == 0.25
    assert model.predict([[2], [9]]).tolist() == ["yes", "no"]


def test_a_default_that_the_parse_does_not_pass_does_not_hold(grammar_of):
    rules = 'start: ("old" default{coef0, "1"} | "new") sigmoid intercept _NL support_vector+\nsigmoid: "tanh" coef0?'
    grammar = grammar_of(rules)
    assert ovoparse.load_model("old tanh b 0\n1: 2\n", grammar=grammar).kernel.coef0 == 1
    assert [found.code for found in ovoparse.check("new tanh b 0\n1: 2\n", grammar=grammar)] == ["missing-key"]


def test_a_grammars_own_template_of_that_name_keeps_its_meaning(grammar_of):
    rules = 'start: default{intercept, ";"} _NL support_vector+\ndefault{item, end}: item end'
    model = ovoparse.load_model("b 4 ;\n1: 2\n", grammar=grammar_of(rules, SHARED.replace(", default", "")))
    assert model.predict([[3]]).tolist() == [10]


@pytest.mark.parametrize(
    ("use", "message"),
    [
        ('default{coef0, "one"}', "must be a number"),
        ('default{coef0, "nan"}', "must be a finite number"),
        ('default{degree, "2.5"}', "must be a whole number"),
        ('default{degree, "-1"}', "must be from 0"),
        ('default{nb_classes, "2"}', "nb_classes cannot have a default"),
        ("default{coef0, NUMBER}", "takes a rule and its text in quotes"),
        ('default{"coef0", "1"}', "takes a rule and its text in quotes"),
    ],
)
def test_a_faulty_default_is_refused(grammar_of, use, message):
    grammar = grammar_of(POLYNOMIAL.replace('default{coef0, "1"}', use))
    with pytest.raises(ValueError, match=message):
        ovoparse.load_model("poly\n1: 2\n", grammar=grammar)


@pytest.mark.parametrize(
    ("header", "expected"),
    [("novelty b -1", [1, 0]), ("novelty classes 1 b -1", [1, 0]), ("novelty b -1\nlabels in out", ["in", "out"])],
)
def test_a_one_class_model_has_its_own_labels(grammar_of, header, expected):
    model = ovoparse.load_model(f"{header}\n1: 2\n", grammar=grammar_of(NOVELTY))
    assert model.predict([[3], [0]]).tolist() == expected


@pytest.mark.parametrize(
    ("header", "code"),
    [
        ("novelty classes 3 b -1", "class-count"),
        ("novelty b -1\nlabels in", "class-count"),
        ("novelty b -1\nlabels in in", "class-repeated"),
        ("svr b -1\nlabels in out", "key-mismatch"),
    ],
)
def test_a_one_class_models_labels_are_checked(grammar_of, header, code):
    assert [found.code for found in ovoparse.check(f"{header}\n1: 2\n", grammar=grammar_of(NOVELTY))] == [code]


def test_other_tools_have_their_own_labels_for_one_class(grammar_of, tmp_path):
    model = ovoparse.load_model("novelty b -1\n1: 2\n", grammar=grammar_of(NOVELTY))
    with pytest.warns(UserWarning, match="libsvm calls an inlier 1 and an outlier -1, not 1 and 0"):
        ovoparse.dump(model, tmp_path / "novelty.model", "libsvm")
    assert ovoparse.load_model(tmp_path / "novelty.model").predict([[3], [0]]).tolist() == [1, -1]
    with pytest.warns(UserWarning, match="an outlier -1"):
        assert ovoparse.to_sklearn(model).predict([[3], [0]]).tolist() == [1, -1]
