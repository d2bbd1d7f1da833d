"""Knows ARFF by its header. That may stand below hundreds of comments, which open with % and not with #."""

import re

from ovoparse.formats.detection.opening import Opening
from ovoparse.system.binary import Stranger

_MOST_STRAY_LINES = 2
"""Above the header, this many lines may be slips: a comment that has lost its %, or a misspelt @relation."""

_COMMENTS = rb"(?:\s*+%.*+)*+\s*+"
_RELATION = re.compile(_COMMENTS + rb"(?=@relation\s)", re.IGNORECASE)
_FIRST_ATTRIBUTE = re.compile(
    rb"(?:%b[^%%\s].*+){0,%d}?%b(?=@attribute\s)" % (_COMMENTS, _MOST_STRAY_LINES + 1, _COMMENTS), re.IGNORECASE
)
_COMMENT_LINE = re.compile(rb"^[ \t]*%.*\n?", re.MULTILINE)

_KEEL_ROLES = re.compile(rb"^@(?:inputs?|outputs?)\s", re.MULTILINE)
_KEEL = Stranger("a KEEL data set, whose header only resembles ARFF's", "delete its @inputs and @outputs lines")


def is_present(opening: Opening) -> bool:
    """Whether the file opens with ARFF's header, be it damaged."""
    return is_intact(opening) or _FIRST_ATTRIBUTE.match(opening.body) is not None


def is_intact(opening: Opening) -> bool:
    """Whether nothing but comments stands above @relation."""
    return _RELATION.match(opening.body) is not None


def without_comments(opening: Opening) -> Opening:
    """Comments would fill the lines that a grammar is tried on, and any text can be one."""
    return Opening(_COMMENT_LINE.sub(b"", opening.body))


def relative(opening: Opening) -> Stranger | None:
    """What a file with such a header is, if not ARFF."""
    return _KEEL if _KEEL_ROLES.search(opening.body) else None
