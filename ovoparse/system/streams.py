"""Sets up the standard streams of the command."""

import os
import sys
from typing import TextIO

_STDOUT = 1
_STDERR = 2


def prepare() -> None:
    """Make redirected output UTF-8, whatever the locale, and put something in the place of a closed stream."""
    if sys.stdout is None:
        # Opened for reading, so that a result which goes nowhere is an error when it is written.
        sys.stdout = _null_stream(_STDOUT, os.O_RDONLY)
    if sys.stderr is None:
        sys.stderr = _null_stream(_STDERR, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def abandon(stream: TextIO) -> None:
    """Send what a failed stream still holds to nowhere, so that it does not fail again at exit."""
    _open_null_as(stream.fileno(), os.O_WRONLY)


def _null_stream(descriptor: int, mode: int) -> TextIO:
    _open_null_as(descriptor, mode)
    return open(descriptor, "w", encoding="utf-8", closefd=False)


def _open_null_as(descriptor: int, mode: int) -> None:
    null = os.open(os.devnull, mode)
    # If the descriptor was closed, it may be the lowest free one, and so the one that was just opened.
    if null != descriptor:
        os.dup2(null, descriptor)
        os.close(null)
