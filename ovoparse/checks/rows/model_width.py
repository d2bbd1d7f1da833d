"""Checks that dense examples have as many features as the model that they are for."""

from functools import partial

import numpy as np

from ovoparse.ast import Convention, Role, Rows, Table, Value
from ovoparse.checks.options import Options
from ovoparse.diagnostics import Code, Report
from ovoparse.diagnostics.wording import counted


def check_model_width(
    table: Table, rows: Rows, width: Value[int], *, due: int, options: Options, report: Report
) -> None:
    """The rows have `width` features, and the model takes `due`. One of the rows must be undamaged."""
    file_says_features = bool(width.name) or Convention.EXTRA_FEATURES_ALLOWED in table.conventions
    user_says_features = options.columns is not None or bool(options.skip_columns)
    if width.value < due or (width.value > due and not options.any_width):
        first_sound_row = partial(rows.row_span, int(rows.damaged.argmin()))
        message = f"the examples have {counted(width.value, 'feature')}, but the model takes {due:,}"
        help = None if file_says_features else "in a table, --columns or --skip-columns chooses the features"
        report.tally(Code.INPUT_COUNT, 1, first_sound_row, lambda _: message, help=help)
    elif width.value > due and not file_says_features and not user_says_features:
        _check_surplus_columns(rows, width.value, due, report)


def _check_surplus_columns(rows: Rows, width: int, due: int, report: Report) -> None:
    """A sparse model has no index for a last feature that was always 0, so columns of zeros may follow."""
    surplus_values = rows.columns[Role.VALUE].values.reshape(-1, width)[:, due:]
    if not surplus_values.any():
        return
    row, column = np.argwhere(surplus_values)[0].tolist()
    message = (
        f"the table has {width:,} columns of features, but the model knows {due:,}: "
        "either the last are features that it never met, or some column is an id or a label"
    )
    help = (
        "leave a column out with --skip-columns or --label-column, or name all features with --columns; "
        "if the model counts from 0 but has no index 0, give --model-base 0"
    )
    first_value = partial(rows.span, Role.VALUE, row * width + due + column)
    report.tally(Code.INPUT_COUNT, 1, first_value, lambda _: message, help=help)
