"""LIBSVM's models: they answer as LIBSVM does, and one wrong count is one error."""

import tracemalloc

import numpy as np
import pytest
import scipy.sparse

import ovoparse
from tests.support import blobs, edited, faults, libsvm_answers, libsvm_trained, only, run, svmlight_text

TYPES = ["c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr"]
KERNELS = ["linear", "polynomial", "rbf", "sigmoid", "precomputed"]

MODEL = """\
svm_type c_svc
kernel_type polynomial
degree 2
gamma 0.5
coef0 1
nr_class 3
total_sv 4
rho 0.1 -0.2 0.3
label 7 -1 3
probA -1 -2 -3
probB 0.1 0.2 0.3
nr_sv 2 1 1
SV
0.5 0.25 1:1 2:2
0.5 0.75 2:-1
-1 0.5 1:-1 3:1
-1 -0.5 3:2
"""


def trained(folder, type, kernel, seed=0, probability=False):
    """LIBSVM's model and its text, from random data and options, and new rows for it."""
    rng = np.random.default_rng([seed, TYPES.index(type), KERNELS.index(kernel)])
    classes = int(rng.integers(3, 6)) if seed else 2
    X, y = blobs(int(rng.integers(1000)), classes, rows=75, width=int(rng.integers(3, 8)))
    X[rng.random(X.shape) < 0.25] = 0
    y = X[:, 0] - X[:, 1] ** 2 / 4 if type.endswith("svr") else rng.permutation(np.arange(-3, 9))[y]
    if kernel == "precomputed":
        X = np.column_stack([np.arange(1, 76), (X @ X[:50].T / 9 + 1) ** 2])
    flags = (
        f"-s {TYPES.index(type)} -t {KERNELS.index(kernel)} -d {rng.integers(1, 5)} -g {rng.uniform(0.02, 0.2)} "
        f"-r {rng.uniform(-0.5, 0.5)} -c {rng.uniform(0.3, 5)} -n {rng.uniform(0.3, 0.5)} -b {int(probability)}"
    )
    if kernel == "precomputed":
        return *_precomputed(folder, X[:50], y[:50], flags), X[50:]
    return *libsvm_trained(folder, X[:50], y[:50], flags), X[50:]


def _precomputed(folder, X, y, flags):
    from libsvm import svmutil

    path = folder / "trained.model"
    problem = svmutil.svm_problem(y.tolist(), X.tolist(), isKernel=True)
    svmutil.svm_save_model(str(path), svmutil.svm_train(problem, f"-q {flags}"))
    return svmutil.svm_load_model(str(path)), path.read_text()


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("type", TYPES)
def test_agrees_with_libsvm(tmp_path, type, kernel, seed):
    theirs, text, X = trained(tmp_path, type, kernel, seed)
    assert faults(text) == []
    model = ovoparse.load_model(text.encode())
    labels, values = libsvm_answers(theirs, X)
    assert (model.parameters["svm_type"], model.kernel.kind) == (type, kernel)
    for rows in (X, scipy.sparse.csr_matrix(X)):
        np.testing.assert_allclose(model.decision_function(rows).reshape(len(X), -1), values, rtol=1e-8, atol=1e-8)
        np.testing.assert_allclose(model.predict(rows), labels, rtol=1e-8, atol=1e-8)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("type", TYPES[:3])
def test_probabilities_agree_with_libsvm(tmp_path, type, kernel, seed):
    theirs, text, X = trained(tmp_path, type, kernel, seed, probability=True)
    labels, shares = libsvm_answers(theirs, X, probability=True)
    model = ovoparse.load_model(text.encode())
    np.testing.assert_allclose(model.predict_proba(X), shares, atol=1e-8)

    data = svmlight_text(X, labels, base=int(kernel != "precomputed"))
    printed = run("predict", "--probability", tmp_path / "trained.model", "-", stdin=data).stdout.splitlines()
    assert printed[0].split() == ["labels", *map(str, theirs.get_labels() if type != "one_class" else [1, -1])]
    np.testing.assert_allclose(np.loadtxt(printed[1:]), np.column_stack([labels, shares]), atol=1e-8)


