"""Collects the diagnostics of one reading. A fault that repeats is shown a few times and then counted.

What is shown depends on where the faults stand, not on the order in which they were found.
"""

import warnings
from bisect import insort
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ovoparse.diagnostics.code import Code
from ovoparse.diagnostics.record import Diagnostic, Edit, FileWarning, Fix, InvalidFile, Related, Severity
from ovoparse.diagnostics.source import Source, Span
from ovoparse.light_dataclass import light_dataclass

SHOWN_IN_FULL = 20
"""Up to this many faults of one kind are all shown."""
SHOWN_OF_MANY = 5
EXPLAINED = 100
"""After this many syntax errors the rest are only counted, which keeps a ruined file quick to check."""
BEYOND_REPAIR = 5000
"""Repairing reads on until this many errors have no safe repair."""

Kind = tuple[Severity, str]
"""A severity and a code."""


@light_dataclass
class Repair:
    """Put `text` in place of `span`.

    `safe` says that the text has no second reading. The repair must still pass its trial in `ovoparse.repairing`.
    """

    message: str
    span: Span
    text: str
    safe: bool = False


class Fault(NamedTuple):
    """What repairing needs of a diagnostic. `places` has its own span first, and then the related ones."""

    severity: Severity
    code: str
    places: tuple[Span, ...]
    repair: Repair | None


class _Entry(NamedTuple):
    """A diagnostic, after the fields by which it is sorted."""

    order: tuple[int, int]
    arrival: int
    diagnostic: Diagnostic


class _Tally(NamedTuple):
    first: _Entry
    total: int
    message: Callable[[int], str]


def _range(span: Span) -> tuple[int, int, int, int]:
    return *span.source.position(span.start), *span.source.position(span.end)


