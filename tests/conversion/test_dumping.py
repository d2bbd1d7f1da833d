"""Write-then-read is exact in every format, and goes to any kind of target."""

import io
import stat
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import ovoparse
from ovoparse import Dataset, Model
from ovoparse.model import Ranges
from ovoparse.model.decision import Platt
from ovoparse.model.kernels import Linear, Polynomial, Rbf, Sigmoid
from ovoparse.model.matrix import to_dense

pytestmark = pytest.mark.filterwarnings("ignore::ovoparse.conversion.ConversionWarning")
quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)
FLOATS = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from([0.0, -0.0, 1.0])
POSITIVE = st.floats(1e-300, 1e300)
DATA = Dataset(np.array([[1.0, 0.5], [0.0, 2.0]]), np.array([1.0, -1.0]))


def same_bits(left, right):
    left, right = (np.ascontiguousarray(to_dense(side)) for side in (left, right))
    return left.shape == right.shape and left.tobytes() == right.tobytes()


def floats(data, *shape):
    return data.draw(arrays(np.float64, shape, elements=FLOATS))


def kernel(data, format):
    choices = [st.just(Linear()), st.builds(Rbf, POSITIVE)]
    if format != "ovo":
        choices.append(st.builds(Sigmoid, POSITIVE, FLOATS))
    factors = (st.just(1.0),) * 2 if format == "mysvm" else (POSITIVE, FLOATS)
    return data.draw(st.one_of(*choices, st.builds(Polynomial, st.integers(0, 9), *factors)))


# Random numbers are no trained model, which the audits may remark on.
@pytest.mark.filterwarnings("ignore::ovoparse.FileWarning", "ignore::RuntimeWarning")
@pytest.mark.parametrize("format", ["ovo", "libsvm", "liblinear", "svmlight-model", "mysvm"])
@quick
@given(data=st.data())
def test_models_survive_bit_for_bit(format, data):
    count, width = data.draw(st.integers(2, 4)), data.draw(st.integers(2, 4))
    classes, pairs = tuple(map(str, range(count))), count * (count - 1) // 2
    if format == "liblinear":
        rows = count if count > 2 else 1
        model = Model("classification", Linear(), floats(data, rows, width), None, floats(data, rows) + 0.0, classes)
    elif format in ("ovo", "libsvm"):
        parts = floats(data, 2 * count, width), floats(data, count - 1, 2 * count), floats(data, pairs)
        positive = int(format == "ovo" and count == 2)
        model = Model("classification", kernel(data, format), *parts, classes, (2,) * count, positive)
        model = replace(model, zero_is_positive=format == "ovo")
        if format == "libsvm":
            model = replace(model, probability=Platt(floats(data, pairs), floats(data, pairs)))
    else:
        parts = floats(data, count, width), floats(data, 1, count), floats(data, 1)
        model = Model("regression" if format == "mysvm" else "score", kernel(data, format), *parts)
    back = ovoparse.load_model(ovoparse.dumps(model, format))
    for name in ("task", "kernel", "classes", "class_sizes", "positive"):
        assert getattr(back, name) == getattr(model, name) or (name, format) == ("class_sizes", "liblinear")
    for name in ("vectors", "intercepts") + ("coefficients",) * (format != "liblinear"):
        assert same_bits(getattr(back, name), getattr(model, name)), name
    if model.probability:
        assert same_bits(back.probability.a, model.probability.a)
        assert same_bits(back.probability.b, model.probability.b)


@pytest.mark.parametrize("format", ["svmlight", "csv", "saver-data", "mysvm"])
@quick
@given(data=st.data())
def test_data_survives_bit_for_bit(format, data):
    rows, width = data.draw(st.integers(1, 5)), data.draw(st.integers(1, 5))
    X = floats(data, rows, width)
    y = floats(data, rows) if format == "saver-data" or data.draw(st.booleans()) else None
    features = X
    if data.draw(st.booleans()):
        features = ovoparse.load_data(ovoparse.dumps(Dataset(X), "svmlight")).features
    text = ovoparse.dumps(Dataset(features, y), format)
    assert ovoparse.check(text) == []
    back = ovoparse.load_data(text)
    assert back.format == format
    assert same_bits(back.features, X)
    assert back.y is None if y is None else same_bits(back.y, y)


@quick
@given(data=st.data())
def test_ranges_survive_bit_for_bit(data):
    count = data.draw(st.integers(0, 4))
    low, high = np.sort(floats(data, 2, count), axis=0)
    target = data.draw(st.none() | st.just((0.1, 0.7, -1e300, 1 / 3)))
    ranges = Ranges((-1.0, 1 / 3), np.arange(count) * 2**60 + 1, low, high, target)
    back = ovoparse.load_ranges(ovoparse.dumps(ranges))
    assert (back.bounds, back.target, back.indices.tolist()) == (ranges.bounds, target, ranges.indices.tolist())
    assert same_bits(np.array([back.low, back.high]), np.array([low, high]))


@pytest.mark.parametrize(
    ("suffix", "magic"), [("", b"1 1:1"), (".gz", b"\x1f\x8b"), (".bz2", b"BZh"), (".xz", b"\xfd7z"), (".zip", b"PK")]
)
def test_the_suffix_packs(tmp_path, suffix, magic):
    path = tmp_path / f"data.svm{suffix}"
    ovoparse.dump(DATA, path)
    assert path.read_bytes().startswith(magic)
    assert same_bits(ovoparse.load_data(path).features, DATA.features)


def test_the_suffix_chooses_the_format_unless_one_is_named(tmp_path):
    ovoparse.dump(DATA, tmp_path / "a.CSV.gz")
    ovoparse.dump(DATA, tmp_path / "b.csv", format="saver-data")
    assert [ovoparse.load_data(tmp_path / name).format for name in ("a.CSV.gz", "b.csv")] == ["csv", "saver-data"]


def test_open_files_get_the_same_text_and_stay_open():
    binary, textual = io.BytesIO(), io.StringIO()
    ovoparse.dump(DATA, binary)
    ovoparse.dump(DATA, textual)
    assert binary.getvalue().decode() == textual.getvalue() == ovoparse.dumps(DATA) == "1 1:1 2:0.5\n-1 2:2\n"


def test_a_refusal_leaves_the_old_file_and_a_success_its_permissions(tmp_path):
    path = tmp_path / "data.svm"
    path.write_text("old")
    path.chmod(0o600)
    with pytest.raises(ValueError, match="a target is a number"):
        ovoparse.dump(replace(DATA, y=np.array(["a", "b"])), path)
    assert path.read_text() == "old"
    ovoparse.dump(DATA, path)
    assert (stat.S_IMODE(path.stat().st_mode), list(tmp_path.iterdir())) == (0o600, [path])


@pytest.mark.parametrize(
    ("content", "options", "error", "message"),
    [
        (DATA, {"format": "ovo"}, ValueError, "ovo does not hold data"),
        (DATA, {"format": "arff"}, ValueError, "'arff' cannot be written"),
        (DATA, {"base": 1}, TypeError, "unexpected keyword argument 'base'"),
        (DATA, {"index_base": 2}, ValueError, "0 or 1"),
        (replace(DATA, y=[1]), {}, ValueError, "one entry for each of the 2 examples"),
        (np.eye(2), {}, TypeError, r"Dataset\(X, y\)"),
        (
            replace(Model("score", Linear(), np.eye(1), np.eye(1), [0]), intercepts=np.array([np.nan])),
            {},
            ValueError,
            "NaN",
        ),
    ],
)
def test_misuse(content, options, error, message):
    with pytest.raises(error, match=message):
        ovoparse.dumps(content, **options)
