"""Tables, as people and spreadsheets save them."""

import numpy as np
import pytest

import ovoparse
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
        ("a,label,b\n1,2,3\n4,5,6\n", {}, [[1, 3], [4, 6]], [2, 5]),
        ("a,label,b\n1,2,3\n4,5,6\n", {"label_column": "A"}, [[2, 3], [5, 6]], [1, 4]),
        ("a,label,b\n1,2,3\n4,5,6\n", {"label_column": "none"}, [[1, 2, 3], [4, 5, 6]], None),
    ],
)
def test_the_label_column(text, options, X, y):
    data = ovoparse.load_data(text, **options)
    assert (data.X.tolist(), None if data.y is None else data.y.tolist()) == (X, y)


@pytest.mark.parametrize(("text", "options"), [("1,2,3\n4,5,6\n", {"nb_ins": 2}), ("a,1,b\nc,2,d\n", {})])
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


def test_faults_and_skipped_rows_in_a_long_table(monkeypatch):
    monkeypatch.setattr("ovoparse.syntax.pace.CHUNK", 1 << 20)
    rows = [f"{row},0.5,cat" if row % 70 else ["#1,2,cat", ",,", "  # note"][row % 3] for row in range(1, 3000)]
    assert ovoparse.load_data("\n".join(rows)).X[:, 0].tolist() == [row for row in range(1, 3000) if row % 70]
    rows[1500], rows[2500] = "1,,cat", "1,x,cat"
    assert faults("\n".join(rows)) == [("missing-token", 1501, 3), ("unexpected-text", 2501, 3)]
    assert np.isnan(ovoparse.load_data("\n".join(rows[:2000]), allow_nan=True).X).sum() == 1
    assert faults("\n".join(rows[:100] + rows[1500:1501] * 500))[-1] == ("more-faults", 201, 1)
