"""The text of a cell as a number, or as evidence of what its column holds."""

import re
from enum import Enum, auto

_MISSING = re.compile(
    r"[-\u2013\u2014?.*#]+|n[./]?[ad]\.?|null|none|missing|#n/a|#[a-z][a-z/0]*[!?]|err:[0-9]+", re.IGNORECASE
)
_DIGITS = r"(?:\d{1,3}(?:[.,'\u2019\s]\d{3})++(?:[.,]\d++)?|\d++(?:[.,]\d++|\.)?|[.,]\d++)"
_SIGN = r"[-+\u2212\u2010-\u2014]?"
_DRESSED_NUMBER = re.compile(rf"\(?{_SIGN}[$€£¥]?\s?{_SIGN}{_DIGITS}(?:[eE]{_SIGN}\d++)?\s?[%$€£¥°]?\)?")
_MISTYPED_FRACTION = re.compile(r"[-+]?(?=.*[0-9])[0-9OolI]++\.[0-9OolI]++")
_INVISIBLE = re.compile(r"[\u00a0\u00ad\u200b-\u200f\u2060\ufeff]")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[.,][0-9]{3})")


class Content(Enum):
    NUMBER = auto()
    """Also one with a typo, a currency or thousands, which must get its error and not pass for a word."""
    MISSING = auto()
    """Nothing, or what people and programs write for nothing."""
    WORD = auto()


def content_of(cell: str) -> Content:
    if number(cell, ".") is not None:
        return Content.NUMBER
    visible = _INVISIBLE.sub("", cell)
    if not visible or _MISSING.fullmatch(visible):
        return Content.MISSING
    if _DRESSED_NUMBER.fullmatch(visible) or _MISTYPED_FRACTION.fullmatch(visible):
        return Content.NUMBER
    return Content.WORD


def number(cell: str, decimal: str | None) -> float | None:
    """The cell's value. Without a decimal mark, only a number that needs none has one."""
    # Python alone takes the digits of other scripts, and underscores.
    if not cell.isascii() or "_" in cell:
        return None
    if decimal != "." and "." in cell:
        return None
    try:
        return float(cell.replace(",", ".") if decimal == "," else cell)
    except ValueError:
        return None


def mark_in(cell: str) -> str | None:
    """The point or comma of a cell that is a number if that is its decimal mark."""
    for mark in ".,":
        if mark in cell and not cell.endswith(",") and number(cell, mark) is not None:
            return mark
    return None


def value_of(cell: str) -> float | None:
    """The cell's value with whichever decimal mark it has."""
    return number(cell, mark_in(cell))


def may_be_grouped(cell: str) -> bool:
    """Whether the one mark in a number stands where it could also set off thousands."""
    return _GROUPED.fullmatch(cell) is not None
