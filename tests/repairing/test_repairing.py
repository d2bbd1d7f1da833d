"""A safe fix rests on no guess, and what `check` shows as safe is what `--fix` does."""

import gzip
import io
import re
import warnings

import numpy as np
import pytest

import ovoparse
from ovoparse.lsp.analysis import analyse
from ovoparse.lsp.settings import Settings
from ovoparse.lsp.text import Text
from ovoparse.system import input
from tests.samples import NAMES, samples
from tests.support import as_bytes, faults

LIBSVM = "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 0\nlabel 1 2\nnr_sv 1 1\nSV\n1 1:1\n-1 1:2\n"
OVO = "ovo 2 2\nlinear\na 1\nb 1\n1 -1\n1 2\n3 4\n0\n"
ROWS = "1 1:0.5 2:3\n-1 1:0.25 2:4\n"

DAMAGES = [
    (r"(?<=[0-9])\.(?=[0-9])", ","),
    (r"(?<=[0-9]) (?=[0-9])", ","),
    (r"(?<=[0-9]) (?=[0-9-])", "\u00a0"),
    (r"(?<=[0-9]) (?=[0-9])", "\u200b"),
    (r"(?<=[0-9]) (?=[0-9])", "\x1f"),
    (r"\n", "\x85"),
    (r"\n", "\ufeff"),
    (r"-(?=[0-9])", "\u2212"),
    (r"-(?=[0-9])", "\u00ad"),
    (r"(?<=[0-9.])0", "O"),
    (r"\b0(?=\.)", "o"),
    (r"\b1(?=\.)", "l"),
    (r"(?<=\.)5", "\uff15"),
    (r"(?<=[0-9]\.[0-9])(?=[0-9])", "\u200b"),
    (r"(?<=[0-9])(?=\s)", "l"),
    (r"(?<=\.)[0-9]{2}", "\0\0"),
    (r"(?<=[0-9]):", ": "),
    (r"[0-9]+(?=:)", ""),
    (r"-?[0-9]+\.[0-9]+", r'"\g<0>"'),
    (r"(1:\S+) (2:\S+)", r"\2 \1"),
    (r"rbf|radial|linear|nr_class", lambda word: word[0].upper()),
]


def damaged(text, rng):
    """The text with a few kinds of damage, each in one place or in all."""
    for kind in rng.choice(len(DAMAGES), rng.integers(1, 3), replace=False):
        pattern, new = DAMAGES[kind]
        # Only the lines of numbers and keywords: a name or a comment may hold anything.
        places = [found for found in re.finditer(pattern, text) if not in_free_text(text, found.start())]
        if places and (kind not in (0, 7) or rng.random() < 0.5):
            places = [places[rng.integers(len(places))]]
        for found in reversed(places):
            text = text[: found.start()] + (new(found) if callable(new) else found.expand(new)) + text[found.end() :]
    return text


def in_free_text(text, offset):
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return "#" in line[1:] or re.search(r"(?:^|,)c[0-9]?$|^SVM|^[0-9]?$|class$", line) is not None


def errors_of(data):
    return [found for found in ovoparse.check(data) if found.severity == "error"]


def meaning(data, name):
    """All the numbers and labels that a sound file holds."""
    with warnings.catch_warnings(action="ignore"):
        if name == "svm-scale":
            return [float(word) for word in data.split()[1:]]
        if name.split("/")[0] in ("svmlight", "saver-data", "csv"):
            examples = ovoparse.load_data(data)
            return dense(examples.X), str(examples.y)
        model = ovoparse.load_model(data)
        return model.decision_function(np.random.default_rng(0).normal(size=(5, 4))).tolist()


def dense(matrix):
    return (matrix if isinstance(matrix, np.ndarray) else matrix.toarray()).tolist()


def safe_fixes(found):
    return [one.fix for one in found if one.fix and one.fix.safe]


