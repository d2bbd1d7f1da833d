"""OpenCV's SVM files, held to OpenCV's own answers."""

import json
import re
from pathlib import Path

import cv2
import numpy as np
import pytest

import ovoparse
from ovoparse.system.input import named
from tests.lsp.looking import said
from tests.support import blobs, faults, only, run

TASKS = ["C_SVC", "NU_SVC", "ONE_CLASS", "EPS_SVR", "NU_SVR"]
KERNELS = ["LINEAR", "POLY", "RBF", "SIGMOID", "CHI2", "INTER"]
SYNTAXES = ["xml", "yml"]
LABELS = np.array([30, -2, 7, 100, 0], dtype=np.int32)


def trained(task="C_SVC", kernel="RBF", classes=3, seed=0, class_weights=None):
    """A model and its training rows. They are positive, as two of the kernels need."""
    rng = np.random.default_rng(seed)
    X, y = blobs(seed, classes, rows=20 * classes, width=int(rng.integers(2, 12)))
    X = ((X - X.min()) / 4).astype(np.float32)
    svm = cv2.ml.SVM_create()
    svm.setType(getattr(cv2.ml, f"SVM_{task}"))
    svm.setKernel(getattr(cv2.ml, f"SVM_{kernel}"))
    svm.setGamma(rng.uniform(0.01, 0.03) if kernel == "SIGMOID" else rng.uniform(0.1, 0.6))
    svm.setCoef0(rng.uniform(0, 0.5))
    svm.setDegree(int(rng.integers(2, 4)))
    svm.setC(rng.uniform(0.5, 8))
    svm.setNu(0.3)
    svm.setP(0.1)
    if class_weights:
        svm.setClassWeights(np.array(class_weights))
    targets = X.sum(axis=1) if task.endswith("SVR") else LABELS[y]
    assert svm.train(X, cv2.ml.ROW_SAMPLE, targets)
    return svm, X


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(svm, syntax):
    svm.save(f"svm.{syntax}")
    return Path(f"svm.{syntax}").read_text()


def as_version_2(text):
    """The same model under OpenCV 2's keys, with its labels in one row."""
    text = text.replace("svmType", "svm_type").replace("e-07", "e-007").replace("---\n", "")
    text = re.sub(r" *<?format.*\n", "", text)
    text = re.sub(r".*var_count.*\n", lambda line: line[0].replace("var_count", "var_all") + line[0], text)
    text = re.sub(r"(rows\W+)(\d+)(\D+)1", r"\g<1>1\3\2", text)
    text = re.sub(r"kernel:\s+type: (\w+)\s+gamma: (\S+)", r"kernel: { type:\1, gamma:\2 }", text)
    text = text.replace("<opencv_ml_svm>", '<my_svm type_id="opencv-ml-svm">').replace("/opencv_ml_svm", "/my_svm")
    return text.replace("opencv_ml_svm:", "my_svm: !!opencv-ml-svm")


def line_of(text, part):
    return text[: text.index(part)].count("\n") + 1


def assert_agrees(model, svm, X):
    expected = svm.predict(X)[1].ravel()
    if svm.getType() in (cv2.ml.SVM_EPS_SVR, cv2.ml.SVM_NU_SVR):
        np.testing.assert_allclose(model.predict(X), expected, atol=2e-3)
        return
    # OpenCV computes in float32, so rounding decides a row that lies on a boundary.
    is_clear = np.abs(model.decision_function(X).reshape(len(X), -1)).min(axis=1) > 1e-3
    assert is_clear.mean() > 0.5
    assert model.predict(X)[is_clear].tolist() == expected[is_clear].tolist()


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("task", TASKS)
def test_every_task_and_kernel_is_silent_and_agrees_with_opencv(task, kernel):
    seed = TASKS.index(task) * len(KERNELS) + KERNELS.index(kernel)
    for syntax, classes in zip(SYNTAXES, np.roll([2, 3 + seed % 3], seed), strict=True):
        svm, X = trained(task, kernel, classes, seed)
        text = saved(svm, syntax)
        assert faults(text) == []
        assert_agrees(ovoparse.load_model(text.encode()), svm, X * np.float32(1.05))


