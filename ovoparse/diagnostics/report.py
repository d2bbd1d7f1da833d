"""Collects the faults of one reading, and counts them. What to do about the counts is up to its users."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ovoparse.diagnostics.code import Code
from ovoparse.diagnostics.fault import Fault, Repair
from ovoparse.diagnostics.fixes import FixLedger
from ovoparse.diagnostics.folding import SHOWN_IN_FULL, Folding, Kind
from ovoparse.diagnostics.record import Diagnostic, FileWarning, InvalidFile, Severity
from ovoparse.diagnostics.source import Source, Span

Places = Sequence[int] | NDArray[np.integer]
"""The numbers of the faulty items, such as rows, in the order in which they stand."""


class Report:
    """Where readers, checks and plug-ins put what they find. A plug-in may give a code or a severity as a string."""

    def __init__(self) -> None:
        self.errors = 0
        """The number of errors so far, shown or not."""
        self.syntax_errors = 0
        """How many errors were added with `is_syntax`."""
        self.fixes = FixLedger()
        self._folding = Folding()
        self._misread_lines: set[tuple[Source, int]] = set()

    def add(
        self,
        code: Code,
        span: Span,
        message: str,
        *,
        severity: Severity = Severity.ERROR,
        help: str | None = None,
        label: str = "",
        related: Iterable[tuple[Span, str]] = (),
        repair: Repair | None = None,
        is_syntax: bool = False,
        even_if_misread: bool = False,
    ) -> None:
        """Report one fault. `label` stands under the span, and `related` are other places, each with a note."""
        if is_syntax and severity == Severity.ERROR:
            self.syntax_errors += 1
        if not even_if_misread and self._is_misread(span):
            return
        fault = Fault(code, span, message, severity, help=help, label=label, related=tuple(related), repair=repair)
        self._collect(fault)

    def each(self, code: Code, places: Places, add: Callable[[int], None], severity: Severity = Severity.ERROR) -> None:
        """Report a fault at many places: call `add` for those that may be shown, and only count the others."""
        for place in islice(places, SHOWN_IN_FULL):
            add(int(place))
        unshown = max(0, len(places) - SHOWN_IN_FULL)
        self._folding.count_unshown(Kind(severity, code), unshown)
        if severity == Severity.ERROR:
            self.errors += unshown

    def tally(
        self,
        code: Code,
        count: int,
        span: Callable[[], Span],
        message: Callable[[int], str],
        *,
        severity: Severity = Severity.ERROR,
        help: str | None = None,
    ) -> None:
        """Report a fault once, at its first place. Later calls with its severity and wording add to its count."""

        def first_fault() -> Fault:
            return Fault(code, span(), "", severity, help=help)

        if fault := self._folding.tally(Kind(severity, code), count, first_fault, message):
            self._collect_tally(fault)

    def add_misread_line(self, line: Span) -> None:
        """Note that a line was not read as it was meant. Its further faults would be echoes, and are left out."""
        self._misread_lines.add((line.source, line.start))

    def diagnostics(self) -> list[Diagnostic]:
        """What was found, in the order of the files and their lines."""
        return self._folding.shown(self.fixes.with_verdict)

    def unfolded(self, file: str) -> list[Diagnostic]:
        """A file's diagnostics that may come to be shown, in order, with their fixes as they were proposed."""
        return [diagnostic for diagnostic in self._folding.kept() if diagnostic.file == file]

    def raise_or_warn(self) -> None:
        """Raise the errors, or else issue the warnings."""
        if self.errors:
            raise InvalidFile(self.diagnostics())
        for diagnostic in self.diagnostics():
            # The warning points at whoever called the public function that called this.
            warnings.warn(FileWarning(diagnostic), stacklevel=3)

    def copy(self) -> Self:
        """A report with the same contents, to which faults can be added without touching this one."""
        twin = type(self)()
        twin.replace_with(self)
        return twin

    def replace_with(self, other: Self) -> None:
        """Take the contents of another report, such as a `copy`, in place of this one's."""
        self.errors = other.errors
        self.syntax_errors = other.syntax_errors
        self.fixes = other.fixes.copy()
        self._folding = other._folding.copy()
        self._misread_lines = set(other._misread_lines)

    def _is_misread(self, span: Span) -> bool:
        if not self._misread_lines:
            return False
        return (span.source, span.source.line_start(span.start)) in self._misread_lines

    def _collect(self, fault: Fault) -> None:
        is_new = self._folding.count(fault)
        if not is_new:
            return
        diagnostic = self._folding.keep(fault)
        if fault.is_error:
            self.errors += 1
            if diagnostic:
                self.fixes.save_line(diagnostic, fault.span)

    def _collect_tally(self, first: Fault) -> None:
        if first.is_error:
            self.errors += 1


class FaultLog(Report):
    """A report that keeps every fault as it came and folds none, since repairing needs them all."""

    def __init__(self) -> None:
        super().__init__()
        self.faults: list[Fault] = []
        self.repairable_errors = 0
        """How many of the errors came with a safe repair."""

    def each(self, code: Code, places: Places, add: Callable[[int], None], severity: Severity = Severity.ERROR) -> None:
        for place in places:
            add(int(place))

    def replace_with(self, other: Self) -> None:
        super().replace_with(other)
        self.faults = list(other.faults)
        self.repairable_errors = other.repairable_errors

    def _collect(self, fault: Fault) -> None:
        self.faults.append(fault)
        if fault.is_error:
            self.errors += 1
            if fault.repair and fault.repair.safe:
                self.repairable_errors += 1

    def _collect_tally(self, first: Fault) -> None:
        self._collect(first)
