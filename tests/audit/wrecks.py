"""Seeded classifiers that have converged, and ways to wreck them in which no one number is to blame."""

import warnings
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, NuSVC

import ovoparse
from tests.support import blobs, numbers, pairs

SETTINGS = ("plain", "class weights", "sample weights", "nu", "large C", "tiny C", "sigmoid", "rounded", "unscaled")


@dataclass(frozen=True)
class Arrays:
    """A classifier with LIBSVM's signs, which is evaluated and written without ovoparse."""

    kernel: str
    gamma: float
    degree: int
    coef0: float
    sizes: np.ndarray
    coefficients: np.ndarray
    vectors: np.ndarray
    intercepts: np.ndarray
    svm_type: str
    style: str

    def predict(self, X):
        parameters = {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}
        values = pairwise_kernels(X, self.vectors, self.kernel, filter_params=True, **parameters)
        own = np.repeat(np.arange(len(self.sizes)), self.sizes)
        votes = np.zeros((len(X), len(self.sizes)))
        for (low, high), intercept in zip(combinations(range(len(self.sizes)), 2), self.intercepts, strict=True):
            weights = self.coefficients[high - 1] * (own == low) + self.coefficients[low] * (own == high)
            low_wins = values @ weights + intercept > 0
            votes[:, low] += low_wins
            votes[:, high] += ~low_wins
        return votes.argmax(axis=1)

    def text(self, format):
        if format == "ovo" and self.kernel != "sigmoid":
            return self._ovo().encode()
        return self._libsvm().encode()

    def _rounded(self, values):
        if not self.style:
            return values
        return np.array([float(format(value, self.style)) for value in values.ravel()]).reshape(values.shape)

    def _ovo(self):
        kernels = {
            "linear": "linear",
            "rbf": f"rbf {self.gamma!r}",
            "poly": f"polynomial gamma {self.gamma!r} {self.degree} {self.coef0!r}",
        }
        classes = [f"{name} {size}" for name, size in enumerate(self.sizes)]
        sign = 1
        if len(classes) == 2:
            classes, sign = classes[::-1], -1
        lines = [f"ovo {self.vectors.shape[1]} {len(classes)}", kernels[self.kernel], *classes]
        parts = (sign * self.coefficients, *self.vectors, sign * self.intercepts)
        return "\n".join(lines + [numbers(self._rounded(part)) for part in parts]) + "\n"

    def _libsvm(self):
        kernels = {
            "linear": "linear",
            "rbf": f"rbf\ngamma {self.gamma!r}",
            "poly": f"polynomial\ndegree {self.degree}\ngamma {self.gamma!r}\ncoef0 {self.coef0!r}",
            "sigmoid": f"sigmoid\ngamma {self.gamma!r}\ncoef0 {self.coef0!r}",
        }
        lines = [
            f"svm_type {self.svm_type}",
            f"kernel_type {kernels[self.kernel]}",
            f"nr_class {len(self.sizes)}",
            f"total_sv {len(self.vectors)}",
            f"rho {numbers(self._rounded(-self.intercepts))}",
            "label " + " ".join(map(str, range(len(self.sizes)))),
            "nr_sv " + " ".join(map(str, self.sizes)),
            "SV",
        ]
        rows = zip(self._rounded(self.coefficients.T), self._rounded(self.vectors), strict=True)
        return "\n".join(lines + [f"{numbers(own)} {pairs(vector)}" for own, vector in rows]) + "\n"


SOURCES = {"iris": load_iris, "wine": load_wine, "cancer": load_breast_cancer, "digits": load_digits}


def _examples(seed, source, rng):
    """Training examples, their classes, and fresh examples."""
    if source in SOURCES:
        X, y = SOURCES[source](return_X_y=True)
        X = (X - X.mean(axis=0)) / (X.std(axis=0) + 1e-9) if seed % 2 else X / X.max(axis=0).clip(min=1)
        rows = int(min(len(X), 600) * rng.uniform(0.4, 0.7))
        order = rng.permutation(len(X))
        return X[order[:rows]], y[order[:rows]], X[order[rows : rows + 300]]
    is_large = source == "large"
    classes = int(rng.choice([2, 2, 3, 4, 6]))
    width = int(rng.integers(50, 100) if is_large else rng.integers(2, 16))
    rows = int(rng.integers(3000, 5000) if is_large else classes * rng.integers(15, 60))
    X, y = blobs(seed, classes, rows + 300, width, rng.uniform(0.8, 3.5) / np.sqrt(width))
    return X[:rows], y[:rows], X[rows:]


