"""`check --fix` and `check --diff`: put a repaired text in its file, or show the change."""

import io
import os
from itertools import zip_longest

from ovoparse import api
from ovoparse.api import ReadOptions
from ovoparse.cli import terminal
from ovoparse.diagnostics import InvalidFile
from ovoparse.diagnostics.source import decode
from ovoparse.diagnostics.wording import counted, printable
from ovoparse.system.input import opened
from ovoparse.system.output import CannotWrite, Stamp, descriptor_of, replacing


def fix_file(path: str, options: ReadOptions, ignore: set[str], only_show: bool) -> int:
    """Gives the exit status: 1 if there is a change to show."""
    stamp = Stamp.of(path)
    try:
        with opened(path) as file:
            before = file.whole().data.replace(b"\n", b"\r") if file.old_mac else file.whole().data
        text = io.BytesIO(before)
        # The name's suffix is evidence of the format.
        text.name = path
        after = api.repair(text, ignore=ignore, **options)
    except InvalidFile:
        return 0
    if after == before:
        return 0
    if only_show:
        terminal.say(_diff(path, before, after))
        return 1
    if file.packing or not os.path.isfile(path) or descriptor_of(path) is not None:
        return terminal.failure(
            f"{path} is packed or not a plain file, so it is left as it is; unpack it to repair it", 2
        ).exit_code
    changes = sum(old != new for old, new in zip_longest(before.splitlines(), after.splitlines()))
    try:
        with replacing(path, unchanged_since=stamp) as out:
            out.write(after)
    except CannotWrite as error:
        return terminal.failure(str(error), 2).exit_code
    terminal.say(f"{printable(path)}: repaired {counted(changes, 'line')}.\n", err=True)
    return 0


def _diff(path: str, before: bytes, after: bytes) -> str:
    """A unified diff with no context. No repair adds or removes a line, so the lines pair up."""

    def shown(line: bytes) -> str:
        body = decode(line.removesuffix(b"\r"))
        return "\t".join(map(printable, body.split("\t")))

    lines = [f"--- {printable(path)}", f"+++ {printable(path)}"]
    for number, (old, new) in enumerate(zip_longest(before.split(b"\n"), after.split(b"\n"), fillvalue=b""), 1):
        if old != new:
            lines += [f"@@ -{number} +{number} @@", f"-{shown(old)}", f"+{shown(new)}"]
    return "\n".join(lines) + "\n"
