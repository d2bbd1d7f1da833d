"""Tells text from other files, and names those that people take for SVM files by their magic numbers."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable

from ovoparse.diagnostics import Code
from ovoparse.light_dataclass import light_dataclass

MAGIC_SAMPLE = 64
"""So many bytes show a magic number, or UTF-16."""
BINARY_SAMPLE = 1024
"""So many bytes are searched for zeros, which text does not have."""

_SAVE_AS_CSV = "save the sheet as CSV"
_ONLY_TEXT = "ovoparse reads text; `ovoparse formats` lists the formats"
_FROM_PYTHON = "if it holds a scikit-learn SVM and you trust it, load it in Python; see docs/scikit-learn.md"


@light_dataclass
class Stranger:
    """What a file that ovoparse does not read seems to be, and what helps.

    It `may_be_ours` if it can be the remains of an SVM file, or stand in for one.
    """

    what: str
    help: str
    code: Code = Code.UNSUPPORTED
    may_be_ours: bool = False

    @property
    def message(self) -> str:
        return f"this seems to be {self.what}"


# Patterns of a file's first bytes.
_MAGIC = (
    (rb"\x80[\x02-\x05]", Stranger("a Python pickle", _FROM_PYTHON)),
    (rb"\x93NUMPY", Stranger("a NumPy array", "load it in Python and give it to ovoparse.Dataset; see docs/api.md")),
    (rb"\x89HDF\r\n", Stranger("an HDF5 file", _ONLY_TEXT)),
    (rb"\xd0\xcf\x11\xe0", Stranger("an Excel workbook or another Office file", _SAVE_AS_CSV)),
    (rb"\xac\xed\x00\x05", Stranger("a serialised Java object, such as a Weka model", _ONLY_TEXT)),
    (rb"MATLAB [0-9.]+ MAT-file", Stranger("a MATLAB file", _ONLY_TEXT)),
    (rb"RD[XA][23]\n|X\n\x00\x00\x00", Stranger("an R object", "write.svm in e1071 saves a model as LIBSVM text")),
    (rb"PAR1[\x00-\x1f]", Stranger("a Parquet table", "save the table as CSV")),
    (rb"%PDF-", Stranger("a PDF document", _ONLY_TEXT, Code.UNKNOWN_FORMAT)),
    (rb"binf[\x00-\x08]|\{L\x00\x00", Stranger("an XGBoost model", _ONLY_TEXT)),
    (rb"\n.\n.<(?:unk|pad|s)>[\x15\x18]", Stranger("a SentencePiece model", _ONLY_TEXT)),
)
# Patterns of the name of a file in a zip archive.
_MEMBERS = (
    (r"xl/", Stranger("an Excel workbook", _SAVE_AS_CSV)),
    (r"content\.xml$", Stranger("an OpenDocument workbook or text", _SAVE_AS_CSV)),
    (r"(?:.*/)?data\.pkl$", Stranger("a PyTorch model", _ONLY_TEXT)),
    (r".*\.npy$", Stranger("an archive of NumPy arrays", "load it in Python and give it to ovoparse.Dataset")),
)


def by_magic(start: bytes) -> Stranger | None:
    """What a file is, if its first bytes are a magic number."""
    for magic, stranger in _MAGIC:
        if re.match(magic, start, re.DOTALL):
            return stranger
    return None


def by_members(names: Iterable[str]) -> Stranger | None:
    """What a zip archive is, if it is a document and no packed file."""
    for name in names:
        for member, stranger in _MEMBERS:
            if re.match(member, name):
                return stranger
    return None


def is_utf16(start: bytes) -> bool:
    if start.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return True
    # In UTF-16, every second byte of ASCII text is zero, and no other.
    is_half_zeros = start.count(0) == len(start) // 2 > 1
    return is_half_zeros and not (any(start[::2]) and any(start[1::2]))


def is_binary(head: bytes) -> bool:
    """A single zero byte may be damage to a text, unless it is early in a first line that does not start as ASCII."""
    if head[:BINARY_SAMPLE].count(0) > 1:
        return True
    first_line, _, _ = head[:MAGIC_SAMPLE].partition(b"\n")
    return 0 in first_line and not first_line[:1].isascii()
