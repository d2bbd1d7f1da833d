"""Brings a model into the shape of each format, refusing what that cannot express and noting what it drops."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ovoparse.audit.gamma_evidence import choose_convention
from ovoparse.conversion import identities, names, sizes
from ovoparse.conversion.options import WriteOptions
from ovoparse.diagnostics.wording import counted, listed
from ovoparse.formats.writers import liblinear, libsvm, mysvm, ovo, svmlight
from ovoparse.formats.writers.text import stored
from ovoparse.interop.folding import coefficients_of, is_bilinear, unwrapped, with_plain_kernel, with_plain_output
from ovoparse.model import Model
from ovoparse.model.decision import Density, Logistic, Platt
from ovoparse.model.kernels import Linear, Polynomial, Precomputed, UserKernel
from ovoparse.model.matrix import Sparse, all_finite, values_of, widened

_MOST_FACTORS = 100
_BY_FEATURE = ("anova", "fourier", "reg_fourier", "user")
"""Kernels to which a feature adds something even where it is 0 on both sides."""
_SIGNS = ("1", "-1")


@dataclass
class Fitting:
    """A model on its way into a format."""

    format: str
    wishes: WriteOptions
    notes: list[str] = field(default_factory=list)
    classes: dict[str, str] = field(default_factory=dict)
    """What each class is called in the format."""
    sign: int = 1
    """What the value of two classes is multiplied by."""

    def refusal(self, what: str, why: str = "") -> ValueError:
        return ValueError(f"{self.format} cannot hold {what}" + f": {why}" * bool(why))


def fitted(model: Model, fitting: Fitting) -> Model:
    """The model as the format's writer takes it."""
    wishes = fitting.wishes
    if not _is_finite(model):
        raise ValueError("the model holds NaN or infinity")
    if wishes.task and model.task not in ("score", wishes.task):
        raise ValueError(f"the model's task is {model.task.replace('_', '-')}, and cannot become {wishes.task}")
    if wishes.task and model.task == "score":
        model = _as_classifier(model) if wishes.task == "classification" else replace(model, task="regression")
    if isinstance(model.kernel, Precomputed) and (wishes.index_base not in (None, model.index_base) or wishes.width):
        raise ValueError("a precomputed kernel counts training rows, not features, so it has no base or width to set")
    if (width := sizes.chosen_width(model.nb_ins, wishes)) > model.nb_ins:
        if any(part.kind in _BY_FEATURE for part in model.kernel.walk()):
            raise ValueError(f"the width of this model cannot change: its {model.kernel.kind} kernel depends on it")
        model = replace(model, vectors=widened(stored(model.vectors), width))
    with np.errstate(all="ignore"):
        model = _FITS[fitting.format](model, fitting)
    model = identities.with_zero_rule(model, zero_is_positive=fitting.format == "ovo")
    names.check_all_used(wishes.rename, fitting.classes)
    if not _is_finite(model):
        raise fitting.refusal("this model", "its numbers overflow when they are rewritten")
    return model


def model_text(model: Model, fitting: Fitting) -> Iterator[bytes]:
    """The text of a fitted model."""
    writers = {"ovo": ovo, "libsvm": libsvm, "liblinear": liblinear, "svmlight-model": svmlight, "mysvm": mysvm}
    writer = writers[fitting.format]
    chunks: Iterator[bytes] = writer.model_file(model)
    return chunks


def _is_finite(model: Model) -> bool:
    parts = (values_of(model.vectors), model.coefficients, model.intercepts)
    return all(all_finite(part) for part in parts if part is not None)


def _as_classifier(model: Model) -> Model:
    return replace(model, task="classification", classes=_SIGNS, positive=0, class_sizes=())


# ---- The formats


def _ovo(model: Model, fitting: Fitting) -> Model:
    if model.task == "regression" or model.nb_classes == 1:
        what = "a regression" if model.task == "regression" else "a single class"
        raise fitting.refusal(what, "it is for classifiers of two classes or more")
    if model.task != "classification":
        what = "is a one-class model" if model.task == "one_class" else "does not say its task"
        fitting.notes.append(f"the model {what}, and ovo holds classifiers: a value above 0 is class 1, any other -1")
        model = _as_classifier(model)
    if not model.fixed_width and not fitting.wishes.width:
        fitting.notes.append(
            f"ovo has a fixed width, so data with more than {counted(max(model.nb_ins, 1), 'feature')} "
            "is refused from now on; --width N (width=) makes room for more"
        )
    if not model.index_base:
        fitting.notes.append("ovo has no indices: index 0 becomes the first input, so sparse data needs --zero-based")
    model = _named(model, fitting, names.WORD)
    model = identities.as_expansion(_plain(model, fitting, ("linear", "rbf", "polynomial")))
    model = identities.without_negative_gamma(_without_probabilities(model, fitting))
    model = identities.without_empty_classes(identities.grouped(identities.with_positive(model, 1)))
    model = _filled(replace(model, vectors=widened(model.vectors, max(model.nb_ins, 1))), fitting)
    if fitting.wishes.for_saver:
        return _for_saver(model)
    if fitting.wishes.for_caisar:
        return replace(model, gamma_place="kernel")
    return _with_gamma_placed(model, fitting)


