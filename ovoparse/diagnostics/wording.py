"""Pieces of messages: quoted text, counted nouns, lists, and the nearest right word."""

from collections.abc import Iterable, Sequence

_QUOTE_LENGTH = 40
"""Longer text is cut, so that a message stays one line."""
_SURROGATE_OFFSET = 0xDC00
"""`source.decode` turns a byte that is not UTF-8 into the lone surrogate of this number plus the byte."""
_MAX_EDITS = 2


def printable(text: str) -> str:
    """Spell out every character that a terminal would act on or hide."""
    if text.isprintable():
        return text
    return "".join(map(_spelt_out, text))


def printable_lines(text: str) -> str:
    """Like `printable`, but tabs and line ends stay."""
    lines = text.replace("\r\n", "\n").split("\n")
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in lines)


def is_undecodable(char: str) -> bool:
    """Whether a character stands for a byte that is not UTF-8."""
    return "\udc80" <= char <= "\udcff"


def _spelt_out(char: str) -> str:
    if char.isprintable():
        return char
    if is_undecodable(char):
        return f"<0x{ord(char) - _SURROGATE_OFFSET:02X}>"
    return f"<U+{ord(char):04X}>"


def quote(text: str) -> str:
    """Text from a file as it goes into a message."""
    if len(text) > _QUOTE_LENGTH:
        text = text[: _QUOTE_LENGTH - 1] + "…"
    return f'"{printable(text)}"'


def counted(count: int, noun: str) -> str:
    """As in "1 class" and "1,200 classes"."""
    if count != 1:
        noun = _plural(noun)
    return f"{count:,} {noun}"


def _plural(noun: str) -> str:
    if noun.endswith("ry"):
        return noun.removesuffix("y") + "ies"
    if noun.endswith("s"):
        return noun + "es"
    return noun + "s"


def a(noun: str) -> str:
    """A noun with its indefinite article. One in "u", such as "user kernel", mostly takes "a"."""
    return f"an {noun}" if noun[0] in "aeio" else f"a {noun}"


def listed(words: Sequence[str], last: str = "or") -> str:
    """As in "a, b or c"."""
    if len(words) <= 1:
        return "".join(words)
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def number(value: float) -> str:
    """The shortest text that reads back to the same bits."""
    return repr(float(value)).removesuffix(".0")


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` was most likely meant to be: in another letter case, or with a typo or two."""
    ranked = []
    for choice in choices:
        # Each character of difference in length takes an edit, and this test is far quicker.
        if abs(len(word) - len(choice)) > _MAX_EDITS:
            continue
        edits = _edit_distance(word.lower(), choice.lower())
        if edits <= _allowed_edits(choice):
            # The letter case only breaks ties.
            ranked.append((edits, _edit_distance(word, choice), choice))
    if not ranked:
        return None
    _, _, best = min(ranked)
    return best


def _allowed_edits(choice: str) -> int:
    """A short word allows fewer typos, or any other short word would be near it."""
    if len(choice) < 3:
        return 0
    if len(choice) < 7:
        return 1
    return _MAX_EDITS


def _edit_distance(left: str, right: str) -> int:
    """The optimal string alignment distance: Levenshtein's, with a swap of two neighbours as one edit."""
    # rows[i][j] is the distance between the first i characters of `left` and the first j of `right`.
    rows = [list(range(len(right) + 1))]
    for i, left_char in enumerate(left, start=1):
        above = rows[-1]
        row = [i]
        for j, right_char in enumerate(right, start=1):
            deletion = above[j] + 1
            insertion = row[-1] + 1
            substitution = above[j - 1] + (left_char != right_char)
            distance = min(deletion, insertion, substitution)
            is_swap = i > 1 and j > 1 and left_char == right[j - 2] and right_char == left[i - 2]
            if is_swap:
                distance = min(distance, rows[i - 2][j - 2] + 1)
            row.append(distance)
        rows.append(row)
    return rows[-1][-1]
