"""SVMlight's models: their values by the formula, the cut into classes, and the header's counts."""

import numpy as np
import pytest

import ovoparse
from tests.support import edited, faults, only, run

MODEL = """\
SVM-light Version V6.02
0 # kernel type
3 # kernel parameter -d
0.25 # kernel parameter -g
0.5 # kernel parameter -s
-2 # kernel parameter -r
empty# kernel parameter -u
3 # highest feature index
10 # number of training documents
4 # number of support vectors plus 1
0.5 # threshold b, each following line is a SV (starting with alpha*y)
0.5 1:1 3:2 #first
1.5 2:-1 3:1 #
-2 1:0.5
"""
S, ALPHAS = np.array([[1, 0, 2, 0], [0, -1, 1, 0], [0.5, 0, 0, 0]]), np.array([0.5, 1.5, -2])
X = np.random.default_rng(0).normal(size=(6, 4))


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("type", "kernel"),
    [
        (0, lambda x, s: x @ s),
        (1, lambda x, s: (0.5 * x @ s - 2) ** 3),
        (2, lambda x, s: np.exp(-0.25 * sum((x - s) ** 2))),
        (3, lambda x, s: np.tanh(0.5 * x @ s - 2)),
    ],
)
def test_the_value_is_the_kernel_sum_less_b(type, kernel):
    model = ovoparse.load_model(edited(MODEL, 2, f"{type} # kernel type").encode())
    np.testing.assert_allclose(model.predict(X), [ALPHAS @ [kernel(x, s) for s in S] - 0.5 for x in X])


def test_a_custom_kernel_needs_a_function_and_gives_it_the_parameters():
    text, seen = edited(edited(MODEL, 2, "4"), 7, "my own # kernel parameter -u").encode(), {}
    with pytest.raises(ValueError, match="user_kernel="):
        ovoparse.load_model(text).predict(X[:, :3])
    model = ovoparse.load_model(text, user_kernel=lambda x, s, given: seen.update(given) or abs(x @ s.T))
    np.testing.assert_allclose(model.predict(X[:, :3]), abs(X @ S.T) @ ALPHAS - 0.5)
    assert seen == {"degree": 3, "gamma": 0.25, "factor": 0.5, "coef0": -2, "custom": "my own"}


@pytest.mark.parametrize("version", ["V5.00", "V6.01", "V6.20", "7-beta"])
def test_any_version_is_read(version):
    assert faults(MODEL.replace("V6.02", version)) == []


@pytest.mark.usefixtures("either_way")
def test_a_ranking_model_is_one_vector_of_weights():
    lines = [*edited(edited(MODEL, 10, "2"), 11, "0").splitlines()[:11], "1 qid:0 1:2 3:-1 #"]
    np.testing.assert_allclose(ovoparse.load_model("\n".join(lines).encode()).predict(X), 2 * X[:, 0] - X[:, 2])


@pytest.mark.parametrize(
    ("options", "keywords", "printed"),
    [
        ([], {}, "-0.25 0 0.25 0.5"),
        (["--classes=-1,1"], {"classes": (-1, 1)}, "-1 1 1 1"),
        (["--classes=0,1"], {"classes": (0, 1)}, "0 0 0 1"),
        (["--classes=ham,spam"], {"classes": ("ham", "spam")}, "ham spam spam spam"),
        (["--classes=0,1", "--threshold=0.25"], {"classes": (0, 1), "threshold": 0.25}, "0 0 1 1"),
        (["--threshold=0.3"], {"threshold": 0.3}, "-1 -1 -1 1"),
    ],
)
def test_the_value_is_cut_into_classes_on_request(tmp_path, options, keywords, printed):
    (tmp_path / "model").write_text(MODEL)
    data = "-1 1:-0.5\n1 1:-1\n1 1:-1.5\n1 1:-2\n"
    assert run("predict", *options, tmp_path / "model", "-", stdin=data).stdout.split() == printed.split()
    values = ovoparse.load_model(MODEL.encode()).predict(ovoparse.load_data(data.encode()), **keywords)
    assert [str(value).removesuffix(".0") for value in values] == printed.split()


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("line", "new", "fault"),
    [
        (10, "3", ("support-vector-count", 10, 1)),
        (10, "5", ("support-vector-count", 10, 1)),
        (10, "0", ("out-of-range", 10, 1)),
        (13, None, ("support-vector-count", 10, 1)),
        (8, "2", ("index-too-high", 8, 1)),
        (14, "-2 4:0.5", ("index-too-high", 14, 4)),
        (14, "-2 0:0.5", ("index-zero", 14, 4)),
        (14, "-2 qid:1 1:0.5", ("unsupported", 14, 8)),
        (14, "nan 1:0.5", ("not-finite", 14, 1)),
        (2, "5 # kernel type", ("unexpected-text", 2, 1)),
        (3, None, ("unexpected-text", 3, 6)),
        (7, "# kernel parameter -u", ("unexpected-text", 7, 1)),
        (1, "SVMlight Version V6.02", ("misspelt-keyword", 1, 1)),
        (1, None, ("missing-token", 1, 1)),
    ],
)
def test_one_slip_is_one_error(line, new, fault):
    assert faults(edited(MODEL, line, new)) == [fault]


def test_the_highest_index_may_be_above_every_index_used():
    assert ovoparse.load_model(edited(MODEL, 8, "900").encode()).nb_ins == 900


def test_tree_kernels_are_declined_by_name():
    found = only("SVM-light Version V5.01-TK-1.5\n5 # kernel type\n1 |BT| (S (NP)) |ET|\n")
    assert found.code == "unsupported"
    assert "tree kernels" in found.message
