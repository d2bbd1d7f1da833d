"""The steps of fitting a model that several formats share. Each keeps the model's predictions, or refuses."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.conversion import names, sizes
from ovoparse.conversion.models.fitting import Fitting
from ovoparse.conversion.names import NameRule
from ovoparse.diagnostics.wording import counted, listed
from ovoparse.model import Model, rewrites
from ovoparse.model.decision import Platt
from ovoparse.model.kernels import Kernel, UserKernel
from ovoparse.model.matrix import values_of, widened


def require_single_value(model: Model, fitting: Fitting) -> None:
    if model.nb_classes not in (0, 2):
        raise fitting.refusal(counted(model.nb_classes, "class"), "it has a single value, whose sign tells two apart")


def require_room_for_zeros(model: Model, fitting: Fitting) -> None:
    """For a format that writes every zero."""
    nb_stored = values_of(model.vectors).size
    sizes.check_filling(fitting.format, nb_rows=len(model.vectors), width=model.nb_ins, nb_stored=nb_stored)


def with_stated_task(model: Model, fitting: Fitting) -> Model:
    """For a format that must say what a model's value is for."""
    if model.task != Task.SCORE:
        return model
    fitting.note(
        "the model does not say its task, so it is written as a regression, which gives the same values; "
        "--task classification (task=) gives the labels 1 and -1"
    )
    return replace(model, task=Task.REGRESSION)


def with_kernel_among(kinds: Sequence[str], model: Model, fitting: Fitting) -> Model:
    """The model with a kernel of one of the kinds, and with no scaling of its inputs or its output."""
    original = model.kernel

    # A kernel that the format has stays as it is written, unless it stands in the way of folding the scaling.
    model = rewrites.with_plain_kernel(model)
    if model.kernel.kind not in kinds or model.scaling:
        model = rewrites.unwrapped(model)
    # A weighted dot product that is left has scaled inputs, and becomes a linear kernel when those are folded.
    if model.kernel.kind not in kinds and not model.kernel.is_bilinear:
        raise _kernel_refusal(original, kinds, fitting)

    if model.output.floor is not None:
        raise fitting.refusal(f"the lower bound on predictions, min_prediction {model.output.floor:g}")
    return without_scaling(model, fitting)


def without_scaling(model: Model, fitting: Fitting) -> Model:
    """The scaling of the output folds into any model, and that of the inputs into a linear one."""
    if model.output.ceiling is not None:
        raise fitting.refusal(f"the upper bound on predictions, {model.output.ceiling:g}")
    if model.scaling is None:
        return rewrites.with_plain_output(model)
    linear = rewrites.linear_form(model)
    if linear is None:
        why = f"that folds into a linear kernel, but not into this {model.kernel.kind} one"
        if model.parameters.get("scale"):
            why += "; train with no_scale"
        raise fitting.refusal("the scaling of the inputs", why)
    if model.nb_classes > 2:
        raise fitting.refusal(
            "the scaling of the inputs", "that folds into one hyperplane, but not into pairs that vote"
        )
    return rewrites.as_weights(linear)


def _kernel_refusal(kernel: Kernel, kinds: Sequence[str], fitting: Fitting) -> ValueError:
    built_in = [kind for kind in kinds if kind != UserKernel.kind]
    why = f"it has only {listed(built_in, 'and')}"
    if isinstance(kernel, UserKernel):
        return fitting.refusal("a custom kernel", why)
    return fitting.refusal(f"the {kernel.kind} kernel {kernel.formula}", why)


def with_an_input(model: Model) -> Model:
    """A model whose vectors are all empty has no inputs, and a format that states their number needs one."""
    return replace(model, vectors=widened(model.vectors, max(model.nb_ins, 1)))


def without_idle_rows(model: Model) -> Model:
    """mySVM lists every training row, also those that are no support vectors."""
    if model.targets is None or model.class_sizes:
        return model
    return rewrites.with_only_vectors(model, np.flatnonzero(model.is_support_vector))


def without_other_probabilities(model: Model, fitting: Fitting) -> Model:
    """Drops the probabilities, with a note, unless the format has a place for their kind."""
    kept = fitting.format.probabilities
    loses_probability = model.probability is not None and not isinstance(model.probability, kept)
    # LIBSVM writes the noise of a regression on the line that has Platt's slopes in a classifier.
    loses_noise_scale = "laplace_scale" in model.parameters and Platt not in kept
    if not (loses_probability or loses_noise_scale):
        return model
    fitting.note(f"the model's probabilities are dropped, since {fitting.format.name} has no place for them")
    return replace(model, probability=None)


def with_class_names(rule: NameRule, model: Model, fitting: Fitting) -> Model:
    """The classes, renamed as the user asks and spelt as the format does."""
    if model.task != Task.CLASSIFICATION:
        return model
    # The positive class comes first, so that the advice for two classes keeps the sign.
    old_names = model.classes[::-1] if model.positive else model.classes
    new_names = names.written_names(old_names, fitting.options.rename, rule, fitting.format.name)
    names.check_distinct(old_names, new_names, rule, fitting.format.name)
    fitting.class_names = dict(zip(old_names, new_names, strict=True))
    return replace(model, classes=tuple(fitting.class_names[name] for name in model.classes))


def with_sign_as_class(model: Model, fitting: Fitting) -> Model:
    """For a format that has no class names, because the sign of the value is the class."""
    model = without_other_probabilities(model, fitting)
    model = with_class_names(names.SIGN, model, fitting)
    if not model.classes or model.classes[model.positive] == names.SIGNS[0]:
        return model

    # The class -1 is the positive one, so the value must change its sign.
    fitting.sign = -1
    model = rewrites.negated(model)
    if model.targets is None:
        return model
    return replace(model, targets=-model.targets)


def with_index_base(model: Model, fitting: Fitting) -> Model:
    """For a format whose features have indices."""
    base = sizes.chosen_base(model.index_base, fitting.options, fitting.format)
    if base != model.index_base:
        fitting.note(f"the model now counts features from {base}, and so must the sparse data that it is given")
    fitting.notes += sizes.index_notes(model.nb_ins, base)
    return replace(model, index_base=base)
