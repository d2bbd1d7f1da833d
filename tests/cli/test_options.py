"""The options that every reading command takes."""

import json
import sys

import pytest
from click.testing import CliRunner

from ovoparse.cli import info


def run_info(*arguments):
    return CliRunner().invoke(info.command, ["--json", *arguments])


@pytest.fixture(autouse=True)
def sheet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sheet.csv").write_text("pet;a, b;c;d;target\nTom;1,250;2;3;0\nRex;4;5;6;1\n")


@pytest.mark.parametrize(
    ("arguments", "width"),
    [
        (["--skip-columns", "pet"], 3),
        (["--skip-columns", "pet, c", "--skip-columns", "4"], 1),
        (["--columns", '"a, b",3-4', "--header"], 3),
    ],
)
def test_the_table_options(arguments, width):
    result = run_info("--decimal", ",", *arguments, "sheet.csv")
    assert json.loads(result.stdout)["nb_ins"] == width


@pytest.mark.parametrize("arguments", [["--columns", ""], ["--columns", "a,,b"], ["--decimal", ";"], ["--for", "x"]])
def test_a_bad_value_is_a_usage_error(arguments):
    result = run_info(*arguments, "sheet.csv")
    assert result.exit_code == 2
    assert arguments[0] in result.stderr


def test_a_user_kernel_leaves_its_folder_off_the_search_path(tmp_path):
    (tmp_path / "my_own_kernel.py").write_text("def kernel(a, b):\n    return a @ b.T\n")
    before = list(sys.path)
    run_info("--user-kernel", "my_own_kernel:kernel", "sheet.csv")
    assert sys.modules.pop("my_own_kernel").kernel
    assert sys.path == before
