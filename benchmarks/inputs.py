"""Generated inputs, the same on every run."""

from functools import cache

import numpy as np
from sklearn.svm import SVC

MB = 1_000_000


def repeated(lines, size):
    """The lines over and over, cut at a line end near `size` bytes."""
    block = "".join(lines).encode()
    data = block * (size // len(block) + 1)
    return data[: data.index(b"\n", size - 1) + 1]


def _pairs(rng, features, count, value):
    columns = np.unique(rng.integers(1, features + 1, count)) if count < features else range(1, features + 1)
    return " ".join(f"{column}:{value(rng)}" for column in columns)


SHAPES = {
    "long values": (200, 200, lambda rng: f"{rng.normal():.16g}"),
    "tf-idf": (50_000, 80, lambda rng: f"{rng.random() / 5:.7g}"),
    "one-hot": (2_000, 30, lambda _: "1"),
    "very short rows": (50, 1, lambda rng: f"{rng.random():.2f}"),
    "a million features": (1_000_000, 100, lambda rng: f"{rng.random():.17g}"),
}


@cache
def feature_texts(shape, rows=1500):
    rng = np.random.default_rng(0)
    return [_pairs(rng, *SHAPES[shape]) for _ in range(rows)]


def svmlight(shape, size, row="{target} {pairs}\n"):
    texts = enumerate(feature_texts(shape))
    return repeated((row.format(target=i % 2 * 2 - 1, pairs=pairs, qid=i // 20, i=i) for i, pairs in texts), size)


def dense_rows(size, row="{values} {target}\n", width=100):
    X = np.random.default_rng(0).normal(size=(1000, width))
    texts = (" ".join(f"{value:.7g}" for value in values) for values in X)
    return repeated((row.format(values=text, target=i % 2 * 2 - 1) for i, text in enumerate(texts)), size)


@cache
def images(rows, width=784, classes=10):
    """Pixels in 256 steps, four in five of them 0, with classes that overlap."""
    rng = np.random.default_rng(0)
    y = np.arange(rows) % classes
    inked = rng.random((classes, width)) * 0.08 + 0.16
    return (rng.random((rows, width)) < inked[y]) * rng.integers(1, 256, (rows, width)) / 255, y


@cache
def clouds(rows, width, classes, spread):
    rng = np.random.default_rng(0)
    y = np.arange(rows) % classes
    return rng.normal(size=(classes, width))[y] * spread + rng.normal(size=(rows, width)), y


@cache
def image_model(rows):
    """Trained on a Gram matrix, which is many times quicker, and then given its vectors. Gamma is 0.02."""
    X, y = images(rows)
    norms = (X * X).sum(axis=1)
    svc = SVC(kernel="precomputed", C=5).fit(np.exp(0.02 * (2 * X @ X.T - norms - norms[:, None])), y)
    return svc, X[svc.support_]


def _line(values, digits=12):
    return " ".join(repr(float(f"{value:.{digits}g}")) if value else "0.0" for value in np.ravel(values).tolist())


@cache
def ovo_parts(rows):
    """The header, the line of coefficients, the vectors' lines and the line of intercepts. 7,500 rows give 40 MB."""
    svc, vectors = image_model(rows)
    header = f"ovo {vectors.shape[1]} 10\nrbf 0.02\n" + "".join(f"{c} {n}\n" for c, n in enumerate(svc.n_support_))
    words = np.array([_line([step / 255]) for step in range(256)], object)
    lines = [" ".join(row) for row in words[np.rint(vectors * 255).astype(int)].tolist()]
    return header, _line(svc.dual_coef_), lines, _line(svc.intercept_)


def ovo(rows=7500):
    header, coefficients, lines, intercepts = ovo_parts(rows)
    return (header + "\n".join([coefficients, *lines, intercepts]) + "\n").encode()


@cache
def libsvm(rows=11_500):
    """A trained model of ten classes; 11,500 rows give 30 MB."""
    svc, vectors = image_model(rows)
    header = f"svm_type c_svc\nkernel_type rbf\ngamma 0.02\nnr_class 10\ntotal_sv {len(vectors)}\n"
    header += f"rho {_line(-svc.intercept_, 17)}\nlabel {' '.join(map(str, range(10)))}\n"
    lines = [
        _line(alphas, 17) + "".join(f" {j + 1}:{row[j]:.8g}" for j in np.flatnonzero(row).tolist()) + " \n"
        for alphas, row in zip(svc.dual_coef_.T, vectors, strict=True)
    ]
    return (header + f"nr_sv {' '.join(map(str, svc.n_support_))}\nSV\n" + "".join(lines)).encode()
