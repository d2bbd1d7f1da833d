"""The pipeline's way into this package: settle what a sound file leaves open, then audit its model."""

from ovoparse.audit import class_order, laws, unstated
from ovoparse.audit.objective import Objective
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Report
from ovoparse.lowering.models import build_model
from ovoparse.lowering.places import LoweredModel, Places
from ovoparse.lowering.scaling import with_remaining_scaling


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
    """The model of a file that passed the checks. None if what the file leaves open cannot be settled.

    Without `kernel_is_known` the kernel is only assumed, so a breach of the laws would show nothing about the file.
    """

    def lower(settled: Shape) -> LoweredModel:
        model = build_model(settled, index_base, options, format)
        return LoweredModel(model, Places(settled, index_base))

    # The numbers can show gamma only once there is a model, and that needs a gamma: it gets a provisional one.
    shape, open_gamma = unstated.fill_in_gamma(shape, options, report)
    lowered = lower(shape)

    # The order goes first, since it says which margin each vector should lie on.
    if class_order.is_unreversed(lowered):
        lowered = lower(class_order.as_exporter_meant(shape, report))
    class_order.check_favoured(lowered, objective, report)

    if open_gamma:
        lowered = unstated.infer_gamma(lowered, open_gamma, report)
    if report.errors:
        return None
    if kernel_is_known:
        laws.audit(lowered, objective, deep=options.deep, report=report)
    return LoweredModel(with_remaining_scaling(lowered.model, shape.node), lowered.places)
