"""Repairs a typo that runs through a whole file in one sweep, where one at a time would take minutes."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ovoparse.diagnostics import Report, Source
from ovoparse.formats import Format
from ovoparse.repairing.commas import allows_label_lists, comment_pattern
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.ebnf import Terminal
from ovoparse.syntax.parser.state import Token

_MINUS_SIGN = "\u2212".encode()
_SIGN_OF_NUMBER = re.compile(_MINUS_SIGN + rb"(?=[0-9])")

_Mask = NDArray[np.bool_]
"""For each byte of a text, whether the sweep may change it."""


def swept(source: Source, format: Format, *, commas: bool, minus_signs: bool) -> bytes:
    """The text with points for decimal `commas`, and with ASCII `minus_signs`. Names and comments stay."""
    data = source.data
    # A table's cells may be any text, so each is left to its reader.
    if format.grammar is None:
        return data

    # A byte that has a meaning in a run cannot be told from a typo without reading the run.
    meaningful = frozenset[int]().union(*(terminal.alphabet for terminal in _run_terminals(format.compiled_grammar())))
    commas = commas and ord(",") not in meaningful
    minus_signs = minus_signs and _MINUS_SIGN[0] not in meaningful and _MINUS_SIGN in data
    if not commas and not minus_signs:
        return data
    may_change = _changeable_bytes(source, format)
    if may_change is None:
        return data

    # The commas go first: their repair moves no byte, so the mask still fits after it.
    if commas:
        data = _with_points(data, may_change)
    if minus_signs:
        data = _with_ascii_minus(data, may_change)
    return data


def _with_points(data: bytes, may_change: _Mask) -> bytes:
    codes = np.frombuffer(data, np.uint8).copy()
    is_digit = (codes >= ord("0")) & (codes <= ord("9"))
    inner = codes[1:-1]
    is_between_digits = is_digit[:-2] & is_digit[2:]
    inner[(inner == ord(",")) & is_between_digits & may_change[1:-1]] = ord(".")
    return codes.tobytes()


def _with_ascii_minus(data: bytes, may_change: _Mask) -> bytes:
    return _SIGN_OF_NUMBER.sub(lambda sign: b"-" if may_change[sign.start()] else sign[0], data)


def _run_terminals(grammar: Grammar) -> Iterator[Terminal]:
    """The terminals in runs that could give a comma or a minus sign a meaning which the sweep must not take away."""
    for key, rule in grammar.rewritten.runs.items():
        if rule.mark:
            yield grammar.written.terminals[rule.mark]
        elif not rule.is_rows:
            yield grammar.written.terminals[rule.number]
        else:
            for terminal in grammar.run(key).lexer.terminals.values():
                # Comments are masked, and `weigh_commas` has ruled out lists of labels.
                joins_labels = allows_label_lists(grammar) and terminal.literal == b"," and terminal.no_space_before
                if not terminal.is_comment and not joins_labels:
                    yield terminal


def _changeable_bytes(source: Source, format: Format) -> _Mask | None:
    """All but the comments, and the tokens outside runs that the grammar takes as they are. None if it cannot tell."""
    tree = format.parser(Report()).read(source)
    if tree is None:
        return None
    may_change = np.ones(len(source.data), np.bool_)
    for token in tree.scan_values(lambda value: isinstance(value, Token) and value.terminal is not None):
        # A token that was read through a typo has another text than the file.
        if token.text == source.data[token.span.start : token.span.end]:
            may_change[token.span.start : token.span.end] = False
    if pattern := comment_pattern(format.compiled_grammar()):
        for comment in pattern.finditer(source.data):
            may_change[comment.start() : comment.end()] = False
    return may_change
