"""Settles a gamma that a file does not give as a number: by the user's word, or by the model's own numbers."""

from dataclasses import replace
from enum import StrEnum, auto

from ovoparse.ast import KernelNode
from ovoparse.ast.vocabulary import Convention, GammaWord
from ovoparse.audit import gamma_evidence
from ovoparse.audit.gamma_evidence import SAVER_GAMMA, Verdict
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code, Repair, Report, Severity, Span
from ovoparse.lowering.places import LoweredModel
from ovoparse.model import Model
from ovoparse.model.kernels import Polynomial

_BY_HAND = "--gamma (gamma=) gives it by hand"
_BY_TOOL = "--gamma (gamma=) settles it, and so does reading it with --for saver or --for caisar (tool=)"


class UnstatedGamma(StrEnum):
    """What a file has in place of a number."""

    AUTO = GammaWord.AUTO
    """The word for 1/nb_ins."""
    SCALE = GammaWord.SCALE
    """The word for a value that depends on the training data."""
    OMITTED = auto()
    """Nothing, in a format whose default is 1/nb_ins."""


def fill_in_gamma(shape: Shape, options: Options, report: Report) -> tuple[Shape, UnstatedGamma | None]:
    """The shape with a number for its gamma. If that is only provisional, also what `infer_gamma` has to settle."""
    unstated = _unstated_gamma(shape.node.kernel)
    if unstated is None:
        _check_gamma_option(shape, options, report)
        return shape, None
    if gamma := _known_gamma(shape, unstated, options):
        return _with_number(shape, gamma), None
    return _with_number(shape, _auto_gamma(shape)), unstated


def infer_gamma(lowered: LoweredModel, unstated: UnstatedGamma, report: Report) -> LoweredModel:
    """The model with the gamma that its numbers show, in place of the provisional 1/nb_ins."""
    model = lowered.model
    shape = lowered.places.shape
    node = shape.node.kernel
    if node is None or not model.kernel.has_tunable_gamma:
        return lowered
    try:
        if unstated == UnstatedGamma.SCALE:
            gamma = _scale_gamma(model, node.parameters["gamma"].span, report)
        else:
            gamma = _omitted_gamma(model, shape, node.span, report)
    except OverflowError:
        message = "gamma is left out, and the support vectors' products overflow"
        report.add(Code.GAMMA_UNKNOWN, node.span, message, help=_BY_HAND)
        return lowered
    if gamma is None:
        return lowered
    settled = replace(model, kernel=model.kernel.with_parameters(gamma=gamma))
    return LoweredModel(settled, lowered.places)


def _unstated_gamma(node: KernelNode | None) -> UnstatedGamma | None:
    if node is None:
        return None
    if given := node.parameters.get("gamma"):
        return UnstatedGamma(given.value) if isinstance(given.value, str) else None
    if node.defaults.get("gamma") == GammaWord.AUTO:
        return UnstatedGamma.OMITTED
    return None


def _check_gamma_option(shape: Shape, options: Options, report: Report) -> None:
    """The option is for a gamma that a file leaves out, and this one leaves none out."""
    node = shape.node
    stated = node.kernel.parameters.get("gamma") if node.kernel else None
    if not options.gamma or (stated and stated.value == options.gamma):
        return
    message = "the gamma that was given by hand is not used, since the file leaves none out"
    report.add(Code.UNUSED_GAMMA, (node.kernel or node).span, message, severity=Severity.WARNING)


def _auto_gamma(shape: Shape) -> float:
    return 1 / max(shape.nb_ins or 1, 1)


def _known_gamma(shape: Shape, unstated: UnstatedGamma, options: Options) -> float | None:
    """The gamma that needs no look at the numbers: the user gives it, or names the tool, or the file says `auto`."""
    if options.gamma:
        return options.gamma
    if unstated == UnstatedGamma.AUTO:
        return _auto_gamma(shape)
    if unstated == UnstatedGamma.OMITTED and _has_two_conventions(shape):
        by_tool = {"saver": SAVER_GAMMA, "caisar": _auto_gamma(shape)}
        return by_tool.get(options.tool or "")
    return None


