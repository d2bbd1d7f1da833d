"""Decides which repairs are safe, for `check` and for `--fix` alike, and makes them.

A reader proposes a repair where the text has no second reading. It is safe if its line then passes its checks.
Both commands put that to the same trial, so what one shows is what the other does.
"""

from collections.abc import Collection, Sequence

from ovoparse import pipeline
from ovoparse.diagnostics import Code, InvalidFile, Report, Source
from ovoparse.formats import Format
from ovoparse.repairing.proposals import awaits_trial
from ovoparse.request import Request
from ovoparse.system.input import Input, Readable, opened

_NOT_OURS = (Code.UNKNOWN_FORMAT, Code.UNSUPPORTED)
"""A file of another kind has nothing to repair."""


def repaired(source: Readable, request: Request, ignore: Collection[str]) -> bytes:
    """The bytes of a file with its safe repairs made, but for those of the codes to `ignore`."""
    from ovoparse.repairing.applying import repaired_text

    report = Report()
    with opened(source) as file:
        try:
            text, format = pipeline.load(file, request, report)
        except InvalidFile as refusal:
            if refusal.diagnostics[0].code not in _NOT_OURS:
                raise
            data = file.whole().data
        else:
            pipeline.examine([(text, format)], request, report)
            data = repaired_text(text, format, request, report, ignore)
    return data.replace(b"\n", b"\r") if file.old_mac else data


def confirm(files: Sequence[tuple[Source, Format]], request: Request, report: Report) -> None:
    """Mark the fixes that are safe in the report on files that were read whole."""
    for text, format in files:
        if awaits_trial(report, text.name):
            from ovoparse.repairing.verdicts import confirm_whole

            confirm_whole(text, format, request, report)


def confirm_streamed(file: Input, format: Format, request: Request, report: Report) -> None:
    """Mark the fixes that are safe in the report on a file that was read a window at a time."""
    if awaits_trial(report, file.name):
        from ovoparse.repairing.verdicts import confirm_windows

        confirm_windows(file, format, request, report)
