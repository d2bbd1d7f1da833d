"""Decides which repairs are safe, for `check` and for `--fix` alike, and makes them.

A reader proposes a repair where the text has no second reading. It is safe if its line then passes its checks.
Both commands put that to the same trial, so what one shows is what the other does.

Most files have nothing to repair, so the modules that do the work are imported only when one has.
"""

from collections.abc import Collection, Sequence

from ovoparse import pipeline
from ovoparse.diagnostics import Code, InvalidFile, Report
from ovoparse.formats import Format
from ovoparse.loading import LoadedFile, load_file
from ovoparse.repairing.proposals import awaits_trial
from ovoparse.request import Request
from ovoparse.system.input import Input, Readable, opened

_OTHER_KIND_OF_FILE = (Code.UNKNOWN_FORMAT, Code.UNSUPPORTED)
"""A file that is refused with one of these has nothing that we could repair, and is left as it is."""


def repaired(source: Readable, request: Request, ignore: Collection[str]) -> bytes:
    """The bytes of a file with its safe repairs made, but for those of the codes to `ignore`."""
    from ovoparse.repairing.applying import repaired_text

    report = Report()
    with opened(source) as file:
        try:
            loaded = load_file(file, request, report)
        except InvalidFile as refusal:
            if refusal.diagnostics[0].code not in _OTHER_KIND_OF_FILE:
                raise
            data = file.whole().data
        else:
            pipeline.run([loaded], request, report)
            data = repaired_text(loaded.source, loaded.format, request, report, ignore)
    if file.old_mac:
        # Its carriage returns were read as line feeds, and a repair must not change them.
        return data.replace(b"\n", b"\r")
    return data


def confirm(files: Sequence[LoadedFile], request: Request, report: Report) -> None:
    """Mark the fixes that are safe in the report on files that were read whole."""
    for source, format in files:
        if awaits_trial(report, source.name):
            from ovoparse.repairing.verdicts import confirm_whole

            confirm_whole(source, format, request, report)


def confirm_streamed(file: Input, format: Format, request: Request, report: Report) -> None:
    """Mark the fixes that are safe in the report on a file that was read a window at a time."""
    if awaits_trial(report, file.name):
        from ovoparse.repairing.verdicts import confirm_windows

        confirm_windows(file, format, request, report)
