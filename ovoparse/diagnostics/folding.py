"""Chooses which faults are shown: a fault that repeats is shown a few times, and then only counted.

What is shown depends on where the faults stand, not on the order in which they were found.
"""

from bisect import insort
from collections import Counter
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import NamedTuple

from ovoparse.diagnostics.fault import Fault
from ovoparse.diagnostics.fixes import has_safe_fix
from ovoparse.diagnostics.record import Diagnostic
from ovoparse.diagnostics.source import Span

SHOWN_IN_FULL = 20
"""Up to this many faults of one kind are all shown."""
SHOWN_OF_MANY = 5
"""Of more than that, this many are shown, and the last of them counts the rest."""
KEPT_WITH_REPAIR = 100
"""More faults are kept if they have a repair, so that one can be shown even if only a late one proves safe."""


class Kind(NamedTuple):
    """Faults of one kind are folded together."""

    severity: str
    code: str


class _Place(NamedTuple):
    """Sorts by the order in which the files came up, and then by the byte in the file."""

    file_rank: int
    offset: int


class _Entry(NamedTuple):
    """A diagnostic, after the fields by which it is sorted."""

    place: _Place
    arrival: int
    diagnostic: Diagnostic


class _Tally(NamedTuple):
    """A fault that is shown once, with its `total` in its message."""

    first: _Entry
    total: int
    message: Callable[[int], str]


class Folding:
    """The first faults of each kind, and the number of them all. It takes little memory however faulty a file is."""

    def __init__(self) -> None:
        self._counts: Counter[Kind] = Counter()
        self._kept: dict[Kind, list[_Entry]] = {}
        self._tallies: dict[tuple[Kind, str], _Tally] = {}
        self._seen: set[tuple[Kind, _Place, str]] = set()
        self._file_ranks: dict[str, int] = {}
        self._arrivals = 0

    def copy(self) -> "Folding":
        twin = copy(self)
        twin._counts = self._counts.copy()
        twin._kept = {kind: list(entries) for kind, entries in self._kept.items()}
        twin._tallies = dict(self._tallies)
        twin._seen = set(self._seen)
        twin._file_ranks = dict(self._file_ranks)
        return twin

    def count(self, fault: Fault) -> bool:
        """Count a fault. False if it has been counted before."""
        # The same fault can come twice: a header is checked with each window, and a key may set two parameters.
        kind = Kind(fault.severity, fault.code)
        identity = kind, self._place(fault.span), fault.message
        if identity in self._seen:
            return False
        self._seen.add(identity)
        self._counts[kind] += 1
        return True

    def count_unshown(self, kind: Kind, count: int) -> None:
        """Count faults that stand too late to be shown."""
        self._counts[kind] += count

    def keep(self, fault: Fault) -> Diagnostic | None:
        """Make a fault's diagnostic and keep it, unless enough of its kind stand before it."""
        room = KEPT_WITH_REPAIR if fault.repair else SHOWN_IN_FULL
        entries = self._kept.setdefault(Kind(fault.severity, fault.code), [])
        if len(entries) >= room and self._place(fault.span) > entries[room - 1].place:
            return None
        entry = self._entry(fault)
        insort(entries, entry)
        del entries[KEPT_WITH_REPAIR:]
        return entry.diagnostic

    def tally(self, kind: Kind, count: int, first: Callable[[], Fault], message: Callable[[int], str]) -> Fault | None:
        """Add to the tally of this kind and wording. Returns its `first` fault if the tally is a new one."""
        key = kind, message(1)
        if tally := self._tallies.get(key):
            self._tallies[key] = tally._replace(total=tally.total + count)
            return None
        fault = first()
        self._tallies[key] = _Tally(self._entry(fault), count, message)
        return fault

    def kept(self) -> list[Diagnostic]:
        """Every diagnostic that may come to be shown, in order. Tallies are not among them."""
        entries = sorted(entry for entries in self._kept.values() for entry in entries)
        return [entry.diagnostic for entry in entries]

    def shown(self, with_verdict: Callable[[Diagnostic], Diagnostic]) -> list[Diagnostic]:
        """The diagnostics to show, in order. `with_verdict` marks each one's fix as safe or not."""
        shown: list[_Entry] = []
        for kind, entries in self._kept.items():
            judged = [entry._replace(diagnostic=with_verdict(entry.diagnostic)) for entry in entries]
            shown += _folded(judged, total=self._counts[kind])
        for tally in self._tallies.values():
            shown.append(_reworded(tally.first, tally.message(tally.total)))
        return [entry.diagnostic for entry in sorted(shown)]

    def _place(self, span: Span) -> _Place:
        file_rank = self._file_ranks.setdefault(span.source.name, len(self._file_ranks))
        return _Place(file_rank, span.source.offset + span.start)

    def _entry(self, fault: Fault) -> _Entry:
        self._arrivals += 1
        return _Entry(self._place(fault.span), self._arrivals, fault.diagnostic())


def _folded(entries: list[_Entry], total: int) -> list[_Entry]:
    """All the faults of a kind, or else the first few, of which the last counts the others."""
    if total <= SHOWN_IN_FULL:
        return entries
    shown = entries[:SHOWN_OF_MANY]

    # If `--fix` would change the file, the user must see a fix that says so.
    safe = [entry for entry in entries if has_safe_fix(entry.diagnostic)]
    if safe and safe[0] not in shown:
        shown[-1] = safe[0]

    last = shown[-1].diagnostic
    nb_unlisted = total - len(shown)
    message = f"{last.message} (and {nb_unlisted:,} more like it)"
    shown[-1] = shown[-1]._replace(diagnostic=replace(last, message=message, nb_unlisted=nb_unlisted))
    return shown


def _reworded(entry: _Entry, message: str) -> _Entry:
    return entry._replace(diagnostic=replace(entry.diagnostic, message=message))
