"""Keeps a spreadsheet from running a label or a heading, with the apostrophe that marks a cell as text."""

import re

_FORMULA_OPENERS = ("=", "+", "-", "@")
_SIGN_OR_NUMBER = re.compile(r"[-+](?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)?")


def protected(text: str) -> str:
    """The text as it is written into a cell, before any quoting. `unprotected` gives it back."""
    return f"'{text}" if _is_like_formula(text) else text


def unprotected(cell: str) -> str:
    if cell.startswith("'") and _is_like_formula(cell):
        return cell[1:]
    return cell


def _is_like_formula(text: str) -> bool:
    # Apostrophes are looked past, so that a text that has its own gets one more, and Weka's '-1' is left alone.
    bare = text.strip("'")
    return bare.startswith(_FORMULA_OPENERS) and not _SIGN_OR_NUMBER.fullmatch(bare)
