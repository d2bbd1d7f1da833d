"""Writes a LIBLINEAR model."""

from collections.abc import Iterator

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.formats.writers import text
from ovoparse.formats.writers.text import key_line
from ovoparse.model import Model
from ovoparse.model.decision import Logistic
from ovoparse.model.matrix import to_dense

_SOLVERS = {
    Task.CLASSIFICATION: "L2R_L1LOSS_SVC_DUAL",
    Task.REGRESSION: "L2R_L1LOSS_SVR_DUAL",
    Task.ONE_CLASS: "ONECLASS_SVM",
}
"""Those whose loss is the ordinary SVM's."""


def model_file(model: Model) -> Iterator[bytes]:
    """The model's vectors must be weights. Intercepts become the weights of a bias of 1."""
    # A one-class model has `rho` for its intercept.
    has_bias = model.task != Task.ONE_CLASS and bool(model.intercepts.any())
    yield "".join(_header(model, has_bias=has_bias)).encode()
    # A line for each feature, with its weight in each vector.
    yield from text.dense_lines(np.asarray(to_dense(model.vectors).T))
    if has_bias:
        yield from text.long_line(model.intercepts)


def _header(model: Model, *, has_bias: bool) -> Iterator[str]:
    yield key_line("solver_type", [model.parameters.get("solver_type", _solver(model))])
    if model.task == Task.CLASSIFICATION:
        yield key_line("nr_class", [model.nb_classes])
        yield key_line("label", model.classes)
    else:
        # What LIBLINEAR writes where there are no classes.
        yield key_line("nr_class", [2])
    yield key_line("nr_feature", [model.nb_ins])
    yield key_line("bias", [1 if has_bias else -1])
    if model.task == Task.ONE_CLASS:
        yield key_line("rho", -model.intercepts)
    yield "w\n"


def _solver(model: Model) -> str:
    """A solver under whose name LIBLINEAR reads the weights as they are meant."""
    if model.nb_classes == len(model.vectors) == 2:
        # No other keeps a vector for each of two classes.
        return "MCSVM_CS"
    if isinstance(model.probability, Logistic):
        return "L2R_LR"
    return _SOLVERS[Task(model.task)]
