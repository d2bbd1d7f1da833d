"""Tables, as people and spreadsheets save them."""

import numpy as np
import pytest

import ovoparse
from tests.samples import samples
from tests.support import faults, only

X, Y = [[1.5, -2.0], [0.25, 3000.0], [4.0, 5.5]], ["cat", "dog", "cat"]
pytestmark = pytest.mark.usefixtures("either_way")


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2,cat\n0.25,3e3,dog\n4,5.5,cat\n",
        "cat,1.5,-2\ndog,0.25,3000\ncat,4,5.5",
        "\ufeffa,b,Class\r\n1.5,-2,cat\r\n0.25,3e3,dog\r\n4,5.5,cat\r\n",
        "a;b;kind\n1,5;-2;cat\n0,25;3000;dog\n4;5,5;cat\n",
        "a\tb\tkind\n1.5\t-2\tcat\n0.25\t3e3\tdog\n4\t5.5\tcat\n",
        "  1.5   -2  cat\n 0.25  3e3  dog\n    4  5.5  cat \n",
        '"a","b","kind"\n"1.5","-2","cat"\n"0.25","3e3","dog"\n"4","5.5","cat"\n',
        "Pets of 2020,,\n,,\na,b,kind\n1.5,-2,cat\n,,\n0.25,3e3,dog\n\n4,5.5,cat\n,,\n",
        "sep=;\na;b;kind;\n1.5;-2;cat;\n0.25;3e3;dog;\n4;5.5;cat;\n",
        ",a,b,kind\n0,1.5,-2,cat\n1,0.25,3e3,dog\n2,4,5.5,cat\n",
        '"a" "b" "kind"\n"1" 1.5 -2 "cat"\n"2" 0.25 3000 "dog"\n"7" 4 5.5 "cat"\n',
        '"a","b","kind"\n"Tom",1.5,-2,"cat"\n"Rex",0.25,3000,"dog"\n"Kit",4,5.5,"cat"\n',
        "My pets\n1.5 -2 cat\n0.25 3e3 dog\n4 5.5 cat\n",
        "0,1,label\n1.5,-2,cat\n0.25,3e3,dog\n4,5.5,cat\n",
        " a b kind\n0 1.5 -2 cat\n1 0.25 3000 dog\n2 4 5.5 cat\n",
        "400,410,class\n1.5,-2,cat\n0.25,3e3,dog\n4,5.5,cat\n",
        ",400,410,kind\n0,1.5,-2,cat\n1,0.25,3e3,dog\n2,4,5.5,cat\n",
        "0,1,2\n1.5,-2.0,cat\n0.25,3e3,dog\n4.0,5.5,cat\n",
        "a,b,kind\n-,-,\n1.5,-2,cat\n0.25,3e3,dog\n4,5.5,cat\n",
        "a,b,kind\ncm,kg,\n1.5,-2,cat\n0.25,3e3,dog\n4,5.5,cat\n",
        "# a note\n1.5, -2, cat\n#9,9,cat\n0.25, 3e3, dog\n4, 5.5, cat\n",
        "1.5,-2,cat\r0.25,3e3,dog\r4,5.5,cat\r",
    ],
)
def test_forms_of_one_table(text):
    data = ovoparse.load_data(text.encode())
    assert (data.X.tolist(), data.y.tolist()) == (X, Y)


@pytest.mark.parametrize(
    ("text", "options", "X", "y"),
    [
        ("1,2,3\n4,5,6\n", {"nb_ins": 3}, [[1, 2, 3], [4, 5, 6]], None),
        ("1,2,3\n4,5,6\n", {"nb_ins": 2, "label_column": 1}, [[2, 3], [5, 6]], [1, 4]),
        ("1,2,3\n4,5,6\n", {"label_column": -1}, [[1, 2], [4, 5]], [3, 6]),
        ("ID,a,y\n101,2,3\n102,5,6\n", {"nb_ins": 1}, [[2], [5]], [3, 6]),
        ("1,2,2020-01-31\n4,5,2020-02-01\n", {}, [[1, 2], [4, 5]], ["2020-01-31", "2020-02-01"]),
        ("label,400,410\n1,2,3\n4,5,6\n", {}, [[2, 3], [5, 6]], [1, 4]),
        ("a,label,b\n1,2,3\n4,5,6\n", {}, [[1, 3], [4, 6]], [2, 5]),
        ("a,label,b\n1,2,3\n4,5,6\n", {"label_column": "A"}, [[2, 3], [5, 6]], [1, 4]),
        ("a,label,b\n1,2,3\n4,5,6\n", {"label_column": "none"}, [[1, 2, 3], [4, 5, 6]], None),
    ],
)
def test_the_label_column(text, options, X, y):
    data = ovoparse.load_data(text, **options)
    assert (data.X.tolist(), None if data.y is None else data.y.tolist()) == (X, y)


