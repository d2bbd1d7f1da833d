"""What a report shows depends neither on the order of its calls nor on their number."""

from itertools import permutations

import numpy as np
import pytest

from ovoparse.diagnostics import Code, Report, Severity, Source, Span

SOURCE = Source("file", b"x\n" * 20_000)


def on(line):
    return Span(SOURCE, 2 * line - 2, 2 * line - 1)


def shown(report):
    return [(found.severity, found.line, found.message) for found in report.diagnostics()]


@pytest.mark.parametrize("order", list(permutations(range(4))))
def test_a_warning_does_not_swallow_an_error_of_its_code(order):
    report = Report()
    calls = [
        lambda: report.tally("code", 2, lambda: on(1), lambda total: f"{total} wide", severity="warning"),
        lambda: report.tally("code", 3, lambda: on(2), lambda total: f"{total} wide"),
        lambda: report.add("code", on(3), "odd", severity="warning"),
        lambda: report.add("code", on(3), "odd"),
    ]
    for call in order:
        calls[call]()
    assert report.errors == 2
    assert set(shown(report)) == {
        ("warning", 1, "2 wide"),
        ("error", 2, "3 wide"),
        ("warning", 3, "odd"),
        ("error", 3, "odd"),
    }


def test_a_tally_is_kept_after_many_faults_of_its_code():
    report = Report()
    for line in range(2, 40):
        report.add("code", on(line), "odd")
    for _ in range(2):
        report.tally("code", 4, lambda: on(1), lambda total: f"{total} in all")
    assert shown(report)[:2] == [("error", 1, "8 in all"), ("error", 2, "odd")]


@pytest.mark.parametrize("seed", range(3))
def test_the_first_faults_of_the_file_are_shown_in_whatever_order_they_were_found(seed):
    report = Report()
    for lines in np.array_split(np.random.default_rng(seed).permutation(300) + 1, 4):
        report.each("code", np.sort(lines), lambda line: report.add("code", on(line), "odd"))
    assert shown(report) == [
        *(("error", line, "odd") for line in range(1, 5)),
        ("error", 5, "odd (and 295 more like it)"),
    ]


def test_a_fault_that_is_found_twice_counts_once_however_many_there_are():
    report = Report()
    for line in 2 * list(range(1, 12_001)):
        report.add("code", on(line), "odd")
    assert report.errors == 12_000


@pytest.mark.parametrize(("code", "severity"), [(Code.EMPTY_FILE, Severity.WARNING), ("empty-file", "warning")])
def test_a_diagnostic_holds_plain_text_whether_it_was_given_enums_or_strings(code, severity):
    report = Report()
    report.add(code, on(1), "nothing here", severity=severity)
    [found] = report.diagnostics()
    assert (type(found.code), type(found.severity), report.errors) == (str, str, 0)
    assert "severity='warning', code='empty-file'" in repr(found)


def test_a_copy_collects_apart_until_it_replaces_the_report():
    report = Report()
    report.add("code", on(1), "first", is_syntax=True)
    twin = report.copy()
    twin.add("code", on(2), "second", is_syntax=True)
    assert (len(report.diagnostics()), report.errors, report.syntax_errors) == (1, 1, 1)
    report.replace_with(twin)
    assert (len(report.diagnostics()), report.errors, report.syntax_errors) == (2, 2, 2)


def test_a_misread_line_gets_no_echoes():
    report = Report()
    report.add_misread_line(on(2))
    report.add("code", on(1), "elsewhere")
    report.add("code", on(2), "an echo")
    report.add("code", on(2), "a second typo", even_if_misread=True)
    assert [found.message for found in report.diagnostics()] == ["elsewhere", "a second typo"]
