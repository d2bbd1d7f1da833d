import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from liblinear import liblinearutil
from libsvm import svmutil

import ovoparse
from ovoparse.lsp.meaning import meaning_at
from ovoparse.lsp.regions import Doubt
from tests.formats.invented import LINES, saved
from tests.formats.test_vocabulary import BLOCKS, RULES, WEIGHTS
from tests.lsp.looking import analysed, said, words
from tests.support import blobs, edited, fitted, libsvm_trained, ovo_text, with_token

EXAMPLES = Path(__file__).parents[2] / "examples"
FLOWERS = (EXAMPLES / "flowers.ovo").read_text()


def raised(text, line, place, by=1.0):
    return with_token(text, line + 1, place, lambda word: repr(float(word) + by))


@pytest.mark.parametrize("classes", [2, 4])
def test_libsvm_moves_the_decision_value_that_is_named(tmp_path, classes):
    X, y = blobs(1, classes, rows=24)
    model, text = libsvm_trained(tmp_path, X, 7 - y, "-g 0.05")
    order, lines = list(combinations(map(str, model.get_labels()), 2)), said(text)

    def values(text):
        (tmp_path / "edited").write_text(text)
        model = svmutil.svm_load_model(str(tmp_path / "edited"))
        return np.array(svmutil.svm_predict([0], X[:1].tolist(), model, "-q")[2][0])

    tried = 0
    for line, place, meaning in ((i, j, word) for i, row in enumerate(lines) for j, word in enumerate(row) if word):
        if meaning.startswith(("dual", "intercept")):
            change, tried = values(raised(text, line, place)) - values(text), tried + 1
            (moved,) = np.flatnonzero(change)
            if meaning.startswith("intercept"):
                assert (meaning, round(change[moved])) == (
                    "intercept of {} against {}, subtracted".format(*order[moved]),
                    -1,
                )
            else:
                assert set(re.findall(r"class (\d)", meaning)) == set(order[moved])
    assert tried == len(order) + model.l * (classes - 1)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("classes", [2, 3])
def test_ovo_numbers_are_those_of_scikit_learn(classes):
    svc, _, y = fitted(classes=classes, rows=30)
    owners = y[svc.support_]
    others = [[other for other in range(classes) if other != own] for own in owners]
    lines = words(ovo_text(svc))[2 + classes :]
    assert [found.text for found in lines[0]] == [
        f"dual coefficient of support vector {n + 1} (class {own}) against class {others[n][row]}"
        for row in range(classes - 1)
        for n, own in enumerate(owners)
    ]
    for n, line in enumerate(lines[1:-1]):
        assert [(found.text, float(found.span.text)) for found in line] == [
            (f"feature {j + 1} of support vector {n + 1} (class {owners[n]})", value)
            for j, value in enumerate(svc.support_vectors_[n])
        ]
    pairs = [(1, 0)] if classes == 2 else combinations(range(classes), 2)
    assert [found.text for found in lines[-1]] == [f"intercept of {a} against {b}, added" for a, b in pairs]


@pytest.mark.filterwarnings("ignore::ovoparse.FileWarning")
@pytest.mark.parametrize("old_order", [False, True])
def test_a_large_intercept_makes_the_favoured_class_win(old_order):
    svc, X, _ = fitted(seed=3, classes=2, rows=31)
    lines = ovo_text(svc).splitlines()
    if old_order:
        lines[2:4] = lines[3:1:-1]
    text = raised("\n".join(lines), len(lines) - 1, 0, 1000)
    assert ("class-order" in [found.code for found in ovoparse.check(text.encode())]) == old_order
    (found,) = words(text)[-1]
    assert (found.text, found.note) == ("intercept of 1 against 0, added", "A decision value above 0 favours 1.")
    assert set(map(float, ovoparse.load_model(text.encode()).predict(X))) == {1}


