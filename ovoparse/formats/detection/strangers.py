"""Says what a text file in none of our formats seems to be. Nothing is read or changed on this evidence."""

import re
from dataclasses import replace

from ovoparse.diagnostics import Code
from ovoparse.formats.detection.opening import WORDS_WIDTH, Opening
from ovoparse.system.binary import Stranger
from ovoparse.system.suffixes import suffix_of

# The help that goes with a verdict.
_GRAMMAR = "--grammar or a plug-in can add its format; see docs/new-format.md"
_PMML_GRAMMAR = "--grammar can add its format; examples/pmml/pmml.lark reads the SVMs that sklearn2pmml writes"
_NO_SVM = "ovoparse reads SVM models and their data; `ovoparse formats` lists the formats"
_NAME_IT = "`ovoparse formats` lists the formats; --format names one, and --grammar adds one"

_PROGRAMS = "bat c cc cpp cs css cu cxx go h hpp java js jl kt lark lua php pl pm py pyi r rb rs scala sh sql swift ts"
SOURCE_CODE = frozenset(f".{suffix}" for suffix in _PROGRAMS.split())
"""The suffixes of programs."""


def _unknown(what: str, help: str = _NO_SVM, *, may_be_ours: bool = False) -> Stranger:
    """A file in no format of models or data. A plain `Stranger` is in one that we know of, but do not read."""
    return Stranger(what, help, code=Code.UNKNOWN_FORMAT, may_be_ours=may_be_ours)


UNKNOWN_TEXT = _unknown(
    "text in no known format: it has no SVM file's header, and is no plain table of numbers", _NAME_IT
)

_VARIANTS = {
    "libsvm": (rb"^scaling +[0-9]+:", Stranger("a model of PCL's fork of LIBSVM, which scales its inputs", _GRAMMAR)),
}

# The first that matches counts, so each particular kind of XML or JSON stands before the general one.
# `re` compiles them only when they are needed, which for a sound file is never.
_SIGNATURES = (
    (
        rb"\Aversion https://\S*(?:git-lfs|hawser)",
        _unknown(
            "a Git LFS pointer, not the file that it stands for", "`git lfs pull` fetches the file", may_be_ours=True
        ),
    ),
    (
        rb"\A\S*/annex/objects/",
        _unknown(
            "a git-annex pointer, not the file that it stands for", "`git annex get` fetches the file", may_be_ours=True
        ),
    ),
    (
        rb"(?i)\A\s*(?:<!doctype html|<html|40[34]:? (?:not found|forbidden))",
        _unknown("a web page", "if a download gave this, fetch the raw file and not its page", may_be_ours=True),
    ),
    (
        rb'\A\s*\{\s*"opencv_ml_svm"',
        Stranger("an SVM of OpenCV in JSON", "load it with OpenCV, and save it under a name that ends in .xml or .yml"),
    ),
    (rb"opencv[-_]ml[-_]svm\b", Stranger("an SVM of OpenCV", "--format opencv reads it")),
    (
        rb"opencv-(?:cascade|haar)-classifier|<stageType>|<opencv_storage>\s*<cascade\b",
        Stranger("a cascade classifier of OpenCV, which is no SVM", _NO_SVM),
    ),
    (rb"opencv[-_]ml[-_]|opencv-object-detector", Stranger("a model of OpenCV other than cv::ml::SVM", _NO_SVM)),
    (rb"<opencv_storage|\A%YAML:1", Stranger("a file of OpenCV that does not open with an SVM", _NO_SVM)),
    (rb"<PMML\b", Stranger("a PMML model", _PMML_GRAMMAR)),
    (rb"(?m)^(?:Classifier for classes: |BinarySMO\b)", Stranger("a model as Weka prints it", _GRAMMAR)),
    (rb"\A%%MatrixMarket", Stranger("a Matrix Market file", "read it with SciPy and give it to ovoparse.Dataset")),
    (
        rb"\A## (?:LambdaMART|MART|RankNet|RankBoost|AdaRank|Coordinate|ListNet|Random F)",
        Stranger("a RankLib model", _NO_SVM),
    ),
    (rb"\AALGORITHM: *[0-9]+\s+DIMENSION:", Stranger("a BudgetedSVM model", _GRAMMAR)),
    (rb"\Abooster\[[0-9]+\]|\A0:\[\S+<|\A\{\s*\"learner\"", Stranger("an XGBoost model", _NO_SVM)),
    (rb"\Atree\s+(?:version|num_class)=", Stranger("a LightGBM model", _NO_SVM)),
    (rb"\Aversion: *[0-9]+\s+cost-factor:", Stranger("a CRF++ model", _NO_SVM)),
    (rb"\A[0-9]+ [0-9]+\s*\n</s> ", Stranger("a word2vec model", _NO_SVM)),
    (rb"\A(?:ccopy_reg\s|csklearn\.|\([dl]p[01]\n)", Stranger("a Python pickle", "see docs/scikit-learn.md")),
    (rb"\A(?:shared |[-+0-9.:, ]*(?:'\S*)? ?)\|\w* +[^|\n]+\n", Stranger("Vowpal Wabbit data", _GRAMMAR)),
    (rb"\A\S+(?: [0-9]+:[0-9]+:[0-9]+\.[0-9]+){2}", Stranger("LIBFFM data, of field:index:value", _GRAMMAR)),
    (rb"\A\s*<(?:\?xml|!--|!DOCTYPE|[A-Za-z][\w:.-]*(?:>\s*<|\s+[\w:]+=))", _unknown("XML", _GRAMMAR)),
    (rb"\A\s*(?:\{\s*[\"}]|\[[\s\[]*(?:[{\"\]]|[-+0-9.eE]+\s*[,\]]))", _unknown("JSON", _GRAMMAR)),
    (rb"\A%YAML", _unknown("YAML", _GRAMMAR)),
    (rb"\A#!/", _unknown("a script")),
)

