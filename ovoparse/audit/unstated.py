"""Settles what a file leaves out, by the user's word or by the model's own numbers: gamma, and the kernel."""

from dataclasses import replace

import numpy as np

from ovoparse.ast import KernelNode, Value
from ovoparse.ast.vocabulary import Convention
from ovoparse.audit import gamma_evidence, margins
from ovoparse.audit.gamma import Tunable
from ovoparse.audit.gamma_evidence import SAVER_GAMMA, Verdict
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code, Repair, Report, Span
from ovoparse.model import Model

_BY_HAND = "--gamma (gamma=) gives it by hand"
_BY_TOOL = "--gamma (gamma=) settles it, and so does reading it with --for saver or --for caisar (tool=)"


def unstated_gamma(node: KernelNode | None) -> str | None:
    """`auto`, `scale`, or `omitted` for one that the format's default stands in for."""
    if node is None:
        return None
    if "gamma" in node.parameters:
        word = node.parameters["gamma"].value
        return word if isinstance(word, str) else None
    return "omitted" if node.defaults.get("gamma") == "auto" else None


def auto_gamma(shape: Shape) -> float:
    return 1 / max(shape.nb_ins or 1, 1)


def known_gamma(shape: Shape, how: str, options: Options) -> float | None:
    """The gamma that needs no look at the numbers: the user gives it, or names the tool, or the file says `auto`."""
    if options.gamma:
        return options.gamma
    if how == "auto":
        return auto_gamma(shape)
    if how == "omitted" and _has_two_conventions(shape):
        return {"saver": SAVER_GAMMA, "caisar": auto_gamma(shape)}.get(options.tool or "")
    return None


def with_gamma(shape: Shape, gamma: float) -> Shape:
    node = shape.node.kernel
    assert node is not None
    if given := node.parameters.get("gamma"):
        node = replace(node, parameters={**node.parameters, "gamma": Value(gamma, given.span, given.name)})
    return replace(shape, node=replace(shape.node, kernel=replace(node, defaults={**node.defaults, "gamma": gamma})))


def infer_gamma(model: Model, shape: Shape, how: str, report: Report) -> Model:
    """The model with the gamma that its numbers show. It comes with 1/nb_ins."""
    kernel, node = model.kernel, shape.node.kernel
    if not isinstance(kernel, Tunable) or node is None:
        return model
    try:
        if how == "scale":
            gamma = _scale_gamma(model, node.parameters["gamma"].span, report)
        else:
            gamma = _omitted_gamma(model, shape, node.span, report)
    except OverflowError:
        message = "gamma is left out, and the support vectors' products overflow"
        report.add(Code.GAMMA_UNKNOWN, node.span, message, help=_BY_HAND)
        return model
    return model if gamma is None else replace(model, kernel=replace(kernel, gamma=gamma))


def _has_two_conventions(shape: Shape) -> bool:
    kernel = shape.node.kernel
    return (
        kernel is not None
        and kernel.kind == "polynomial"
        and Convention.GAMMA_MAY_DEFAULT_TO_ONE in shape.node.conventions
    )


def _scale_gamma(model: Model, span: Span, report: Report) -> float | None:
    said = "gamma is `scale`, which depends on the training data"
    gamma = gamma_evidence.proven_gamma(model)
    if gamma is None:
        message = f"{said}, and the model's numbers do not prove its value"
        report.add(Code.GAMMA_UNKNOWN, span, message, help=f"write the estimator's _gamma here; {_BY_HAND}")
        return None
    report.add(
        Code.GAMMA_INFERRED,
        span,
        f"{said}; the model's own margins prove {gamma:g}, so that is used",
        severity="warning",
        help=f"other readers cannot read the word; {_BY_HAND}",
        repair=Repair(f"write {gamma!r}", span, repr(gamma), safe=True),
    )
    return gamma


def _omitted_gamma(model: Model, shape: Shape, span: Span, report: Report) -> float | None:
    default = auto_gamma(shape)
    if _has_two_conventions(shape):
        verdict = gamma_evidence.choose_convention(model)
    else:
        gamma = gamma_evidence.proven_gamma(model) or default
        verdict = Verdict(gamma, f"the model's own margins prove {gamma:g}")
    if verdict.gamma is None:
        _report_open_gamma(model, default, span, report)
    elif verdict.gamma != default:
        report.add(
            Code.GAMMA_INFERRED,
            span,
            f"gamma is left out, which the specification takes as 1/nb_ins = {default:g}; "
            f"{verdict.reason}, so that is used",
            severity="warning",
            help=_other_readers(shape, verdict.gamma),
            repair=_statement(shape, span, verdict.gamma),
        )
    return verdict.gamma


def _report_open_gamma(model: Model, default: float, span: Span, report: Report) -> None:
    message = (
        f"gamma is left out: the specification takes 1/nb_ins = {default:g} and SAVer takes 1, "
        "and this trained model's numbers favour neither"
    )
    if gamma_evidence.labels_depend_on_gamma(model):
        report.add(Code.GAMMA_UNKNOWN, span, message, help=_BY_TOOL)
    else:
        message += "; the labels are the same with both, and the values are the specification's"
        report.add(Code.GAMMA_UNKNOWN, span, message, severity="warning", help=_BY_TOOL)


def _other_readers(shape: Shape, gamma: float) -> str:
    if not _has_two_conventions(shape):
        return f"other readers may take another value; {_BY_HAND}"
    if gamma == SAVER_GAMMA:
        return "SAVer takes 1 too, so --for saver (tool=) reads it without this warning; CAISAR misreads it"
    return "SAVer and CAISAR both misread it; convert --for saver, or --for caisar, writes a file that they read"


def _statement(shape: Shape, kernel: Span, gamma: float) -> Repair | None:
    """Never a safe repair: SAVer cannot read the keyword in the kernel, nor may other tools after the numbers."""
    if not _has_two_conventions(shape):
        return None
    source = kernel.source
    end = source.text_end(len(source.data))
    line_end = "\r\n" if source.data.startswith(b"\r\n", end) else "\n"
    return Repair(f"add the last line `gamma {gamma!r}`", Span(source, end, end), f"{line_end}gamma {gamma!r}")


def default_kernel_is_wrong(model: Model) -> bool:
    """Whether the vectors below their bounds miss what training would have put them on."""
    settings, coefficients = model.parameters, model.coefficients
    if coefficients is None or any(settings.get(key) for key in ("nu", "quadraticLoss+", "quadraticLoss-")):
        return False
    if not margins.looks_trained(coefficients) or model.task == "one_class":
        return False
    members = margins.members_of(model, coefficients)
    members = margins.sample(model, members[members.free])
    if len(members) < 2:
        return False
    values = margins.measure(model, members).miss + members.side
    targets = members.side if model.targets is None else model.targets[members.vector]
    zone = max(settings.get("epsilon+", 0), settings.get("epsilon-", 0))
    off = abs(replace(model.output, floor=None)(values) - targets) - zone
    spread = 1.0 if model.targets is None or model.task != "regression" else float(model.targets.std()) or 1.0
    return bool(np.median(off) > 0.05 * spread)
