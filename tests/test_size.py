"""Size changes nothing: whole, streamed, split, small and large readings of any data file agree."""

import gzip
import io
import warnings
from itertools import pairwise

import numpy as np
import pytest
from scipy.sparse import csr_matrix

import ovoparse
from ovoparse import api
from ovoparse.diagnostics import Report
from ovoparse.formats.base import FileKind
from ovoparse.system import input
from tests.conftest import choose_way
from tests.support import run

NB_ROWS = 150
ZERO_BASED = "# Column indices are zero-based"
SPARSE_ROWS = "1 1:1 2:2\n" * NB_ROWS
MYSVM_ROWS = "@examples\nformat xy\n" + "1.5 2 1\n" * NB_ROWS


def values(rng, separator):
    return separator.join(f"{value:.2f}" for value in rng.normal(size=3))


def pairs(rng, base=1):
    indices = np.sort(rng.choice(6, size=rng.integers(1, 4), replace=False)) + base
    return " ".join(f"{index}:{rng.normal():.2f}" for index in indices)


SPARSE_ODDITIES = [
    *("2,3 1:1", "2:1", "-0.5 1:1", "1 qid:4 2:1", "1 cost:2 2:1", "1 3:1 # note", "1 40:1", "1", "", "# note"),
    *(ZERO_BASED, "1 0:1", "1 2:1 1:1", "1 2:1 2:1", "1 1:nan", "1 1:x", "1 1:0,5", "1 -1:1"),
]
LABEL_ODDITIES = ["01,1,2,3", "cat,1,2,3", "1.0,1,2,3", "1e3,1,2,3", "9007199254740993,1,2,3", f"{'long' * 20},1,2,3"]
TABLE_ODDITIES = [*LABEL_ODDITIES, "1,2,3", "1,2,3,4,5", "1,2,nan,3", "1,2,x,3", ""]
SECTIONS = ["@kernel\ntype radial", "@kernel\ntype dot", "@parameters\nC -", "@examples\nformat sparse\n1 2:1"]

# For each layout: the header, a maker of ordinary rows, and rows that change the reading or are faulty.
LAYOUTS = {
    "svmlight": ("", lambda rng: f"{rng.integers(3)} {pairs(rng)}", SPARSE_ODDITIES),
    "svmlight/real": ("", lambda rng: f"{rng.normal():.2f} {pairs(rng)}", SPARSE_ODDITIES),
    "svmlight/bare": ("", pairs, SPARSE_ODDITIES),
    "svmlight/lists": ("", lambda rng: f"1,{rng.integers(2, 9)} {pairs(rng)}", SPARSE_ODDITIES),
    "svmlight/zero": ("# a note\n" * 60 + f"{ZERO_BASED}\n", lambda rng: f"1 {pairs(rng, 0)}", SPARSE_ODDITIES),
    "svmlight/counts": (f"{NB_ROWS} 6 3\n", lambda rng: f"{rng.integers(3)} {pairs(rng, 0)}", SPARSE_ODDITIES),
    "saver-data": (f"# {NB_ROWS} 3\n", lambda rng: f"{rng.integers(3)},{values(rng, ',')}", TABLE_ODDITIES),
    "saver-data/narrow": (f"# {NB_ROWS} 4\n", lambda rng: f"{rng.integers(3)},{values(rng, ',')}", TABLE_ODDITIES),
    "csv": ("label,a,b,c\n", lambda rng: f"{rng.integers(3)},{values(rng, ',')}", TABLE_ODDITIES),
    "csv/codes": ("label,a,b,c\n", lambda rng: f"0{rng.integers(3)},{values(rng, ',')}", TABLE_ODDITIES),
    "mysvm": (
        f"@examples\nformat xy\nnumber {NB_ROWS}\n",
        lambda rng: f"{values(rng, ' ')} 1",
        ["1 2 3", "1 2 x 1", "1,5 2 3 1", "format yx", "# note", *SECTIONS],
    ),
    "mysvm/sparse": (
        "@examples\nformat sparse\n",
        lambda rng: f"{pairs(rng)} y:1",
        ["2:1", "1 3:1 2:1", "1 1:1 a:0.5", "1 0:1", "1 2 1:1", "dimension 9", *SECTIONS],
    ),
}


