"""Tells what a file is from its first lines. A format is claimed on evidence, and none is a fallback.

Keywords and signatures only nominate a format, which saves loading every grammar. The format's grammar then
has to read the lines.
"""

import re
from collections.abc import Iterable, Iterator

from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import nearest
from ovoparse.formats.base import Format
from ovoparse.formats.detection import strangers, tabular
from ovoparse.formats.detection.evidence import fit
from ovoparse.formats.detection.opening import Opening
from ovoparse.formats.registry import builtin_formats, plugins
from ovoparse.system.binary import Stranger
from ovoparse.system.suffixes import OURS, TABLES, suffix_of

_SAVER = re.compile(rb"\s*#(?:[ \t]*[^\s,]?[0-9][0-9OlI]*+[^\s,]{0,3}+){1,3}+[ \t\r,]*\n\s*[^\n:;]*,[^\n:;]*(?:\n|\Z)")
_COUNTS_ONLY = re.compile(rb"\s*#[ \t]*[0-9]+[ \t]+[0-9]+[ \t\r,]*\s*\Z")
_BARE_COUNTS = re.compile(rb"\W{0,5}[0-9]+ +([0-9]+)")
_PAIR = re.compile(
    rb"^(?:[^\n#;\"]{0,200}?[ \t\x80-\xff])?(?:[-+]?[0-9.]+|qid):(?![0-9]+:[0-9]|[0-9]{2}[,;][^\n]*[,;])", re.MULTILINE
)
_PAIR_ROW = re.compile(rb"[-+]?[0-9.]+ (?:[0-9]+|qid):[-+]?[0-9.]")
_LABELLED_ROW = re.compile(rb"\s*(?:[^\s:]+\s|qid:)")
_PAIR_WORD = re.compile(rb"(?:[-+]?[0-9.]*|qid|sid|cost):")
_TARGETS_ALONE = re.compile(rb"(?:[-+.,0-9]*+[ \t\r]*+\n)*+")
_PADDED_NUMBER = re.compile(rb"(?:^|[\s:])0[0-9]")
_MYSVM_HEADER = re.compile(rb"^\s*(?:@(?:parameters|kernel|examples)\b|# svm example set|format )", re.MULTILINE)
_KEYS_OF_TRAINED = {
    "libsvm": re.compile(rb"\b(?:total_sv|nr_sv|rho)\b", re.IGNORECASE),
    "liblinear": re.compile(rb"\b(?:nr_feature|nr_class)\b", re.IGNORECASE),
}
"""Programs keep their training settings under a model's other keys, such as svm_type and gamma."""
_SHORT_LINE = 3
"""The words of a header's first line. A sentence that opens with a keyword has more."""


def identify(head: bytes, name: str = "") -> Format | Stranger:
    """The format of a file that starts so and has that name, or else what it seems to be."""
    opening, suffix = Opening(head), suffix_of(name)
    found = _by_grammar(opening, has_our_suffix=suffix in OURS)
    if isinstance(found, Format) and (found.name not in builtin_formats() or is_certain(found, head, name)):
        return found
    if found := _other_than(found, opening, name):
        return found
    if (program := strangers.by_name(name)) and not tabular.is_plain_table(opening.text):
        return program
    if tabular.is_table(opening.text) or (suffix in TABLES and tabular.has_numbers(opening.text)):
        return builtin_formats()["csv"]
    if not opening.lines and OURS.get(suffix) == "any":
        return builtin_formats()["svmlight"]
    return strangers.unrecognised(opening)


def _other_than(doubtful: Format | Stranger | None, opening: Opening, name: str) -> Format | Stranger | None:
    """A doubtful claim stands unless the file is plainly something else."""
    if isinstance(doubtful, Stranger):
        return doubtful
    if stranger := strangers.by_content(opening):
        return stranger
    return doubtful and (strangers.by_name(name) or doubtful)


def detect(head: bytes) -> Format | None:
    """The format with a grammar that a file seems to have by its content, be it damaged."""
    found = _by_grammar(Opening(head), has_our_suffix=False)
    return found if isinstance(found, Format) else None


def is_unmistakable(head: bytes, name: str) -> bool:
    """Whether the content alone shows an SVM file, among files of all kinds. A table never does."""
    opening = Opening(head)
    found = _by_grammar(opening, has_our_suffix=False)
    if not isinstance(found, Format) or not is_certain(found, head, name):
        return False
    match found.name:
        case "mysvm":
            # Its other headers, such as `b 1` above rows of numbers, could be anybody's.
            return _MYSVM_HEADER.search(opening.excerpts[-1]) is not None
        case "svmlight":
            # Pairs with no target are as often another program's scores by class.
            rows = _from_first_pair(opening).lines
            labelled = [row for row in rows if _LABELLED_ROW.match(row)]
            return 2 * len(labelled) >= len(rows) and b"".join(rows).count(b":") > 1
        case "svm-scale":
            return len(opening.lines) > 2
    return True


def is_certain(format: Format, head: bytes, name: str) -> bool:
    """Whether a file that is read as `format` certainly has it, as a safe fix needs: most of its first lines parse."""
    opening, suffix = Opening(head), suffix_of(name)
    if format.grammar is None:
        return tabular.is_table(opening.text) and not strangers.by_name(name)
    if suffix not in OURS and strangers.lookalike_of_pairs(opening):
        return False
    if format is builtin_formats()["svmlight"]:
        opening = _from_first_pair(opening)
        if not _is_mostly_pairs(opening):
            return False
    if (keys := _KEYS_OF_TRAINED.get(format.name)) and not keys.search(opening.excerpts[0]):
        return False
    lines = fit(format, opening)
    if strangers.by_name(name):
        return lines.flawless == len(lines.lines) > 0
    return lines.is_most


