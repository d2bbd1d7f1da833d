"""Tables, as people and spreadsheets save them."""

import numpy as np
import pytest

import ovoparse
from ovoparse.formats.csv.formulas import protected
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
        "Year,2020,\na,b,kind\n1.5,-2,cat\n0.25,3e3,dog\n4,5.5,cat\n",
        "Pets, big, small\na,b,kind\n1.5,-2,cat\n0.25,3e3,dog\n4,5.5,cat\n",
        "Samples,3\na,b,kind\n1.5,-2,cat\n0.25,3e3,dog\n4,5.5,cat\n",
        "My pets,,\ncat,1.5,-2\ndog,0.25,3e3\ncat,4,5.5\n",
        ",a,b,kind,,\n,1.5,-2,cat,,\n,0.25,3e3,dog\n,4,5.5,cat,,\n",
        "a,b,kind\n1,1.5,-2,cat\n2,0.25,3e3,dog\n3,4,5.5,cat\n",
        "特征1,特征2,类别\n1.5,-2,cat\n0.25,3e3,dog\n4,5.5,cat\n",
        "#seed 42\n1.5 -2 cat\n#part 2\n0.25 3e3 dog\n4 5.5 cat\n",
        "a,b,kind,Remarks\n1.5,-2,cat,\n0.25,3e3,dog,too heavy\n4,5.5,cat,\n",
        "a,b,kind,Notes\n1.5,-2,cat,\n0.25,3e3,dog,\n4,5.5,cat,\n",
        "O2,O3,kind\n1.5,-2,cat\n0.25,3e3,dog\n4,5.5,cat\n",
        "RI,Na,kind\n1.5,-2,cat\n0.25,3e3,dog\n4,5.5,cat\n",
        "#,a,b,kind\n1,1.5,-2,cat\n2,0.25,3e3,dog\n3,4,5.5,cat\n",
        "# id,a,b,label\n1,1.5,-2,cat\n2,0.25,3e3,dog\n3,4,5.5,cat\n",
        'a,b,kind\n1.5,-2,  "cat"\n0.25,3e3, "dog"\n4, "5.5",cat\n',
        "# a note\n1.5, -2, cat\n# from here on, 2020\n0.25, 3e3, dog\n4, 5.5, cat\n",
        "1.5,-2,cat\r0.25,3e3,dog\r4,5.5,cat\r",
    ],
)
def test_forms_of_one_table(text):
    data = ovoparse.load_data(text.encode())
    assert (data.X.tolist(), data.y.tolist()) == (X, Y)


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
        ("#1,2,cat", "commented-row", 1),
        ("# 1,2,cat", "commented-row", 1),
        ('1,2,"cat', "unexpected-text", 5),
        ('1,"2"3,cat', "unexpected-text", 3),
        ("1,2%,cat", "unexpected-text", 3),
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
    "first",
    ["cat,1", "cat", "bird,1", "cat,-,-", "bird,n.a.,n.a.", "cat,,", "cat,x,y", "bird,?,3", "7,8", "bird,1,2,3"],
)
@pytest.mark.parametrize("header", ["", "kind,a,b\n"])
def test_a_faulty_first_row_is_no_title_or_header(header, first):
    lines = {line for _, line, _ in faults(f"{header}{first}\ndog,3,4\ncat,6,7\ncat,8,9\n")}
    assert lines == {2 if header else 1}


@pytest.mark.parametrize(
    "labels",
    [
        ["#1", "#2", "other"],
        ["#00ff00", "#ff0000", "#ff0000"],
        ["o1", "o2", "o1"],
        ["+", "-", "-"],
        ["'a'", "'-1'", "b"],
    ],
)
@pytest.mark.parametrize("header", ["", "label,a,b\n"])
def test_a_label_keeps_its_text(header, labels):
    text = header + "".join(f"{label},1,2\n" for label in labels)
    assert ovoparse.load_data(text).y.tolist() == labels


