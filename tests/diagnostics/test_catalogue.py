"""Every code has an entry, every entry's example gives its code, and the docs' page is the catalogue."""

import gzip
import re
import shlex
import shutil
from pathlib import Path

import pytest

from ovoparse import Format, FormatTransformer
from ovoparse.diagnostics import Code
from ovoparse.diagnostics.catalogue import catalogue, markdown
from ovoparse.formats import registry
from tests.support import run

ROOT = Path(__file__).parents[2]
NOTES = """
start: nb_notes _NL times{note, nb_notes} intercept _NL support_vector+
nb_notes: "notes" INTEGER
note: "note" WORD _NL
intercept: "b" NUMBER
support_vector: coefficient value+ _NL
coefficient: NUMBER
%import ovoparse (NUMBER, INTEGER, WORD, BLANKS, _NL, value, times)
%ignore BLANKS
"""
MAKERS = {
    "utf-16": lambda text: text.encode("utf-16"),
    "not-utf8": lambda text: text.encode("latin-1"),
    "line-ends": lambda text: text.replace("\n", "\r").encode(),
    "damaged-archive": lambda text: gzip.compress(text.encode())[:-12],
    "too-large": lambda text: gzip.compress(text.encode()) + gzip.compress(b" " * 2**22) * 75,
    "token-too-long": lambda text: text.replace("0.5", "5" * 3000).encode(),
    "too-deep": lambda text: text.encode() * 40,
    "more-faults": lambda text: text.encode() * 200,
}


class Faulty(FormatTransformer):
    def finish(self, document):
        raise KeyError("oops")


@pytest.mark.parametrize("code", catalogue())
def test_the_example_gives_its_code(code, tmp_path, monkeypatch):
    entry = catalogue()[code]
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    Path("FILE").write_bytes(MAKERS.get(code, str.encode)(entry.example))
    Path("notes.lark").write_text(NOTES)
    Path("faulty.lark").write_text('start: "faulty" weight+\nweight: NUMBER\n%import ovoparse.NUMBER\n%ignore " "')
    plugin = Format("faulty", tmp_path / "faulty.lark", Faulty, keywords=("faulty",))
    monkeypatch.setitem(registry.plugins().formats, "faulty", plugin)
    output = run(*shlex.split(entry.command)).output
    severities = set(re.findall(rf"(error|warning)\[{code}\]", output))
    assert severities, output
    assert all(severity in entry.severity for severity in severities)
    assert set(re.findall(r"error\[([\w-]+)\]", output)) <= {code, "unexpected-text" * (code == "more-faults")}


def test_the_catalogue_and_the_enum_have_the_same_codes():
    assert set(catalogue()) == set(Code)


def test_the_docs_page_is_up_to_date():
    assert (ROOT / "docs" / "codes.md").read_text() == markdown(), "run `make docs`"


def test_explain():
    assert "Indices do not rise" in run("explain", "index-order").stdout
    assert len(run("explain").stdout.splitlines()) == len(catalogue())
    result = run("explain", "index-ordr")
    assert (result.exit_code, "did you mean index-order?" in result.stderr) == (2, True)
