"""Writes a LIBSVM model."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.formats.writers import text
from ovoparse.formats.writers.text import key_line
from ovoparse.model import Model
from ovoparse.model.decision import Density, Platt
from ovoparse.model.matrix import Sparse

_ROWS_WITH_INDEX_0 = 2
_SVM_TYPES = {
    Task.CLASSIFICATION: ("c_svc", "nu_svc"),
    Task.REGRESSION: ("epsilon_svr", "nu_svr"),
    Task.ONE_CLASS: ("one_class",),
}
"""The first of each task is written for a model that states none of them."""


def model_file(model: Model) -> Iterator[bytes]:
    """The vectors must be grouped by class, and of two classes the first must be the positive one."""
    assert model.coefficients is not None
    yield "".join(_header(model)).encode()
    coefficients = model.coefficients.T
    vectors, base = _written_vectors(model)

    def write(block: slice) -> bytes:
        return text.lines(text.fields(coefficients[block]), text.pairs(vectors[block], base), trim=True)

    yield from text.blocks(vectors, write, dense=False, others=max(1, coefficients.shape[1]))


def _written_vectors(model: Model) -> tuple[Sparse, int]:
    """The pairs that each row has, and the index of the first column."""
    vectors = text.stored(model.vectors)
    if model.kernel.is_lookup:
        # Such a row is `0:` and the serial number of its training example.
        serials = vectors.indices.astype(np.float64) + model.index_base
        return replace(vectors, data=serials, indices=np.zeros(len(serials), np.int64)), 0
    vectors = text.showing_width(vectors)
    if model.index_base == 0:
        vectors = _showing_base(vectors)
    return vectors, model.index_base


def _showing_base(vectors: Sparse) -> Sparse:
    """Only its indices say that a model counts from 0, and a lone index 0 looks like a typo: so two rows have one."""
    with_index_0 = vectors.rows[vectors.indices == 0]
    if len(with_index_0) >= _ROWS_WITH_INDEX_0:
        return vectors
    wanted = np.setdiff1d(np.arange(min(len(vectors), _ROWS_WITH_INDEX_0)), with_index_0)
    return text.with_zeros(replace(vectors, width=max(vectors.width, 1)), wanted, column=0, at_start=True)


def _header(model: Model) -> Iterator[str]:
    svm_types = _SVM_TYPES[Task(model.task)]
    stated = model.parameters.get("svm_type")
    yield key_line("svm_type", [stated if stated in svm_types else svm_types[0]])
    yield key_line("kernel_type", [model.kernel.kind])
    for name, value in model.kernel.parameter_values.items():
        yield key_line(name, [value])
    is_classifier = model.task == Task.CLASSIFICATION
    # LIBSVM writes 2 where there are no classes.
    yield key_line("nr_class", [model.nb_classes if is_classifier else 2])
    yield key_line("total_sv", [model.nb_svs])
    yield key_line("rho", -model.intercepts)
    if is_classifier:
        yield key_line("label", model.classes)
    yield from _probability_lines(model)
    if is_classifier:
        yield key_line("nr_sv", model.class_sizes)
    yield "SV\n"


def _probability_lines(model: Model) -> Iterator[str]:
    if isinstance(model.probability, Platt):
        yield key_line("probA", model.probability.a)
        yield key_line("probB", model.probability.b)
    elif isinstance(model.probability, Density):
        yield key_line("prob_density_marks", model.probability.marks)
    elif "laplace_scale" in model.parameters:
        # In a regression, the same key holds the scale of the residuals.
        yield key_line("probA", [model.parameters["laplace_scale"]])
