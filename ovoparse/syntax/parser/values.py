"""Turns one token into its value."""

from ovoparse.diagnostics import Code, Report, Span
from ovoparse.diagnostics.wording import quote
from ovoparse.syntax.grammar.ebnf import Kind

MAX_INTEGER = 2**63 - 1


def convert(kind: Kind, text: bytes) -> float | int | bytes | None:
    """None if the text is no number that we can hold. A comma that the grammar let in is a decimal mark."""
    if kind == "text":
        return text
    try:
        if kind == "float":
            return float(text.replace(b",", b"."))
        value = int(text)
    except ValueError:
        return None
    return value if abs(value) <= MAX_INTEGER else None


def report_unconvertible(kind: Kind, span: Span, title: str, report: Report) -> None:
    if kind == "int" and span.text.lstrip("+-").isdecimal():
        message = f"{title} can be at most 2^63−1 = {MAX_INTEGER}, but is {quote(span.text)}"
        report.add(Code.INTEGER_TOO_LARGE, span, message, help="renumber it into that range", is_syntax=True)
    else:
        kind_of = "a whole number" if kind == "int" else "a number"
        report.add(
            Code.UNEXPECTED_TEXT,
            span,
            f"{quote(span.text)} cannot be read as {kind_of}, which {title} is",
            is_syntax=True,
        )
