"""Writes a trained model so that it cannot be read back as another one."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ovoparse.audit.default_kernel import default_kernel_is_wrong
from ovoparse.conversion import dump
from ovoparse.conversion.files import Writable, write
from ovoparse.diagnostics.wording import printable
from ovoparse.formats.mysvm.rows import PARTS
from ovoparse.formats.mysvm.settings import DEFAULTS, objective_of
from ovoparse.formats.writers import mysvm
from ovoparse.model import Model
from ovoparse.model.labels import as_number
from ovoparse.overwriting import is_input
from ovoparse.training.inputs import Inputs
from ovoparse.training.prepared import untrained
from ovoparse.training.problem import Problem

_OF_THE_RUN = ("cross_validation", "cv_inorder", "cv_window", "search_C", "cmin", "cmax", "cdelta", "search_stop")
_LETTERS: dict[str, str] = {role: letter for letter, role in PARTS.items()}


def save(model: Model, inputs: Inputs, target: Writable, format: str, width: int | None) -> None:
    if is_input(target, inputs.paths):
        raise ValueError(f"{getattr(target, 'name', target)} is an input of the training, and is not overwritten")
    _check_base(inputs, format)
    # The saved parameters are to train this model again, not to repeat the search that found it.
    defaults = {name: DEFAULTS[name] for name in _OF_THE_RUN}
    model = replace(model, parameters={**model.parameters, **defaults})
    if format == "mysvm":
        write(_mysvm_text(model, inputs), target)
        return
    data = inputs.training.data
    if format == "ovo" and not width and not data.width_is_inferred:
        width = data.shape[1]
    dump(model, target, format, width=width)


def check_format(inputs: Inputs, problem: Problem, format: str, width: int | None) -> None:
    """Raise now what saving would raise after the work, by saving a stand-in with made-up alphas."""
    _check_base(inputs, format)
    if format != "mysvm":
        alphas = np.zeros((1, len(problem.rows)))
        alphas[0, :2] = 1, -1
        with warnings.catch_warnings(action="ignore"):
            save(replace(untrained(problem, slice(None)), coefficients=alphas), inputs, io.BytesIO(), format, width)


def _check_base(inputs: Inputs, format: str) -> None:
    if format == "mysvm" and inputs.training.data.index_base == 0:
        raise ValueError(
            "the training data counts its indices from 0 and a mySVM model counts from 1, so that the model would "
            "not fit this data; save it in another format, or convert the data first"
        )


def renames_classes(model: Model) -> bool:
    """Whether mySVM's +1 and −1 stand for other labels."""
    return model.task == "classification" and list(map(as_number, model.classes)) != [1, -1]


def companions(model: Model, inputs: Inputs) -> tuple[str, ...] | None:
    """The files that a bare `.svm` needs beside it, or None if it must have its sections in it."""
    # Where no kernel is stated, a reader refuses a model that is off its margin, as with costs or an early stop.
    if inputs.kernel is None and default_kernel_is_wrong(model, objective_of(model.parameters)):
        return None
    return inputs.parameter_files


def _mysvm_text(model: Model, inputs: Inputs) -> Iterator[bytes]:
    """The bare example set, as mySVM writes it, if there are parameter files to go with it. Otherwise all in one."""
    if companions(model, inputs) is None:
        yield from mysvm.model_file(model)
    else:
        yield from mysvm.example_set(model, *_layout(inputs))
    if renames_classes(model):
        yield printable("# +1 stands for {}, and -1 for {}".format(*model.classes)).encode() + b"\n"


def _layout(inputs: Inputs) -> tuple[str | None, str]:
    """The order and the delimiter of the training set's first row, if that is one of mySVM's."""
    examples = inputs.training
    if examples.data.format != "mysvm":
        return None, " "
    table = examples.table
    # Sparse rows have no order of parts.
    order = "".join(_LETTERS[role] for role in table.blocks[0].parts) or None
    return order, table.delimiter or " "
