"""`diff`: one model in many forms is equivalent, and every edit is found on its line."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.svm import SVC, LinearSVC

import ovoparse
from ovoparse.inspection.comparison.findings import Findings
from ovoparse.model.kernels import Linear
from tests.support import blobs, edited, fitted, libsvm_trained, numbers, ovo_text, run, svmlight_text, with_token

pytestmark = pytest.mark.filterwarnings("ignore::ovoparse.FileWarning")

HEAD = "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho {}\nlabel {}\nnr_sv 1 1\nSV\n"
LINE = HEAD.format(0.25, "1 -1") + "0.5 1:1 2:2\n-0.5 1:-1\n"
TURNED = HEAD.format(-0.25, "-1 1") + "0.5 1:-1\n-0.5 1:1 2:2\n"
WEIGHTS = "solver_type L2R_L2LOSS_SVC\nnr_class 2\nlabel 1 -1\nnr_feature 2\nbias 1\nw\n1\n1\n-0.25\n"
SCORE = "SVM-light Version V6.02\n0\n3\n1\n1\n1\nempty\n2\n10\n3\n0.25\n0.5 1:1 2:2 #\n-0.5 1:-1 #\n"


def libsvm_text(svc, order, seed=0, digits=17):
    """An RBF classifier with its classes in another order and its vectors shuffled, from scikit-learn's pairs."""
    count, rng, edges = len(order), np.random.default_rng(seed), np.cumsum([0, *svc.n_support_])
    pair = {ends: number for number, ends in enumerate(zip(*np.triu_indices(count, 1), strict=True))}
    rho = [
        -svc._intercept_[pair[i, j]] if i < j else svc._intercept_[pair[j, i]]
        for place, i in enumerate(order)
        for j in order[place + 1 :]
    ]
    lines = ["svm_type c_svc", "kernel_type rbf", f"gamma {numbers([svc._gamma], digits)}", f"nr_class {count}"]
    lines += [f"total_sv {edges[-1]}", f"rho {numbers(rho, digits)}", f"label {' '.join(map(str, order))}"]
    lines += [f"nr_sv {' '.join(str(svc.n_support_[i]) for i in order)}", "SV"]
    for i in order:
        for vector in rng.permutation(np.arange(edges[i], edges[i + 1])):
            sizes = [abs(svc.dual_coef_[j - (j > i), vector]) for j in order if j != i]
            signs = [1 if order.index(i) < order.index(j) else -1 for j in order if j != i]
            values = " ".join(f"{j}:{numbers([v], digits)}" for j, v in enumerate(svc.support_vectors_[vector], 1))
            lines.append(f"{numbers(np.multiply(signs, sizes), digits)} {values}")
    return "\n".join(lines) + "\n"


def where(found):
    return [
        (change.kind, change.a_at and change.a_at.line, change.b_at and change.b_at.line) for change in found.changes
    ]


def twice(word):
    index, colon, value = word.rpartition(":")
    return f"{index}{colon}{2 * float(value) + 1}"


@settings(max_examples=25)
@given(st.integers(2, 5).flatmap(lambda n: st.permutations(range(n))), st.integers(0, 99), st.sampled_from([6, 17]))
def test_order_format_and_six_digits_make_no_difference(order, seed, digits):
    X, y = blobs(seed, len(order))
    svc = SVC().fit(X / 3, y)
    a, b = ovo_text(svc), libsvm_text(svc, order, seed, digits)
    assert ovoparse.diff(a, b).equivalent
    assert ovoparse.diff(b, ovoparse.from_sklearn(svc)).equivalent
    assert ovoparse.diff(a, b, tolerance=0).equivalent == (digits == 17)


@settings(max_examples=40)
@given(st.integers(2, 4).flatmap(lambda n: st.permutations(range(n))), st.integers(0, 99), st.data())
def test_an_edit_is_found_at_its_number_in_both_files(order, seed, data):
    svc = fitted(seed, len(order))[0]
    a, b = ovo_text(svc), libsvm_text(svc, order, seed)
    line = data.draw(st.sampled_from([3, 6, *range(10, b.count("\n") + 1)]))
    words = b.split("\n")[line - 1].split()
    place = data.draw(st.integers(int(line < 10), len(words) - 1))
    (change,) = ovoparse.diff(a, with_token(b, line, place, twice)).changes
    assert change.b_at.line == line
    assert b.split("\n")[line - 1][: change.b_at.column - 1].count(" ") == place
    in_a = float(a.split("\n")[change.a_at.line - 1][change.a_at.column - 1 :].split()[0])
    assert in_a == change.a
    assert abs(in_a) == abs(float(words[place].rpartition(":")[2]))


