"""Diagnostics as people, scripts and GitHub get them."""

import json

import pytest

import ovoparse
from ovoparse.diagnostics import render
from tests.support import only

SHORT = "ovo 2 2\nlinear\ncat 1\ndog 2\n-1 -1 2\n0 1\n1\n1 1\n0\n"


def test_full_shows_the_fault_and_the_declaration():
    assert render.full([only(SHORT)]) == (
        'error[support-vector-length]: support vector 2 (class "dog") has 1 value, but nb_ins is 2\n'
        " --> <bytes>:7:2\n"
        "  |\n"
        "1 | ovo 2 2\n"
        "  |     - nb_ins is declared here\n"
        "3 | cat 1\n"
        "  |     - the class size is declared here\n"
        "4 | dog 2\n"
        "  |     - the class size is declared here\n"
        "7 | 1\n"
        "  |  ^ one value is missing on this line\n"
        "  = expected nb_SVs·nb_ins = 3·2 = 6 values, found 5\n\n"
    )


@pytest.mark.parametrize(("before", "cells"), [("a,", 2), ("猫猫,\t", 9), ("e\u0301,", 2)])
def test_the_mark_lines_up(before, cells):
    lines = render.full([only(f"# 1 1\n{before}x\n")]).splitlines()
    assert lines[4].index("^") == len("2 | ") + cells


def test_a_long_line_is_cut_around_the_span():
    text = "1 " + " ".join(f"{index}:{'x' if index == 70_000 else 1}" for index in range(1, 150_000))
    found = only(text)
    excerpt, marks = render.full([found]).splitlines()[3:5]
    assert (found.column, len(excerpt) < 100) == (text.index("x") + 1, True)
    assert excerpt[marks.index("^")] == "x"


def test_json_counts_characters_from_1_with_an_exclusive_end():
    (item,) = json.loads(render.as_json(ovoparse.check("# 1 1\né,1O\n")))
    edit = {"line": 2, "column": 3, "end_line": 2, "end_column": 5, "text": "10"}
    assert item == {
        "file": "<text>",
        "line": 2,
        "column": 4,
        "end_line": 2,
        "end_column": 5,
        "severity": "error",
        "code": "letter-for-digit",
        "message": '"1O" has the letter O in place of the digit 0',
        "help": None,
        "related": [],
        "fix": {"message": 'write "10"', "safe": True, "edits": [edit]},
    }


@pytest.mark.parametrize("renderer", [render.full, render.concise, render.as_json, render.github])
def test_control_characters_never_come_out_raw(tmp_path, renderer):
    path = tmp_path / "a\x1b[2J\n::error::b"
    path.write_bytes(b"1 1:1\n1 1:\x1b]0;title\x07\xe2\x80\xae\x9b\r::stop\n")
    text = renderer(ovoparse.check(path))
    assert "title" in text
    assert text.replace("\n", "").isprintable()
    assert not any(line.startswith(("::error::b", "::stop")) for line in text.splitlines())


def test_github_annotations_are_escaped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a,b:c").write_text("1 1:1\n1 1:5%0A\n")
    assert render.github(ovoparse.check("a,b:c")) == (
        "::error file=a%2Cb%3Ac,line=2,endLine=2,col=5,endColumn=9,title=unexpected-text"
        '::expected a value, found "5%250A" in "1:5%250A"\n'
    )
