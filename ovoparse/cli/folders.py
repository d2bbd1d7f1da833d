"""Finds the files to check in a folder: those that are ours by their suffix, or unmistakably by their content."""

import os
from codecs import BOM_UTF16
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ovoparse import api
from ovoparse.api import ReadOptions
from ovoparse.cli import terminal
from ovoparse.diagnostics import Code, Diagnostic, InvalidFile, Severity
from ovoparse.diagnostics.wording import printable
from ovoparse.formats.base import FileKind
from ovoparse.formats.csv import CSV
from ovoparse.formats.detection import detect, identify, is_certain, is_unmistakable, is_unmistakably, strangers
from ovoparse.formats.detection.opening import Opening
from ovoparse.formats.registry import OPENCV, is_builtin
from ovoparse.light_dataclass import light_dataclass
from ovoparse.request import chosen_format, refusal_of
from ovoparse.system.binary import Stranger
from ovoparse.system.input import Input, NotText, opened
from ovoparse.system.suffixes import OURS, promised_kind, suffix_of

_DOCUMENTS = frozenset((".md", ".rst", ".html", ".ipynb", ".toml", ".json", ".log", ".pred"))
"""These may quote an SVM file, but are none. They are opened only for a user's grammar, which may be for JSON."""
_YAML = (".yaml", ".yml")
"""These may quote any SVM file too. Only OpenCV's are such files themselves."""
_MARKUP = (".xml", *_YAML)
"""Most files of these kinds are other programs', also among those that a commit hook names."""
_ONLY_OURS = ".ovo"
"""No other program uses this suffix."""


@light_dataclass
class File:
    """A file to check. One of another program has a `warning` instead."""

    path: str
    was_searched_for: bool = True
    warning: Diagnostic | None = None


class Search:
    """With `skip_foreign`, files that are named are sifted too, as a commit hook needs."""

    def __init__(self, options: ReadOptions, *, skip_foreign: bool) -> None:
        self._options, self._skip_foreign = options, skip_foreign
        self._format = chosen_format(options.get("format"), options.get("grammar"))
        self._never = strangers.SOURCE_CODE if options.get("grammar") else strangers.SOURCE_CODE | _DOCUMENTS

    def files(self, paths: Sequence[str]) -> Iterator[File]:
        for path in paths:
            # A folder that cannot be listed is opened as a file, which gives the system's reason.
            if path != "-" and os.path.isdir(path) and os.access(path, os.R_OK | os.X_OK):
                yield from filter(None, map(self._sifted, _walk(path)))
            elif self._skip_foreign and os.path.isfile(path):
                yield from filter(None, [self._sifted(path, is_named=True)])
            else:
                yield File(path, was_searched_for=False)

    def check(self, file: File) -> list[Diagnostic]:
        if file.warning:
            return [file.warning]
        found = api.check(file.path, **self._options)
        # The header of a fork, such as SVM-multiclass, also shows a model to be another program's.
        is_fork = [(fault.code, fault.line) for fault in found] == [(Code.UNSUPPORTED, 1)]
        if file.was_searched_for and is_fork and suffix_of(file.path) != _ONLY_OURS:
            return [replace(found[0], severity=Severity.WARNING.value)]
        return found

    def _sifted(self, path: str, is_named: bool = False) -> File | None:
        """None for a file to pass over."""
        suffix = suffix_of(path)
        if suffix == _ONLY_OURS:
            return File(path)
        if suffix in OURS:
            return File(path, warning=self._warning_if_foreign(path))
        if suffix in self._never and not is_named:
            return None
        return File(path) if self._has_our_content(path, is_named) else None

    def _warning_if_foreign(self, path: str) -> Diagnostic | None:
        try:
            with opened(path) as file:
                return self._as_foreign(file)
        except NotText as refusal:
            return _as_foreign_binary(refusal, _legible_part(refusal))
        except OSError:
            # Checking it gives the system's reason.
            return None

    def _has_our_content(self, path: str, is_named: bool) -> bool:
        try:
            with opened(path) as file:
                return self._is_ours(file.head, path) or (is_named and _is_doubtful(file))
        except NotText as refusal:
            return self._is_ours(_legible_part(refusal), path)
        except OSError:
            return is_named

    def _is_ours(self, head: bytes, path: str) -> bool:
        is_users_format = self._format is not None and not is_builtin(self._format)
        if suffix_of(path) in _YAML and not is_users_format and not _hints_at_opencv(head):
            return False
        if self._format is None:
            return is_unmistakable(head, path)
        return is_unmistakably(self._format, head, path)

    def _as_foreign(self, file: Input) -> Diagnostic | None:
        """The warning for a text file that has one of our suffixes, but is plainly another program's."""
        if self._format and is_certain(self._format, file.head, file.name):
            return None
        found = identify(file.head, file.name)
        if found is CSV and promised_kind(file.name) != FileKind.ANY:
            # A table with words in it is not what is left of a model that has lost its header.
            found = strangers.unrecognised(Opening(file.head))
        if not isinstance(found, Stranger) or found.may_be_ours:
            return None
        if self._format and found is strangers.UNKNOWN_TEXT:
            # Nothing says that it is not a damaged file of the named format.
            return None
        return _as_warning(refusal_of(file, found))


