"""ARFF, and with it the vocabulary of declared columns."""

import re

import arff as liac
import numpy as np
import pytest
from scipy.sparse import csr_matrix, issparse

import ovoparse
from ovoparse.formats import registry
from ovoparse.lsp.outline import outline
from ovoparse.system import input
from tests.conftest import choose_way, forbid_token_path
from tests.lsp.looking import analysed, said
from tests.support import faults, fitted, only, ovo_text, run

WORDS = ["red", "dark blue", "it's", "a,b", "50%", "{x} y", "back\\slash", "é", "1", "1.0", "a-rather-long-value"]


def arff(columns, *rows):
    """The header has `2 + len(columns)` lines."""
    lines = ["@relation r", *(f"@attribute {column}" for column in columns), "@data", *rows]
    return ("\n".join(lines) + "\n").encode()


PETS = ["a numeric", "b real", "class {cat,dog}"]


def matrix(data):
    return data.X.toarray() if issparse(data.X) else data.X


def refusal(text, **options):
    with pytest.raises(ovoparse.InvalidFile) as caught:
        ovoparse.load_data(text, **options)
    (found,) = caught.value.diagnostics
    return found


def random_file(seed, sparse, nb_rows=30, missing=0.1):
    """Written by liac-arff. Columns 2 and 5 are nominal, and so is the class."""
    rng = np.random.default_rng(seed)
    attributes = [(f"x {column}", "NUMERIC") for column in range(6)] + [("class", WORDS[:4])]
    attributes[1], attributes[4] = ("colour", WORDS), ("flag", ["no", "yes"])

    def cell(kind, may_miss):
        if may_miss and rng.random() < missing:
            return None
        return kind[rng.integers(len(kind))] if isinstance(kind, list) else round(rng.normal() * 10, 3)

    rows = [[cell(kind, name != "class") for name, kind in attributes] for _ in range(nb_rows)]
    if sparse:
        rows = [{column: value for column, value in enumerate(row) if rng.random() < 0.6} for row in rows]
    return liac.dumps({"relation": "made up", "attributes": attributes, "data": rows})


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_liac_arff(seed, sparse, either_way):
    text = random_file(seed, sparse)
    rows = liac.loads(text, encode_nominal=True)["data"]
    assert faults(text) == []
    data = ovoparse.load_data(text.encode(), skip_columns=["colour", "flag"], allow_nan=True)
    np.testing.assert_array_equal(matrix(data), np.array(rows, float)[:, [0, 2, 3, 5]])
    assert data.y.tolist() == [WORDS[row[-1]] for row in rows]
    assert data.feature_names == ("x 0", "x 2", "x 3", "x 5")


def test_as_people_type_it(either_way):
    text = (
        "% note\r\n@RELATION \"a b\" % why\r\n\r\n@Attribute 'a\\'s'\tINTEGER [1, 9]\r\n@attribute b Real\r\n"
        "@attribute when DATE 'yyyy HH:mm'\r\n@attribute notes string\r\n@attribute class{ '?' 'b\\u00e9', c,}\r\n"
        "@DATA\r\n1 , '2.5', '2020 10:00', 'x, % {y}\\n', '?' % five\r\n% none\r\n"
        '3\t4e1\t?\tword\t"bé", {2}\r\n{1 7, 4 c} {0.5}\r\n{}\r\n5,6,?,?,c,'
    )
    data = ovoparse.load_data(text.encode(), skip_columns=["when"])
    assert matrix(data).tolist() == [[1, 2.5], [3, 40], [0, 7], [0, 0], [5, 6]]
    assert (data.y.tolist(), data.cost.tolist()) == (["?", "bé", "c", "?", "c"], [1, 2, 0.5, 1, 1])
    assert data.feature_names == ("a's", "b")


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (arff(PETS, "1,2,cat", "1,dog"), ("example-length", 7, 6)),
        (arff(PETS, "1,2,3,cat", "1,2,3,dog"), ("input-count", 4, 12)),
        (arff(PETS, "1,2,Cat", "1,2,Cat"), ("column-value", 6, 5)),
        (arff(PETS, "1,1_0,cat"), ("column-value", 6, 3)),
        (arff(PETS, "1,'?',cat"), ("column-value", 6, 3)),
        (arff(PETS, "1,1e999,cat"), ("not-finite", 6, 3)),
        (arff(PETS, "{0 1,3 2}"), ("index-too-high", 6, 6)),
        (arff(PETS, "{-1 1}"), ("index-negative", 6, 2)),
        (arff(PETS, "{1 1,0 2}"), ("index-order", 6, 6)),
        (arff(PETS, "{1 1,1 2}"), ("index-repeated", 6, 6)),
        (arff(["a real", "class {1,2}"], "1,1.0"), ("column-value", 5, 3)),
        (arff(["a real", "'a' real", "c real"], "1,2"), ("repeated-name", 3, 12)),
        (arff(["a real", "c {x,y,'x'}"]), ("repeated-name", 3, 19)),
        (arff(["bag relational\n@attribute a real\n@end bag", "c real"], "'1',2"), ("unsupported", 2, 16)),
    ],
)
def test_faults(text, fault, either_way):
    assert faults(text) == [fault]


