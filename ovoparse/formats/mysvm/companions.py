"""Example files that are given beside mySVM's parameters or models.

Such a file needs no header of its own, since `@parameters` can say how its rows are written.
"""

from collections.abc import Sequence

from ovoparse.ast import Document, Value
from ovoparse.diagnostics import NOWHERE
from ovoparse.formats.mysvm.rows import RowKey, inherited
from ovoparse.formats.mysvm.settings import DEFAULTS
from ovoparse.model import Model


def row_defaults(model: Model) -> Document | None:
    """The row format that a model's `@parameters` state, as if their file stood before the data."""
    # A model does not keep its Format, and a dialect's has another name. Only mySVM's have this parameter.
    if RowKey.DELIMITER not in model.parameters:
        return None
    stated = {str(key): Value(model.parameters[key]) for key in RowKey if model.parameters[key] != DEFAULTS[key]}
    return Document(model.format, NOWHERE, settings=stated)


def is_mysvm(head: bytes, detected: str | None, earlier: Sequence[Document]) -> bool:
    """Whether a file has mySVM's rows. `detected` names the format that it seems to have when it is taken alone."""
    if detected == "mysvm":
        return True
    has_bare_rows = detected in (None, "csv")
    is_row_format_stated = any(inherited(earlier, key) is not None for key in RowKey)
    if is_row_format_stated:
        # `format sparse` makes rows that look like SVMlight's, and `delimiter ,` rows that look like CSV.
        return has_bare_rows or detected == "svmlight"
    return has_bare_rows and not _is_plainly_csv(head)


def _is_plainly_csv(head: bytes) -> bool:
    """Whether the first row has what mySVM's default rows, of numbers between blanks, cannot have."""
    rows = (line for line in head.splitlines() if line.strip() and not line.startswith(b"#"))
    row = next(rows, b"")
    if b";" in row:
        return True
    words = row.partition(b"#")[0].split()
    if len(words) == 1 and b"," in row:
        return True
    # One comma inside a word may be a decimal comma, which mySVM takes.
    has_separating_comma = any(word.count(b",") > 1 or word.endswith(b",") for word in words)
    has_name = any(word[:1].isalpha() for word in words)
    return has_separating_comma or has_name
