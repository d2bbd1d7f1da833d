"""Applies the safe fixes of a file to its text."""

from collections.abc import Collection

from ovoparse import reading
from ovoparse.diagnostics import Report, Source
from ovoparse.request import Request
from ovoparse.system.input import Readable, opened

_MOST_PASSES = 10


def repaired(source: Readable, request: Request, ignore: Collection[str]) -> bytes:
    with opened(source) as file:
        text, format = reading.load(file, request, Report())
    # One repair can uncover another: a row is checked for order only once it can be read.
    for _ in range(_MOST_PASSES):
        report = Report(repairing=True)
        reading.check_encoding(file, text, format, report)
        reading.examine([(text, format)], request, report)
        if not (splices := report.splices(ignore)):
            break
        pieces, position = [], 0
        for start, end, new in splices:
            if start >= position:
                pieces += [text.data[position:start], new]
                position = end
        text = Source(text.name, b"".join([*pieces, text.data[position:]]))
    return text.data.replace(b"\n", b"\r") if file.old_mac else text.data
