"""Reads a written model back, and compares its predictions with those of the model that it came from."""

from dataclasses import dataclass, replace

import numpy as np

from ovoparse import api
from ovoparse.conversion.models import Fitting
from ovoparse.diagnostics import Diagnostic, Report
from ovoparse.diagnostics.wording import counted
from ovoparse.model import Model
from ovoparse.model.kernels import UserKernel
from ovoparse.model.matrix import Floats, Matrix, Sparse, stack, to_sparse, widened

_VECTORS = 100
_MOST_VALUES = 1 << 21
_TOLERANCE = 1e-6
"""Of the largest value. Rewriting changes only the rounding, but sums that cancel magnify that."""


@dataclass(frozen=True)
class Proof:
    """`nb_probes` is 0 if the kernel's code is not at hand."""

    nb_probes: int
    difference: float
    notes: list[str]


def prove(model: Model, text: bytes, fitting: Fitting) -> Proof:
    """`text` is what was written for the model. It is read with no option that could change its meaning."""
    users = [part for part in model.kernel.walk() if isinstance(part, UserKernel)]
    options: api.ReadOptions = {"format": fitting.format, "user_kernel": users[0].function if users else None}
    report = Report()
    checked = api.read_model([text], api.request_for("model", options), report)
    if report.errors or checked is None or checked.model is None:
        fault = next(found for found in report.diagnostics() if found.severity == "error")
        raise fitting.refusal("this model", f"what would be written is not valid ({_told(fault)})")
    back, notes = checked.model, [f"the output gets a warning, {_told(found)}" for found in report.diagnostics()]
    if users and users[0].function is None:
        return Proof(0, 0.0, [*notes, "predictions are not compared, since that needs --user-kernel (user_kernel=)"])
    probes = _probes(model, max(model.nb_ins, back.nb_ins))
    try:
        difference = _compare(model, back, probes, fitting)
    except OverflowError:
        raise fitting.refusal("this model", "its values overflow on its own vectors, before or after") from None
    if fitting.format == "svmlight-model" and model.format != fitting.format:
        notes.append(_in_float32(back, probes))
    return Proof(len(probes), difference, notes)


def _told(found: Diagnostic) -> str:
    return f"{found.code} on line {found.line}: {found.message}"


def _probes(model: Model, width: int) -> Matrix:
    """Some of the model's own vectors, the same again moved at random, and the origin."""
    random = np.random.default_rng(0)
    cost = max(len(model.intercepts), 0 if isinstance(model.vectors, Sparse) else model.nb_ins, 1)
    count = max(2, min(_VECTORS, _MOST_VALUES // cost))
    origin = to_sparse(np.zeros((1, 0)))
    if not len(model.vectors):
        return widened(origin, width)
    vectors = to_sparse(model.vectors[np.resize(random.permutation(len(model.vectors)), count)])
    moved = replace(vectors, data=vectors.data * random.uniform(-0.5, 1.5, len(vectors.data)))
    return stack([vectors[: len(model.vectors)], moved, origin], width)


def _values(model: Model, probes: Matrix) -> Floats:
    """The probes are as wide as the wider of two models, but have nothing beyond what both take."""
    rows = widened(to_sparse(probes), model.nb_ins) if model.fixed_width else probes
    return model.decision_function(rows).reshape(len(probes), -1)


def _compare(model: Model, back: Model, probes: Matrix, fitting: Fitting) -> float:
    """The largest difference between the values. A label may differ only where a value is 0 but for rounding."""
    if model.nb_classes == 1:
        return 0.0
    given, found = _values(model, probes), _values(back, probes)
    expected = given * fitting.sign
    if model.coefficients is None and back.coefficients is not None and model.nb_classes > 2:
        low, high = np.triu_indices(model.nb_classes, 1)
        expected = given[:, ::-1][:, low] - given[:, ::-1][:, high]
    errors, slack = abs(found - expected), _TOLERANCE * float(abs(expected).max())
    wrong = (errors > slack).any(axis=1)
    if model.task == "classification" and back.classes:
        labels = np.array([fitting.classes[name] for name in model.classes])[model.class_from(given)]
        wrong |= (labels != np.array(back.classes)[back.class_from(found)]) & (abs(expected) > slack).all(axis=1)
    if wrong.any():
        why = f"read back, it predicts otherwise on {wrong.sum()} of {counted(len(probes), 'probe')}"
        raise fitting.refusal("this model precisely enough", f"{why}, and values differ by up to {errors.max():.2g}")
    return float(errors.max())


def _in_float32(model: Model, probes: Matrix) -> str:
    def rounded(rows: Matrix) -> Matrix:
        sparse = to_sparse(rows)
        return replace(sparse, data=sparse.data.astype(np.float32).astype(np.float64))

    note = "SVMlight's own programs round features to 32 bits"
    with np.errstate(over="ignore"):
        vectors, inputs = rounded(model.vectors), rounded(probes)
    if not all(np.isfinite(to_sparse(rows).data).all() for rows in (vectors, inputs)):
        return f"{note}, which some of this model's are too large for"
    moved = abs(_values(replace(model, vectors=vectors), inputs) - _values(model, probes)).max()
    return f"{note}, which moves this model's values by up to {moved:.2g} on the probes"
