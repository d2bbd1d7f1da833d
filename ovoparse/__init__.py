"""Read, check and evaluate SVM text files."""

from ovoparse.api import check, iter_data, load_data, load_model, load_ranges, parse, repair
from ovoparse.diagnostics import Diagnostic, FileWarning, InvalidFile
from ovoparse.formats import Format, FormatTransformer
from ovoparse.model import Dataset, IndexBaseWarning, Model

__all__ = [
    "Dataset",
    "Diagnostic",
    "FileWarning",
    "Format",
    "FormatTransformer",
    "IndexBaseWarning",
    "InvalidFile",
    "Model",
    "check",
    "iter_data",
    "load_data",
    "load_model",
    "load_ranges",
    "parse",
    "repair",
]
