"""Reads data in bounded memory: parses, checks and lowers one window of whole lines at a time.

A file gives the same rows and the same diagnostics as it does in `pipeline.py`, where it is held whole.
"""

from collections.abc import Iterator

from ovoparse.diagnostics import Report
from ovoparse.formats.base import FileKind, Format
from ovoparse.model import Dataset
from ovoparse.request import Request
from ovoparse.streaming import windows
from ovoparse.streaming.census import Foresight
from ovoparse.streaming.stream import Stream
from ovoparse.system.input import Input


def batches(
    file: Input,
    format: Format,
    request: Request,
    report: Report,
    *,
    byte_range: tuple[int, int] | None = None,
    eager: bool = False,
) -> Iterator[Dataset]:
    """A Dataset for each window while there is no error. The rest of the file is still checked.

    With `eager`, each batch is final: its `y` is of the kind that the whole file's is, the rows before the
    first error are given too, and reading stops with that window. Without it, early batches may have numbers
    where later ones have texts or lists.
    """
    request = request.without_ast()
    stream = Stream(file, format, request, report, eager=eager, foresight=Foresight(file, format, request))
    if byte_range is None:
        return stream.read(windows.whole_file(file, format))
    if format.kind != FileKind.DATA or not format.can_stream(file, request.earlier):
        raise ValueError(f"{format.name} files can change their layout midway, so they cannot be read by byte range")
    return stream.read_range(*byte_range)