def is_unmistakably(format: Format, head: bytes, name: str) -> bool:
    """Whether a file in a folder is of the format that the user named: it has its header, or rows that parse."""
    opening, known = Opening(head), builtin_formats()
    if not is_certain(format, head, name):
        return False
    if format is known["csv"]:
        is_numeric = suffix_of(name) in TABLES or strangers.is_mostly_numbers(opening, least=0.5)
        return is_numeric and identify(head, name) is format
    if format is known.get(format.name) and format.kind != "any":
        return detect(head) is format
    # Error recovery gets past a missing header, after which any numbers would do for a model's.
    return format.kind == "data" or fit(format, opening).lines[0]


def _by_grammar(opening: Opening, has_our_suffix: bool) -> Format | Stranger | None:
    """The first nominated format whose grammar reads most of the lines, or else the first that reads some."""
    known, damaged = builtin_formats(), None
    for format in _nominated(opening):
        if format.name not in known:
            # A plug-in's keywords and signature are its own word on which files are its.
            return format
        if variant := strangers.variant_of(format.name, opening):
            return variant
        if format is known["svmlight"]:
            # A damaged header outweighs the rows below it, since support vectors look like data.
            return damaged or _as_svmlight(_from_first_pair(opening), has_our_suffix)
        if fit(format, opening).is_most:
            return format
        if damaged is None and _is_damaged(format, opening, has_our_suffix):
            damaged = format
    return damaged


def _nominated(opening: Opening) -> Iterator[Format]:
    """The formats worth a try, the likeliest first."""
    known, words = builtin_formats(), opening.first_words
    first = decode(words[0]) if words else ""
    before_number = len(words) > 1 and words[1][:1] in b"+-0123456789"
    # Before a number, a keyword in another letter case is no column name.
    yield from _by_keyword(known.values(), first.lower() if before_number else first)
    if _PAIR_ROW.match(opening.text):
        # Settled without a look for plug-ins, which takes longer than checking a small file does.
        yield known["svmlight"]
    formats = [*plugins().formats.values(), *known.values()]
    yield from _by_keyword(plugins().formats.values(), first)
    for format in formats:
        if format.signature and any(map(format.signature.search, opening.excerpts)):
            yield format
    if _SAVER.match(opening.text) or _COUNTS_ONLY.match(opening.text) or _has_bare_counts(opening):
        yield known["saver-data"]
    if before_number or words[1:2] == [b"Version"] or first.startswith("@"):
        keywords = [keyword.split()[0] for format in formats for keyword in format.keywords]
        yield from _by_keyword(formats, nearest(first, keywords) or "")
    if b":" in opening.body and any(map(_PAIR.match, _from_first_pair(opening).lines)):
        yield known["svmlight"]


def _has_bare_counts(opening: Opening) -> bool:
    """Whether a SAVer header has lost its #: two counts stand above a row with as many features as they say."""
    if len(opening.lines) < 2 or not (counts := _BARE_COUNTS.fullmatch(opening.lines[0])):
        return False
    row = opening.lines[1]
    return b" " not in row and b"%d" % row.count(b",") == counts[1] != b"0"


def _by_keyword(formats: Iterable[Format], word: str) -> list[Format]:
    return [format for format in formats if any(keyword.split()[0] == word for keyword in format.keywords)]


def _is_damaged(format: Format, opening: Opening, has_our_suffix: bool) -> bool:
    """Whether a file is of a format although most of its first lines are faulty."""
    if format.name == "saver-data":
        return True
    lines, words = fit(format, opening), opening.first_words
    if words and _by_keyword([format], decode(words[0])):
        return lines.count > 0 or len(words) <= _SHORT_LINE or has_our_suffix
    if format.name == "mysvm" and _MYSVM_HEADER.search(opening.comments):
        return True
    if format.kind == "model" and format.signature and format.signature.match(opening.excerpts[0]):
        # It opens with a later line of the header, so the first was lost.
        return True
    return lines.count > 0 and (has_our_suffix or lines.lines[0])


def _from_first_pair(opening: Opening) -> Opening:
    """A target alone is an SVMlight row too, but shows nothing."""
    targets = _TARGETS_ALONE.match(opening.body)
    return Opening(opening.body[targets.end() :]) if targets and targets.end() else opening


def _is_mostly_pairs(opening: Opening) -> bool:
    """Whether a third of the words after the targets are pairs, which leaves room for slips."""
    words = [word for line in opening.lines for word in line[:200].partition(b"#")[0].split()[1:]]
    if not any(map(_PAIR.match, opening.lines)):
        return False
    if not words:
        return fit(builtin_formats()["svmlight"], opening).count > 0
    return 3 * sum(_PAIR_WORD.match(word) is not None for word in words) >= len(words)


def _as_svmlight(opening: Opening, has_our_suffix: bool) -> Format | Stranger | None:
    svmlight = builtin_formats()["svmlight"]
    if has_our_suffix:
        return svmlight if _is_mostly_pairs(opening) or fit(svmlight, opening).count else None
    if not _is_mostly_pairs(opening):
        return None
    # No SVM tool pads a number with a zero, as 06:00 has it.
    if (lookalike := strangers.lookalike_of_pairs(opening)) and _PADDED_NUMBER.search(opening.excerpts[0]):
        return lookalike
    return svmlight