def _for_saver(model: Model) -> Model:
    if model.nb_classes > 2 and model.format != "ovo":
        # SAVer gives a pair's value of exactly 0 to its first class, and the model's own tool to the second.
        model = identities.off_zero(model, upwards=False)
    return replace(identities.with_unit_gamma(model), gamma_place="last_line")


def _with_gamma_placed(model: Model, fitting: Fitting) -> Model:
    """A polynomial's gamma stays left out if the numbers show it. Otherwise it goes where SAVer does not look."""
    kernel = model.kernel
    if not isinstance(kernel, Polynomial) or model.gamma_place != "none":
        return model
    as_specified = replace(model, kernel=replace(kernel, gamma=1 / model.nb_ins))
    if choose_convention(as_specified).gamma == kernel.gamma:
        return model
    fitting.notes.append(
        f"the model's numbers do not show its gamma, so a last line says that it is {kernel.gamma:g}; "
        "SAVer ignores that line and takes 1, and --for caisar (tool=) states gamma in the kernel instead"
    )
    return replace(model, gamma_place="last_line")


def _libsvm(model: Model, fitting: Fitting) -> Model:
    model = _plain(_with_task(model, fitting), fitting, ("linear", "polynomial", "rbf", "sigmoid", "precomputed"))
    model = _without_probabilities(_named(model, fitting, names.INTEGER), fitting, Platt, Density)
    if model.nb_classes == 1:
        empty = np.empty((0, 0))
        return replace(model, vectors=empty, coefficients=empty, intercepts=np.empty(0), class_sizes=(0,))
    model = identities.without_negative_gamma(identities.as_expansion(model))
    return _indexed(identities.grouped(identities.with_positive(_without_idle(model), 0)), fitting, takes_zero=True)


def _liblinear(model: Model, fitting: Fitting) -> Model:
    if model.coefficients is not None and model.nb_classes > 2:
        why = "it has one hyperplane for each class, and this model has one for each pair"
        raise fitting.refusal(f"{model.nb_classes} classes that vote in pairs", why)
    model = _named(_with_task(model, fitting), fitting, names.INTEGER)
    if model.nb_classes == 1 and model.coefficients is not None:
        model = replace(model, kernel=Linear(), vectors=np.zeros((1, 1)), coefficients=None, intercepts=np.zeros(1))
    model = identities.as_weights(_plain(model, fitting, ("linear",)))
    model = identities.with_positive(_without_probabilities(model, fitting, Logistic), 0)
    return _filled(_indexed(model, fitting), fitting)


def _svmlight(model: Model, fitting: Fitting) -> Model:
    kernel = model.kernel
    is_own = isinstance(kernel, UserKernel) and kernel.name == svmlight.CUSTOM_KERNEL
    _check_single_value(model, fitting)
    model = _plain(model, fitting, ("linear", "polynomial", "rbf", "sigmoid") + ("user",) * is_own)
    if model.task in ("classification", "one_class"):
        fitting.notes.append("svmlight-model keeps no task, so it predicts a value: above 0 means 1, any other -1")
    return _indexed(_signed(_without_idle(identities.as_expansion(model)), fitting), fitting)


def _mysvm(model: Model, fitting: Fitting) -> Model:
    _check_single_value(model, fitting)
    for kernel in model.kernel.walk():
        if isinstance(kernel, Precomputed):
            raise fitting.refusal("a precomputed kernel")
        if isinstance(kernel, UserKernel) and kernel.name.lower() not in ("user", "user2"):
            raise fitting.refusal("a custom kernel from another tool")
    model = _signed(identities.as_expansion(_with_task(model, fitting)), fitting)
    if isinstance(kernel := model.kernel, Polynomial) and kernel.degree and (kernel.gamma, kernel.coef0) != (1, 1):
        if kernel.degree > _MOST_FACTORS:
            why = f"it takes a factor for each degree, and the limit is {_MOST_FACTORS}"
            raise fitting.refusal(f"the kernel {kernel.formula}", why)
        vectors = widened(model.vectors, max(model.nb_ins, 1))
        model = replace(model, kernel=identities.as_product(kernel, model.nb_ins), vectors=vectors)
    if model.task == "classification" and model.targets is None:
        model = replace(model, targets=np.where(coefficients_of(model)[0] > 0, 1.0, -1.0))
    if not model.nb_svs:
        model = replace(model, vectors=Sparse(np.empty(0), np.empty(0, int), np.zeros(2, int), max(model.nb_ins, 1)))
        model = replace(model, coefficients=np.zeros((1, 1)), targets=np.ones(1))
    return _indexed(model, fitting)


