"""Each convention does what docs/vocabulary.md says, and the page has every name."""

import math
import re
from pathlib import Path

import pytest

import ovoparse
from ovoparse.ast import vocabulary
from ovoparse.formats import rules
from ovoparse.syntax.grammar.loading import builtin_folder
from tests.formats.invented import LINES, saved
from tests.support import faults, fitted, numbers

PAGE = (Path(__file__).parents[2] / "docs" / "vocabulary.md").read_text()
SHARED = (builtin_folder() / "ovoparse.lark").read_text()
RULES = """
intercept: NUMBER
coefficient: NUMBER
weight: NUMBER
bias: NUMBER
gamma: NUMBER
class_name: WORD
class_size: INTEGER
nb_ins: INTEGER
nb_svs: INTEGER
nb_examples: INTEGER
"""
SPARSE = "intercept _NL support_vector+\nsupport_vector: coefficient pair+ _NL"
WEIGHTS = "class_name+ _NL weight+ _NL"
BLOCKS = "(class_name class_size)+ _NL coefficient+ _NL value+ _NL intercept+ _NL"


def grammar(folder, start, convention=""):
    imported = f"%import ovoparse.{convention}\n" * bool(convention)
    return saved(folder, f"start: {convention} {start}{RULES}{LINES}{imported}", f"{convention or 'plain'}.lark")


def test_the_page_has_every_name():
    shared = re.findall(r"^(\w+)", SHARED, re.MULTILINE)
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", PAGE))))
    assert {*rules.NAMES, *shared} - documented == set()
    assert f"`{vocabulary.UNSUPPORTED}" in PAGE


def test_the_shared_grammar_has_every_convention():
    assert set(re.findall(r"^(\w+):$", SHARED, re.MULTILINE)) == {*tuple(vocabulary.Convention), *vocabulary.TASKS}


