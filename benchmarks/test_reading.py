"""Reading large files, against the fastest readers of each format."""

import gzip

import numpy as np
import pytest
import svmloader
from libsvm import svmutil
from sklearn.datasets import load_svmlight_file

import ovoparse
from benchmarks import inputs
from benchmarks.inputs import MB

SIZE = 40 * MB


@pytest.mark.filterwarnings("ignore:.*Text file input")
@pytest.mark.parametrize("shape", inputs.SHAPES)
def test_svmlight(race, saved, shape):
    xgboost = pytest.importorskip("xgboost")
    path, is_usual = saved(inputs.svmlight(shape, SIZE)), shape in ("long values", "tf-idf", "one-hot")
    peers = {
        "svmloader": (lambda: svmloader.load_svmfile(path), 2),
        "scikit-learn": (lambda: load_svmlight_file(path), 8),
        "XGBoost": (lambda: xgboost.DMatrix(f"{path}?format=libsvm"), None),
    }
    peers = {name: (peer, target if is_usual else None) for name, (peer, target) in peers.items()}
    X = race(f"`load_data`, SVMlight, {shape}, 40 MB", lambda: ovoparse.load_data(path).X, peers)
    assert np.array_equal(X.data, svmloader.load_svmfile(path)[0].data)


VARIANTS = {
    "`qid` and comments": ("{target} qid:{qid} {pairs} # docid = GX{i:06}\n", 1 / 1.5),
    "CRLF": ("{target} {pairs}\r\n", 1 / 1.5),
    "label lists": ("{qid},{i} {pairs}\n", None),
}


