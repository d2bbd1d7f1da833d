"""Rows in brackets or tags, and any other repetition, read the same on the bulk path as on the token path."""

import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ovoparse
from ovoparse.syntax.parser.selector import ActionSelector
from tests.conftest import choose_way
from tests.formats.invented import saved
from tests.syntax.bulk.test_agreement import outcome

SHARED = """
coefficient: NUMBER
intercept: NUMBER
target: NUMBER
nb_ins: INTEGER
nb_svs: INTEGER
%import ovoparse (NUMBER, INTEGER, WORD, WHITE_SPACE, BLANKS, _NL, value, pair, ignored, times)
"""
FREE_FORM = SHARED + "%ignore WHITE_SPACE\n"
JSON = r"""
start: "{" _member ("," _member)* "}"
_member: "\"b\"" ":" intercept | support_vectors | coefficients | _KEY ":" _json
support_vectors: "\"vectors\"" ":" "[" support_vector ("," support_vector)* "]"
support_vector: "[" value ("," value)* "]"
coefficients: "\"alphas\"" ":" "[" _list ("," _list)* "]"
_list: "[" coefficient ("," coefficient)* "]"
_json: NUMBER | _KEY | "null" | "[" (_json ("," _json)*)? "]"
_KEY.-1: /"[^"]*"/
"""


def joined(numbers, between=" "):
    return between.join(map(str, numbers))


