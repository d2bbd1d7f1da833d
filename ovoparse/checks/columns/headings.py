"""What a column's heading says about it: that it holds the label, an id or a name."""

import re
from collections.abc import Sequence
from enum import Enum, auto

_LABEL = re.compile(
    r"(?:(?:true|class|target) )?(?:labels?|class|classes|targets?)(?: (?:id|name|names|value|variable))?"
    r"|y (?:true|train|test)|ground truth"
)
_LIKELY_LABELS = frozenset({"y", "species", "variety", "category", "outcome", "diagnosis", "response"})
_ID = re.compile(r"(?:.+ )?(?:id|uuid|guid)|id .+|rowid|row ?names?|unnamed: 0(?: [0-9]+)?")
_FIRST_COLUMN_ID = re.compile(
    r"#|index|idx|row|sample|subject|patient|case|obs|(?:row|serial|sample|case|record)(?: code)? (?:no|nr|number)"
)
_NAME = re.compile(r"(?:.+ )?name|(?:file)?name|file|path")
_NOTE = re.compile(r"(?:remark|note|comment|description)s?")
_WORD_BREAK = re.compile(r"[\s_.-]+|(?<=[a-z])(?=[A-Z])")


class Meaning(Enum):
    LABEL = auto()
    LIKELY_LABEL = auto()
    """The label, unless another column is plainly that."""
    ID = auto()
    NAME = auto()
    """Of the example or of its class."""
    NOTE = auto()
    NOTHING = auto()


def meanings(header: Sequence[str]) -> list[Meaning]:
    phrases = [_WORD_BREAK.sub(" ", heading).strip().lower() for heading in header]
    # Beside these, `y` and `row` are coordinates.
    coordinates = set()
    if "x" in phrases or "z" in phrases:
        coordinates.add("y")
    if "col" in phrases or "column" in phrases:
        coordinates.add("row")
    return [
        Meaning.NOTHING if phrase in coordinates else _meaning(phrase, is_first=column == 0)
        for column, phrase in enumerate(phrases)
    ]


def _meaning(phrase: str, *, is_first: bool) -> Meaning:
    if _LABEL.fullmatch(phrase):
        return Meaning.LABEL
    if phrase in _LIKELY_LABELS:
        return Meaning.LIKELY_LABEL
    if _ID.fullmatch(phrase) or (is_first and _FIRST_COLUMN_ID.fullmatch(phrase)):
        return Meaning.ID
    if _NAME.fullmatch(phrase):
        return Meaning.NAME
    if _NOTE.fullmatch(phrase):
        return Meaning.NOTE
    return Meaning.NOTHING
