"""Slips in nested formats: each gives one error, on its line, whatever the grammar."""

import json
import random
import re

import pytest

import ovoparse
from tests.formats.test_opencv import SYNTAXES, trained
from tests.support import blobs, faults, only

_SHARED = r"""
nb_ins: INTEGER
nb_examples: INTEGER
target: NUMBER
%import ovoparse (NUMBER, INTEGER, WHITE_SPACE, value)
%ignore WHITE_SPACE
"""
GRAMMARS = {
    "json": r"""
start: "{" _member ("," _member)* "}"
_member: "\"width\"" ":" nb_ins | "\"size\"" ":" nb_examples | "\"rows\"" ":" "[" example ("," example)* "]" | _other
example: "{" "\"y\"" ":" target "," "\"x\"" ":" "[" value ("," value)* "]" "}"
_other: _KEY ":" _any
_any: NUMBER | _KEY | "[" (_any ("," _any)*)? "]" | "{" _other ("," _other)* "}"
_KEY.-1: /"[^"]*"/
""",
    "xml": r"""
start: "<set>" "<width>" nb_ins "</width>" "<size>" nb_examples "</size>" example+ "</set>"
example: "<row>" "<y>" target "</y>" "<Array>" value+ "</Array>" "</row>"
""",
    "yaml": r"""
start: "width:" nb_ins "size:" nb_examples "rows:" example+
example: "-" "y:" target "x:" "[" value ("," value)* "]"
""",
}


def _texts(nb_rows):
    X, y = blobs(0, rows=nb_rows)
    rows = list(zip(y.tolist(), X.tolist(), strict=True))
    document = {"about": {"tags": [1, 2], "by": "me"}, "width": 4, "size": nb_rows}
    document["rows"] = [{"y": target, "x": row} for target, row in rows]
    xml = [f" <row>\n  <y>{t}</y>\n  <Array>{' '.join(map(str, row))}</Array>\n </row>\n" for t, row in rows]
    yaml = [f"  - y: {t}\n    x: [ {row[0]}, {row[1]},\n      {row[2]}, {row[3]} ]\n" for t, row in rows]
    return {
        "json": json.dumps(document, indent=2) + "\n",
        "json/compact": json.dumps(document),
        "xml": f"<set>\n <width>4</width>\n <size>{nb_rows}</size>\n{''.join(xml)}</set>\n",
        "yaml": f"width: 4\nsize: {nb_rows}\nrows:\n{''.join(yaml)}",
    }


TEXTS = _texts(4)
_TOKEN = re.compile(r'<[^<>]*>|"[^"]*"|\w+:|[^\s<\[\]{},:]+|\S')


@pytest.fixture(scope="module")
def grammars(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nested")
    for name, text in GRAMMARS.items():
        (folder / f"{name}.lark").write_text(text + _SHARED)
    return {name: folder / f"{name.split('/')[0]}.lark" for name in TEXTS}


def slipped(text, rng):
    """The text with one token deleted, doubled, replaced or misspelt, and that token's line."""
    token = rng.choice(list(_TOKEN.finditer(text)))
    word = token[0]
    cut = rng.randrange(len(word))
    misspelt = word[:cut] + rng.choice(["", "z"]) + word[cut + 1 :]
    new = rng.choice(["", f"{word} {word}", rng.choice(["what", "]", "{", ";"]), misspelt])
    return text[: token.start()] + new + text[token.end() :], text.count("\n", 0, token.start()) + 1


def rate_of_single_errors(text, nb_slips, **options):
    """Of the slips that make a text faulty, the share that give one error, which shows their line."""
    rng = random.Random(0)
    outcomes = []
    for _ in range(nb_slips):
        damaged, line = slipped(text, rng)
        if errors := [found for found in ovoparse.check(damaged.encode(), **options) if found.severity == "error"]:
            lines = [errors[0].line, *(place.line for place in errors[0].related)]
            outcomes.append(len(errors) == 1 and line in lines)
    assert len(outcomes) > nb_slips * 0.7
    return sum(outcomes) / len(outcomes)


def with_fix(text, found):
    (edit,) = found.fix.edits
    lines = text.splitlines(keepends=True)
    start = sum(map(len, lines[: edit.line - 1])) + edit.column - 1
    end = sum(map(len, lines[: edit.end_line - 1])) + edit.end_column - 1
    return text[:start] + edit.text + text[end:]


@pytest.mark.parametrize("name", TEXTS)
def test_single_slips_give_one_error_on_their_line(name, grammars):
    assert faults(TEXTS[name], grammar=grammars[name]) == []
    assert rate_of_single_errors(TEXTS[name], 80, grammar=grammars[name]) >= 0.95


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("xml", "</Array>", "", 'expected "</Array>" after'),
        ("xml", "</Array>", "</Aray>", 'did you mean "</Array>"'),
        ("xml", "</Array>", "/Array>", '"<" is missing'),
        ("xml", "</row>", "", 'expected "</row>"'),
        ("xml", "<y>", "<y><y>", '"<y>" is doubled'),
        ("yaml", " ]", " ", 'expected "]" after'),
        ("yaml", ",\n", "\n", 'expected "," after'),
        ("yaml", ", ", "; ", 'expected ",", found ";"'),
        ("json", '"width"', '"width', "a quote is missing"),
        ("json", '"tags": [', '"tags": [[', '"[" is doubled'),
        # The rest of the file would pass for a part of the open object, so the parser fails only at its end.
        ("json", "  },", "  ,", 'expected "}" before ","'),
        ("json/compact", '"me"}', '"me"', 'expected "}" after "me"'),
    ],
)
def test_the_error_names_the_slip_and_its_fix_undoes_it(name, old, new, words, grammars):
    text = TEXTS[name]
    damaged = text.replace(old, new, 1)
    found = only(damaged, grammar=grammars[name])
    assert words in found.message
    assert found.line == text.count("\n", 0, text.index(old)) + 1
    assert not found.fix.safe
    assert "".join(with_fix(damaged, found).split()) == "".join(text.split())
    assert faults(with_fix(damaged, found), grammar=grammars[name]) == []


