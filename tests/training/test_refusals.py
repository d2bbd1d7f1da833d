"""What cannot be trained is one error at its line, and what has no effect one warning."""

import sys
import tomllib
from pathlib import Path

import pytest

import ovoparse
from ovoparse.training import prepared
from tests.support import run
from tests.training.cases import ANOVA, examples, two_classes

DATA = examples(*two_classes(12))
CODES = tomllib.loads((Path(ovoparse.__file__).parent / "diagnostics/codes/8-training.toml").read_text("utf-8"))


def refusal(*sources, **options):
    with pytest.raises(ovoparse.InvalidFile) as raised:
        ovoparse.train(*sources, **options)
    (found,) = raised.value.diagnostics
    return found


@pytest.mark.parametrize(
    ("before", "line", "words"),
    [
        ("pattern", "unbiased", "unbiased"),
        ("", "quadraticLoss", "quadratic"),
        ("pattern", "quadraticLoss-", "quadratic"),
        ("", "balance_cost", "two classes"),
        ("pattern", "L+ 0", "nothing to learn"),
        ("pattern", "nu 0", "nothing to learn"),
        ("pattern", "nu 0.9", "at most 0.6667"),
        ("L 0.5", "nu 0.9", "at most 0.5"),
        ("", "distribution", "needs nu"),
        ("", "convergence_epsilon 0", "above 0"),
        ("pattern nu 0.3", "search_C a", "no C"),
        ("search_C a", "loo_estim", "leave-one-out"),
        ("cv 2 cmax 1e9", "search_C a", "10,000 steps"),
        ("cv 100", "cv_window 50", "none of the 12"),
        ("", "is_zero 100", "no model"),
        ("@kernel", "type user", "own code"),
        ("no_scale\t@kernel", "type polynomial degree 900", ""),
    ],
)
def test_untrainable_settings(before, line, words):
    found = refusal(f"@parameters\n{before}\n{line}\n", DATA)
    assert (found.code, found.line) == ("untrainable", 3)
    assert words in found.message


@pytest.mark.parametrize(
    ("before", "line"),
    [
        ("pattern", "epsilon 0.1"),
        ("nu 0.5", "epsilon+ 0.1"),
        ("pattern nu 0.3", "C 5"),
        ("pattern balance_cost", "L 2"),
        ("", "loo_estim"),
    ],
)
def test_idle_settings(before, line):
    with pytest.warns(ovoparse.FileWarning) as heard:
        ovoparse.train(f"@parameters\n{before}\n{line}\n", DATA)
    assert [(w.message.diagnostic.code, w.message.diagnostic.line) for w in heard] == [("idle-setting", 3)]


@pytest.mark.parametrize(
    ("task", "data", "line", "words"),
    [
        ("pattern", "1 1:1\n", 1, "two examples"),
        ("pattern", "1 1:1\n1 1:2\n", 1, "1 label"),
        ("pattern", "1 1:1\n2 1:2\n2 1:3\n3 1:4\n", 4, '3 labels: "1", "2" and "3"'),
        ("pattern", "1,2 1:1\n2 1:2\n", 1, "lists of labels"),
        ("pattern", "@examples\nformat x\n1 2\n3 4\n", 3, "no targets"),
        ("pattern", "1 1:1\n-1 cost:0 1:2\n", 2, "cost"),
        ("pattern", "1 1:nan\n-1 1:2\n", 1, "nan"),
        ("regression", "a,b,class\n1,2,x\n3,4,z\n", 2, "words"),
        ("pattern", "@kernel\ntype dot\n", 1, "no example set"),
    ],
)
def test_unsuitable_data(task, data, line, words):
    found = refusal(f"@parameters\n{task}\n", data, allow_nan=True)
    assert (found.code, found.line) == ("training-data", line)
    assert words in found.message


def test_a_narrower_further_set_is_refused_in_the_same_file_or_another():
    narrow = "@examples\nformat x\n1 2\n"
    assert refusal(DATA + narrow).code == refusal(DATA, narrow).code == "input-count"


def test_sections_are_checked_across_files():
    assert refusal("@parameters\nC 1\n", "@parameters\nC 2\n", DATA).code == "repeated-section"
    assert refusal("@kernel\ntype aggregation\nnumber_parts 1\nrange 1 4\n@kernel\n", DATA).code == "kernel-range"


def test_the_limit_of_a_gram_matrix():
    rows = "".join(f"{(-1) ** row} 1:{row}\n" for row in range(prepared.MOST_GRAM_ROWS + 1))
    found = refusal(ANOVA, rows)
    assert (found.code, found.line) == ("untrainable", 2)
    assert "16,384" in found.message


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    result = run("train", "-", stdin=DATA)
    assert (result.exit_code, result.stderr) == (2, 'error: training needs scikit-learn: pip install ".[sklearn]"\n')


@pytest.mark.parametrize("code", sorted(CODES.keys() - {"title"}))
def test_the_catalogue_has_true_examples(code):
    assert f"{CODES[code]['severity']}[{code}]" in run("train", "-", stdin=CODES[code]["example"]).stderr
