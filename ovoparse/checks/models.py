"""Checks a model's AST: its counts against its content, and the range of its values."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ovoparse.ast import Block, ModelNode, Table, Value
from ovoparse.ast.vocabulary import Convention
from ovoparse.checks import classes, signs
from ovoparse.checks.cardinality import STREAM, Shape, coefficients_on_lines, declarations, report_count
from ovoparse.checks.finite import check_finite, check_finite_value
from ovoparse.checks.kernels import check_kernel, dimension
from ovoparse.checks.keys import check_keys, foreign_intercept
from ovoparse.checks.locate.streams import report_sizes, split_stream
from ovoparse.checks.naming import listed_order
from ovoparse.checks.options import Options
from ovoparse.checks.tables import TableCheck
from ovoparse.diagnostics import Code, Report, Span
from ovoparse.diagnostics.wording import counted
from ovoparse.syntax.grammar.ebnf import JOINED


class CheckedModel(NamedTuple):
    shape: Shape
    index_base: int


def check_model(node: ModelNode, options: Options, report: Report) -> CheckedModel:
    """Gives the counts, with the node's numbers split by role, and the base of its indices."""
    stated = node.counts.keys()
    node = replace(node, counts=_sound_counts(node, report), task=classes.settle_task(node, report))
    shape = _classes(node, report)
    base = 1
    if node.vectors is not None:
        shape, base = _check_vectors(shape, node.vectors, options, report)
    elif (total := node.counts.get("nb_svs")) and shape.class_sizes and sum(shape.class_sizes) != total.value:
        related = declarations(node.class_sizes.items if node.class_sizes else ())
        but = f"the class sizes sum to {shape.nb_svs}"
        report_count(report, Code.SUPPORT_VECTOR_COUNT, total, shape.nb_svs or 0, but, related)
        shape = replace(shape, nb_svs=None)
    if not node.is_partial:
        check_keys(shape, stated, report)
    if node.kernel:
        declared = node.counts.get("nb_ins") or (node.vectors.nb_ins if node.vectors else None)
        check_kernel(node.kernel, dimension(declared, shape.nb_ins or 0), node.conventions, node.spelling, report)
    if node.bias:
        check_finite_value(node.bias, report)
    blocks: dict[str, Block] = {}
    for role, block in node.blocks.items():
        check_finite(block.numbers.values, block.numbers.span, report)
        roles = block.numbers.parts or (STREAM if role == JOINED else (role,))
        if (len(block.numbers) or not node.is_partial) and block is not foreign_intercept(node):
            shape = _with_inferred(shape, roles, block)
            blocks |= split_stream(block, roles, shape, report) or {}
    return CheckedModel(replace(shape, node=replace(shape.node, blocks=blocks)), base)


def _sound_counts(node: ModelNode, report: Report) -> dict[str, Value[int]]:
    counts = {}
    for name, count in node.counts.items():
        is_dense = "value" in node.spelling and "index" not in node.spelling
        least = int(name == "nb_svs_plus_one" or (name == "nb_ins" and is_dense))
        if count.value < least:
            report.add(Code.OUT_OF_RANGE, count.span, f"{count.name} must be at least {least}, but is {count.value}")
        else:
            counts[name] = count
    if (
        (count_of_inputs := counts.get("nb_ins"))
        and count_of_inputs.value == 1
        and Convention.AT_LEAST_TWO_INPUTS in node.conventions
    ):
        message = "the specification asks for more than one input, though the common tools take one"
        report.add(Code.ONE_INPUT, count_of_inputs.span, message, severity="warning")
    return counts


def _classes(node: ModelNode, report: Report) -> Shape:
    count = classes.settle_nb_classes(node, report)
    if node.class_names and len(node.class_names.items) <= (count or len(node.class_names.items)):
        classes.check_names(node.class_names, Convention.NUMERIC_CLASS_NAMES in node.conventions, report)
    nb_ins, total = node.counts.get("nb_ins"), node.counts.get("nb_svs")
    plus_one = node.counts.get("nb_svs_plus_one")
    nb_svs = total.value if total else plus_one.value - 1 if plus_one else None
    shape = Shape(node, count, nb_svs, nb_ins.value if nb_ins else None)
    sizes = node.class_sizes
    if sizes and node.class_names and classes.has_doubled_entry(node.class_names, sizes):
        return replace(shape, nb_svs=None)
    least = int(Convention.EMPTY_CLASSES_ALLOWED not in node.conventions)
    if sizes and classes.check_sizes(sizes, least, report) and len(sizes.items) == count:
        listed = tuple(size.value for size in sizes.items if size)
        ordered = tuple(listed[place] for place in listed_order(replace(shape, class_sizes=listed)))
        return replace(shape, class_sizes=ordered, nb_svs=sum(ordered))
    return shape