def test_added_and_removed_vectors():
    text = LINE.replace("linear", "rbf\ngamma 1")
    found = ovoparse.diff(text, edited(text, 11, "-0.4 1:7 2:9"))
    assert where(found) == [("removed vector", 11, None), ("added vector", None, 11)]


def test_a_vector_may_be_split_in_two_or_idle():
    text = LINE.replace("linear", "rbf\ngamma 1")
    split = text.replace("total_sv 2", "total_sv 4").replace("nr_sv 1 1", "nr_sv 1 3")
    assert ovoparse.diff(text, edited(split, 11, "-0.25 1:-1 2:0\n0 2:5\n-0.25 1:-1")).equivalent


@pytest.mark.parametrize("other", [TURNED, WEIGHTS, SCORE, HEAD.format(0.25, "1 -1") + "1 1:1\n-1 2:-1\n"])
def test_one_hyperplane_in_many_forms(other):
    assert ovoparse.diff(LINE, other).equivalent
    assert ovoparse.diff(other, LINE).equivalent
    assert not ovoparse.diff(LINE.replace("2:2", "2:2.001"), other).equivalent
    assert not ovoparse.diff(other, LINE.replace("label 1 -1", "label -1 1")).equivalent


def test_a_changed_weight():
    assert where(ovoparse.diff(WEIGHTS, edited(WEIGHTS, 8, "3"))) == [("changed weight", 8, 8)]
    assert where(ovoparse.diff(LINE, edited(WEIGHTS, 9, "3"))) == [("changed intercept", 5, 9)]


def test_highest_value_against_votes():
    model = ovoparse.from_sklearn(LinearSVC().fit(*blobs(0, 4)))
    assert ovoparse.diff(model, ovoparse.dumps(model, format="libsvm"), blobs(1)[0]).equivalent
    other = ovoparse.from_sklearn(LinearSVC(C=2).fit(*blobs(0, 4)))
    assert "changed weight" in ovoparse.diff(other, ovoparse.dumps(model, format="libsvm")).counts


def test_gamma_may_be_folded_into_the_coefficients():
    svc = fitted(kernel="poly", degree=3, coef0=0.6)[0]
    a = ovo_text(svc)
    assert where(ovoparse.diff(a, ovo_text(svc, "polynomial gamma 1 3 0.6"))) == [("kernel change", 2, 2)]
    svc.dual_coef_ = svc.dual_coef_ * 0.3**3
    assert ovoparse.diff(a, ovo_text(svc, "polynomial gamma 1 3 2")).equivalent


def test_six_digits_are_not_enough_far_from_the_origin():
    X, y = blobs(0, 2)
    svc = SVC(gamma=0.3).fit(X + 1e6, y)
    assert list(ovoparse.diff(ovo_text(svc), ovo_text(svc, digits=6)).counts) != []
    assert ovoparse.diff(ovo_text(svc), ovo_text(svc, digits=13)).equivalent


def test_class_names():
    renamed = TURNED.replace("label -1 1", "label 8 9")
    assert [(c.a, c.b) for c in ovoparse.diff(LINE, renamed).changes] == [("1", "9"), ("-1", "8")]
    assert ovoparse.diff(LINE, renamed, ignore_names=True).equivalent
    assert ovoparse.diff(LINE, LINE.replace("label 1", "label +1")).equivalent
    assert list(ovoparse.diff(ovo_text(fitted()[0]), ovo_text(fitted(classes=4)[0])).counts) == ["changed class"]


def test_probabilities(tmp_path):
    text = libsvm_trained(tmp_path, *blobs(0, 2), "-b 1")[1]
    line = next(n for n, words in enumerate(text.split("\n"), 1) if words.startswith("probB"))
    assert where(ovoparse.diff(text, with_token(text, line, 1, twice))) == [
        ("changed probability parameter", line, line)
    ]
    assert ovoparse.diff(text, edited(edited(text, line, None), line - 1, None)).notes == (
        "only A gives probabilities",
    )
    assert ovoparse.diff(text, ovoparse.from_sklearn(ovoparse.to_sklearn(ovoparse.load_model(text)))).equivalent


