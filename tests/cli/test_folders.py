"""Which files a folder search checks, and which it leaves alone."""

import gzip
import json
import pickle
from pathlib import Path

import pytest

from tests.samples import samples
from tests.support import as_bytes, run

SAMPLES = samples(0)
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:0123abcd\nsize 900\n"
SLIP = "1 1:0,5 2:1\n-1 1:0.25 2:3\n"
BYSTANDERS = {
    "Reset.java": "class A {\n  @Override\n  void f() {\n    l = 0;\n  }\n}\n",
    "reset.txt": "@Override\nl = 0;\nI = 1;\n",
    "settings": "svm_type = c_svc\nkernel_type = rbf\ngamma = 0,5\n",
    "run.cmd": "@echo off\r\nmake\r\n",
    "rota": "1 23:00 07:30\n2 15:45 08:00\n",
    "late": "1 23:10 17:30\n2 15:45 18:20\n",
    "scores": "0:0.5 1:0.5\n0:0.25 1:0.75\n",
    "topics": "2 4:1 0:2\n3 7:1 2:2 5:1\n1 3:3\n",
    "ovo.txt": "ovo is short for one versus one.\nSee page 3.\n",
    "picture": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    "cut.gz": gzip.compress(b"Some words.\n" * 50)[:-9],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "top").mkdir()
    monkeypatch.chdir(tmp_path / "top")
    return tmp_path / "top"


def write(files):
    for name, text in files.items():
        Path(name).write_bytes(as_bytes(text))


def reported(*arguments):
    items = json.loads(run("check", "--output-format", "json", *arguments).stdout)
    return [(Path(item["file"]).name, item["severity"]) for item in items]


@pytest.mark.parametrize("format", [None, "ovo", "libsvm", "liblinear", "svm-scale", "saver-data"])
def test_bystanders_are_passed_over_and_never_written_to(format):
    files = {**BYSTANDERS, "prices": "1 2,5 3\n4 5 6O\n7 8 9\n", "list.csv": "a,1,2\nb,3,4O\nc,5,6\n"}
    write(files)
    result = run("check", "--fix", "--strict", *(["--format", format] if format else []), ".")
    assert (result.exit_code, result.stderr) == (0, "0 files checked, no faults.\n")
    assert all(Path(name).read_bytes() == as_bytes(text) for name, text in files.items())


@pytest.mark.parametrize("format", [None, "svmlight", "mysvm", "csv"])
def test_fix_changes_no_stranger_that_is_named(format):
    write(BYSTANDERS)
    run("check", "--fix", *(["--format", format] if format else []), ".", *BYSTANDERS)
    assert all(Path(name).read_bytes() == as_bytes(text) for name, text in BYSTANDERS.items())


def test_every_format_but_tables_is_found_by_its_content():
    files = {name.replace("/", "-"): text for name, text in SAMPLES.items()}
    write(files)
    count = sum(not name.startswith("csv") for name in files)
    assert run("check", ".").stderr == f"{count} files checked, no faults.\n"


def test_a_grammar_takes_only_the_files_that_it_reads(tmp_path):
    (grammar := tmp_path / "mine.lark").write_text(
        'start: "plane" intercept weight+\nintercept: NUMBER\nweight: NUMBER\n'
        "%import ovoparse (NUMBER, WHITE_SPACE)\n%ignore WHITE_SPACE\n"
    )
    write({**BYSTANDERS, "numbers": "1\n2\n3O\n4\n", "mine": "plane 0.5\n1\n2\nx\n"})
    assert reported("--grammar", grammar, ".") == [("mine", "error")]


@pytest.mark.parametrize(
    ("name", "text", "severity"),
    [
        ("a.model", pickle.dumps([1, 2]), "warning"),
        ("a.model", b"\x06\0\0\0" + b"8.0.1\0" + bytes(range(99)), "warning"),
        ("a.model", "tree\nversion=v3\nnum_class=1\n", "warning"),
        ("a.model", "SVM-multiclass Version V2.20\n2 # number of classes\n", "warning"),
        ("a.range", "1 1000 2000 first\n2 500 900 second\n7 10 80 third\n", "warning"),
        ("a.ovo", pickle.dumps([1, 2]), "error"),
        ("a.model", POINTER, "error"),
        ("a.model", "", "error"),
        ("a.model", "No space left on device\n", "error"),
        ("a.model", bytes(500), "error"),
        ("a.model", SAMPLES["svmlight"], "error"),
        ("a.model", SAMPLES["libsvm"][:60].encode() + bytes(500), "error"),
        ("a.dat", SAMPLES["libsvm"].encode("utf-16"), "error"),
        ("a.model.gz", gzip.compress(b"svm")[:-9], "error"),
        ("a.dat.gz", gzip.compress(SAMPLES["libsvm"].encode())[:-30], "error"),
    ],
    ids=range(15),
)
def test_another_programs_model_is_a_warning_and_a_lost_one_an_error(name, text, severity):
    write({name: text})
    assert reported(".") == [(name, severity)]


def test_links_out_of_the_folder_are_not_followed(folder):
    (outside := folder.parent / "outside.svm").write_text(SLIP)
    (folder / "file.svm").symlink_to(outside)
    (folder / "up").symlink_to(folder.parent)
    assert run("check", "--fix", ".").stderr == "0 files checked, no faults.\n"
    assert outside.read_text() == SLIP


def test_a_link_to_a_missing_model_does_not_pass(folder):
    (folder / "a.ovo").symlink_to("gone")
    assert run("check", ".").exit_code == 2


def test_a_hooks_files_are_sifted():
    files = {"README": "Our models.\n", "trees.model": "tree\nversion=v3\nnum_class=1\n", "a.csv": "1,2\n3,4\n5\n"}
    write(files)
    assert reported("--skip-foreign", *files) == [("trees.model", "warning"), ("a.csv", "error")]


def test_the_summary_promises_only_what_fix_will_do():
    write({"plain": SLIP, "packed": gzip.compress(SLIP.encode())})
    assert run("check", "plain", "packed").stderr == "2 errors; --fix repairs 1.\n"
    assert run("check", "-", stdin=SLIP).stderr == "1 error.\n"
