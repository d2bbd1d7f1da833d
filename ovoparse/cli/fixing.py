"""`check --fix` and `check --diff`: put a repaired text in its file, or show the change."""

import io
import os
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from ovoparse import api
from ovoparse.api import ReadOptions
from ovoparse.cli import terminal
from ovoparse.cli.status import Status
from ovoparse.diagnostics import Diagnostic, InvalidFile
from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import counted, printable
from ovoparse.system.input import opened
from ovoparse.system.output import CannotWrite, Stamp, descriptor_of, is_read_only, replacing


class _Change(NamedTuple):
    before: bytes
    after: bytes
    is_packed: bool


def fix_file(path: str, options: ReadOptions, ignore: set[str]) -> Status:
    # Taken before the file is read, so that a row which is appended from now on is noticed and not lost.
    stamp = Stamp.of(path)
    change = _change(path, options, ignore)
    if change is None:
        return Status.FINE
    if change.is_packed or not os.path.isfile(path) or descriptor_of(path) is not None:
        terminal.show_error(f"{path} is packed or not a plain file, so it is left as it is; unpack it to repair it")
        return Status.MISUSE
    try:
        with replacing(path, unchanged_since=stamp) as file:
            file.write(change.after)
    except CannotWrite as error:
        terminal.show_error(str(error))
        return Status.MISUSE
    line_pairs = zip_longest(change.before.splitlines(), change.after.splitlines())
    nb_changed = sum(old != new for old, new in line_pairs)
    terminal.say(f"{printable(path)}: repaired {counted(nb_changed, 'line')}.\n", err=True)
    return Status.FINE


def show_fixes(path: str, options: ReadOptions, ignore: set[str]) -> Status:
    change = _change(path, options, ignore)
    if change is None:
        return Status.FINE
    terminal.say(_diff(path, change))
    return Status.FAULTS


def count_fixable(path: str, faults: Sequence[Diagnostic]) -> int:
    """How many of a file's faults --fix would repair. It leaves archives, pipes and read-only files alone."""
    nb_safe = sum(fault.fix is not None and fault.fix.safe for fault in faults)
    if not nb_safe or path == "-" or not os.path.isfile(path) or is_read_only(path):
        return 0
    with opened(path) as file:
        return 0 if file.packing else nb_safe


def _change(path: str, options: ReadOptions, ignore: set[str]) -> _Change | None:
    """None if there is nothing to repair."""
    try:
        with opened(path) as file:
            before = file.whole().data
        if file.old_mac:
            # Its lines were handed out with newlines, and must be compared with the ends that they have.
            before = before.replace(b"\n", b"\r")
        text = io.BytesIO(before)
        # The name's suffix is evidence of the format.
        text.name = path
        after = api.repair(text, ignore=ignore, **options)
    except InvalidFile:
        # The file is refused as a whole, which the check that follows reports.
        return None
    if after == before:
        return None
    return _Change(before, after, is_packed=bool(file.packing))


def _diff(path: str, change: _Change) -> str:
    """A unified diff with no context. No repair adds or removes a line, so the lines pair up."""
    lines = [f"--- {printable(path)}", f"+++ {printable(path)}"]
    line_pairs = zip_longest(change.before.split(b"\n"), change.after.split(b"\n"), fillvalue=b"")
    for number, (old, new) in enumerate(line_pairs, 1):
        if old != new:
            lines.append(f"@@ -{number} +{number} @@")
            lines.append(f"-{_shown(old)}")
            lines.append(f"+{_shown(new)}")
    return "\n".join(lines) + "\n"


def _shown(line: bytes) -> str:
    """With its control characters spelt out, but for tabs, which `patch` needs as they are."""
    text = decode(line.removesuffix(b"\r"))
    return "\t".join(printable(piece) for piece in text.split("\t"))
