"""SVMlight and SAVer data, judged by scikit-learn."""

import io

import numpy as np
import pytest
from scipy.sparse import random as sparse_random
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import ovoparse
from tests.support import faults, only

pytestmark = pytest.mark.usefixtures("either_way")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("zero_based", [False, True])
def test_reads_what_scikit_learn_writes(seed, zero_based):
    rng, file = np.random.default_rng(seed), io.BytesIO()
    X = sparse_random(40, 30, 0.1, "csr", random_state=seed) * 10.0 ** rng.integers(-30, 30)
    qid = rng.integers(2**62, size=40)
    dump_svmlight_file(X, rng.normal(size=40), file, zero_based=zero_based, query_id=qid, comment="made here")
    X, y = load_svmlight_file(io.BytesIO(file.getvalue()), zero_based=zero_based)
    data = ovoparse.load_data(file.getvalue())
    assert (data.X != X).nnz == 0
    assert (data.y.tolist(), data.qid.tolist(), data.index_base) == (y.tolist(), qid.tolist(), 1 - zero_based)


@pytest.mark.parametrize(
    "line",
    [
        "1 1:0.5 3:5",
        "+1\t+1:.5\t03:5.",
        "  1.0 1:5E-1 3:5 \r",
        "1 qid:-3 1:0.5 sid:1 3:5 cost:2.5",
        "1 1:0.5 3:5#4:1",
        "\n  \n# 9:9\n  # note\n1 1:0.5 3:5\n",
    ],
)
def test_spellings_of_one_row(line):
    data = ovoparse.load_data(f"0 2:1\n{line}\n0".encode())
    assert (data.X.toarray().tolist(), data.y.tolist()) == ([[0, 1, 0], [0.5, 0, 5], [0, 0, 0]], [0, 1, 0])


@pytest.mark.parametrize(
    ("line", "code", "column"),
    [
        ("1 0:5 1:1", "index-zero", 3),
        ("1 -1:5", "index-negative", 3),
        ("1 2.0:1", "index-not-integer", 3),
        ("1 2:2 1:1", "index-order", 7),
        ("1 1:1 1:2", "index-repeated", 7),
        (f"1 {2**63}:1", "integer-too-large", 3),
        ("1 1:nan", "not-finite", 5),
        ("1 1:0x10", "unexpected-text", 5),
        ("1 1:1_0", "unexpected-text", 5),
        ("1 1:", "missing-token", 5),
        ("1 1 :2", "stray-blank", 4),
        ("1 1:1 2", "missing-token", 7),
        ("1 sid:0 1:1", "out-of-range", 7),
        ("1:1 2:2", "missing-target", 1),
        ("abc 1:1", "unexpected-text", 1),
    ],
)
def test_lines_that_other_readers_disagree_on(line, code, column):
    assert faults(f"-1 2:1\n{line}\n-1 3:1\n") == [(code, 2, column)]


def test_the_base_is_never_guessed():
    text = b"1 0:1\n1 0:2 1:1\n"
    assert "2 times" in only(text).message
    assert ovoparse.load_data(text, zero_based=True).X.toarray().tolist() == [[1, 0], [2, 1]]
    assert ovoparse.load_data(b"1 1:5\n", zero_based=True).X.toarray().tolist() == [[0, 5]]


def test_huge_indices_and_qids_are_exact():
    data = ovoparse.load_data(f"1 qid:{2**63 - 1} {2**53 + 1}:1 {2**63 - 1}:2\n".encode())
    assert (data.X.indices.tolist(), data.qid.tolist()) == ([2**53, 2**63 - 2], [2**63 - 1])


def test_what_else_a_row_says_is_kept():
    data = ovoparse.load_data("# title\n1 qid:4 1:1 # dóc x\n0 cost:2 sid:3 2:1\n".encode())
    assert (data.comments, data.qid.tolist(), data.sid.tolist()) == (["dóc x", None], [4, 0], [0, 3])
    assert data.cost.tolist() == [1, 2]


def test_lists_of_labels_and_rows_without_targets():
    assert ovoparse.load_data(b"1,2 1:1\n 2:1\n3 1:1\n").y.tolist() == [(1, 2), (), (3,)]
    assert ovoparse.load_data(b"1:1\n2:1\n").y is None
    assert only("1,5 1:1\n0.25 1:2\n").code == "mixed-targets"


def test_a_first_line_of_three_counts_is_checked():
    assert ovoparse.load_data(b"2 4 3\n0,2 0:1\n1 2:1\n").shape == (2, 4)
    assert [code for code, _, _ in faults("3 2 2\n0,2 0:1\n1 2:1\n")] == [
        "example-count",
        "out-of-range",
        "index-too-high",
    ]


def test_nan_needs_an_option():
    assert np.isnan(ovoparse.load_data(b"1 1:nan\n", allow_nan=True).X.data).all()


def test_the_width_is_marked_where_it_is_only_inferred():
    inferred, given = (ovoparse.load_data(b"1 2:1\n", **options) for options in ({}, {"nb_ins": 4}))
    assert (inferred.shape, inferred.width_is_inferred) == ((1, 2), True)
    assert (given.shape, given.width_is_inferred) == ((1, 4), False)


def test_saver_data():
    data = ovoparse.load_data(b"# 2 3,,,\r\ncat,0.1,0,1\r\nt-shirt, 7, 2, 0\r\n")
    assert (data.X.tolist(), data.y.tolist(), data.format) == (
        [[0.1, 0, 1], [7, 2, 0]],
        ["cat", "t-shirt"],
        "saver-data",
    )
    assert faults("# 1 -1\na,1,2\n", format="saver-data") == [("out-of-range", 1, 5)]
    assert faults("# 3 2\na,1,2\nb,3,4\n") == [("example-count", 1, 3)]
    assert faults("# 3 2\na,1,2\nb,3\nb,3,4\n") == [("example-length", 3, 4)]
    assert faults('# 2 2\na,1,2\nb,3,"4"\n') == [("stray-punctuation", 3, 5)]


def test_a_long_opening_of_comments_hides_no_declaration():
    opening = "# a note\n\n  \r\n" * 40
    assert ovoparse.load_data(f"{opening}# Column indices are zero-based\n{opening}1 0:1\n").index_base == 0
    assert faults(f"{opening}  x 1:1\n") == [("unexpected-text", 121, 3)]
