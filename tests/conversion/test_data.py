"""Data between formats, whole or as a stream."""

import io

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_svmlight_file

import ovoparse
from ovoparse import Dataset
from ovoparse.conversion import ConversionWarning
from ovoparse.system import input

pytestmark = pytest.mark.filterwarnings("error::ovoparse.conversion.ConversionWarning")
RANKING = "# ranking set\n1 qid:4 1:0.50 # doc-x\n# the rest\n0 qid:4 1:0.25 3:1 #doc-y\n# end\n"


@pytest.fixture
def small_windows(monkeypatch):
    monkeypatch.setattr(input, "WINDOW", 64)


def converted(text, to, **options):
    out = io.StringIO(newline="")
    ovoparse.convert(text, out, to, **options)
    assert ovoparse.check(out.getvalue()) == []
    return out.getvalue()


@pytest.mark.parametrize("base", [0, 1])
def test_scikit_learn_reads_what_we_write(base):
    X, y, qid = sparse.random(3000, 500, 0.05, "csr", random_state=0), np.arange(3000) / 7, np.arange(3000) // 9
    text = ovoparse.dumps(Dataset(X, y, qid), index_base=base)
    theirs = load_svmlight_file(io.BytesIO(text.encode()), query_id=True, zero_based=not base)
    assert ((theirs[0] != X).nnz, theirs[1].tolist(), theirs[2].tolist()) == (0, y.tolist(), qid.tolist())


@pytest.mark.parametrize(
    "text",
    [
        "1 qid:9223372036854775807 sid:2 cost:0.5 2147483647:1 # a\udcff\n-1 qid:0 cost:1 1:0\n",
        "1,2 1:1\n 2:1\n3\n",
        "1:1 #a\n2:1\n",
        "# Column indices are zero-based\n1 0:1 4:2\n",
    ],
)
def test_all_that_a_row_says_is_kept(text):
    assert ovoparse.dumps(ovoparse.load_data(text)) == text


def test_a_comment_leaves_its_line_end_behind():
    assert ovoparse.dumps(ovoparse.load_data("1 1:1 # a\r\n")) == "1 1:1 # a\n"


def test_a_sound_file_in_its_own_format_stays_byte_for_byte():
    assert converted(RANKING, "svmlight") == RANKING
    assert converted("size;class\r\n1,5;a\r\n", "csv") == "size;class\r\n1,5;a\r\n"
    assert converted("size;class\r\n1,5;a\r\n", "csv", reformat=True) == "label,size\na,1.5\n"
    with pytest.warns(ConversionWarning, match='"a b" is replaced'):
        assert converted("a b;a b;kind\n1;2;a\n", "csv", reformat=True) == "label,x1,x2\na,1,2\n"


@pytest.mark.usefixtures("small_windows")
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_renumbering_keeps_comments_qids_and_line_ends(end):
    text = (RANKING * 9).replace("\n", end)
    lower = converted(text, "svmlight", index_base=0)
    expected = text.replace(" 1:", " 0:").replace(" 3:", " 2:").replace("0.50", "0.5")
    assert lower == f"# Column indices are zero-based{end}{expected}"
    assert converted(lower, "svmlight", index_base=1) == text.replace("0.50", "0.5")


def test_a_line_of_counts_is_no_row():
    assert converted("2 2 3\n0,1 0:1\n# b\n2 1:1\n", "svmlight", index_base=1) == "0,1 1:1\n# b\n2 2:1\n"


def test_indices_keep_their_written_value_unless_asked():
    assert converted("1 0:5\n", "svmlight", zero_based=True) == "# Column indices are zero-based\n1 0:5\n"
    with pytest.raises(ValueError, match="--index-base 1"):
        converted("1 0:5\n", "mysvm", zero_based=True)
    assert converted("1 0:5\n", "mysvm", zero_based=True, index_base=1).endswith("\n1:5 y:1\n")


