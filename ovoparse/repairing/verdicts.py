"""Tells a report which of its fixes pass their trial, without repairing all of a large data file.

A row is checked by itself and by its file's header. So the trial runs on an excerpt: the opening of the file, and
then each later line that has an error.
"""

from collections.abc import Iterable
from dataclasses import replace

from ovoparse.diagnostics import Diagnostic, Fix, Report, Source
from ovoparse.diagnostics.folding import SHOWN_IN_FULL
from ovoparse.formats.base import FileKind, Format
from ovoparse.repairing.changes import Change, changed_lines, confirmed_fixes
from ovoparse.repairing.commas import Commas, weigh_commas
from ovoparse.repairing.proposals import faulty_lines
from ovoparse.repairing.trial import Trial
from ovoparse.request import Request
from ovoparse.system.input import HEAD, Input


def confirm_whole(source: Source, format: Format, request: Request, report: Report) -> None:
    """Confirm the fixes of a file that is in memory."""
    opening = source.data
    if _lines_are_records(format):
        opening = source.data[: source.line_end(HEAD) + 1]
    _confirm(Source(source.name, opening), weigh_commas([source.data], format), format, request, report)


def confirm_windows(file: Input, format: Format, request: Request, report: Report) -> None:
    """Confirm the fixes of a file that was streamed."""
    if file.size is None or file.packing or file.old_mac:
        opening = _whole_lines_of_head(file)
    else:
        opening_end = HEAD + 1 if _lines_are_records(format) else file.size
        opening = b"".join(window.data for window in file.part(0, opening_end))

    with file.again() as twin:
        if twin is not None:
            commas = weigh_commas((window.data for window, _ in twin.windows()), format)
        elif len(file.head) < HEAD:
            commas = weigh_commas([opening], format)
        else:
            # A pipe cannot be read again, and any line that has gone by may have given its commas a second reading.
            commas = Commas(are_in_doubt=True)
    _confirm(Source(file.name, opening), commas, format, request, report)


def _whole_lines_of_head(file: Input) -> bytes:
    is_whole_file = len(file.head) < HEAD
    if is_whole_file:
        return file.head
    return file.head[: file.head.rfind(b"\n") + 1]


def _lines_are_records(format: Format) -> bool:
    """Whether a line can be checked with only the opening of its file. A model's counts need all of its lines."""
    return format.kind == FileKind.DATA and format.has_rows()


def _confirm(opening: Source, commas: Commas, format: Format, request: Request, report: Report) -> None:
    """Try the repairs on the excerpt. `commas` is the verdict on the whole file."""
    nb_lines = opening.data.count(b"\n")
    if not opening.data.endswith(b"\n"):
        nb_lines += 1
    later_lines = faulty_lines(report, opening.name, after=nb_lines)
    excerpt = Source(opening.name, b"".join([opening.data, *later_lines.values()]))

    diagnostics = report.unfolded(opening.name)
    number_in_excerpt = {diagnostic.line: diagnostic.line for diagnostic in diagnostics if diagnostic.line <= nb_lines}
    number_in_excerpt |= {line: number for number, line in enumerate(later_lines, start=nb_lines + 1)}

    passed = Trial(excerpt, format, request, commas).run()
    fixes = confirmed_fixes(diagnostics, changed_lines(excerpt.data, passed, number_in_excerpt))

    # A row such as "2,5 1:1" has no error, since it reads as two labels, and yet `--fix` repairs it. Where every error
    # is shown, their fixes together should do all that `--fix` does.
    if fixes and commas.are_decimal and report.errors <= SHOWN_IN_FULL:
        faultless = {line: line for line in range(1, nb_lines + 1) if line not in number_in_excerpt}
        _add_to_first(fixes, changed_lines(excerpt.data, passed, faultless).values())
    report.fixes.confirm(fixes)


def _add_to_first(fixes: dict[Diagnostic, Fix], changes: Iterable[Change]) -> None:
    diagnostic, fix = next(iter(fixes.items()))
    fixes[diagnostic] = replace(fix, edits=(*fix.edits, *(change.as_edit() for change in changes)))