def as_json(rows, **layout):
    alphas = [row[:2] for row in rows[: len(rows) // 2]]
    return json.dumps({"b": 1, "skipped": rows, "vectors": rows, "flat": rows[0] * 5, "alphas": alphas}, **layout)


def as_xml(rows):
    vectors = "".join(f"\n<_>\n  {joined(row[:2])}\n  {joined(row[2:])}</_>" for row in rows)
    alphas = "".join(f'<Coefficient value="{row[0]}"/>\n' for row in rows)
    return f"4 {len(rows)} <used>{vectors}</used>\n<unused>{vectors}</unused>\n{alphas}0.5\n"


def as_pool(rows):
    vectors = "".join(f'<v id="{3 * i}">{joined(row)}</v>\n' for i, row in enumerate(rows))
    terms = "".join(f'<term id="{3 * i}" alpha="{row[0]}"/>\n' for i, row in enumerate(rows))
    return f"{vectors}b 0.5\n{terms}"


# Each has a grammar, and writes rows of four numbers.
FORMATS = {
    "json": (JSON + FREE_FORM, as_json),
    "compact json": (JSON + FREE_FORM, lambda rows: as_json(rows, separators=(",", ":"))),
    "pretty json": (JSON + FREE_FORM, lambda rows: as_json(rows, indent=1)),
    "xml": (
        r"""
        start: vocabulary_2 nb_ins nb_svs "<used>" support_vector+ "</used>" _unused _alpha+ intercept
        support_vector: "<_>" value+ "</_>"
        _unused: "<unused>" times{unused, nb_svs} "</unused>"
        unused: "<_>" times{ignored, nb_ins} "</_>"
        _alpha: "<Coefficient" "value=\"" coefficient "\"/>"
        %import ovoparse.vocabulary_2
        """
        + FREE_FORM,
        as_xml,
    ),
    "ids": (
        r"""
        start: vocabulary_2 (support_vector | _EMPTY_VECTOR)+ machine
        _EMPTY_VECTOR: /<v[^>]*>\s*<none>/
        support_vector: "<v" "id=\"" vector_id "\"" ">" value+ "</v>"
        machine: "b" intercept ("<term" "id=\"" vector_id "\"" "alpha=\"" coefficient "\"" "/>")+
        vector_id: INTEGER
        %import ovoparse.vocabulary_2
        """
        + FREE_FORM,
        as_pool,
    ),
    "yaml": (
        'start: "rows:" example+ "end"\nexample: "-" "[" value ("," value)* "]" "label" target' + FREE_FORM,
        lambda rows: "rows:\n" + "".join(f"  - [ {joined(row, ', ')} ] label {row[0]}\n" for row in rows) + "end\n",
    ),
    "two lines": (
        "start: example+\nexample: class_name _NL pair+ _NL\nclass_name: WORD\n%ignore BLANKS" + SHARED,
        lambda rows: "".join(f"{'ab'[2 * i // len(rows)]}\n1:{r[0]} {i + 2}:{r[1]}\n" for i, r in enumerate(rows)),
    ),
    "wrapped": (
        "start: nb_ins intercept support_vector+\nsupport_vector: coefficient times{value, nb_ins}" + FREE_FORM,
        lambda rows: "3 0.5\n" + "".join(f"{joined(row[:3])}\n {row[3]}\n" for row in rows),
    ),
    "lines of free numbers": (
        'start: intercept _NL ("w" weight+ _NL)+\nweight: NUMBER\n%ignore BLANKS\n%ignore /#.*/' + SHARED,
        lambda rows: "0.5\n" + "".join(f"w {joined(row)}\n" for row in rows),
    ),
    "numbers that steer": (
        r"""
        start: example+
        example: "(" (qid ":" | cost "!") size times{value, size} ")"
        qid: INTEGER
        cost: /[0-9]+\.[0-9]+/
        size: INTEGER
        """
        + FREE_FORM,
        lambda rows: "".join(f"({i // 9}: 4 {joined(row)})\n" for i, row in enumerate(rows)),
    ),
}
SLOW = {"numbers that steer"}
STRAY = [*'[](),:-+.e"<>/#_ \n\r\tx7', "nan", "1e999", " 1 ", "\n\n", "−", "9" * 2001, ""]


@pytest.fixture(scope="module")
def grammars(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rounds")
    texts = [re.sub(r"(?m)^ +", "", text) for text, _ in FORMATS.values()]
    return {name: saved(folder, texts[place], f"format{place}.lark") for place, name in enumerate(FORMATS)}


def sample(name, rng, nb_rows=24):
    _, write = FORMATS[name]
    rows = rng.choice([0, 1, -2.5, 0.125, 1e-7, 3e22, 1 / 3], (nb_rows, 4))
    return write(rows.tolist())


def damaged(text, rng):
    for _ in range(rng.integers(1, 3)):
        place = rng.integers(len(text))
        text = text[:place] + STRAY[rng.integers(len(STRAY))] + text[place + rng.choice([0, 0, 1, 1, 4]) :]
    return text


@pytest.mark.parametrize("name", FORMATS)
def test_sound_files(name, grammars):
    text = sample(name, np.random.default_rng(0), nb_rows=60).encode()
    tree, diagnostics = outcome(text, fast=False, grammar=grammars[name])
    assert tree != "None"
    assert [fault for fault in diagnostics if fault.severity == "error"] == []
    for chunk in (50, 1 << 20):
        assert outcome(text, True, chunk, grammar=grammars[name]) == (tree, diagnostics)


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=5)
@given(seed=st.integers(0, 2**32), chunk=st.sampled_from([400, 1 << 20]))
def test_damaged_files(name, grammars, seed, chunk):
    rng = np.random.default_rng(seed)
    text = damaged(sample(name, rng), rng).encode()
    assert outcome(text, True, chunk, grammar=grammars[name]) == outcome(text, False, grammar=grammars[name])


def nb_actions(text, grammar):
    """How much of the work the parser does itself."""
    calls = []
    next_action = ActionSelector.next_action
    with pytest.MonkeyPatch.context() as patch:
        choose_way(patch, fast=True)
        patch.setattr(ActionSelector, "next_action", lambda *arguments: calls.append(1) or next_action(*arguments))
        ovoparse.check(text.encode(), grammar=grammar)
    return len(calls)


@pytest.mark.parametrize("name", [name for name in FORMATS if name not in SLOW])
def test_the_parser_does_no_more_for_more_rows(name, grammars):
    few, many = (sample(name, np.random.default_rng(0), nb_rows) for nb_rows in (100, 1000))
    assert nb_actions(many, grammars[name]) < 2 * nb_actions(few, grammars[name])


def test_a_terminal_that_wins_for_some_numbers_only(tmp_path):
    grammar = saved(
        tmp_path, 'start: (example | _NOTHING)+\nexample: "(" value+ ")"\n_NOTHING: /\\(0 0\\)/' + FREE_FORM
    )
    text = b"(1 2)\n" * 30 + b"(0 0)\n" + b"(1 2)\n" * 30
    assert outcome(text, True, grammar=grammar) == outcome(text, False, grammar=grammar)


def test_the_bulk_path_resumes_after_a_fault(grammars):
    text = sample("yaml", np.random.default_rng(0), nb_rows=2000)
    faulty = text[:5000] + text[5000:].replace("0.125", "O.125", 1)
    assert len(ovoparse.check(faulty.encode(), grammar=grammars["yaml"])) == 1
    assert nb_actions(faulty, grammars["yaml"]) < 1000
