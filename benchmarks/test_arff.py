"""Reading ARFF, against liac-arff and SciPy."""

import arff
import numpy as np
import pytest
from scipy.io.arff import loadarff

import ovoparse

NB_ROWS, NB_COLUMNS = 60_000, 40
CLASSES = ["setosa", "versicolor", "virginica"]
CATEGORIES = {
    "nominal": ["low", "medium", "high", "none", "unusually-high"],
    "nominal in quotes": ["'no checking'", "'0<=X<200'", "'car'", "'critical/other existing credit'"],
}


def arff_text(kind):
    rng = np.random.default_rng(0)
    if kind == "numeric":
        declared, cells = "numeric", rng.normal(size=(NB_ROWS, NB_COLUMNS)).round(6).astype(str)
    else:
        declared, cells = f"{{{','.join(CATEGORIES[kind])}}}", rng.choice(CATEGORIES[kind], (NB_ROWS, NB_COLUMNS))
    lines = ["@relation made-up", *(f"@attribute a{column} {declared}" for column in range(NB_COLUMNS))]
    lines += [f"@attribute class {{{','.join(CLASSES)}}}", "@data"]
    lines += [",".join([*row, CLASSES[number % 3]]) for number, row in enumerate(cells.tolist())]
    return ("\n".join(lines) + "\n").encode()


def peers_for(path):
    def liac():
        with open(path) as file:
            return arff.load(file)

    return {"liac-arff": (liac, 10), "SciPy": (lambda: loadarff(path), 10)}


def test_numeric(race, saved):
    path = saved(arff_text("numeric"))
    X = race("`load_data`, ARFF, 2.4 million numbers", lambda: ovoparse.load_data(path).X, peers_for(path))
    assert np.array_equal(X[:, 7], loadarff(path)[0]["a7"])


@pytest.mark.parametrize("kind", CATEGORIES)
def test_nominal(race, saved, kind):
    path = saved(arff_text(kind))
    assert race(f"`check`, ARFF, 2.4 million values, {kind}", lambda: ovoparse.check(path), peers_for(path)) == []
