"""Turns the lines that a trial changed into the fixes of the diagnostics on them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from ovoparse.diagnostics import Diagnostic, Edit, Fix, Severity, Source
from ovoparse.diagnostics.source import decode
from ovoparse.repairing.proposals import is_fixable_warning


class Change(NamedTuple):
    """A line before and after its repair."""

    line: int
    """Its number in the file."""
    before: str
    after: str

    def as_edit(self) -> Edit:
        """The edit that replaces the whole line."""
        return Edit(line=self.line, column=1, end_line=self.line, end_column=len(self.before) + 1, text=self.after)


def changed_lines(before: bytes, after: bytes, numbers: Mapping[int, int]) -> dict[int, Change]:
    """Those of some lines that differ between two texts, by their number in the file.

    The texts may be excerpts, so `numbers` maps a line's number in the file to its number in them.
    """
    nb_lines = max(numbers.values(), default=0)
    old_lines = _split_lines(before, nb_lines)
    new_lines = _split_lines(after, nb_lines)
    changes = {}
    for line, number in numbers.items():
        # An error at the end of a file can stand on a line that does not exist.
        if number > len(old_lines):
            continue
        old, new = old_lines[number - 1], new_lines[number - 1]
        if old != new:
            changes[line] = Change(line, before=decode(old.removesuffix(b"\r")), after=decode(new.removesuffix(b"\r")))
    return changes


def confirmed_fixes(diagnostics: Sequence[Diagnostic], changes: Mapping[int, Change]) -> dict[Diagnostic, Fix]:
    """The safe fix of each error on a changed line. Together, a line's edits make exactly its change."""
    fixes: dict[Diagnostic, Fix] = {}
    for line, on_line in groupby(diagnostics, key=lambda diagnostic: diagnostic.line):
        if line in changes:
            fixes |= _fixes_of_line(list(on_line), changes[line])
    return fixes


def _fixes_of_line(diagnostics: list[Diagnostic], change: Change) -> dict[Diagnostic, Fix]:
    errors = [diagnostic for diagnostic in diagnostics if diagnostic.severity == Severity.ERROR]
    proposed = {error: error.fix for error in errors if error.fix}
    of_warnings = [diagnostic.fix for diagnostic in diagnostics if diagnostic.fix and is_fixable_warning(diagnostic)]
    if len(proposed) == len(errors) and _edited(change.before, [*proposed.values(), *of_warnings]) == change.after:
        return {error: Fix(fix.message, safe=True, edits=fix.edits) for error, fix in proposed.items()}

    # The trial did more than was proposed, as when one repair uncovers another. So each fix rewrites the whole line.
    fixes = {}
    for error in errors:
        message = f"{error.fix.message}, and repair the rest of the line" if error.fix else "repair the line"
        fixes[error] = Fix(message, safe=True, edits=(change.as_edit(),))
    return fixes


def _split_lines(data: bytes, nb_lines: int) -> list[bytes]:
    """The first lines of a text, and then the rest of it in one piece."""
    # Columns do not count a byte-order mark.
    start = Source("", data).start
    return data[start:].split(b"\n", nb_lines)


def _edited(line: str, fixes: Iterable[Fix]) -> str:
    edits = sorted((edit for fix in fixes for edit in fix.edits), key=lambda edit: (edit.column, edit.end_column))
    # From right to left, so that an edit does not move those that are still to be made.
    for edit in reversed(edits):
        line = line[: edit.column - 1] + edit.text + line[edit.end_column - 1 :]
    return line
