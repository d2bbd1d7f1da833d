"""`ovoparse grammar --data --expect`, with scikit-learn as the tool."""

import numpy as np
import pytest

from tests.formats.invented import FREE, saved
from tests.support import fitted, numbers, run, svmlight_text

BODY = """ "classes" (class_name class_size)+ "g" rbf "a" coefficient+ "b" intercept+ support_vector+
class_name: INTEGER
class_size: INTEGER
rbf: gamma
gamma: NUMBER
coefficient: NUMBER
intercept: NUMBER
support_vector: "(" value+ ")"
"""


def grammar_with(*conventions):
    return f"start: {' '.join(conventions)}{BODY}{FREE}" + "".join(f"%import ovoparse.{name}\n" for name in conventions)


def dump(svc, *, sign=1, by_vector=False):
    classes = " ".join(f"{name} {size}" for name, size in zip(svc.classes_, svc.n_support_, strict=True))
    coefficients = svc.dual_coef_.T if by_vector else svc.dual_coef_
    vectors = "".join(f"({numbers(vector)})\n" for vector in svc.support_vectors_)
    return f"classes {classes}\ng 0.3\na {numbers(coefficients)}\nb {numbers(sign * svc.intercept_)}\n{vectors}"


def lines(answers, digits=17):
    return "".join(f"{numbers(answer, digits)}\n" for answer in answers)


