"""OVO models, judged by scikit-learn."""

import numpy as np
import pytest
import sklearn.svm
from scipy.sparse import csr_matrix

import ovoparse
from tests.support import edited, faults, fitted, only, ovo_text, with_token

KERNELS = [{"kernel": "linear"}, {"kernel": "rbf"}, {"kernel": "poly", "degree": 3, "coef0": 0.5}]
NEW = np.random.default_rng(99).normal(size=(200, 4)) * 2
pytestmark = pytest.mark.usefixtures("either_way")


@pytest.mark.parametrize("classes", [2, 3, 5, 10])
@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel["kernel"])
def test_agrees_with_scikit_learn(classes, kernel):
    svc, _, _ = fitted(classes, classes, rows=12 * classes, **kernel)
    model = ovoparse.load_model(ovo_text(svc))
    assert (model.nb_ins, model.nb_classes, model.nb_svs) == (4, classes, len(svc.support_))
    assert [model.class_name(number) for number in range(classes)] == list(map(str, svc.classes_))
    for X in (NEW, csr_matrix(NEW), NEW.tolist()):
        assert model.predict(X).tolist() == svc.predict(NEW).tolist()
        np.testing.assert_allclose(model.decision_function(X), svc.decision_function(NEW), rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("gap", [" ", "\n", "\r\n", "\t \n\n"])
def test_line_breaks_mean_nothing(gap):
    svc, _, _ = fitted()
    model = ovoparse.load_model(gap.join(ovo_text(svc).split()).encode())
    np.testing.assert_allclose(model.decision_function(NEW), svc.decision_function(NEW), atol=1e-9)


def test_any_word_names_a_class():
    text = "ovo 2 3\nlinear\nrbf 1\n7 1\nt-shirt 1\n1 -1 -1 1 1 -1\n1 0\n0 1\n1 1\n0 0 0\n"
    assert ovoparse.load_model(text).classes == ("rbf", "7", "t-shirt")


def test_a_tie_goes_to_the_lowest_class():
    text = "ovo 2 3\nlinear\na 1\nb 1\nc 1\n1 -1 -1 1 1 -1\n0 0\n0 0\n0 0\n1 -1 1\n"
    assert ovoparse.load_model(text).predict([[3, 4]]).tolist() == ["a"]


def test_two_classes_in_the_old_order_are_read_as_meant():
    svc = next(svc for seed in range(9) if len(set((svc := fitted(seed, 2)[0]).n_support_)) == 2)
    lines = ovo_text(svc).split("\n")
    lines[2:4] = lines[3], lines[2]
    with pytest.warns(ovoparse.FileWarning, match="class-order"):
        assert ovoparse.load_model("\n".join(lines)).predict(NEW).tolist() == svc.predict(NEW).tolist()


@pytest.mark.parametrize("old_order", [False, True])
@pytest.mark.filterwarnings("ignore::ovoparse.FileWarning")
def test_a_two_class_value_of_zero_goes_where_scikit_learn_puts_it(old_order):
    svc = sklearn.svm.SVC(kernel="linear").fit([[-1, 1], [-1, -1], [1, 0]], ["a", "a", "b"])
    svc.intercept_[:] = svc._intercept_[:] = 0
    lines = ovo_text(svc).split("\n")
    if old_order:
        lines[2:4] = lines[3], lines[2]
    model, X = ovoparse.load_model("\n".join(lines)), [[0, 0], [1, 0], [-1, 0]]
    assert model.predict(X).tolist() == svc.predict(X).tolist() == ["b", "b", "a"]
    np.testing.assert_allclose(model.decision_function(X), svc.decision_function(X))


SVC = fitted(rows=45)[0]
TEXT, LAST = ovo_text(SVC), len(SVC.support_) + 7


@pytest.mark.parametrize(
    ("text", "code", "line", "words"),
    [
        (with_token(TEXT, 9, 1, ""), "support-vector-length", 9, 'support vector 3 (class "0") has 3 values'),
        (edited(TEXT, 12, lambda line: line + " 0.5"), "support-vector-length", 12, "has 5 values, but nb_ins is 4"),
        (with_token(TEXT, 6, 3, ""), "coefficient-count", 6, f"must be {2 * len(SVC.support_)}"),
        (with_token(TEXT, LAST, 0, ""), "intercept-count", LAST, "must be 3"),
        (edited(TEXT, LAST, lambda line: f"{line} {line}"), "intercept-count", LAST, "each ordered pair"),
        (with_token(TEXT, 1, 1, "5"), "input-count", 1, "every support vector has 4 values"),
        (with_token(TEXT, 1, 2, "4"), "class-count", 1, "3"),
        (with_token(TEXT, 4, 1, lambda size: str(int(size) + 1)), "class-size", 4, "signs"),
        (with_token(TEXT, 4, 0, "0"), "class-repeated", 4, '"0"'),
        (edited(TEXT, 10, lambda line: f"{line}\n{line}"), "support-vector-count", 11, "repeats"),
        (TEXT[: TEXT.index("\n", len(TEXT) - 200)], "truncated-file", None, "cut short"),
        ("\n".join(TEXT.split("\n")[:5]), "truncated-file", 5, "cut short"),
        (edited(TEXT, 2, "rbf -1"), "out-of-range", 2, "gamma"),
        (edited(TEXT, 2, "poly -2.5 0"), "not-integer", 2, "degree"),
        (with_token(TEXT, 8, 0, "nan"), "not-finite", 8, "nan"),
        (with_token(TEXT, 8, 0, "1e999"), "not-finite", 8, "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 22 else "",
)
def test_a_count_is_faulted_where_the_edit_was(text, code, line, words):
    found = only(text)
    assert (found.code, found.line) == (code, line or found.line)
    assert words in f"{found.message} {found.label} {found.help}"


def test_values_that_slid_are_placed_and_wreck_the_model():
    text = with_token(edited(TEXT, 11, lambda line: line + " 1"), 8, 0, "")
    assert faults(text) == [("model-misfit", 2, 1), ("value-slid", 8, 1)]


def test_a_count_error_gives_its_formula_and_its_declaration():
    found = only(with_token(TEXT, 9, 1, ""))
    count = len(SVC.support_)
    assert found.help == f"expected nb_SVs·nb_ins = {count}·4 = {count * 4} values, found {count * 4 - 1}"
    assert [(spot.line, spot.column) for spot in found.related] == [(1, 5), (3, 3), (4, 3), (5, 3)]


def test_without_a_layout_nothing_is_guessed():
    assert only(" ".join(with_token(TEXT, 9, 1, "").split())).code == "number-count"