@pytest.mark.parametrize(("classes", "flags"), [(2, "-s 0 -B 1"), (3, "-s 1 -B 1"), (2, "-s 4"), (3, "-s 11")])
def test_liblinear_weights(tmp_path, classes, flags):
    X, y = blobs(2, classes)
    model = liblinearutil.train((5 - y).tolist(), X.tolist(), f"-q {flags}")
    liblinearutil.save_model(str(tmp_path / "m"), model)
    text = (tmp_path / "m").read_text()
    rows = words(text)[text.splitlines().index("w") + 1 :]
    whose = {"-s 0 -B 1": [" for 5 against 4"], "-s 11": [""]}.get(flags) or [
        f" for class {5 - j}" for j in range(classes)
    ]
    features = [f"feature {j}" for j in range(1, 5)] + ["the bias"] * ("-B" in flags)
    assert [[found.text for found in row] for row in rows] == [[f"weight of {f}{w}" for w in whose] for f in features]
    assert [float(found.span.text) for found in rows[2]] == [model.w[2 * len(whose) + j] for j in range(len(whose))]


def test_header_values():
    assert said(FLOWERS)[:3] == [
        [None, "the number of inputs (nb_ins)", "the number of classes (nb_classes)"],
        ["the kernel: rbf", "gamma of the rbf kernel"],
        ["name of class 0, counted from 0", 'the number of support vectors of class "iris"'],
    ]


MYSVM = "@parameters\npattern\nC 2\n@kernel\ntype radial\ngamma 0.5\n@examples\ndimension 2\nb 0.5\nformat xya\n"
SVMLIGHT = "SVM-light Version V6.02\n0\n3\n1\n1\n1\nempty\n9\n10\n2\n0.25\n0.5 9:1 #\n"


@pytest.mark.parametrize(
    ("text", "line", "expected"),
    [
        (
            "1 1:2\n# no row\n-1 qid:3 7:1\n",
            2,
            ["target of example 2", "query id of example 2", "feature 7 of example 2"],
        ),
        ("1,4 2:1\n", 0, ["label 1 of example 1", "label 2 of example 1", "feature 2 of example 1"]),
        (
            "a,class,b\n1,cat,2\n3,dog,4\n",
            2,
            ["feature 1 of example 2", "class of example 2", "feature 2 of example 2"],
        ),
        ("# 1 2\ncat,1,2\n", 1, ["class of example 1", "feature 1 of example 1", "feature 2 of example 1"]),
        ("x\n-1 1\n4 0 9\n", 2, ["index of feature 4", "least value of feature 4", "greatest value of feature 4"]),
        ("x\n-1 1\n4 0 9\n", 1, [f"{side} bound that features are scaled to" for side in ("lower", "upper")]),
        (MYSVM + "1 2 1 0.5\n", 2, [None, "training parameter C"]),
        (MYSVM + "1 2 1 0.5\n", 5, [None, "gamma of the radial kernel"]),
        (MYSVM + "1 2 1 0.5\n", 8, [None, "intercept, added"]),
        (
            MYSVM + "1 2 1 0.5\n",
            10,
            [f"{what} of example 1" for what in ("feature 1", "feature 2", "target", "alpha: the dual coefficient")],
        ),
        (SVMLIGHT, 10, ["intercept, subtracted"]),
        (SVMLIGHT, 11, ["dual coefficient of support vector 1", "feature 9 of support vector 1", None]),
    ],
)
def test_other_formats(text, line, expected):
    assert said(text)[line] == expected


@pytest.mark.usefixtures("either_way")
def test_a_short_vector_does_not_shift_those_after_it():
    text = with_token(FLOWERS, 9, 3, "")
    assert said(text)[5:] == [line[:3] if number == 3 else line for number, line in enumerate(said(FLOWERS)[5:])]
    assert words(text)[-1][0].note == Doubt.BY_LINES


def test_no_class_is_claimed_when_a_vector_is_lost():
    assert said(edited(FLOWERS, 8, None))[10][0] == "feature 1 of support vector 5"
    model = (EXAMPLES / "flowers.model").read_text()
    assert "(class 3)" in said(model)[-1][0]
    assert said(edited(model, 12, None))[-1][0] == "dual coefficient 1 of support vector 13"


