"""Slips of the hand: each is found, placed and named, once."""

import numpy as np
import pytest

import ovoparse
from ovoparse.diagnostics import render
from tests.samples import NAMES, ruin, samples, slip
from tests.support import as_bytes, edited, faults, only, with_token

OVO = samples(0)["ovo"]


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(("name", "line", "place"), [("ovo", 8, 1), ("liblinear", 8, 0), ("mysvm", 14, 1)])
@pytest.mark.parametrize(
    ("word", "code", "meant"),
    [
        ("1.O5", "letter-for-digit", "1.05"),
        ("l.5", "letter-for-digit", "1.5"),
        ("\u22121.5", "unicode-minus", "-1.5"),
        ("1.\u200b5", "invisible-character", "1.5"),
        ("\uff11.5", "look-alike", "1.5"),
        ('"1.5"', "stray-punctuation", "1.5"),
        ("1.5\udce9", "not-utf8", None),
        ("1.5x", "unexpected-text", None),
    ],
)
def test_the_cause_is_named(name, line, place, word, code, meant):
    text = with_token(samples(0)[name], line, place, word)
    found = only(text)
    assert (found.code, found.line) == (code, line)
    assert ovoparse.repair(as_bytes(text)) == as_bytes(text.replace(word, meant or word))


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        (with_token(OVO, 8, 1, "1,5"), "decimal-comma", "decimal comma"),
        (edited(OVO, 8, "1 2.5-3.5 4"), "run-together", "run together"),
        (edited(OVO, 8, "1 2\u00a03 4"), "odd-space", "no-break space"),
        (OVO.replace("rbf", "rfb"), "misspelt-keyword", 'did you mean "rbf"'),
        (OVO.replace("ovo", "ovp"), "misspelt-keyword", 'did you mean "ovo"'),
        (OVO.replace("rbf", "RBF"), "keyword-case", "letter case"),
        (OVO[:11], "truncated-file", "ends"),
        (OVO.encode("utf-16"), "utf-16", "UTF-16"),
        (OVO.encode("utf-16-be"), "utf-16", "UTF-16"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_messages_are_in_the_users_terms(text, code, words):
    found = only(text)
    assert (found.code, words in found.message) == (code, True)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(("name", "first"), [("ovo", 7), ("libsvm", 10), ("svmlight", 1), ("mysvm/sparse", 13)])
def test_ten_slips_give_ten_errors(name, first):
    text, lines = samples(0)[name], range(first, first + 10)
    for line in lines:
        text = with_token(text, line, 1, lambda word, line=line: word + "x?\u200b"[line % 3])
    assert [line for _, line, _ in faults(text)] == list(lines)


@pytest.mark.usefixtures("either_way")
def test_a_fault_on_every_line_is_shown_a_few_times_and_then_counted():
    found = ovoparse.check(b"1 1:0,5\n" * 1000)
    assert [one.code for one in found] == ["decimal-comma"] * 5 + ["more-faults"]
    assert "95 more like it" in found[4].message
    assert "900 more lines" in found[5].message


def test_a_keyword_in_capitals_outweighs_the_signs_of_another_format():
    assert faults("OVO 2 2\nLinear\na 1\nb 1\n-1 1\n1 0\n0 1\n0") == [("keyword-case", 1, 1), ("keyword-case", 2, 1)]


@pytest.mark.parametrize("text", [b"1,5 1:0,5\n2,5 1:1,5\n", b"1,5 1:1\n2 1:1,5\n"])
def test_commas_are_not_mended_where_targets_have_them_too(text):
    assert ovoparse.repair(text) == text


def test_one_code_to_ignore_needs_no_list():
    assert ovoparse.repair(b'1 1:"2" 2:0,5\n', ignore="decimal-comma") == b"1 1:2 2:0,5\n"


def test_single_slips_are_found_on_their_line():
    outcomes = []
    for seed in range(1600):
        name = NAMES[seed % len(NAMES)]
        if damaged := slip(samples(seed % 3)[name], name, np.random.default_rng(seed)):
            errors = [found for found in ovoparse.check(damaged[0]) if found.severity == "error"]
            assert errors, damaged
            outcomes.append(damaged[1] in (errors[0].line, *(spot.line for spot in errors[0].related)))
    assert len(outcomes) > 1000
    assert np.mean(outcomes) >= 0.99


@pytest.mark.parametrize("name", NAMES)
def test_ruined_files_end_in_diagnostics_or_a_result(name):
    for seed in range(60):
        text = as_bytes(ruin(samples(0)[name], np.random.default_rng(seed)))
        for options in ({}, {"format": name.split("/")[0]}):
            found = ovoparse.check(text, **options)
            assert all(1 <= one.line <= text.count(b"\n") + text.count(b"\r") + 1 for one in found)
            assert render.full(found).replace("\n", "").isprintable()
        repaired = (
            ovoparse.repair(text) if not any(one.code in ("empty-file", "binary-file") for one in found) else None
        )
        assert repaired is None or ovoparse.repair(repaired) == repaired


@pytest.mark.parametrize(
    ("name", "line", "change", "place", "words"),
    [
        ("libsvm", 9, None, 9, '"SV"'),
        ("libsvm", 3, "gamma\n0.3", 3, "the line ends"),
        ("libsvm", 4, "nr_class=3", 4, 'not "="'),
        ("libsvm", 10, lambda line: line.replace(" ", "\n", 1), 10, "1 dual coefficient"),
        ("svmlight-model", 3, lambda line: f"{line}\n{line}", 4, "repeats"),
        ("svmlight-model", 10, lambda line: f"{line}\n{line}", 11, "repeats"),
    ],
)
def test_a_line_lost_doubled_or_wrapped_is_one_error(name, line, change, place, words):
    found = only(edited(samples(0)[name], line, change))
    assert (found.line, words in found.message) == (place, True)