@pytest.mark.parametrize("label", ["=1+1", "+A1", "@x", "-ve", "'=x", "=x'", "-1a", "'", "it's"])
def test_a_label_that_is_kept_from_spreadsheets(label):
    assert not protected(label).startswith(("=", "+", "-", "@"))
    assert ovoparse.load_data(f"label,a\n{protected(label)},1\n").y.tolist() == [label]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("0,1,2\n0.5,1.0,2.0\n", 1),
        ("0,1,2,3,4,5\n0,0,9,0,0,1\n", 1),
        ("0,1,2\n3,4,5\n", 2),
        ("1,2,3\n4,5,6\n7,8,9\n10,11,12\n", 4),
        ("label,400,410\n1,2,3\n4,5,6\n", 2),
        (",0,1\n0,5,6\n1,7,8\n", 2),
    ],
)
def test_a_first_row_of_numbers_with_one_reading(text, rows):
    assert len(ovoparse.load_data(text)) == rows


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2\n5,3,1.5\n",
        "400,410,420\n0.5,0.9,0.1\n",
        "species,400,410,420\noak,0.5,0.9,0.1\nelm,0.9,0.3,0.4\n",
        "tree,400.5,410.2\noak,0.5,0.9\nelm,0.9,0.3\noak,0.1,0.2\n",
        "town,2019,2020,2021\nA,1500,2700,1900\nB,2100,1800,2500\n",
        "1,2,3\n0.5,0.9,0.1\n0.2,0.4,0.3\n0.7,0.1,0.6\n",
    ],
)
def test_a_first_row_of_numbers_with_two_readings(text):
    found = only(text)
    assert (found.code, found.severity) == ("numbered-header", "error")
    assert "--no-header" in found.help
    lines = text.count("\n")
    assert len(ovoparse.parse(text, header=True).data[0]) == lines - 1
    assert len(ovoparse.parse(text, header=False).data[0]) == lines


@pytest.mark.parametrize("text", ["1.0,x,y\n2,3,4\n5,6,7\n", "a,label\n7,1,2\n3,4,5\n", "1,2\na,b,c\n1,2,3\n4,5,6\n"])
def test_a_line_above_the_rows_with_two_readings(text):
    assert faults(text) == [("header-row", 1, 1)]


def test_a_header_that_does_not_fit_is_not_replaced_by_an_example():
    assert faults("a,b\n1,2,3,4\n5,6,7,8\n", header=True) == [("header-row", 1, 1)]


@pytest.mark.parametrize("label", ["label", '"x 10 20 30 y"', '"1;2;3;x"', "type 10 or 20"])
@pytest.mark.parametrize("row", ["{label},{value}\n", "{value},{label}\n"])
def test_a_label_does_not_mislead_about_the_layout(row, label):
    data = ovoparse.load_data(row.format(label="label", value="a") + row.format(label=label, value=5) * 3)
    assert (data.X.tolist(), data.y.tolist()) == ([[5]] * 3, [label.strip('"')] * 3)


def test_no_header_makes_a_row_of_names_a_faulty_row():
    assert faults("a,b\n1,2\n", header=False) == [("unexpected-text", 1, 1), ("unexpected-text", 1, 3)]


@pytest.mark.parametrize(
    ("text", "options", "value"),
    [
        ("a\tb\n1,250\t2\n0,500\t3\n", {}, 1.25),
        ("a\tb\n1,250\t2\n2,500\t3\n", {"decimal": ","}, 1.25),
        ("a;b\n1.250;2\n2.500;3\n", {"decimal": "."}, 1.25),
        ("a\tb\n1.250\t2\n", {}, 1.25),
        ('a,b\n"1,25",2\n', {}, 1.25),
        ("1,25\n2,5\n", {"decimal": ","}, 1.25),
        ("1,25\n2,5\n", {}, 1),
        ("x1\n1.234\n", {}, 1.234),
    ],
)
def test_the_decimal_mark(text, options, value):
    assert ovoparse.load_data(text, **options).X[0, 0] == value


