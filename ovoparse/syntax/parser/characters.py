"""Characters that stand in a word for others, and whether each has a second reading."""

import re
import unicodedata
from collections.abc import Iterator

from ovoparse.diagnostics import Code
from ovoparse.diagnostics.wording import quote
from ovoparse.light_dataclass import light_dataclass

_DASHES = "\u2212\u2010\u2011\u2012\u2013\u2014\ufe63\uff0d"
_LINE_BREAKS = "\x85\x0b\x0c\u2028\u2029"
_NEVER_TEXT = "\u200b\u200c\u200d\u200e\u200f\u202a\u202c\u2060\ufeff"
"""The invisible characters that stand for nothing. A soft hyphen may be a minus, and a control character anything."""
_BETWEEN_FILES = re.compile("[0-9.]\ufeff[0-9.]")
"""Where two files were joined, the first without its last line end."""

_DIGITS = str.maketrans("OolI", "0011")
_LETTER = re.compile(r"[OolI]")
_LETTER_FOR_DIGIT = re.compile(r"(?<![a-df-km-np-zA-DF-HJ-NP-Z])[OolI](?![a-df-km-np-z])")
_NAME = re.compile(r"[OolI][0-9A-Za-z]*")
_WITH_UNIT = re.compile(r".*[0-9][lo]")
"""Litres, and the degree or ordinal sign as it is typed."""

_COMMA = re.compile(r",(?=[0-9])|(?<=[0-9]),(?=[eE])")
_THOUSANDS = re.compile(r"(?<![0-9.])[1-9][0-9]{0,2}(?:,|[^\S \t])[0-9]{3}(?![0-9eE])")


@light_dataclass
class Typo:
    """`meant` is the word with this typo and those before it put right. `place` counts characters."""

    code: Code
    place: int
    message: str
    meant: str
    is_certain: bool
    help: str | None = None


def may_mark_thousands(text: str) -> bool:
    """Whether a comma or an odd space in a text may group digits, as in 1,250."""
    return _THOUSANDS.search(text) is not None


def with_points(text: str) -> str:
    return _COMMA.sub(".", text)


def typos(word: str) -> Iterator[Typo]:
    """Each kind of typo that a word has, in the order in which they are put right."""
    meant = word
    for find in (_odd_character, _letter_for_digit, _decimal_comma):
        if typo := find(word, meant):
            meant = typo.meant
            yield typo


def _plain(char: str) -> str:
    if char in _DASHES:
        return "-"
    if unicodedata.category(char) in ("Cf", "Cc") and char not in _LINE_BREAKS:
        return ""
    if char.isspace():
        return " "
    is_full_width = "\uff01" <= char <= "\uff5e"
    return unicodedata.normalize("NFKC", char) if is_full_width else char


def _has_one_reading(char: str) -> bool:
    return char in _NEVER_TEXT or (_plain(char) != "" and char not in _LINE_BREAKS)


def _odd_character(word: str, _meant: str) -> Typo | None:
    place = next((place for place, char in enumerate(word) if _plain(char) != char), None)
    if place is None:
        return None
    char, plain = word[place], _plain(word[place])
    name = f"U+{ord(char):04X} {unicodedata.name(char, 'control character').lower()}"
    if char == "\ufeff":
        name = "U+FEFF, a byte-order mark"
    code, message = {
        "-": (Code.UNICODE_MINUS, f"{quote(word)} has a Unicode minus or dash ({name}) in place of the ASCII minus"),
        " ": (Code.ODD_SPACE, f"{name} looks like a blank, but separates nothing"),
        "": (Code.INVISIBLE_CHARACTER, f"{quote(word)} holds an invisible character ({name})"),
    }.get(plain, (Code.LOOK_ALIKE, f"{quote(word)} has {name} in place of {quote(plain)}"))
    is_certain = all(map(_has_one_reading, word)) and not may_mark_thousands(word) and not _BETWEEN_FILES.search(word)
    help = "a minus that was copied from a page can turn into this; if so, write -" if char == "\u00ad" else None
    return Typo(code, place, message, "".join(map(_plain, word)), is_certain, help)


def _letter_for_digit(word: str, meant: str) -> Typo | None:
    letter = _LETTER.search(word)
    if not letter or (len(meant) > 1 and not re.search("[0-9.]", meant)):
        return None
    with_digits = _LETTER_FOR_DIGIT.sub(lambda found: found[0].translate(_DIGITS), meant)
    fields = [field for field in re.split("[:= ]", meant) if _LETTER_FOR_DIGIT.search(field)]
    help = None
    if any(_NAME.fullmatch(field) for field in fields):
        help = "write the digit, unless this is a name"
    elif any(_WITH_UNIT.fullmatch(field) for field in fields):
        help = "write the digit, or leave the letter out if it is a unit"
    message = f"{quote(word)} has the letter {letter[0]} in place of the digit {letter[0].translate(_DIGITS)}"
    return Typo(Code.LETTER_FOR_DIGIT, letter.start(), message, with_digits, is_certain=help is None, help=help)


def _decimal_comma(word: str, meant: str) -> Typo | None:
    if not (comma := _COMMA.search(word)):
        return None
    is_certain = not may_mark_thousands(meant)
    help = "write a decimal point"
    if not is_certain:
        help += ", or leave the comma out if it marks thousands"
    return Typo(
        Code.DECIMAL_COMMA, comma.start(), f"{quote(word)} has a decimal comma", with_points(meant), is_certain, help
    )
