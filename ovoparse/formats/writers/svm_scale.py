"""Writes a range file of svm-scale."""

from collections.abc import Iterator

from ovoparse.diagnostics import wording
from ovoparse.formats.writers import text
from ovoparse.model import Ranges


def range_file(ranges: Ranges) -> Iterator[bytes]:
    """The section `y`, if the target is scaled, and the section `x` with a line for each feature."""
    if ranges.target:
        bounds, extremes = ranges.target[:2], ranges.target[2:]
        yield b"y\n" + _line(bounds) + _line(extremes)
    yield b"x\n" + _line(ranges.bounds)
    yield text.lines(text.numbers(ranges.indices), text.tagged(b" ", ranges.low), text.tagged(b" ", ranges.high))


def _line(values: tuple[float, ...]) -> bytes:
    return " ".join(map(wording.number, values)).encode() + b"\n"