@pytest.mark.usefixtures("small_windows")
@pytest.mark.filterwarnings("ignore::ovoparse.FileWarning")
def test_an_index_0_in_a_late_window_moves_no_earlier_feature(tmp_path):
    grammar = tmp_path / "lenient.lark"
    grammar.write_text(
        "start: example* index_zero_allowed\n%import svmlight (example)\n"
        "%import ovoparse (BLANKS, index_zero_allowed)\n%ignore BLANKS\n"
    )
    text = "1 1:5 3:1\n" + "1 2:1\n" * 40 + "2 0:7\n"
    assert converted(text, "svmlight", grammar=grammar) == f"# Column indices are zero-based\n{text}"
    assert converted(text, "saver-data", grammar=grammar) == "# 42 4\n1,0,5,0,1\n" + "1,0,0,1,0\n" * 40 + "2,7,0,0,0\n"


def test_trailing_columns_of_zeros_are_not_lost():
    assert converted("1 1:1\n0 2:1\n", "svmlight", width=4) == "1 1:1 4:0\n0 2:1\n"
    assert ovoparse.load_data(converted("label,x1,x2\n1,2,0\n", "svmlight")).shape == (1, 2)


def test_rows_without_features_still_read_as_svmlight():
    X = np.zeros((40_000, 1))
    X[-1] = 1
    assert ovoparse.load_data(ovoparse.dumps(Dataset(X, np.ones(len(X))))).format == "svmlight"


def test_a_comment_cannot_become_a_row():
    with pytest.warns(ConversionWarning, match="line breaks"):
        text = ovoparse.dumps(Dataset(np.eye(2), [1, 2], remarks=[b"a\r\n9 1:9", None]))
    assert text == "1 1:1 # a 9 1:9\n2 2:1\n"


@pytest.mark.parametrize("label", ["a,b", 'say "x"', "# one", "ankle boot", "x 1:2", "a;b", "b 1", "-", "é", "<=50K"])
def test_csv_keeps_awkward_labels(label):
    text = ovoparse.dumps(Dataset(np.eye(2), [label, "other"]), "csv")
    assert ovoparse.load_data(text).y.tolist() == [label, "other"]


@pytest.mark.parametrize(
    ("y", "to", "message"),
    [
        (["a\nb"], "csv", "printable"),
        ([" a"], "csv", "no blank at either end"),
        (["+A1"], "saver-data", "formula"),
        (["a b"], "saver-data", "one printable word"),
        (["cat"], "svmlight", "--rename cat=1"),
        (["cat"], "mysvm", "a target is a number"),
        ([(1, 2)], "csv", "lists of labels"),
        (None, "saver-data", "without labels"),
    ],
)
def test_labels_that_a_format_cannot_hold(y, to, message):
    with pytest.raises(ValueError, match=message):
        ovoparse.dumps(Dataset(np.ones((1, 2)), y), to)


def test_labels_are_renamed_both_ways():
    assert converted("x1,class\n1,cat\n2,dog\n", "svmlight", rename={"cat": 1, "dog": -1}) == "1 1:1\n-1 1:2\n"
    assert converted("+1 1:1\n-1 1:2\n", "saver-data", rename={"+1": "cat"}) == "# 2 1\ncat,1\n-1,2\n"
    with pytest.raises(ValueError, match='no class "cow"'):
        converted("1 1:1\n", "csv", rename={"cow": "1"})


def test_what_is_dropped_is_said():
    with pytest.warns(ConversionWarning, match="the comments and the qids are dropped"):
        assert converted(RANKING, "csv") == "label,x1,x2,x3\n1,0.5,0,0\n0,0.25,0,1\n"
    with pytest.warns(ConversionWarning, match="only the examples"):
        assert converted("@kernel\ntype dot\n@examples\nformat xy\n2 1\n", "svmlight") == "1 1:2\n"


@pytest.mark.parametrize("index", [10**7, 2**62])
def test_a_huge_index_is_not_filled_with_zeros(index):
    with pytest.raises(ValueError, match="writes every zero"):
        converted(f"1 {index}:1\n", "csv")


@pytest.mark.usefixtures("small_windows")
@pytest.mark.parametrize("to", ["csv", "saver-data", "mysvm"])
def test_a_stream_takes_its_width_and_count_from_its_end(to):
    text = "1 1:0.5\n" * 50 + "2 3:1\n"
    assert converted(io.StringIO(text), to) == ovoparse.dumps(ovoparse.load_data(text), to)