def test_written_indices_keep_their_meaning():
    text = LINE.replace("linear", "rbf\ngamma 1")
    assert not ovoparse.diff(text, text.replace(" 1:", " 0:").replace(" 2:", " 1:")).equivalent
    huge = text.replace("2:2", f"{2**62}:2")
    assert ovoparse.diff(huge, huge.replace(":2\n", ":2.000001\n")).equivalent
    assert not ovoparse.diff(huge, huge.replace(f"{2**62}", f"{2**62 + 1}")).equivalent


def test_changed_predictions_are_those_of_the_estimators(tmp_path):
    old, new, (X, y) = fitted()[0], fitted(gamma=2)[0], blobs(5, rows=300)
    for name, text in (("a", ovo_text(old)), ("b", ovo_text(new)), ("data", svmlight_text(X, y))):
        (tmp_path / name).write_text(text)
    result = run("diff", tmp_path / "a", tmp_path / "b", "--data", tmp_path / "data", "--json", "--limit", 2)
    found, moved = json.loads(result.stdout), np.flatnonzero(old.predict(X) != new.predict(X)) + 1
    assert result.exit_code == 1
    assert found["predictions"] == {"examples": 300, "changed": len(moved), "first": list(moved[:10]), "largest": None}
    assert len(found["changes"]) == sum(min(count, 2) for count in found["counts"].values())


def test_a_rounding_that_flips_a_label_is_a_difference():
    exact, rounded = LINE.replace("0.25", "1.00000001"), LINE.replace("0.25", "1")
    assert ovoparse.diff(exact, rounded).equivalent
    found = ovoparse.diff(exact, rounded, "-1 1:1.000000005\n")
    assert (found.equivalent, found.predictions.changed) == (False, 1)


def test_real_values_on_data():
    found = ovoparse.diff(SCORE, SCORE.replace("2:2", "2:4"), [[1, 0], [0, 3]]).predictions
    assert (found.first, found.largest) == ((2,), 3)


def test_models_in_several_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "# svm example set\ndimension 2\nb -0.25\nformat xya\n1 2 1 0.5\n-1 0 -1 -0.5\n"
    files = {"p": "@kernel\ntype dot\n@parameters\npattern\nno_scale\n", "svm": rows, "line": LINE}
    files["q"] = files["p"].replace("dot", "radial\ngamma 2")
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert run("diff", "p", "svm", "vs", "line").exit_code == 0
    result = run("diff", "p", "svm", "vs", "q", "svm")
    assert result.exit_code == 1
    assert "A p:2:6  B q:2:6" in result.stdout
    assert run("diff", "p", "svm", "line").exit_code == 2
    assert run("diff", "line", "line", "--format-b", "ovo").exit_code == 1
    assert ovoparse.diff(["p", "svm"], "line").equivalent


def weights(rows, labels="1 -1", solver="L2R_LR"):
    head = f"solver_type {solver}\nnr_class {max(2, len(labels.split()))}\n" + (f"label {labels}\n" if labels else "")
    return head + f"nr_feature {len(rows) - 1}\nbias 1\nw\n" + "".join(f"{row}\n" for row in rows)


def one_vector(threshold):
    return f"SVM-light Version V6.02\n0\n3\n1\n1\n1\nempty\n1\n10\n2\n{threshold}\n1 1:1 #\n"


def with_outlier(rho):
    head = f"svm_type c_svc\nkernel_type polynomial\ndegree 2\ngamma 1\ncoef0 0\nnr_class 2\ntotal_sv 3\nrho {rho}\n"
    return head + "label 1 -1\nnr_sv 2 1\nSV\n1e-3 1:1000.0005\n1e-30 1:1e7\n-1e-9 1:1000\n"


