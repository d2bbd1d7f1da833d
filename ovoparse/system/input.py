"""Opens a path, bytes, text or a stream, packed or not, and hands it out whole or in windows of lines."""

import errno
import io
import os
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import islice
from typing import IO

import numpy as np

from ovoparse.diagnostics import Code, Diagnostic, InvalidFile, Report, Source, Span
from ovoparse.diagnostics.source import encode
from ovoparse.system.binary import BINARY_SAMPLE, MAGIC_SAMPLE, Stranger, by_magic, by_members, is_binary, is_utf16
from ovoparse.system.packing import MAGIC_SIZE, Packing, decompressed, files_in, packing_of
from ovoparse.system.peeking import Peekable, Stream
from ovoparse.system.progress import progress
from ovoparse.system.threads import ordered_map, thread_count

Readable = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | IO[str]
"""A path (`-` is standard input), bytes, text with a line break in it, or an open file."""

HEAD = 1 << 16
"""The least that a head holds of a file. It grows until it has FIRST_LINES besides comments and empty lines."""
FIRST_LINES = 14
MAX_HEAD = 1 << 26
_ENOUGH_CONTENT = 1 << 20
"""Where lines are long, a head makes do with this many bytes of them."""
WINDOW = 1 << 23
"""About how much of a file is held at a time where it is streamed."""
MAX_UNPACKED = 1 << 32
"""The most that an archive may unpack to where it is held in memory whole."""
MAX_RATIO = 500
RATIO_FROM = 1 << 28
"""Past 256 MiB, an archive that is held whole may unpack to at most 500 times its size."""
MAX_LINE = 1 << 28

_MAX_READ = 1 << 26
"""The most that one thread asks of the system at a time. A single read gives at most 2 GiB."""
_MAX_PATH = 4096
"""No path is longer, so no more of a text is tried as one."""

CONTENT_LINE = re.compile(rb"^[ \t\r\f\v]*+[^#\s][^\n]*", re.MULTILINE)
"""A line that is neither empty nor a comment."""
_COMMENT_LINES = re.compile(rb"(?:\s*+#[^\n]*+)*+(?:\s*\n)?")


def comment_header_end(text: bytes) -> int:
    """Where the first line starts that is neither empty nor a comment."""
    found = _COMMENT_LINES.match(text)
    return found.end() if found else 0


class NotText(InvalidFile):
    """A file cannot be read as text. `start` is what could be read, and `stranger` what it seems to be."""

    def __init__(self, diagnostics: Iterable[Diagnostic], start: bytes = b"", stranger: Stranger | None = None) -> None:
        super().__init__(diagnostics)
        self.start = start
        self.stranger = stranger