@pytest.mark.parametrize("type", TYPES[3:])
def test_a_regression_keeps_its_laplace_scale_and_prints_plain_values(tmp_path, type):
    theirs, text, X = trained(tmp_path, type, "rbf", probability=True)
    assert ovoparse.load_model(text.encode()).parameters["laplace_scale"] == theirs.get_svr_probability()
    result = run("predict", "--probability", tmp_path / "trained.model", "-", stdin=svmlight_text(X, X[:, 0]))
    np.testing.assert_allclose(np.loadtxt(result.stdout.splitlines()), libsvm_answers(theirs, X)[0], atol=1e-9)


def test_probabilities_are_refused_by_a_model_without_them(tmp_path):
    _, text, X = trained(tmp_path, "c_svc", "rbf")
    result = run("predict", "--probability", tmp_path / "trained.model", "-", stdin="1 1:1\n")
    assert result.exit_code == 2
    assert "no probabilities" in result.stderr
    with pytest.raises(ValueError, match="no class probabilities"):
        ovoparse.load_model(text.encode()).predict_proba(X)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("line", "new", "fault"),
    [
        (7, "total_sv 5", ("support-vector-count", 7, 10)),
        (7, "total_sv 3", ("support-vector-count", 7, 10)),
        (15, None, ("support-vector-count", 7, 10)),
        (15, "0.5 0.75 2:-1\n0.5 0.75 2:-1", ("support-vector-count", 7, 10)),
        (12, "nr_sv 3 1 1", ("class-size", 12, 7)),
        (12, "nr_sv 2 1", ("class-count", 12, 1)),
        (12, "nr_sv 2 -1 1", ("out-of-range", 12, 9)),
        (6, "nr_class 4", ("class-count", 6, 10)),
        (6, "nr_class 2", ("class-count", 6, 10)),
        (8, "rho 0.1 -0.2", ("intercept-count", 8, 13)),
        (8, "rho 0.1 -0.2 0.3 0.4", ("intercept-count", 8, 5)),
        (8, "rho 0.1 nan 0.3", ("not-finite", 8, 9)),
        (9, "label 7 -1", ("class-count", 9, 1)),
        (9, "label 7 -1 7.0", ("class-repeated", 9, 12)),
        (10, "probA -1 -2", ("probability-count", 10, 12)),
        (11, "probB 1 2 3 4", ("probability-count", 11, 7)),
        (15, "0.5 2:-1", ("coefficient-count", 15, 1)),
        (15, "0.5 0.75 1 2:-1", ("coefficient-count", 15, 1)),
        (14, "0.5 0.25 2:1 1:2", ("index-order", 14, 14)),
        (4, "gamma 0.5\ngamma 0.5", ("repeated-key", 5, 7)),
        (3, "degree -2", ("out-of-range", 3, 8)),
        (3, "degree 2.5", ("not-integer", 3, 8)),
        (1, "svm_type nu_svr", ("key-mismatch", 1, 10)),
        (1, "svm_type svdd", ("unsupported", 1, 10)),
        (1, "svmtype c_svc", ("misspelt-keyword", 1, 1)),
    ],
)
def test_one_slip_is_one_error(line, new, fault):
    found = only(edited(MODEL, line, new))
    assert (found.code, found.line, found.column, found.severity) == (*fault, "error")


@pytest.mark.parametrize("line", range(1, 13))
def test_each_key_is_needed(line):
    found = only(edited(MODEL, line, None))
    assert found.code == "missing-key"
    assert f"needs {MODEL.splitlines()[line - 1].split()[0]}" in found.message


def test_keys_come_in_any_order():
    lines, X = MODEL.splitlines(), [[1, 2, 3], [0, -1, 2]]
    turned = "\r\n".join([*lines[11::-1], *lines[12:]])
    assert faults(turned) == []
    expected = ovoparse.load_model(MODEL.encode()).decision_function(X)
    assert (ovoparse.load_model(turned.encode()).decision_function(X) == expected).all()


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("line", "new", "code"),
    [(15, "\n0.5 0.75 2:-1", "empty-line"), (15, "0.5 0.75 0:-1", "index-zero"), (3, "degree 2 # two", "comment")],
)
def test_what_libsvm_may_misread_is_a_warning(line, new, code):
    found = only(edited(MODEL, line, new))
    assert (found.code, found.line, found.severity) == (code, line, "warning")