_NUMBER = re.compile(rb"[-+.0-9eE]+")
_FEWEST_LINES = 3
"""Fewer lines of text are nobody's model. A failed download or an error message leaves such a file."""
_WORD_VECTORS = re.compile(rb"[0-9]+ (?P<dimension>[0-9]+)")
_FEWEST_LDA_LENGTHS = 3
"""With rows of fewer lengths, a class label may equal its row's length by chance."""
_WORD_BREAK = re.compile(rb"[\s,;:]+")
_CLOCK_TIME = re.compile(rb"(?:[01]?[0-9]|2[0-4]):[0-5][0-9]")


def variant_of(format: str, opening: Opening) -> Stranger | None:
    """The relative of a built-in format that a file is, though most of it parses as that format."""
    if format not in _VARIANTS:
        return None
    signature, stranger = _VARIANTS[format]
    if re.search(signature, opening.excerpt, re.MULTILINE):
        return stranger
    return None


def by_content(opening: Opening) -> Stranger | None:
    """What a file is, if it has a signature that leaves no doubt."""
    for signature, stranger in _SIGNATURES:
        if any(re.search(signature, excerpt) for excerpt in opening.excerpts):
            return stranger
    if _is_word_vectors(opening):
        return Stranger("a word2vec model", _NO_SVM)
    return None


def _is_word_vectors(opening: Opening) -> bool:
    """Two counts, and then rows of a different word each and as many numbers as the second count says."""
    if len(opening.lines) < _FEWEST_LINES:
        return False
    counts = _WORD_VECTORS.fullmatch(opening.lines[0])
    if not counts:
        return False
    rows = [line.split() for line in opening.lines[1:]]
    words = {row[0] for row in rows if not _NUMBER.fullmatch(row[0])}
    nb_numbers = len(rows[0]) - 1
    return 2 * len(words) > len(rows) and b"%d" % nb_numbers == counts["dimension"]


def by_name(name: str) -> Stranger | None:
    """What a file is, if its suffix says that it is none of ours."""
    if suffix_of(name) in SOURCE_CODE:
        return _unknown("source code")
    return None


def lookalike_of_pairs(opening: Opening) -> Stranger | None:
    """The other reading of rows that parse as SVMlight data, if they have one."""
    rows = [line.partition(b"#")[0].split() for line in opening.lines]
    pairs = [word for row in rows for word in row if b":" in word]
    if not pairs:
        return None
    how = "if it is SVMlight data, say so with --format svmlight"
    if all(map(_CLOCK_TIME.fullmatch, pairs)):
        return _unknown("a list of clock times", how)
    lengths = {len(row) for row in rows}
    if len(lengths) >= _FEWEST_LDA_LENGTHS and all(row[0] == b"%d" % (len(row) - 1) for row in rows):
        return _unknown("LDA-C data, whose rows open with their length", how)
    return None


def unrecognised(opening: Opening) -> Stranger:
    """The last word on a file. One that has no words of its own may be what is left of an SVM file."""
    if not opening.lines:
        return _unknown("nothing but comments", _NAME_IT, may_be_ours=True)
    if is_mostly_numbers(opening):
        how = "if a header was lost, restore it; --format csv or --format mysvm reads the rows and shows their faults"
        return _unknown("numbers with no header and no regular rows", how, may_be_ours=True)
    if len(opening.lines) < _FEWEST_LINES:
        return replace(UNKNOWN_TEXT, may_be_ours=True)
    return UNKNOWN_TEXT


def is_mostly_numbers(opening: Opening, least: float = 0.85) -> bool:
    """Whether at `least` that share of the first words are numbers. The rest may be class names."""
    words = [word for line in opening.lines for word in _WORD_BREAK.split(line[:WORDS_WIDTH]) if word]
    nb_numbers = sum(_NUMBER.fullmatch(word) is not None for word in words)
    return nb_numbers >= least * len(words)
