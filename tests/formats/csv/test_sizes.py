"""A table reads the same line by line and in bulk, and whole, streamed or by byte range."""

import random

import numpy as np
import pytest

import ovoparse
from tests.conftest import choose_way
from tests.support import faults

ODD_CELLS = [
    *['"x"', ' "x"', '"x" ', '"a  b"', '"a,b"', '"a;b"', '"a""b"', 'a"b', '"a', '"a"b', '""', '" 1 "', ' "1"', "'=1"],
    *["", " ", "#", "#1", "# 1", "#N/A", "1,5", '"1,5"', "1,250", "1.250", "2.5", "1e3", "+1", "1.", "nan", "inf"],
    *["\r", "1\r", "\r1", "\t1", "\x0b1", "1\x00", "\ufeff1", "é", "1_0", "0x1", "1 2"],
]
ODD_LINES = ["", " ", "\r", ",,", ";;;", '"",""', "# note", "  # note", "#", "\t"]


def odd_table(rng):
    delimiter, line_end = rng.choice(",;\t "), rng.choice(["\n", "\r\n"])
    headings = rng.sample(["a", "b", "label", "name"], 4)
    rows = [[{"label": "cat", "name": "Tom"}.get(name, str(row)) for name in headings] for row in range(20)]
    lines = [delimiter.join(row) for row in [headings, *rows]]
    for _ in range(rng.randint(1, 2)):
        row = rng.randrange(len(rows))
        rows[row][rng.randrange(4)] = rng.choice(ODD_CELLS)
        lines[row + 1] = delimiter.join(rows[row]) + rng.choice(["", "", delimiter])
    lines.insert(rng.randint(1, len(lines)), rng.choice(ODD_LINES))
    return line_end.join(lines).encode()


def outcome(text, **options):
    try:
        data = ovoparse.load_data(text, **options)
    except ovoparse.InvalidFile as refusal:
        return [(found.code, found.line, found.column, found.message) for found in refusal.diagnostics]
    return repr(data.X.tolist()), data.y.tolist(), data.passed_over


@pytest.mark.parametrize("seed", range(8))
def test_bulk_reading_agrees_with_reading_by_lines(seed, monkeypatch):
    rng = random.Random(seed)
    for _ in range(60):
        text, options = odd_table(rng), {"format": "csv", "allow_nan": rng.random() < 0.3}
        choose_way(monkeypatch, fast=False)
        by_lines = outcome(text, **options)
        choose_way(monkeypatch, fast=True, chunk=rng.choice([1, 64, 1 << 20]))
        assert outcome(text, **options) == by_lines, text


@pytest.mark.parametrize("row", ['1, "x"', '"1","x, ""y"""', '1 "a  b"', "  1   x ", "1;x;;", "1,5;x"])
def test_common_forms_are_read_in_bulk(row, monkeypatch):
    choose_way(monkeypatch, fast=False)
    expected = outcome(f"{row}\n" * 9, format="csv")
    choose_way(monkeypatch, fast=True)
    monkeypatch.setattr("ovoparse.formats.csv.reader.CsvReader._read_by_lines", None)
    assert outcome(f"{row}\n" * 9, format="csv") == expected


def long_table(tmp_path, rows):
    """Rows of whole numbers, with others at some places."""
    lines = [rows.get(place, "900;3") for place in range(30_000)]
    path = tmp_path / "long.csv"
    path.write_text("\n".join(["a;b", *lines, ""]))
    return path


@pytest.mark.parametrize("telling", [0, 500, 29_999])
@pytest.mark.parametrize("doubtful", [1, 15_000])
def test_a_number_shows_the_decimal_mark_wherever_it_stands(tmp_path, monkeypatch, telling, doubtful):
    monkeypatch.setattr("ovoparse.system.input.WINDOW", 20_000)
    path = long_table(tmp_path, {telling: "0,5;3", doubtful: "1,250;3"})
    expected = np.full(30_000, 900.0)
    expected[[telling, doubtful]] = 0.5, 1.25
    ranges = [(start, start + 50_000) for start in range(0, path.stat().st_size, 50_000)]
    whole = [ovoparse.load_data(path)]
    streamed = list(ovoparse.iter_data(path))
    split = [part for byte_range in ranges for part in ovoparse.iter_data(path, byte_range=byte_range)]
    for parts in (whole, streamed, split):
        assert np.array_equal(np.concatenate([part.X[:, 0] for part in parts]), expected)


@pytest.mark.parametrize("place", [0, 500, 29_999])
def test_a_comma_that_may_mark_thousands_is_an_error_wherever_it_stands(tmp_path, monkeypatch, place):
    monkeypatch.setattr("ovoparse.system.input.WINDOW", 20_000)
    assert faults(long_table(tmp_path, {place: "1,250;3"})) == [("decimal-mark", place + 2, 1)]