def test_a_value_of_zero_votes_for_the_second_and_a_tie_goes_to_the_first_listed():
    head = "svm_type c_svc\nkernel_type linear\nnr_class 3\ntotal_sv 0\nlabel 9 5 7\nnr_sv 0 0 0\n"
    assert ovoparse.load_model(f"{head}rho 0 0 0\nSV\n".encode()).predict([[1]]).tolist() == [7]
    assert ovoparse.load_model(f"{head}rho -1 1 -1\nSV\n".encode()).predict([[1]]).tolist() == [9]


def test_a_model_of_one_class_always_gives_it(tmp_path):
    X, _ = blobs(0)
    _, text = libsvm_trained(tmp_path, X, np.full(len(X), 7), "")
    assert ovoparse.load_model(text.encode()).predict(X[:2]).tolist() == [7, 7]


def test_density_marks_are_ten():
    text = "svm_type one_class\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho 1\nprob_density_marks 1 2\nSV\n1 1:1\n"
    assert faults(text) == [("probability-count", 6, 23)]


@pytest.mark.parametrize("vector", ["1:3", "0:0", "0:2.5", "0:1 1:1", ""])
def test_a_precomputed_vector_names_a_training_row(vector):
    text = f"svm_type nu_svr\nkernel_type precomputed\nnr_class 2\ntotal_sv 2\nrho 0\nSV\n1 0:2\n-1 {vector}\n"
    assert faults(text) == [("precomputed-row", 8, 1)]


def test_a_precomputed_model_refuses_rows_that_are_too_short():
    text = b"svm_type nu_svr\nkernel_type precomputed\nnr_class 2\ntotal_sv 2\nrho 0\nSV\n1 0:3\n-1 0:1\n"
    model = ovoparse.load_model(text)
    assert model.index_base == 0
    assert model.predict([[1, 10, 20, 35]]).tolist() == [25]
    with pytest.raises(ValueError, match="at least 4"):
        model.predict([[1, 10, 20]])


def test_a_million_features_stay_sparse():
    rng, count, width = np.random.default_rng(0), 300, 10**6
    columns = np.sort(rng.choice(width - 1, (2 * count, 20), replace=False))
    columns[:, -1] = width - 1
    rows = scipy.sparse.csr_matrix((rng.random(columns.size), columns.ravel(), np.arange(2 * count + 1) * 20))
    S, X, alphas = rows[:count], rows[count:], rng.normal(size=count)
    lines = [f"svm_type nu_svr\nkernel_type rbf\ngamma 0.1\nnr_class 2\ntotal_sv {count}\nrho 0.5\nSV"]
    for alpha, row in zip(alphas, S, strict=True):
        lines.append(f"{alpha} " + " ".join(f"{j + 1}:{v}" for j, v in zip(row.indices, row.data, strict=True)))
    text = "\n".join(lines).encode()
    ovoparse.load_model(text).predict(X[:1])
    tracemalloc.start()
    values = ovoparse.load_model(text).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    distances = X.power(2).sum(1).A + S.power(2).sum(1).A.T - 2 * (X @ S.T).toarray()
    np.testing.assert_allclose(values, np.exp(-0.1 * distances) @ alphas - 0.5, atol=1e-10)
    assert peak < 5 * width * 8


def test_every_data_format_gives_the_same_values(tmp_path):
    (tmp_path / "model").write_text(MODEL)
    spellings = [
        "7 1:1 3:2\n3 2:-1\n",
        "a,b,c,class\n1,0,2,7\n0,-1,0,3\n",
        "# 2 3\n7,1,0,2\n3,0,-1,0\n",
        "@examples\nformat xy\n1 0 2 7\n0 -1 0 3\n",
    ]
    expected = ovoparse.load_model(MODEL.encode()).decision_function([[1, 0, 2], [0, -1, 0]])
    for data in spellings:
        printed = run("predict", "--decision", tmp_path / "model", "-", stdin=data).stdout
        np.testing.assert_allclose(np.loadtxt(printed.splitlines()), expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["data", "model"], "this is a data file (svmlight), not a model"),
        (["model", "model"], "this is a model (libsvm), not a data file"),
        (["--format", "svmlight", "model", "table"], "this looks like CSV, not SVMlight data"),
    ],
)
def test_a_file_of_the_wrong_kind_is_named(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    for name, text in {"model": MODEL, "data": "1 1:1\n", "table": "1,0,2,7\n"}.items():
        (tmp_path / name).write_text(text)
    result = run("predict", *arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
