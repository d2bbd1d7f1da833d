"""mySVM's `format` and `delimiter` choose the syntax of the rows that follow them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import StrEnum, auto
from functools import partial

from ovoparse.ast import Document
from ovoparse.ast.vocabulary import Role, RowKind
from ovoparse.diagnostics.source import decode, encode
from ovoparse.syntax.compiled import Grammar, Run
from ovoparse.syntax.grammar.ebnf import Terminal
from ovoparse.syntax.parser.state import Token


class RowKey(StrEnum):
    """The keys that say how rows are written. An example set may have them, and `@parameters` gives their defaults."""

    FORMAT = auto()
    DELIMITER = auto()


SPARSE = "sparse"
"""The `format` of rows of index:value pairs. Every other one is an order of the letters in `PARTS`."""
PARTS: Mapping[str, Role] = {"x": Role.VALUE, "y": Role.TARGET, "a": Role.COEFFICIENT}
BLANK = " "
"""The `delimiter` that stands for any white space."""

_NO_DELIMITERS = "0123456789+-eE#"
"""With one of these a row has two readings: it may also be a part of a number, or open a comment."""
_DELIMITED = {RowKind.DENSE_ROW: RowKind.DELIMITED_DENSE_ROW, RowKind.SPARSE_ROW: RowKind.DELIMITED_SPARSE_ROW}


def order_of(token: Token) -> str | None:
    """The value of a `format` key: `sparse`, or the letters of a dense row. None if they make no format."""
    if token.is_missing:
        return None
    if token.terminal and token.terminal.is_literal:
        return SPARSE
    letters = decode(token.text).lower()
    has_repeats = len(set(letters)) < len(letters)
    if "x" not in letters or has_repeats:
        return None
    return letters


def delimiter_of(token: Token) -> str | None:
    """The value of a `delimiter` key, or None if it cannot be one."""
    if token.is_missing:
        return None
    # mySVM takes the second character of a longer word, which is how `','` means a comma.
    text = decode(token.text)
    char = text[1:2] or text
    is_control = char < "\t"
    if not char.isascii() or is_control or char in _NO_DELIMITERS:
        return None
    if char.isspace():
        return BLANK
    return char


def inherited(earlier: Sequence[Document], key: RowKey) -> str | None:
    """What the `@parameters` of an earlier file of the set say."""
    for document in earlier:
        if document.settings and key in document.settings:
            return str(document.settings[key].value)
    return None


def choose_rows(
    earlier: Sequence[Document], grammar: Grammar, seen: Mapping[str, Token], keys: Sequence[str]
) -> list[tuple[str, Run]]:
    """The run selector: of the runs in `keys`, those that may read the next rows, in the order in which to try them.

    `seen` has the latest token of each rule that the parser has passed.
    """
    kinds = _row_kinds(_order_in_force(seen, earlier))
    delimiter = _delimiter_in_force(seen, earlier)
    key_of = {grammar.rewritten.runs[key].name: key for key in keys}
    if delimiter == BLANK:
        chosen = [key_of[kind] for kind in kinds]
        return [(key, grammar.run(key)) for key in chosen]
    # The grammar has one placeholder for all delimiters, and each gets a variant of the run.
    respell = partial(_with_delimiter, encode(delimiter))
    chosen = [key_of[_DELIMITED[kind]] for kind in kinds]
    return [(key, grammar.run(key, delimiter, respell)) for key in chosen]


def _row_kinds(order: str | None) -> list[RowKind]:
    if order is None:
        # Sparse rows are tried too, so that a missing `format sparse` is one error and not one for each row.
        return [RowKind.DENSE_ROW, RowKind.SPARSE_ROW]
    if order == SPARSE:
        return [RowKind.SPARSE_ROW]
    return [RowKind.DENSE_ROW]


def _order_in_force(seen: Mapping[str, Token], earlier: Sequence[Document]) -> str | None:
    if token := _token_in_force(seen, RowKey.FORMAT):
        return order_of(token)
    return inherited(earlier, RowKey.FORMAT)


def _delimiter_in_force(seen: Mapping[str, Token], earlier: Sequence[Document]) -> str:
    if token := _token_in_force(seen, RowKey.DELIMITER):
        return delimiter_of(token) or BLANK
    return inherited(earlier, RowKey.DELIMITER) or BLANK


def _token_in_force(seen: Mapping[str, Token], key: RowKey) -> Token | None:
    """The key's value in this example set, or else its default from this file's `@parameters`."""
    default = seen.get(f"default_{key}")
    own = seen.get(f"row_{key}")
    if own is None:
        return default
    marker = seen.get("set_marker")
    is_of_earlier_set = marker is not None and _file_offset(marker) > _file_offset(own)
    return default if is_of_earlier_set else own


def _file_offset(token: Token) -> int:
    """Two tokens may be from different windows, so their spans alone do not order them."""
    return token.span.source.offset + token.span.start


def _with_delimiter(delimiter: bytes, terminal: Terminal) -> Terminal:
    """A terminal of a delimited row, as it is under one delimiter."""
    if terminal.name in ("_DELIMITER", "_FIELD_END"):
        respelt = terminal.spelt(delimiter)
        if delimiter.isalpha():
            # Only a terminal that must touch the text before it can end a number in the middle of a word.
            return replace(respelt, regex=rb"(?<![ \t])" + delimiter, string=None) if terminal.string else respelt
        if delimiter in (b".", b"_"):
            # As a keyword it would have to end at a blank, since elsewhere it is part of a word.
            return replace(respelt, string=None)
        return respelt
    if terminal.is_number:
        # A comma or a dot that separates fields cannot also be a decimal mark.
        return terminal.without(delimiter)
    return terminal
