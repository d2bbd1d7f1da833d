"""The example grammar for VMAF's models, against their formula."""

import json
from pathlib import Path

import numpy as np
import pytest

import ovoparse

FOLDER = Path(__file__).parents[2] / "examples/vmaf"
GRAMMAR = FOLDER / "vmaf.lark"
SAMPLE = (FOLDER / "sample.json").read_text("utf-8")


@pytest.mark.parametrize("layout", [{}, {"indent": 4, "sort_keys": True}, {"separators": (",", ":")}])
def test_scores(layout):
    model = ovoparse.load_model(json.dumps(json.loads(SAMPLE), **layout) + "\n", grammar=GRAMMAR)
    features = np.array([[0.95, 6.5, 0.9], [0.7, 1.0, 0.35]])
    scaled = features * [2.5, 0.05, 1.25] + [-1.5, 0, -0.25]
    vectors = np.array([[0.9, 0.4, 1], [0.2, 0, 0.1], [0.5, 0.75, 0.3]])
    values = np.exp(-0.5 * ((scaled[:, None] - vectors) ** 2).sum(axis=2)) @ [1.5, -1, -0.5] + 0.5
    np.testing.assert_allclose(model.predict(features), np.clip((values + 0.25) / 0.0125, 0, 100), rtol=1e-12)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("2.5, 0.05", "2.5", "number-count"),
        ("[0.0, 100.0]", "[100.0, 0.0]", "out-of-range"),
        ("total_sv 3", "total_sv 4", "support-vector-count"),
        ('"intercepts"', '"intercept"', "missing-key"),
        ('"linear_rescale"', '"none"', "key-mismatch"),
    ],
)
def test_faults(old, new, code):
    assert {found.code for found in ovoparse.check(SAMPLE.replace(old, new), grammar=GRAMMAR)} == {code}


def test_the_bounds_are_shown_compared_and_never_dropped():
    linear = SAMPLE.replace("rbf\\ngamma 0.5", "linear")
    model = ovoparse.load_model(linear, grammar=GRAMMAR)
    assert model.predict([[-9, 0, 0], [9, 0, 0]]).tolist() == [0, 100]
    assert "at least 0 and at most 100" in str(ovoparse.info(model))
    other = ovoparse.load_model(linear.replace("100.0]", "110.0]"), grammar=GRAMMAR)
    assert "110" in str(ovoparse.diff(model, other))
    for format in ("libsvm", "mysvm"):
        with pytest.raises(ValueError, match="bound on predictions"):
            ovoparse.dumps(model, format)
    with pytest.raises(ValueError, match="upper bound"):
        ovoparse.to_sklearn(model)
