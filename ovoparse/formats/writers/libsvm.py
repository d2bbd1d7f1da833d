"""Writes a LIBSVM model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ovoparse.checks.kernels import parameters_of
from ovoparse.formats.writers import text
from ovoparse.formats.writers.text import key_line
from ovoparse.model import Model
from ovoparse.model.decision import Density, Platt
from ovoparse.model.kernels import Precomputed
from ovoparse.model.matrix import Sparse

_ROWS_WITH_INDEX_0 = 2
_TYPES = {"classification": ("c_svc", "nu_svc"), "regression": ("epsilon_svr", "nu_svr"), "one_class": ("one_class",)}


def model_file(model: Model) -> Iterator[bytes]:
    """The vectors must be grouped by class, and of two classes the first must be the positive one."""
    assert model.coefficients is not None
    yield "".join(_header(model)).encode()
    coefficients, vectors, base = model.coefficients.T, text.stored(model.vectors), model.index_base
    if isinstance(model.kernel, Precomputed):
        serials = vectors.indices.astype(np.float64) + base
        vectors, base = replace(vectors, data=serials, indices=np.zeros(len(serials), np.int64)), 0
    else:
        vectors = text.showing_width(vectors)
        if base == 0:
            vectors = _showing_base(vectors)

    def work(some: slice) -> bytes:
        return text.lines(text.fields(coefficients[some]), text.pairs(vectors[some], base), trim=True)

    yield from text.blocks(vectors, work, dense=False, others=max(1, coefficients.shape[1]))


def _showing_base(vectors: Sparse) -> Sparse:
    """Only its indices say that a model counts from 0, and a lone index 0 looks like a slip: so two rows have one."""
    have_it = vectors.rows[vectors.indices == 0]
    if len(have_it) >= _ROWS_WITH_INDEX_0:
        return vectors
    wanted = np.setdiff1d(np.arange(min(len(vectors), _ROWS_WITH_INDEX_0)), have_it)
    starts = vectors.indptr[wanted]
    edges = vectors.indptr + np.searchsorted(wanted, np.arange(len(vectors) + 1))
    return Sparse(
        np.insert(vectors.data, starts, 0.0), np.insert(vectors.indices, starts, 0), edges, max(vectors.width, 1)
    )


def _header(model: Model) -> Iterator[str]:
    types, stated = _TYPES[model.task], model.parameters.get("svm_type")
    yield key_line("svm_type", [stated if stated in types else types[0]])
    yield key_line("kernel_type", [model.kernel.kind])
    yield from (key_line(name, [getattr(model.kernel, name)]) for name in parameters_of(model.kernel.kind))
    is_classifier = model.task == "classification"
    yield key_line("nr_class", [model.nb_classes if is_classifier else 2])
    yield key_line("total_sv", [model.nb_svs])
    yield key_line("rho", -model.intercepts)
    if is_classifier:
        yield key_line("label", model.classes)
    if isinstance(model.probability, Platt):
        yield key_line("probA", model.probability.a) + key_line("probB", model.probability.b)
    elif isinstance(model.probability, Density):
        yield key_line("prob_density_marks", model.probability.marks)
    elif "laplace_scale" in model.parameters:
        yield key_line("probA", [model.parameters["laplace_scale"]])
    if is_classifier:
        yield key_line("nr_sv", model.class_sizes)
    yield "SV\n"
