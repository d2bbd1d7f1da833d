"""Writes SVMlight's data and models."""

from collections.abc import Iterator

import numpy as np

from ovoparse.diagnostics import wording
from ovoparse.formats.writers import text
from ovoparse.model import Dataset, Model
from ovoparse.model.kernels import Kernel, Polynomial, Rbf, Sigmoid, UserKernel

ZERO_BASED = b"# Column indices are zero-based\n"
"""scikit-learn's comment, without which index 0 is an error."""
CUSTOM_KERNEL = "4"


def model_file(model: Model) -> Iterator[bytes]:
    assert model.coefficients is not None
    coefficients, vectors = model.coefficients[0], text.stored(model.vectors)
    kind, given = _kernel(model.kernel)
    values = {"d": 3, "g": 1, "s": 1, "r": 1, "u": "empty"} | given
    head = [
        "SVM-light Version V6.02",
        f"{kind} # kernel type",
        f"{values['d']} # kernel parameter -d",
        *(f"{wording.number(float(str(values[flag])))} # kernel parameter -{flag}" for flag in "gsr"),
        f"{values['u']}# kernel parameter -u",
        f"{model.nb_ins} # highest feature index",
        f"{model.nb_svs} # number of training documents",
        f"{model.nb_svs + 1} # number of support vectors plus 1",
        f"{wording.number(-model.intercepts[0])} # threshold b, each following line is a SV (starting with alpha*y)",
    ]
    yield "\n".join([*head, ""]).encode("utf-8", "surrogateescape")

    def work(some: slice) -> bytes:
        return text.lines(text.numbers(coefficients[some]), text.pairs(vectors[some], 1), b" #")

    yield from text.blocks(vectors, work, dense=False)


def _kernel(kernel: Kernel) -> tuple[str, dict[str, float | str]]:
    """The type, and the parameters by their flags."""
    match kernel:
        case Polynomial(degree, gamma, coef0):
            return "1", {"d": degree, "s": gamma, "r": coef0}
        case Rbf(gamma):
            return "2", {"g": gamma}
        case Sigmoid(gamma, coef0):
            return "3", {"s": gamma, "r": coef0}
        case UserKernel(parameters=given):
            flags = {"d": "degree", "g": "gamma", "s": "factor", "r": "coef0", "u": "custom"}
            return CUSTOM_KERNEL, {flag: given[name] for flag, name in flags.items() if name in given}
    return "0", {}


def rows(data: Dataset) -> Iterator[bytes]:
    """A line for each example. Targets must be numbers or lists of labels, and comments one line each."""

    def work(some: slice) -> bytes:
        part = data[some]
        features, parts = text.stored(part.features), []
        bare = np.diff(features.indptr) == 0
        if part.y is not None and part.y.dtype == object:
            parts.append(text.words([",".join(map(str, labels)).encode() for labels in part.y]))
            bare &= np.fromiter(map(len, part.y), np.int64) == 0
        elif part.y is not None:
            parts.append(text.numbers(part.y))
            bare[:] = False
        if part.qid is not None:
            parts.append(text.tagged(b" qid:", part.qid))
        if part.sid is not None:
            parts.append(text.tagged(b" sid:", part.sid, part.sid != 0))
        if part.cost is not None:
            parts.append(text.tagged(b" cost:", part.cost))
        # A row of nothing would be an empty line, which readers skip.
        parts.append(text.pairs(text.with_zeros(features, np.flatnonzero(bare), 0), data.index_base))
        if part.remarks is not None:
            parts.append(text.words([b" " + remark.rstrip(b"\r") if remark else b"" for remark in part.remarks]))
        return text.lines(*parts, trim=part.y is None)

    return text.blocks(data.features, work, dense=False)