@pytest.mark.parametrize(
    ("text", "options"),
    [("1,2,3\n4,5,6\n", {"nb_ins": 2}), ("a,1,b\nc,2,d\n", {}), ("a,b,class\n1,True,1\n2,False,2\n", {})],
)
def test_an_ambiguous_label_column_is_an_error(text, options):
    found = only(text, **options)
    assert "ambiguous" in found.message
    assert "--label-column" in found.help


@pytest.mark.parametrize(
    ("row", "code", "column"),
    [
        ("1,,cat", "missing-token", 3),
        ("1,n/a,cat", "unexpected-text", 3),
        ("#DIV/0!,2,cat", "unexpected-text", 1),
        ("#N/A,2,cat", "unexpected-text", 1),
        ("####,2,cat", "unexpected-text", 1),
        ("1,2.O,cat", "letter-for-digit", 5),
        ("1,inf,cat", "not-finite", 3),
        ("1,2", "example-length", 4),
        ("1,2,", "missing-target", 5),
    ],
)
@pytest.mark.parametrize("line", [2, 4])
def test_no_faulty_row_is_dropped_in_silence(row, code, column, line):
    lines = ["a,b,kind", "1,2,cat", "3,4,dog", "5,6,dog"]
    lines.insert(line - 1, row)
    assert faults("\n".join(lines)) == [(code, line, column)]


@pytest.mark.parametrize(
    ("text", "rows", "codes"),
    [
        ("0,1,2\n0.5,1.0,2.0\n", 1, []),
        ("0,1,2,3,4,5\n0,0,9,0,0,1\n", 1, []),
        ("0,1,2\n3,4,5\n", 2, []),
        ("0,1,2\n5,3,1.5\n", 2, ["numbered-header"]),
    ],
)
def test_a_first_row_that_counts_the_columns(text, rows, codes):
    assert [code for code, _, _ in faults(text)] == codes
    assert len(ovoparse.parse(text).data[0]) == rows


@pytest.mark.parametrize("row", ["NA,NA,cat", "?,?,cat", ",,cat"])
def test_a_first_example_without_values_is_no_header(row):
    assert [line for _, line, _ in faults(f"a,b,kind\n{row}\n1,2,cat\n3,4,dog\n")] == [2, 2]


def test_commas_that_may_mark_thousands():
    assert faults("a\tb\n1,250\t2\n2,500\t3\n") == [("decimal-comma", 2, 1)]
    assert faults("a\tb\n1,250\t2\n0,500\t3\n") == []
    assert [code for code, _, _ in faults('a,b\n"1,250",2\n')] == ["decimal-comma"]


def test_what_a_later_window_shows_reads_as_in_the_whole_file(monkeypatch):
    monkeypatch.setattr("ovoparse.system.input.WINDOW", 1000)
    *_, last = ovoparse.iter_data("a;class\n1;x\n" + "1;01\n" * 500 + "1,5;01\n")
    assert (last.X[-1].tolist(), last.y[-1]) == ([1.5], "01")


def test_a_table_that_is_wider_than_a_sparse_model():
    model = ovoparse.load_model(samples(0)["libsvm"])
    assert faults("7,1,2,3,4,a\n8,1,2,3,4,b\n", model=model) == [("input-count", 1, 1)]
    assert faults("1,2,3,4,0,a\n1,2,3,4,0,b\n", model=model) == []


def test_faults_and_skipped_rows_in_a_long_table(monkeypatch):
    monkeypatch.setattr("ovoparse.syntax.pace.CHUNK", 1 << 20)
    rows = [f"{row},0.5,cat" if row % 70 else ["#1,2,cat", ",,", "  # note"][row % 3] for row in range(1, 3000)]
    assert ovoparse.load_data("\n".join(rows)).X[:, 0].tolist() == [row for row in range(1, 3000) if row % 70]
    rows[1500], rows[2500] = "1,,cat", "1,x,cat"
    assert faults("\n".join(rows)) == [("missing-token", 1501, 3), ("unexpected-text", 2501, 3)]
    assert np.isnan(ovoparse.load_data("\n".join(rows[:2000]), allow_nan=True).X).sum() == 1
    assert faults("\n".join(rows[:100] + rows[1500:1501] * 500))[-1] == ("more-faults", 201, 1)
