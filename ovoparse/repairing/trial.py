"""Tries a text's repairs: makes them all, checks the result, and takes back those whose line is still faulty."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from ovoparse import pipeline
from ovoparse.diagnostics import Code, Source
from ovoparse.diagnostics.fault import Fault
from ovoparse.diagnostics.report import FaultLog
from ovoparse.diagnostics.source import NEWLINE, encode
from ovoparse.formats import Format
from ovoparse.light_dataclass import light_dataclass
from ovoparse.loading import LoadedFile
from ovoparse.repairing.commas import Commas
from ovoparse.repairing.wholesale import swept
from ovoparse.request import Request

_MAX_PASSES = 10
"""Each pass reads the whole text again. A few settle any real file, and this stops repairs that undo one another."""
_MAY_CHANGE_A_COUNT = frozenset({Code.DECIMAL_COMMA, Code.ODD_SPACE, Code.INVISIBLE_CHARACTER})
"""These typos may stand between two numbers or inside one, and only a count can tell."""
_COUNT_IN_DOUBT = frozenset({Code.TRUNCATED_FILE, Code.MISSING_TOKEN, Code.MORE_FAULTS})
"""With the codes that end in "-count", these show that a count is wrong or unknown."""


class Attempt(NamedTuple):
    """A text after some repairs, and the faults that it still has."""

    data: bytes
    faults: list[Fault]
    has_ast: bool
    """Whether the text gave an AST. If not, none of it has been checked."""

    @property
    def errors(self) -> list[Fault]:
        return [fault for fault in self.faults if fault.is_error]


@light_dataclass
class Trial:
    """A text with all that is needed to read it again."""

    source: Source
    format: Format
    request: Request
    commas: Commas

    @property
    def doubtful_codes(self) -> frozenset[str]:
        """The codes whose repairs the rest of the file speaks against."""
        if self.commas.are_in_doubt:
            return frozenset({Code.DECIMAL_COMMA})
        return frozenset()

    def run(self) -> bytes:
        """The text with the repairs that pass. It has as many lines as before."""
        attempt = self.attempt(withheld=self.doubtful_codes)
        if attempt.data != self.source.data and self._has_unplaced_count_error(attempt):
            attempt = self.attempt(withheld=self.doubtful_codes | _MAY_CHANGE_A_COUNT)
        return self._with_faulty_lines_restored(attempt)

    def attempt(self, withheld: Collection[str]) -> Attempt:
        """Make every repair that has no second reading, but for those of the `withheld` codes."""
        data = swept(
            self.source,
            self.format,
            commas=self.commas.are_decimal and Code.DECIMAL_COMMA not in withheld,
            minus_signs=Code.UNICODE_MINUS not in withheld,
        )
        attempt = self._read(data)
        # One repair can uncover another: a row is checked for order only once it can be read.
        for _ in range(_MAX_PASSES):
            faults = (fault for fault in attempt.faults if fault.code not in withheld)
            repaired = _with_safe_repairs(attempt.data, faults)
            if repaired == attempt.data:
                break
            attempt = self._read(repaired)
        return attempt

    def with_warnings_repaired(self, ignore: Collection[str]) -> bytes:
        """The text with only the repairs of its warnings."""
        faults = self._read(self.source.data).faults
        warnings = (fault for fault in faults if not fault.is_error and fault.code not in ignore)
        return _with_safe_repairs(self.source.data, warnings)

    def _read(self, data: bytes) -> Attempt:
        log = FaultLog()
        reading = pipeline.run([LoadedFile(Source(self.source.name, data), self.format)], self.request, log)
        return Attempt(data, log.faults, has_ast=reading is not None)

    def _has_unplaced_count_error(self, attempt: Attempt) -> bool:
        """Where line breaks mean nothing, a wrong count may be blamed on another line than the one that caused it."""
        if not self.format.ignores_line_breaks():
            return False
        return any(error.code.endswith("-count") or error.code in _COUNT_IN_DOUBT for error in attempt.errors)

    def _with_faulty_lines_restored(self, attempt: Attempt) -> bytes:
        """The attempt's text, but with each line that still has an error as it was."""
        data = attempt.data
        errors = attempt.errors
        if not errors or data == self.source.data:
            return data
        # A nested file with a broken structure is not checked, so none of its lines has passed.
        if not attempt.has_ast and self.format.grammar and self.format.compiled_grammar().lexer.is_nested:
            return self.source.data
        lines = data.split(b"\n")
        original_lines = self.source.data.split(b"\n")
        # The number of line ends before a byte is the index of its line.
        newlines = np.flatnonzero(np.frombuffer(data, np.uint8) == NEWLINE)

        # A related place may be in another file.
        blamed = [span.start for error in errors for span in error.spans if span.source.data is data]
        for index in np.searchsorted(newlines, blamed).tolist():
            lines[index] = original_lines[index]

        # Lines that the parser never got to have not passed anything.
        for error in errors:
            if error.code == Code.MORE_FAULTS:
                first_unread = int(np.searchsorted(newlines, error.span.start))
                lines[first_unread:] = original_lines[first_unread:]
        return b"\n".join(lines)


def _with_safe_repairs(data: bytes, faults: Iterable[Fault]) -> bytes:
    repairs = [fault.repair for fault in faults if fault.repair and fault.repair.safe]
    pieces = []
    position = 0
    for repair in sorted(repairs, key=lambda repair: repair.span.start):
        span = repair.span
        text = encode(repair.text)
        # Of two repairs that overlap, the second waits for the next pass.
        overlaps = span.start < position
        # The texts before and after a trial are compared line by line.
        keeps_lines = data.count(b"\n", span.start, span.end) == text.count(b"\n")
        if keeps_lines and not overlaps:
            pieces += [data[position : span.start], text]
            position = span.end
    pieces.append(data[position:])
    return b"".join(pieces)
