"""Every example in the README and the manual runs, and prints what it shows.

Each page runs from top to bottom in a scratch folder that has a copy of `examples/`:

- a block with `title="NAME"` is written to that file;
- `python` blocks share one namespace;
- in a `console` block each `$ ` line goes to the shell, and its output follows, with `...` for any lines.

`sh` blocks install things, and are left to CI. The page of codes has its own test.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def name_of(page):
    return str(page.relative_to(ROOT))


def run_session(session):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, *shown = step.rstrip().split("\n")
        printed = subprocess.run(
            ["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment
        ).stdout
        pattern = "".join(r"(?:.*\n)*" if line == "..." else re.escape(line.rstrip()) + "\n" for line in shown)
        lines = "".join(line.rstrip() + "\n" for line in printed.rstrip().splitlines())
        assert "Traceback" not in lines
        assert re.fullmatch(pattern, lines), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", [page for page in PAGES if page.name != "codes.md"], ids=name_of)
def test_examples_run_as_shown(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for language, title, body in BLOCK.findall(page.read_text()):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(body)
        elif language == "python":
            exec(compile(body, name_of(page), "exec"), namespace)
        elif language == "console":
            run_session(body)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_architecture_names_files_that_exist():
    paths = re.findall(r"`([\w/]+(?:/|\.py|\.lark))`", (ROOT / "docs/architecture.md").read_text())
    assert len(paths) > 50
    assert [path for path in paths if not (ROOT / "ovoparse" / path).exists() and not (ROOT / path).exists()] == []
