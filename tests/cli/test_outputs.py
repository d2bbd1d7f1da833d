"""No command replaces a file by accident, and text from a file stays text wherever it goes."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ovoparse
from ovoparse import api
from ovoparse.diagnostics.render import without_commands
from tests.support import run

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.filterwarnings("default::ovoparse.FileWarning")
TYPED = "1 1:0.5\n-1 1:1.5\u00a02:1\n"
TRAINING = "@kernel\ntype dot\n@parameters\npattern\n@examples\nformat xy\n1 1\n2 1\n-1 -1\n-2 -1\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("flowers.ovo", "flowers.model", "flowers.csv", "flowers.svm"):
        shutil.copyfile(ROOT / "examples" / name, name)
    shutil.copyfile("flowers.model", "a.mdl")
    Path("b.mdl").write_text(Path("a.mdl").read_text().replace("label 1 2 3", "label 4 5 6"))
    Path("more.svm").write_text("# by hand\n1 1:1\n")
    Path("train.dat").write_text(TRAINING)
    Path("x.range").write_text("x\n0 1\n1 0 9\n2 0 9\n3 0 9\n4 0 9\n")
    os.link("flowers.svm", "hard")
    os.symlink("flowers.svm", "soft.png")


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def shell(line, **variables):
    script = f'ovoparse() {{ "{sys.executable}" -m ovoparse "$@"; }}; {line}'
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **variables}
    return subprocess.run(["sh", "-c", script], capture_output=True, env=environment, check=False)


@pytest.mark.parametrize(
    "line",
    [
        "convert a.mdl b.mdl --to libsvm",
        "convert flowers.svm more.svm --to svmlight",
        "convert flowers.svm a.mdl --to svmlight",
        "convert flowers.ovo flowers.model --to ovo",
        "convert flowers.svm hard --to csv",
        "convert soft.png flowers.svm --to csv",
        "convert more.svm more.svm --to csv",
        "predict flowers.ovo flowers.csv -o flowers.ovo",
        "predict flowers.ovo flowers.svm -o hard",
        "predict flowers.ovo flowers.svm --scale x.range -o x.range",
        "predict flowers.ovo flowers.csv -o a.mdl",
        "train train.dat -o flowers.svm",
        "info flowers.svm --plot soft.png",
    ],
)
def test_an_accident_is_refused_until_it_is_asked_for(line):
    before = contents()
    result = run(*line.split())
    assert (result.exit_code, "--overwrite" in result.stderr, contents() == before) == (1, True, True)
    assert run(*line.split(), "--overwrite").exit_code == 0
    assert contents() != before


@pytest.mark.parametrize(
    "line",
    [
        "convert a.mdl copy.mdl --reformat --to libsvm",
        "convert a.mdl copy.mdl.gz --reformat --to libsvm",
        "convert b.mdl flowers.model",
        "convert flowers.svm flowers.csv",
        "convert a.mdl ./a.mdl --to libsvm --reformat",
        "predict flowers.ovo flowers.csv -o answers.csv",
        "train train.dat -o a.mdl",
    ],
)
def test_what_is_plainly_meant_can_be_run_again(line):
    assert [run(*line.split()).exit_code for _ in range(2)] == [0, 0]


def test_the_functions_protect_files_too():
    before, data = contents(), ovoparse.load_data("flowers.svm")
    with pytest.raises(ValueError, match="overwrite=True"):
        ovoparse.convert("a.mdl", "b.mdl", "libsvm")
    with open("flowers.svm", "rb") as file, pytest.raises(ValueError, match="is an input"):
        ovoparse.convert(file, "hard", "csv")
    with pytest.raises(ValueError, match="holds a model"):
        ovoparse.dump(data, "a.mdl")
    assert contents() == before
    ovoparse.dump(data, "a.mdl", overwrite=True)
    assert len(ovoparse.load_data("a.mdl")) == 12


@pytest.mark.parametrize("rest", ["flowers.svm >>hard", "- -o hard <flowers.svm"])
def test_an_input_is_known_as_a_standard_stream(rest):
    before = contents()
    assert (shell(f"ovoparse predict flowers.ovo {rest}").returncode, contents() == before) == (1, True)


def test_standard_output_by_name_keeps_a_log():
    shell("echo earlier >log; ovoparse predict flowers.ovo flowers.csv -o /dev/stdout >>log")
    assert Path("log").read_text().split()[:2] == ["earlier", "iris"]


def test_rows_that_are_appended_during_a_repair_stay(monkeypatch):
    repair = api.repair

    def repair_and_append(*arguments, **options):
        Path("typed.svm").write_text(TYPED + "1 1:9\n", encoding="utf-8")
        return repair(*arguments, **options)

    Path("typed.svm").write_text(TYPED, encoding="utf-8")
    monkeypatch.setattr(api, "repair", repair_and_append)
    result = run("check", "--fix", "typed.svm")
    assert (result.exit_code, "changed while" in result.stderr) == (2, True)
    assert Path("typed.svm").read_text(encoding="utf-8") == TYPED + "1 1:9\n"


@pytest.mark.parametrize("name", ["::error::x.svm", "  ::error::x.svm", "a##[error]x.svm", "a\n::error::\x1b[2J.svm"])
def test_a_name_is_no_workflow_command(name):
    Path(name).write_text(TYPED, encoding="utf-8")
    result = run("check", "--fix", "--output-format", "github", name, f"{name}.absent")
    assert "repaired 1 line" in result.stderr
    assert not any(line.lstrip().startswith("::") or "##[" in line for line in result.output.splitlines())


def named(*names):
    text = Path("flowers.ovo").read_text()
    for old, new in zip(("iris", "lily", "rose"), names, strict=True):
        text = text.replace(old, new)
    Path("named.ovo").write_text(text, encoding="utf-8")


def test_predictions_in_a_csv_file_are_text():
    named("=1+1", "+A1", "a,@b")
    run("predict", "named.ovo", "flowers.csv", "-o", "out.csv")
    assert set(map(tuple, csv.reader(Path("out.csv").read_text().splitlines()))) == {("'=1+1",), ("'+A1",), ("a,@b",)}
    assert set(run("predict", "named.ovo", "flowers.csv").stdout.split()) == {"=1+1", "+A1", "a,@b"}


def test_redirected_output_is_utf8():
    named("猫", "é", "ß")
    result = shell("ovoparse predict named.ovo flowers.csv", PYTHONIOENCODING="cp1252")
    assert set(result.stdout.decode().split()) == {"猫", "é", "ß"}


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("check flowers.ovo >&-", 0),
        ("predict flowers.ovo flowers.csv >&-", 2),
        ("convert flowers.svm - --to csv >&-", 2),
        ("convert - - --to csv <&-", 2),
        ("--help >&-", 2),
        ("predict flowers.ovo flowers.csv 2>&-", 0),
        ("info flowers.ovo >&- 2>&-", 2),
    ],
)
def test_a_closed_stream_gives_no_traceback(line, status):
    result = shell(f"ovoparse {line}")
    assert result.returncode == status
    assert result.stderr.count(b"\n") <= 2
    assert b"Exception" not in result.stderr


def test_a_terminal_is_shown_control_characters_and_does_not_obey_them():
    Path("noisy.svm").write_text("1 1:1 # \x1b]0;title\x07\n")
    screen, terminal = os.openpty()
    subprocess.run(
        [sys.executable, "-m", "ovoparse", "convert", "noisy.svm", "-", "--to", "svmlight"],
        stdout=terminal,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        check=True,
    )
    assert os.read(screen, 99).strip() == b"1 1:1 # <U+001B>]0;title<U+0007>"
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", "::error::x.svm"],
        ["check", "--output-format", "concise", "::error::x.svm"],
        ["check", "--output-format", "json", "::error::x.svm"],
        ["info", "labels.csv"],
        ["info", "--json", "labels.csv"],
    ],
)
def test_no_report_holds_a_workflow_command(arguments):
    Path("::error::x.svm").write_text('1 1:0.5\n1 1:2 ##[error]\n1 1:x##[error]\n2 1:"##[error]\n', encoding="utf-8")
    Path("labels.csv").write_text("a,label\n1,a##[error]\n2,::error::b\n", encoding="utf-8")
    shown = run(*arguments).stdout
    assert "::error::" in shown
    assert not any(line.lstrip().startswith("::") or "##[" in line for line in shown.splitlines())


def test_json_keeps_a_text_that_is_like_a_workflow_command():
    Path("a##[b].svm").write_text(TYPED, encoding="utf-8")
    shown = run("check", "--output-format", "json", "a##[b].svm").stdout
    assert ("##[" in shown, json.loads(shown)[0]["file"]) == (False, "a##[b].svm")


def test_the_heading_of_a_related_file_is_left_as_it_is():
    assert without_commands("  ::: param.dat\n") == "  ::: param.dat\n"
