"""The fixes that a report proposes, before their trial."""

from ovoparse.diagnostics import Code, Diagnostic, Report, Severity
from ovoparse.diagnostics.fixes import has_safe_fix


def awaits_trial(report: Report, file: str) -> bool:
    """Whether an error in a file has a fix that may prove safe."""
    if not report.errors or not report.fixes.is_trusted:
        return False
    return any(_may_prove_safe(error) for error in _errors(report, file))


def faulty_lines(report: Report, file: str, after: int) -> dict[int, bytes]:
    """The lines past line `after` that have an error, by their number, each with its line end."""
    return {error.line: report.fixes.line_of(error) for error in _errors(report, file) if error.line > after}


def is_fixable_warning(diagnostic: Diagnostic) -> bool:
    """Whether it is a warning with a safe fix, which needs no trial."""
    return diagnostic.severity == Severity.WARNING and has_safe_fix(diagnostic)


def _errors(report: Report, file: str) -> list[Diagnostic]:
    return [diagnostic for diagnostic in report.unfolded(file) if diagnostic.severity == Severity.ERROR]


def _may_prove_safe(error: Diagnostic) -> bool:
    if error.fix is None:
        return False
    # The rest of the file can settle a comma that has two readings by itself.
    return error.fix.safe or error.code == Code.DECIMAL_COMMA