def with_shown_fixes(text):
    """The text after the edits of the safe fixes, made as an editor would make them."""
    lines = text.split("\n")
    edits = {edit for fix in safe_fixes(ovoparse.check(as_bytes(text))) for edit in fix.edits}
    for edit in sorted(edits, key=lambda edit: edit.column, reverse=True):
        line = lines[edit.line - 1]
        lines[edit.line - 1] = line[: edit.column - 1] + edit.text + line[edit.end_column - 1 :]
    return as_bytes("\n".join(lines))


@pytest.mark.parametrize("name", NAMES)
def test_a_safe_fix_gives_back_the_meaning_or_leaves_an_error(name):
    original = samples(0)[name]
    if name == "svmlight/labels":
        # With two labels in every row and decimal commas throughout, the rows would start with numbers.
        original += "1 1:0.5\n"
    expected, restored = meaning(as_bytes(original), name), 0
    for seed in range(40):
        text = damaged(original, np.random.default_rng(seed))
        found = ovoparse.check(as_bytes(text))
        if any(one.code in ("binary-file", "unknown-format") for one in found):
            continue
        repaired = ovoparse.repair(as_bytes(text))
        assert bool(safe_fixes(found)) == (repaired != as_bytes(text)), text
        if not any("more like it" in one.message or one.code == "more-faults" for one in found):
            assert with_shown_fixes(text) == repaired, text
        if repaired != as_bytes(text) and not errors_of(repaired):
            assert meaning(repaired, name) == expected, text
            restored += 1
    assert restored >= 3


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    "text",
    [
        OVO.replace("1 2\n3 4", "1,2\n3,4"),
        OVO.replace("1 2\n3 4", "1,2\n3 4"),
        OVO.replace("1 2\n3 4", "1,2 3 4"),
        OVO.replace("\n", " ").replace("3 4", "3,4"),
        OVO.replace("1 -1", "1,1"),
        OVO.replace("1 2\n", "1\u200b2\n"),
        LIBSVM.replace("label 1 2", "label 1,2"),
        LIBSVM.replace("1 1:1", "1 1:1,250"),
        "x\n0,1\n1 0 10\n",
        "@parameters\npattern\nC 1,000\n",
        ROWS + "1 1:2l\n",
        ROWS + "O 1:2\n",
        ROWS + "1 l2:0.5\n",
        ROWS + "1 1:\u00ad0.5\n",
        ROWS + "1 1:0.5\x1b\n",
        ROWS + "1 1:1\u00a0250\n",
        ROWS + "1, 5 1:1\n",
        ROWS + "1 1:0,5 2:x\n",
        ROWS + "1 1:0,5 1:2\n",
        ROWS * 200 + "1 1:0.\0\0\0\0005\n",
        "1 1:1.250 2:0,5\n",
        "1,5 1:0,5 2:0,5\n2 1:0,5 2:0,5\n",
    ],
    ids=lambda text: repr(text[-24:]),
)
def test_a_repair_with_a_second_reading_is_not_made(text):
    data = as_bytes(text)
    assert errors_of(data)
    assert not safe_fixes(ovoparse.check(data))
    assert ovoparse.repair(data) == data


@pytest.mark.parametrize(
    "text",
    [
        "1.5 1:0.5 2:1.250\n2.25 1:0.75 2:0.1 # 1,5\n",
        "1.5 1:0.5 2:0.5 3:0.5\n2.5 1:1\n",
        "1.5 1:0.5 2:0.5\n2 1:0.75\n-1 1:3\n",
        LIBSVM.replace("rho 0", "rho 0.5").replace("1 1:1\n-1 1:2", "0.5 1:1.125\n-0.5 1:2.5"),
        "ovo 2 2\nlinear\n1,5 1\n2,5 1\n0.5 -0.5\n1.125 2\n3 4.5\n0.25\n",
    ],
)
def test_decimal_commas_throughout_settle_the_doubtful_ones(text):
    localised = text.replace(".", ",")
    assert with_shown_fixes(localised) == ovoparse.repair(as_bytes(localised)) == as_bytes(text)


