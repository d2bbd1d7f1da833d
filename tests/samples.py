"""A small sound file of each format, from a seed, and single slips in them."""

import re
from functools import cache

import numpy as np

from tests.support import blobs, fitted, numbers, ovo_text, pairs


def _libsvm(svc):
    lines = ["svm_type c_svc", "kernel_type rbf", f"gamma {svc._gamma}", f"nr_class {len(svc.classes_)}"]
    lines += [f"total_sv {len(svc.support_)}", f"rho {numbers(-svc._intercept_)}"]
    lines += [f"label {' '.join(map(str, svc.classes_))}", f"nr_sv {' '.join(map(str, svc.n_support_))}", "SV"]
    rows = zip(svc._dual_coef_.T, svc.support_vectors_, strict=True)
    return [*lines, *(f"{numbers(alphas)} {pairs(row)} " for alphas, row in rows)]


def _svmlight_model(svc):
    header = [("2", "kernel type"), (3, "-d"), (svc._gamma, "-g"), (1, "-s"), (1, "-r"), ("empty", "-u")]
    header += [(svc.n_features_in_, "highest feature index"), (24, "number of training documents")]
    header += [(len(svc.support_) + 1, "number of support vectors plus 1"), (-svc.intercept_[0], "threshold b")]
    lines = [f"{value} # {'kernel parameter ' * note.startswith('-')}{note}" for value, note in header]
    rows = zip(svc.dual_coef_[0], svc.support_vectors_, strict=True)
    return ["SVM-light Version V6.02", *lines, *(f"{numbers(alpha)} {pairs(row)} #" for alpha, row in rows)]


def _mysvm(svc, order, delimiter=" "):
    lines = ["@parameters", "pattern", "no_scale", "C 1", "@kernel", "type radial", f"gamma {svc._gamma}", "@examples"]
    lines += [f"dimension {svc.n_features_in_}", f"number {len(svc.support_)}", f"b {svc.intercept_[0]}"]
    lines += [f"format {order}"] + [f"delimiter '{delimiter}'"] * (delimiter != " ")
    for alpha, row in zip(svc.dual_coef_[0], svc.support_vectors_, strict=True):
        sparse = f"{pairs(row)} y:{np.sign(alpha):g} a:{alpha}"
        lines.append((sparse if order == "sparse" else numbers([*row, np.sign(alpha), alpha])).replace(" ", delimiter))
    return lines


@cache
def samples(seed):
    """The text of each sample by its name. A name is its format's, with a suffix for a variant."""
    three, two = (fitted(seed, classes, rows=24)[0] for classes in (3, 2))
    X, y = blobs(seed, rows=10)
    sparse = [pairs(row) for row in np.where(abs(X) > 0.4, X, 0)]
    weights = [numbers(row) + " " for row in X[:5, :3]]
    lines = {
        "ovo": ovo_text(three).splitlines(),
        "ovo/binary": ovo_text(two).replace("\n0 ", "\ncat ").replace("\n1 ", "\ndog ").splitlines(),
        "libsvm": _libsvm(three),
        "liblinear": ["solver_type L2R_LR", "nr_class 3", "label 1 2 3", "nr_feature 4", "bias 1", "w", *weights],
        "svmlight-model": _svmlight_model(two),
        "mysvm": _mysvm(two, "xya"),
        "mysvm/sparse": _mysvm(two, "sparse"),
        "mysvm/delimited": _mysvm(two, "xya", ","),
        "svmlight": [f"{target} {row}" for target, row in zip(y, sparse, strict=True)],
        "svmlight/ranking": [
            f"{t} qid:{i // 3} {row} # doc {i}" for i, (t, row) in enumerate(zip(y, sparse, strict=True))
        ],
        "svmlight/labels": [f"{target},{target + 3} {row}" for target, row in zip(y, sparse, strict=True)],
        "saver-data": ["# 10 4", *(f"c{t},{numbers(row).replace(' ', ',')}" for t, row in zip(y, X, strict=True))],
        "csv": ["a,b,c,d,class", *(f"{numbers(row).replace(' ', ',')},c{t}" for t, row in zip(y, X, strict=True))],
        "svm-scale": ["x", "-1 1", *(f"{j + 1} {X[:, j].min()} {X[:, j].max()}" for j in range(4))],
    }
    return {name: "\n".join(text) + "\n" for name, text in lines.items()}


NAMES = list(samples(0))
_TOKEN = re.compile(r"[^\s,#]+")
_NUMBER_SLIPS = (
    lambda word: word.replace("0", "O", 1),
    lambda word: word.replace("1", "l", 1),
    lambda word: word.replace("-", "\u2212", 1),
    lambda word: word.replace(".", "..", 1),
    lambda word: word.replace(":", "", 1) if "." in word else word,
    lambda word: word.replace(":", ": ", 1),
    lambda word: word + "x",
    lambda word: word + "\u200b",
    lambda word: "?" + word,
    lambda word: "what",
)


def slip(text, name, rng):
    """The text with one token damaged so that the structure breaks, and the token's line. None if it would not."""
    tokens = [m for m in _TOKEN.finditer(text) if "#" not in text[text.rfind("\n", 0, m.start()) + 2 : m.start()]]
    # Headers are short, and would hardly be hit otherwise.
    token = tokens[rng.integers(min(len(tokens), 24) if rng.random() < 0.4 else len(tokens))]
    word, line = token[0], text.count("\n", 0, token.start()) + 1
    at_start = text[token.start() - 1 : token.start()] in ("", "\n")
    is_name = (
        (name.startswith("ovo") and at_start and 2 < line <= 2 + int(text.split()[2]))
        or (name in ("csv", "saver-data") and (word[0] == "c" or (name, line) == ("csv", 1)))
        or (name == "svmlight-model" and word in ("empty", "V6.02"))
        or word in ("'", "xya")
    )
    kind = rng.integers(4)
    if is_name or (name, line) == ("svmlight-model", 7):
        return None
    if kind == 0:
        optional = (
            ":" in word
            or word in ("pattern", "no_scale", "@examples")
            or name in ("svmlight/labels", "mysvm/delimited")
        )
        new = None if optional else "" if rng.random() < 0.5 else f"{word} {word}"
    elif word[0] in "-+0123456789" or ":" in word:
        new = _NUMBER_SLIPS[rng.integers(len(_NUMBER_SLIPS))](word)
    else:
        cut = rng.integers(1, len(word)) if len(word) > 3 else None
        new = cut and word[:cut] + "z" + word[cut + 1 :]
    if new is None or new == word:
        return None
    return text[: token.start()] + new + text[token.end() :], line


_JUNK = [
    *" \t\n\r:,;#.-+eE019@'\"",
    "nan",
    "qid:",
    "\u00a0",
    "\ufeff",
    "\x00",
    "\x1b",
    "\udcff",
    "1e999",
    "9" * 20,
    "\n\n",
]


def ruin(text, rng):
    """The text after a few random edits of any kind."""
    for _ in range(rng.integers(1, 5)):
        at = rng.integers(min(len(text), 120) + 1 if rng.random() < 0.3 else len(text) + 1)
        kind, end = rng.integers(8), at + rng.integers(1, 30)
        if kind < 4:
            text = text[:at] + _JUNK[rng.integers(len(_JUNK))] + text[at + kind % 2 :]
        elif kind < 7:
            text = text[:at] + text[at:end] * (2 * (kind == 4)) + text[end:]
        else:
            text = text[:at]
    return text
