"""A kernel's width in place of its gamma."""

import numpy as np
import pytest
from sklearn.svm import SVC

import ovoparse
from tests.support import blobs, numbers

GRAMMAR = """
%import ovoparse (NUMBER, BLANKS, _NL, value, vocabulary_2, gamma_defaults_to_auto)
%ignore BLANKS
start: vocabulary_2 gamma_defaults_to_auto (rbf | laplacian) (sigma | gamma)* _NL intercept _NL support_vector+
rbf: "gauss"
laplacian: "laplace"
sigma: "width" NUMBER
gamma: "g" NUMBER
intercept: NUMBER
support_vector: coefficient ":" value+ _NL
coefficient: NUMBER
"""


@pytest.fixture
def grammar(tmp_path):
    path = tmp_path / "widths.lark"
    path.write_text(GRAMMAR, "utf-8")
    return path


@pytest.mark.parametrize(("kernel", "expected"), [("gauss", np.exp(-25 / 32)), ("laplace", np.exp(-7 / 4))])
def test_values(grammar, kernel, expected):
    model = ovoparse.load_model(f"{kernel} width 4\n0\n1: 0 0\n", grammar=grammar)
    assert model.predict([[3, 4]]) == pytest.approx([expected])


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ("width 0", "out-of-range"),
        ("width -2", "out-of-range"),
        ("width 1e-200", "out-of-range"),
        ("width nan", "not-finite"),
        ("width 1 g 3", "repeated-key"),
    ],
)
def test_faults(grammar, keys, code):
    assert [found.code for found in ovoparse.check(f"gauss {keys}\n0\n1: 0 0\n", grammar=grammar)] == [code]


def test_the_audit_speaks_of_sigma(grammar):
    svc = SVC(gamma=0.125, C=10).fit(*blobs(1, 2, rows=90))
    rows = zip(svc.dual_coef_[0], svc.support_vectors_, strict=True)
    body = f"{svc.intercept_[0]}\n" + "".join(f"{alpha}: {numbers(row, 17)}\n" for alpha, row in rows)
    assert ovoparse.check(f"gauss width 2\n{body}", grammar=grammar) == []
    (found,) = ovoparse.check(f"gauss width 1\n{body}", grammar=grammar)
    assert found.message == "width looks edited"
    assert float(found.fix.message.removeprefix("write ")) == pytest.approx(2, rel=0.01)
