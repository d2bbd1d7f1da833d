"""An editor's text as bytes, and the way between its positions and byte offsets."""

from dataclasses import dataclass, field

import numpy as np

from ovoparse.ast.arrays import Indices

_UNITS = {"utf-8": (1, 0, 2, 3, 4), "utf-16": (1, 0, 1, 1, 2), "utf-32": (1, 0, 1, 1, 1)}
"""Units for an ASCII byte, a continuation byte, and the first of two, three and four bytes."""


def to_bytes(text: str) -> bytes:
    """An editor's buffer may hold half of a surrogate pair, which must keep its place."""
    return text.encode("utf-8", "surrogatepass")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def _line_starts(data: bytes, first: int, last: int) -> Indices:
    """The offsets from `first` to `last` that follow a line end: LF, CRLF or a lone CR."""
    first = max(first, 1)
    text = np.frombuffer(data, np.uint8)[first - 1 : last + 1]
    ends = text == 10
    if data.find(b"\r", first - 1, last) >= 0:
        ends |= (text == 13) & ~np.append(ends[1:], False)
    return np.flatnonzero(ends[: last + 1 - first]) + first


@dataclass(frozen=True, eq=False)
class Text:
    """Lines and characters count from 0, characters in units of `encoding`: utf-8, utf-16 or utf-32."""

    data: bytes = field(repr=False)
    encoding: str
    starts: Indices = field(repr=False)

    @staticmethod
    def of(data: bytes, encoding: str) -> "Text":
        return Text(data, encoding, np.append(0, _line_starts(data, 0, len(data))))

    def edited(self, start: int, end: int, new: bytes) -> "Text":
        old = memoryview(self.data)
        data = b"".join([old[:start], new, old[end:]])
        before = self.starts[: max(1, int(np.searchsorted(self.starts, start)))]
        after = self.starts[np.searchsorted(self.starts, end, "right") :] + len(data) - len(old)
        return Text(data, self.encoding, np.concatenate([before, _line_starts(data, start, start + len(new)), after]))

    def line_end(self, line: int) -> int:
        """Where the line's own text ends."""
        if line + 1 >= len(self.starts):
            return len(self.data)
        start, after = map(int, self.starts[line : line + 2])
        return after - 1 - self.data.endswith(b"\r\n", start, after)

    def offset(self, line: int, character: int) -> int:
        """A position past the end of a line, or of the text, is that end. One within a character is its start."""
        if line >= len(self.starts):
            return len(self.data)
        start, end = int(self.starts[line]), self.line_end(line)
        plain = min(end, start + character)
        if self.data[start:plain].isascii():
            return plain
        units = np.cumsum(self._units(start, min(end, start + 4 * character + 4)))
        return start + int(np.searchsorted(units, character, "right"))

    def position(self, offset: int) -> tuple[int, int]:
        line = int(np.searchsorted(self.starts, offset, "right")) - 1
        start, offset = int(self.starts[line]), min(offset, self.line_end(line))
        return line, offset - start if self.data[start:offset].isascii() else int(self._units(start, offset).sum())

    def _units(self, start: int, end: int) -> Indices:
        """For each byte, the units of the character that it opens."""
        by_byte = np.repeat(_UNITS[self.encoding], (0x80, 0x40, 0x20, 0x10, 0x10))
        return by_byte[np.frombuffer(self.data, np.uint8, end - start, start)]
