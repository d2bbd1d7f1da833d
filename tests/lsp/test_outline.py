import random
from pathlib import Path

import pytest

from ovoparse.lsp.meaning import meaning_at
from ovoparse.lsp.outline import outline
from tests.lsp.looking import analysed

EXAMPLES = Path(__file__).parents[2] / "examples"
MYSVM = """\
@parameters
pattern
C 2
@kernel
type sum_aggregation
number_parts 1
range 1 2
@kernel
type radial
gamma 0.5
@examples
number 2
format xy
1 2 1
3 4 -1
"""
LIBLINEAR = "solver_type L2R_LR\nnr_class 3\nlabel 1 2 3\nnr_feature 2\nbias 1\nw\n1 2 3\n4 5 6\n7 8 9\n"
TEXTS = {path.name: path.read_text() for path in EXAMPLES.glob("flowers.*")} | {
    "mysvm": MYSVM,
    "alphas": "# svm example set\ndimension 2\nb 1\nformat sparse\n1:1 y:1 a:0.5\n2:1 y:-1 a:-0.5\n",
    "liblinear": LIBLINEAR,
    "range": "y\n0 1\n2 3\nx\n-1 1\n1 0 9\n",
    "saver": "# 2 2\ncat,1,2\ndog,3,4\n",
}


def lines(parts):
    return [(part.name, part.span.line, part.span.after.line) for part in parts]


@pytest.mark.parametrize("name", ["flowers.ovo", "broken.ovo"])
def test_ovo(name):
    parts = outline(analysed((EXAMPLES / name).read_text()).survey)
    assert lines(parts) == [
        ("header", 1, 1),
        ("kernel", 2, 2),
        ("classes", 3, 5),
        ("dual coefficients", 6, 6),
        ("support vectors", 7, 20),
        ("intercepts", 21, 21),
    ]
    assert lines(parts[4].children) == [("class iris", 7, 11), ("class lily", 12, 15), ("class rose", 16, 20)]
    assert [part.name for part in parts[5].children] == ["iris against lily", "iris against rose", "lily against rose"]


def test_vectors_in_rows_go_by_class():
    vectors = outline(analysed(TEXTS["flowers.model"]).survey)[-1]
    assert lines(vectors.children) == [("class 1", 10, 14), ("class 2", 15, 18), ("class 3", 19, 23)]


def test_mysvm_sections():
    parts = outline(analysed(MYSVM).survey)
    assert lines(parts) == [("@parameters", 1, 3), ("@kernel", 4, 7), ("@kernel", 8, 10), ("@examples", 11, 15)]
    assert [(part.name, part.detail) for part in parts[2].children] == [("type", "radial"), ("gamma", "0.5")]
    assert parts[3].detail == "2 rows"


def check_nesting(parts, start, end):
    for part in parts:
        assert start <= part.span.start <= part.span.end <= end, part
        check_nesting(part.children, part.span.start, part.span.end)


@pytest.mark.parametrize("name", sorted(TEXTS))
def test_any_edit_leaves_a_sound_outline_and_hover(name):
    rng, whole, meanings = random.Random(name), TEXTS[name], 0
    for _ in range(25):
        start = rng.randrange(len(whole) if rng.random() < 0.5 else min(len(whole), 90))
        new = rng.choice(["", " ", "\n", "x", "-", "0", " 1 ", ",", ":", "#", "é", "99999999999999"])
        analysis = analysed(whole[:start] + new + whole[start + rng.choice([0, 1, 3, 30, 9999]) :])
        size = len(analysis.text.data)
        if analysis.survey:
            check_nesting(outline(analysis.survey), 0, size)
            for offset in range(rng.randrange(7), size + 1, 7):
                if found := meaning_at(analysis.survey, offset):
                    assert found.span.start <= offset <= found.span.end
                    meanings += 1
    assert meanings
