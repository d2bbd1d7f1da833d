"""Writes a range file of svm-scale."""

from collections.abc import Iterator

from ovoparse.diagnostics import wording
from ovoparse.formats.writers import text
from ovoparse.model import Ranges


def range_file(ranges: Ranges) -> Iterator[bytes]:
    def line(values: tuple[float, ...]) -> str:
        return " ".join(map(wording.number, values)) + "\n"

    if ranges.target:
        yield f"y\n{line(ranges.target[:2])}{line(ranges.target[2:])}".encode()
    yield f"x\n{line(ranges.bounds)}".encode()
    yield text.lines(text.numbers(ranges.indices), text.tagged(b" ", ranges.low), text.tagged(b" ", ranges.high))
