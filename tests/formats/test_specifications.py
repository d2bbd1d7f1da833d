"""What the specifications of OVO and mySVM allow, though their tools seldom write it."""

import pytest

import ovoparse
from ovoparse.model.matrix import to_dense
from tests.support import fitted, ovo_text

FRACTIONAL = "ovo 2 2\npolynomial gamma 0.5 2.5 1\ncat 1\ndog 1\n-1 1\n0 1\n1 0\n0.25\n"
IGNORE_WARNING = pytest.mark.filterwarnings("ignore:.*fractional-degree")


def test_a_fractional_degree_is_a_warning():
    assert [(found.code, found.severity) for found in ovoparse.check(FRACTIONAL)] == [("fractional-degree", "warning")]


@IGNORE_WARNING
@pytest.mark.parametrize("kernel", ["polynomial gamma 0.5 2.5 1", "polynomial 2.5 1"])
def test_a_fractional_degree_is_evaluated_and_written_back(kernel):
    model = ovoparse.load_model(FRACTIONAL.replace("polynomial gamma 0.5 2.5 1", kernel), tool="caisar")
    for same in (model, ovoparse.load_model(ovoparse.dumps(model, "ovo"))):
        assert same.decision_function([[6, 16]]) == pytest.approx([-(9**2.5) + 4**2.5 + 0.25])
    with pytest.raises(OverflowError, match="base is below 0"):
        model.predict([[-6, 0]])


@IGNORE_WARNING
@pytest.mark.parametrize(("format", "options"), [("libsvm", {}), ("mysvm", {}), ("ovo", {"tool": "saver"})])
def test_tools_of_whole_degrees_are_refused(format, options):
    with pytest.raises(ValueError, match=r"cannot hold .* fractional_polynomial kernel"):
        ovoparse.dumps(ovoparse.load_model(FRACTIONAL), format, **options)


@pytest.mark.parametrize("kernel", ["polynomial gamma 0.5 2.5 0", "polynomial 2.5 0", "polynomial 2.5 100"])
def test_the_audits_cope_with_a_fractional_degree(kernel):
    lines = ovo_text(fitted(1, 3, rows=60)[0]).splitlines()
    lines[1] = kernel
    assert "fractional-degree" in [found.code for found in ovoparse.check("\n".join(lines) + "\n")]


ROWS = {
    "xy": "1.5 -2 3e1 1\n4  .5 -1\n",
    "sparse": "1:1.5 2:-2 3:3e1 y:1\n-1 1:4 3:.5 \n",
}


@pytest.mark.parametrize(
    ("format", "delimiter"), [("xy", ":"), *((format, char) for format in ROWS for char in "xayN_@")]
)
def test_any_character_delimits_mysvms_fields(format, delimiter):
    rows = ROWS[format].replace(" ", delimiter)
    data = ovoparse.load_data(f"@examples\nformat {format}\ndelimiter '{delimiter}'\n{rows}")
    assert to_dense(data.features).tolist() == [[1.5, -2, 30], [4, 0, 0.5]]
    assert data.y.tolist() == [1, -1]


@pytest.mark.parametrize("delimiter", "x:")
def test_a_model_with_such_a_delimiter_is_written_back(delimiter):
    rows = "1 2 1 0.5\n3 4 -1 -0.5\n".replace(" ", delimiter)
    sections = f"@parameters\npattern\nno_scale\ndelimiter '{delimiter}'\n@kernel\ntype dot\n@examples\nb 0\n"
    model = ovoparse.load_model(f"{sections}format xya\n{rows}")
    assert ovoparse.load_model(ovoparse.dumps(model, "mysvm")).decision_function([[1, 2]]).tolist() == [-3]
