"""The parser's error budget: how many syntax errors it explains before it only counts them, or gives up.

To explain one means to try repairs until the text fits, which is far slower than reading. The budget keeps a ruined
file quick to check. It is measured against a report, so all the files and windows of one reading share it.
"""

from ovoparse.diagnostics import Report
from ovoparse.diagnostics.report import FaultLog

MAX_EXPLAINED = 100
"""The syntax errors that a check explains."""
MAX_UNREPAIRABLE = 5000
"""Repairing must reach the end of a file however many typos it has, so only errors with no safe repair count."""


def can_explain(report: Report) -> bool:
    """Whether the budget allows for one more syntax error to be explained."""
    if isinstance(report, FaultLog):
        return report.syntax_errors - report.repairable_errors < MAX_UNREPAIRABLE
    return report.syntax_errors < MAX_EXPLAINED
