"""The verdict on a file: its format, or else what it seems to be."""

from ovoparse.formats import registry
from ovoparse.formats.base import FileKind, Format
from ovoparse.formats.csv import CSV
from ovoparse.formats.detection import arff_header, sparse_rows, strangers, tabular
from ovoparse.formats.detection.certainty import is_certain
from ovoparse.formats.detection.evidence import fit
from ovoparse.formats.detection.nomination import nominated, opens_with_keyword
from ovoparse.formats.detection.opening import Opening
from ovoparse.system.binary import Stranger
from ovoparse.system.suffixes import OURS, TABLES, suffix_of

_MOST_HEADER_WORDS = 3
"""The words of a header's first line. A sentence that opens with a keyword has more."""


def identify(head: bytes, name: str = "") -> Format | Stranger:
    """The format of a file that starts so and has that name, or else what it seems to be."""
    opening = Opening(head)
    claim = _by_grammar(opening, has_our_suffix=suffix_of(name) in OURS)
    if isinstance(claim, Stranger):
        return claim
    if claim and (not registry.is_builtin(claim) or is_certain(claim, head, name)):
        return claim
    # A doubtful claim stands unless the file is plainly something else.
    if stranger := strangers.by_content(opening):
        return stranger
    if claim:
        return strangers.by_name(name) or claim
    return _without_grammar(opening, name)


def detect(head: bytes) -> Format | None:
    """The format with a grammar that a file seems to have by its content, be it damaged."""
    claim = _by_grammar(Opening(head), has_our_suffix=False)
    return claim if isinstance(claim, Format) else None


def _by_grammar(opening: Opening, *, has_our_suffix: bool) -> Format | Stranger | None:
    """The first nominated format whose grammar reads most of the lines, or else the first that reads some."""
    damaged = None
    for format in nominated(opening):
        if not registry.is_builtin(format):
            # A plug-in's keywords and signature are its own word on which files are its.
            return format
        if variant := strangers.variant_of(format.name, opening):
            return variant
        if format is registry.ARFF:
            return arff_header.relative(opening) or format
        if format is registry.SVMLIGHT:
            # A damaged header outweighs the rows below it, since support vectors look like data.
            return damaged or sparse_rows.verdict(opening, has_our_suffix=has_our_suffix)
        if fit(format, opening).is_most:
            return format
        if damaged is None and _is_damaged(format, opening, has_our_suffix=has_our_suffix):
            damaged = format
    return damaged


def _is_damaged(format: Format, opening: Opening, *, has_our_suffix: bool) -> bool:
    """Whether a file is of a nominated format although most of its first lines are faulty."""
    if format is registry.SAVER_DATA:
        # Its nomination has seen both its header and the shape of a row.
        return True
    lines = fit(format, opening)
    if opens_with_keyword(format, opening):
        return lines.count > 0 or len(opening.first_words) <= _MOST_HEADER_WORDS or has_our_suffix
    if format.telltale_line and format.telltale_line.search(opening.comments):
        return True
    if format.kind == FileKind.MODEL and format.signature and format.signature.match(opening.excerpt):
        # It opens with a later line of the header, so the first was lost.
        return True
    return lines.count > 0 and (has_our_suffix or lines.is_read[0])


def _without_grammar(opening: Opening, name: str) -> Format | Stranger:
    """What a file is that no grammar lays claim to."""
    suffix = suffix_of(name)
    if suffix == ".arff" and opening.body.lstrip().startswith((b"%", b"@")):
        # Its comments may fill the whole head.
        return registry.ARFF
    program = strangers.by_name(name)
    if program and not tabular.is_plain_table(opening.text):
        return program
    if tabular.is_table(opening.text) or (suffix in TABLES and tabular.has_numbers(opening.text)):
        return CSV
    if not opening.lines and OURS.get(suffix) == FileKind.ANY:
        # Comments alone, under a name such as `.svm`, are data with no rows.
        return registry.SVMLIGHT
    return strangers.unrecognised(opening)