def test_a_fractional_degree_agrees_with_opencv():
    svm, X = trained(kernel="POLY")
    svm.setDegree(3.43)
    svm.train(X, cv2.ml.ROW_SAMPLE, LABELS[np.arange(len(X)) % 3])
    text = saved(svm, "yml")
    with pytest.warns(ovoparse.FileWarning, match="fractional-degree"):
        model = ovoparse.load_model(text.encode())
    assert_agrees(model, svm, X)


def test_the_decision_value_is_opencvs_raw_output():
    svm, X = trained(classes=2)
    raw = svm.predict(X, flags=cv2.ml.STAT_MODEL_RAW_OUTPUT)[1].ravel()
    model = ovoparse.load_model(saved(svm, "xml").encode())
    np.testing.assert_allclose(model.decision_function(X), raw, atol=1e-4)


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.parametrize(
    "change",
    [
        as_version_2,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("opencv_ml_svm", "digits"),
        lambda text: text.replace("<opencv_ml", "<!-- digits -->\n<opencv_ml").replace("---", "---\n# digits"),
    ],
    ids=["version 2", "CRLF", "own name", "comment"],
)
def test_other_spellings_give_the_same_model(syntax, change):
    svm, X = trained(class_weights=[1, 0.5, 2])
    text = change(saved(svm, syntax))
    assert faults(text) == []
    assert_agrees(ovoparse.load_model(text.encode()), svm, X)


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.parametrize("key", ["var_count", "class_count", "rows", "sv_total", "uncompressed_sv_total", "sv_count"])
@pytest.mark.parametrize("step", [-1, 1])
def test_a_wrong_count_is_one_error(syntax, key, step):
    text = saved(trained(kernel="LINEAR")[0], syntax)
    count = re.search(rf"\b{key}\W+(\d+)", text)
    found = only(text[: count.start(1)] + str(int(count[1]) + step) + text[count.end(1) :])
    assert found.severity == "error"
    assert key in found.message


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_an_index_outside_the_pool_is_an_error_on_its_line(syntax):
    text = re.sub(r"(index\W+)\d+", r"\g<1>12345", saved(trained()[0], syntax), count=1)
    found = only(text)
    assert (found.severity, found.line) == ("error", line_of(text, " 12345"))


def without_index(text):
    return re.sub(r"(?s)<index>.*</index>|index:.*", "", text)


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_only_a_pair_of_one_term_may_lack_its_index(syntax):
    assert only(without_index(saved(trained(classes=2)[0], syntax))).severity == "error"
    svm, X = trained(kernel="LINEAR", classes=2)
    assert_agrees(ovoparse.load_model(without_index(saved(svm, syntax)).encode()), svm, X)


XML_SELECTION = '<var_idx type_id="opencv-matrix"><rows>1</rows><cols>2</cols><dt>i</dt><data>0 2</data></var_idx>'
YAML_SELECTION = "var_idx: !!opencv-matrix\n rows: 1\n cols: 2\n dt: i\n data: [ 0, 2 ]\n sv_total"


def with_selection(text):
    return text.replace("<sv_total>", XML_SELECTION + "<sv_total>").replace(" sv_total", YAML_SELECTION)


def with_second_model(text):
    return re.sub(r"(?s)<opencv_ml_svm>.*</opencv_ml_svm>|opencv_ml_svm:.*", lambda model: model[0] * 2, text)


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.parametrize(
    ("change", "named_as"),
    [
        (lambda text: with_selection(as_version_2(text)), "selection of features"),
        (lambda text: text.replace("RBF", "Unknown_-1"), "custom kernel"),
        (lambda text: as_version_2(text).replace("RBF", "SIGMOID"), "negated sigmoid"),
        (with_second_model, "several objects"),
    ],
    ids=range(4),
)
def test_what_would_change_the_result_is_refused(syntax, change, named_as):
    found = only(change(saved(trained()[0], syntax)))
    assert (found.code, found.severity) == ("unsupported", "error")
    assert named_as in found.message


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_a_file_that_is_cut_short_never_passes(syntax):
    lines = saved(trained(kernel="LINEAR")[0], syntax).splitlines(keepends=True)
    for end in [*range(1, len(lines), 7), len(lines) - 1]:
        assert faults("".join(lines[:end]), format="opencv") != []


