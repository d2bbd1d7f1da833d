"""`ovoparse predict`."""

import os
import pty
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from tests.support import fitted, numbers, ovo_text, run, svmlight_text

SVC, X, Y = fitted()
DOUBLE = "svm_type epsilon_svr\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho 0\nSV\n2 1:1\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = "".join(f"{label},{numbers(row).replace(' ', ',')}\n" for label, row in zip(Y, X, strict=True))
    files = {"model": ovo_text(SVC), "double": DOUBLE, "svmlight": svmlight_text(X, Y), "saver": "# 60 4\n" + table}
    for name, text in (files | {"csv": "label,a,b,c,d\n" + table}).items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.parametrize("data", ["svmlight", "saver", "csv"])
def test_labels_accuracy_and_confusion(data):
    result, expected = run("predict", "model", data), SVC.predict(X)
    assert result.stdout.split() == list(map(str, expected))
    accuracy, _, *rows = result.stderr.splitlines()
    assert accuracy == f"accuracy {(expected == Y).mean():.2%} ({(expected == Y).sum()} of 60)"
    assert [list(map(int, row.split()[1:])) for row in rows] == confusion_matrix(Y, expected).tolist()


def test_decision_values_go_to_a_file(folder):
    assert run("predict", "--decision", "-o", "out", "model", "csv").stdout == ""
    np.testing.assert_allclose(np.loadtxt(folder / "out"), SVC.decision_function(X), atol=1e-9)


def test_many_values_are_printed_to_the_bit():
    values = np.random.default_rng(0).normal(size=60_000) * 10.0 ** np.tile([-200, 0, 20], 20_000)
    result = run("predict", "double", "-", stdin="".join(f"1:{value!r}\n" for value in values.tolist()))
    assert list(map(float, result.stdout.split("\n")[:-1])) == (2 * values).tolist()


def test_real_values_and_their_error():
    result = run("predict", "double", "-", stdin="1 1:1\n9 1:3\n")
    assert result.stdout == "2\n6\n"
    assert result.stderr.startswith("mean squared error 5 ")


@pytest.mark.parametrize(
    ("options", "labels"),
    [("--classes=-1,1", "-1 1 1 1"), ("--classes=0,1", "0 0 0 1"), ("--classes=n,p --threshold=0.4", "n n p p")],
)
def test_a_value_is_cut_in_two(options, labels):
    result = run("predict", *options.split(), "double", "-", stdin="1:-1\n1:0\n1:0.2\n1:0.25\n")
    assert (result.stdout.split(), result.stderr) == (labels.split(), "")


@pytest.mark.parametrize(
    ("arguments", "stdin", "status", "words"),
    [
        ("svmlight model", None, 1, "a data file (svmlight), not a model"),
        ("model model", None, 1, "a model (ovo), not a data file"),
        ("model -", "1 5:1\n", 1, "<stdin>:1:3"),
        ("model -", "1,2,3\n", 1, "the model takes 4"),
        ("model absent", None, 2, "cannot open absent"),
        ("model", None, 2, "give the data"),
        ("model csv --probability", None, 2, "no probabilities"),
    ],
)
def test_refusals(arguments, stdin, status, words):
    result = run("predict", *arguments.split(), stdin=stdin)
    assert (result.exit_code, result.stdout, words in result.stderr) == (status, "", True)


def test_a_closed_pipe_ends_quietly(folder):
    (folder / "long").write_text("1 1:0.123\n" * 100_000)
    command = [sys.executable, "-m", "ovoparse", "predict", "double", "long"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=os.environ | {"PYTHONUNBUFFERED": ""}
    ) as process:
        assert process.stdout.readline() == b"0.246\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_a_terminal_gets_a_progress_bar(folder):
    (folder / "a\x07[b]").write_text((folder / "svmlight").read_text())
    code = "import ovoparse.cli as cli; cli.progress_bar._SECONDS_BEFORE_SHOWN = 0; cli.main()"
    ours, theirs = pty.openpty()
    command = [sys.executable, "-c", code, "predict", "model", "a\x07[b]"]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        shown = b""
        with suppress(OSError), open(ours, "rb", buffering=0) as screen:
            while piece := screen.read(4096):
                shown += piece
    assert b"reading a<U+0007>[b]" in shown
    assert b"accuracy" in shown
    assert b"\x07" not in shown
