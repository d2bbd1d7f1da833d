"""Repairs a slip that runs through a whole file in one sweep, where one at a time would take minutes."""

import re
from collections.abc import Iterator

import numpy as np

from ovoparse import pipeline
from ovoparse.diagnostics import Report, Source
from ovoparse.formats import Format
from ovoparse.repairing.commas import comment_openers
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.ebnf import Terminal
from ovoparse.syntax.parser.state import Token

_MINUS_SIGN = "\u2212".encode()
_SIGN_OF_NUMBER = re.compile(_MINUS_SIGN + rb"(?=[0-9])")


def swept(text: Source, format: Format, grammar: Grammar, commas: bool, minus_signs: bool) -> bytes:
    """The text with points for decimal `commas`, and with ASCII `minus_signs`. Names and comments stay."""
    in_rows = list(_fields_of_rows(grammar))
    commas = commas and not any(ord(",") in terminal.alphabet for terminal in in_rows)
    minus_signs = minus_signs and not any(_MINUS_SIGN[0] in terminal.alphabet for terminal in in_rows)
    if not commas and not (minus_signs and _MINUS_SIGN in text.data):
        return text.data
    if (kept := _kept_ranges(text, format, grammar)) is None:
        return text.data

    is_open = np.ones(len(text.data), np.bool_)
    for start, end in kept:
        is_open[start:end] = False
    data = _with_points(text.data, is_open) if commas else text.data
    if minus_signs:
        data = _SIGN_OF_NUMBER.sub(lambda sign: b"-" if is_open[sign.start()] else sign[0], data)
    return data


def _with_points(data: bytes, is_open: np.ndarray) -> bytes:
    codes = np.frombuffer(data, np.uint8).copy()
    is_digit = (codes >= ord("0")) & (codes <= ord("9"))
    is_decimal = (codes[1:-1] == ord(",")) & is_digit[:-2] & is_digit[2:] & is_open[1:-1]
    codes[1:-1][is_decimal] = ord(".")
    return codes.tobytes()


def _fields_of_rows(grammar: Grammar) -> Iterator[Terminal]:
    """The terminals in runs that give a comma or a minus sign a meaning which the sweep must not take away."""
    has_lists = "label" in grammar.written.names
    for key, rule in grammar.rewritten.runs.items():
        if rule.mark:
            yield grammar.written.terminals[rule.mark]
        elif not rule.is_rows:
            yield grammar.written.terminals[rule.number]
        else:
            for terminal in grammar.run(key).lexer.terminals.values():
                joins_labels = has_lists and terminal.literal == b"," and terminal.no_space_before
                if not terminal.is_comment and not joins_labels:
                    yield terminal


def _kept_ranges(text: Source, format: Format, grammar: Grammar) -> list[tuple[int, int]] | None:
    """The comments, and the tokens outside runs that the grammar takes as they are. None if they are not known."""
    tree = pipeline.parser_for(format, (), Report()).read(text)
    if tree is None:
        return None
    leaves = tree.scan_values(lambda value: isinstance(value, Token) and value.terminal is not None)
    kept = [
        (leaf.span.start, leaf.span.end) for leaf in leaves if leaf.text == text.data[leaf.span.start : leaf.span.end]
    ]
    if openers := comment_openers(grammar):
        kept += [comment.span() for comment in re.finditer(rb"[%b][^\n]*" % re.escape(openers), text.data)]
    return kept
