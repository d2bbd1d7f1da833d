"""Source text and spans, the one diagnostic record, and the report that collects them."""

from ovoparse.diagnostics.code import Code
from ovoparse.diagnostics.fault import Repair
from ovoparse.diagnostics.record import Diagnostic, Edit, FileWarning, Fix, InvalidFile, Related, Severity
from ovoparse.diagnostics.report import Report
from ovoparse.diagnostics.source import NOWHERE, Source, Span

__all__ = [
    "NOWHERE",
    "Code",
    "Diagnostic",
    "Edit",
    "FileWarning",
    "Fix",
    "InvalidFile",
    "Related",
    "Repair",
    "Report",
    "Severity",
    "Source",
    "Span",
]