@pytest.mark.parametrize("word", ["0,5", "O.5"])
def test_a_slip_in_the_first_coefficient_is_no_class_name(word):
    text = OVO.replace("1 -1\n", "0.5 -1\n")
    assert ovoparse.repair(as_bytes(text.replace("0.5", word))) == as_bytes(text)


def test_lists_of_labels_stay_beside_decimal_commas():
    assert ovoparse.repair(b"1,5 1:0,5 2:0,5\n1,2,3 1:0,5\n") == b"1,5 1:0.5 2:0.5\n1,2,3 1:0.5\n"


def test_a_warning_is_repaired_on_a_faulty_line_too():
    assert ovoparse.repair(as_bytes("\ufeff1 1:x\n" + ROWS * 5)) == as_bytes("1 1:x\n" + ROWS * 5)


@pytest.mark.parametrize("filler", [0, 4000])
def test_every_way_of_reading_gives_the_same_verdicts(filler, tmp_path, monkeypatch):
    monkeypatch.setattr(input, "WINDOW", 20_000)
    text = ROWS * (5 + filler) + "1 1:0,5 2:x\n1 2:0,5 1:1O\n1 1:1,250\n" + ROWS * filler + "1 1:\u22122\n"
    (tmp_path / "data.gz").write_bytes(gzip.compress(as_bytes(text)))
    streamed = ovoparse.check(as_bytes(text))
    assert [bool(found.fix and found.fix.safe) for found in streamed] == [False, False, True, True, False, True]
    assert with_shown_fixes(text) == ovoparse.repair(as_bytes(text))

    with pytest.raises(ovoparse.InvalidFile) as whole:
        ovoparse.load_data(as_bytes(text))
    in_editor = analyse(Text.of(as_bytes(text), "utf-16"), Settings()).diagnostics
    for other in (whole.value.diagnostics, in_editor, ovoparse.check(tmp_path / "data.gz")):
        assert [found.fix for found in other] == [found.fix for found in streamed]


def test_evidence_late_in_a_streamed_file_counts():
    commas = "1 1:1,250 2:0,5\n" * 3 + "1 1:2 2:3\n" * 10_000
    assert len(safe_fixes(ovoparse.check(as_bytes(commas)))) == 6
    assert not safe_fixes(ovoparse.check(as_bytes(commas + "1 1:0.5\n")))
    assert ovoparse.repair(as_bytes(commas + "1 1:0.5\n")) == as_bytes(commas + "1 1:0.5\n")


def test_a_late_safe_fix_is_shown_among_many_that_are_not():
    text = ROWS * 10 + "1 1:1,250\n" * 30 + "1 1:0,5\n"
    assert faults(text)[-1] == ("decimal-comma", 51, 6)
    assert with_shown_fixes(text) == ovoparse.repair(as_bytes(text)) == as_bytes(text.replace("0,5", "0.5"))


def test_nothing_changes_where_check_shows_no_safe_fix():
    data = as_bytes(ROWS * 10 + "1 1:x\n" * 150 + "1 1:0,5\n")
    assert not safe_fixes(ovoparse.check(data))
    assert ovoparse.repair(data) == data


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@pytest.mark.parametrize(("last", "is_safe"), [("1 1:3\n", True), ("1 1:1.250\n", False)])
def test_a_late_line_speaks_for_the_commas_of_an_archive_too(last, is_safe):
    text = ("1 1:0,5\n" + "-1 1:2 2:3\n" * 20_000 + last).encode()
    assert (ovoparse.repair(text) != text) == is_safe
    for source in (text, gzip.compress(text)):
        assert [found.fix.safe for found in ovoparse.check(source)] == [is_safe]
    assert [found.fix.safe for found in ovoparse.check(Pipe(text))] == [False]


def test_a_short_pipe_is_judged_whole():
    assert [found.fix.safe for found in ovoparse.check(Pipe(b"1 1:0,5\n-1 1:2\n"))] == [True]
