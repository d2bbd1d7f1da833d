import re
from pathlib import Path

from ovoparse.system.suffixes import OURS as SUFFIXES
from tests.support import run

ROOT = Path(__file__).parents[2]
HOOK = dict(re.findall(r"^[- ] (\w+): (.*)$", (ROOT / ".pre-commit-hooks.yaml").read_text(), re.MULTILINE))


def test_the_hook_takes_the_files_that_a_folder_search_always_takes():
    assert [suffix for suffix in (*SUFFIXES, ".csv", ".ovo.md") if re.search(HOOK["files"], f"a{suffix}")] == [
        *SUFFIXES
    ]


def test_the_hook_takes_the_files_that_may_be_opencvs():
    assert all(re.search(HOOK["files"], f"svm{suffix}") for suffix in (".xml", ".yml", ".yaml"))


def test_its_entry_fails_for_a_broken_file_only():
    _, *arguments = HOOK["entry"].split()
    assert [run(*arguments, ROOT / "examples" / name).exit_code for name in ("flowers.ovo", "broken.ovo")] == [0, 1]