@pytest.mark.parametrize(
    "text", ["a\tb\n1,250\t2\n", "a;b\n1,250;2\n", "a;b\n1.250;2\n", 'a,b\n"1,250",2\n', "a;b\n1.250;2,5\n"]
)
def test_a_mark_that_may_set_off_thousands(text):
    found = only(text)
    assert (found.code, found.severity, found.line, found.fix) == ("decimal-mark", "error", 2, None)
    assert "--decimal" in found.help


@pytest.mark.parametrize("cell", ["2l", "1O", "1\u00ad2", "1\u00a0250", "2,5"])
def test_a_repair_with_a_second_reading_is_not_made(cell):
    text = f"a\tb\n1.5\t2.5\n3.5\t4\n{cell}\t5\n".encode()
    assert faults(text)
    assert ovoparse.repair(text) == text


def test_a_repair_with_one_reading_is_made():
    assert ovoparse.repair('a,b\n1,2\n3,"\u22124"\n') == b'a,b\n1,2\n3,"-4"\n'


def test_what_is_passed_over_is_listed():
    text = "Pets\n,pet_id,a,kind\n0,7,1.5,cat\n# a note\n1,8,2.5,dog\n"
    passed_over = [part.value for part in ovoparse.parse(text).data[0].passed_over]
    assert passed_over == ["the title", "the row names", 'the column "pet_id"', "the comments"]


def test_faults_and_skipped_rows_in_a_long_table(monkeypatch):
    monkeypatch.setattr("ovoparse.syntax.bulk.chunking.CHUNK", 1 << 20)
    rows = [f"{row},0.5,cat" if row % 70 else ["#a,b,c", ",,", "  # note"][row % 3] for row in range(1, 3000)]
    assert ovoparse.load_data("\n".join(rows)).X[:, 0].tolist() == [row for row in range(1, 3000) if row % 70]
    rows[1500], rows[2500] = "1,,cat", "1,x,cat"
    assert faults("\n".join(rows)) == [("missing-token", 1501, 3), ("unexpected-text", 2501, 3)]
    assert np.isnan(ovoparse.load_data("\n".join(rows[:2000]), allow_nan=True).X).sum() == 1
    assert faults("\n".join(rows[:100] + rows[1500:1501] * 500))[-1] == ("more-faults", 201, 1)


@pytest.mark.parametrize("first", ["1.5 -2 cat", "1.5\t-2\tcat", "1.5 -2 bird"])
def test_a_first_row_with_another_separator_is_no_title(first):
    assert faults(f"{first}\n0.25,3e3,dog\n4,5.5,cat\n") == [("header-row", 1, 1)]


@pytest.mark.parametrize(
    ("top", "separator"),
    [("# 3 2", ";"), ("# 3 2", "\t"), ("# 3 2;;", ";"), ('"# 3 2"', ","), ("Pets\n# 3 2", ",")],
)
def test_the_label_of_a_resaved_saver_data_set_is_no_feature(top, separator):
    text = top + "\n" + "1,1.5,-2\n0,0.25,3e3\n1,4,5.5\n".replace(",", separator)
    assert faults(text) == [("label-column", top.count("\n") + 1, 1)]
    data = ovoparse.load_data(text.encode(), label_column=1)
    assert (data.X.tolist(), data.y.tolist()) == (X, [1, 0, 1])
    assert ovoparse.load_data(text.encode(), label_column="none").X.shape == (3, 3)


def test_a_comment_with_the_tables_own_shape_is_no_fault():
    assert ovoparse.load_data(b"# 3 2\n1.5;-2\n0.25;3e3\n4;5.5\n").X.tolist() == X


@pytest.mark.parametrize("place", [0, 1, 3])
def test_a_comment_of_numbers_among_blanks_is_no_example(place):
    lines = ["cat 1.5 -2", "dog 0.25 3e3", "cat 4 5.5"]
    lines.insert(place, "# 3 2")
    text = "\n".join(lines) + "\n"
    assert faults(text) == [("commented-row", place + 1, 1)]
    assert ovoparse.load_data(text.replace("#", '"#"').encode(), header=False).y[place] == "#"