class Report:
    """With `repairing`, every fault goes to `faults`, and none becomes a diagnostic."""

    def __init__(self, *, repairing: bool = False) -> None:
        self.repairing = repairing
        self.errors = 0
        self.syntax_errors = 0
        self.faults: list[Fault] = []
        self.is_trusted = True
        """Whether the file is certainly of the format that it is read as."""
        self._repairable = 0
        self._arrivals = 0
        self._counts: Counter[Kind] = Counter()
        self._kept: dict[Kind, list[_Entry]] = {}
        self._tallies: dict[tuple[Kind, str], _Tally] = {}
        self._file_ranks: dict[str, int] = {}
        self._confirmed: dict[Diagnostic, Fix] = {}
        self._lines: dict[tuple[str, int], bytes] = {}
        self._muted: set[tuple[Source, int]] = set()
        self._seen: set[tuple[Kind, tuple[int, int], str]] = set()

    @property
    def explains(self) -> bool:
        """Whether the next syntax error is still worth explaining."""
        if self.repairing:
            return self.syntax_errors - self._repairable < BEYOND_REPAIR
        return self.syntax_errors < EXPLAINED

    def add(
        self,
        code: str,
        span: Span,
        message: str,
        *,
        severity: Severity = "error",
        help: str | None = None,
        label: str = "",
        related: Iterable[tuple[Span, str]] = (),
        repair: Repair | None = None,
        always: bool = False,
    ) -> None:
        kind = severity, code
        if not always and self._muted and (span.source, span.source.line_start(span.start)) in self._muted:
            return
        if self.repairing:
            self._note(Fault(severity, code, (span, *(place for place, _ in related)), repair))
            return
        # A header is checked again with each window of its file, and a key may set two parameters.
        identity = kind, self._order(span), message
        if identity in self._seen:
            return
        self._seen.add(identity)
        self._count(kind, 1)

        # More are kept of the faults with a repair, so that one can be shown if only a late one proves safe.
        room = EXPLAINED if repair else SHOWN_IN_FULL
        kept = self._kept.setdefault(kind, [])
        if len(kept) >= room and self._order(span) > kept[room - 1].order:
            return
        spots = tuple(Related(place.source.name, *_range(place), note, place.excerpt()) for place, note in related)
        fix = Fix(repair.message, repair.safe, (Edit(*_range(repair.span), repair.text),)) if repair else None
        place = _range(span)
        found = Diagnostic(span.source.name, *place, severity, code, message, help, spots, fix, label, span.excerpt())
        insort(kept, self._entry(span, found))
        del kept[EXPLAINED:]
        if severity == "error" and (found.file, found.line) not in self._lines:
            # The window that holds the line will be gone by the time of the trial.
            start, end = span.source.line_start(span.start), span.source.line_end(span.start)
            self._lines[found.file, found.line] = span.source.data[start : end + 1]

    def each(
        self, code: str, places: Sequence[int] | NDArray[Any], add: Callable[[int], None], severity: Severity = "error"
    ) -> None:
        """Call `add` for the places that may be shown, which are the first ones, and count the others."""
        room = len(places) if self.repairing else SHOWN_IN_FULL
        for place in islice(places, room):
            add(int(place))
        self._count((severity, code), max(0, len(places) - room))

    def tally(
        self,
        code: str,
        count: int,
        span: Callable[[], Span],
        message: Callable[[int], str],
        *,
        severity: Severity = "error",
        help: str | None = None,
    ) -> None:
        """Report a fault once, at its first place. Later calls with its severity and wording add to its count."""
        key = (severity, code), message(1)
        if key not in self._tallies:
            first = span()
            found = Diagnostic(first.source.name, *_range(first), severity, code, "", help, excerpt=first.excerpt())
            self._tallies[key] = _Tally(self._entry(first, found), 0, message)
            self.errors += severity == "error"
            if self.repairing:
                self.faults.append(Fault(severity, code, (first,), None))
        tally = self._tallies[key]
        self._tallies[key] = tally._replace(total=tally.total + count)

    def mute(self, line: Span) -> None:
        """A line was misread, so nothing more about it is worth saying, unless it is added with `always`."""
        self._muted.add((line.source, line.start))

    def distrust(self) -> None:
        """The file may be of another format, so none of its repairs is safe."""
        self.is_trusted = False

    def confirm(self, fixes: Mapping[Diagnostic, Fix]) -> None:
        """Give some of the `proposals` the fixes that passed their trial."""
        self._confirmed.update(fixes)

    def fork(self) -> "Report":
        """A copy on which to try one reading; `adopt` keeps its outcome."""
        twin = Report(repairing=self.repairing)
        twin.adopt(self)
        return twin

    def adopt(self, other: "Report") -> None:
        self.errors = other.errors
        self.syntax_errors = other.syntax_errors
        self.faults = list(other.faults)
        self.is_trusted = other.is_trusted
        self._repairable = other._repairable
        self._arrivals = other._arrivals
        self._counts = other._counts.copy()
        self._kept = {kind: list(kept) for kind, kept in other._kept.items()}
        self._tallies = dict(other._tallies)
        self._file_ranks = dict(other._file_ranks)
        self._confirmed = dict(other._confirmed)
        self._lines = dict(other._lines)
        self._muted = set(other._muted)
        self._seen = set(other._seen)

    def proposals(self, file: str) -> list[Diagnostic]:
        """A file's diagnostics that may be shown, in order, with their fixes as yet untried."""
        entries = sorted(entry for kept in self._kept.values() for entry in kept)
        return [entry.diagnostic for entry in entries if entry.diagnostic.file == file]

    def awaits_trial(self, file: str) -> bool:
        """Whether an error in a file has a fix that may prove safe."""
        if not self.errors or not self.is_trusted:
            return False
        errors = [found for found in self.proposals(file) if found.severity == "error"]
        # The rest of the file can settle a comma that has two readings by itself.
        return any(found.fix and (found.fix.safe or found.code == Code.DECIMAL_COMMA) for found in errors)

    def faulty_lines(self, file: str, after: int) -> dict[int, bytes]:
        """The lines past line `after` on which `proposals` has an error, each with its line end."""
        numbers = [found.line for found in self.proposals(file) if found.severity == "error" and found.line > after]
        return {number: self._lines[file, number] for number in numbers}

    def diagnostics(self) -> list[Diagnostic]:
        """What was found, in the order of the files and their lines."""
        entries = [entry for kind in self._kept for entry in self._shown(kind)]
        for tally in self._tallies.values():
            counted = replace(tally.first.diagnostic, message=tally.message(tally.total))
            entries.append(tally.first._replace(diagnostic=counted))
        return [entry.diagnostic for entry in sorted(entries)]

    def raise_or_warn(self) -> None:
        """Raise the errors, or else issue the warnings."""
        if self.errors:
            raise InvalidFile(self.diagnostics())
        for found in self.diagnostics():
            warnings.warn(FileWarning(found), stacklevel=3)

    def _shown(self, kind: Kind) -> list[_Entry]:
        """All the faults of a kind, or else the first few, of which the last counts the others."""
        entries = [entry._replace(diagnostic=self._with_verdict(entry.diagnostic)) for entry in self._kept[kind]]
        if self._counts[kind] <= SHOWN_IN_FULL:
            return entries
        shown = entries[:SHOWN_OF_MANY]
        safe = [entry for entry in entries if entry.diagnostic.fix and entry.diagnostic.fix.safe]
        if safe and safe[0] not in shown:
            shown[-1] = safe[0]
        last = shown[-1].diagnostic
        message = f"{last.message} (and {self._counts[kind] - len(shown):,} more like it)"
        return [*shown[:-1], shown[-1]._replace(diagnostic=replace(last, message=message))]

    def _with_verdict(self, found: Diagnostic) -> Diagnostic:
        """A warning's fix needs no trial, since it only spells out how the text is read already."""
        if self.is_trusted and found in self._confirmed:
            return replace(found, fix=self._confirmed[found])
        if found.fix and not (self.is_trusted and found.severity == "warning"):
            return replace(found, fix=replace(found.fix, safe=False))
        return found

    def _note(self, fault: Fault) -> None:
        self.faults.append(fault)
        self._count((fault.severity, fault.code), 1)
        if fault.severity == "error" and fault.repair and fault.repair.safe:
            self._repairable += 1

    def _order(self, span: Span) -> tuple[int, int]:
        file_rank = self._file_ranks.setdefault(span.source.name, len(self._file_ranks))
        return file_rank, span.source.offset + span.start

    def _entry(self, span: Span, found: Diagnostic) -> _Entry:
        self._arrivals += 1
        return _Entry(self._order(span), self._arrivals, found)

    def _count(self, kind: Kind, count: int) -> None:
        self._counts[kind] += count
        if kind[0] == "error":
            self.errors += count
