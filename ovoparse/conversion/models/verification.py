"""Reads a written model back, and compares its predictions with those of the model that it came from."""

from dataclasses import dataclass

import numpy as np

from ovoparse import api
from ovoparse.ast.vocabulary import Task
from ovoparse.conversion.models.fitting import Fitting
from ovoparse.conversion.models.probes import probes_for, values_on
from ovoparse.diagnostics import Diagnostic, Report, Severity
from ovoparse.diagnostics.wording import counted
from ovoparse.formats.base import FileKind
from ovoparse.model import Model
from ovoparse.model.decision import DecisionRule
from ovoparse.model.kernels import KernelFunction, UserKernel
from ovoparse.model.matrix import Booleans, Floats, Matrix

_TOLERANCE = 1e-6
"""Of the largest value. Rewriting changes only the rounding, but sums that cancel magnify that."""


@dataclass(frozen=True)
class Verification:
    """The values differed by at most `difference` on `nb_probes` inputs, which is 0 without the kernel's code."""

    nb_probes: int
    difference: float
    notes: list[str]


def verify(model: Model, text: bytes, fitting: Fitting) -> Verification:
    """`text` is what was written for the model. Raises a ValueError unless it is valid, and predicts the same."""
    user_kernel = next((part for part in model.kernel.walk() if isinstance(part, UserKernel)), None)
    function = user_kernel.function if user_kernel else None

    report = Report()
    written = _read_back(text, function, fitting, report)
    notes = [f"the output gets a warning, {_described(warning)}" for warning in report.diagnostics()]
    if user_kernel and function is None:
        notes.append("predictions are not compared, since that needs --user-kernel (user_kernel=)")
        return Verification(nb_probes=0, difference=0.0, notes=notes)

    probes = probes_for(model, max(model.nb_ins, written.nb_ins))
    try:
        difference = _compare(model, written, probes, fitting)
    except OverflowError:
        raise fitting.refusal("this model", "its values overflow on its own vectors, before or after") from None
    if model.format != fitting.format.name:
        notes += fitting.format.caveats(written, probes)
    return Verification(nb_probes=len(probes), difference=difference, notes=notes)


def _read_back(text: bytes, user_kernel: KernelFunction | None, fitting: Fitting, report: Report) -> Model:
    # With no option that could change its meaning, since the file's next reader will give none.
    request = api.request_for(FileKind.MODEL, {"format": fitting.format.name, "user_kernel": user_kernel})
    reading = api.read_model([text], request, report)
    if report.errors or reading is None or reading.model is None:
        error = next(found for found in report.diagnostics() if found.severity == Severity.ERROR)
        raise fitting.refusal("this model", f"what would be written is not valid ({_described(error)})")
    return reading.model


def _described(diagnostic: Diagnostic) -> str:
    return f"{diagnostic.code} on line {diagnostic.line}: {diagnostic.message}"


def _compare(model: Model, written: Model, probes: Matrix, fitting: Fitting) -> float:
    """The largest difference between the values. Raises a ValueError if it is too large, or if a label differs."""
    if model.nb_classes == 1:
        return 0.0
    old_values = values_on(model, probes)
    new_values = values_on(written, probes)
    expected = _expected_values(model, written, old_values, fitting)

    errors = abs(new_values - expected)
    slack = _TOLERANCE * float(abs(expected).max())
    is_wrong: Booleans = np.any(errors > slack, axis=1)
    if model.task == Task.CLASSIFICATION and written.classes:
        renamed_classes = np.array([fitting.class_names[name] for name in model.classes])
        old_labels = renamed_classes[model.class_from(old_values)]
        new_labels = np.array(written.classes)[written.class_from(new_values)]
        # A label may differ where a value is 0 but for rounding.
        is_clear = np.all(abs(expected) > slack, axis=1)
        is_wrong |= (old_labels != new_labels) & is_clear

    if is_wrong.any():
        why = (
            f"read back, it predicts otherwise on {is_wrong.sum()} of {counted(len(probes), 'probe')}, "
            f"and values differ by up to {errors.max():.2g}"
        )
        raise fitting.refusal("this model precisely enough", why)
    return float(errors.max())


def _expected_values(model: Model, written: Model, old_values: Floats, fitting: Fitting) -> Floats:
    """What the written model's values should be."""
    became_pairs = model.decision_rule == DecisionRule.HIGHEST and written.decision_rule == DecisionRule.VOTE
    if not became_pairs:
        return old_values * fitting.sign
    # A score for each class became the difference of two scores for each pair, with the classes in reverse.
    scores = old_values[:, ::-1]
    return model.pairwise_values(scores.T).T
