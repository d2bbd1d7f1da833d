"""Data and sparse models of either index base: each pairing is right, or refused."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix

import ovoparse
from tests.support import libsvm_answers, libsvm_trained, run, svmlight_text

ZERO_BASED = "# Column indices are zero-based\n"
LIBSVM = "svm_type epsilon_svr\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 0\nSV\n1 {}\n-1 {}\n"
SVMLIGHT_HEADER = "SVM-light Version V6.02\n0 # k\n3 # d\n1 # g\n1 # s\n1 # r\nempty# u\n2 # h\n1 # n\n2 # s\n0 # b\n"

# Each is the value at index 1, plus 10 times that at index 2.
MODELS = {
    "libsvm": LIBSVM.format("1:1", "2:-10"),
    "liblinear": "solver_type L2R_L2LOSS_SVR\nnr_class 2\nnr_feature 2\nbias -1\nw\n1\n10\n",
    "svmlight": f"{SVMLIGHT_HEADER}1 1:1 2:10 #\n",
    "mysvm": "@parameters\nno_scale\n@kernel\ntype dot\n@examples\nformat sparse\ndimension 2\nb 0\n1:1 2:10 y:1 a:1\n",
}
FROM_ZERO = LIBSVM.format("0:2 1:10", "0:1")
ROW = "0 0:3 1:2 2:1\n"


@pytest.fixture(params=MODELS)
def model(request, tmp_path):
    (path := tmp_path / "model").write_text(MODELS[request.param])
    return path


@pytest.mark.parametrize(("header", "flags", "place"), [(ZERO_BASED, [], ":2:3"), ("", ["--zero-based"], ":1:3")])
def test_the_command_needs_the_base_of_the_model(model, header, flags, place):
    refused = run("predict", model, "-", *flags, stdin=header + ROW)
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert f"<stdin>{place}" in refused.stderr
    assert "--model-base 1" in refused.stderr
    assert run("predict", model, "-", *flags, "--model-base", "1", stdin=header + ROW).stdout == "23\n"
    assert run("predict", model, "-", *flags, "--model-base", "0", stdin=header + ROW).stdout == "12\n"


def test_the_api_needs_the_base_of_the_model(model):
    data, unstated = ovoparse.load_data(ZERO_BASED + ROW), ovoparse.load_model(model)
    with pytest.raises(ValueError, match="model_base"):
        unstated.predict(data)
    with pytest.raises(ovoparse.InvalidFile, match="model-base"):
        ovoparse.load_data(ZERO_BASED + ROW, model=unstated)


@pytest.mark.parametrize(("base", "expected"), [(1, 23), (0, 12)])
def test_a_stated_base_holds_for_every_form_of_the_data(model, base, expected):
    stated = ovoparse.load_model(model, model_base=base)
    forms = [
        ovoparse.load_data(ZERO_BASED + ROW),
        ovoparse.load_data(ZERO_BASED + ROW, model=stated),
        ovoparse.load_data("# 1 3\n0,3,2,1\n", model=stated),
        [[3, 2, 1]],
        csr_matrix([[3, 2, 1]]),
    ]
    assert [stated.predict(form).item() for form in forms] == [expected] * len(forms)


@pytest.mark.filterwarnings("ignore:.*keeps no task")
def test_a_first_feature_that_the_model_never_met_counts_in_a_distance(tmp_path):
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(30, 3)), rng.normal(size=(10, 4))
    theirs, text = libsvm_trained(tmp_path, X, np.sign(X[:, 0]), "-t 2 -g 0.3")
    expected = np.ravel(libsvm_answers(theirs, np.roll(new, -1, axis=1))[1])
    data = ZERO_BASED + svmlight_text(new, [1] * 10, base=0)
    for form in (text, ovoparse.dumps(ovoparse.load_model(text), "svmlight-model")):
        stated = ovoparse.load_model(form, model_base=0)
        assert abs(stated.decision_function(ovoparse.load_data(data))) == pytest.approx(abs(expected))


def test_a_range_file_keeps_the_numbering_of_its_model(model, tmp_path):
    (ranges := tmp_path / "ranges").write_text("x\n0 1\n1 0 6\n2 0 8\n")
    result = run("predict", model, "-", "--scale", ranges, "--model-base", "1", stdin=ZERO_BASED + ROW)
    assert result.stdout == "3\n"


def test_a_model_that_counts_from_zero_is_silent_and_declares_its_data():
    assert ovoparse.check(FROM_ZERO) == []
    model = ovoparse.load_model(FROM_ZERO)
    assert model.predict(ovoparse.load_data("0 1:2\n", model=model)).tolist() == [20]
    assert model.predict([[3, 2]]).tolist() == [23]
    with pytest.warns(ovoparse.IndexBaseWarning):
        assert model.predict(ovoparse.load_data("0 1:2\n")).tolist() == [20]
    with pytest.raises(ValueError, match="index_base=0"):
        model.predict(ovoparse.Dataset(ovoparse.load_data("0 1:3 2:2\n").features))


def test_a_lone_index_zero_is_a_warning_until_the_base_is_stated():
    def faults(**options):
        return [(fault.severity, fault.code) for fault in ovoparse.check(LIBSVM.format("0:1", "2:1"), **options)]

    assert faults() == [("warning", "index-zero")]
    assert faults(model_base=0) == []
    assert faults(model_base=1) == [("error", "index-zero")]


def test_a_table_wider_than_a_sparse_model_has_two_readings(model):
    stated = ovoparse.load_model(model)
    header = "a,b,c,label\n"
    assert stated.predict(ovoparse.load_data(f"{header}1,2,0,x\n", model=stated)).tolist() == [21]
    text = f"{header}1,2,0,x\n3,4,5,y\n"
    (fault,) = ovoparse.check(text, model=stated)
    assert (fault.severity, fault.line, fault.column, "--skip-columns" in fault.help) == ("error", 3, 5, True)
    assert stated.predict(ovoparse.load_data(text, model=stated, skip_columns=["a"])).tolist() == [2, 54]
    assert stated.predict(ovoparse.load_data(text, model=stated, columns=["a", "b", "c"])).tolist() == [21, 43]
