"""Where text goes, packed if its name says so; and sources that can be read more than once."""

import hashlib
import io
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO, cast

from ovoparse.diagnostics import InvalidFile
from ovoparse.diagnostics.source import decode, encode
from ovoparse.diagnostics.wording import printable_lines
from ovoparse.system.input import WINDOW, Readable, opened
from ovoparse.system.output import Stamp, replacing

Writable = str | os.PathLike[str] | IO[bytes] | IO[str]
"""A path (`-` is standard output), or an open file."""
Reopener = Callable[[], Readable]
"""Gives a source from its start, each time that it is called."""

_GZIP_LEVEL = 6
"""The default of the gzip command. Python's own is the much slower 9."""


# ---- Writing


def write(chunks: Iterable[bytes], target: Writable, *, unchanged_since: Stamp | None = None) -> None:
    """A path is replaced only once every chunk is written. No chunk may end within a character."""
    if target == "-":
        _write_to_standard_output(chunks)
    elif isinstance(target, str | os.PathLike):
        with replacing(target, unchanged_since=unchanged_since) as draft, _packing(draft, Path(target)) as file:
            _write_bytes(chunks, file)
    elif not hasattr(target, "write"):
        raise TypeError(f"expected a path or an open file, not {type(target).__name__}")
    elif hasattr(target, "encoding"):
        for chunk in chunks:
            cast(IO[str], target).write(decode(chunk))
    else:
        _write_bytes(chunks, cast(IO[bytes], target))


def _write_bytes(chunks: Iterable[bytes], file: IO[bytes]) -> None:
    for chunk in chunks:
        file.write(chunk)


def _write_to_standard_output(chunks: Iterable[bytes]) -> None:
    # Text that was printed before must not be overtaken by the bytes.
    sys.stdout.flush()
    if sys.stdout.isatty():
        # A file's control characters would be commands to the terminal.
        chunks = (encode(printable_lines(decode(chunk))) for chunk in chunks)
    _write_bytes(chunks, sys.stdout.buffer)


def holds(path: str | os.PathLike[str], chunks: Iterable[bytes]) -> bool:
    """Whether a file has just this text already."""
    old_hash = hashlib.sha256()
    try:
        with opened(path) as file:
            for window, _ in file.windows():
                old_hash.update(window.data)
    except InvalidFile:
        return False

    new_hash = hashlib.sha256()
    for chunk in chunks:
        new_hash.update(chunk)
    return old_hash.digest() == new_hash.digest()


# ---- Packing

_PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")


def content_suffix(path: str | os.PathLike[str]) -> str:
    """The suffix that says what a file holds, in lower case: `.csv` for `a.CSV` and for `a.csv.gz`."""
    name = PurePath(os.fspath(path).lower())
    if name.suffix in _PACKED_SUFFIXES:
        name = PurePath(name.stem)
    return name.suffix


@contextmanager
def _packing(file: IO[bytes], path: Path) -> Iterator[IO[bytes]]:
    """A file that packs what it is given into `file`, in the way that the suffix of `path` names."""
    with ExitStack() as stack:
        # Each library is imported only if it is needed, for a quick start.
        match path.suffix.lower():
            case ".gz":
                import gzip

                # Without a name or a time, the same text gives the same bytes.
                packer = gzip.GzipFile(filename="", mode="wb", compresslevel=_GZIP_LEVEL, fileobj=file, mtime=0)
                yield cast(IO[bytes], stack.enter_context(packer))
            case ".bz2":
                import bz2

                yield stack.enter_context(bz2.BZ2File(file, "wb"))
            case ".xz":
                import lzma

                yield stack.enter_context(lzma.LZMAFile(file, "wb"))
            case ".zip":
                import zipfile

                archive = stack.enter_context(zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED))
                # The size is not known beforehand, and without ZIP64 it could not pass 2 GiB.
                yield stack.enter_context(archive.open(path.stem, "w", force_zip64=True))
            case _:
                yield file


# ---- Reading again


@contextmanager
def rereadable(source: Readable) -> Iterator[Reopener]:
    """The source, for several passes. What a pipe or an open file gives is kept in a temporary file."""
    with ExitStack() as stack:
        if source == "-":
            if sys.stdin is None:
                raise OSError("standard input is closed")
            yield _copied(sys.stdin.buffer, "<stdin>", stack)
        elif isinstance(source, str | os.PathLike) and os.path.exists(source) and not os.path.isfile(source):
            pipe = stack.enter_context(open(source, "rb"))
            yield _copied(pipe, os.fspath(source), stack)
        elif hasattr(source, "read"):
            name = getattr(source, "name", None) or "<stream>"
            yield _copied(cast("IO[bytes] | IO[str]", source), name, stack)
        else:
            yield lambda: source


def _copied(stream: IO[bytes] | IO[str], name: str, stack: ExitStack) -> Reopener:
    """The copy lasts until `stack` is closed."""
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="ovoparse-"))
    path = Path(folder, "input")
    with open(path, "wb") as copy:
        while piece := stream.read(WINDOW):
            copy.write(encode(piece) if isinstance(piece, str) else piece)

    def reopen() -> Readable:
        raw = io.FileIO(path)
        # Diagnostics are to name the user's source, and not the copy.
        raw.name = name
        return stack.enter_context(io.BufferedReader(raw))

    return reopen
