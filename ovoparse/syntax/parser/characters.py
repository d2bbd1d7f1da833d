"""Characters that stand in a word for others, and whether each has a second reading."""

import re
import unicodedata
from collections.abc import Iterator

from ovoparse.diagnostics import Code
from ovoparse.diagnostics.wording import quote
from ovoparse.light_dataclass import light_dataclass

_BYTE_ORDER_MARK = "\ufeff"
_SOFT_HYPHEN = "\u00ad"
_DASHES = "\u2212\u2010\u2011\u2012\u2013\u2014\ufe63\uff0d"
"""The minus sign, and the hyphens and dashes that word processors put in place of an ASCII minus."""
_LINE_BREAKS = "\x85\x0b\x0c\u2028\u2029"
"""These end a line for some programs and are a blank to others."""
_NEVER_TEXT = "\u200b\u200c\u200d\u200e\u200f\u202a\u202c\u2060\ufeff"
"""The invisible characters that stand for nothing. A soft hyphen may be a minus, and a control character anything."""
_INVISIBLE_CATEGORIES = ("Cf", "Cc")
"""Unicode's categories of format and control characters."""
_BETWEEN_FILES = re.compile(f"[0-9.]{_BYTE_ORDER_MARK}[0-9.]")
"""Where two files were joined, the first without its last line end."""

_TO_DIGITS = str.maketrans("OolI", "0011")
_DIGIT_LIKE = re.compile(r"[OolI]")
_DIGIT_LIKE_OUTSIDE_WORD = re.compile(r"(?<![a-df-km-np-zA-DF-HJ-NP-Z])[OolI](?![a-df-km-np-z])")
"""Such a letter with no ordinary letter beside it. The `e` of an exponent is not an ordinary one."""
_NAME = re.compile(r"[OolI][0-9A-Za-z]*")
_WITH_UNIT = re.compile(r".*[0-9][lo]")
"""Litres, and the degree or ordinal sign as it is typed."""

_DECIMAL_COMMA = re.compile(r",(?=[0-9])|(?<=[0-9]),(?=[eE])")
_THOUSANDS = re.compile(r"(?<![0-9.])[1-9][0-9]{0,2}(?:,|[^\S \t])[0-9]{3}(?![0-9eE])")
"""Up to three digits, a comma or an odd space, and exactly three more."""


@light_dataclass
class Typo:
    """A wrong character in a word."""

    code: Code
    place: int
    """Where it is in the word, in characters."""
    message: str
    corrected: str
    """The word with this typo and those before it put right."""
    is_certain: bool
    """Whether the correction is the only reading."""
    help: str | None = None


def may_mark_thousands(text: str) -> bool:
    """Whether a comma or an odd space in a text may group digits, as in 1,250."""
    return _THOUSANDS.search(text) is not None


def with_points(text: str) -> str:
    """The text with a point for each decimal comma."""
    return _DECIMAL_COMMA.sub(".", text)


def typos(word: str) -> Iterator[Typo]:
    """Each kind of typo that a word has, in the order in which they are put right."""
    corrected = word
    if typo := _odd_character(word):
        corrected = typo.corrected
        yield typo
    if typo := _letter_for_digit(word, corrected):
        corrected = typo.corrected
        yield typo
    if typo := _decimal_comma(word, corrected):
        yield typo


def _plain(char: str) -> str:
    """The ASCII that a character stands for, which may be nothing; or else the character itself."""
    if char in _DASHES:
        return "-"
    if unicodedata.category(char) in _INVISIBLE_CATEGORIES and char not in _LINE_BREAKS:
        return ""
    if char.isspace():
        return " "
    # Only these are normalised, since NFKC would also turn the exponent of "10²" into a digit.
    is_full_width = "\uff01" <= char <= "\uff5e"
    if is_full_width:
        return unicodedata.normalize("NFKC", char)
    return char


def _has_one_reading(char: str) -> bool:
    if _plain(char) == "":
        return char in _NEVER_TEXT
    return char not in _LINE_BREAKS


def _odd_character(word: str) -> Typo | None:
    """A character that looks like an ASCII one, or like none."""
    place = next((place for place, char in enumerate(word) if _plain(char) != char), None)
    if place is None:
        return None
    code, message = _describe_odd_character(word[place], word)
    help = None
    if word[place] == _SOFT_HYPHEN:
        help = "a minus that was copied from a page can turn into this; if so, write -"
    is_certain = all(map(_has_one_reading, word)) and not may_mark_thousands(word) and not _BETWEEN_FILES.search(word)
    return Typo(code, place, message, corrected="".join(map(_plain, word)), is_certain=is_certain, help=help)


def _describe_odd_character(char: str, word: str) -> tuple[Code, str]:
    name = f"U+{ord(char):04X} {unicodedata.name(char, 'control character').lower()}"
    if char == _BYTE_ORDER_MARK:
        # Its Unicode name, "zero width no-break space", would not tell anyone where it came from.
        name = "U+FEFF, a byte-order mark"
    match _plain(char):
        case "-":
            return Code.UNICODE_MINUS, f"{quote(word)} has a Unicode minus or dash ({name}) in place of the ASCII minus"
        case " ":
            return Code.ODD_SPACE, f"{name} looks like a blank, but separates nothing"
        case "":
            return Code.INVISIBLE_CHARACTER, f"{quote(word)} holds an invisible character ({name})"
        case plain:
            return Code.LOOK_ALIKE, f"{quote(word)} has {name} in place of {quote(plain)}"


def _letter_for_digit(word: str, corrected: str) -> Typo | None:
    """O for 0, or l for 1. The message is about `word`, and the correction builds on `corrected`."""
    letter = _DIGIT_LIKE.search(word)
    may_be_number = len(corrected) <= 1 or re.search("[0-9.]", corrected)
    if letter is None or not may_be_number:
        return None

    # The digit is certain only where the letter cannot be meant as one.
    fields = [field for field in re.split("[:= ]", corrected) if _DIGIT_LIKE_OUTSIDE_WORD.search(field)]
    help = None
    if any(_NAME.fullmatch(field) for field in fields):
        help = "write the digit, unless this is a name"
    elif any(_WITH_UNIT.fullmatch(field) for field in fields):
        help = "write the digit, or leave the letter out if it is a unit"

    return Typo(
        Code.LETTER_FOR_DIGIT,
        place=letter.start(),
        message=f"{quote(word)} has the letter {letter[0]} in place of the digit {_digit_for(letter)}",
        corrected=_DIGIT_LIKE_OUTSIDE_WORD.sub(_digit_for, corrected),
        is_certain=help is None,
        help=help,
    )


def _digit_for(letter: re.Match[str]) -> str:
    return letter[0].translate(_TO_DIGITS)


def _decimal_comma(word: str, corrected: str) -> Typo | None:
    comma = _DECIMAL_COMMA.search(word)
    if comma is None:
        return None
    is_certain = not may_mark_thousands(corrected)
    help = "write a decimal point"
    if not is_certain:
        help += ", or leave the comma out if it marks thousands"
    return Typo(
        Code.DECIMAL_COMMA,
        place=comma.start(),
        message=f"{quote(word)} has a decimal comma",
        corrected=with_points(corrected),
        is_certain=is_certain,
        help=help,
    )
