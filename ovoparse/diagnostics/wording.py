"""Pieces of messages: quoted text, counted nouns, lists, and the nearest right word."""

from collections.abc import Iterable, Sequence

_QUOTE_LENGTH = 40


def printable(text: str) -> str:
    """Spell out every character that a terminal would act on or hide."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _spell(ord(char)) for char in text)


def printable_lines(text: str) -> str:
    """Like `printable`, but tabs and line ends stay."""
    lines = text.replace("\r\n", "\n").split("\n")
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in lines)


def _spell(point: int) -> str:
    undecodable = 0xDC80 <= point <= 0xDCFF
    return f"<0x{point - 0xDC00:02X}>" if undecodable else f"<U+{point:04X}>"


def quote(text: str) -> str:
    """Text from a file as it goes into a message."""
    return '"' + printable(text if len(text) <= _QUOTE_LENGTH else text[: _QUOTE_LENGTH - 1] + "…") + '"'


def counted(count: int, noun: str) -> str:
    if count != 1:
        noun = noun[:-1] + "ies" if noun.endswith("ry") else noun + ("es" if noun.endswith("s") else "s")
    return f"{count:,} {noun}"


def a(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeio" else f"a {noun}"


def listed(words: Sequence[str], last: str = "or") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is most likely a slip for: another letter case, or a typo or two."""
    ranked = (
        (_distance(word.lower(), choice.lower()), _distance(word, choice), choice)
        for choice in choices
        if abs(len(word) - len(choice)) <= 2
    )
    close = [entry for entry in ranked if entry[0] <= (len(entry[2]) >= 3) + (len(entry[2]) >= 7)]
    return min(close)[2] if close else None


def _distance(left: str, right: str) -> int:
    """Edit distance, in which swapping two neighbours is one edit."""
    rows = [list(range(len(right) + 1))]
    for i, one in enumerate(left, 1):
        row = [i]
        for j, other in enumerate(right, 1):
            cost = min(rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (one != other))
            if i > 1 and j > 1 and one == right[j - 2] and other == left[i - 2]:
                cost = min(cost, rows[-2][j - 2] + 1)
            row.append(cost)
        rows.append(row)
    return rows[-1][-1]


def number(value: float) -> str:
    """The shortest text that reads back to the same bits."""
    return repr(float(value)).removesuffix(".0")
