"""mySVM's `@parameters` and `@kernel`: their defaults, their ranges and how their keys fit together."""

import pytest

import ovoparse
from tests.support import faults, only

SET = "@examples\nformat xya\ndelimiter ' '\n1 2 3 1 0.5\n2 1 0 -1 -0.5\n"


def parameters(text):
    return dict(ovoparse.load_model(f"@parameters\n{text}\n@kernel\ntype dot\n{SET}".encode()).parameters)


def test_the_defaults():
    assert parameters("") == {
        "task": "regression",
        "C": 0,
        "nu": None,
        "L+": 1,
        "L-": 1,
        "epsilon+": 0,
        "epsilon-": 0,
        "biased": True,
        "scale": True,
        "min_prediction": None,
        "format": "yx",
        "delimiter": " ",
        "cross_validation": 0,
        "cv_window": 0,
        "search_C": "n",
        "cmin": 1,
        "cmax": 1,
        "cdelta": 1,
        "search_stop": 0,
        "working_set_size": 10,
        "max_iterations": 100_000,
        "shrink_const": 50,
        "descend": 1e-15,
        "is_zero": 1e-10,
        "convergence_epsilon": 1e-3,
        "kernel_cache": 256,
        "verbosity": 3,
        **dict.fromkeys(["balance_cost", "quadraticLoss+", "quadraticLoss-", "cv_inorder", "print_w"], False),
        "loo_estim": False,
    }


REAL = ["C", "nu", "L+", "L-", "epsilon+", "epsilon-", "min_prediction", "cmin", "cmax", "cdelta", "descend"]
WHOLE = ["cross_validation", "search_stop", "working_set_size", "max_iterations", "shrink_const", "kernel_cache"]


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        *((f"{key} 0.5", {key: 0.5}) for key in [*REAL, "is_zero", "convergence_epsilon"]),
        *((f"{key} 4", {key: 4}) for key in [*WHOLE, "verbosity"]),
        *((key, {key: True}) for key in ["balance_cost", "quadraticLoss+", "cv_inorder", "print_w", "loo_estim"]),
        ("pattern", {"task": "pattern"}),
        ("distribution pattern", {"task": "distribution"}),
        ("unbiased no_scale", {"biased": False, "scale": False}),
        ("pattern regression no_scale scale loo_estim no_loo_estim unbiased biased", {}),
        ("c 2 # two\nC 3", {"C": 3.0}),
        ("L 2", {"L+": 2.0, "L-": 2.0}),
        ("Lpos 2 Lneg 0", {"L+": 2.0, "L-": 0.0}),
        ("epsilon 2 epsilon- 3", {"epsilon+": 2.0, "epsilon-": 3.0}),
        ("quadraticloss", {"quadraticLoss+": True, "quadraticLoss-": True}),
        ("quadraticloss-", {"quadraticLoss-": True}),
        ("cv\nC 2", {"cross_validation": 10, "C": 2.0}),
        ("cv 5 cv_window 2", {"cross_validation": 5, "cv_window": 2, "cv_inorder": True}),
        ("search_c Multiply Cmin 2 Cmax 8 Cdelta 2", {"search_C": "m", "cmin": 2.0, "cmax": 8.0, "cdelta": 2.0}),
        ("is_zero 0,5", {"is_zero": 0.5}),
        ("format sparse delimiter ';'", {"format": "sparse", "delimiter": ";"}),
    ],
)
def test_each_key_sets_its_parameter(text, changes):
    defaults = parameters("")
    found = {key: value for key, value in parameters(text).items() if value != defaults[key]}
    assert found == changes
    assert all(type(found[key]) is type(changes[key]) for key in found)


@pytest.mark.parametrize(
    ("key", "good", "bad"),
    [
        *((key, 0, -1) for key in ["nu", "L+", "L-", "epsilon", "epsilon+", "epsilon-", "cv", "cv_window", "cmin"]),
        *((key, 0, -1) for key in ["search_stop", "max_iterations", "convergence_epsilon", "kernel_cache"]),
        *((key, 1e-9, 0) for key in ["L", "cmax", "cdelta", "is_zero"]),
        ("nu", 1, 1.5),
        ("verbosity", 5, 6),
        ("working_set_size", 2, 1),
        ("shrink_const", 1, 0),
    ],
)
def test_each_range(key, good, bad):
    assert faults(f"@parameters\n{key} {good}\n") == []
    assert faults(f"@parameters\n{key} {bad}\n") == [("out-of-range", 2, len(key) + 2)]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("cmin 5\ncmax 2", 2, "above cmax"),
        ("search_C a\ncmin 3", 3, "above cmax"),
        ("search_C m\ncmax 5\ncdelta 0.5", 4, "never end"),
        ("search_C m\ncmax 5", 2, "never end"),
        ("search_C m\ncmin 0\ncdelta 2", 3, "never end"),
        ("search_C a\ncmax 5\ncdelta 1e-20", 4, "never end"),
        ("cv 1", 2, "nothing to train on"),
        ("cv 3\ncv_window 3", 3, "leaves none"),
        ("cv_window 3", 2, "no effect"),
    ],
)
def test_parameters_that_conflict(text, line, words):
    found = only(f"@parameters\n{text}\n")
    assert (found.code, found.line) == ("parameter-conflict", line)
    assert words in found.message


