"""Writes a LIBLINEAR model."""

from collections.abc import Iterator

import numpy as np

from ovoparse.formats.writers import text
from ovoparse.formats.writers.text import key_line
from ovoparse.model import Model
from ovoparse.model.decision import Logistic
from ovoparse.model.matrix import to_dense

_SOLVERS = {"classification": "L2R_L1LOSS_SVC_DUAL", "regression": "L2R_L1LOSS_SVR_DUAL", "one_class": "ONECLASS_SVM"}
"""Those whose loss is the ordinary SVM's."""


def model_file(model: Model) -> Iterator[bytes]:
    """The model's vectors must be weights. Intercepts become the weights of a bias of 1."""
    solver = "L2R_LR" if isinstance(model.probability, Logistic) else _SOLVERS[model.task]
    if model.nb_classes == len(model.vectors) == 2:
        solver = "MCSVM_CS"
    is_classifier, is_one_class = model.task == "classification", model.task == "one_class"
    has_bias = not is_one_class and bool(model.intercepts.any())
    head = [
        key_line("solver_type", [model.parameters.get("solver_type", solver)]),
        key_line("nr_class", [model.nb_classes if is_classifier else 2]),
        key_line("label", model.classes) * is_classifier,
        key_line("nr_feature", [model.nb_ins]),
        key_line("bias", [1 if has_bias else -1]),
        key_line("rho", -model.intercepts) * is_one_class,
    ]
    yield "".join([*head, "w\n"]).encode()
    yield from text.dense_lines(np.asarray(to_dense(model.vectors).T))
    if has_bias:
        yield from text.long_line(model.intercepts)
