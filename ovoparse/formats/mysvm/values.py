"""The values in mySVM's headers that have rules beyond their syntax: formats, delimiters and decimal commas."""

from ovoparse.ast import Value
from ovoparse.ast.parts import Scalar
from ovoparse.diagnostics import Code, Repair, Report, Severity
from ovoparse.diagnostics.wording import quote
from ovoparse.formats.mysvm import rows
from ovoparse.syntax.parser.characters import may_mark_thousands
from ovoparse.syntax.tree import TreeToken


def row_format(token: TreeToken | None, report: Report) -> Value[Scalar] | None:
    """None if the value is missing, or is faulty, which is reported."""
    if token is None:
        return None
    order = rows.order_of(token.parsed_token)
    if order is None:
        message = f"a format has x, and no letter twice, unlike {quote(token.span.text)}"
        report.add(Code.OUT_OF_RANGE, token.span, message)
        return None
    # `sparse` is a keyword, whose letter case the parser sees to.
    if order not in (rows.SPARSE, str(token)):
        message = f"{quote(token)} is read as {quote(order)}, but mySVM minds the letter case"
        repair = Repair(f"write {quote(order)}", token.span, order, safe=True)
        report.add(Code.KEYWORD_CASE, token.span, message, severity=Severity.WARNING, repair=repair)
    return Value(order, token.span, "format")


def delimiter(token: TreeToken | None, report: Report) -> Value[Scalar] | None:
    """None if the value is missing, or is faulty, which is reported."""
    if token is None:
        return None
    char = rows.delimiter_of(token.parsed_token)
    if char is None:
        rule = "a delimiter is one ASCII character that neither numbers nor comments use"
        report.add(Code.OUT_OF_RANGE, token.span, f"{rule}, unlike {quote(token.span.text)}")
        return None
    return Value(char, token.span, "delimiter")


def report_decimal_comma(token: TreeToken, report: Report) -> None:
    """For a number in a place where mySVM takes only a decimal point."""
    if "," not in token:
        return
    with_point = token.replace(",", ".")
    if may_mark_thousands(token):
        without_comma = token.replace(",", "")
        message = f"{quote(token)} may be {with_point} or {without_comma}, and mySVM takes no comma here"
        help = "write a decimal point, or leave the comma out if it marks thousands"
        suggestion = Repair(f"write {with_point}", token.span, with_point)
        report.add(Code.DECIMAL_COMMA, token.span, message, help=help, repair=suggestion)
        return
    message = f"{quote(token)} is read as {with_point}, but mySVM takes no decimal comma here"
    repair = Repair(f"write {with_point}", token.span, with_point, safe=True)
    report.add(Code.DECIMAL_COMMA, token.span, message, severity=Severity.WARNING, repair=repair)