def converged(seed, source="blobs"):
    """A model trained to the default tolerance, and fresh examples for it. None if the solver does not get there."""
    rng = np.random.default_rng(seed)
    setting = SETTINGS[seed % len(SETTINGS)]
    X, y, fresh = _examples(seed, source, rng)
    (rows, width), classes = X.shape, len(set(y))
    if setting == "unscaled":
        shift, scale = rng.uniform(0, 3, width), 10 ** rng.uniform(-1, 1, width)
        X, fresh = (X + shift) * scale, (fresh + shift) * scale

    common = {
        "kernel": "sigmoid" if setting == "sigmoid" else str(rng.choice(["linear", "rbf", "rbf", "poly"])),
        "gamma": float(10 ** rng.uniform(-0.8, 0.5) / X.var(axis=0).sum()),
        "degree": int(rng.integers(2, 4)),
        "coef0": float(rng.integers(2)),
        "max_iter": 300_000,
    }
    cost = 10 ** rng.uniform(*{"large C": (2, 4), "tiny C": (-4, -1.5)}.get(setting, (-1, 1.5)))
    if rng.random() < 0.5:
        cost = float(f"{cost:.1g}")
    svc = NuSVC(nu=rng.uniform(0.1, 0.6), **common) if setting == "nu" else SVC(C=cost, **common)
    if setting == "class weights":
        svc.set_params(class_weight=dict(enumerate(rng.uniform(0.2, 4, classes))))
    weights = None
    if setting == "sample weights":
        choices = (rng.uniform(0.1, 3, rows), rng.integers(1, 6, rows), np.minimum(rng.uniform(0.1, 2, rows), 1))
        weights = choices[rng.integers(3)]
    with warnings.catch_warnings(action="ignore"):
        svc.fit(X, y, sample_weight=weights)
    if svc.fit_status_:
        return None

    sign = -1 if classes == 2 else 1
    model = Arrays(
        **{name: common[name] for name in ("kernel", "gamma", "degree", "coef0")},
        sizes=svc.n_support_,
        coefficients=sign * svc.dual_coef_,
        vectors=svc.support_vectors_,
        intercepts=sign * svc.intercept_,
        svm_type="nu_svc" if setting == "nu" else "c_svc",
        style=str(rng.choice([".5g", ".6g", ".8g", ".4f", ".6f"])) if setting == "rounded" else "",
    )
    return model, fresh


def _shifted_coefficients(model, rng):
    return replace(model, coefficients=np.roll(model.coefficients, rng.choice([-2, -1, 1, 2])))


def _scrambled_coefficients(model, rng):
    return replace(model, coefficients=rng.permutation(model.coefficients.ravel()).reshape(model.coefficients.shape))


def _negated_coefficients(model, _):
    return replace(model, coefficients=-model.coefficients)


def _transposed_coefficients(model, _):
    return replace(model, coefficients=model.coefficients.T.reshape(model.coefficients.shape))


def _reordered_vectors(model, rng):
    """All over the file, or only within each class."""
    own = np.repeat(np.arange(len(model.sizes)), model.sizes) * rng.integers(2)
    return replace(model, vectors=model.vectors[np.lexsort((rng.random(len(own)), own))])


def _rescaled_vectors(model, rng):
    return replace(model, vectors=model.vectors * rng.choice([0.1, 0.5, 2, 255]))


def _swapped_features(model, rng):
    """Two features, in a tenth to a half of the vectors."""
    vectors = model.vectors.copy()
    some = np.flatnonzero(rng.random(len(vectors)) < rng.uniform(0.1, 0.5))[:, None]
    columns = rng.choice(vectors.shape[1], 2, replace=False)
    vectors[some, columns] = vectors[some, columns[::-1]]
    return replace(model, vectors=vectors)


def _wrong_kernel(model, rng):
    return replace(model, kernel=str(rng.choice([kind for kind in ("linear", "rbf", "poly") if kind != model.kernel])))


def _swapped_intercepts(model, rng):
    """Two of them; or of two classes, the sign of the only one."""
    if len(model.intercepts) == 1:
        return replace(model, intercepts=-model.intercepts)
    intercepts = model.intercepts.copy()
    places = rng.choice(len(intercepts), 2, replace=False)
    intercepts[places] = intercepts[places[::-1]]
    return replace(model, intercepts=intercepts)


WRECKS = {
    "shifted coefficients": _shifted_coefficients,
    "scrambled coefficients": _scrambled_coefficients,
    "negated coefficients": _negated_coefficients,
    "transposed coefficients": _transposed_coefficients,
    "reordered vectors": _reordered_vectors,
    "rescaled vectors": _rescaled_vectors,
    "swapped features": _swapped_features,
    "wrong kernel": _wrong_kernel,
    "swapped intercepts": _swapped_intercepts,
}


def harmful_wrecks(model, fresh, rng):
    """The name and the model of each wreck that changes at least 5% of the predictions."""
    before = model.predict(fresh)
    for name, wreck in WRECKS.items():
        wrecked = wreck(model, rng)
        if np.mean(wrecked.predict(fresh) != before) >= 0.05:
            yield name, wrecked


@dataclass
class Rates:
    models: int = 0
    alarms: list = field(default_factory=list)
    tried: Counter = field(default_factory=Counter)
    missed: list = field(default_factory=list)

    @property
    def reported(self):
        return 1 - len(self.missed) / self.tried.total()


def measure_wrecks(seeds, source="blobs"):
    """Check each seed's model, and each of its harmful wrecks, under default options."""
    rates = Rates()
    for seed in seeds:
        if not (made := converged(seed, source)):
            continue
        model, fresh = made
        format = ("ovo", "libsvm")[seed // 2 % 2]
        rates.models += 1
        rates.alarms += [(seed, str(found)) for found in ovoparse.check(model.text(format))]
        for name, wrecked in harmful_wrecks(model, fresh, np.random.default_rng(seed)):
            rates.tried[name] += 1
            if not ovoparse.check(wrecked.text(format)):
                rates.missed.append((seed, name))
    return rates