def test_each_of_several_slips_gives_an_error(grammars):
    found = faults(TEXTS["xml"].replace("</Array>", ""), grammar=grammars["xml"])
    assert [(code, line) for code, line, _ in found] == [("missing-token", line) for line in (6, 10, 14, 18)]


def test_a_file_that_is_cut_short_is_called_that(grammars):
    text = TEXTS["json"]
    assert only(text[: text.index('"x"') + 20], grammar=grammars["json"]).code == "truncated-file"


def test_a_typo_is_repaired_only_once_the_structure_is_sound(grammars):
    text = TEXTS["xml"]
    typo = text.replace("<y>0", "<y>0.O", 1)
    assert ovoparse.repair(typo.encode(), grammar=grammars["xml"]) == text.replace("<y>0", "<y>0.0", 1).encode()
    broken = typo.replace("</set>", "</sat>").encode()
    assert ovoparse.repair(broken, grammar=grammars["xml"]) == broken


def test_reading_stops_where_no_small_edit_explains_the_text(grammars):
    found = only(TEXTS["xml"].replace("<row>", "<row> [ ? \n ] { } \n ;" * 50), grammar=grammars["xml"])
    assert (found.line, "not read beyond this" in found.help) == (4, True)


def test_a_file_with_no_commas_is_told_so(grammars):
    assert '","' in ovoparse.check(TEXTS["yaml"].replace(",", "").encode(), grammar=grammars["yaml"])[0].message


def opencv_text(syntax, folder):
    svm, _ = trained(classes=2)
    svm.save(str(folder / f"svm.{syntax}"))
    return (folder / f"svm.{syntax}").read_text()


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_single_slips_in_opencvs_files(syntax, tmp_path):
    assert rate_of_single_errors(opencv_text(syntax, tmp_path), 80) >= 0.95


def test_no_keyword_is_suggested_where_several_fit(tmp_path):
    text = opencv_text("yml", tmp_path)
    found = only(text.replace("RBF", ""))
    assert found.line == text.count("\n", 0, text.index("RBF")) + 1
    assert ('"RBF"' in found.message, '"CHI2"' in found.message, found.fix) == (True, True, None)


@pytest.mark.parametrize("second_line", ["1.25 3.25", "1.25  3.25", "1.25 2.25 2.25 3.25"])
def test_a_wrong_length_is_placed_on_the_line_of_a_wrapped_row(second_line, grammars):
    row = "<row><y>1</y><Array>\n4.25 5.25 6.25\n{}\n7.25\n</Array></row>\n"
    rows = row.format(second_line) + row.format("1.25 2.25 3.25")
    found = only(f"<set><width>7</width><size>2</size>\n{rows}</set>", grammar=grammars["xml"])
    assert (found.code, found.line) == ("example-length", 4)
