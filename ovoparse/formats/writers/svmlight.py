"""Writes SVMlight's data and models."""

from collections.abc import Iterator

import numpy as np

from ovoparse.diagnostics import wording
from ovoparse.diagnostics.source import encode
from ovoparse.formats.writers import text
from ovoparse.model import Dataset, Model
from ovoparse.model.kernels import Kernel, Linear, Polynomial, Rbf, Sigmoid, UserKernel

ZERO_BASED = b"# Column indices are zero-based\n"
"""scikit-learn's comment, without which index 0 is an error."""
CUSTOM_KERNEL = "4"

_DEFAULT_PARAMETERS: dict[str, float | str] = {"d": 3, "g": 1, "s": 1, "r": 1, "u": "empty"}
"""The header has every flag, and those that the kernel does not use have SVMlight's defaults."""


def model_file(model: Model) -> Iterator[bytes]:
    """The model must have a single decision value."""
    assert model.coefficients is not None
    coefficients = model.coefficients[0]
    vectors = text.stored(model.vectors)
    yield encode("".join(f"{line}\n" for line in _header(model)))

    def write(block: slice) -> bytes:
        return text.lines(text.numbers(coefficients[block]), text.pairs(vectors[block], base=1), b" #")

    yield from text.blocks(vectors, write, dense=False)


def _header(model: Model) -> Iterator[str]:
    kernel = model.kernel
    kernel_type = CUSTOM_KERNEL if isinstance(kernel, UserKernel) else kernel.type_number
    parameters = _DEFAULT_PARAMETERS | _by_flag(kernel)
    yield "SVM-light Version V6.02"
    yield f"{kernel_type} # kernel type"
    yield f"{parameters['d']} # kernel parameter -d"
    for flag in "gsr":
        yield f"{wording.number(float(str(parameters[flag])))} # kernel parameter -{flag}"
    # SVMlight reads this value up to the `#`, so a blank would become part of it.
    yield f"{parameters['u']}# kernel parameter -u"
    yield f"{model.nb_ins} # highest feature index"
    yield f"{model.nb_svs} # number of training documents"
    yield f"{model.nb_svs + 1} # number of support vectors plus 1"
    threshold = wording.number(-model.intercepts[0])
    yield f"{threshold} # threshold b, each following line is a SV (starting with alpha*y)"


def _by_flag(kernel: Kernel) -> dict[str, float | str]:
    """The kernel's parameters. SVMlight's -g is the gamma of an RBF kernel alone, and -s that of the others."""
    match kernel:
        case Linear():
            return {}
        case Polynomial(degree, gamma, coef0):
            return {"d": degree, "s": gamma, "r": coef0}
        case Rbf(gamma):
            return {"g": gamma}
        case Sigmoid(gamma, coef0):
            return {"s": gamma, "r": coef0}
        case UserKernel(parameters=given):
            flags = {"d": "degree", "g": "gamma", "s": "factor", "r": "coef0", "u": "custom"}
            return {flag: given[name] for flag, name in flags.items() if name in given}
    raise ValueError(f"an SVMlight model cannot hold the kernel {kernel.kind}")


def rows(data: Dataset) -> Iterator[bytes]:
    """A line for each example. Targets must be numbers or lists of labels, and comments one line each."""
    return text.blocks(data.features, lambda block: _lines(data[block]), dense=False)


def _lines(data: Dataset) -> bytes:
    features = text.stored(data.features)
    is_empty = np.diff(features.indptr) == 0
    parts = []
    if data.y is not None and data.y.dtype == object:
        parts.append(text.words([",".join(map(str, labels)).encode() for labels in data.y]))
        is_empty &= np.fromiter(map(len, data.y), np.int64) == 0
    elif data.y is not None:
        parts.append(text.numbers(data.y))
        is_empty[:] = False
    if data.qid is not None:
        parts.append(text.tagged(b" qid:", data.qid))
    if data.sid is not None:
        parts.append(text.tagged(b" sid:", data.sid, wanted=data.sid != 0))
    if data.cost is not None:
        parts.append(text.tagged(b" cost:", data.cost))
    # A row of nothing would be an empty line, which readers skip.
    features = text.with_zeros(features, np.flatnonzero(is_empty), column=0)
    parts.append(text.pairs(features, data.index_base))
    if data.remarks is not None:
        parts.append(text.words([b" " + comment.rstrip(b"\r") if comment else b"" for comment in data.remarks]))
    return text.lines(*parts, trim=data.y is None)
