"""Where text goes, packed if its name says so; and sources that can be read more than once."""

import hashlib
import io
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, Any, cast

from ovoparse.diagnostics import InvalidFile
from ovoparse.diagnostics.source import decode, encode
from ovoparse.diagnostics.wording import printable_lines
from ovoparse.system.input import WINDOW, Readable, opened
from ovoparse.system.output import Stamp, replacing

Writable = str | os.PathLike[str] | IO[bytes] | IO[str]
"""A path (`-` is standard output), or an open file."""

PACKED = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zip": "zipfile"}


def write(chunks: Iterable[bytes], target: Writable, *, unchanged_since: Stamp | None = None) -> None:
    """A path is replaced only once every chunk is written. No chunk may end within a character."""
    if target == "-":
        sys.stdout.flush()
        target = sys.stdout.buffer
        if sys.stdout.isatty():
            chunks = (encode(printable_lines(decode(chunk))) for chunk in chunks)
    with ExitStack() as stack:
        file: Any = target
        if isinstance(target, str | os.PathLike):
            draft = stack.enter_context(replacing(target, unchanged_since=unchanged_since))
            file = _packed(draft, Path(target), stack)
        elif not hasattr(target, "write"):
            raise TypeError(f"expected a path or an open file, not {type(target).__name__}")
        is_text = hasattr(file, "encoding")
        for chunk in chunks:
            file.write(decode(chunk) if is_text else chunk)


def holds(path: str | os.PathLike[str], chunks: Iterable[bytes]) -> bool:
    """Whether a file has just this text already."""
    old, new = hashlib.sha256(), hashlib.sha256()
    try:
        with opened(path) as file:
            for window, _ in file.windows():
                old.update(window.data)
    except InvalidFile:
        return False
    for chunk in chunks:
        new.update(chunk)
    return old.digest() == new.digest()


def _packed(file: IO[bytes], path: Path, stack: ExitStack) -> Any:
    if (packing := PACKED.get(path.suffix.lower())) is None:
        return file
    module = import_module(packing)
    if packing == "zipfile":
        archive = stack.enter_context(module.ZipFile(file, "w", module.ZIP_DEFLATED))
        return stack.enter_context(archive.open(path.stem, "w", force_zip64=True))
    if packing == "gzip":
        # Without a name or a time, the same text gives the same bytes.
        return stack.enter_context(module.GzipFile("", "wb", 6, file, mtime=0))
    return stack.enter_context(module.open(file, "wb"))


@contextmanager
def rereadable(source: Readable) -> Iterator[Callable[[], Readable]]:
    """A function that gives the source from its start. A pipe or an open file waits in a temporary file."""
    with ExitStack() as stack:
        if source == "-":
            if sys.stdin is None:
                raise OSError("standard input is closed")
            stream, name = cast(IO[Any], sys.stdin.buffer), "<stdin>"
        elif isinstance(source, str | os.PathLike) and os.path.exists(source) and not os.path.isfile(source):
            stream, name = stack.enter_context(open(source, "rb")), os.fspath(source)
        elif hasattr(source, "read"):
            stream, name = cast(IO[Any], source), getattr(source, "name", None) or "<stream>"
        else:
            yield lambda: source
            return
        path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ovoparse-")), "input")
        with open(path, "wb") as copy:
            while piece := stream.read(WINDOW):
                copy.write(encode(piece) if isinstance(piece, str) else piece)

        def reopen() -> Readable:
            raw = io.FileIO(path)
            raw.name = name
            return stack.enter_context(io.BufferedReader(raw))

        yield reopen
