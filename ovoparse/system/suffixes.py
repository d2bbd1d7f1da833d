"""What a file's name says about its content."""

import os

OURS = {
    ".ovo": "model",
    ".model": "model",
    ".svm": "any",
    ".libsvm": "any",
    ".svmlight": "any",
    ".range": "ranges",
    ".arff": "data",
}
"""The suffixes of SVM files, and the kind of file that each promises."""
TABLES = (".csv", ".tsv")
_PACKED = (".gz", ".bz2", ".xz", ".zip")


def suffix_of(name: str) -> str:
    """The suffix in lower case. That of a packed file is the one before its packing's."""
    stem, suffix = os.path.splitext(name.lower())
    if suffix in _PACKED:
        return os.path.splitext(stem)[1]
    return suffix


def promised_kind(name: str) -> str:
    """The kind of file that a name leads one to expect: "model", "data", "ranges" or "any"."""
    return OURS.get(suffix_of(name), "any")