def test_many_different_misfits_share_a_report(either_way):
    found = ovoparse.check(arff(PETS, *(f"1,2,c{row}" for row in range(50))))
    assert (len(found), "30 more values" in found[-1].message) == (21, True)


@pytest.mark.parametrize(
    ("columns", "rows", "code", "option"),
    [
        (["a real", "b {x,y}", "c real"], ["1,x,2"], "table-columns", "--skip-columns"),
        (["a real", "name {x,y}", "c real"], ["1,x,2"], "table-columns", "--columns"),
        (PETS, ["?,1,cat"], "missing-value", "--allow-nan"),
        (PETS, ["1,1,?", "1,1,cat"], "missing-value", "--skip-columns"),
        (["class real", "a real", "b real"], ["1,2,3"], "label-column", "--label-column"),
        (["a real", "b real", "id real"], ["1,2,3"], "label-column", "--label-column"),
    ],
)
def test_sound_files_that_need_a_decision(columns, rows, code, option, tmp_path):
    text = arff(columns, *rows)
    assert (faults(text), ovoparse.info(text)["nb_examples"]) == ([], len(rows))
    found = refusal(text)
    assert (found.code, option in found.help) == (code, True)
    with pytest.raises(ovoparse.InvalidFile):
        ovoparse.convert(text, tmp_path / "out.csv", "csv")


@pytest.mark.parametrize("rows", [["7,5,1,0,y", "8,0,2,3,x"], ["{0 7,1 5,4 y}", "{0 8,2 2,3 3}"]])
@pytest.mark.parametrize(
    ("options", "X", "y"),
    [
        ({"skip_columns": ["n"]}, [[5, 0], [0, 3]], ["y", "x"]),
        ({"columns": ["b", "n", "a"]}, [[0, 1, 5], [3, 2, 0]], ["y", "x"]),
        ({"skip_columns": ["n", "c"]}, [[5, 0], [0, 3]], None),
        ({"skip_columns": [-1], "label_column": "n"}, [[5, 0], [0, 3]], [1, 2]),
        ({"columns": ["id"], "label_column": 2}, [[7], [8]], [5, 0]),
    ],
)
def test_the_choice_of_columns(rows, options, X, y, either_way):
    data = ovoparse.load_data(arff(["id real", "a real", "n {1,2}", "b real", "c {x,y}"], *rows), **options)
    assert (matrix(data).tolist(), None if data.y is None else data.y.tolist()) == (X, y)


def test_rows_to_be_predicted_have_no_labels():
    assert ovoparse.load_data(arff(PETS, "1,2,?", "{2 ?}")).y is None


def test_the_header_says_whether_labels_are_numbers():
    assert ovoparse.load_data(arff(["a real", "c {1,2,other}"], "1,1", "1,2")).y.tolist() == ["1", "2"]


