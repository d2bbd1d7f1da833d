"""What we write passes `check`, and reads back the same with no option, under the name that its format suggests."""

import random
import warnings
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import SVC, SVR, LinearSVC, OneClassSVM

import ovoparse
from ovoparse import Dataset
from ovoparse.conversion import ConversionWarning
from ovoparse.model.matrix import to_dense
from tests.support import blobs

pytestmark = pytest.mark.filterwarnings("ignore::ovoparse.conversion.ConversionWarning", "error::ovoparse.FileWarning")

NAMES = {
    "svmlight": "out.svm",
    "mysvm": "out.dat",
    "csv": "out.csv",
    "saver-data": "out.csv",
    "ovo": "out.ovo",
    "libsvm": "out.model",
    "liblinear": "out.model",
    "svmlight-model": "out.model",
}
WORDS = [
    "cat",
    "é",
    "猫",
    "<=50K",
    "NA",
    "nan",
    "inf",
    "label",
    "x1",
    "?",
    "-",
    "+",
    "l",
    "1O",
    "True",
    "007",
    "rbf",
    "SV",
]
CELLS = [*WORDS, "=1+1", "+A1", "@x", "'=x", "'a'", "-ve", "#", "# 2 3", "#fff", "a,b", "a;b", "1,5", "1:2", '"', "a b"]
HEADINGS = [
    "width",
    "Größe",
    "a b",
    "a,b",
    "a;b",
    "=A1",
    "#",
    "# a",
    "id",
    "x",
    "outcome",
    "y",
    "label",
    "400",
    "x2",
    "name",
    "1:2",
    "rho",
]
VALUES = [0.0, 0.0, 0.0, 1.0, 2.0, 3.0, -1.0, 0.5, 1000.0, 1.234, 1e-300, 1e21]


def random_labels(rng, format, count):
    pools = [[1.0, -1.0], [0.0, 1.0, 2.0], VALUES]
    if format in ("csv", "saver-data"):
        words = CELLS if format == "csv" else WORDS
        pools += [rng.sample(words, 2), rng.sample(words, 2), [rng.choice(words), "1"]]
    if format != "saver-data":
        pools.append(None)
    pool = rng.choice(pools)
    if pool is None:
        return None
    # The first label shows that the others are words too.
    return np.array([pool[0], *rng.choices(pool, k=count - 1)])


def random_data(rng, format):
    count, width = rng.choice([1, 1, 2, 3, 8, 70]), rng.choice([1, 1, 2, 3, 7])
    X = np.array(rng.choices(VALUES, k=count * width)).reshape(count, width)
    shape = rng.choice(["any", "any", "empty first row", "all empty", "counting"])
    if shape == "empty first row":
        X[0] = 0
    elif shape == "all empty":
        X[:] = 0
    elif shape == "counting":
        X[0], X[:, 0] = np.arange(width), np.arange(count)
    return Dataset(
        sparse.csr_matrix(X) if rng.random() < 0.5 else X,
        random_labels(rng, format, count),
        index_base=rng.choice([0, 1]) if format == "svmlight" else 1,
        feature_names=tuple(rng.sample(HEADINGS, width)) if rng.random() < 0.4 else (),
    ), X


def assert_same_data(path, data, X):
    text = path.read_text(encoding="utf-8")
    assert ovoparse.check(path) == [], text
    back = ovoparse.load_data(path)
    assert to_dense(back.features).tolist() == X.tolist(), text
    assert (back.y is None and data.y is None) or back.y.tolist() == data.y.tolist(), text
    return back


@pytest.mark.parametrize("format", ["svmlight", "mysvm", "csv", "saver-data"])
def test_data(tmp_path, format):
    path, again = tmp_path / NAMES[format], tmp_path / "again"
    for seed in range(150):
        data, X = random_data(random.Random(seed), format)
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always", ConversionWarning)
            ovoparse.dump(data, path, format)
        back = assert_same_data(path, data, X)
        assert (back.format, back.index_base) == (format, data.index_base)
        if data.feature_names not in ((), ("x1",)):
            assert back.feature_names == data.feature_names or "name" in str(notes[0].message)
        ovoparse.convert(path, again, reformat=True, overwrite=True)
        assert_same_data(again, data, X)


@pytest.mark.parametrize(
    "text", ["1,2 1:1\n 2:1\n3\n", " 1:1\n0,1 1:2\n", "1 qid:1 1:0\n", "1\n2\n3 1:0\n", "1:0\n1:1\n"]
)
@pytest.mark.parametrize("base", [0, 1])
def test_rows_with_little_in_them(tmp_path, text, base):
    data = ovoparse.load_data(text, format="svmlight")
    ovoparse.dump(data, tmp_path / "out", index_base=base)
    assert assert_same_data(tmp_path / "out", data, data.X.toarray()).index_base == base


