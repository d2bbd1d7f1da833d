"""Tells a report which of its fixes pass their trial, without repairing all of a large data file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from ovoparse.diagnostics import Diagnostic, Edit, Fix, Report, Source
from ovoparse.diagnostics.folding import SHOWN_IN_FULL
from ovoparse.diagnostics.source import decode
from ovoparse.formats import Format, registry
from ovoparse.repairing.commas import weigh_commas
from ovoparse.repairing.proposals import faulty_lines
from ovoparse.repairing.trial import Trial
from ovoparse.request import Request
from ovoparse.system.input import HEAD, Input


class Change(NamedTuple):
    """A line before and after its repair."""

    before: str
    after: str


def confirm_whole(text: Source, format: Format, request: Request, report: Report) -> None:
    opening = text.data
    if _lines_are_records(format):
        opening = text.data[: text.line_end(HEAD) + 1]
    _confirm(Source(text.name, opening), [text.data], format, request, report)


def confirm_windows(file: Input, format: Format, request: Request, report: Report) -> None:
    """A pipe or an archive cannot be read again, so its opening must speak for all of it."""
    if file.size is None or file.packing or file.old_mac:
        opening = file.head if len(file.head) < HEAD else file.head[: file.head.rfind(b"\n") + 1]
        windows: Iterable[bytes] = [opening, *faulty_lines(report, file.name, after=opening.count(b"\n") + 1).values()]
    else:
        end = HEAD + 1 if _lines_are_records(format) else file.size
        opening = b"".join(window.data for window in file.part(0, end))
        windows = (window.data for window in file.part(0, file.size))
    _confirm(Source(file.name, opening), windows, format, request, report)


def _lines_are_records(format: Format) -> bool:
    """Whether a line can be checked with only the opening of its file."""
    if format.kind != "data":
        return False
    return format.grammar is None or any(run.is_rows for run in registry.grammar_of(format).rewritten.runs.values())


def _confirm(opening: Source, windows: Iterable[bytes], format: Format, request: Request, report: Report) -> None:
    """Try the repairs on an excerpt: the file's opening, and then each later line that has an error."""
    length = opening.data.count(b"\n") + (not opening.data.endswith(b"\n"))
    later = faulty_lines(report, opening.name, after=length)
    excerpt = Source(opening.name, b"".join([opening.data, *later.values()]))
    proposals = report.unfolded(opening.name)
    moved = {found.line: found.line for found in proposals if found.line <= length}
    moved |= {line: place for place, line in enumerate(later, length + 1)}

    commas = weigh_commas(windows, format)
    passed = Trial(excerpt, format, request, commas).repaired()
    fixes = passed_fixes(proposals, changes_in(excerpt.data, passed, moved))
    if fixes and commas.are_decimal and report.errors <= SHOWN_IN_FULL:
        # A row such as "2,5 1:1" has no error, since it reads as two labels. Its repair goes with the first fix.
        faultless = {line: line for line in range(1, length + 1) if line not in moved}
        changes = changes_in(excerpt.data, passed, faultless)
        first = next(iter(fixes))
        edits = (*fixes[first].edits, *(_whole_line(line, change) for line, change in changes.items()))
        fixes[first] = replace(fixes[first], edits=edits)
    report.fixes.confirm(fixes)


def changes_in(before: bytes, after: bytes, places: Mapping[int, int]) -> dict[int, Change]:
    """The changed lines by their number in the file. `places` gives each line's number in the two texts."""
    last = max(places.values(), default=0)
    old, new = (data[Source("", data).start :].split(b"\n", last) for data in (before, after))
    return {
        line: Change(decode(old[place - 1].removesuffix(b"\r")), decode(new[place - 1].removesuffix(b"\r")))
        for line, place in places.items()
        if place <= len(old) and old[place - 1] != new[place - 1]
    }


def passed_fixes(proposals: Sequence[Diagnostic], changes: Mapping[int, Change]) -> dict[Diagnostic, Fix]:
    """The safe fix of each error on a changed line. Together, a line's edits make exactly its change."""
    fixes: dict[Diagnostic, Fix] = {}
    for line, group in groupby(proposals, lambda found: found.line):
        if (change := changes.get(line)) is None:
            continue
        faults = list(group)
        errors = [found for found in faults if found.severity == "error"]
        own = {found: found.fix for found in errors if found.fix}
        of_warnings = [found.fix for found in faults if found.severity == "warning" and found.fix and found.fix.safe]
        if len(own) == len(errors) and _edited(change.before, [*own.values(), *of_warnings]) == change.after:
            fixes |= {found: Fix(fix.message, safe=True, edits=fix.edits) for found, fix in own.items()}
        else:
            for found in errors:
                message = f"{found.fix.message}, and repair the rest of the line" if found.fix else "repair the line"
                fixes[found] = Fix(message, safe=True, edits=(_whole_line(line, change),))
    return fixes


def _whole_line(line: int, change: Change) -> Edit:
    return Edit(line, 1, line, len(change.before) + 1, change.after)


def _edited(line: str, fixes: Iterable[Fix]) -> str:
    edits = sorted((edit for fix in fixes for edit in fix.edits), key=lambda edit: (edit.column, edit.end_column))
    for edit in reversed(edits):
        line = line[: edit.column - 1] + edit.text + line[edit.end_column - 1 :]
    return line
