"""Scaling that a model states, against scikit-learn."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.svm import SVC, SVR

import ovoparse
from tests.lsp.looking import said
from tests.support import blobs, numbers, pairs

SCALING = """
%import ovoparse (NUMBER, INTEGER, NAME, BLANKS, _NL, value, pair, vocabulary_2)
%ignore BLANKS
_scaling: ("mean" input_mean+ | "dev" input_deviation+ | "slope" input_slope+ | "shift" input_shift+ | _target) _NL
_target: target_mean | target_deviation | target_slope | target_shift
input_mean: NUMBER
input_deviation: NUMBER
input_slope: NUMBER
input_shift: NUMBER
target_mean: "ymean" NUMBER
target_deviation: "ydev" NUMBER
target_slope: "yslope" NUMBER
target_shift: "yshift" NUMBER
intercept: NUMBER
"""
VECTORS = """
%import ovoparse (vectors_are_scaled, vectors_are_unscaled)
start: vocabulary_2 _state (linear | rbf) _task _NL "b" intercept+ _NL _scaling* support_vector+
_state: "scaled" vectors_are_scaled | "raw" vectors_are_unscaled
_task: regression | classification (class_name class_size)+
regression: "svr"
classification: "svc"
linear: "linear"
rbf: "rbf" gamma
gamma: NUMBER
class_name: NAME
class_size: INTEGER
support_vector: "sv" coefficient+ ";" pair* _NL
coefficient: NUMBER
"""
WEIGHTS = """
start: vocabulary_2 "b" intercept _NL _scaling* "w" weight+ _NL
weight: NUMBER
"""
SMALL = "scaled rbf 1 svr\nb 0\nmean 1 2\ndev 3 4\nymean 5\nydev 6\nsv 1; 1:1 2:1\n"

SLOPES, SHIFTS = np.array([2, -0.5, 0.01]), np.array([-3, 0.25, 1])
FORMS = {
    "mean": f"mean {numbers(-SHIFTS / abs(SLOPES), 17)}\ndev {numbers(1 / abs(SLOPES), 17)}\n",
    "slope": f"slope {numbers(SLOPES, 17)}\nshift {numbers(SHIFTS, 17)}\n",
}
TARGET_FORMS = {"mean": "ymean 50\nydev 4\n", "slope": "yslope 0.25\nyshift -12.5\n"}


@pytest.fixture(scope="module")
def grammar_of(tmp_path_factory):
    def write(rules):
        path = tmp_path_factory.mktemp("grammar") / "scaled.lark"
        path.write_text(SCALING + rules, "utf-8")
        return path

    return write


@pytest.fixture(scope="module")
def grammar(grammar_of):
    return grammar_of(VECTORS)


def trained(nb_classes, kernel, form, state):
    """The text of a model, raw inputs, and what it should predict for them. With no classes, a regression."""
    scaled, y = blobs(2, nb_classes or 2, rows=60)
    scaled = scaled[:, :3]
    raw = (scaled - SHIFTS) / (SLOPES if form == "slope" else abs(SLOPES))
    scaling = FORMS[form]
    if nb_classes:
        svm = SVC(kernel=kernel, gamma=0.5).fit(scaled, y)
        task = "svc " + " ".join(f"{name} {size}" for name, size in zip(svm.classes_, svm.n_support_, strict=True))
        expected = svm.predict(scaled)
    else:
        svm = SVR(kernel=kernel, gamma=0.5).fit(scaled, scaled[:, 0] ** 2)
        task, expected = "svr", 4 * svm.predict(scaled) + 50
        scaling += TARGET_FORMS[form]
    vectors = (scaled if state == "scaled" else raw)[svm.support_]
    rows = [f"sv {numbers(own, 17)}; {pairs(row)}\n" for own, row in zip(svm._dual_coef_.T, vectors, strict=True)]
    header = f"{state} {kernel.replace('rbf', 'rbf 0.5')} {task}\nb {numbers(svm._intercept_, 17)}\n"
    return header + scaling + "".join(rows), raw, expected


@pytest.mark.parametrize("state", ["scaled", "raw"])
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("nb_classes", [0, 2, 3])
def test_it_predicts_and_converts_exactly_or_refuses(grammar, nb_classes, kernel, form, state):
    text, raw, expected = trained(nb_classes, kernel, form, state)
    assert ovoparse.check(text, grammar=grammar) == []
    model = ovoparse.load_model(text, grammar=grammar)
    predictors = [model, ovoparse.to_sklearn(model)]
    for format in ["libsvm"] if nb_classes else ["libsvm", "mysvm", "liblinear", "svmlight-model"]:
        if kernel == "linear" and nb_classes < 3:
            predictors.append(ovoparse.load_model(ovoparse.dumps(model, format)))
        else:
            with pytest.raises(ValueError, match=r"cannot hold the (scaling of the inputs|rbf kernel)"):
                ovoparse.dumps(model, format)
    for predictor in predictors:
        np.testing.assert_allclose(predictor.predict(raw), expected, atol=1e-4)
    np.testing.assert_allclose(model.predict(csr_matrix(raw)), expected, atol=1e-4)


@pytest.mark.parametrize("format", ["libsvm", "mysvm", "svmlight-model"])
def test_the_targets_scaling_folds_into_any_kernel(grammar, format):
    model = ovoparse.load_model(SMALL.replace("mean 1 2\ndev 3 4\n", ""), grammar=grammar)
    written = ovoparse.load_model(ovoparse.dumps(model, format))
    assert written.predict([[1, 2]]) == pytest.approx([6 * np.exp(-1) + 5])


@pytest.mark.parametrize("form", FORMS)
def test_weights(grammar_of, form):
    model = ovoparse.load_model(f"b 7\n{FORMS[form]}{TARGET_FORMS[form]}w 1 2 3\n", grammar=grammar_of(WEIGHTS))
    scaled = np.array([4, 5, 6]) * (SLOPES if form == "slope" else abs(SLOPES)) + SHIFTS
    assert model.predict([[4, 5, 6]]) == pytest.approx([4 * (scaled @ [1, 2, 3] + 7) + 50])


def test_a_feature_that_no_vector_has_is_scaled_too_and_one_beyond_is_refused(grammar):
    model = ovoparse.load_model(SMALL.replace(" 2:1", ""), grammar=grammar)
    assert model.predict([[4, 6]]) == pytest.approx([6 * np.exp(-1) + 5])
    with pytest.raises(ValueError, match="takes 2"):
        model.predict([[4, 6, 1]])


@pytest.mark.parametrize(
    ("old", "new", "code", "line"),
    [
        ("mean 1 2", "mean 1", "number-count", 3),
        ("dev 3 4", "dev 3 4 5", "number-count", 4),
        ("ydev 6", "ydev 6\nydev 6", "number-count", 6),
        ("dev 3 4", "dev 3 0", "out-of-range", 4),
        ("dev 3 4", "dev 3 -1", "out-of-range", 4),
        ("dev 3 4", "dev 3 nan", "not-finite", 4),
        ("dev 3 4\n", "", "missing-key", 3),
        ("dev 3 4", "dev 3 4\nslope 1 1", "repeated-key", 5),
    ],
)
def test_faults(grammar, old, new, code, line):
    found = ovoparse.check(SMALL.replace(old, new), grammar=grammar)
    assert [(fault.code, fault.line) for fault in found] == [(code, line)]


def test_a_classifier_has_no_target_to_scale(grammar):
    text = SMALL.replace("svr", "svc a 1 c 1") + "sv -1; 1:2\n"
    assert [found.code for found in ovoparse.check(text, grammar=grammar)] == ["key-mismatch"]


def test_info_diff_and_hover(grammar):
    def load(text):
        return ovoparse.load_model(text, grammar=grammar)

    model = load(SMALL)
    assert "(x − mean)/deviation" in str(ovoparse.info(model))
    assert "deviation of feature 2" in str(ovoparse.diff(model, load(SMALL.replace("dev 3 4", "dev 3 5"))))
    assert not ovoparse.diff(model, load(SMALL.replace("scaled", "raw").replace("1:1 2:1", "1:4 2:6"))).changes
    assert "input deviation 2 of 2" in said(SMALL, grammar=grammar)[3]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (
            'start: vocabulary_2 "b" intercept _NL _scaling* support_vector+\n'
            'support_vector: "sv" coefficient ";" pair* _NL\ncoefficient: NUMBER',
            "nothing says whether",
        ),
        ("%import ovoparse (vectors_are_unscaled)" + WEIGHTS.replace('"b"', 'vectors_are_unscaled "b"'), "always"),
        (VECTORS.replace("start: vocabulary_2", "start:"), "without vocabulary_2"),
    ],
)
def test_a_grammar_must_say_what_is_scaled(grammar_of, rules, message):
    assert any(message in found.message for found in ovoparse.check(SMALL, grammar=grammar_of(rules)))