def _hints_at_opencv(head: bytes) -> bool:
    return OPENCV.signature is not None and OPENCV.signature.search(Opening(head).excerpt) is not None


def _is_doubtful(file: Input) -> bool:
    """Whether a file that is not unmistakably ours still has a format, as a table or a ruined model does."""
    found = identify(file.head, file.name)
    if isinstance(found, Stranger):
        return False
    # A list of numbers in XML or YAML would pass for a table. Only a plug-in's claim to such a file is believed.
    return suffix_of(file.name) not in _MARKUP or not is_builtin(found)


def _legible_part(refusal: NotText) -> bytes:
    """Enough of an unreadable file to tell whose it is."""
    if refusal.diagnostics[0].code == Code.UTF_16:
        return refusal.start.lstrip(BOM_UTF16).replace(b"\0", b"")
    return refusal.start.partition(b"\0")[0]


def _as_foreign_binary(refusal: NotText, text: bytes) -> Diagnostic | None:
    """A binary file is another program's, unless it is all zeros or opens as ours, as a damaged one does."""
    is_binary = refusal.diagnostics[0].code == Code.BINARY_FILE
    may_be_ours = not refusal.start.strip(b"\0") or detect(text) is not None
    return _as_warning(refusal) if refusal.stranger or (is_binary and not may_be_ours) else None


def _as_warning(refusal: InvalidFile) -> Diagnostic:
    return replace(refusal.diagnostics[0], severity=Severity.WARNING.value)


def _walk(top: str) -> Iterator[str]:
    """The files under a folder, but for hidden ones, virtual environments, and links that lead out of it."""
    root = os.path.realpath(top)
    for folder, inner, names in os.walk(top, onerror=_note_unsearched):
        inner[:] = sorted(name for name in inner if _is_searched(folder, name))
        paths = (os.path.join(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if _is_file_inside(path, root))


def _is_searched(folder: str, name: str) -> bool:
    return not name.startswith(".") and not os.path.exists(os.path.join(folder, name, "pyvenv.cfg"))


def _is_file_inside(path: str, root: str) -> bool:
    """A link to nothing counts, since a model that is missing must not pass. Pipes and devices do not."""
    if os.path.islink(path) and not Path(os.path.realpath(path)).is_relative_to(root):
        return False
    return os.path.isfile(path) or not os.path.exists(path)


def _note_unsearched(error: OSError) -> None:
    terminal.say(f"{printable(str(error.filename))} is not searched: {error.strerror}.\n", err=True)
