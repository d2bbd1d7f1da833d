"""Trained mySVM models: their tasks, their scaling, and the files that they are spread over."""

import sys
from itertools import permutations

import numpy as np
import pytest

import ovoparse
from tests.support import faults, fitted, numbers, run

DOT = "@kernel\ntype dot\n"
TRAINED = "# svm example set\ndimension 1\nnumber 3\nb 0.5\nformat xya\n1 10 -1\n3 20 0\n5 60 1\n"
"""x has mean 3 and deviation 2, and y has mean 30 and deviation √700."""


@pytest.fixture
def predict(tmp_path):
    """The command on files that have these texts."""

    def on(*texts, options=()):
        for number, text in enumerate(texts):
            (tmp_path / str(number)).write_text(text)
        return run("predict", *options, *(tmp_path / str(number) for number in range(len(texts))))

    return on


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("settings", "values", "labels"),
    [
        ("no_scale", [-3.5, 10.5, 16.5], None),
        ("", 30 + 700**0.5 * np.array([-3.5, 0, 1.5]), None),
        ("min_prediction 5", [5, 30, 30 + 700**0.5 * 1.5], None),
        ("pattern", [-3.5, 0, 1.5], [-1, -1, 1]),
        ("pattern no_scale", [-3.5, 10.5, 16.5], [-1, 1, 1]),
        ("distribution", [-3.5, 0, 1.5], [-1, -1, 1]),
    ],
)
def test_the_task_and_the_scaling_give_the_value(predict, settings, values, labels):
    files = f"@parameters\n{settings}\n{DOT}", TRAINED, "format x\n-1\n2.5\n4\n"
    decided = predict(*files, options=["--decision"]).stdout
    np.testing.assert_allclose(np.loadtxt(decided.splitlines()), values, atol=1e-12)
    assert predict(*files).stdout.split() == (list(map(str, labels)) if labels else decided.split())


def test_constant_targets_are_shifted_and_not_stretched():
    model = ovoparse.load_model(f"{DOT}@examples\nb 0.5\nformat xya\n1 7 -1\n3 7 0\n5 7 1\n".encode())
    assert model.predict([[4]]).tolist() == [8.5]


@pytest.mark.parametrize("order", ["xya", "yxa", "axy", "ayx", "sparse"])
def test_without_parameters_the_targets_tell_the_task(order):
    def task(*targets, head=""):
        fields = [{"x": "4 5", "y": target, "a": "0.5"} for target in targets]
        rows = ["1:4 y:{y} a:{a}".format(**f) if order == "sparse" else " ".join(map(f.get, order)) for f in fields]
        return ovoparse.load_model(f"{head}{DOT}@examples\nformat {order}\n{chr(10).join(rows)}".encode()).task

    assert task("1", "-1") == "classification"
    assert task("1", "0") == task("1", "-1", head="@parameters\n") == "regression"


def test_the_sections_may_be_in_any_files_in_any_order(predict):
    sections = ["@parameters\nno_scale\n", "@kernel\ntype polynomial\ndegree 2\n", TRAINED]
    data = "@examples\nformat x\n1\n"
    for order in permutations(sections):
        assert predict(*order, data).stdout == "32.5\n"
        assert predict("".join(order), data).stdout == "32.5\n"
        assert predict("".join(order) + data + data).stdout == "32.5\n32.5\n"
        assert ovoparse.load_model(*map(str.encode, order)).predict([[1]]).tolist() == [32.5]
    assert [faults(section) for section in sections] == [[], [], []]


@pytest.mark.parametrize(
    ("defaults", "data"),
    [
        ("", "7 2\n"),
        ("", "7 1:2\n"),
        ("", "x,class\n2,a\n"),
        ("format x", "2\n"),
        ("format xy delimiter ';'", "2,0;7\n"),
        ("format sparse", "1:2 y:7\n"),
    ],
)
def test_data_without_a_header_follows_the_parameters(predict, defaults, data):
    assert predict(f"@parameters\nno_scale {defaults}\n{DOT}", TRAINED, data).stdout == "8.5\n"


@pytest.mark.parametrize("section", ["@parameters\n", DOT])
def test_a_section_in_two_files_is_an_error(section):
    found = ovoparse.check(section.encode(), TRAINED.encode(), section.encode())
    assert [fault.code for fault in found] == ["repeated-section"]


def test_a_set_without_alphas_is_no_model(predict):
    result = predict(f"{DOT}@examples\n1 2\n", "1 2\n")
    assert result.exit_code == 1
    assert "examples without alphas" in result.stderr


def trained_set(**options):
    svc, X, y = fitted(classes=2, C=100, **options)
    rows = zip(svc.support_vectors_, 2 * y[svc.support_] - 1, svc.dual_coef_[0], strict=True)
    lines = [f"@parameters\npattern no_scale\n@examples\nformat xya\nb {svc.intercept_[0]}"]
    return "\n".join(lines + [numbers([*x, target, alpha]) for x, target, alpha in rows]).encode(), svc, X


def test_without_a_kernel_it_is_dot_with_a_warning():
    text, svc, X = trained_set(kernel="linear")
    assert ovoparse.check(text) == []
    with pytest.warns(ovoparse.FileWarning, match="taken to be dot"):
        model = ovoparse.load_model(text)
    np.testing.assert_allclose(model.decision_function(X), svc.decision_function(X))


def test_a_forgotten_kernel_is_refused_if_the_margin_shows_it():
    text, svc, X = trained_set(kernel="rbf")
    with pytest.raises(ovoparse.InvalidFile, match="it is not dot"):
        ovoparse.load_model(text)
    model = ovoparse.load_model(b"@kernel\ntype radial\ngamma 0.3\n", text)
    np.testing.assert_allclose(model.decision_function(X), svc.decision_function(X))


@pytest.mark.parametrize(
    ("kernel", "given"),
    [
        ("user\nparam_i_1 3\nparam_f_5 0.5", {"param_i_1": 3, "param_f_5": 0.5}),
        ("user2\nparam_i 0 3\nparam_f 99 0.5", {"param_i_0": 3, "param_f_99": 0.5}),
    ],
)
def test_a_user_kernel_is_the_users_function(predict, tmp_path, monkeypatch, kernel, given):
    files = f"@parameters\nno_scale\n@kernel\ntype {kernel}\n", TRAINED, "format x\n2\n"
    refused = predict(*files)
    assert refused.exit_code == 2
    assert "--user-kernel" in refused.stderr
    (tmp_path / "own_kernel.py").write_text(f"def k(X, S, given):\n    return X @ S.T * (given == {given})\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert predict(*files, options=["--user-kernel", "own_kernel:k"]).stdout == "8.5\n"
    del sys.modules["own_kernel"]


@pytest.mark.parametrize(("function", "words"), [(lambda *_: 1 / 0, "ZeroDivisionError"), (lambda *_: 1, "shape")])
def test_a_faulty_user_kernel_is_explained(function, words):
    with pytest.raises(ValueError, match=words):
        ovoparse.load_model(b"@kernel\ntype user\n", TRAINED.encode(), user_kernel=function).predict([[1]])