def _with_inferred(shape: Shape, roles: tuple[str, ...], block: Block) -> Shape:
    """A format that declares no count of vectors or inputs has as many as its numbers give."""
    spelling, count = shape.node.spelling, len(block.numbers)
    declares_svs = spelling.keys() & {"nb_svs", "nb_svs_plus_one", "class_size"}
    if roles == ("coefficient",) and shape.nb_svs is None and not declares_svs and (shape.nb_classes or 0) > 1:
        return replace(shape, nb_svs=count // ((shape.nb_classes or 0) - 1))
    if shape.nb_ins is None and "nb_ins" not in spelling:
        if roles == ("weight",) and shape.nb_outputs:
            return replace(shape, nb_ins=max(0, count // shape.nb_outputs - shape.has_bias_row))
        if roles == ("value",) and shape.nb_svs:
            return replace(shape, nb_ins=max(1, count // shape.nb_svs))
    return shape


def _check_vectors(shape: Shape, table: Table, options: Options, report: Report) -> tuple[Shape, int]:
    node, k = shape.node, shape.nb_classes
    declared = node.counts.get("nb_classes")
    if (
        shape.has_weights
        or k is None
        or "coefficient" in node.blocks
        or Convention.INDICES_IN_ANY_ORDER in node.conventions
    ):
        due = Value(1)
    elif declared and declared.value == k and node.task and node.task.value == "classification":
        due = Value(k - 1, declared.span, f"{declared.name}−1 is {k - 1}")
    else:
        due = Value(k - 1, name=f"there must be {k - 1}")
    is_lookup = node.kernel is not None and node.kernel.kind == "precomputed"
    numbering = (
        Options(zero_based=True) if is_lookup else Options(zero_based=options.zero_based, model_base=options.model_base)
    )
    check = TableCheck(numbering, report, due)
    table = check.feed(
        replace(table, nb_ins=table.nb_ins or node.counts.get("nb_ins") or _highest_index(node, table, report))
    )
    check.finish(table)
    if is_lookup:
        _check_lookups(table, report)
    shape = replace(shape, node=replace(node, vectors=table), nb_ins=check.width)
    if shape.has_weights:
        if shape.nb_outputs is not None and not check.agrees_with(shape.nb_outputs):
            message = f"there are {counted(check.rows, table.noun)}, but there must be {shape.nb_outputs}"
            report.add(Code.WEIGHT_COUNT, table.span, message, related=declarations([declared]))
    elif table.blocks or not node.is_partial:
        _check_vector_count(shape, check, report)
    return replace(shape, nb_svs=None if check.doubtful else check.rows), check.base


def _highest_index(node: ModelNode, table: Table, report: Report) -> Value[int] | None:
    """The declared one. If several vectors go beyond it, it is at fault and they are not."""
    declared = node.counts.get("highest_index")
    if declared is None:
        return None
    beyond, highest = 0, 0
    for column in (rows.columns["index"] for rows in table.blocks if "index" in rows.columns):
        places = np.flatnonzero(column.values > declared.value)
        beyond += len(np.unique(np.searchsorted(column.offsets, places, "right")))
        highest = max(highest, int(column.values[places].max(initial=0)))
    if beyond < 2:
        return declared
    but = f"{counted(beyond, table.noun)} go beyond it, up to index {highest}"
    report_count(report, Code.INDEX_TOO_HIGH, declared, highest, but)
    return None


def _check_vector_count(shape: Shape, check: TableCheck, report: Report) -> None:
    """Of the declared total, the class sizes and the lines, blame the one that the others disagree with."""
    node, rows = shape.node, check.rows
    plus = int("nb_svs" not in node.counts)
    total = node.counts.get("nb_svs_plus_one" if plus else "nb_svs")
    summed = sum(shape.class_sizes) if shape.class_sizes else None
    if total and not check.agrees_with(total.value - plus):
        but = (
            f"there {'is' if rows == 1 else 'are'} {counted(rows, 'support vector')}"
            + f", which makes {rows + 1}" * plus
        )
        related = _doubled_line(node, rows - total.value + plus)
        if node.class_sizes and summed is not None:
            related.append(
                (
                    node.class_sizes.span,
                    f"{node.class_sizes.name or 'these'} sum{'s' * bool(node.class_sizes.name)} to {summed:,}",
                )
            )
        # Where the class sizes confirm the total, it is the lines that changed, and another total would not help.
        is_confirmed = summed == total.value - plus
        report_count(report, Code.SUPPORT_VECTOR_COUNT, total, None if is_confirmed else rows + plus, but, related)
        if is_confirmed:
            return
    if summed is not None and not check.agrees_with(summed):
        coefficients = coefficients_on_lines(shape) if rows and not report.errors else None
        culprit = None if coefficients is None else signs.wrong_class(coefficients, shape.class_sizes)
        report_sizes(shape, rows, culprit, report)


def _doubled_line(node: ModelNode, surplus: int) -> list[tuple[Span, str]]:
    for rows in node.vectors.blocks if node.vectors and surplus > 0 else ():
        starts, data = rows.starts.tolist(), rows.source.data
        lengths = np.diff(rows.starts, append=rows.source.line_end(starts[-1]) + 1) if starts else np.zeros(0)
        for row in np.flatnonzero(lengths[1:] == lengths[:-1]).tolist():
            if data.startswith(data[starts[row] : starts[row + 1] - 1], starts[row + 1]):
                return [(rows.row_span(row + 1), "this line repeats the one before")]
    return []


def _check_lookups(table: Table, report: Report) -> None:
    for rows in table.blocks:
        sound = rows.counts("index") == 1
        if sound.any():
            first = rows.columns["index"].offsets[:-1][sound]
            serial = rows.columns["value"].values[first]
            sound[sound] = (
                (rows.columns["index"].values[first] == 0)
                & (serial >= 1)
                & (serial < 2**53)
                & (serial == np.floor(serial))
            )
        message = "with a precomputed kernel a support vector is 0:n, where n counts the training rows from 1"
        for row in np.flatnonzero(~sound & ~rows.damaged)[:100]:
            report.add(Code.PRECOMPUTED_ROW, rows.row_span(int(row)), message)
