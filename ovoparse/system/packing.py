"""The compressed files and archives that are unpacked while they are read."""

import io
from enum import StrEnum
from importlib import import_module
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo


class Packing(StrEnum):
    """Each value is the name of the standard module that unpacks it."""

    GZIP = "gzip"
    BZIP2 = "bz2"
    XZ = "lzma"
    ZIP = "zipfile"


_MAGIC = {
    b"\x1f\x8b": Packing.GZIP,
    b"BZh": Packing.BZIP2,
    b"\xfd7zXZ\x00": Packing.XZ,
    b"PK\x03\x04": Packing.ZIP,
}
MAGIC_SIZE = max(map(len, _MAGIC))


def packing_of(start: bytes) -> Packing | None:
    """How a file is packed, by its first bytes. Its name is not asked, since a pipe has none."""
    return next((packing for magic, packing in _MAGIC.items() if start.startswith(magic)), None)


def decompressed(packing: Packing, stream: io.RawIOBase) -> IO[bytes]:
    """The text of a stream of any packing but zip. The modules are slow to import, so only this one is."""
    text: IO[bytes] = import_module(packing).open(stream, "rb")
    return text


def files_in(archive: "ZipFile") -> list["ZipInfo"]:
    """The members, less folders and the metadata that macOS adds to an archive."""
    return [member for member in archive.infolist() if not (member.is_dir() or member.filename.startswith("__MACOSX/"))]
