"""Only syntax errors spend the parser's budget, and in repairing only those that have no safe repair."""

from ovoparse.diagnostics import Code, Repair, Report, Severity, Source, Span
from ovoparse.diagnostics.report import FaultLog
from ovoparse.syntax.parser.budget import MAX_EXPLAINED, MAX_UNREPAIRABLE, can_explain

SPAN = Span(Source("file", b"x\n"), 0, 1)


def add(report, count, **details):
    for _ in range(count):
        report.add(Code.UNEXPECTED_TEXT, SPAN, "a fault", **details)


def test_a_check_explains_so_many_syntax_errors():
    report = Report()
    add(report, MAX_EXPLAINED)
    add(report, MAX_EXPLAINED, is_syntax=True, severity=Severity.WARNING)
    add(report, MAX_EXPLAINED - 1, is_syntax=True)
    assert can_explain(report)
    add(report, 1, is_syntax=True)
    assert not can_explain(report)


def test_repairing_reads_on_while_it_can_repair():
    log = FaultLog()
    add(log, MAX_UNREPAIRABLE, is_syntax=True, repair=Repair("write 1", SPAN, "1", safe=True))
    add(log, MAX_UNREPAIRABLE - 1, is_syntax=True)
    assert can_explain(log.copy())
    add(log, 1, is_syntax=True)
    assert not can_explain(log.copy())
