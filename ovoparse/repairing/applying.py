"""Makes the safe repairs of a whole text, for `--fix`."""

from collections.abc import Collection
from dataclasses import replace

from ovoparse.diagnostics import Code, Diagnostic, Report, Source
from ovoparse.formats import Format
from ovoparse.repairing.changes import changed_lines, confirmed_fixes
from ovoparse.repairing.commas import weigh_commas
from ovoparse.repairing.proposals import awaits_trial, is_fixable_warning
from ovoparse.repairing.trial import Trial
from ovoparse.request import Request


def repaired_text(source: Source, format: Format, request: Request, report: Report, ignore: Collection[str]) -> bytes:
    """`report` has the text's faults as `check` finds them. Where it shows no safe fix, nothing changes."""
    if not report.fixes.is_trusted:
        return source.data
    diagnostics = report.unfolded(source.name)
    trial = Trial(source, format, request, weigh_commas([source.data], format))
    data = source.data
    if awaits_trial(report, source.name):
        data = _with_errors_repaired(trial, diagnostics, ignore)

    # A warning's fix is safe on a faulty line too, where the trial has taken it back.
    warning_codes = {diagnostic.code for diagnostic in diagnostics if is_fixable_warning(diagnostic)}
    warning_codes.difference_update(ignore)
    if warning_codes:
        data = replace(trial, source=Source(source.name, data)).with_warnings_repaired(ignore)
    # The mark is reported when a file is loaded, which a trial does not do again.
    if Code.BYTE_ORDER_MARK in warning_codes:
        data = data[source.start :]
    return data


def _with_errors_repaired(trial: Trial, diagnostics: list[Diagnostic], ignore: Collection[str]) -> bytes:
    original = trial.source.data
    passed = trial.run()
    lines = {diagnostic.line: diagnostic.line for diagnostic in diagnostics}
    # A file must not change unless `check` announces that with a safe fix.
    if not confirmed_fixes(diagnostics, changed_lines(original, passed, lines)):
        return original
    if ignore:
        return _without_ignored_repairs(trial, passed, ignore)
    return passed


def _without_ignored_repairs(trial: Trial, passed: bytes, ignore: Collection[str]) -> bytes:
    """The lines that `passed` their trial, with only the repairs that are not ignored.

    The trial itself needs all the repairs: an ignored error that stayed would fail its line.
    """
    partial = trial.attempt(withheld={*trial.doubtful_codes, *ignore}).data
    versions = (data.split(b"\n") for data in (trial.source.data, passed, partial))
    lines = []
    for original_line, passed_line, partial_line in zip(*versions, strict=True):
        has_passed = passed_line != original_line
        lines.append(partial_line if has_passed else original_line)
    return b"\n".join(lines)