class Input:
    """One file. Its faults as a container (damaged, binary, too large) are raised as `InvalidFile`."""

    def __init__(self, source: Readable, stack: ExitStack) -> None:
        self._file, self.name = _open(source, stack)
        self._origin: int | None = None
        """Where the caller's file stood when it was handed over. None if it cannot be read again."""
        self.size: int | None = None
        """The size as it is stored, if that is known."""
        if _is_seekable(self._file):
            self._origin = self._file.tell()
            self.size = self._file.seek(0, os.SEEK_END) - self._origin
            self._rewind()
        self._raw = Peekable(self._file)
        self.packing = packing_of(self._raw.peek(MAGIC_SIZE))
        self._zipped_size: int | None = None
        self.head = b""
        """The start of the text, from which its format is told."""
        self.old_mac = False
        """Whether lines end in a lone carriage return. Those are handed out as newlines."""
        with self._unpacking():
            self._text = self._raw
            if self.packing:
                self._text = Peekable(stack.enter_context(self._unpack(self.packing)))
            self._read_head()

    def _read_head(self) -> None:
        # In steps, so that the start of a damaged archive still shows whose it is.
        for size in (MAGIC_SAMPLE, BINARY_SAMPLE, HEAD):
            self.head = self._text.peek(size)
        self._refuse_other_than_text()
        while True:
            self.old_mac = b"\n" not in self.head and b"\r" in self.head.rstrip()
            self.head = self._with_newlines(self.head)
            is_whole_file = len(self.head) < size
            if is_whole_file or size >= MAX_HEAD or _has_first_lines(self.head):
                return
            size *= 4
            self.head = self._text.peek(size)

    @contextmanager
    def again(self) -> Iterator["Input | None"]:
        """The same file from its start, while this one waits where it is. None for a pipe."""
        if self._origin is None:
            yield None
            return
        position = self._file.tell()
        self._rewind()
        try:
            with opened(self._file) as twin:
                twin.name = self.name
                yield twin
        finally:
            self._file.seek(position)

    def whole(self) -> Source:
        """All of the text at once."""
        if self._origin is not None and not self.packing:
            return Source(self.name, self._with_newlines(self._read_plain(self._origin)))
        pieces = io.BytesIO()
        while piece := self._read(WINDOW):
            pieces.write(piece)
            self._limit_unpacked(pieces.tell())
        return Source(self.name, pieces.getvalue())

    def _read_plain(self, origin: int) -> bytes:
        """Fresh memory is slow to touch, so the threads share the reading of a large file."""
        size, file = self.size or 0, self._file
        if size < WINDOW or isinstance(file, io.BytesIO) or not hasattr(os, "preadv"):
            self._rewind()
            return bytes(file.read())
        # A BytesIO is the one buffer that can be written to and then becomes `bytes` without a copy.
        whole = io.BytesIO(bytes(size))
        step = min(size // thread_count() + 1, _MAX_READ)
        with whole.getbuffer() as view:

            def read_part(start: int) -> int:
                return os.preadv(file.fileno(), [view[start : start + step]], origin + start)

            got = sum(ordered_map(read_part, range(0, size, step)))
        if got < size:
            raise OSError(f"{self.name} got shorter while it was being read")
        return whole.getvalue()

    def _limit_unpacked(self, held: int) -> None:
        """Refuses a decompression bomb before it fills the memory."""
        packed = self._raw.taken if self._zipped_size is None else self._zipped_size
        allowed = min(MAX_UNPACKED, max(RATIO_FROM, MAX_RATIO * packed))
        if self.packing and held > allowed:
            raise self.refusal(
                Code.TOO_LARGE,
                f"the archive unpacks to more than {held >> 20:,} MiB",
                f"the limit is {MAX_UNPACKED >> 30} GiB, and {MAX_RATIO} times the packed size past "
                f"{RATIO_FROM >> 20} MiB; if the file is sound, unpack it first",
            )

    def windows(self, size: int = WINDOW) -> Iterator[tuple[Source, bool]]:
        """Whole lines, about `size` bytes at a time, and whether each window is the last."""
        offset = 0
        line = 1
        is_last = False
        while not is_last:
            data = self._read_lines(size, first_line=line)
            with self._unpacking():
                is_last = not self._text.peek(1)
            yield Source(self.name, data, offset, line), is_last
            offset += len(data)
            line += _count_newlines(data)

    def _read_lines(self, size: int, first_line: int) -> bytes:
        """The next `size` bytes, and the rest of the line that they end in."""
        pieces = [self._read(size)]
        while not pieces[-1].endswith(b"\n") and (rest := self._rest_of_line()):
            pieces.append(rest)
            if sum(map(len, pieces)) > MAX_LINE + size:
                message = f"a line is longer than the limit of {MAX_LINE >> 20} MiB"
                raise self.refusal(Code.TOO_LARGE, message, line=first_line + pieces[0].count(b"\n"))
        return b"".join(pieces)

    def part(self, start: int, end: int, size: int = WINDOW) -> Iterator[Source]:
        """Windows of the lines that begin from byte `start` up to byte `end`."""
        if self._origin is None or self.packing or self.old_mac:
            raise ValueError(
                f"{self.name}: a byte range needs an unpacked file that can seek, with newlines as line ends"
            )
        file, origin = self._file, self._origin
        first = 0
        if start:
            # From the byte before, so that a line which begins right at `start` is not skipped.
            file.seek(origin + max(0, start - 1))
            first = start - 1 + len(file.readline(MAX_LINE))

        # Only a message needs true line numbers, so the lines before the part are counted on demand.
        @cache
        def skipped_lines() -> int:
            file.seek(origin)
            sizes = (min(WINDOW, first - done) for done in range(0, first, WINDOW))
            return sum(file.read(step).count(b"\n") for step in sizes)

        offset = first
        line = 1
        while offset < end:
            # `skipped_lines` may have moved the file since the last window.
            file.seek(origin + offset)
            if not (data := file.read(min(size, end - offset))):
                break
            if not data.endswith(b"\n"):
                data += file.readline(MAX_LINE)
            yield Source(self.name, data, offset, line, skipped_lines)
            offset += len(data)
            line += _count_newlines(data)

    def refusal(
        self, code: Code, message: str, help: str | None = None, line: int = 1, quoting: bool = False
    ) -> InvalidFile:
        """An error about the file as a whole. `quoting` shows its first line."""
        report = Report()
        shown = Source(self.name, self.head if quoting else b"", first_line=line)
        report.add(code, Span(shown, shown.start, shown.start), message, help=help)
        return InvalidFile(report.diagnostics())

    def _not_text(self, code: Code, message: str, help: str | None = None, stranger: Stranger | None = None) -> NotText:
        return NotText(self.refusal(code, message, help).diagnostics, self.head, stranger)

    def _foreign(self, stranger: Stranger) -> NotText:
        return self._not_text(stranger.code, stranger.message, stranger.help, stranger)

    def _rewind(self) -> None:
        if self._origin is not None:
            self._file.seek(self._origin)

    def _read(self, size: int) -> bytes:
        with self._unpacking():
            data = self._text.read(size)
        total = None if self.packing else self.size
        progress(f"reading {self.name}", self._text.taken, total)
        return self._with_newlines(data)

    def _rest_of_line(self) -> bytes:
        """Reads up to the next newline, or one step towards it."""
        with self._unpacking():
            ahead = self._with_newlines(self._text.peek(HEAD))
        line, newline, _ = ahead.partition(b"\n")
        return self._read(len(line) + len(newline))

    def _with_newlines(self, data: bytes) -> bytes:
        return data.replace(b"\r", b"\n") if self.old_mac else data

    def _unpack(self, packing: Packing) -> IO[bytes]:
        if packing != Packing.ZIP:
            return decompressed(packing, self._raw)
        from zipfile import ZipFile

        # The directory of a zip archive is at its end, so a pipe must be read whole first.
        self._rewind()
        archive = ZipFile(self._file if self._origin is not None else io.BytesIO(self._raw.readall()))
        members = files_in(archive)
        if stranger := by_members(member.filename for member in members):
            raise self._foreign(stranger)
        if len(members) != 1:
            message = f"the archive cannot be unpacked: it holds {len(members)} files, and must hold one"
            bundle = Stranger(f"an archive of {len(members)} files", "unpack it") if members else None
            raise self._not_text(Code.DAMAGED_ARCHIVE, message, stranger=bundle)
        self._zipped_size = members[0].compress_size
        return archive.open(members[0])

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        """Turns the exceptions of a read into diagnostics."""
        try:
            yield
        except InvalidFile:
            raise
        except UnicodeDecodeError as error:
            raise self.refusal(Code.NOT_UTF8, f"the text stream cannot be decoded: {error}") from None
        except Exception as error:
            # Each unpacker has exceptions of its own, with no common base.
            if not self.packing:
                raise
            raise self._not_text(Code.DAMAGED_ARCHIVE, f"the archive cannot be unpacked: {error}") from None

    def _refuse_other_than_text(self) -> None:
        start = self.head[:MAGIC_SAMPLE]
        if stranger := by_magic(start):
            raise self._foreign(stranger)
        if is_utf16(start):
            raise self._not_text(Code.UTF_16, "the file is saved as UTF-16", "save it as UTF-8")
        if is_binary(self.head):
            raise self._not_text(Code.BINARY_FILE, "this is a binary file, not text")


def _has_first_lines(head: bytes) -> bool:
    text = head.removeprefix(BOM_UTF8)
    # One more than is needed, since the last may be cut short.
    lines = list(islice(CONTENT_LINE.finditer(text, comment_header_end(text)), FIRST_LINES + 1))
    return len(lines) > FIRST_LINES or sum(len(line[0]) for line in lines) >= _ENOUGH_CONTENT


def _count_newlines(data: bytes) -> int:
    """Several times as quick as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def _is_seekable(file: Stream) -> bool:
    """Whether the bytes can be read again cheaply, which rules out a stream that unpacks them."""
    return isinstance(file, io.BufferedReader | io.BufferedRandom | io.BytesIO | io.FileIO) and file.seekable()


def _open(source: Readable, stack: ExitStack) -> tuple[Stream, str]:
    """The stream, and its name for messages."""
    if isinstance(source, bytes | bytearray | memoryview):
        return io.BytesIO(source), "<bytes>"
    if isinstance(source, str) and "\n" in source and not os.path.exists(source[:_MAX_PATH]):
        return io.BytesIO(encode(source)), "<text>"
    if source == "-":
        return _standard_input(), "<stdin>"
    if isinstance(source, str | os.PathLike):
        return stack.enter_context(open(source, "rb")), os.fspath(source)
    if not hasattr(source, "read"):
        raise TypeError(f"expected a path, bytes or an open file, not {type(source).__name__}")
    name = getattr(source, "name", None)
    return source, name if isinstance(name, str) and name else "<stream>"


def _standard_input() -> Stream:
    if sys.stdin is None or sys.stdin.closed:
        raise OSError(errno.EBADF, "standard input is closed", "<stdin>")
    # A program that embeds Python may put a plain text stream in its place.
    return getattr(sys.stdin, "buffer", sys.stdin)


def named(data: bytes, name: str) -> IO[bytes]:
    """Bytes that are read as the file `name` would be. A name is evidence of a format."""
    stream = io.BytesIO(data)
    stream.name = name
    return stream


@contextmanager
def opened(source: Readable) -> Iterator[Input]:
    """Open a source. A file that the caller opened stays open."""
    with ExitStack() as stack:
        yield Input(source, stack)
