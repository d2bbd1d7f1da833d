"""Looks at the start of a stream without using it up, which a pipe cannot do by itself."""

import io
from typing import IO, Any

from ovoparse.diagnostics.source import encode

Stream = IO[Any]
"""An open file of bytes or of text. Only reading from it shows which."""

_STEP = 1 << 23
"""What a read without a size gives at most."""


class Peekable(io.RawIOBase):
    """A binary or text stream as bytes, counted, whose start can be looked at first."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._held = b""
        self.taken = 0
        """How many bytes have been read, and not just peeked at."""

    def readable(self) -> bool:
        return True

    def peek(self, size: int) -> bytes:
        # A pipe may give less than was asked for before its end.
        while len(self._held) < size and (more := self._stream.read(size - len(self._held))):
            self._held += encode(more) if isinstance(more, str) else more
        return self._held[:size]

    def read(self, size: int = -1) -> bytes:
        data = self.peek(size if size >= 0 else _STEP)
        self._held = self._held[len(data) :]
        self.taken += len(data)
        return data