_FITS: Mapping[str, Callable[[Model, Fitting], Model]] = {
    "ovo": _ovo,
    "libsvm": _libsvm,
    "liblinear": _liblinear,
    "svmlight-model": _svmlight,
    "mysvm": _mysvm,
}


# ---- Their steps


def _with_task(model: Model, fitting: Fitting) -> Model:
    if model.task != "score":
        return model
    fitting.notes.append(
        "the model does not say its task, so it is written as a regression, which gives the same values; "
        "--task classification (task=) gives the labels 1 and -1"
    )
    return replace(model, task="regression")


def _check_single_value(model: Model, fitting: Fitting) -> None:
    if model.nb_classes not in (0, 2):
        raise fitting.refusal(counted(model.nb_classes, "class"), "it has a single value, whose sign tells two apart")


def _plain(model: Model, fitting: Fitting, kinds: tuple[str, ...]) -> Model:
    """With a kernel of one of the `kinds`, and with no scaling of inputs or output."""
    given, model = model.kernel, with_plain_kernel(model)
    if model.kernel.kind not in kinds or model.scaling:
        model = unwrapped(model)
    if model.kernel.kind not in kinds and not is_bilinear(model.kernel):
        has = listed([kind for kind in kinds if kind != "user"], "and")
        what = "a custom kernel" if isinstance(given, UserKernel) else f"the {given.kind} kernel {given.formula}"
        raise fitting.refusal(what, f"it has only {has}")
    if model.output.floor is not None:
        raise fitting.refusal(f"the lower bound on predictions, min_prediction {model.output.floor:g}")
    model = with_plain_output(model)
    if model.scaling is None:
        return model
    if not is_bilinear(model.kernel):
        why = f"that folds into a linear kernel, but not into this {given.kind} one; train with no_scale"
        raise fitting.refusal("the scaling of the inputs", why)
    return identities.as_weights(model)


def _without_idle(model: Model) -> Model:
    """mySVM lists every training row, also those that are no support vectors."""
    if model.targets is None or model.class_sizes:
        return model
    return identities.only(model, np.flatnonzero(coefficients_of(model)[0]))


def _without_probabilities(model: Model, fitting: Fitting, *kept: type) -> Model:
    has_scale = "laplace_scale" in model.parameters and Platt not in kept
    if has_scale or not isinstance(model.probability, (type(None), *kept)):
        fitting.notes.append(f"the model's probabilities are dropped, since {fitting.format} has no place for them")
        return replace(model, probability=None)
    return model


def _named(model: Model, fitting: Fitting, rule: names.Rule) -> Model:
    if model.task != "classification":
        return model
    # The positive class comes first, so that the advice for two classes keeps the sign.
    old = model.classes[::-1] if model.positive else model.classes
    new = names.spelt(old, fitting.wishes.rename, rule, fitting.format)
    names.check_distinct(old, new, rule, fitting.format)
    fitting.classes = dict(zip(old, new, strict=True))
    return replace(model, classes=tuple(fitting.classes[name] for name in model.classes))


def _signed(model: Model, fitting: Fitting) -> Model:
    """For the formats in which the sign of the value is the class."""
    model = _named(_without_probabilities(model, fitting), fitting, names.SIGN)
    if model.classes and model.classes[model.positive] != _SIGNS[0]:
        fitting.sign = -1
        model = identities.negated(model)
        return replace(model, targets=None if model.targets is None else -model.targets)
    return model


def _indexed(model: Model, fitting: Fitting, takes_zero: bool = False) -> Model:
    base = sizes.chosen_base(model.index_base, fitting.wishes, fitting.format, takes_zero)
    if base != model.index_base:
        fitting.notes.append(f"the model now counts features from {base}, and so must the sparse data that it is given")
    fitting.notes += sizes.index_notes(model.nb_ins, base)
    return replace(model, index_base=base)


def _filled(model: Model, fitting: Fitting) -> Model:
    sizes.check_filling(len(model.vectors), model.nb_ins, values_of(model.vectors).size, fitting.format)
    return model
