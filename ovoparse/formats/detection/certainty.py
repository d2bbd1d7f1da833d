"""Whether a file that is read as some format certainly has it. Only then can a repair be safe."""

import re

from ovoparse.formats import registry
from ovoparse.formats.base import Format
from ovoparse.formats.csv import CSV
from ovoparse.formats.detection import arff_header, sparse_rows, strangers, tabular
from ovoparse.formats.detection.evidence import fit
from ovoparse.formats.detection.opening import Opening
from ovoparse.system.suffixes import OURS, suffix_of

_KEYS_OF_TRAINED = {
    registry.LIBSVM.name: re.compile(rb"\b(?:total_sv|nr_sv|rho)\b", re.IGNORECASE),
    registry.LIBLINEAR.name: re.compile(rb"\b(?:nr_feature|nr_class)\b", re.IGNORECASE),
    registry.OPENCV.name: re.compile(rb"\b(?:opencv[-_]ml[-_]svm|term_criteria|var_count)\b"),
}
"""Programs keep their training settings under a model's other keys, such as svm_type and gamma."""


def is_certain(format: Format, head: bytes, name: str) -> bool:
    """Whether most of the file's first lines parse, and nothing speaks for another reading."""
    opening = Opening(head)
    is_named_as_program = strangers.by_name(name) is not None
    if format is CSV:
        return tabular.is_table(opening.text) and not is_named_as_program
    if suffix_of(name) not in OURS and strangers.lookalike_of_pairs(opening):
        return False
    if format is registry.SVMLIGHT:
        opening = sparse_rows.from_first_pair(opening)
        if not sparse_rows.is_mostly_pairs(opening):
            return False
    if format is registry.ARFF:
        if not arff_header.is_intact(opening):
            return False
        opening = arff_header.without_comments(opening)
    keys = _KEYS_OF_TRAINED.get(format.name)
    if keys and not keys.search(opening.excerpt):
        return False
    lines = fit(format, opening)
    if is_named_as_program:
        # Only lines without any fault outweigh a name such as `.py`.
        return bool(lines.is_read) and lines.is_flawless
    return lines.is_most
