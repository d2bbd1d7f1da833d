"""Checks a model's AST: its counts against its content, and the range of its values."""

from dataclasses import replace
from typing import NamedTuple

from ovoparse.ast import Convention, Count, ModelNode, Role, Value
from ovoparse.checks import classes, scaling
from ovoparse.checks.blocks import check_blocks
from ovoparse.checks.cardinality import Shape, declared_total
from ovoparse.checks.finite import check_finite_value
from ovoparse.checks.inferred_schema import with_schema
from ovoparse.checks.kernels import check_kernel, dimension
from ovoparse.checks.keys import check_keys
from ovoparse.checks.miscounts import declarations, report_count
from ovoparse.checks.options import Options
from ovoparse.checks.vectors import check_vectors
from ovoparse.diagnostics import Code, Report, Severity


class CheckedModel(NamedTuple):
    """What the checks have learnt. A model can be lowered from it only if they found no error."""

    shape: Shape
    """Its node has the numbers split by role."""
    index_base: int
    """The index of the first feature in sparse rows."""


def check_model(node: ModelNode, options: Options, report: Report) -> CheckedModel:
    """Each step takes the shape as far as it is known, and returns it with what the step has settled."""
    node = with_schema(node)
    stated_counts = node.counts.keys()
    if node.row_classes and node.vectors:
        # A file of a built-in format never comes here, and is spared the import.
        from ovoparse.checks.row_classes import check_row_classes

        check_row_classes(node.row_classes, node.vectors, report)
    shape = _check_header(node, report)

    if node.vectors is not None:
        shape, index_base = check_vectors(shape, node.vectors, options, report)
    else:
        shape, index_base = _check_total_against_sizes(shape, report), 1

    shape = scaling.with_scaled_width(shape)

    # What seems to be missing may be in the text that could not be read.
    if not node.is_partial:
        check_keys(shape, stated_counts, report)
        scaling.check_scaling_keys(shape, report)
    _check_parameters(shape, report)
    if node.machines is not None and shape.node.vectors is not None:
        # Most formats have no machines, and are spared the import.
        from ovoparse.checks.machines import check_machines

        shape = check_machines(shape, node.machines, shape.node.vectors, report)
    shape = check_blocks(shape, report)
    scaling.check_scaling_factors(shape.node, report)
    scaling.check_clipping(shape.node, report)
    return CheckedModel(shape, index_base)


def _check_header(node: ModelNode, report: Report) -> Shape:
    """The shape by the declared counts, the task and the lists of classes."""
    node = replace(node, counts=_counts_in_range(node, report), task=classes.check_task(node, report))
    _warn_of_one_input(node, report)
    nb_classes = classes.check_nb_classes(node, report)
    classes.check_names(node, nb_classes, report)
    nb_ins = node.counts.get(Count.NB_INS)
    total = declared_total(node)
    shape = Shape(
        node,
        nb_classes=nb_classes,
        nb_svs=total.nb_svs if total else None,
        nb_ins=nb_ins.value if nb_ins else None,
    )
    return classes.with_class_sizes(shape, report)


def _counts_in_range(node: ModelNode, report: Report) -> dict[Count, Value[int]]:
    """The others are reported and dropped, so that nothing more is blamed on them."""
    # A sparse vector may have no feature at all, but a dense one of no values would leave nothing in the file.
    is_dense = node.schema.can_state(Role.VALUE) and not node.schema.can_state(Role.INDEX)
    minimums = {Count.NB_SVS_PLUS_ONE: 1, Count.NB_INS: 1 if is_dense else 0}
    counts = {}
    for name, count in node.counts.items():
        least = minimums.get(name, 0)
        if count.value < least:
            report.add(Code.OUT_OF_RANGE, count.span, f"{count.name} must be at least {least}, but is {count.value}")
        else:
            counts[name] = count
    return counts


def _warn_of_one_input(node: ModelNode, report: Report) -> None:
    nb_ins = node.counts.get(Count.NB_INS)
    if nb_ins and nb_ins.value == 1 and Convention.AT_LEAST_TWO_INPUTS in node.conventions:
        message = "the specification asks for more than one input, though the common tools take one"
        report.add(Code.ONE_INPUT, nb_ins.span, message, severity=Severity.WARNING)


def _check_total_against_sizes(shape: Shape, report: Report) -> Shape:
    """Without rows to count, nothing says which of the two is right, so a difference leaves the number in doubt."""
    total, sizes = shape.node.counts.get(Count.NB_SVS), shape.node.class_sizes
    summed = sum(shape.class_sizes)
    if total is None or sizes is None or not shape.class_sizes or summed == total.value:
        return shape
    but = f"the class sizes sum to {summed}"
    report_count(report, Code.SUPPORT_VECTOR_COUNT, total, summed, but, related=declarations(sizes.items))
    return replace(shape, nb_svs=None)


def _check_parameters(shape: Shape, report: Report) -> None:
    """The kernel's parameters, and the bias."""
    node = shape.node
    if node.kernel:
        declared = node.counts.get(Count.NB_INS)
        if declared is None and node.vectors is not None:
            declared = node.vectors.nb_ins
        check_kernel(node.kernel, dimension(declared, shape.nb_ins or 0), node.conventions, node.spelling, report)
    if node.bias:
        check_finite_value(node.bias, report)