@pytest.mark.usefixtures("small_windows")
@pytest.mark.parametrize("to", ["svmlight", "csv"])
def test_a_late_error_writes_nothing(tmp_path, to):
    out = io.BytesIO()
    for target in (out, tmp_path / "out"):
        with pytest.raises(ovoparse.InvalidFile, match="<stream>:51:"):
            ovoparse.convert(io.StringIO("1 1:0.5\n" * 50 + "2 3:x\n"), target, to)
    assert (out.getvalue(), list(tmp_path.iterdir())) == (b"", [])


CODES = "label,x1\n1.1,5\n1.10,0.1\n007,-5\n9007199254740993,1\n1e3,1\n"


@pytest.mark.usefixtures("small_windows")
@pytest.mark.parametrize("text", [CODES, "label,x1\n" + "01,1\n1.0,2\n" * 40 + "cat,3\n"])
def test_labels_keep_their_spelling(text):
    assert converted(text, "csv", reformat=True) == text


def test_a_label_with_a_decimal_comma_stays_a_number():
    assert converted("label;x1\n1,5;2,5\n", "csv", reformat=True) == "label,x1\n1.5,2.5\n"


def test_two_labels_do_not_become_one_number():
    with pytest.raises(ValueError, match=r"--rename 1\.10=1\.1"):
        converted(CODES, "svmlight")
    assert converted(CODES, "svmlight", rename={"1.10": "2"}).split()[:8:2] == ["1.1", "2", "007", "9007199254740993"]
    assert converted("label,x1\n1,1\n1.0,2\n", "svmlight") == "1 1:1\n1.0 1:2\n"


def test_a_table_with_formulas_is_not_copied_as_it_is():
    assert converted("label,x1\n=1+1,1\n-1,2\n", "csv") == 'label,x1\n"\'=1+1",1\n-1,2\n'


@pytest.mark.parametrize(
    ("text", "to", "words"),
    [
        ("Spring\nlabel,x1\na,1\nb,2\n", "csv", "the title"),
        ("label,x1\na,1\n# checked up to here\nb,2\n", "csv", "the comments"),
        (",label,x1\n0,a,1\n1,b,2\n", "csv", "the row names"),
        ("label,width\n1,1\n", "svmlight", "the feature names"),
        ("# from the lab\n1 1:1\n", "csv", "the comments"),
        ("@examples\n# from the lab\nformat xy\n1 1\n", "mysvm", "the comments"),
        ("@examples\nformat xy\n1 1\n@examples\nformat xy\n2 1\n", "svmlight", "joined into one"),
        ("@examples\nformat xy\n" + "1.000000000 2 1\n" * 6000 + "@kernel\ntype dot\n", "svmlight", "not the kernel"),
        ("SVM-light Version V6.02\n0\n3\n1\n1\n1\nempty\n1\n9\n2\n0\n1 1:1 #doc-7\n", "svmlight-model", "the comments"),
    ],
    ids=lambda value: value[:20],
)
def test_what_a_file_holds_besides_its_numbers_is_not_dropped_in_silence(text, to, words):
    with pytest.warns(ConversionWarning, match=words):
        converted(text, to, reformat=True)


def test_alphas_are_not_made_up_for_a_set_without_them():
    with pytest.warns(ConversionWarning) as notes:
        text = converted("@examples\nformat xy\n1 2 1\n@examples\nformat xya\n3 4 -1 0.5\n", "mysvm", reformat=True)
    assert text.endswith("format xy\n1 2 1\n3 4 -1\n")
    assert "the alphas" in str(notes[0].message)


def test_a_table_of_numbers_must_say_whether_it_has_a_label():
    with pytest.raises(ValueError, match="--label-column"):
        converted("0.5,1.5,2\n2.5,3.5,1\n", "svmlight")
    assert converted("0.5,2\n2.5,1\n", "svmlight", label_column="none") == "1:0.5 2:2\n1:2.5 2:1\n"
