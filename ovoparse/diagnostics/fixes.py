"""The bookkeeping of fixes: which are known to be safe, and the lines on which to try the others."""

from collections.abc import Mapping
from dataclasses import replace

from ovoparse.diagnostics.record import Diagnostic, Fix, Severity
from ovoparse.diagnostics.source import Span


def has_safe_fix(diagnostic: Diagnostic) -> bool:
    return diagnostic.fix is not None and diagnostic.fix.safe


class FixLedger:
    """The verdicts on a report's fixes. `ovoparse.repairing` reaches them, and this only keeps them."""

    def __init__(self) -> None:
        self.is_trusted = True
        """Whether the file is certainly of the format that it is read as."""
        self._confirmed: dict[Diagnostic, Fix] = {}
        self._lines: dict[tuple[str, int], bytes] = {}

    def copy(self) -> "FixLedger":
        twin = FixLedger()
        twin.is_trusted = self.is_trusted
        twin._confirmed = dict(self._confirmed)
        twin._lines = dict(self._lines)
        return twin

    def mark_all_unsafe(self) -> None:
        """The file may be of another format, in which its faults are none."""
        self.is_trusted = False

    def confirm(self, fixes: Mapping[Diagnostic, Fix]) -> None:
        """Give diagnostics the fixes that passed their trial."""
        self._confirmed.update(fixes)

    def save_line(self, error: Diagnostic, span: Span) -> None:
        """Keep an error's line for the trial. The window of the file that holds it will be gone by then."""
        key = error.file, error.line
        if key not in self._lines:
            source = span.source
            self._lines[key] = source.data[source.line_start(span.start) : source.line_end(span.start) + 1]

    def line_of(self, error: Diagnostic) -> bytes:
        """The saved line of an error, with its line end."""
        return self._lines[error.file, error.line]

    def with_verdict(self, diagnostic: Diagnostic) -> Diagnostic:
        """The diagnostic as it is shown: its fix is safe only if that is proven."""
        if self.is_trusted and diagnostic in self._confirmed:
            return replace(diagnostic, fix=self._confirmed[diagnostic])
        # A warning's fix needs no trial, since it only spells out how the text is read already.
        needs_no_trial = self.is_trusted and diagnostic.severity == Severity.WARNING
        if diagnostic.fix is None or needs_no_trial:
            return diagnostic
        return replace(diagnostic, fix=replace(diagnostic.fix, safe=False))
