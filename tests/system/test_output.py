"""A rewritten file is whole or untouched, and keeps its owner, mode and links."""

import errno
import os
import shutil
import stat

import pytest

from ovoparse.system.output import CannotWrite, Stamp, replacing

OLD = b"the old text\n"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "file").write_bytes(OLD)
    return tmp_path / "file"


@pytest.fixture
def twin(path):
    os.link(path, path.with_name("twin"))
    return path.with_name("twin")


def rewrite(path, text, **options):
    with replacing(path, **options) as file:
        file.write(text)


def raising(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.mark.parametrize("text", [b"", b"short\n", OLD * 9])
def test_every_name_of_a_file_gets_the_new_text(path, twin, text):
    rewrite(path, text)
    assert (twin.read_bytes(), twin.samefile(path), len(os.listdir(path.parent))) == (text, True, 2)


def test_a_full_disk_leaves_a_linked_file_whole(path, twin, monkeypatch):
    monkeypatch.setattr(os, "posix_fallocate", raising(errno.ENOSPC), raising=False)
    with pytest.raises(OSError, match="space"):
        rewrite(path, OLD.upper() * 2)
    assert (twin.read_bytes(), len(os.listdir(path.parent))) == (OLD, 2)


@pytest.mark.usefixtures("twin")
def test_a_copy_that_fails_names_the_file_with_the_whole_text(path, monkeypatch):
    monkeypatch.setattr(shutil, "copyfileobj", raising(errno.EIO))
    with pytest.raises(CannotWrite) as failure:
        rewrite(path, b"new\n")
    (rescue,) = path.parent.glob("*.new")
    assert (rescue.read_bytes(), str(rescue) in str(failure.value)) == (b"new\n", True)


@pytest.mark.parametrize("text", [b"short\n", OLD * 9])
def test_a_row_that_is_appended_during_the_copy_stays(path, twin, monkeypatch, text):
    def copy_and_append(source, target):
        target.write(source.read())
        with open(twin, "ab") as other:
            other.write(b"late\n")

    monkeypatch.setattr(shutil, "copyfileobj", copy_and_append)
    rewrite(path, text)
    assert path.read_bytes() == text + b"late\n"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
@pytest.mark.parametrize("may_chown", [True, False])
def test_the_owner_and_the_mode_stay(path, monkeypatch, may_chown):
    os.chown(path, 1234, 5678)
    path.chmod(0o664)
    if not may_chown:
        monkeypatch.setattr(os, "chown", raising(errno.EPERM))
    rewrite(path, b"new\n")
    status = path.stat()
    assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (1234, 5678, 0o664)
    assert path.read_bytes() == b"new\n"


def test_a_rewritten_file_is_newer(path):
    os.utime(path, (0, 0))
    rewrite(path, b"new\n")
    assert path.stat().st_mtime > 0


def test_a_read_only_file_is_left(path):
    path.chmod(0o444)
    with pytest.raises(CannotWrite, match="read-only"):
        rewrite(path, b"new\n")
    assert path.read_bytes() == OLD


def test_a_file_that_changed_is_left(path):
    stamp = Stamp.of(path)
    path.write_bytes(OLD * 2)
    with pytest.raises(CannotWrite, match="changed"):
        rewrite(path, b"new\n", unchanged_since=stamp)
    assert (path.read_bytes(), os.listdir(path.parent)) == (OLD * 2, ["file"])


def test_the_name_of_an_open_log_appends_to_it(path):
    with open(path, "ab") as log:
        path.with_name("link").symlink_to(f"/dev/fd/{log.fileno()}")
        rewrite(f"/dev/fd/{log.fileno()}", b"one\n")
        rewrite(path.with_name("link"), b"two\n")
    assert path.read_bytes() == OLD + b"one\ntwo\n"