def _with_number(shape: Shape, gamma: float) -> Shape:
    kernel = shape.node.kernel
    assert kernel is not None
    parameters = dict(kernel.parameters)
    # The number keeps the word's place, for messages that point at it.
    if word := parameters.get("gamma"):
        parameters["gamma"] = replace(word, value=gamma)
    kernel = replace(kernel, parameters=parameters, defaults={**kernel.defaults, "gamma": gamma})
    return replace(shape, node=replace(shape.node, kernel=kernel))


def _has_two_conventions(shape: Shape) -> bool:
    """Whether the format's readers disagree on what an omitted gamma is."""
    kernel = shape.node.kernel
    is_polynomial = kernel is not None and kernel.kind == Polynomial.kind
    return is_polynomial and Convention.GAMMA_MAY_DEFAULT_TO_ONE in shape.node.conventions


def _scale_gamma(model: Model, word: Span, report: Report) -> float | None:
    said = "gamma is `scale`, which depends on the training data"
    gamma = gamma_evidence.proven_gamma(model)
    if gamma is None:
        message = f"{said}, and the model's numbers do not prove its value"
        report.add(Code.GAMMA_UNKNOWN, word, message, help=f"write the estimator's _gamma here; {_BY_HAND}")
        return None
    report.add(
        Code.GAMMA_INFERRED,
        word,
        f"{said}; the model's own margins prove {gamma:g}, so that is used",
        severity=Severity.WARNING,
        help=f"other readers cannot read the word; {_BY_HAND}",
        repair=Repair(f"write {gamma!r}", word, repr(gamma), safe=True),
    )
    return gamma


def _omitted_gamma(model: Model, shape: Shape, kernel: Span, report: Report) -> float | None:
    default = _auto_gamma(shape)
    if _has_two_conventions(shape):
        verdict = gamma_evidence.choose_convention(model)
    else:
        gamma = gamma_evidence.proven_gamma(model) or default
        verdict = Verdict(gamma, f"the model's own margins prove {gamma:g}")

    if verdict.gamma is None:
        _report_open_gamma(model, default, kernel, report)
    elif verdict.gamma != default:
        said = f"gamma is left out, which the specification takes as 1/nb_ins = {default:g}"
        report.add(
            Code.GAMMA_INFERRED,
            kernel,
            f"{said}; {verdict.reason}, so that is used",
            severity=Severity.WARNING,
            help=_other_readers(shape, verdict.gamma),
            repair=_last_line_repair(shape, kernel, verdict.gamma),
        )
    return verdict.gamma


def _report_open_gamma(model: Model, default: float, kernel: Span, report: Report) -> None:
    message = (
        f"gamma is left out: the specification takes 1/nb_ins = {default:g} and SAVer takes 1, "
        "and this trained model's numbers favour neither"
    )
    if gamma_evidence.labels_depend_on_gamma(model):
        report.add(Code.GAMMA_UNKNOWN, kernel, message, help=_BY_TOOL)
    else:
        message += "; the labels are the same with both, and the values are the specification's"
        report.add(Code.GAMMA_UNKNOWN, kernel, message, severity=Severity.WARNING, help=_BY_TOOL)


def _other_readers(shape: Shape, gamma: float) -> str:
    if not _has_two_conventions(shape):
        return f"other readers may take another value; {_BY_HAND}"
    if gamma == SAVER_GAMMA:
        return "SAVer takes 1 too, so --for saver (tool=) reads it without this warning; CAISAR misreads it"
    return "SAVer and CAISAR both misread it; convert --for saver, or --for caisar, writes a file that they read"


def _last_line_repair(shape: Shape, kernel: Span, gamma: float) -> Repair | None:
    """Never a safe repair: SAVer cannot read the keyword in the kernel, nor may other tools after the numbers."""
    if not _has_two_conventions(shape):
        return None
    source = kernel.source
    end = source.text_end(len(source.data))
    line_end = "\r\n" if source.data.startswith(b"\r\n", end) else "\n"
    line = f"gamma {gamma!r}"
    return Repair(f"add the last line `{line}`", Span(source, end, end), line_end + line)
