"""mySVM's `format` and `delimiter` choose the syntax of the rows that follow them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from ovoparse.ast import Document
from ovoparse.diagnostics.source import decode, encode
from ovoparse.syntax.compiled import Grammar, Run
from ovoparse.syntax.grammar.ebnf import Terminal
from ovoparse.syntax.parser.state import Token

PARTS = {"x": "value", "y": "target", "a": "coefficient"}


def order_of(leaf: Token) -> str | None:
    """`sparse`, or the letters of a dense row. None if they make no format."""
    if leaf.guessed:
        return None
    if leaf.terminal and leaf.terminal.is_literal:
        return "sparse"
    letters = decode(leaf.text).lower()
    return letters if "x" in letters and len(set(letters)) == len(letters) else None


def delimiter_of(leaf: Token) -> str | None:
    """A word of one character is the delimiter, and of a longer one the second. None if it cannot be one."""
    text = decode(leaf.text)
    char = text[1:2] or text
    usable = not leaf.guessed and char.isascii() and not char.isalnum() and char not in "+-:#@_" and char >= "\t"
    return (" " if char.isspace() else char) if usable else None


def inherited(earlier: Sequence[Document], name: str) -> str | None:
    given = [document.settings[name].value for document in earlier if document.settings and name in document.settings]
    return str(given[0]) if given else None


def _in_force(seen: Mapping[str, Token], name: str) -> Token | None:
    """The header of this set, or else the default from @parameters."""

    def place(leaf: Token) -> int:
        return leaf.span.source.offset + leaf.span.start

    own, marker = seen.get(f"row_{name}"), seen.get("set_marker")
    return own if own and not (marker and place(marker) > place(own)) else seen.get(f"default_{name}")


def _with_delimiter(char: bytes, terminal: Terminal) -> Terminal:
    if terminal.name in ("_DELIMITER", "_FIELD_END"):
        # As a keyword a dot would have to end at a blank, since elsewhere it is part of a word.
        return replace(terminal.spelt(char), string=None) if char == b"." else terminal.spelt(char)
    return terminal.without(char) if terminal.is_number else terminal


def choose_rows(
    earlier: Sequence[Document], grammar: Grammar, seen: Mapping[str, Token], keys: Sequence[str]
) -> list[tuple[str, Run]]:
    """Sparse rows are tried second where no format is known, so that a missing `format sparse` is one error."""
    stated, char = _in_force(seen, "format"), _in_force(seen, "delimiter")
    order = order_of(stated) if stated else inherited(earlier, "format")
    delimiter = (delimiter_of(char) if char else inherited(earlier, "delimiter")) or " "
    kinds = ["dense", "sparse"] if order is None else ["sparse" if order == "sparse" else "dense"]
    by_name = {grammar.rewritten.runs[key].name: key for key in keys}
    if delimiter == " ":
        return [(key, grammar.run(key)) for key in (by_name[f"{kind}_row"] for kind in kinds)]
    change = partial(_with_delimiter, encode(delimiter))
    return [(key, grammar.run(key, delimiter, change)) for key in (by_name[f"delimited_{kind}_row"] for kind in kinds)]
