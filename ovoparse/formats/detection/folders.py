"""Picks SVM files out from among files of all kinds. That takes more evidence than a file that the user names."""

from ovoparse.formats import registry
from ovoparse.formats.base import FileKind, Format
from ovoparse.formats.csv import CSV
from ovoparse.formats.detection import sparse_rows, strangers
from ovoparse.formats.detection.certainty import is_certain
from ovoparse.formats.detection.evidence import fit
from ovoparse.formats.detection.identity import detect, identify
from ovoparse.formats.detection.opening import Opening
from ovoparse.system.suffixes import TABLES, suffix_of

_FEWEST_RANGE_LINES = 3
"""A letter above two numbers could be anybody's. It takes a feature's range to make a range file of them."""


def is_unmistakable(head: bytes, name: str) -> bool:
    """Whether the content alone shows an SVM file. A table never does."""
    format = detect(head)
    if format is None or not is_certain(format, head, name):
        return False
    opening = Opening(head)
    if format.telltale_line:
        return format.telltale_line.search(opening.excerpts[-1]) is not None
    if format is registry.SVMLIGHT:
        return sparse_rows.has_targets_and_pairs(opening)
    if format is registry.SVM_SCALE:
        return len(opening.lines) >= _FEWEST_RANGE_LINES
    return True


def is_unmistakably(format: Format, head: bytes, name: str) -> bool:
    """Whether a file is of the format that the user named: it has its header, or rows that parse."""
    if not is_certain(format, head, name):
        return False
    opening = Opening(head)
    if format is CSV:
        is_numeric = suffix_of(name) in TABLES or strangers.is_mostly_numbers(opening, least=0.5)
        return is_numeric and identify(head, name) is format
    # Detection knows nothing of a user's grammar, nor of the files of a set that have no header.
    if registry.is_builtin(format) and not format.comes_in_sets:
        return detect(head) is format
    # Error recovery gets past a missing header, after which any numbers would do for a model's.
    return format.kind == FileKind.DATA or fit(format, opening).is_read[0]
