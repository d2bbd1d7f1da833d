"""Writing about 30 MB of SVMlight data, against scikit-learn."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.datasets import dump_svmlight_file

import ovoparse

SHAPES = {
    "17-digit values": (14_000, 100, 100, lambda random, count: random.normal(size=count)),
    "tf-idf": (24_000, 50_000, 80, lambda random, count: random.random(count).round(7)),
    "one-hot": (130_000, 100_000, 30, lambda _, count: np.ones(count)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_dump_svmlight(race, tmp_path, shape):
    rows, width, per_row, values = SHAPES[shape]
    random, step = np.random.default_rng(0), width // per_row
    columns = np.arange(per_row) * step + random.integers(step, size=(rows, per_row))
    X = csr_matrix((values(random, columns.size), columns.ravel(), np.arange(rows + 1) * per_row), (rows, width))
    y, ours, theirs = random.choice([-1.0, 1.0], rows), tmp_path / "ours.svm", str(tmp_path / "theirs.svm")
    race(
        f"`dump`, SVMlight, {shape}, 30 MB",
        lambda: ovoparse.dump(ovoparse.Dataset(X, y), ours),
        {"scikit-learn": (lambda: dump_svmlight_file(X, y, theirs, zero_based=False), 4)},
    )
    assert ours.stat().st_size > 28e6
    assert (ovoparse.load_data(ours).X != X).nnz == 0
