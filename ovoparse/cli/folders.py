"""Finds the files to check in a folder."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ovoparse.api import ReadOptions
from ovoparse.diagnostics import InvalidFile
from ovoparse.formats.detection import detect
from ovoparse.system.input import opened

SUFFIXES = (".ovo", ".model", ".svm", ".libsvm", ".svmlight", ".range")
"""In a folder, a file with one of these is checked whatever it holds."""
_NEVER = (".md", ".rst", ".py", ".lark", ".toml", ".json", ".yaml", ".yml", ".html", ".pred", ".sh", ".ipynb", ".log")
_TARGET = re.compile(rb"[\xef\xbb\xbf +.-]*[0-9][^\s:]*(?:\s|$)")


def files_under(paths: Sequence[str], options: ReadOptions) -> Iterator[str]:
    for path in paths:
        if path == "-" or not os.path.isdir(path):
            yield path
            continue
        for folder, inner, names in os.walk(path):
            inner[:] = sorted(
                name for name in inner if not name.startswith(".") and not Path(folder, name, "pyvenv.cfg").exists()
            )
            files = (os.path.join(folder, name) for name in sorted(names) if not name.startswith("."))
            yield from (file for file in files if _is_ours(file, options))


def _is_ours(path: str, options: ReadOptions) -> bool:
    """A table is not, since a folder has many that are no SVM data."""
    if not os.path.isfile(path) or path.endswith(_NEVER):
        return False
    if path.endswith(SUFFIXES):
        return True
    try:
        with opened(path) as file:
            if options.get("format") or options.get("grammar"):
                return True
            format = detect(file.head)
            first = next((line for line in file.head.splitlines() if line.strip() and not line.startswith(b"#")), b"")
    except InvalidFile:
        return False
    except OSError:
        return True
    return format is not None and (format.name != "svmlight" or _TARGET.match(first) is not None)
