"""No check depends on what the others have reported, so a fault is explained as well beside another as alone."""

import pytest

import ovoparse

MODEL = """\
svm_type c_svc
kernel_type rbf
gamma 0.5
nr_class 2
total_sv 4
rho 0
label 1 -1
nr_sv 2 2
SV
1 1:0
1 1:1
-1 1:5
-1 1:6
"""


def findings(text):
    return {(found.code, found.message, found.fix and found.fix.message) for found in ovoparse.check(text)}


@pytest.mark.parametrize(
    ("old", "new", "explanation"),
    [
        ("nr_sv 2 2", "nr_sv 2 3", "signs show 2"),
        ("nr_sv 2 2\n", "", "add the line `nr_sv 2 2`"),
    ],
)
def test_the_signs_explain_the_sizes_beside_an_unrelated_error(old, new, explanation):
    faulty = MODEL.replace(old, new)
    (alone,) = findings(faulty)
    assert explanation in str(alone)
    assert findings(faulty.replace("gamma 0.5", "gamma -0.5")) > {alone}
