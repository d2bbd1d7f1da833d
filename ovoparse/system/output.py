"""Writes a file so that it is either whole or untouched, and keeps its owner, mode and links."""

import errno
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

FilePath = str | os.PathLike[str]

_ANY_WRITER = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_MOST_LINKS = 40
"""Linux gives up on a chain of symbolic links at this length."""
_MAX_NAME_IN_DRAFT = 48
"""So many characters of up to four bytes leave a draft's name within the 255 bytes that file systems allow."""
_OWNER_ONLY = 0o600
_AS_UMASK_ALLOWS = 0o666


class Stamp(NamedTuple):
    """What shows that a file has been written to, or replaced."""

    inode: int
    size: int
    modified: int

    @staticmethod
    def of(path: FilePath) -> "Stamp":
        status = os.stat(path)
        return Stamp(inode=status.st_ino, size=status.st_size, modified=status.st_mtime_ns)


class CannotWrite(OSError):
    """A file is not written. Its text is the whole message."""


def is_read_only(path: FilePath) -> bool:
    """Whether an existing file is protected. Its mode is respected even for a user who may ignore it."""
    if not os.path.isfile(path):
        return False
    return not (os.stat(path).st_mode & _ANY_WRITER and os.access(path, os.W_OK))


def require_writable(path: FilePath) -> None:
    """Raises `CannotWrite` for a protected file, so that a caller can refuse before it does long work."""
    if descriptor_of(path) is None and is_read_only(path):
        raise CannotWrite(f"{os.fspath(path)} is read-only, so it is left as it is")


def descriptor_of(path: FilePath) -> int | None:
    """The open file that a name such as /dev/stdout or /dev/fd/3 stands for."""
    name = os.fspath(path)
    for _ in range(_MOST_LINKS):
        folder, base = os.path.split(name)
        if base.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(base)
        if not os.path.islink(name):
            break
        name = os.path.join(folder, os.readlink(name))
    return None


@contextmanager
def replacing(path: FilePath, *, unchanged_since: Stamp | None = None) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once the block ends well.

    If the new text was made from the old, `unchanged_since` is the stamp from before that was read.
    """
    if (stream := _stream_at(path)) is not None:
        with stream:
            yield stream
        return
    require_writable(path)
    # The draft goes beside the file that a link points to: the link stays, and a rename cannot cross file systems.
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:_MAX_NAME_IN_DRAFT]}.{os.urandom(6).hex()}.tmp")
    file = _new_draft(draft, path, is_private=target.exists())
    try:
        with file:
            yield file
            _sync(file)
        can_rename = not target.exists() or _pass_on_identity(target, draft)
        if unchanged_since is not None and Stamp.of(target) != unchanged_since:
            raise CannotWrite(f"{os.fspath(path)} changed while it was being rewritten, so it is left as it is")
        if can_rename:
            draft.replace(target)
        else:
            _copy_over(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def _stream_at(path: FilePath) -> IO[bytes] | None:
    """What is written to as it is, and not replaced: a device, a pipe, or a file that the shell has opened."""
    if (descriptor := descriptor_of(path)) is not None:
        if sys.stdout is not None:
            sys.stdout.flush()
        # To open it by its name would empty a log that it is appended to.
        return open(descriptor, "wb", closefd=False)
    if os.path.exists(path) and not os.path.isfile(path):
        return open(path, "wb")
    return None


def _new_draft(draft: Path, path: FilePath, *, is_private: bool) -> IO[bytes]:
    """A draft that will replace a file is private until it has that file's mode."""
    flags = os.O_RDWR | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    mode = _OWNER_ONLY if is_private else _AS_UMASK_ALLOWS
    try:
        descriptor = os.open(draft, flags, mode)
    except OSError as error:
        # The user knows the path, and has never heard of the draft.
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    return open(descriptor, "w+b")


def _sync(file: IO[bytes]) -> None:
    file.flush()
    os.fsync(file.fileno())


def _pass_on_identity(target: Path, draft: Path) -> bool:
    """Give the draft the target's owner, mode and access lists. False if it cannot stand in for the target."""
    old, new = target.stat(), draft.stat()
    if old.st_nlink > 1:
        # A rename would leave the other hard links with the old text.
        return False
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        try:
            os.chown(draft, old.st_uid, old.st_gid)
        except OSError:
            return False
    shutil.copystat(target, draft)
    # That copied the old times too, which would hide the change from build tools.
    os.utime(draft)
    return True


def _copy_over(draft: Path, target: Path) -> None:
    """Write into the file itself, for all of its names. Until that is done, the whole text is on disk beside it."""
    old_size, new_size = target.stat().st_size, draft.stat().st_size
    with open(target, "r+b") as file:
        _reserve(file, old_size, new_size)
        # Under a new name it outlives the removal of the draft.
        rescue = draft.replace(draft.with_suffix(".new"))
        try:
            with open(rescue, "rb") as text:
                shutil.copyfileobj(text, file)
            # What another program has appended during the copy moves up behind the new text.
            file.seek(max(old_size, new_size))
            appended = file.read()
            file.seek(new_size)
            file.write(appended)
            file.truncate()
            _sync(file)
        except (OSError, KeyboardInterrupt) as error:
            raise CannotWrite(f"{target} is only partly written; its whole new text is in {rescue}") from error
    rescue.unlink()


def _reserve(file: IO[bytes], old_size: int, new_size: int) -> None:
    """Meet a full disk while the old text is still whole."""
    if new_size <= old_size:
        return
    os.truncate(file.fileno(), new_size)
    if not hasattr(os, "posix_fallocate"):
        return
    try:
        os.posix_fallocate(file.fileno(), old_size, new_size - old_size)
    except OSError as error:
        # Any other error only says that this file system cannot reserve space.
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            os.truncate(file.fileno(), old_size)
            raise
