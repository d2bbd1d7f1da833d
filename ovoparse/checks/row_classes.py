"""Checks the classes of a model that names them on its rows or between them, and not only in a header."""

import numpy as np

from ovoparse.ast import Role, Table
from ovoparse.ast.arrays import Floats, Indices
from ovoparse.ast.nodes import RowClasses
from ovoparse.diagnostics import Code, Report, Span
from ovoparse.diagnostics.wording import listed, quote

_MOST_NAMES_SHOWN = 10


def check_row_classes(classes: RowClasses, table: Table, report: Report) -> None:
    if classes.owners is None:
        # A row that names no class is reason enough for the header's list to differ.
        if _check_each_row_is_named(table, report):
            _check_header_names(classes, report)
        return
    if not _check_header_names(classes, report):
        return
    sizes_agree = _check_header_sizes(classes, classes.owners, report)
    # Two classes may be mixed, since the sign of its coefficient tells each vector's class.
    if len(classes.names) > 2:
        _check_grouped(classes, classes.owners, table, report)
    if classes.signs is not None and sizes_agree:
        _check_signed(classes.signs, classes.owners, table, report)


def _check_each_row_is_named(table: Table, report: Report) -> bool:
    all_are_named = True
    for rows in table.blocks:
        is_unnamed = (rows.counts(Role.CLASS_NAME) == 0) & ~rows.damaged
        for row in np.flatnonzero(is_unnamed).tolist():
            report.add(Code.MISSING_KEY, rows.row_span(row), "this row names no class, but other rows do")
            all_are_named = False
    return all_are_named


def _check_header_names(classes: RowClasses, report: Report) -> bool:
    header = classes.declared_names
    if header is None or classes.agree_with_header:
        return True
    if classes.is_partial:
        return False
    declared = [name.value for name in header.items if name]
    found = [name.value for name in classes.names]
    unlisted = next((name for name in classes.names if name.value not in declared), classes.names[0])
    shown = listed([quote(name) for name in found[:_MOST_NAMES_SHOWN]], "and")
    difference = "them in another order" if sorted(declared) == sorted(found) else "other ones"
    report.add(
        Code.CLASS_COUNT,
        unlisted.span,
        f"the rows have the classes {shown}, but the list has {difference}",
        related=[(header.span, "they are listed here")],
    )
    return False


def _check_header_sizes(classes: RowClasses, owners: Indices, report: Report) -> bool:
    header = classes.declared_sizes
    if header is None or classes.is_partial:
        return True
    declared = [size.value for size in header.items if size]
    found = np.bincount(owners).tolist()
    # A wrong sum is left to the check of the number of support vectors.
    if sum(declared) != sum(found):
        return True
    if declared == found or (len(found) == 2 and declared == found[::-1]):
        return True
    sizes = listed([str(size) for size in found], "and")
    message = f"by the names on the rows, the classes have {sizes} support vectors"
    report.add(Code.SUPPORT_VECTOR_COUNT, header.span, message)
    return False


def _check_grouped(classes: RowClasses, owners: Indices, table: Table, report: Report) -> None:
    # Classes are numbered as they first occur, so a fall in the numbers is a class that comes back.
    comebacks = np.flatnonzero(np.diff(owners) < 0) + 1
    if not len(comebacks):
        return
    row = comebacks[0]
    name = classes.names[owners[row]]
    start = int(np.concatenate([rows.starts for rows in table.blocks])[row])
    report.add(
        Code.CLASS_REPEATED,
        Span(table.span.source, start, start).whole_line,
        f"class {quote(name.value)} comes again here, but the support vectors of a class must stand together",
        related=[(name.span, "first here")],
    )


def _check_signed(signs: Floats, owners: Indices, table: Table, report: Report) -> None:
    both_have_signs = signs[owners == 0].any() and signs[owners == 1].any()
    all_are_alike = (signs >= 0).all() or (signs <= 0).all()
    if both_have_signs and all_are_alike:
        message = "the dual coefficients of both classes have the same sign, but each must be alpha times ±1"
        report.add(Code.UNSIGNED_COEFFICIENTS, table.span, message)
