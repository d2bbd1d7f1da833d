"""Seeded classifiers from scikit-learn and LIBSVM, sound and edited, for the audits' tests and their measurement."""

import warnings

import numpy as np
from sklearn.svm import SVC, NuSVC

from tests.support import blobs, libsvm_trained, ovo_text, with_token

ODDITIES = ("plain", "class weights", "sample weights", "nu", "loose", "early stop", "six digits")


def trained(seed, folder, oddity=None):
    """A model's text. Odd seeds are LIBSVM's where it can train them."""
    rng = np.random.default_rng(seed)
    oddity = oddity or ODDITIES[seed % len(ODDITIES)]
    classes, width = int(rng.choice([2, 2, 3, 4, 6])), int(rng.integers(2, 12))
    X, y = blobs(seed, classes, int(rng.integers(10, 40)) * classes, width, rng.uniform(0.4, 1.6))
    kernel, cost, gamma = (
        rng.choice(["linear", "rbf", "rbf", "poly"]),
        10 ** rng.uniform(-1.5, 1.5),
        rng.uniform(0.2, 1.5) / width,
    )
    tolerance = rng.choice([0.03, 0.1, 0.5]) if oddity == "loose" else 1e-3
    coef0, nu = float(rng.integers(2)), rng.uniform(0.3, 0.7)
    if seed % 2 and oddity in ("plain", "class weights", "nu", "loose"):
        flags = f"-t {['linear', 'poly', 'rbf'].index(kernel)} -c {cost} -g {gamma} -d 2 -r {coef0} -e {tolerance}"
        flags += {"nu": f" -s 1 -n {nu}", "class weights": " -w0 3 -w1 0.4"}.get(oddity, "")
        return libsvm_trained(folder, X, y, flags)[1]
    common = {"kernel": str(kernel), "gamma": gamma, "degree": 2, "coef0": coef0, "tol": tolerance}
    common["max_iter"] = int(rng.integers(2, 60)) if oddity == "early stop" else 200_000
    svc = NuSVC(nu=nu, **common) if oddity == "nu" else SVC(C=cost, **common)
    if oddity == "class weights":
        svc.set_params(class_weight=dict(enumerate(rng.uniform(0.2, 4, classes))))
    weights = rng.uniform(0.1, 3, len(y)) if rng.random() < 0.6 else rng.integers(1, 4, len(y))
    with warnings.catch_warnings(action="ignore"):
        svc.fit(X, y, sample_weight=weights if oddity == "sample weights" else None)
    return ovo_text(svc, digits=6 if oddity == "six digits" else 17)


def tampered(text, what, rng):
    """The text with one number of a kind changed, and the number's line and word. None if it has no such number."""
    lines = [line.split() for line in text.splitlines()]
    is_ovo, keys = text.startswith("ovo"), [words[0] for words in lines]
    others = (int(lines[0][2]) if is_ovo else int(lines[keys.index("nr_class")][1])) - 1
    first = others + 4 if is_ovo else keys.index("SV") + 1
    vectors = range(first, len(lines) - is_ovo)
    if what == "gamma":
        places = [(1, 1)] * (keys[1] == "rbf") + [(1, 2)] * (keys[1] == "polynomial")
        places += [(keys.index("gamma"), 1)] if "gamma" in keys else []
    elif what == "intercept":
        line = len(lines) - 1 if is_ovo else keys.index("rho")
        places = [(line, word) for word in range(not is_ovo, len(lines[line]))]
    elif what == "coefficient":
        places = [(first - 1, word) for word in range(len(lines[first - 1]))]
        places = places if is_ovo else [(line, word) for line in vectors for word in range(others)]
        places = [(line, word) for line, word in places if float(lines[line][word])]
    else:
        places = [(line, word) for line in vectors for word in range(0 if is_ovo else others, len(lines[line]))]
    if not places:
        return None
    line, word = places[rng.integers(len(places))]
    index, colon, old = lines[line][word].rpartition(":")
    if what in ("gamma", "coefficient"):
        new = float(old) * rng.choice([0.1, 0.5, 2, 10])
    else:
        new = float(old) + rng.choice([-1, 1]) * (rng.uniform(0.1, 1) if what == "intercept" else rng.uniform(1, 4))
    return with_token(text, line + 1, word, f"{index}{colon}{new:.10g}"), line + 1, word


def names_the_edit(found, what, text, line, word):
    """Whether a diagnostic is the audit's warning for just that number."""
    before = text.splitlines()[found.line - 1][: found.column]
    return (found.code, found.line, len(before.split()) - 1) == (f"suspect-{what}", line, word)
