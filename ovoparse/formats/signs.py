"""Joins each `minus` to the number that it stands before, so that all later stages see one signed number."""

from collections.abc import Iterator
from dataclasses import replace

from lark import Tree

from ovoparse.ast import Numbers, Rows
from ovoparse.ast.vocabulary import MINUS
from ovoparse.diagnostics import Code, Report, Span
from ovoparse.syntax.parser.state import Token


def apply_signs(parsed: Tree[Token], report: Report) -> None:
    """Changes the tree in place. A sign that finds no number of its own is an error, so that none is dropped."""
    sign: Span | None = None
    for parent, place in _places(parsed):
        child = parent.children[place]
        is_sign = isinstance(child, Tree)
        if sign and (is_sign or _is_rows(child)):
            _report_stray(sign, report)
            sign = None
        if isinstance(child, Tree):
            sign = _span_of(child)
        elif sign and _is_number(child):
            parent.children[place] = _negated(child, sign)
            sign = None
    if sign:
        _report_stray(sign, report)


def _places(root: Tree[Token]) -> Iterator[tuple[Tree[Token], int]]:
    """The parent of each token and each `minus`, and its place there, in the file's order."""
    stack = [(root, 0)]
    while stack:
        parent, place = stack.pop()
        if place == len(parent.children):
            continue
        stack.append((parent, place + 1))
        child = parent.children[place]
        if isinstance(child, Tree) and child.data != MINUS:
            stack.append((child, 0))
        else:
            yield parent, place


def _span_of(sign: Tree[Token]) -> Span | None:
    return next((token.span for token in sign.scan_values(lambda _: True)), None)


def _is_rows(child: Tree[Token] | Token) -> bool:
    return isinstance(child, Token) and isinstance(child.block, Rows)


def _is_number(token: Token) -> bool:
    if isinstance(token.block, Numbers):
        return len(token.block) > 0
    return token.terminal is not None and token.terminal.is_number


def _negated(token: Token, sign: Span) -> Token:
    """Of a run, only the first number."""
    if isinstance(token.block, Numbers):
        values = token.block.values.copy()
        values[0] = -values[0]
        return replace(token, block=replace(token.block, values=values))
    is_negative = token.text.startswith(b"-")
    digits = token.text.lstrip(b"+-")
    # Its place takes in the sign, so that no fix offers a signed number in place of the digits alone.
    return replace(token, text=digits if is_negative else b"-" + digits, span=sign.to(token.span))


def _report_stray(sign: Span, report: Report) -> None:
    report.add(Code.UNEXPECTED_TEXT, sign, "this sign has no number of its own after it", is_syntax=True)