SUM = "@kernel\ntype sum_aggregation\n"
DOT = "@kernel\ntype dot\n"


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("@parameters\ngamma 1\n", ("unexpected-text", 2, 1)),
        ("@parameters\ncv 2.5\n", ("not-integer", 2, 4)),
        ("@parameters\nC nan\n", ("not-finite", 2, 3)),
        ("@parameters\nsearch_C x\n", ("unexpected-text", 2, 10)),
        ("@parameters\n@parameters\n", ("repeated-section", 2, 1)),
        (f"@paramters\npattern\nC 1\n{DOT}", ("misspelt-keyword", 1, 1)),
        (f"# mine\npattern\nC 1\nno_scale\n{DOT}", ("missing-token", 2, 1)),
        ("type radial\ngamma 1\n@parameters\n", ("missing-token", 1, 1)),
        (DOT + DOT, ("repeated-section", 3, 1)),
        ("@kernel\n@parameters\n", ("missing-key", 1, 1)),
        ("@kernel\ntype gaussian\n", ("unexpected-text", 2, 6)),
        *((f"@kernel\ntype {type}\n", ("missing-key", 2, 6)) for type in ["polynomial", "radial", "exponential"]),
        *((f"@kernel\ntype {type}\n", ("missing-key", 2, 6)) for type in ["fourier", "reg_fourier", "aggregation"]),
        ("@kernel\ntype anova\ngamma 1\n", ("missing-key", 2, 6)),
        ("@kernel\ntype radial\ngamma 0\n", ("out-of-range", 3, 7)),
        ("@kernel\ntype polynomial\ndegree 2.9\n", ("not-integer", 3, 8)),
        ("@kernel\ntype reg_fourier\nq 1\n", ("out-of-range", 3, 3)),
        ("@kernel\ntype user\nparam_f_1 nan\n", ("not-finite", 3, 11)),
        ("@kernel\ntype user2\nparam_i 100 1\n", ("out-of-range", 3, 9)),
        (f"@kernel\ntype lintransform\na -1\n{DOT}", ("out-of-range", 3, 3)),
        ("@kernel\ntype regularized\n", ("kernel-parts", 2, 6)),
        (f"{SUM}number_parts 0\n", ("out-of-range", 3, 14)),
        (f"{SUM}number_parts 2\nrange 1 2\n{DOT}", ("kernel-parts", 3, 14)),
        (f"{SUM}number_parts 2\nrange 1 2\n{DOT * 2}", ("kernel-parts", 3, 14)),
        (f"{SUM}number_parts 2\nrange 1 2\nrange 3 3\n{DOT}", ("kernel-parts", 3, 14)),
        (f"{SUM}number_parts 1\nrange 1 2\nrange 3 3\n{DOT * 2}", ("kernel-parts", 3, 14)),
        (f"{SUM}number_parts 1\nrange 1 2\n{DOT * 2}", ("repeated-section", 7, 1)),
        (f"{SUM}number_parts 1\nrange 1 2\ngamma 1\n{DOT}", ("foreign-key", 5, 1)),
        (f"{SUM}number_parts 1\nrange 0 2\n{DOT}", ("kernel-range", 4, 7)),
        (f"{SUM}number_parts 1\nrange 3 2\n{DOT}", ("kernel-range", 4, 7)),
        (f"{SUM}number_parts 1\nrange 2 3\n{SUM}number_parts 1\nrange 2 3\n{DOT}", ("kernel-range", 8, 7)),
        ("@kernel\ntype reg\n" * 40 + DOT, ("too-deep", 64, 6)),
    ],
)
def test_one_slip_is_one_error(text, fault):
    found = only(text)
    assert (found.code, found.line, found.column, found.severity) == (*fault, "error")


@pytest.mark.parametrize("examples", [SET, "@examples\n1 1 2 3\n", "@examples\ndimension 3\nformat sparse\n1 1:1\n"])
def test_a_range_must_lie_within_the_dimension(examples):
    assert faults(f"{SUM}number_parts 1\nrange 2 3\n{DOT}{examples}") == []
    assert faults(f"{SUM}number_parts 1\nrange 2 4\n{DOT}{examples}") == [("kernel-range", 4, 7)]


def test_sparse_data_without_a_dimension_does_not_bound_a_range():
    assert faults(f"{SUM}number_parts 1\nrange 2 4\n{DOT}@examples\nformat sparse\n1 1:1\n") == []


@pytest.mark.parametrize(
    ("text", "meant", "fault"),
    [
        ("radial\ngamma 1,5", "radial\ngamma 1.5", ("decimal-comma", 3, 7)),
        ("Radial\ngamma 1", "radial\ngamma 1", ("keyword-case", 2, 6)),
        ("radial\ngamma 1\ndegree 3", "radial\ngamma 1", ("foreign-key", 4, 1)),
        ("neural\na 2 b 3", "neural\na 2\nb 3", ("second-key", 3, 5)),
        (
            "aggregation\nrange 1 2\nnumber_parts 1\n@kernel",
            f"sum_aggregation\nnumber_parts 1\nrange 1 2\n{DOT}",
            ("kernel-parts", 4, 1),
        ),
    ],
)
def test_what_mysvm_would_misread_is_read_as_meant_with_a_warning(text, meant, fault):
    text, meant = (f"@kernel\ntype {kernel}\n{SET}" for kernel in (text, meant))
    assert faults(text) == [fault]
    with pytest.warns(ovoparse.FileWarning):
        kernel = ovoparse.load_model(text.encode()).kernel
    assert kernel == ovoparse.load_model(meant.encode()).kernel
