"""Bytes from a file, and spans in them. Lines and columns are worked out only when asked for."""

from codecs import BOM_UTF8
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

NEWLINE = ord("\n")

_BLOCK = 1 << 18
"""Lines are counted once for each block of this many bytes, so that a place late in a large file is quick to find."""
_EXCERPT_REACH = 240
"""The bytes of each part of an excerpt: enough for what a renderer shows, even in characters of four bytes."""
_STRIP_STEP = 256
"""Trailing whitespace is looked for in pieces of this size, so as not to copy all the text before it."""


def decode(data: bytes) -> str:
    """Turn a file's bytes into text that `encode` turns back into the same bytes."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    """The inverse of `decode`."""
    return text.encode("utf-8", "surrogateescape")


@dataclass(frozen=True, eq=False)
class Source:
    """A file, or a window of whole lines from one that starts at byte `offset` and line `first_line`."""

    name: str
    data: bytes = field(repr=False)
    offset: int = 0
    first_line: int = 1
    skipped_lines: Callable[[], int] = field(default=int, repr=False)
    """Counts the lines before the window that were never read, which is worth doing only for a message."""

    @property
    def start(self) -> int:
        """Where the text starts: after a byte-order mark, which editors do not show."""
        if self.offset == 0 and self.data.startswith(BOM_UTF8):
            return len(BOM_UTF8)
        return 0

    @cached_property
    def _lines_before_block(self) -> list[int]:
        """The number of line ends before each block, as far as `line` has needed them."""
        return [0]

    @cached_property
    def _is_ascii(self) -> bool:
        return self.data.isascii()

    def line(self, offset: int) -> int:
        """The number of a byte's line in the whole file, from 1."""
        counts = self._lines_before_block
        block = offset // _BLOCK
        while len(counts) <= block:
            piece = np.frombuffer(self.data, np.uint8, count=_BLOCK, offset=(len(counts) - 1) * _BLOCK)
            counts.append(counts[-1] + int(np.count_nonzero(piece == NEWLINE)))
        lines_in_block = self.data.count(b"\n", block * _BLOCK, offset)
        return self.first_line + self.skipped_lines() + counts[block] + lines_in_block

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column of a byte, both from 1; the column counts characters."""
        start = self.line_start(offset)
        # A very long line would be decoded again for each fault on it, and in ASCII bytes are characters.
        if offset - start > _BLOCK and self._is_ascii:
            return self.line(offset), 1 + offset - start
        return self.line(offset), 1 + len(decode(self.data[start:offset]))

    def line_start(self, offset: int) -> int:
        """Where the line of a byte starts."""
        newline = self.data.rfind(b"\n", 0, offset)
        if newline < 0:
            return min(self.start, offset)
        return newline + 1

    def line_end(self, offset: int) -> int:
        """Where the line's newline is, or the end of the text."""
        end = self.data.find(b"\n", offset)
        return len(self.data) if end < 0 else end

    def text_end(self, offset: int) -> int:
        """The end of the last visible text before `offset`."""
        while offset:
            piece = self.data[max(0, offset - _STRIP_STEP) : offset]
            kept = len(piece.rstrip())
            offset -= len(piece) - kept
            if kept:
                break
        return offset


@dataclass(frozen=True, slots=True)
class Span:
    """Bytes `start` to `end` (exclusive) of a source."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return decode(self.source.data[self.start : self.end])

    @property
    def line(self) -> int:
        return self.source.line(self.start)

    @property
    def after(self) -> "Span":
        """The empty span at this one's end."""
        return Span(self.source, self.end, self.end)

    @property
    def whole_line(self) -> "Span":
        """The line on which the span starts, without its line end."""
        start = self.source.line_start(self.start)
        return Span(self.source, start, max(start, self.source.text_end(self.source.line_end(self.start))))

    def to(self, last: "Span") -> "Span":
        """From this span's start to the end of another. A span cannot reach into another window or file."""
        if last.source is not self.source:
            return self
        return Span(self.source, self.start, last.end)

    def excerpt(self) -> tuple[str, str, str]:
        """The span's first line as text before, in and after it, each part cut to a bounded size."""
        data = self.source.data
        line_start = self.source.line_start(self.start)
        line_end = self.source.line_end(self.start)
        end = min(self.end, line_end, self.start + _EXCERPT_REACH)
        before = data[max(line_start, self.start - _EXCERPT_REACH) : self.start]
        after = data[end : min(line_end, end + _EXCERPT_REACH)]
        return decode(before), decode(data[self.start : end]), decode(after.rstrip(b"\r"))

    def __repr__(self) -> str:
        line, column = self.source.position(self.start)
        return f"{line}:{column}"


NOWHERE = Span(Source("<memory>", b""), 0, 0)
"""The span of a value that came from no file."""