def test_a_header_alone_has_its_width():
    data = ovoparse.load_data(arff(PETS))
    assert (data.shape, data.feature_names) == ((0, 2), ("a", "b"))


@pytest.mark.parametrize("row", ["{},{},{},{},{}", "{{0 {},1 {},2 {},3 {},4 {}}}"])
def test_predict_and_convert(row, tmp_path):
    svc, X, y = fitted()
    columns = [*(f"{name} real" for name in "abcd"), "class {0,1,2}"]
    (tmp_path / "d.arff").write_bytes(arff(columns, *(row.format(*x, label) for x, label in zip(X, y, strict=True))))
    (tmp_path / "m.ovo").write_text(ovo_text(svc))
    assert run("predict", tmp_path / "m.ovo", tmp_path / "d.arff").stdout.split() == list(map(str, svc.predict(X)))
    with pytest.warns(Warning, match="names are dropped"):
        ovoparse.convert(tmp_path / "d.arff", tmp_path / "d.svm", "svmlight")
    data = ovoparse.load_data(tmp_path / "d.svm")
    assert (matrix(data).tolist(), data.y.tolist()) == (X.tolist(), y.tolist())
    assert run("predict", tmp_path / "m.ovo", tmp_path / "d.arff", "--skip-columns", "a").exit_code == 1


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("window", [40, 300])
def test_windows_and_ranges_change_nothing(sparse, window, monkeypatch, either_way):
    text = ("% a note\n" * 30 + random_file(7, sparse, nb_rows=60)).encode()
    faulty = text.replace(b"yes}", b"yse}", 1) + b"\n1,2\n"
    options = {"skip_columns": [2, 5], "allow_nan": True}
    whole, whole_faults = ovoparse.load_data(text, **options), list(map(str, ovoparse.check(faulty)))
    monkeypatch.setattr(input, "WINDOW", window)
    assert list(map(str, ovoparse.check(faulty))) == whole_faults != []
    ranges = [(0, 100), (100, 1500), (1500, len(text))]
    in_ranges = [batch for part in ranges for batch in ovoparse.iter_data(text, byte_range=part, **options)]
    for batches in (list(ovoparse.iter_data(text, **options)), in_ranges):
        assert len(batches) > 2
        np.testing.assert_array_equal(np.vstack([csr_matrix(batch.X).toarray() for batch in batches]), matrix(whole))
        assert np.concatenate([batch.y for batch in batches]).tolist() == whole.y.tolist()


def with_a_slip(line, rng):
    words = list(re.finditer(r"[^\s,{}']+", line))
    marks = list(re.finditer(r"[,{}']", line)) or words
    word, mark = words[rng.integers(len(words))], marks[rng.integers(len(marks))]
    inside = rng.integers(word.start(), word.end())
    slips = [
        line[: word.start()] + line[word.end() :],
        line[: word.end()] + " " + line[word.start() :],
        line[:inside] + "O" + line[inside + 1 :],
        line[:inside] + "," + line[inside:],
        line[: mark.start()] + line[mark.end() :],
        line[: mark.end()] + line[mark.start() :],
        line[: mark.start()] + ";" + line[mark.end() :],
    ]
    return slips[rng.integers(len(slips))]


@pytest.mark.parametrize("sparse", [False, True])
def test_single_slips_give_one_error_on_their_line(sparse, monkeypatch):
    choose_way(monkeypatch, fast=True)
    rng = np.random.default_rng(0)
    lines = [line for line in random_file(1, sparse, nb_rows=40).split("\n") if line.strip("{ }")]
    outcomes = []
    for _ in range(300):
        number = int(rng.integers(len(lines)))
        slipped = [*lines[:number], with_a_slip(lines[number], rng), *lines[number + 1 :]]
        # Some slips give another sound file, as a changed name does.
        if found := faults("\n".join(slipped) + "\n"):
            outcomes.append([line for _, line, _ in found] == [number + 1])
    assert len(outcomes) > 220
    assert np.mean(outcomes) >= 0.95