@pytest.fixture
def compare(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def compared(grammar, sample, X, answers, *options):
        saved(tmp_path, sample, "sample")
        saved(tmp_path, svmlight_text(X, np.zeros(len(X))), "data.svm")
        saved(tmp_path, answers, "answers")
        return run("grammar", saved(tmp_path, grammar), "sample", "--data=data.svm", "--expect=answers", *options)

    return compared


def suggestions(result):
    return [line.partition("it agrees if you ")[2] for line in result.stdout.splitlines() if "it agrees if" in line]


def test_a_right_grammar_agrees_on_labels_and_on_values(compare):
    svc, X, _ = fitted()
    labels = compare(grammar_with(), dump(svc), X, lines(svc.predict(X)).replace("\n", "\r\n"))
    assert (labels.exit_code, "agrees with answers on 60 labels" in labels.stdout) == (0, True)
    values = compare(grammar_with(), dump(svc), X, lines(svc.decision_function(X), digits=6))
    assert (values.exit_code, "on the values of 60 examples" in values.stdout) == (0, True)


@pytest.mark.parametrize(
    ("conventions", "layout", "suggested"),
    [
        ([], {"sign": -1}, "add intercept_subtracted"),
        (["intercept_subtracted"], {}, "remove intercept_subtracted"),
        ([], {"by_vector": True}, "add coefficients_by_vector"),
        (["coefficients_by_vector"], {"sign": -1}, "add intercept_subtracted and remove coefficients_by_vector"),
    ],
)
def test_it_finds_the_conventions_that_make_them_agree(conventions, layout, suggested, compare):
    svc, X, _ = fitted()
    result = compare(grammar_with(*conventions), dump(svc, **layout), X, lines(svc.decision_function(X)))
    assert (result.exit_code, suggestions(result)) == (1, [suggested])


def test_it_finds_the_convention_for_a_sample_that_is_refused_without_it(compare):
    svc, X, _ = fitted(classes=2)
    result = compare(grammar_with(), dump(svc), X, lines(svc.predict(X)))
    assert (result.exit_code, suggestions(result)[0]) == (1, "add positive_favours_second")


def test_it_finds_a_convention_that_shows_only_once_the_sample_is_read(compare):
    svc, X, _ = fitted(classes=2)
    result = compare(grammar_with(), dump(svc, sign=-1), X, lines(svc.decision_function(X)))
    assert suggestions(result)[0] == "add intercept_subtracted and add positive_favours_second"


def test_it_suggests_only_what_a_grammar_of_machines_may_have(compare):
    grammar = "start: vocabulary_2 machine\nmachine: class_name class_name intercept support_vector+\nclass_name: NAME"
    grammar += '\nsupport_vector: "(" coefficient ":" value+ ")"\ncoefficient: NUMBER\nintercept: NUMBER'
    result = compare(grammar + FREE + "%import ovoparse.vocabulary_2", "a b 0 (1: 1 0) (-1: 0 1)", np.eye(2), "b\na\n")
    assert suggestions(result) == ["add positive_favours_second"]


def test_it_suggests_the_other_state_of_scaled_vectors(compare):
    grammar = 'start: vocabulary_2 vectors_are_unscaled "m" input_mean+ "g" rbf intercept support_vector+\nrbf: gamma'
    grammar += '\nsupport_vector: "(" coefficient ":" value+ ")"'
    grammar += "".join(f"\n{name}: NUMBER" for name in ["input_mean", "gamma", "coefficient", "intercept"])
    grammar += FREE + "%import ovoparse (vocabulary_2, vectors_are_unscaled)"
    X = np.array([[1.0, 2.0], [2.0, 1.5]])
    values = 2 * np.exp(-0.5 * ((X - [1, 2] - [0.5, 0]) ** 2).sum(axis=1))
    result = compare(grammar, "m 1 2 g 0.5 0 (2: 0.5 0)", X, lines(values))
    assert suggestions(result) == ["add vectors_are_scaled and remove vectors_are_unscaled"]


def test_it_suggests_a_task(compare):
    grammar = "start: weight_vector\nweight_vector: pair+" + FREE
    result = compare(grammar, "2:2 3:-2", np.array([[9, 1, 2], [0, 2, 1]]), "-1\n+1\n")
    assert (result.exit_code, suggestions(result)) == (1, ["add classification", "add one_class"])


def test_it_says_when_labels_cannot_tell(compare):
    grammar = 'start: classification "b" intercept "w" weight+\nweight: NUMBER\nintercept: NUMBER'
    result = compare(f"{grammar}{FREE}%import ovoparse.classification", "b 0.1 w 1 -1", np.eye(2), "1\n-1\n")
    assert (result.exit_code, "also agrees if you add intercept_subtracted" in result.stdout) == (0, True)


def test_one_wrong_value_fails_unless_it_is_tolerated(compare):
    svc, X, _ = fitted()
    values = svc.decision_function(X)
    values[6, 1] += 0.01
    result = compare(grammar_with(), dump(svc), X, lines(values))
    assert (result.exit_code, suggestions(result)) == (1, [])
    assert "on 1 of 60 examples\n  line 7 has" in result.stdout
    assert compare(grammar_with(), dump(svc), X, lines(values), "--tolerance=0.02").exit_code == 0


@pytest.mark.parametrize(
    ("answers", "words"),
    [
        ("0\n" * 59, "59 answers, but the data has 60"),
        ("\n", "no answers"),
        ("0.5 0.5\n" * 60, "2 values a line, but the model gives 3"),
        ("cat\n" * 60, "60 of 60 labels"),
    ],
    ids=["count", "none", "width", "names"],
)
def test_answers_that_do_not_fit_fail(answers, words, compare):
    svc, X, _ = fitted()
    result = compare(grammar_with(), dump(svc), X, answers)
    assert (result.exit_code, words in result.output) == (1, True)


def test_agreement_shows_that_a_dropped_list_is_not_needed(compare):
    grammar = 'start: "seeds" INTEGER+ "w" weight+\nweight: NUMBER' + FREE
    right = compare(grammar, "seeds 4 5 6 w 0.5 2", np.eye(2), "0.5\n2\n")
    assert (right.exit_code, "warning[grammar-drops]" in right.stdout) == (0, True)
    wrong = compare(grammar, "seeds 4 5 6 w 0.5 2", np.eye(2), "2\n0.5\n")
    assert (wrong.exit_code, "error[grammar-drops]" in wrong.stdout) == (1, True)


@pytest.mark.parametrize("arguments", [["sample", "--data=x"], ["sample", "--expect=x"], ["--data=x", "--expect=x"]])
def test_a_comparison_needs_all_three(arguments, tmp_path):
    result = run("grammar", saved(tmp_path, grammar_with()), *arguments)
    assert (result.exit_code, "needs a sample, --data and --expect" in result.output) == (2, True)
