"""What a named file is taken for."""

import gzip
import io
import pickle
import zipfile

import pytest

import ovoparse
from ovoparse.system.input import named
from tests.samples import samples
from tests.support import as_bytes

SAMPLES = samples(0)
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:0123abcd\nsize 900\n"
JAVA = "class A {\n    @Override\n    void f() {\n        l = 0;\n        O = 1;\n    }\n}\n"


def check(text, name="file", **options):
    return ovoparse.check(named(as_bytes(text), name), **options)


def archive(*names):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as members:
        for name in names:
            members.writestr(name, "<a/>")
    return packed.getvalue()


STRANGERS = [
    ("a.model", POINTER, "Git LFS"),
    ("a.csv", POINTER, "Git LFS"),
    ("a.svm", "<!DOCTYPE html>\n<html>\n<p>1 1:2</p>\n", "web page"),
    ("a", '<?xml version="1.0"?>\n<a>\n1 2\n3 4\n5 6\n</a>\n', "XML"),
    ("a", '<?xml version="1.0"?>\n<opencv_storage>\n', "OpenCV"),
    ("a", "[\n  [1, 2],\n  [3, 4],\n  [5, 6]\n]\n", "JSON"),
    ("a", "% note\n" * 40 + "@relation r\n@attribute a real\n@inputs a\n@data\n" + "1\n" * 99, "KEEL"),
    ("A.java", JAVA, "source code"),
    ("a.py", "svm_type = 0\nkernel_type = 2\ndegree = 3\n", "source code"),
    ("a", JAVA, "no known format"),
    ("a", "ovo is one way to train many classes.\nIt has 3 steps, as\nyou will see.\n", "no known format"),
    ("a", "1 23:00 07:30\n2 15:45 08:00\n", "clock times"),
    ("a", "1 2 3\n4 5\n6\n7 8 9 1\n", "no regular rows"),
    ("a", "# a comment\n", "comments"),
    ("a.model", "3 2\nthe 0.1 0.2\nof 0.3 0.1\nand 0.5 0.5\n", "word2vec"),
    ("a.model", "booster[0]:\n0:[f2<2.5] yes=1,no=2\n\t1:leaf=0.4\n", "XGBoost"),
    ("a.model", SAMPLES["libsvm"].replace("\nSV\n", "\nscaling 1:4 2:9\nSV\n"), "PCL"),
    ("a.model", pickle.dumps({"gamma": 0.5}), "pickle"),
    ("a.xlsx", archive("[Content_Types].xml", "xl/workbook.xml"), "workbook"),
]


@pytest.mark.parametrize(("name", "text", "what"), STRANGERS, ids=[what for *_, what in STRANGERS])
def test_a_foreign_file_gets_one_error_that_names_it(name, text, what):
    (found,) = check(text, name)
    assert (found.severity, found.code in ("unknown-format", "unsupported")) == ("error", True)
    assert what in found.message
    assert found.help


@pytest.mark.parametrize("format", ["ovo", "libsvm", "mysvm", "svmlight", "csv"])
def test_naming_a_format_does_not_make_a_stranger_ours(format):
    (found,) = check(POINTER, format=format)
    assert "Git LFS" in found.message
    assert not any(one.fix and one.fix.safe for one in check(JAVA, format=format))


def test_rows_with_a_second_reading_are_repaired_only_under_our_suffix():
    text = b"1 22:15 16:30\n2 14:30 19:15\n"
    assert ovoparse.repair(named(text, "shifts.txt")) == text
    assert ovoparse.repair(named(text, "shifts.svm")) == b"1 16:30 22:15\n2 14:30 19:15\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.model", SAMPLES["svmlight"]),
        ("a.OVO", "2.5\n"),
        ("a.model.gz", gzip.compress(b"1,2\n3,4\n")),
        ("a.model", "@examples\nformat xy\n1 2 1\n3 4 -1\n"),
        ("a.range", SAMPLES["libsvm"]),
    ],
    ids=range(5),
)
def test_a_suffix_is_a_promise(name, text):
    assert check(text) == []
    assert [found.code for found in check(text, name)] == ["wrong-kind"]


def test_a_named_format_overrides_the_suffix():
    assert check(SAMPLES["svmlight"], "a.model", format="svmlight") == []


@pytest.mark.parametrize("sample", ["ovo", "libsvm", "liblinear", "svmlight-model", "mysvm"])
@pytest.mark.parametrize("damage", [lambda text: text[0] + text[2:], lambda text: text.partition("\n")[2]])
def test_a_damaged_opening_gets_the_formats_own_diagnostic(sample, damage):
    text = damage(SAMPLES[sample])
    assert check(text) == check(text, format=sample) != []


@pytest.mark.parametrize("sample", ["libsvm", "mysvm", "svmlight", "csv"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_long_comment_header_hides_nothing(sample, pack):
    text = "# one of many lines of a licence\n" * 9000 + SAMPLES[sample]
    assert ovoparse.parse(pack(text.encode())).format == sample


def test_long_lines_hide_nothing():
    names = ",".join(f"column_{number}" for number in range(9000))
    text = "\r".join([names, *[",".join(["0.5"] * 9000)] * 3]) + "\r"
    assert ovoparse.load_data(text.encode()).shape == (3, 9000)


@pytest.mark.parametrize(
    "text", ["a,b,c\n1,2\n4,5,6\n7,8,9\n", "1,2,3\n4,5,6\nnot a row at all\n7,8,9\n", "1 2 3\n4 5 6 7\n"]
)
def test_one_faulty_row_leaves_a_table_a_table(text):
    assert check(text) == check(text, format="csv") != []


def test_closed_standard_input_is_an_error(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(OSError, match="standard input is closed"):
        ovoparse.check("-")


def test_a_grammar_is_read_again_when_one_that_it_imports_changes(tmp_path):
    (tmp_path / "parts").mkdir()
    (grammar := tmp_path / "mine.lark").write_text(
        "start: opening intercept weight+\nintercept: NUMBER\nweight: NUMBER\n%import .parts.words (opening)\n"
        "%import ovoparse (NUMBER, WHITE_SPACE)\n%ignore WHITE_SPACE\n"
    )
    (tmp_path / "parts/words.lark").write_text("opening: _WORD\n%import .word (_WORD)\n")
    for word in ("first", "other"):
        (tmp_path / "parts/word.lark").write_text(f'_WORD: "{word}"\n')
        assert check(f"{word} 0.5 1 2\n", grammar=grammar) == []


def test_counts_that_have_lost_their_mark_are_no_title():
    text = SAMPLES["saver-data"].removeprefix("#")
    assert check(text) == check(text, format="saver-data") != []


def test_a_forks_header_outweighs_its_rows():
    text = SAMPLES["libsvm"].replace("c_svc", "bvm")
    assert [found.code for found in check(text, "a.model")] == ["unsupported"]