def test_cells_in_quotes_take_the_bulk_path(monkeypatch):
    choose_way(monkeypatch, fast=True)
    forbid_token_path(monkeypatch)
    rows = ["1,'a, {b}' % it's", "% don't", '2 "c d",{2}', "{0 '3',1 ''}", "?,'a, {b}'"]
    data = ovoparse.load_data(arff(["x real", "c {'a, {b}','c d',''}"], *rows), allow_nan=True)
    np.testing.assert_array_equal(matrix(data), [[1], [2], [3], [np.nan]])
    assert data.y.tolist() == ["a, {b}", "c d", "", "a, {b}"]


@pytest.mark.parametrize("longest", ["abcdefg", "abcdefgh"])
def test_short_values_are_told_apart(longest, either_way):
    names = ["a", "aa", "b", "ab", "ba", "é", "abcdef", "abcdefx", longest]
    rows = [f"1,{name}" for name in names * 2]
    data = ovoparse.load_data(arff(["x real", f"c {{{','.join(names)}}}"], *rows, "% the end"))
    assert data.y.tolist() == names * 2


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        (b"@relation", b"% note\n" * 99 + b"@RELATION", []),
        (b"@relation", b"@relaton", [1]),
        (b"@relation r\n", b"", [1]),
    ],
)
def test_it_is_detected_below_comments_and_with_a_slip(old, new, lines):
    text = arff(PETS, "1,2,cat").replace(old, new)
    assert [line for _, line, _ in faults(text)] == lines
    assert faults(text) == faults(text, format="arff")


def test_the_ast_shows_the_text_of_cells():
    assert "cell: 3 [1, ?, cat]" in run("info", "--ast", "-", stdin=arff(PETS, "1,?,cat")).stdout


def test_hover_and_outline(either_way):
    text = arff(PETS, "1,?,cat", "{ 2 dog } , { 3 }", "1,2").decode()
    lines = said(text)
    assert lines[1][1] == "column 1 of 3: numeric"
    assert lines[3][3] == 'value 2 of 2 of "class"'
    assert lines[5][1] == '"b" of example 1, which is missing (column 2, numeric)'
    assert lines[6][1] == lines[6][2] == '"class" of example 2 (column 3, nominal, with 2 values)'
    assert (lines[6][5], lines[7][0]) == ("cost of example 2", "example 3")
    columns, examples = outline(analysed(text).survey)
    assert ([part.name for part in columns.children], examples.detail) == (["a", "b", "class"], "3 rows")


NAMES = """
start: vocabulary_2 (numeric_column | nominal_column)+ "rows" _NL example*
numeric_column: "number" column_name _NL
nominal_column: "choice" column_name ":" category+ _NL
column_name: NAME
category: NAME
example: cell (";" cell)* _NL
cell: missing | NAME
missing: /NA/
%import ovoparse (NAME, BLANKS, _NL, vocabulary_2)
%ignore BLANKS
"""


def test_another_format_with_declared_columns(tmp_path, either_way):
    (tmp_path / "names.lark").write_text(NAMES)
    text = b"number a\nnumber b\nchoice kind: x y\nrows\n1;NA;y\n3;4;x\n"
    data = ovoparse.load_data(text, grammar=tmp_path / "names.lark", allow_nan=True)
    np.testing.assert_array_equal(data.X, [[1, np.nan], [3, 4]])
    assert data.y.tolist() == ["y", "x"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("example: cell", "target: /[0-9]/\nexample: target cell", "target means nothing beside cell"),
        ('"number" column_name', '"number" column_name category', "category means nothing outside"),
        ("category+", "category*", "at least one category"),
        ("/NA/", "/N+/", "one text each"),
    ],
)
def test_misused_columns(old, new, words, tmp_path):
    (tmp_path / "names.lark").write_text(NAMES.replace(old, new))
    assert words in only(b"number a\nrows\n", grammar=tmp_path / "names.lark").message


def test_the_grammar_passes_its_own_lint():
    result = run("grammar", registry.ARFF.grammar)
    assert (result.exit_code, "warning" in result.output) == (0, False)
