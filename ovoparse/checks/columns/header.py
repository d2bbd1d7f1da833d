"""Checks the declarations of columns: no two columns have one name, and no column has a category twice."""

from collections.abc import Iterable

from ovoparse.ast.columns import ColumnHeader, Name
from ovoparse.diagnostics import Code, Report
from ovoparse.diagnostics.wording import quote


def check_header(header: ColumnHeader, report: Report) -> bool:
    """Returns whether the columns' names are distinct. If not, a line may be doubled, and their number is unknown."""
    for column in header.columns:
        _check_distinct(column.categories, f"value of {quote(column.name.text)}", report)
    named = [column.name for column in header.columns if column.name.text]
    return _check_distinct(named, "column", report)


def _check_distinct(names: Iterable[Name], noun: str, report: Report) -> bool:
    firsts: dict[str, Name] = {}
    are_distinct = True
    for name in names:
        first = firsts.setdefault(name.text, name)
        if first is not name:
            are_distinct = False
            message = f"{quote(name.text)} is declared twice as a {noun}"
            related = [(first.span, "first here")]
            report.add(Code.REPEATED_NAME, name.span, message, related=related, help="rename or delete one")
    return are_distinct
