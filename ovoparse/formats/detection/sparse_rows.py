"""Knows SVMlight data by its index:value pairs, since it has no header."""

import re

from ovoparse.formats import registry
from ovoparse.formats.base import Format
from ovoparse.formats.detection import strangers
from ovoparse.formats.detection.evidence import fit
from ovoparse.formats.detection.opening import WORDS_WIDTH, Opening
from ovoparse.system.binary import Stranger

_PLAIN_ROW = re.compile(rb"[-+]?[0-9.]+ (?:[0-9]+|qid):[-+]?[0-9.]")
_ROW_WITH_PAIR = re.compile(
    # Anything but a comment or a table's punctuation, up to a blank, which may be one outside ASCII.
    rb"^(?:[^\n#;\"]{0,200}?[ \t\x80-\xff])?"
    rb"(?:[-+]?[0-9.]+|qid):"
    # Not a time of day, such as 10:30:15, or 10:30 among a table's cells.
    rb"(?![0-9]+:[0-9]|[0-9]{2}[,;][^\n]*[,;])",
    re.MULTILINE,
)
_PAIR_WORD = re.compile(rb"(?:[-+]?[0-9.]*|qid|sid|cost):")
_ROW_WITH_TARGET = re.compile(rb"\s*(?:[^\s:]+\s|qid:)")
_TARGETS_ALONE = re.compile(rb"(?:[-+.,0-9]*+[ \t\r]*+\n)*+")
_PADDED_NUMBER = re.compile(rb"(?:^|[\s:])0[0-9]")


def opens_with_plain_row(opening: Opening) -> bool:
    return _PLAIN_ROW.match(opening.text) is not None


def has_any_pair(opening: Opening) -> bool:
    return b":" in opening.body and any(map(_ROW_WITH_PAIR.match, from_first_pair(opening).lines))


def from_first_pair(opening: Opening) -> Opening:
    """The opening after its rows of a target alone. Those are SVMlight's too, but show nothing."""
    targets = _TARGETS_ALONE.match(opening.body)
    if targets is None or targets.end() == 0:
        return opening
    return Opening(opening.body[targets.end() :])


def is_mostly_pairs(opening: Opening) -> bool:
    """Whether a third of the words after the targets are pairs, which leaves room for typos."""
    if not any(map(_ROW_WITH_PAIR.match, opening.lines)):
        return False
    words: list[bytes] = []
    for line in opening.lines:
        row, _, _comment = line[:WORDS_WIDTH].partition(b"#")
        words += row.split()[1:]
    if not words:
        # Each row is one pair and no target, so only the grammar can tell.
        return fit(registry.SVMLIGHT, opening).count > 0
    nb_pairs = sum(_PAIR_WORD.match(word) is not None for word in words)
    return 3 * nb_pairs >= len(words)


def has_targets_and_pairs(opening: Opening) -> bool:
    """Pairs with no target are as often another program's scores by class, and a single pair may be anything."""
    rows = from_first_pair(opening).lines
    nb_with_target = sum(_ROW_WITH_TARGET.match(row) is not None for row in rows)
    nb_colons = sum(row.count(b":") for row in rows)
    return 2 * nb_with_target >= len(rows) and nb_colons > 1


def verdict(opening: Opening, *, has_our_suffix: bool) -> Format | Stranger | None:
    """SVMlight data, or what only looks like it, or None for neither."""
    rows = from_first_pair(opening)
    if has_our_suffix:
        # The name is evidence too, so one sound row will do.
        is_svmlight = is_mostly_pairs(rows) or fit(registry.SVMLIGHT, rows).count > 0
        return registry.SVMLIGHT if is_svmlight else None
    if not is_mostly_pairs(rows):
        return None
    lookalike = strangers.lookalike_of_pairs(rows)
    # No SVM tool pads a number with a zero, as 06:00 has it.
    if lookalike and _PADDED_NUMBER.search(rows.excerpt):
        return lookalike
    return registry.SVMLIGHT