def drawn(layout, seed):
    """A file with up to three odd rows, anywhere in it."""
    rng = np.random.default_rng(seed)
    header, ordinary, oddities = LAYOUTS[layout]
    rows = [ordinary(rng) for _ in range(NB_ROWS)]
    for _ in range(rng.choice([1, 1, 2, 3])):
        rows[rng.choice([rng.integers(1, NB_ROWS), NB_ROWS - 1])] = oddities[rng.integers(len(oddities))]
    return (header + "\n".join(rows) + "\n").encode()


def meaning(batches):
    """Row by row, so that it does not matter where batches end, nor how wide each is."""
    rows = []
    for data in batches:
        for number, row in enumerate(csr_matrix(data.X).toarray()):
            features = {column + data.index_base: value for column, value in enumerate(row) if value}
            fields = [(data.y, None), (data.label_texts, None), (data.qid, 0), (data.cost, 1), (data.comments, None)]
            rows.append((features, data.index_base, *(absent if of is None else of[number] for of, absent in fields)))
    return rows


def outcome(read):
    """What the rows mean, or None if the file is refused."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return meaning(read())
        except ovoparse.InvalidFile:
            return None


def diagnostics_of_whole(text, **options):
    report = Report()
    api.read_files([text], api.request_for(FileKind.ANY, options), report)
    return report.diagnostics()


class Pipe(io.RawIOBase):
    def __init__(self, text):
        self._text = io.BytesIO(text.encode())

    def read(self, size=-1):
        return self._text.read(size)


@pytest.fixture
def small_windows(monkeypatch):
    monkeypatch.setattr(input, "WINDOW", 400)
    monkeypatch.setattr(input, "HEAD", 256)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(12))
def test_all_readings_agree(layout, seed, monkeypatch):
    text, options = drawn(layout, seed), {"format": layout.split("/")[0]}
    choose_way(monkeypatch, fast=False)
    faults = diagnostics_of_whole(text, **options)
    whole = outcome(lambda: [ovoparse.load_data(text, **options)])

    choose_way(monkeypatch, fast=True, chunk=512)
    assert diagnostics_of_whole(text, **options) == faults
    assert outcome(lambda: [ovoparse.load_data(text, **options)]) == whole

    rng = np.random.default_rng(seed)
    choose_way(monkeypatch, fast=seed % 2 == 0)
    monkeypatch.setattr(input, "WINDOW", int(rng.integers(300, 700)))
    monkeypatch.setattr(input, "HEAD", 256)
    assert ovoparse.check(text, **options) == faults
    assert outcome(lambda: ovoparse.iter_data(gzip.compress(text), **options)) == whole

    # A range cannot count the file's rows, and mySVM's layout can change midway.
    if options["format"] != "mysvm" and "example-count" not in {fault.code for fault in faults}:
        cuts = pairwise([0, *sorted(rng.integers(len(text), size=3).tolist()), len(text)])
        split = (batch for part in cuts for batch in ovoparse.iter_data(text, byte_range=part, **options))
        assert outcome(lambda: split) == whole


@pytest.mark.usefixtures("small_windows")
def test_a_late_list_makes_lists_of_all_targets(tmp_path):
    (path := tmp_path / "data").write_text(f"1:1\n{SPARSE_ROWS}2,3 1:1\n")
    assert ovoparse.check(path) == []
    assert next(ovoparse.iter_data(path, byte_range=(0, 10))).y.tolist() == [(), (1,)]
    path.write_text(SPARSE_ROWS)
    assert next(ovoparse.iter_data(path, byte_range=(0, 10))).y.tolist() == [1]


@pytest.mark.usefixtures("small_windows")
def test_a_pipe_does_not_change_the_kind_of_its_batches():
    text = f"1:1\n{SPARSE_ROWS}2,3 1:1\n"
    assert ovoparse.check(Pipe(text)) == []
    with pytest.raises(ovoparse.InvalidFile, match=r"labels are lists.*numbers"):
        list(ovoparse.iter_data(Pipe(text.removeprefix("1:1\n"))))


@pytest.mark.usefixtures("small_windows")
def test_a_fault_belongs_to_the_range_that_has_it():
    text = b"label,a\n1,2\n1,x\n" + b"1,2\n" * NB_ROWS
    assert sum(map(len, ovoparse.iter_data(text, byte_range=(16, len(text))))) == NB_ROWS
    with pytest.raises(ovoparse.InvalidFile, match=":3:3"):
        list(ovoparse.iter_data(text, byte_range=(0, 16)))


@pytest.mark.usefixtures("small_windows")
def test_a_count_of_rows_in_a_grammar_holds_over_all_windows(tmp_path):
    (grammar := tmp_path / "counted.lark").write_text(
        'start: "n" size _NL times{example, size}\nsize: INTEGER\nexample: target pair+ _NL\ntarget: NUMBER\n'
        "%import ovoparse (NUMBER, INTEGER, BLANKS, _NL, pair, times)\n%ignore BLANKS\n"
    )
    assert ovoparse.check(f"n {NB_ROWS}\n{SPARSE_ROWS}", grammar=grammar) == []
    for size in (NB_ROWS - 1, NB_ROWS + 1):
        text = f"n {size}\n{SPARSE_ROWS}"
        faults = ovoparse.check(text, grammar=grammar)
        assert [fault.code for fault in faults] == ["repeat-count"]
        assert faults == diagnostics_of_whole(text, grammar=grammar)


def test_a_zero_based_comment_after_rows_has_two_readings():
    text = f"1 1:1\n{ZERO_BASED}\n1 1:2\n"
    assert [(fault.code, fault.line) for fault in ovoparse.check(text)] == [("late-base", 2)]
    assert ovoparse.load_data(text, zero_based=True).X.toarray().tolist() == [[0, 1], [0, 2]]
    assert ovoparse.check(f"{ZERO_BASED}\n{text}") == []


@pytest.mark.usefixtures("small_windows")
@pytest.mark.parametrize("opened", [str, Pipe])
def test_a_section_after_many_examples_is_checked(opened):
    (fault,) = ovoparse.check(opened(f"{MYSVM_ROWS}@kernel\ntype radial\n"))
    assert (fault.severity, "gamma" in fault.message) == ("error", True)


@pytest.mark.usefixtures("small_windows")
@pytest.mark.parametrize("opened", [str, Pipe])
def test_a_repeated_section_after_many_examples_is_found(opened):
    (fault,) = ovoparse.check(opened(f"{MYSVM_ROWS}@parameters\nC 1\n@parameters\nC 2\n"))
    assert (fault.code, fault.line) == ("repeated-section", NB_ROWS + 5)


@pytest.mark.usefixtures("small_windows")
def test_a_pipe_refuses_a_model_that_shows_too_late():
    (fault,) = ovoparse.check(Pipe(f"@examples\nformat sparse\n{SPARSE_ROWS}1 1:1 a:2\n"))
    assert (fault.code, fault.line) == ("unsupported", NB_ROWS + 3)


@pytest.mark.usefixtures("small_windows")
def test_convert_tells_of_a_late_section_as_of_an_early_one():
    kernel = "@kernel\ntype dot\n"
    late, early = (
        run("convert", "-", "-", "--to", "csv", stdin=text) for text in (MYSVM_ROWS + kernel, kernel + MYSVM_ROWS)
    )
    assert "kernel" in late.stderr
    assert (late.stdout, late.stderr) == (early.stdout, early.stderr)