@pytest.mark.parametrize("shape", ["tf-idf", "one-hot"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_svmlight_variants(race, saved, variant, shape):
    row, target = VARIANTS[variant]
    path, plain = saved(inputs.svmlight(shape, SIZE, row)), saved(inputs.svmlight(shape, SIZE))
    peers = {"the plain file": (lambda: ovoparse.load_data(plain), target)}
    assert len(race(f"`load_data`, {shape} with {variant}, 40 MB", lambda: ovoparse.load_data(path), peers)) > 10_000


def test_one_enormous_line(race, saved):
    path = saved(b"1 " + b"".join(b"%d:0.%d " % (j, j * 7919 % 99991) for j in range(1, 2_600_000)))
    peers = {"svmloader": (lambda: svmloader.load_svmfile(path), None)}
    assert len(race("`load_data`, one line of 40 MB", lambda: ovoparse.load_data(path).y, peers)) == 1


def test_gzip(race, saved):
    path = saved(gzip.compress(inputs.svmlight("tf-idf", SIZE), 3), ".gz")
    peers = {"svmloader": (lambda: svmloader.load_svmfile(path), None)}
    assert race("`load_data`, tf-idf, 40 MB in gzip", lambda: ovoparse.load_data(path).X, peers).nnz > 10**6


@pytest.mark.parametrize(("size", "name"), [(1000, "1 kB"), (100_000, "100 kB"), (4 * MB, "4 MB")])
def test_small_files(race, saved, size, name):
    path = saved(inputs.svmlight("tf-idf", size))
    peers = {
        "svmloader": (lambda: svmloader.load_svmfile(path), None),
        "scikit-learn": (lambda: load_svmlight_file(path), None),
    }
    assert race(f"`load_data`, tf-idf, {name}", lambda: ovoparse.load_data(path).X, peers, 30).nnz


def test_csv(race, saved):
    path = saved(inputs.dense_rows(SIZE).replace(b" ", b","))
    peers = {"`np.loadtxt`": (lambda: np.loadtxt(path, delimiter=","), None)}
    X = race("`load_data`, CSV, 40 MB", lambda: ovoparse.load_data(path).X, peers)
    assert np.array_equal(X, np.loadtxt(path, delimiter=","))


@pytest.mark.parametrize("layout", ["dense", "sparse", "dense with decimal commas"])
def test_mysvm(race, saved, layout):
    rows = (
        inputs.svmlight("tf-idf", 30 * MB, "{pairs} y:{target}\n") if layout == "sparse" else inputs.dense_rows(30 * MB)
    )
    header = b"@examples\nformat " + (b"sparse\n" if layout == "sparse" else b"xy\n")
    path = saved(header + (rows.replace(b".", b",") if "commas" in layout else rows))
    plain = saved(inputs.svmlight("tf-idf", 30 * MB))
    peers = {"our SVMlight reader": (lambda: ovoparse.load_data(plain), 0.5)}
    assert len(race(f"`load_data`, mySVM, {layout}, 30 MB", lambda: ovoparse.load_data(path), peers)) > 10_000


def test_ovo(race, saved):
    path = saved(text := inputs.ovo())
    numbers = text[len(inputs.ovo_parts(7500)[0]) :].decode()
    peers = {"`np.fromstring`": (lambda: np.fromstring(numbers, sep=" "), 8)}
    model = race("`load_model`, OVO, 40 MB", lambda: ovoparse.load_model(path), peers)
    assert np.array_equal(model.intercepts, np.fromstring(numbers[numbers.rindex("\n", 0, -1) :], sep=" "))


def test_libsvm(race, saved):
    path = saved(inputs.libsvm())
    peers = {"libsvm-official": (lambda: svmutil.svm_load_model(path), 2)}
    model = race("`load_model`, LIBSVM, 30 MB", lambda: ovoparse.load_model(path), peers)
    assert model.nb_svs == svmutil.svm_load_model(path).get_nr_sv()


GRAMMAR = """
start: "machine" nb_ins "inputs" kernel "groups" nb_classes times{group, nb_classes} numbers
kernel: rbf
rbf: "gaussian" gamma
group: class_size "of" class_name
numbers: "offsets" intercept+ "alphas" coefficient+ "points" value+
nb_ins: INTEGER
nb_classes: INTEGER
class_size: INTEGER
class_name: WORD
gamma: NUMBER
intercept: NUMBER
coefficient: NUMBER
%import ovoparse (NUMBER, INTEGER, WORD, WHITE_SPACE, value, times)
%ignore WHITE_SPACE
"""


def test_a_grammar_of_ones_own(race, saved):
    header, coefficients, vectors, intercepts = inputs.ovo_parts(7500)
    groups = [" of ".join(line.split()[::-1]) for line in header.splitlines()[2:]]
    lines = ["machine 784 inputs gaussian 0.02 groups 10", *groups, "offsets", intercepts, "alphas", coefficients]
    path, built_in = saved("\n".join([*lines, "points", *vectors]).encode()), saved(inputs.ovo())
    grammar = saved(GRAMMAR.encode(), ".lark")
    peers = {"the same numbers as OVO": (lambda: ovoparse.load_model(built_in), 1 / 1.2)}
    model = race("`load_model`, a user's grammar, 40 MB", lambda: ovoparse.load_model(path, grammar=grammar), peers)
    assert np.array_equal(model.vectors, ovoparse.load_model(built_in).vectors)


@pytest.mark.parametrize("format", ["OVO", "LIBSVM"])
@pytest.mark.parametrize(
    ("slips", "count", "factor"), [("one slip", 1, 2), ("1,000 slips", 1000, 2), ("a slip on every line", 0, 5)]
)
def test_slips(race, saved, format, slips, count, factor):
    lines = (text := inputs.ovo() if format == "OVO" else inputs.libsvm()).split(b"\n")
    places = np.arange(13, len(lines) - 2)
    for line in np.random.default_rng(0).choice(places, count, replace=False) if count else places:
        lines[line] = lines[line][:900] + lines[line][900:].replace(b"0.", b"O.", 1)
    path, clean = saved(b"\n".join(lines)), saved(text)
    peers = {"the clean file": (lambda: ovoparse.check(clean), 1 / factor)}
    assert race(f"`check`, {format} with {slips}", lambda: ovoparse.check(path), peers)[0].code == "letter-for-digit"
