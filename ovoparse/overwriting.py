"""Refuses an output that would replace an input, or another file that it was not plainly meant for."""

import os
import stat
import sys
from collections.abc import Iterable
from typing import NamedTuple, TypeGuard

from ovoparse.diagnostics import InvalidFile
from ovoparse.request import Request, format_for
from ovoparse.system.input import opened
from ovoparse.system.output import FilePath, descriptor_of


class Content(NamedTuple):
    """What a file holds. A part of a model, such as its parameters, counts as one."""

    format: str
    is_model: bool


class _FileId(NamedTuple):
    """What all the names of a file, its links and its open streams have in common."""

    device: int
    inode: int


def refusal(target: object, why: str) -> ValueError:
    """The error for an output that is not written. `why` goes on from the target's name."""
    return ValueError(f"{target} {why}, so it is left as it is; --overwrite (overwrite=True) replaces it")


def is_input(target: object, inputs: Iterable[object]) -> bool:
    """Whether the target is the same regular file as an input, under any name, as a stream, or through a link."""
    written = _file_id(target, standard=sys.stdout)
    if written is None:
        return False
    return any(written == _file_id(source, standard=sys.stdin) for source in inputs)


def protect_inputs(target: object, inputs: Iterable[object]) -> None:
    """Raises ValueError if the target is one of the inputs."""
    if not is_input(target, inputs):
        return
    if is_named_file(target):
        raise refusal(target, "is an input")
    # A stream, such as one that the shell has redirected, cannot be replaced atomically, so no option allows it.
    raise ValueError("the output goes to a file that is also an input, so nothing is written")


def protect_model(target: object) -> None:
    """Raises ValueError if the target holds a model. For an output that is no model itself."""
    old = content_of(target)
    if old and old.is_model:
        raise refusal(target, f"holds a model ({old.format})")


def is_named_file(target: object) -> TypeGuard[FilePath]:
    """Whether writing to the target would replace an existing file."""
    if target == "-" or not isinstance(target, str | os.PathLike):
        return False
    # A name such as /dev/stdout stands for an open stream, which is written to and not replaced.
    return os.path.isfile(target) and descriptor_of(target) is None


def content_of(target: object) -> Content | None:
    """What writing to the target would replace, if that is in a known format."""
    if not is_named_file(target):
        return None
    try:
        with opened(target) as file:
            format = format_for(file, Request())
    except (InvalidFile, PermissionError):
        return None
    return Content(format.name, is_model=format.holds_model(file.head))


def _file_id(file: object, *, standard: object) -> _FileId | None:
    """None for all but a regular file. `-` is the `standard` stream."""
    if isinstance(file, str) and file == "-":
        file = standard
    try:
        if isinstance(file, str | os.PathLike):
            status = os.stat(file)
        elif hasattr(file, "fileno"):
            status = os.stat(file.fileno())
        else:
            return None
    except (OSError, ValueError):
        # Text that is given in place of a path, and a stream in memory, are no files.
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return _FileId(status.st_dev, status.st_ino)
