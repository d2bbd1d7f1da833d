"""Makes the safe repairs of a whole text."""

from collections.abc import Collection
from dataclasses import replace

from ovoparse.diagnostics import Code, Report, Source
from ovoparse.formats import Format
from ovoparse.repairing.commas import weigh_commas
from ovoparse.repairing.proposals import awaits_trial
from ovoparse.repairing.trial import Trial
from ovoparse.repairing.verdicts import changes_in, passed_fixes
from ovoparse.request import Request


def repaired_text(text: Source, format: Format, request: Request, report: Report, ignore: Collection[str]) -> bytes:
    """`report` has the text's faults as `check` finds them. Where it shows no safe fix, nothing changes."""
    if not report.fixes.is_trusted:
        return text.data
    data, proposals = text.data, report.unfolded(text.name)
    trial = Trial(text, format, request, weigh_commas([data], format))
    if awaits_trial(report, text.name):
        passed = trial.repaired()
        if passed_fixes(proposals, changes_in(data, passed, {found.line: found.line for found in proposals})):
            data = _ignoring(trial, passed, ignore) if ignore else passed

    # A warning's fix is safe on a faulty line too.
    warned = {found.code for found in proposals if found.severity == "warning" and found.fix and found.fix.safe}
    if warned.difference(ignore):
        data = replace(trial, text=Source(text.name, data)).without_warnings(ignore)
    if Code.BYTE_ORDER_MARK in warned.difference(ignore):
        data = data[text.start :]
    return data


def _ignoring(trial: Trial, passed: bytes, ignore: Collection[str]) -> bytes:
    """The lines that `passed` their trial, with only the repairs that are not ignored."""
    partial, _ = trial.mended({*trial.withheld, *ignore})
    versions = (data.split(b"\n") for data in (trial.text.data, passed, partial))
    return b"\n".join(old if whole == old else part for old, whole, part in zip(*versions, strict=True))
