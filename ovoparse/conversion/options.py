"""What the user asks of a conversion, and which format that means."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Literal, TypedDict

from ovoparse.conversion.files import PACKED, Writable
from ovoparse.diagnostics.wording import listed

Kind = Literal["model", "data", "ranges"]

WRITTEN: Mapping[Kind, tuple[str, ...]] = {
    "model": ("libsvm", "ovo", "liblinear", "svmlight-model", "mysvm"),
    "data": ("svmlight", "csv", "saver-data", "mysvm"),
    "ranges": ("svm-scale",),
}
"""The first of each kind is for what came from no file."""
FORMATS = tuple(dict.fromkeys(name for names in WRITTEN.values() for name in names))
_SUFFIXES = {
    ".ovo": ("ovo",),
    ".model": ("libsvm", "liblinear", "svmlight-model"),
    ".libsvm": ("libsvm", "svmlight"),
    ".svm": ("svmlight", "mysvm"),
    ".svmlight": ("svmlight", "svmlight-model"),
    ".csv": ("csv", "saver-data"),
    ".range": ("svm-scale",),
}
TOOLS = ("saver", "caisar")
"""The programs that need a file to be written in their own way."""
_NOUNS = {"model": "a model", "data": "data", "ranges": "ranges"}


class ConversionWarning(UserWarning):
    """What was written predicts the same, but something was dropped or deserves a look."""


class WriteKeywords(TypedDict, total=False):
    """The keywords that every writing function takes. docs/converting.md explains each."""

    rename: Mapping[str, str] | Mapping[int, str] | Mapping[str, int] | Mapping[int, int] | None
    index_base: int | None
    width: int | None
    task: str | None
    for_saver: bool
    tool: str | None


@dataclass(frozen=True)
class WriteOptions:
    rename: Mapping[str, str] = field(default_factory=dict)
    index_base: int | None = None
    width: int | None = None
    task: str | None = None
    for_saver: bool = False
    for_caisar: bool = False


def wishes_from(options: WriteKeywords) -> WriteOptions:
    if unknown := options.keys() - WriteKeywords.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if options.get("index_base") not in (None, 0, 1):
        raise ValueError("index_base must be 0 or 1")
    if options.get("task") not in (None, "classification", "regression"):
        raise ValueError("task must be 'classification' or 'regression'")
    if (width := options.get("width")) is not None and not 1 <= width < 2**63:
        raise ValueError("width must be from 1 to 2^63−1")
    rename = {str(old): str(new) for old, new in (options.get("rename") or {}).items()}
    tool = options.get("tool") or ("saver" if options.get("for_saver") else None)
    if tool not in (None, *TOOLS):
        raise ValueError(f"the tool to write for is {listed(TOOLS)}, not {tool!r}")
    if options.get("for_saver") and tool != "saver":
        raise ValueError(f"a file is written for one tool, not for both saver and {tool}")
    return WriteOptions(
        rename=rename,
        index_base=options.get("index_base"),
        width=width,
        task=options.get("task"),
        for_saver=tool == "saver",
        for_caisar=tool == "caisar",
    )


def formats_for_name(target: Writable) -> tuple[str, ...]:
    """The formats that a file's suffix may stand for."""
    if not isinstance(target, str | os.PathLike):
        return ()
    path = PurePath(os.fspath(target).lower())
    return _SUFFIXES.get(PurePath(path.stem).suffix if path.suffix in PACKED else path.suffix, ())


def _formats_of_tool(wishes: WriteOptions) -> tuple[str, tuple[str, ...]]:
    if wishes.for_saver:
        return "SAVer", ("ovo", "saver-data")
    if wishes.for_caisar:
        return "CAISAR", ("ovo",)
    return "", ()


def chosen_format(kind: Kind, asked: str | None, suggested: tuple[str, ...], own: str, wishes: WriteOptions) -> str:
    """The format that is asked for, or else one that the suffix suggests, or else the content's own."""
    if asked is not None and asked not in FORMATS:
        raise ValueError(f"{asked!r} cannot be written; the formats that can are {listed(FORMATS, 'and')}")
    tool, its_formats = _formats_of_tool(wishes)
    wanted = (asked,) if asked else its_formats or suggested or WRITTEN[kind]
    if not (fitting := [name for name in wanted if name in WRITTEN[kind]]):
        raise ValueError(f"{wanted[0]} does not hold {_NOUNS[kind]}; write {listed(WRITTEN[kind])}")
    format = own if own in fitting else fitting[0]
    if its_formats and format not in its_formats:
        raise ValueError(f"{tool} reads {listed(its_formats, 'and')}, not {format}")
    if wishes.task and kind != "model":
        raise ValueError(f"a task belongs to a model, not to {_NOUNS[kind]}")
    if kind == "ranges" and wishes != WriteOptions():
        raise ValueError("ranges are written as they are, and take no options")
    return format
