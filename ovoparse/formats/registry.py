"""The formats that there are: built-in ones, plug-ins, and those that are just a grammar file."""

import os
import re
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from pathlib import Path

from ovoparse.formats.base import FileKind, Format
from ovoparse.formats.csv import CSV
from ovoparse.formats.mysvm.format import MYSVM
from ovoparse.formats.plugins import Plugins, load_plugins
from ovoparse.formats.subject import subject_of
from ovoparse.syntax.grammar.loading import builtin_folder

OVO = Format(
    name="ovo",
    grammar=builtin_folder() / "ovo.lark",
    description="one-versus-one classifier of SAVer and CAISAR",
    keywords=("ovo",),
    # The kernel's line. A comma or a semicolon after the word would make it a cell of a table.
    signature=re.compile(rb"^(?:linear|rbf|poly(?:nomial)?)\b(?![,;])[^A-Za-z\n]*(?:$|gamma|auto|scale)", re.MULTILINE),
)
LIBSVM = Format(
    name="libsvm",
    grammar=builtin_folder() / "libsvm.lark",
    description="LIBSVM model",
    keywords=("svm_type", "kernel_type", "total_sv"),
    signature=re.compile(rb"^(?:svm_type|kernel_type|total_sv|nr_sv) ", re.MULTILINE),
)
LIBLINEAR = Format(
    name="liblinear",
    grammar=builtin_folder() / "liblinear.lark",
    description="LIBLINEAR model",
    keywords=("solver_type", "nr_feature"),
    signature=re.compile(rb"^(?:solver_type|nr_feature) ", re.MULTILINE),
)
TINYSVM = Format(
    name="tinysvm",
    grammar=builtin_folder() / "tinysvm.lark",
    description="TinySVM model",
    keywords=("TinySVM",),
    signature=re.compile(rb"# number of SVs/BSVs"),
)
SVMLIGHT_MODEL = Format(
    name="svmlight-model",
    grammar=builtin_folder() / "svmlight_model.lark",
    description="SVMlight, SVM-rank or SVM-perf model",
    keywords=("SVM-light",),
    signature=re.compile(rb"\ASVM-\w+ Version|^\S* *# kernel type", re.MULTILINE),
)
OPENCV = Format(
    name="opencv",
    grammar=builtin_folder() / "opencv.lark",
    description="SVM of OpenCV, in XML or YAML",
    signature=re.compile(
        # The model's usual name, or its type in OpenCV 2.
        rb'^(?:.*>)?\s*<?opencv_ml_svm[>:]|(?:type_id="|!!)opencv-ml-svm\b'
        # Or, under a name of the caller's choice, its first key in a file of OpenCV's.
        rb"|(?:<opencv_storage>|%YAML:1)[\s\S]*\bsvm(?:Type|_type)[>:]",
        re.MULTILINE,
    ),
)
# Data has no keywords. `detection/` knows these two by the look of their rows.
SVMLIGHT = Format(
    name="svmlight",
    grammar=builtin_folder() / "svmlight.lark",
    description="sparse data of SVMlight, LIBSVM and scikit-learn",
    kind=FileKind.DATA,
)
SAVER_DATA = Format(
    name="saver-data",
    grammar=builtin_folder() / "saver_data.lark",
    description="SAVer data set",
    kind=FileKind.DATA,
)
# Its header may stand below any number of comments, so `detection/arff_header.py` looks for it.
ARFF = Format(
    name="arff",
    grammar=builtin_folder() / "arff.lark",
    description="data set of Weka, dense or sparse",
    kind=FileKind.DATA,
)
SVM_SCALE = Format(
    name="svm-scale",
    grammar=builtin_folder() / "svm_scale.lark",
    description="range file of svm-scale",
    kind=FileKind.RANGES,
    signature=re.compile(
        # The letter of a section, and two bounds below it.
        rb"\A\s*([xyXY])(?: \1)?\s*\n(?:.*\n)?\s*\S+[ \t]+\S"
        # Or, where the letter was lost, the usual bounds and two ranges.
        rb"|\A\s*-?[01] 1\s*\n[0-9]+ \S+ \S+\s*\n[0-9]+ ",
        re.MULTILINE,
    ),
)

_BUILTIN = (OVO, LIBSVM, LIBLINEAR, TINYSVM, SVMLIGHT_MODEL, MYSVM, OPENCV, SVMLIGHT, SAVER_DATA, ARFF, CSV, SVM_SCALE)
"""In the order in which they are listed, and in which detection tries them."""


@cache
def builtin_formats() -> dict[str, Format]:
    return {format.name: format for format in _BUILTIN}


def is_builtin(format: Format) -> bool:
    """The name does not tell, since a user's grammar is named after its file."""
    return format is builtin_formats().get(format.name)


@cache
def plugins() -> Plugins:
    return load_plugins(builtin_names=builtin_formats())


def plugin_with_grammar(path: str | os.PathLike[str]) -> Format | None:
    for format in plugins().formats.values():
        if format.grammar and os.path.samefile(format.grammar, path):
            return format
    return None


def all_formats() -> dict[str, Format]:
    return {**builtin_formats(), **plugins().formats}


def format_named(name: str) -> Format:
    # The built-in formats come first, since a look for plug-ins takes longer than checking a small file does.
    found = builtin_formats().get(name) or plugins().formats.get(name)
    if found:
        return found
    if name in plugins().broken:
        raise ValueError(f"the plug-in for {name} is broken: {plugins().broken[name]}")
    raise ValueError(f"there is no format {name!r}; the formats are {', '.join(all_formats())}")


def format_of_grammar(path: str | os.PathLike[str]) -> Format:
    """The format that a grammar file defines. It runs no code of the user's."""
    format = Format(name=Path(path).stem, grammar=path)
    ebnf = format.compiled_grammar().written
    if base := format_extended_by(ebnf.names):
        return replace(base, name=format.name, grammar=path, description="", keywords=(), signature=None)
    return replace(format, kind=FileKind(subject_of(ebnf)))


def format_extended_by(rule_names: Collection[str]) -> Format | None:
    """The built-in format with a transformer of its own, if any, that a grammar with these rules is a dialect of."""
    for format in _BUILTIN:
        if format.dialect_rule and format.dialect_rule in rule_names:
            return format
    return None
