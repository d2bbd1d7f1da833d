"""Text as one cell of a CSV file."""

import re

from ovoparse.formats.csv.formulas import protected

_PLAIN = re.compile(r"[\w.+-]+")


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would run the text, and not show it."""
    return protected(text) != text


def cell(text: str) -> str:
    """Quotes go round more than a comma, since readers differ in their separator and skip what opens with #."""
    text = protected(text)
    if _PLAIN.fullmatch(text):
        return text
    return '"' + text.replace('"', '""') + '"'