def random_model(rng, format):
    """A trained model that the format can hold, and examples for it."""
    count = rng.choice([2, 3, 4]) if format in ("ovo", "libsvm", "liblinear") else 2
    X, y = blobs(rng.randrange(99), count, rows=24, width=rng.choice([1, 2, 4]))
    X[0] = 0
    if X.shape[1] > 1:
        X[:, rng.choice([0, -1])] *= rng.choice([0, 1])
    labels = {"ovo": rng.sample([word for word in CELLS if " " not in word], 4), "libsvm": [7, -2, 0, 2**31 - 1]}
    y = np.array(labels.get(format, [1, -1, 5, 6]))[y]
    kernel = {"kernel": rng.choice(["linear", "rbf", "poly"]), "gamma": rng.choice([0.3, 1, "auto"]), "degree": 2}
    if format == "liblinear":
        return ovoparse.from_sklearn(LinearSVC().fit(X, y)), X
    estimator = SVC if format in ("ovo", "svmlight-model") else rng.choice([SVC, SVC, SVR, OneClassSVM])
    return ovoparse.from_sklearn(estimator(**kernel).fit(X, X[:, 0] if estimator is SVR else y)), X


@pytest.mark.parametrize("format", ["ovo", "libsvm", "liblinear", "svmlight-model", "mysvm"])
def test_models(tmp_path, format):
    path = tmp_path / NAMES[format]
    for seed in range(30):
        rng = random.Random(seed)
        model, X = random_model(rng, format)
        options = {"ovo": {"for_saver": rng.random() < 0.5}, "libsvm": {"index_base": rng.choice([0, 1])}}
        ovoparse.dump(model, path, format, **options.get(format, {}))
        text = path.read_text(encoding="utf-8")
        # OVO's specification asks for two inputs or more.
        nb_warnings = int(format == "ovo" and model.nb_ins == 1)
        assert [found.severity for found in ovoparse.check(path)] == ["warning"] * nb_warnings, text
        with warnings.catch_warnings(action="ignore"):
            back = ovoparse.load_model(path)
        assert back.format == format
        if format == "libsvm" and model.nb_svs:
            assert back.index_base == options["libsvm"]["index_base"], text
        if model.classes:
            found = back.predict(X + 0.1) if back.classes else back.predict(X + 0.1, classes=(-1, 1))
            assert list(map(str, found)) == list(map(str, model.predict(X + 0.1))), text
        else:
            np.testing.assert_allclose(back.predict(X), model.predict(X), atol=1e-9)


@pytest.mark.parametrize("format", ["ovo", "libsvm"])
def test_a_stated_base_needs_no_option_afterwards(tmp_path, format):
    text = "svm_type c_svc\nkernel_type rbf\ngamma 1\nnr_class 2\n"
    text += "total_sv 2\nrho 0\nlabel 1 -1\nnr_sv 1 1\nSV\n1 1:1\n-1 2:1\n"
    ovoparse.convert(text, tmp_path / "out", format, model_base=0)
    assert ovoparse.load_model(tmp_path / "out").predict([[0, 1, 0], [0, 0, 1]]).tolist() == [1, -1]
    from_0, from_1 = (ovoparse.load_model(text, model_base=base) for base in (0, 1))
    assert ovoparse.diff(from_0, tmp_path / "out").equivalent
    assert not ovoparse.diff(from_0, from_1).equivalent


def test_ranges(tmp_path):
    for seed in range(40):
        rng = random.Random(seed)
        lines = ["y", "-1 1", f"{rng.random()} 7"] if rng.random() < 0.5 else []
        lines += ["x", rng.choice(["0 1", "-1 1", "-0.5 1e+21"])]
        for index in sorted(rng.sample(range(1, 99), rng.choice([0, 1, 5]))):
            low, high = sorted(rng.sample(sorted(set(VALUES)), 2))
            lines.append(f"{index} {low} {high}")
        ranges = ovoparse.load_ranges("\n".join(lines) + "\n")
        ovoparse.dump(ranges, tmp_path / "out.range")
        assert ovoparse.check(tmp_path / "out.range") == []
        back = ovoparse.load_ranges(tmp_path / "out.range")
        assert (back.bounds, back.target) == (ranges.bounds, ranges.target)
        for part in ("indices", "low", "high"):
            assert getattr(back, part).tolist() == getattr(ranges, part).tolist()


def test_labels_that_were_replaced_are_not_written_as_the_file_spelt_them():
    data = ovoparse.load_data("label,a\n1.50,1\n2,2\n")
    assert ovoparse.dumps(data) == "label,a\n1.50,1\n2,2\n"
    assert ovoparse.dumps(replace(data, y=data.y * 2)) == "label,a\n3,1\n4,2\n"
