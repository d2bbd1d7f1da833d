"""Spells a pattern of characters as one of UTF-8 bytes, since files are never decoded to be parsed.

Only what is outside ASCII needs it. As bytes, `[à-ÿ]` would take halves of letters, and `é+` would repeat half of one.
"""

import re
import sys
from collections.abc import Iterator
from functools import cache

import numpy as np

from ovoparse.syntax.grammar.regexes import byte_class

_TOKEN = re.compile(
    r"""
      (?P<class> \[ \^? \]? (?: \\. | [^\]\\] )* \] )
    | (?P<opening> \( (?: \? (?P<added>[a-zA-Z]*) (?: - (?P<removed>[a-z]+) )? : | \?<[=!] | \?P<\w+> )? )
    | \\? .
    """,
    re.VERBOSE | re.DOTALL,
)
_LOOKBEHINDS = ("(?<=", "(?<!")
_QUANTIFIERS = ("*", "+", "?", "{")

_ASCII_CATEGORIES = {
    r"\d": "0-9",
    r"\D": r"\x00-/:-\U0010ffff",
    r"\s": r"\t-\r\x20-\x20",
    r"\S": r"\x00-\x08\x0e-\x1f!-\U0010ffff",
    r"\w": "_0-9A-Za-z",
    r"\W": r"\x00-/:-@\[-\^`{-\U0010ffff",
}
"""These stay ASCII inside any class, as they are outside one."""

_BITS_A_BYTE = 6
"""Of a code point, in each byte of its encoding but the first."""
_SURROGATES = range(0xD800, 0xE000)
_SAME_LENGTH = (
    range(0x80),
    range(0x80, 0x800),
    range(0x800, _SURROGATES.start),
    range(_SURROGATES.stop, 0x10000),
    range(0x10000, sys.maxunicode + 1),
)
"""The code points that UTF-8 encodes, by the number of their bytes."""


def in_bytes(pattern: str) -> bytes:
    """Raises `re.error` for a faulty class."""
    if pattern.isascii():
        return pattern.encode()
    spelt: list[str] = []
    # For the whole pattern and for each open group, whether it ignores the case of letters.
    ignores_case = [False]
    for token in _TOKEN.finditer(pattern):
        text = token[0]
        if token["opening"]:
            is_kept = ignores_case[-1] and "i" not in (token["removed"] or "")
            ignores_case.append(is_kept or "i" in (token["added"] or ""))
        elif text == ")" and len(ignores_case) > 1:
            ignores_case.pop()
        elif not text.isascii():
            is_repeated = pattern.startswith(_QUANTIFIERS, token.end())
            if token["class"] or is_repeated or ignores_case[-1]:
                looks_behind = bool(spelt) and spelt[-1] in _LOOKBEHINDS
                text = _one_of(_encodings(text, ignores_case=ignores_case[-1]), looks_behind=looks_behind)
        spelt.append(text)
    return "".join(spelt).encode()


def _one_of(encodings: list[str], *, looks_behind: bool) -> str:
    if not encodings:
        return byte_class(())
    if looks_behind:
        # Python wants a lookbehind to have one width. So this takes one byte, and then looks behind for each choice.
        choices = "|".join(f"(?<={encoding})" for encoding in encodings)
        return f"{byte_class(range(256))}(?:{choices})"
    return f"(?:{'|'.join(encodings)})"


def _encodings(one_character: str, *, ignores_case: bool) -> list[str]:
    """Patterns of bytes that together take what a class or a character does."""
    plain = re.sub(r"\\.", lambda escape: _ASCII_CATEGORIES.get(escape[0], escape[0]), one_character)
    flags = re.IGNORECASE if ignores_case else re.NOFLAG
    encodings: list[str] = []
    # Python itself says what the class takes: in the text of all characters, each match is a range of code points.
    for found in re.finditer(f"{plain}+", _every_character(), flags):
        for block in _SAME_LENGTH:
            encodings += _of_range(max(found.start(), block.start), min(found.end(), block.stop) - 1)
    return encodings


@cache
def _every_character() -> str:
    return np.arange(sys.maxunicode + 1, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")


def _of_range(first: int, last: int) -> Iterator[str]:
    """Divides code points of one length until each byte's range holds whatever the bytes before it are."""
    if first > last:
        return
    lowest, highest = chr(first).encode(), chr(last).encode()
    for nb_trailing in range(1, len(lowest)):
        trailing = (1 << (_BITS_A_BYTE * nb_trailing)) - 1
        if first | trailing == last | trailing:
            break
        if first & trailing:
            middle = first | trailing
        elif last & trailing != trailing:
            middle = (last & ~trailing) - 1
        else:
            continue
        yield from _of_range(first, middle)
        yield from _of_range(middle + 1, last)
        return
    yield "".join(byte_class(range(low, high + 1)) for low, high in zip(lowest, highest, strict=True))
