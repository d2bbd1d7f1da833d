"""Refuses an output that would replace an input, or another file that it was not plainly meant for."""

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from ovoparse.diagnostics import InvalidFile
from ovoparse.request import Request, format_for
from ovoparse.system.input import opened
from ovoparse.system.output import FilePath, descriptor_of


class Content(NamedTuple):
    """What a file holds. A part of a model, such as its parameters, counts as one."""

    format: str
    is_model: bool


def refusal(target: object, why: str) -> ValueError:
    return ValueError(f"{target} {why}, so it is left as it is; --overwrite (overwrite=True) replaces it")


def is_input(target: object, inputs: Iterable[object]) -> bool:
    """Whether the target is the same regular file as an input, under any name, as a stream, or through a link."""
    written = _identity(target, sys.stdout)
    return written is not None and any(written == _identity(source, sys.stdin) for source in inputs)


def protect_inputs(target: object, inputs: Iterable[object]) -> None:
    if not is_input(target, inputs):
        return
    if is_named_file(target):
        raise refusal(target, "is an input")
    raise ValueError("the output goes to a file that is also an input, so nothing is written")


def protect_model(target: object) -> None:
    """For an output that is no model itself."""
    if (old := content_of(target)) and old.is_model:
        raise refusal(target, f"holds a model ({old.format})")


def is_named_file(target: object) -> bool:
    """Whether writing to the target would replace an existing file."""
    if target == "-" or not isinstance(target, str | os.PathLike):
        return False
    return os.path.isfile(target) and descriptor_of(target) is None


def content_of(target: object) -> Content | None:
    """What writing to the target would replace, if that is in a known format."""
    if not (is_named_file(target) and isinstance(target, str | os.PathLike)):
        return None
    try:
        with opened(target) as file:
            format = format_for(file, Request())
    except (InvalidFile, PermissionError):
        return None
    return Content(format.name, is_model=format.holds_model(file.head))


def _identity(file: object, standard: object) -> tuple[int, int] | None:
    """The device and inode of a regular file. `-` is the `standard` stream."""
    if isinstance(file, str) and file == "-":
        file = standard
    # Text that is given in place of a path, and a stream in memory, are no files.
    with suppress(OSError, ValueError):
        place: FilePath | int
        if isinstance(file, str | os.PathLike):
            place = file
        elif hasattr(file, "fileno"):
            place = file.fileno()
        else:
            return None
        status = os.stat(place)
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None