@pytest.mark.parametrize(
    ("a", "b", "x"),
    [
        (weights([1, -1700000000]), weights([1, -1700010000]), 1700005000),
        (weights([1, -1700000000]), weights([1.000005, -1700000000]), 1699995000),
        (weights([1e-9, -1.7]), weights([1e-9, -1.70001]), 1700005000),
        (weights(["1 0 -1", "-1.7e9 0 0"], "1 2 3"), weights(["1 0 -1", "-1.70001e9 0 0"], "1 2 3"), 1700005000),
        (weights(["2 1 0", "1e9 1e9 1e9"], "1 2 3"), weights(["2 1 0", "1.000005e9 1e9 1e9"], "1 2 3"), -100),
        (weights([1, -1.7e9], "", "L2R_L2LOSS_SVR"), weights([1, -1.70001e9], "", "L2R_L2LOSS_SVR"), 1700005000),
        (one_vector(1700000000), one_vector(1700010000), 1700005000),
        (with_outlier(1000000001), with_outlier(1000005001), 1000.001),
        (weights([0, 0]), weights([0, 0], "-1 1"), 1),
        (weights([1, 0], "7 2"), weights([1, 0], "007 2"), 1),
    ],
)
def test_close_numbers_that_predict_otherwise_are_different(a, b, x):
    old, new = (ovoparse.load_model(text).predict([[x]])[0] for text in (a, b))
    assert str(old) != str(new)
    assert not ovoparse.diff(a, b).equivalent
    assert not ovoparse.diff(b, a).equivalent


@pytest.mark.parametrize("classes", [2, 4])
def test_six_digits_of_ordinary_weights_are_enough(classes):
    linear = LinearSVC().fit(*blobs(0, classes))
    rows, labels = np.column_stack([linear.coef_, linear.intercept_]).T, "1 2 3 4"[: 2 * classes - 1]
    assert ovoparse.diff(*(weights([numbers(row, digits) for row in rows], labels) for digits in (6, 17))).equivalent


def test_the_same_numbers_under_other_feature_names():
    model = ovoparse.load_model(LINE)
    named, swapped = (replace(model, feature_names=names) for names in (("a", "b"), ("b", "a")))
    assert ovoparse.diff(named, swapped).counts == {"renamed feature": 2}
    assert ovoparse.diff(named, model).equivalent


def test_a_custom_kernel_is_its_code():
    text = SCORE.replace("V6.02\n0", "V6.02\n4")
    one, other = (ovoparse.load_model(text, user_kernel=code) for code in (lambda *_: 1.0, lambda *_: 2.0))
    assert ovoparse.diff(one, one).equivalent
    assert not ovoparse.diff(one, other).equivalent


def test_one_huge_value_hides_no_other_change_in_the_data():
    found = ovoparse.diff(SCORE, SCORE.replace("2:2", "2:4"), [[1e9, 0], [0, 3]]).predictions
    assert found.first == (2,)


@pytest.mark.parametrize("limit", [0, 1, 5])
def test_changes_of_one_kind_are_counted_together(limit):
    old = ovoparse.Model("regression", Linear(), [[1.0, 2.0]], [[1.0]], [0.0], fixed_width=True)
    new = replace(old, vectors=np.array([[1.0, 2.0, 0.0]]))
    findings, more = Findings(1e-5, limit), Findings(1e-5, limit)
    (change,) = ovoparse.diff(old, new).changes
    findings.add(change)
    more.add_many(change.kind, 2, [change, change])
    findings.extend(more)
    assert (findings.counts, len(findings.changes)) == ({change.kind: 3}, min(3, limit))


def with_ties(intercept):
    """Its third vector has the value `intercept`."""
    parts = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0]], [[0.5, -0.5, 0.0]], [intercept]
    return ovoparse.Model("classification", Linear(), *parts, ("1", "2"), (1, 2), zero_is_positive=True)


@pytest.mark.parametrize(("intercept", "is_equivalent"), [(0.0, False), (0.25, True)])
def test_the_rule_for_zero_is_a_change_where_a_support_vector_shows_it(intercept, is_equivalent):
    old = with_ties(intercept)
    new = replace(old, zero_is_positive=False)
    assert (old.predict(old.vectors) == new.predict(old.vectors)).all() == is_equivalent
    found = ovoparse.diff(old, new)
    assert (found.equivalent, "value of" in str(found)) == (is_equivalent, True)


@pytest.mark.parametrize("intercept", [0.0, 0.25, -1.0])
def test_a_conversion_that_keeps_the_class_of_zero_gets_no_note_on_it(intercept, tmp_path):
    model, path = with_ties(intercept), tmp_path / "tied.model"
    ovoparse.dump(model, path)
    for found in (ovoparse.diff(model, path), ovoparse.diff(path, model)):
        assert (found.equivalent, "exactly 0" in str(found)) == (True, False)
