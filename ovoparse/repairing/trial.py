"""Tries a text's repairs: makes them all, checks the result, and takes back those whose record is still faulty."""

from collections.abc import Collection, Iterable

import numpy as np

from ovoparse import pipeline
from ovoparse.diagnostics import Code, Source
from ovoparse.diagnostics.fault import Fault
from ovoparse.diagnostics.report import FaultLog
from ovoparse.diagnostics.source import encode
from ovoparse.formats import Format, registry
from ovoparse.light_dataclass import light_dataclass
from ovoparse.repairing.commas import Commas
from ovoparse.repairing.wholesale import swept
from ovoparse.request import Request

_MOST_PASSES = 10
_DECIDE_A_COUNT = frozenset({Code.DECIMAL_COMMA, Code.ODD_SPACE, Code.INVISIBLE_CHARACTER})
"""These slips may stand between two numbers or inside one, and only a count can tell."""
_WRONG_COUNTS = ("-count", Code.TRUNCATED_FILE, Code.MISSING_TOKEN, Code.MORE_FAULTS)
"""How the codes end that show a count to be wrong, or unknown. A wrong length is blamed on its own line."""


@light_dataclass
class Trial:
    """A text with all that is needed to read it again."""

    text: Source
    format: Format
    request: Request
    commas: Commas

    @property
    def withheld(self) -> frozenset[str]:
        """The codes whose repairs the rest of the file speaks against."""
        return frozenset({Code.DECIMAL_COMMA} if self.commas.are_in_doubt else ())

    def repaired(self) -> bytes:
        """The text with the repairs that pass. It has as many lines as before."""
        data, left = self.mended(self.withheld)
        if data != self.text.data and self._has_wrong_count(left):
            data, left = self.mended(self.withheld | _DECIDE_A_COUNT)
        return self._taken_back(data, left)

    def mended(self, withheld: Collection[str]) -> tuple[bytes, list[Fault]]:
        """The text with every repair that has no second reading, and the faults that it has then."""
        data = self.text.data
        if self.format.grammar is not None:
            commas = self.commas.are_decimal and Code.DECIMAL_COMMA not in withheld
            grammar = registry.grammar_of(self.format)
            data = swept(self.text, self.format, grammar, commas, minus_signs=Code.UNICODE_MINUS not in withheld)
        faults = self._faults(data)
        # One repair can uncover another: a row is checked for order only once it can be read.
        for _ in range(_MOST_PASSES):
            mended = _spliced(data, (fault for fault in faults if fault.code not in withheld))
            if mended == data:
                break
            data, faults = mended, self._faults(mended)
        return data, faults

    def without_warnings(self, ignore: Collection[str]) -> bytes:
        """The text with only the repairs of its warnings."""
        faults = self._faults(self.text.data)
        warned = (fault for fault in faults if fault.severity == "warning" and fault.code not in ignore)
        return _spliced(self.text.data, warned)

    def _faults(self, data: bytes) -> list[Fault]:
        report = FaultLog()
        pipeline.examine([(Source(self.text.name, data), self.format)], self.request, report)
        return report.faults

    def _has_wrong_count(self, faults: list[Fault]) -> bool:
        """Where line breaks mean nothing, a wrong count may be blamed on any line, so the file is one record."""
        if self.format.grammar is None or not registry.grammar_of(self.format).lexer.skips_newlines:
            return False
        return any(fault.severity == "error" and fault.code.endswith(_WRONG_COUNTS) for fault in faults)

    def _taken_back(self, data: bytes, left: list[Fault]) -> bytes:
        """`data`, but with each line that still has an error as it was."""
        errors = [fault for fault in left if fault.severity == "error"]
        if not errors or data == self.text.data:
            return data
        lines, before = data.split(b"\n"), self.text.data.split(b"\n")
        newlines = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        blamed = [place.start for fault in errors for place in fault.spans if place.source.data is data]
        for line in np.searchsorted(newlines, blamed).tolist():
            lines[line] = before[line]
        for fault in errors:
            if fault.code == Code.MORE_FAULTS:
                first_unread = int(np.searchsorted(newlines, fault.span.start))
                lines[first_unread:] = before[first_unread:]
        return b"\n".join(lines)


def _spliced(data: bytes, faults: Iterable[Fault]) -> bytes:
    """Of two repairs that overlap, the second waits for the next pass."""
    repairs = [fault.repair for fault in faults if fault.repair and fault.repair.safe]
    pieces, position = [], 0
    for repair in sorted(repairs, key=lambda repair: repair.span.start):
        start, end, text = repair.span.start, repair.span.end, encode(repair.text)
        if start >= position and data.count(b"\n", start, end) == text.count(b"\n"):
            pieces += [data[position:start], text]
            position = end
    return b"".join([*pieces, data[position:]])
