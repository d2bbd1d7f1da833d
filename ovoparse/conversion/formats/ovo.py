"""OVO models, which SAVer and CAISAR read: classifiers with dense vectors and named classes."""

from collections.abc import Iterator
from dataclasses import replace

from ovoparse.ast.vocabulary import Task
from ovoparse.audit.gamma_evidence import choose_convention
from ovoparse.conversion.models import steps
from ovoparse.conversion.models.fitting import Fitting, ModelFormat, as_sign_classifier
from ovoparse.conversion.names import NameRule, printable_matching
from ovoparse.conversion.options import TargetTool
from ovoparse.diagnostics.wording import counted
from ovoparse.formats.writers import ovo
from ovoparse.model import Model, rewrites
from ovoparse.model.kernels import FractionalPolynomial, Polynomial, Tool, kinds_known_to

_CLASS_NAME = NameRule("a class name is one printable word", printable_matching(r"\S+"), is_numeric=False)


class Ovo(ModelFormat):
    name = "ovo"
    suffixes = (".ovo",)
    tools = (TargetTool.SAVER, TargetTool.CAISAR)
    zero_is_positive = True
    # A file may leave its gamma to the reader, so the writer decides whether to state it.
    can_be_copied = False

    def fit(self, model: Model, fitting: Fitting) -> Model:
        model = _as_classifier(model, fitting)
        _note_dense_inputs(model, fitting)
        model = steps.with_class_names(_CLASS_NAME, model, fitting)
        kinds = list(kinds_known_to(Tool.OVO))
        if isinstance(model.kernel, FractionalPolynomial) and fitting.options.tool != TargetTool.SAVER:
            # The specification has it, but SAVer's gamma of 1 and whole degree cannot express it.
            kinds.append(FractionalPolynomial.kind)
        model = rewrites.as_expansion(steps.with_kernel_among(kinds, model, fitting))
        model = steps.without_other_probabilities(model, fitting)
        model = rewrites.without_negative_gamma(model)

        # Of two classes, a value above 0 means the second. Each class has its vectors together, and at least one.
        model = rewrites.with_positive(model, 1)
        model = rewrites.without_empty_classes(rewrites.grouped_by_class(model))
        model = steps.with_an_input(model)
        steps.require_room_for_zeros(model, fitting)

        match fitting.options.tool:
            case TargetTool.SAVER:
                return _for_saver(model)
            case TargetTool.CAISAR:
                return replace(model, gamma_place="kernel")
        return _with_gamma_placed(model, fitting)

    def text(self, model: Model) -> Iterator[bytes]:
        return ovo.model_file(model)


def _as_classifier(model: Model, fitting: Fitting) -> Model:
    why = "it is for classifiers of two classes or more"
    if model.task == Task.REGRESSION:
        raise fitting.refusal("a regression", why)
    if model.nb_classes == 1:
        raise fitting.refusal("a single class", why)
    if model.task == Task.CLASSIFICATION:
        return model
    what = "is a one-class model" if model.task == Task.ONE_CLASS else "does not say its task"
    fitting.note(f"the model {what}, and ovo holds classifiers: a value above 0 is class 1, any other -1")
    return as_sign_classifier(model)


def _note_dense_inputs(model: Model, fitting: Fitting) -> None:
    """Sparse data that suited the model may not suit it once it has no indices."""
    if not model.fixed_width and not fitting.options.width:
        fitting.note(
            f"ovo has a fixed width, so data with more than {counted(max(model.nb_ins, 1), 'feature')} "
            "is refused from now on; --width N (width=) makes room for more"
        )
    if model.index_base == 0:
        fitting.note("ovo has no indices: index 0 becomes the first input, so sparse data needs --zero-based")


def _for_saver(model: Model) -> Model:
    if model.nb_classes > 2 and model.format != Ovo.name:
        # SAVer gives a pair's value of exactly 0 to its first class, and the model's own tool to the second.
        model = rewrites.off_zero(model, upwards=False)
    # SAVer takes a polynomial's gamma to be 1. The last line, which it ignores, says so to other readers.
    return replace(rewrites.with_unit_gamma(model), gamma_place="last_line")


def _with_gamma_placed(model: Model, fitting: Fitting) -> Model:
    """A polynomial's gamma stays left out if the numbers show it. Otherwise it goes where SAVer does not look."""
    kernel = model.kernel
    if not isinstance(kernel, Polynomial) or model.gamma_place != "none":
        return model
    # A reader starts from the specification's gamma, and then sees whether the margins bear it out.
    as_specified = replace(model, kernel=replace(kernel, gamma=1 / model.nb_ins))
    if choose_convention(as_specified).gamma == kernel.gamma:
        return model
    fitting.note(
        f"the model's numbers do not show its gamma, so a last line says that it is {kernel.gamma:g}; "
        "SAVer ignores that line and takes 1, and --for caisar (tool=) states gamma in the kernel instead"
    )
    return replace(model, gamma_place="last_line")
