"""`ovoparse check`, `explain` and `formats`."""

import gzip
import json

import pytest

from tests.samples import samples
from tests.support import run, with_token

OVO = samples(0)["ovo"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"good": OVO, "odd": OVO.replace("rbf", "RBF"), "bad": with_token(OVO, 8, 0, "x")}.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("good", 0),
        ("odd", 0),
        ("odd --strict", 1),
        ("odd --strict --ignore keyword-case", 0),
        ("good bad", 1),
        ("bad absent", 2),
        ("good --ignore keyword-kase", 2),
        ("good --format svm", 2),
        ("good --format libsvm", 1),
        ("--fix -", 2),
        ("--diff good", 0),
        ("--diff odd", 1),
        ("--diff bad", 1),
        ("--diff good --output-format json", 2),
    ],
)
def test_exit_status(arguments, status):
    assert run("check", *arguments.split()).exit_code == status


def test_json_is_one_array_for_all_files():
    items = json.loads(run("check", "--output-format", "json", "good", "odd", "bad").stdout)
    assert [(item["file"], item["severity"]) for item in items] == [("odd", "warning"), ("bad", "error")]


def test_standard_input():
    result = run("check", "--output-format", "concise", "-", stdin=gzip.compress(b"1 2:1 1:1\n"))
    assert result.stdout.startswith("<stdin>:1:7: error[index-order]")


def test_a_folder_is_searched_for_our_files_only(folder):
    for name in ("deep/er/model.txt", ".git/model", "deep/notes.md"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text((folder / "bad").read_text())
    (folder / "prices.csv").write_text("a,b\n1,x,y\n")
    (folder / "times.txt").write_text("10:30 9:15\n11:00 8:45\n")
    (folder / "picture.png").write_bytes(b"\x89PNG\0\0\0")
    items = json.loads(run("check", "--output-format", "json", ".").stdout)
    assert [item["file"] for item in items] == ["./bad", "./odd", "./deep/er/model.txt"]


@pytest.mark.usefixtures("either_way")
def test_fix_changes_only_what_has_one_meaning(folder):
    rows = ["\ufeff1  2:0,5 1:1O # caf\udce9, 1,5\r\n", "\u22121\t3: .25\r\n", "1 1:1,234 2:x\n", "1 5:1 5:2"]
    mended = ["1  1:10 2:0.5 # caf\udce9, 1,5\r\n", "-1\t3:.25\r\n", *rows[2:]]
    before, after = ("".join(lines).encode("utf-8", "surrogateescape") for lines in (rows, mended))
    path = folder / "data"
    path.write_bytes(before)
    path.chmod(0o640)
    (folder / "link").symlink_to(path)
    shown = run("check", "--diff", "link")
    assert (shown.exit_code, path.read_bytes()) == (1, before)
    assert "@@ -2 +2 @@\n-\u22121\t3: .25\n+-1\t3:.25\n" in shown.stdout
    assert run("check", "--fix", "link").exit_code == 1
    assert (path.read_bytes(), path.stat().st_mode & 0o777, (folder / "link").is_symlink()) == (after, 0o640, True)
    written = path.stat().st_ino
    run("check", "--fix", "link")
    assert (path.read_bytes(), path.stat().st_ino) == (after, written)


def test_fix_reaches_the_faults_that_were_only_counted(folder):
    (folder / "data").write_text("1 1:0,5 2:-3,25 # 1,5\n" * 3000 + "1 1:0,5 2:1,250 3:1O\n")
    assert run("check", "--fix", "data").exit_code == 0
    assert (folder / "data").read_text() == "1 1:0.5 2:-3.25 # 1,5\n" * 3000 + "1 1:0.5 2:1.250 3:10\n"


def test_a_wrong_count_is_only_suggested(folder):
    (folder / "model").write_text(text := with_token(OVO, 1, 1, "5"))
    assert "suggestion: if nothing was lost or added, write 4" in run("check", "--fix", "model").stdout
    assert (folder / "model").read_text() == text


def test_a_failed_write_loses_nothing(folder, monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    assert run("check", "--fix", "odd").exit_code == 2
    assert "RBF" in (folder / "odd").read_text()
    assert sorted(path.name for path in folder.iterdir()) == ["bad", "good", "odd"]


def test_a_packed_file_is_not_rewritten(folder):
    (folder / "data.gz").write_bytes(packed := gzip.compress(b"1 1:0,5\n"))
    assert (run("check", "--fix", "data.gz").exit_code, (folder / "data.gz").read_bytes()) == (2, packed)


def test_explain():
    assert "index" in run("explain", "index-order").stdout
    result = run("explain", "index-odrer")
    assert (result.exit_code, "index-order" in result.stderr) == (2, True)


def test_formats_lists_them_all():
    listed = {line.split()[0] for line in run("formats").stdout.splitlines()}
    assert listed >= {name.split("/")[0] for name in samples(0)}


def test_the_summary_says_that_fix_goes_beyond_the_listed_faults(tmp_path):
    path = tmp_path / "many.svm"
    path.write_text("1 1:0,5 2:0.25\n" * 30)
    assert run("check", path).stderr == "5 errors; --fix repairs 5, and tries those that are not listed too.\n"
    assert "repaired 30 lines" in run("check", "--fix", path).stderr
