"""An editor's text as bytes, and the way between its positions and byte offsets."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ovoparse.ast.arrays import Indices

LINE_FEED = ord("\n")
_CARRIAGE_RETURN = ord("\r")
LONGEST_CHARACTER = 4
"""In bytes of UTF-8."""

_BYTES_OF_EACH_CLASS = (0x80, 0x40, 0x20, 0x10, 0x10)
"""UTF-8's byte values in order: ASCII, continuations, and the first of two, of three and of four bytes."""
_UNITS = {"utf-8": (1, 0, 2, 3, 4), "utf-16": (1, 0, 1, 1, 2), "utf-32": (1, 0, 1, 1, 1)}
"""For a byte of each of those classes, the code units of the character that it opens."""


def to_bytes(text: str) -> bytes:
    """An editor's buffer may hold half of a surrogate pair, which must keep its place."""
    return text.encode("utf-8", "surrogatepass")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


class Splice(NamedTuple):
    """The bytes from `start` to `end` give way to `new`."""

    start: int
    end: int
    new: bytes


@dataclass(frozen=True, eq=False)
class Text:
    """Lines and characters count from 0, characters in units of `encoding`: utf-8, utf-16 or utf-32."""

    data: bytes = field(repr=False)
    encoding: str
    starts: Indices = field(repr=False)
    """The offset of each line."""

    @staticmethod
    def of(data: bytes, encoding: str) -> "Text":
        return Text(data, encoding, starts=np.append(0, _line_starts(data, 0, len(data))))

    def edited(self, start: int, end: int, new: bytes) -> "Text":
        """Only the new bytes are scanned for lines, since this runs at each keystroke."""
        old = memoryview(self.data)
        data = b"".join([old[:start], new, old[end:]])
        nb_lines_before = max(1, int(np.searchsorted(self.starts, start)))
        first_line_after = np.searchsorted(self.starts, end, "right")
        starts = [
            self.starts[:nb_lines_before],
            _line_starts(data, start, start + len(new)),
            self.starts[first_line_after:] + len(data) - len(old),
        ]
        return Text(data, self.encoding, starts=np.concatenate(starts))

    def line_end(self, line: int) -> int:
        """Where the line's own text ends."""
        if line + 1 >= len(self.starts):
            return len(self.data)
        start, next_start = self.starts[line : line + 2].tolist()
        terminator = 2 if self.data.endswith(b"\r\n", start, next_start) else 1
        return int(next_start - terminator)

    def offset(self, line: int, character: int) -> int:
        """A position past the end of a line, or of the text, is that end. One within a character is its start."""
        if line >= len(self.starts):
            return len(self.data)
        start = int(self.starts[line])
        end = self.line_end(line)
        if_ascii = min(end, start + character)
        if self.data[start:if_ascii].isascii():
            return if_ascii
        furthest = min(end, start + LONGEST_CHARACTER * (character + 1))
        units_so_far = np.cumsum(self._units(start, furthest))
        return start + int(np.searchsorted(units_so_far, character, "right"))

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the character. An offset within a line's terminator is the line's end."""
        line = int(np.searchsorted(self.starts, offset, "right")) - 1
        start = int(self.starts[line])
        offset = min(offset, self.line_end(line))
        if self.data[start:offset].isascii():
            return line, offset - start
        return line, int(self._units(start, offset).sum())

    def _units(self, start: int, end: int) -> Indices:
        """For each byte, the units of the character that it opens."""
        by_byte = np.repeat(_UNITS[self.encoding], _BYTES_OF_EACH_CLASS)
        return by_byte[np.frombuffer(self.data, np.uint8, count=end - start, offset=start)]


def _line_starts(data: bytes, first: int, last: int) -> Indices:
    """The offsets from `first` to `last` that follow a line end: LF, CRLF or a lone CR."""
    first = max(first, 1)
    # The byte before each offset, and one more, which tells a lone CR from that of a CRLF.
    window = np.frombuffer(data, np.uint8)[first - 1 : last + 1]
    ends_line = window == LINE_FEED
    if data.find(b"\r", first - 1, last) >= 0:
        precedes_line_feed = np.append(ends_line[1:], False)
        ends_line |= (window == _CARRIAGE_RETURN) & ~precedes_line_feed
    return np.flatnonzero(ends_line[: last + 1 - first]) + first
