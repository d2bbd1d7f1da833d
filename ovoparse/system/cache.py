"""Keeps the results of slow work from one process to the next, as JSON in the user's own cache folder.

A file holds its whole key beside the result, so a result is never served for another input. Nothing is unpickled.
"""

import json
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ovoparse.system.output import replacing

Json = Any


def remembered(name: str, key: str, compute: Callable[[], Json]) -> Json:
    """What `compute` gives, which must follow from `key` alone. `name` starts the file's name."""
    folder = _folder()
    if folder is None:
        return compute()
    path = folder / f"{name}-{zlib.crc32(key.encode()):08x}.json"
    # The cache only saves time. One that is absent, damaged or read-only changes nothing else.
    with suppress(OSError, ValueError, TypeError):
        stored_key, checksum, text = json.loads(path.read_bytes())
        if stored_key == key and checksum == _checksum(text):
            return json.loads(text)
    result = compute()
    text = json.dumps(result)
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(json.dumps([key, _checksum(text), text]).encode())
    return result


def _checksum(text: object) -> int:
    return zlib.crc32(str(text).encode())


def _folder() -> Path | None:
    """None if there is to be no cache."""
    if (chosen := os.environ.get("OVOPARSE_CACHE")) is not None:
        return Path(chosen) if chosen else None
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    # A user without a home folder must not get a cache in whatever folder is being checked.
    return Path(home, "ovoparse") if os.path.isabs(home) else None
