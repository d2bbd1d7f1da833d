"""The pipeline's way into this package: settle what a sound file leaves open, then audit its model."""

from ovoparse.audit import audit, class_order, unstated
from ovoparse.audit.objective import Objective
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code, Report
from ovoparse.lowering.models import build_model
from ovoparse.lowering.places import LoweredModel, Places


def settle_and_audit(
    shape: Shape,
    *,
    index_base: int,
    options: Options,
    format: str,
    objective: Objective,
    kernel_is_known: bool,
    report: Report,
) -> LoweredModel | None:
    """The model of a file without errors. None if what the file leaves open cannot be settled."""
    how = unstated.unstated_gamma(shape.node.kernel)
    gamma = None
    if how:
        gamma = unstated.known_gamma(shape, how, options)
        shape = unstated.with_gamma(shape, gamma or unstated.auto_gamma(shape))
    elif options.gamma:
        node = shape.node
        stated = node.kernel.parameters.get("gamma") if node.kernel else None
        if not (stated and stated.value == options.gamma):
            message = "the gamma that was given by hand is not used, since the file leaves none out"
            report.add(Code.UNUSED_GAMMA, node.kernel.span if node.kernel else node.span, message, severity="warning")
    model = build_model(shape, index_base, options, format)
    if class_order.is_unreversed(model, shape):
        shape = class_order.unreversed(shape, report)
        model = build_model(shape, index_base, options, format)
    class_order.check_favoured(model, shape, report)
    if how and gamma is None:
        model = unstated.infer_gamma(model, shape, how, report)
    if report.errors:
        return None
    if kernel_is_known:
        audit(model, shape, options.deep, report)
    return LoweredModel(model, Places(shape, index_base))
