"""`ovoparse convert`."""

import gzip
from pathlib import Path

import pytest

from tests.support import run

EXAMPLES = Path(__file__).parents[2] / "examples"
pytestmark = pytest.mark.filterwarnings("default::ovoparse.FileWarning")


def test_a_model_is_converted_and_proven(tmp_path):
    out = tmp_path / "out.model"
    result = run("convert", EXAMPLES / "flowers.ovo", out, "--rename", "iris=1,lily=2", "--rename", "rose=3")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "as libsvm; read back, it predicts the same on" in result.stderr
    ours, theirs = (run("predict", model, EXAMPLES / "flowers.svm") for model in (out, EXAMPLES / "flowers.model"))
    assert ours.stdout == theirs.stdout != ""


def test_from_a_packed_pipe_to_a_pipe():
    result = run("convert", "-", "-", "--to", "csv", stdin=gzip.compress(b"1 qid:1 2:0.5\n"))
    assert result.stdout == "label,x1,x2\n1,0,0.5\n"
    assert result.stderr.splitlines() == [
        "warning: the qids are dropped in writing csv",
        "wrote standard output as csv: 1 example",
    ]


def test_an_error_in_a_pipe_has_its_place():
    result = run("convert", "-", "-", "--to", "csv", stdin="1 1:1\n1 1:x\n")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "<stdin>:2:" in result.stderr


def test_the_files_of_mysvm_become_one(tmp_path):
    (tmp_path / "param.dat").write_text("@parameters\npattern\n@kernel\ntype radial\ngamma 2\n")
    (tmp_path / "train.svm").write_text("# svm example set\nb 0.5\nformat xya\n1 2 1 0.5\n2 1 -1 -0.5\n")
    result = run("convert", tmp_path / "param.dat", tmp_path / "train.svm", "-", "--to", "mysvm")
    assert result.stdout == (
        "@parameters\npattern\nscale\n@kernel\ntype radial\ngamma 2\n@examples\n# svm example set\n"
        "dimension 2\nnumber 2\nb 0.5\nformat xya\n1 2 1 0.5\n2 1 -1 -0.5\n"
    )


def test_a_file_is_converted_in_place(tmp_path):
    path = tmp_path / "data.svm"
    path.write_text("1 0:1\n")
    assert run("convert", path, path, "--zero-based", "--index-base", "1").exit_code == 0
    assert path.read_text() == "1 1:1\n"


def test_ranges():
    result = run("convert", "-", "-", "--to", "svm-scale", "--reformat", stdin="x\n-1.0 1.0\n1 0.0 4.50\n")
    assert result.stdout == "x\n-1 1\n1 0 4.5\n"


@pytest.mark.parametrize(
    ("source", "arguments", "status", "message"),
    [
        ("flowers.ovo", ["--to", "svmlight-model"], 1, "cannot hold 3 classes"),
        ("flowers.ovo", ["--to", "libsvm"], 1, "--rename iris=1 --rename lily=2 --rename rose=3"),
        ("flowers.ovo", ["--to", "libsvm", "--for", "saver"], 1, "SAVer reads ovo"),
        ("broken.ovo", ["--to", "ovo"], 1, "broken.ovo:"),
        ("flowers.ovo", [], 2, "--to"),
        ("flowers.ovo", ["--to", "ovo", "--rename", "iris"], 2, "OLD=NEW"),
        ("absent.ovo", ["--to", "ovo"], 2, "cannot open"),
    ],
)
def test_failures_write_nothing(tmp_path, source, arguments, status, message):
    result = run("convert", EXAMPLES / source, tmp_path / "out", *arguments)
    assert (result.exit_code, list(tmp_path.iterdir())) == (status, [])
    assert message in result.stderr