def test_what_is_in_doubt_says_so():
    one_line = words(" ".join(FLOWERS.split()[:-9]))[0][-1]
    assert (one_line.text, one_line.note) == ("feature 2 of support vector 13 (class rose)", Doubt.FROM_START)
    unknown = words(edited(FLOWERS, 1, "ovo -4 3"))[5][0]
    assert (unknown.text, unknown.note) == ("number 1 of 87", Doubt.UNKNOWN)
    assert said(edited(FLOWERS, 21, lambda line: line + " 1"))[20][2:] == [
        "intercept of lily against rose, added",
        "a number too many",
    ]
    assert said("1 1:2\n1 2:x\n")[1] == ["example 2"] * 2


def test_numbers_far_into_a_long_line():
    rng = np.random.default_rng(0)
    values = rng.normal(size=150_000).round(5).tolist()
    head = f"ovo {len(values) // 2} 2 linear b 1 a 1 -1 1 "
    text = head + " \t".join(map(repr, values)) + " 0"
    survey, tokens = analysed(text).survey, list(re.finditer(r"\S+", text[len(head) :]))
    for index in [0, len(values) - 1, *rng.integers(len(values), size=200).tolist()]:
        found = meaning_at(survey, len(head) + int(rng.integers(tokens[index].start(), tokens[index].end() + 1)))
        vector, column = divmod(index, len(values) // 2)
        assert found.text == f"feature {column + 1} of support vector {vector + 1} (class {'ab'[vector]})"
        assert found.span.text == tokens[index][0]


SIDES = [
    "",
    "two_classes_reversed",
    "positive_favours_second",
    "two_classes_reversed positive_favours_second",
    "intercept_subtracted positive_favours_second",
]


def with_conventions(folder, start, conventions):
    imports = "".join(f"%import ovoparse.{name}\n" for name in conventions.split())
    return saved(folder, f"start: {conventions} {start}{RULES}{LINES}{imports}", "own.lark")


@pytest.mark.parametrize("conventions", SIDES)
def test_the_class_that_an_intercept_is_said_to_favour_wins(tmp_path, conventions):
    path = with_conventions(tmp_path, BLOCKS, conventions)
    intercept = -1000 if "subtracted" in conventions else 1000
    text = f"cat 1 dog 1\n1 -1\n1 -1\n{intercept}\n"
    (winner,) = ovoparse.load_model(text, grammar=path).predict([[0]])
    (found,) = words(text, grammar=path)[-1]
    assert found.text.startswith(f"intercept of {winner} against")
    assert found.note == f"A decision value above 0 favours {winner}."


@pytest.mark.parametrize("conventions", SIDES[:4])
@pytest.mark.parametrize("scores", ["", "highest_score_wins", "highest_score_wins weights_by_class"])
def test_the_class_that_a_weight_is_said_to_be_for_wins(tmp_path, conventions, scores):
    path = with_conventions(tmp_path, WEIGHTS, f"{conventions} {scores}")
    count = 4 if scores else 2
    for place in range(count):
        text = f"cat dog\n{' '.join('1' if other == place else '0' for other in range(count))}\n"
        said = re.match(r"weight of feature (\d) for (?:class )?(\w+)", words(text, grammar=path)[-1][place].text)
        example = np.eye(2)[int(said[1]) - 1]
        winner, loser = ovoparse.load_model(text, grammar=path).predict([example, -example])
        assert winner == said[2] != loser


@pytest.mark.parametrize("conventions", ["", "coefficients_by_vector"])
def test_a_coefficient_moves_the_pair_that_it_is_said_to(tmp_path, conventions):
    path = with_conventions(tmp_path, BLOCKS, conventions)
    for place in range(6):
        text = f"a 1 b 1 c 1\n{' '.join('1' if other == place else '0' for other in range(6))}\n1 2 3\n0 0 0\n"
        said = words(text, grammar=path)[1][place].text
        vector, *classes = re.match(r".* vector (\d) \(class (\w)\) against class (\w)", said).groups()
        expected = [int(vector) if set(pair) == set(classes) else 0 for pair in ("ab", "ac", "bc")]
        assert ovoparse.load_model(text, grammar=path).decision_function([[1]]).tolist() == [expected]
