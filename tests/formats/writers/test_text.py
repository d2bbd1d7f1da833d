"""Numbers and rows as text."""

import numpy as np
import pytest

from ovoparse.diagnostics import wording
from ovoparse.formats.writers import text


def bits(values):
    return np.asarray(values, np.float64).view(np.int64).tolist()


@pytest.mark.parametrize("distinct", [5, 5000])
def test_every_float_reads_back_to_its_bits(distinct):
    random = np.random.default_rng(0)
    pool = random.integers(-(2**63), 2**63, distinct).view(np.float64)
    pool = np.append(pool[np.isfinite(pool)], [0.0, -0.0, 5e-324, 1.7976931348623157e308, 1e10, 1e22, 0.1])
    values = random.choice(pool, 5000)
    assert bits([float(word) for word in text.numbers(values).to_pylist()]) == bits(values)
    assert bits([float(wording.number(value)) for value in values]) == bits(values)


def test_whole_numbers_have_no_point():
    assert text.numbers(np.array([1.0, -20.0, 0.5])).to_pylist() == [b"1", b"-20", b"0.5"]


def test_a_line_longer_than_a_block_is_one_line(monkeypatch):
    monkeypatch.setattr(text, "BLOCK", 3)
    for count in (1, 3, 6, 7):
        assert b"".join(text.long_line(np.arange(count) + 0.0)).decode() == " ".join(map(str, range(count))) + "\n"


def test_blocks_cover_each_row_once(monkeypatch):
    monkeypatch.setattr(text, "BLOCK", 4)
    rows = text.stored(np.array([[0.0] * 9, [1.0] * 9, [0.0] * 9, [0.0] * 9, [2.0] + [0.0] * 8]))
    for dense in (False, True):
        assert b"".join(text.blocks(rows, lambda some: bytes(range(5))[some], dense=dense)) == bytes(range(5))
