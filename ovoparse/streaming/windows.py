"""Cuts a file into windows, of which the first is long enough for the format's reader to start with."""

from collections.abc import Iterator
from typing import NamedTuple

from ovoparse.diagnostics import Source
from ovoparse.formats import Format
from ovoparse.system import input
from ovoparse.system.input import Input


class Window(NamedTuple):
    """Whole lines, and whether they are the file's last."""

    source: Source
    is_last: bool


def whole_file(file: Input, format: Format) -> Iterator[Window]:
    windows = map(Window._make, file.windows(input.WINDOW))
    # No name holds the first window, which would keep it in memory for as long as the file is read.
    yield _first_window(windows, format)
    yield from windows


def _first_window(windows: Iterator[Window], format: Format) -> Window:
    source, is_last = next(windows)
    while not is_last and not format.shows_layout(source):
        following, is_last = next(windows)
        source = Source(source.name, source.data + following.data)
    return Window(source, is_last)


def byte_range(file: Input, start: int, end: int) -> Iterator[Window]:
    """The lines that begin in a range. None counts as the last, since the checks of a whole file need all of it."""
    for source in file.part(start, end, input.WINDOW):
        yield Window(source, is_last=False)


def opening(file: Input, format: Format) -> Source:
    """The whole lines that begin in the file's head, and more if those do not show the layout."""
    size = len(file.head)
    while True:
        source = next(file.part(0, size, size))
        is_whole_file = len(source.data) < size
        if is_whole_file or format.shows_layout(source):
            return source
        size = 2 * len(source.data)
