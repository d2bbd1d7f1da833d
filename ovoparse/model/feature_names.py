"""The names of features, and columns matched by them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ovoparse.diagnostics.wording import counted, listed, quote
from ovoparse.model.intake import as_sequence
from ovoparse.model.matrix import Matrix, Sparse

_MOST_SHOWN = 4


def column_names(table: object) -> tuple[str, ...]:
    """Those of a pandas, Polars or Arrow table, or of a list of a DataFrame's rows."""
    if isinstance(table, list | tuple):
        return _names_of_rows(table)
    # Ask the type, since a DataFrame has an attribute for each of its columns.
    attribute = "column_names" if hasattr(type(table), "column_names") else "columns"
    return _as_names(list(getattr(table, attribute, ())))


def _names_of_rows(rows: Sequence[Any]) -> tuple[str, ...]:
    """A pandas Series, such as `frame.iloc[0]`, has the names of the columns for its keys."""
    if not rows or not hasattr(rows[0], "keys"):
        return ()
    orders = {_as_names(list(row.keys())) for row in rows if hasattr(row, "keys")}
    if len(orders) > 1:
        raise ValueError("the rows have different names, or another order of them; make one DataFrame of them")
    return orders.pop()


def _as_names(columns: list[object]) -> tuple[str, ...]:
    """Numbers alone, as pandas gives by default, are no names."""
    if not any(isinstance(column, str) for column in columns):
        return ()
    return tuple(map(str, columns))


def named_columns(table: object, rows: Matrix, stated: object) -> tuple[str, ...]:
    """The names for `rows`, which were made of `table`: the stated ones, or else the table's own."""
    names, own = tuple(as_sequence(stated, "feature_names")), column_names(table)
    if not all(isinstance(name, str) for name in names):
        raise ValueError("feature_names must be texts")
    if names and own and names != own:
        raise ValueError("feature_names differs from the table's own column names; select or rename its columns")
    if names and len(names) != rows.shape[1]:
        raise ValueError(f"feature_names has {counted(len(names), 'name')} for {counted(rows.shape[1], 'feature')}")
    return names or own


def in_order_of(wanted: Sequence[str], names: Sequence[str], rows: Matrix) -> Matrix:
    """`rows`, whose columns have `names`, with the columns in the `wanted` order."""
    if names == wanted:
        return rows
    _require_same_names(wanted, names)
    if not isinstance(rows, Sparse):
        places = {name: place for place, name in enumerate(names)}
        return rows.take([places[name] for name in wanted], axis=1)
    if rows.width > len(names):
        raise ValueError(f"X has {counted(rows.width, 'feature')}, but names for only {len(names):,}")
    places = {name: place for place, name in enumerate(wanted)}
    columns = np.array([places[name] for name in names])[rows.indices]
    # The columns must rise again in each row.
    order = np.lexsort((columns, rows.rows))
    return Sparse(rows.data[order], columns[order], rows.indptr, len(wanted))


def _require_same_names(wanted: Sequence[str], names: Sequence[str]) -> None:
    if faults := _mismatches(Counter(wanted), Counter(names)):
        raise ValueError(
            f"the columns of X do not match the model's feature_names: {'; '.join(faults)}. "
            "Select or rename them, or pass a bare array to take them in order"
        )


def _mismatches(known: Counter[str], given: Counter[str]) -> list[str]:
    faults = []
    if missing := [name for name in known if name not in given]:
        faults.append(f"X lacks {_some(missing)}")
    if unknown := [name for name in given if name not in known]:
        faults.append(f"the model has no {_some(unknown)}")
    if faults:
        return faults
    # The orders differ, so two columns of one name could be matched either way.
    repeated = [name for name in known if max(known[name], given[name]) > 1]
    return [f"more than one column is called {_some(repeated)}"] if repeated else []


def _some(names: Sequence[str]) -> str:
    shown = [quote(name) for name in names[:_MOST_SHOWN]]
    if len(names) > _MOST_SHOWN:
        shown.append(f"{len(names) - _MOST_SHOWN:,} more")
    return listed(shown, "and")
