"""Seeded edits of trained models: a count error shows its declarations, and marks no innocent number."""

import numpy as np
import pytest
from liblinear import liblinearutil

import ovoparse
from tests.support import blobs, edited, fitted, libsvm_trained, only, ovo_text, with_token


def trained(folder, format, classes):
    """The text, the lines of its declared counts, and the first line of its numbers."""
    X, y = blobs(classes, classes, rows=8 * classes)
    if format == "ovo":
        text = ovo_text(fitted(classes, classes, rows=8 * classes)[0])
        return text, {1, *range(3, 3 + classes)}, 3 + classes
    if format == "libsvm":
        return libsvm_trained(folder, X, y, "")[1], {4, 5, 8}, 10
    liblinearutil.save_model(str(folder / "m"), liblinearutil.train(y.tolist(), X.tolist(), "-q -B 1"))
    return (folder / "m").read_text(), {2, 4, 5}, 7


def shown_lines(found):
    return {found.line, *(spot.line for spot in found.related)}


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize("format", ["ovo", "libsvm", "liblinear"])
def test_a_new_line_gets_no_other_line_blamed(tmp_path, format, classes):
    text, _, first = trained(tmp_path, format, classes)
    lines = text.splitlines()
    for number in range(first + 1, len(lines)):
        other = with_token(lines[number - 1], 1, 0, "0.123")
        found = only(edited(text, number, f"{other.strip()}\n{lines[number - 1]}"))
        assert found.line < first
        assert found.fix is None


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize("format", ["ovo", "libsvm", "liblinear"])
def test_a_doubled_line_is_shown(tmp_path, format, classes):
    text, _, first = trained(tmp_path, format, classes)
    for number in range(first, len(text.splitlines()) + 1):
        assert number + 1 in shown_lines(only(edited(text, number, lambda line: f"{line}\n{line}")))


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("format", ["ovo", "liblinear"])
def test_a_new_number_lies_within_what_is_marked(tmp_path, format, seed):
    rng = np.random.default_rng(seed)
    text, _, first = trained(tmp_path, format, classes=3 + seed % 2)
    lines = text.splitlines()
    number = int(rng.integers(first, len(lines) + 1))
    place = int(rng.integers(len(lines[number - 1].split())))
    damaged = with_token(text, number, place, lambda word: f"77.5 {word}")
    found, line = only(damaged), damaged.splitlines()[number - 1]
    assert found.line == number
    assert "77.5" in line[found.column - 1 : found.end_column - 1]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("line", "new"), [(5, "bias -1"), (4, "nr_feature 3"), (4, "nr_feature 5"), (8, None)])
def test_a_count_of_weights_shows_every_declaration_and_blames_no_weight(tmp_path, classes, line, new):
    text, declared, _ = trained(tmp_path, "liblinear", classes)
    found = only(edited(text, line, new))
    assert (found.code, found.line, found.fix) == ("weight-count", 6, None)
    assert declared <= shown_lines(found)


@pytest.mark.parametrize("gap", ["\n", " "])
@pytest.mark.parametrize("line", [6, 9])
def test_an_ovo_count_shows_every_declaration(tmp_path, gap, line):
    text, declared, first = trained(tmp_path, "ovo", 3)
    lines = with_token(text, line, 1, "").splitlines()
    assert declared <= shown_lines(only("\n".join([*lines[: first - 1], gap.join(lines[first - 1 :])])))


@pytest.mark.parametrize("absurd", [10**9, 2**31, 2**62, 2**63 - 1, 2**63, 10**30])
@pytest.mark.parametrize(
    ("format", "line", "place"),
    [
        *(("ovo", line, place) for line, place in [(1, 1), (1, 2), (3, 1), (4, 1), (5, 1)]),
        *(("libsvm", line, place) for line, place in [(4, 1), (5, 1), (8, 1), (8, 3)]),
        *(("liblinear", line, 1) for line in (2, 4)),
    ],
)
def test_an_absurd_count_is_placed(tmp_path, format, line, place, absurd):
    text, _, first = trained(tmp_path, format, 3)
    lines = with_token(text, line, place, str(absurd)).splitlines()
    gaps = ["\n", " "] if format == "ovo" else ["\n"]
    for gap in gaps:
        found = only("\n".join([*lines[: first - 1], gap.join(lines[first - 1 :]), ""]))
        assert found.line == line
        assert lines[line - 1][found.column - 1 :].startswith(str(absurd))


def test_two_absurd_sizes_do_not_overflow(tmp_path):
    text, _, _ = trained(tmp_path, "ovo", 3)
    for line in (3, 5):
        text = with_token(text, line, 1, str(2**63 - 1))
    assert {3, 5} <= set().union(*map(shown_lines, ovoparse.check(text)))