@pytest.mark.parametrize("kernel", ["LINEAR", "RBF"])
def test_info_diff_and_convert(kernel):
    svm, X = trained(kernel=kernel)
    for syntax in SYNTAXES:
        saved(svm, syntax)
    facts = json.loads(run("info", "--json", "svm.xml").stdout)
    assert (facts["format"], facts["nb_ins"]) == ("opencv", X.shape[1])
    assert run("diff", "svm.xml", "svm.yml").exit_code == 0
    assert run("convert", "svm.xml", "out.model", "--to", "libsvm").exit_code == 0
    assert ovoparse.check("out.model") == []
    assert_agrees(ovoparse.load_model("out.model"), svm, X)
    saved(trained(kernel=kernel, class_weights=[1, 0.1, 3])[0], "yml")
    assert run("diff", "svm.xml", "svm.yml").exit_code == 1


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_hover_explains_the_numbers(syntax):
    text = saved(trained()[0], syntax)
    # Tags stand right beside the numbers, and `said` looks at the start of each word.
    meanings = {meaning for line in said(text.replace(">", "> ")) for meaning in line}
    assert {"feature 2 of support vector 3", "intercept of -2 against 30, subtracted"} <= meanings


# ---- Among other files

STORAGE = '<?xml version="1.0"?>\n<opencv_storage>\n'
OTHERS = {
    "face.xml": (STORAGE + '<cascade type_id="opencv-cascade-classifier">\n<stageType>BOOST</stageType>\n', "cascade"),
    "sgd.yml": ("%YAML:1.0\n---\nopencv_ml_svmsgd:\n   svmsgdType: ASGD\n", "other than"),
    "camera.yaml": ("%YAML:1.0\n---\nmatrix: !!opencv-matrix\n   rows: 1\n   data: [ 1,5 ]\n", "not open with an SVM"),
    "svm.json": ('{\n    "opencv_ml_svm": {\n        "format": 3,\n', "JSON"),
}
BYSTANDERS = {
    "settings.yml": "svmType: C_SVC\nkernel:\n   type: RBF\n   gamma: 0,5\n",
    "settings.yaml": "%YAML:1.0\n---\ntraining:\n   svmType: C_SVC\n   kernel:\n      type: RBF\n      gamma: 0,5\n",
    "list.yml": "- 1 2\n- 3 4O\n- 5 6\n- 7 8\n",
    "pairs.yml": "1 1:0,5 2:1\n-1 1:0.25 2:3\n",
    "pom.xml": "<project>\n<version>1,5</version>\n</project>\n",
}


@pytest.mark.parametrize("name", OTHERS)
def test_opencvs_other_files_get_one_error_that_names_them(name):
    text, what = OTHERS[name]
    for options in ({}, {"format": "opencv"}):
        (found,) = ovoparse.check(named(text.encode(), name), **options)
        assert (found.code, found.severity) == ("unsupported", "error")
        assert what in found.message


@pytest.mark.parametrize("as_hook", [False, True])
def test_only_svms_are_picked_from_xml_and_yaml_files(as_hook):
    svm, _ = trained()
    others = BYSTANDERS | {name: text for name, (text, _) in OTHERS.items()}
    ours = {"a.xml": saved(svm, "xml"), "b.yaml": saved(svm, "yml"), "c.dat": as_version_2(saved(svm, "yml"))}
    Path("top").mkdir()
    for name, text in (others | ours).items():
        Path("top", name).write_text(text)
    paths = ["--skip-foreign", *Path("top").iterdir()] if as_hook else ["top"]
    assert run("check", "--fix", *paths).stderr == "3 files checked, no faults.\n"
    assert all(Path("top", name).read_text() == text for name, text in others.items())


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_a_slip_in_the_first_lines_does_not_hide_a_model_in_a_folder(syntax):
    text = saved(trained()[0], syntax)
    Path(f"svm.{syntax}").write_text(text.replace("svmType", "svmTyp", 1))
    assert run("check", ".").exit_code == 1