@pytest.mark.parametrize(
    ("convention", "start", "text", "without", "expected"),
    [
        ("intercept_subtracted", SPARSE, "5\n1 1:1 2:2\n", [26], [16]),
        ("weights_by_class", WEIGHTS, "a b c\n1 2 3 4 5 6\n", [[41, 52, 63]], [[21, 43, 65]]),
        ("highest_score_wins", "class_name+ _NL nb_ins _NL weight+ _NL", "a b\n2\n1 2 3 5\n", None, [-21]),
        ("weights_for_both_classes", "class_name+ _NL nb_ins _NL weight+ _NL", "a b\n2\n1 2 3 5\n", None, [31]),
        ("zero_based", SPARSE, "0\n1 0:1 1:2\n", None, [21]),
        ("indices_in_any_order", SPARSE, "0\n1 2:2 1:1\n", None, [21]),
        (
            "coefficients_by_vector",
            BLOCKS,
            "a 1 b 1 c 1\n1 2 3 4 5 6\n1 0 0 1 1 1\n0 0 0\n",
            [[21, 37, 116]],
            [[31, 57, 106]],
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::ovoparse.FileWarning")
def test_a_convention_changes_the_decision_value(convention, start, text, without, expected, tmp_path):
    def values(path):
        return ovoparse.load_model(text.encode(), grammar=path).decision_function([[1, 10]]).tolist()

    assert values(grammar(tmp_path, start, convention)) == expected
    if without is None:
        assert faults(text, grammar=grammar(tmp_path, start))
    else:
        assert values(grammar(tmp_path, start)) == without


@pytest.mark.parametrize(
    ("convention", "start", "text", "without", "expected"),
    [
        ("index_zero_allowed", SPARSE, "0\n1 0:1\n", ["error index-zero"], ["warning index-zero"]),
        ("no_empty_lines", SPARSE, "0\n1 1:1\n\n-1 1:2\n", [], ["warning empty-line"]),
        ("no_comments", SPARSE + "\n%ignore /#[^\\n]*/", "0 # b\n1 1:1\n", [], ["warning comment"]),
        ("numeric_class_names", WEIGHTS, "1 1.0\n1 2\n", [], ["error class-repeated"]),
        ("at_least_two_inputs", "nb_ins _NL weight+ _NL", "1\n5\n", [], ["warning one-input"]),
        ("counts_required", '("n" nb_svs)? ' + SPARSE, "0\n1 1:1\n", [], ["error missing-key"]),
        ("empty_classes_allowed", BLOCKS, "a 1 b 0\n1\n1\n0\n", ["error out-of-range"], []),
        (
            "negative_gamma_allowed",
            "sigmoid " + SPARSE + '\nsigmoid: "tanh" gamma',
            "tanh -1 0\n1 1:1\n",
            ["error out-of-range"],
            [],
        ),
        (
            "counts_are_advisory",
            "nb_examples _NL example+\nexample: value+ _NL",
            "2\n1 2\n",
            ["error example-count"],
            ["warning example-count"],
        ),
    ],
)
def test_a_convention_changes_what_is_reported(convention, start, text, without, expected, tmp_path):
    for path, due in ((grammar(tmp_path, start), without), (grammar(tmp_path, start, convention), expected)):
        assert [f"{found.severity} {found.code}" for found in ovoparse.check(text.encode(), grammar=path)] == due


def test_a_convention_holds_only_where_the_parse_passes_it(tmp_path):
    path = grammar(tmp_path, f'("b" | "rho" intercept_subtracted) {SPARSE}\n%import ovoparse.intercept_subtracted')
    for word, expected in (("b", 6), ("rho", -4)):
        assert ovoparse.load_model(f"{word} 5\n1 1:1\n".encode(), grammar=path).decision_function([[1]]) == [expected]


def test_the_bias_is_one_more_input(tmp_path):
    path = grammar(tmp_path, "nb_ins bias _NL weight+ _NL", "bias_is_an_input")
    assert ovoparse.load_model(b"1 10\n2 3\n", grammar=path).decision_function([[1]]) == [32]


def test_logistic_gives_probabilities(tmp_path):
    model = ovoparse.load_model(b"a b\n2\n", grammar=grammar(tmp_path, WEIGHTS, "logistic"))
    assert model.predict_proba([[1]])[0, 0] == pytest.approx(1 / (1 + math.exp(-2)))


def test_two_classes_reversed_lists_the_second_class_first(tmp_path):
    path = grammar(tmp_path, BLOCKS, "two_classes_reversed")
    model = ovoparse.load_model(b"up 1 down 2\n-0.25 -0.25 0.5\n-1 -1 1\n0\n", grammar=path)
    assert (model.predict([[3]]).tolist(), model.class_sizes) == (["up"], (2, 1))


def test_scikit_learns_two_class_arrays_favour_the_second(tmp_path):
    svc, X, _ = fitted(classes=2, kernel="linear")
    lines = [
        f"0 {svc.n_support_[0]} 1 {svc.n_support_[1]}",
        *map(numbers, (svc.dual_coef_, svc.support_vectors_, svc.intercept_)),
    ]
    text, path = "\n".join(lines), grammar(tmp_path, BLOCKS, "positive_favours_second")
    assert ovoparse.load_model(text, grammar=path).predict(X).tolist() == svc.predict(X).tolist()
    assert (
        ovoparse.load_model(ovoparse.dumps(ovoparse.load_model(text, grammar=path), format="libsvm"))
        .predict(X)
        .tolist()
        == svc.predict(X).tolist()
    )
    assert faults(text, grammar=grammar(tmp_path, BLOCKS)) == [("class-order", 1, 1)]
    with pytest.raises(ovoparse.InvalidFile, match=r'may mean class "0".* or class "1"'):
        ovoparse.load_model(text, grammar=grammar(tmp_path, BLOCKS))
    with pytest.warns(ovoparse.FileWarning, match="class-order"):
        swapped = ovoparse.load_model(text, grammar=grammar(tmp_path, BLOCKS, "positive_favours_first"))
    assert swapped.predict(X).tolist() == (1 - svc.predict(X)).tolist()


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    "start",
    ['"float" (weight _F)+ _NL\n_F: /(?<![ \\t])f/', '"float" weight+ _NL\n%ignore /f(?![a-z])/'],
    ids=["mark", "ignored"],
)
def test_a_suffix_on_each_number(tmp_path, start):
    blank = " " * ("ignore" in start)
    model = ovoparse.load_model(f"float 0.5{blank}f 2e1{blank}f\n", grammar=grammar(tmp_path, start))
    assert model.decision_function([[2, 1]]) == [21]


def test_a_gamma_that_is_left_out_is_one_over_the_inputs(tmp_path):
    path = grammar(tmp_path, f'rbf {SPARSE}\nrbf: "rbf"', "gamma_defaults_to_auto")
    model = ovoparse.load_model(b"rbf 0\n1 1:1 2:1\n", grammar=path)
    assert model.decision_function([[0, 0]])[0] == pytest.approx(math.exp(-2 / 2))


def test_extra_features_may_be_allowed(tmp_path):
    lenient = ovoparse.load_model(b"2\n", grammar=grammar(tmp_path, "weight+ _NL", "extra_features_allowed"))
    assert lenient.decision_function([[1, 7]]) == [2]
    with pytest.raises(ValueError, match="2 features"):
        ovoparse.load_model(b"2\n", grammar=grammar(tmp_path, "weight+ _NL")).decision_function([[1, 7]])


@pytest.mark.parametrize(
    ("task", "expected"), [("", -2), ("regression", -2), ("classification", -1), ("one_class", -1)]
)
def test_the_task_decides_what_is_predicted(task, expected, tmp_path):
    assert ovoparse.load_model(b"0\n1 1:2\n", grammar=grammar(tmp_path, SPARSE, task)).predict([[-1]]) == [expected]


def test_an_unsupported_variant_is_one_error(tmp_path):
    path = grammar(tmp_path, '"v1" weight+ _NL | unsupported_new_layout WORD* _NL\nunsupported_new_layout: "v2"')
    (found,) = ovoparse.check(b"v2 a b\n", grammar=path)
    assert (found.code, "new layout" in found.message) == ("unsupported", True)
