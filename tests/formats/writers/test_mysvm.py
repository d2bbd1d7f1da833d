"""mySVM's sections and example sets."""

import numpy as np
import pytest

import ovoparse
from ovoparse.formats.writers import mysvm
from ovoparse.model.matrix import to_dense

EXAMPLES = "@examples\nb 0.25\nformat xya\n1.5 0 2 0.5\n0 0 -1.5 0\n-1 2 3 -0.5\n"
KERNELS = [
    "type dot",
    "type polynomial\ndegree 3",
    "type radial\ngamma 0.1",
    "type neural\na 0.5\nb -1",
    "type anova\ngamma 0.5\ndegree 2",
    "type user\nparam_i_1 4\nparam_f_2 0.5",
    "type user2\nparam_i 17 4\nparam_f 0 0.5",
    "type lin_dot\na -2\nb 3",
    "type exponential\nlambda 0.5",
    "type fourier\nN 2",
    "type reg_fourier\nq 0.5",
    "type zero",
    "type lintransform\na 2\nb 1\n@kernel\ntype regularized\n@kernel\ntype radial\ngamma 2",
    "type sum_aggregation\nnumber_parts 2\nrange 1 2\nrange 2 2\n@kernel\ntype prod_aggregation\nnumber_parts 1\n"
    "range 2 2\n@kernel\ntype dot\n@kernel\ntype radial\ngamma 1",
]


@pytest.mark.parametrize("kernel", KERNELS)
def test_every_kernel_reads_back(kernel):
    model = ovoparse.load_model(f"@kernel\n{kernel}\n{EXAMPLES}")
    text = ovoparse.dumps(model)
    assert ovoparse.check(text) == []
    assert ovoparse.load_model(text).kernel == model.kernel


def test_parameters_read_back():
    parameters = (
        "C 2.5 L+ 2 epsilon- 0.1 quadraticLoss+ unbiased min_prediction -3 cv 4 cv_window 2 search_C g cmax 9 "
        "max_iterations 20000000000 is_zero 1e-12 print_w\ndelimiter ';'\nformat xy\n"
    )
    model = ovoparse.load_model(f"@parameters\n{parameters}@kernel\ntype dot\n{EXAMPLES}")
    back = ovoparse.load_model(ovoparse.dumps(model))
    assert (back.parameters, back.output) == (model.parameters, model.output)
    assert np.array_equal(back.predict([[1, 2]]), model.predict([[1, 2]]))


@pytest.mark.parametrize(
    ("order", "delimiter", "rest"),
    [
        ("xy", " ", "format xya\n1.5 0 2 0.5\n0 0 -1.5 0\n-1 2 3 -0.5\n"),
        ("yx", ",", "delimiter ','\nformat yxa\n2,1.5,0,0.5\n-1.5,0,0,0\n3,-1,2,-0.5\n"),
        ("sparse", " ", "format sparse\n1:1.5 y:2 a:0.5\ny:-1.5\n1:-1 2:2 y:3 a:-0.5\n"),
    ],
)
def test_the_bare_set_is_laid_out_as_mysvm_does(order, delimiter, rest):
    model = ovoparse.load_model(f"@kernel\ntype dot\n{EXAMPLES}")
    bare = b"".join(mysvm.example_set(model, order, delimiter))
    assert bare.decode() == f"# svm example set\ndimension 2\nnumber 3\nb 0.25\n{rest}"
    assert np.array_equal(to_dense(ovoparse.load_model(mysvm.sections(model), bare).vectors), model.vectors)


def test_a_dot_as_delimiter_gives_decimal_commas():
    model = ovoparse.load_model(f"@kernel\ntype dot\n{EXAMPLES}")
    assert b"".join(mysvm.example_set(model, "xy", ".")).endswith(b"format xya\n1,5.0.2.0,5\n0.0.-1,5.0\n-1.2.3.-0,5\n")
