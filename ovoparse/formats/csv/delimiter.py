"""Finds what separates a table's fields: the delimiter that makes numbers of the most text."""

import re
from typing import NamedTuple

from ovoparse.formats.csv.cells import BLANKS, DELIMITERS, locate, split, without_empty_tail
from ovoparse.formats.csv.numerals import value_of

_DECLARATION = re.compile(r'"?sep=([,;\t])"?[\s,;]*')
# Each delimiter is tried on the same text, so that text is kept short.
_TRIED_LINES = 20
TRIED_CHARACTERS = 2000


class _Merit(NamedTuple):
    """How well a delimiter fits, with the weightiest first. `digits` counts the characters of all numbers."""

    has_columns: bool
    keeps_fields_whole: bool
    digits: int


def declared_delimiter(line: str) -> str | None:
    """Excel reads a first line such as `sep=;` so."""
    found = _DECLARATION.fullmatch(line)
    return found[1] if found else None


def find_delimiter(lines: list[str], decimal: str | None) -> str:
    """`decimal` is the mark that the user gave, if any."""
    if lines and (declared := declared_delimiter(lines[0])):
        return declared
    # Titles and the header come first, so the last lines are the likeliest to be rows.
    tried = [line[:TRIED_CHARACTERS] for line in lines[-_TRIED_LINES:]]
    candidates = _candidates(tried, decimal)
    best = max(candidates, key=lambda delimiter: _merit(tried, delimiter))
    # A single column has no delimiter. The tab stands in, since a semicolon would hint at a decimal comma.
    if best == ";" and not any(";" in line for line in tried):
        return "\t"
    # `class 1,5` could be a word and a number with a decimal comma, but a header would show that.
    if best == BLANKS and "," in candidates and _has_two_columns_by_comma(tried):
        return ","
    return best


def _candidates(lines: list[str], decimal: str | None) -> list[str]:
    candidates = list(DELIMITERS)
    # Beside commas between its fields, a number with a decimal comma stands in quotes.
    may_part_fields = any('"' in line or _has_commas_between_fields(line) for line in lines)
    if decimal == "," and not may_part_fields:
        candidates.remove(",")
    return candidates


def _has_commas_between_fields(line: str) -> bool:
    return not re.search(r"[;\t ]", line.strip()) and line.count(",") > 1


def _has_two_columns_by_comma(lines: list[str]) -> bool:
    return all(line.count(",") == 1 for line in lines) and _merit(lines, ",").has_columns


def _merit(lines: list[str], delimiter: str) -> _Merit:
    nb_rows = nb_split = nb_torn = digits = 0
    for line in lines:
        cells = split(line, delimiter)
        # A tab at the end of a line is only padding, and must not pass for a second column.
        if delimiter == "\t":
            cells = without_empty_tail(cells)
        numbers = [cell for cell in cells if value_of(cell) is not None]
        if not numbers:
            continue
        nb_rows += 1
        nb_split += len(cells) > 1
        nb_torn += _tears_fields(line, delimiter)
        digits += sum(map(len, numbers))
    return _Merit(
        has_columns=nb_split > 0 and 2 * nb_split >= nb_rows,
        keeps_fields_whole=2 * nb_torn < nb_rows,
        digits=digits,
    )


def _tears_fields(line: str, delimiter: str) -> bool:
    """Whether the cells look like pieces of other fields: with half a pair of quotes, or with a separator inside."""
    if delimiter != BLANKS and '"' not in line:
        return False
    signs = '",;' if delimiter == BLANKS else '"'
    bare = (cell.text for cell in locate(line, delimiter) if not line.endswith('"', 0, cell.start))
    return any(any(sign in text for sign in signs) and value_of(text) is None for text in bare)
