"""Bytes from a file, and spans in them. Lines and columns are worked out only when asked for."""

from codecs import BOM_UTF8
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

_BLOCK = 1 << 18
_EXCERPT_REACH = 240


def decode(data: bytes) -> str:
    """Turn a file's bytes into text that `encode` turns back into the same bytes."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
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
        return len(BOM_UTF8) if self.offset == 0 and self.data.startswith(BOM_UTF8) else 0

    @cached_property
    def _lines_before_block(self) -> list[int]:
        return [0]

    @cached_property
    def _is_ascii(self) -> bool:
        return self.data.isascii()

    def line(self, offset: int) -> int:
        counts, block = self._lines_before_block, offset // _BLOCK
        while len(counts) <= block:
            piece = np.frombuffer(self.data, np.uint8, _BLOCK, (len(counts) - 1) * _BLOCK)
            counts.append(counts[-1] + int(np.count_nonzero(piece == 10)))
        return self.first_line + self.skipped_lines() + counts[block] + self.data.count(b"\n", block * _BLOCK, offset)

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column of a byte, both from 1; the column counts characters."""
        start = self.line_start(offset)
        plain = offset - start > _BLOCK and self._is_ascii
        return self.line(offset), 1 + (offset - start if plain else len(decode(self.data[start:offset])))

    def line_start(self, offset: int) -> int:
        return self.data.rfind(b"\n", 0, offset) + 1 or min(self.start, offset)

    def line_end(self, offset: int) -> int:
        """Where the line's newline is, or the end of the text."""
        end = self.data.find(b"\n", offset)
        return len(self.data) if end < 0 else end

    def text_end(self, offset: int) -> int:
        """The end of the last visible text before `offset`."""
        while offset:
            piece = self.data[max(0, offset - 256) : offset]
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
        return Span(self.source, self.start, last.end) if last.source is self.source else self

    def excerpt(self) -> tuple[str, str, str]:
        """The span's first line as text before, in and after it, each part cut to a bounded size."""
        source, data = self.source, self.source.data
        line_start, line_end = source.line_start(self.start), source.line_end(self.start)
        end = min(self.end, line_end, self.start + _EXCERPT_REACH)
        before = data[max(line_start, self.start - _EXCERPT_REACH) : self.start]
        after = data[end : min(line_end, end + _EXCERPT_REACH)]
        return decode(before), decode(data[self.start : end]), decode(after.rstrip(b"\r"))

    def __repr__(self) -> str:
        return "{}:{}".format(*self.source.position(self.start))


NOWHERE = Span(Source("<memory>", b""), 0, 0)
"""The span of a value that came from no file."""
