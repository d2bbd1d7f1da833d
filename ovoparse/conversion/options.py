"""The write options: what the user asks of the output, besides its format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import TypedDict

from ovoparse.ast.vocabulary import Task
from ovoparse.diagnostics.wording import listed

_WIDTH_LIMIT = 2**63
"""Indices are held as 64-bit integers."""


class TargetTool(StrEnum):
    """A program that needs a file to be written in its own way."""

    SAVER = auto()
    CAISAR = auto()


TOOLS = tuple(tool.value for tool in TargetTool)
TOOL_TITLES = {TargetTool.SAVER: "SAVer", TargetTool.CAISAR: "CAISAR"}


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
    """The keywords, once they are checked. None leaves a thing as the content has it."""

    rename: Mapping[str, str] = field(default_factory=dict)
    index_base: int | None = None
    width: int | None = None
    task: Task | None = None
    tool: TargetTool | None = None

    @property
    def are_default(self) -> bool:
        return self == WriteOptions()


def write_options(keywords: WriteKeywords) -> WriteOptions:
    """Raises a TypeError for an unknown keyword, and a ValueError for a value that it cannot have."""
    if unknown := keywords.keys() - WriteKeywords.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")

    index_base = keywords.get("index_base")
    if index_base not in (None, 0, 1):
        raise ValueError("index_base must be 0 or 1")

    task = _task(keywords.get("task"))

    width = keywords.get("width")
    if width is not None and not 1 <= width < _WIDTH_LIMIT:
        raise ValueError("width must be from 1 to 2^63−1")

    # Classes are known by their text, so {1: "yes"} means the class "1".
    given_names = keywords.get("rename") or {}
    rename = {str(old): str(new) for old, new in given_names.items()}

    return WriteOptions(rename=rename, index_base=index_base, width=width, task=task, tool=_tool(keywords))


def _task(name: str | None) -> Task | None:
    if name is None:
        return None
    if name not in (Task.CLASSIFICATION, Task.REGRESSION):
        raise ValueError("task must be 'classification' or 'regression'")
    return Task(name)


def _tool(keywords: WriteKeywords) -> TargetTool | None:
    name = keywords.get("tool")
    if name and name not in TOOLS:
        raise ValueError(f"the tool to write for is {listed(TOOLS)}, not {name!r}")
    if keywords.get("for_saver"):
        if name and name != TargetTool.SAVER:
            raise ValueError(f"a file is written for one tool, not for both saver and {name}")
        return TargetTool.SAVER
    return TargetTool(name) if name else None
