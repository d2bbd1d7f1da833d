"""Checks a model whose support vectors or weight vectors are rows, against the counts in its header."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ovoparse.ast import Convention, Count, ModelNode, Role, Rows, Table, Value
from ovoparse.checks import signs
from ovoparse.checks.cardinality import DeclaredTotal, Shape, declared_total
from ovoparse.checks.locate.class_sizes import report_sizes, sum_of_sizes
from ovoparse.checks.miscounts import REPEATED_LINE, Note, declarations, report_count, there_are
from ovoparse.checks.options import Options
from ovoparse.checks.tables import TableCheck
from ovoparse.checks.targets import EXACT_INTEGERS
from ovoparse.diagnostics import Code, Report, Span
from ovoparse.diagnostics.wording import counted
from ovoparse.model.kernels import kernel_class
from ovoparse.model.matrix import Floats

_MOST_LOOKUPS_REPORTED = 100
"""With the wrong kernel every row is at fault, and finding a row's span takes time."""


def check_vectors(shape: Shape, table: Table, options: Options, report: Report) -> tuple[Shape, int]:
    """Returns the shape with the counts that the rows show, and the index of their first feature."""
    node = shape.node
    is_precomputed = node.kernel is not None and kernel_class(node.kernel.kind).is_lookup
    # The other options are about the data that goes with the model, and not about its own rows.
    if is_precomputed:
        numbering = Options(zero_based=True)
    else:
        numbering = Options(zero_based=options.zero_based, model_base=options.model_base)
    check = TableCheck(numbering, report, coefficients=_coefficients_per_row(shape))
    nb_ins = table.nb_ins or node.counts.get(Count.NB_INS) or _check_highest_index(node, table, report)
    has_bias_column = shape.has_weights and shape.has_bias_row
    if nb_ins and has_bias_column:
        nb_ins = Value(nb_ins.value + 1, nb_ins.span, f"{nb_ins.name}+1")
    table = check.feed(replace(table, nb_ins=nb_ins, conventions=_conventions_of_rows(node, table)))
    check.finish(table)
    if is_precomputed:
        for rows in table.blocks:
            _check_lookups(rows, report)

    shape = replace(shape, node=replace(node, vectors=table), nb_ins=check.width - has_bias_column)
    if shape.has_weights:
        _check_nb_weight_vectors(shape, table, check, report)
    elif table.blocks or not node.is_partial:
        _check_nb_support_vectors(shape, table, check, report)
    return replace(shape, nb_svs=None if check.doubtful else check.rows), check.base


def _conventions_of_rows(node: ModelNode, table: Table) -> Mapping[Convention, Span]:
    """Where machines refer to dense rows, `zero_based` is about the vectors' numbers, and not about the features."""
    if not node.schema.can_state(Role.VECTOR_NUMBER) or node.schema.can_state(Role.INDEX):
        return table.conventions
    return {name: span for name, span in table.conventions.items() if name != Convention.ZERO_BASED}


def _coefficients_per_row(shape: Shape) -> Value[int]:
    """Its name says why there must be so many. Without a name, the rows are not held to it."""
    node = shape.node
    if node.machines is not None:
        return Value(1, name="there must be 1") if node.schema.rows_hold_coefficients else Value(1)
    are_elsewhere = shape.has_weights or Role.COEFFICIENT in node.blocks
    # Where fields come in any order, the coefficient is one of them, and may be left out.
    is_optional = Convention.INDICES_IN_ANY_ORDER in node.conventions
    if shape.nb_classes is None or are_elsewhere or is_optional:
        return Value(1)
    due = shape.nb_classes - 1
    declared = node.counts.get(Count.NB_CLASSES)
    if declared and declared.value == shape.nb_classes and shape.is_classifier:
        return Value(due, declared.span, f"{declared.name}−1 is {due}")
    return Value(due, name=f"there must be {due}")


def _check_highest_index(node: ModelNode, table: Table, report: Report) -> Value[int] | None:
    """Returns the declared one. If several vectors go beyond it, it is at fault and they are not."""
    declared = node.counts.get(Count.HIGHEST_INDEX)
    if declared is None:
        return None
    nb_beyond, highest = 0, 0
    for rows in table.blocks:
        if column := rows.columns.get(Role.INDEX):
            places = np.flatnonzero(column.values > declared.value)
            owners = np.searchsorted(column.offsets, places, "right")
            nb_beyond += len(np.unique(owners))
            highest = max(highest, int(column.values[places].max(initial=0)))
    if nb_beyond < 2:
        return declared
    but = f"{counted(nb_beyond, table.noun)} go beyond it, up to index {highest}"
    report_count(report, Code.INDEX_TOO_HIGH, declared, highest, but)
    return None


