"""Turns one token into its value."""

from ovoparse.diagnostics import Code, Report, Span
from ovoparse.diagnostics.wording import quote
from ovoparse.syntax.grammar.ebnf import Kind

MAX_INTEGER = 2**63 - 1
"""Whole numbers are held as int64."""


def convert(kind: Kind, text: bytes) -> float | int | bytes | None:
    """The value of a token's text, or None if it is no number that we can hold."""
    if kind == Kind.TEXT:
        return text
    try:
        if kind == Kind.FLOAT:
            # A comma that the grammar lets into a number is a decimal mark.
            return float(text.replace(b",", b"."))
        value = int(text)
    except ValueError:
        return None
    if abs(value) > MAX_INTEGER:
        return None
    return value


def report_unconvertible(kind: Kind, span: Span, title: str, report: Report) -> None:
    """Say why `convert` refused a token that the grammar took. `title` names its field, as in "an index"."""
    found = quote(span.text)
    if kind == Kind.INT and span.text.lstrip("+-").isdecimal():
        message = f"{title} can be at most 2^63−1 = {MAX_INTEGER}, but is {found}"
        report.add(Code.INTEGER_TOO_LARGE, span, message, help="renumber it into that range", is_syntax=True)
    else:
        expected = "a whole number" if kind == Kind.INT else "a number"
        message = f"{found} cannot be read as {expected}, which {title} is"
        report.add(Code.UNEXPECTED_TEXT, span, message, is_syntax=True)