def _check_lookups(rows: Rows, report: Report) -> None:
    """With a precomputed kernel, a support vector is only the number of its training row."""
    is_lookup = rows.counts(Role.INDEX) == 1
    if is_lookup.any() and Role.VALUE in rows.columns:
        places = rows.columns[Role.INDEX].offsets[:-1][is_lookup]
        indices = rows.columns[Role.INDEX].values[places]
        serials = rows.columns[Role.VALUE].values[places]
        is_row_number = (serials >= 1) & (serials < EXACT_INTEGERS) & (serials == np.floor(serials))
        is_lookup[is_lookup] = (indices == 0) & is_row_number
    message = "with a precomputed kernel a support vector is 0:n, where n counts the training rows from 1"
    for row in np.flatnonzero(~is_lookup & ~rows.damaged)[:_MOST_LOOKUPS_REPORTED].tolist():
        report.add(Code.PRECOMPUTED_ROW, rows.row_span(row), message)


def _check_nb_weight_vectors(shape: Shape, table: Table, check: TableCheck, report: Report) -> None:
    if shape.nb_outputs is not None and not check.agrees_with(shape.nb_outputs):
        message = f"there are {counted(check.rows, table.noun)}, but there must be {shape.nb_outputs}"
        report.add(Code.WEIGHT_COUNT, table.span, message, related=declarations(shape.declared(Count.NB_CLASSES)))


def _check_nb_support_vectors(shape: Shape, table: Table, check: TableCheck, report: Report) -> None:
    """Of the declared total, the class sizes and the rows, blames the one that the others disagree with."""
    total = declared_total(shape.node)
    total_is_sound = total is None or check.agrees_with(total.nb_svs)
    if total and not total_is_sound:
        _report_total(total, shape, table, report)
        if _sizes_confirm(total, shape):
            return
    if shape.class_sizes and not check.agrees_with(sum(shape.class_sizes)):
        # If the total differs from the rows too, rows may be lost, and their signs would blame the wrong class.
        coefficients = sound_coefficients(shape) if total_is_sound else None
        culprit = None if coefficients is None else signs.wrong_class(coefficients, shape.class_sizes)
        report_sizes(shape, len(table), culprit, report)


def _sizes_confirm(total: DeclaredTotal, shape: Shape) -> bool:
    """If so, it is the rows that changed, and neither another total nor another size would help."""
    return bool(shape.class_sizes) and sum(shape.class_sizes) == total.nb_svs


def _report_total(total: DeclaredTotal, shape: Shape, table: Table, report: Report) -> None:
    fitting = len(table) + total.offset
    but = there_are(len(table), "support vector")
    if total.offset:
        but += f", which makes {fitting}"
    related = []
    if len(table) > total.nb_svs:
        related += _repeated_row(table)
    if shape.node.class_sizes and shape.class_sizes:
        related.append((shape.node.class_sizes.span, sum_of_sizes(shape, unnamed="these")))
    right = None if _sizes_confirm(total, shape) else fitting
    report_count(report, Code.SUPPORT_VECTOR_COUNT, total.count, right, but, related=related)


def _repeated_row(table: Table) -> list[Note]:
    """A note on the first row that has the same text as the one before it, if there is one."""
    for rows in table.blocks:
        if not len(rows):
            continue
        text, starts = rows.source.data, rows.starts.tolist()
        lengths = np.diff(rows.starts, append=rows.source.line_end(starts[-1]) + 1)
        # Only rows of equal length need their text compared.
        for row in np.flatnonzero(lengths[1:] == lengths[:-1]).tolist():
            line = text[starts[row] : starts[row + 1] - 1]
            if text.startswith(line, starts[row + 1]):
                return [(rows.row_span(row + 1), REPEATED_LINE)]
    return []


def sound_coefficients(shape: Shape) -> Floats | None:
    """The coefficients on the rows, if every row was read and has as many as the classes call for."""
    table = shape.node.vectors
    if table is None or shape.nb_classes is None or shape.node.is_partial or table.has_damaged_rows:
        return None
    due = shape.nb_classes - 1
    if not all((rows.counts(Role.COEFFICIENT) == due).all() for rows in table.blocks):
        return None
    return coefficients_on_rows(shape)


def coefficients_on_rows(shape: Shape) -> Floats | None:
    """The coefficients of checked rows, as a matrix with a column for each vector. One that has none gets zeros."""
    table = shape.node.vectors
    if table is None or not table.has(Role.COEFFICIENT):
        return None
    per_row = (shape.nb_classes or 2) - 1
    pieces = []
    for rows in table.blocks:
        piece = np.zeros((len(rows), per_row))
        if column := rows.columns.get(Role.COEFFICIENT):
            piece[column.counts > 0] = column.values.reshape(-1, per_row)
        pieces.append(piece)
    return np.ascontiguousarray(np.concatenate(pieces).T)
