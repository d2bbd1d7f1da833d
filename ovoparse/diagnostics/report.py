"""Collects the diagnostics of one reading. A fault that repeats is shown a few times and then counted."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from numpy.typing import NDArray

from ovoparse.diagnostics.record import Diagnostic, Edit, FileWarning, Fix, InvalidFile, Related, Severity
from ovoparse.diagnostics.source import Source, Span, encode
from ovoparse.internal import internal

SHOWN_IN_FULL = 20
"""Up to this many faults of one kind are all shown."""
SHOWN_OF_MANY = 5
EXPLAINED = 100
"""After this many syntax errors the rest are only counted, which keeps a ruined file quick to check."""

Splice = tuple[int, int, bytes]


@internal
class Repair:
    """Put `text` in place of `span`. Only `safe` repairs are applied unasked."""

    message: str
    span: Span
    text: str
    safe: bool = False


def _range(span: Span) -> tuple[int, int, int, int]:
    return *span.source.position(span.start), *span.source.position(span.end)


class Report:
    """With `repairing`, no fault is skipped, and `splices` gives the safe repairs of them all."""

    def __init__(self, *, repairing: bool = False) -> None:
        self.repairing = repairing
        self.errors = 0
        self.syntax_errors = 0
        self._kept: list[Diagnostic] = []
        self._counts: Counter[tuple[Severity, str]] = Counter()
        self._splices: dict[str, list[Splice]] = {}
        self._doubted: set[str] = set()
        self._muted: set[tuple[Source, int]] = set()
        self._seen: set[tuple[str, str, int, str]] = set()
        self._tallies: dict[str, tuple[int, int, Callable[[int], str]]] = {}

    @property
    def explains(self) -> bool:
        """Whether the next syntax error is still worth explaining."""
        return self.repairing or self.syntax_errors < EXPLAINED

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
        if not always and self._muted and (span.source, span.source.line_start(span.start)) in self._muted:
            return
        # A header is checked again with each window of its file, and a key may set two parameters.
        key = code, span.source.name, span.source.offset + span.start, message
        if key in self._seen:
            return
        if len(self._seen) < 10_000:
            self._seen.add(key)
        self._count(severity, code, 1)
        if repair and repair.safe and self.repairing:
            self._splices.setdefault(code, []).append((repair.span.start, repair.span.end, encode(repair.text)))
        if self._counts[severity, code] > SHOWN_IN_FULL:
            return
        spots = tuple(Related(s.source.name, *_range(s), note, s.excerpt()) for s, note in related)
        fix = Fix(repair.message, repair.safe, (Edit(*_range(repair.span), repair.text),)) if repair else None
        self._kept.append(
            Diagnostic(
                span.source.name, *_range(span), severity, code, message, help, spots, fix, label, span.excerpt()
            )
        )

    def each(
        self, code: str, places: Sequence[int] | NDArray[Any], add: Callable[[int], None], severity: Severity = "error"
    ) -> None:
        """Call `add` for the places that will be shown, and count the others."""
        room = len(places) if self.repairing else max(0, SHOWN_IN_FULL - self._counts[severity, code])
        for place in islice(places, room):
            add(int(place))
        self._count(severity, code, max(0, len(places) - room))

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
        """Report a fault once, at its first place, with a count that later calls add to."""
        if code not in self._tallies:
            self._tallies[code] = (len(self._kept), 0, message)
            self.add(code, span(), "", severity=severity, help=help, always=True)
        index, total, message = self._tallies[code]
        self._tallies[code] = (index, total + count, message)
        self._kept[index] = replace(self._kept[index], message=message(total + count))

    def mute(self, line: Span) -> None:
        """A line was misread, so nothing more about it is worth saying, unless it is added with `always`."""
        self._muted.add((line.source, line.start))

    def doubt(self, code: str) -> None:
        """Turn the safe repairs of one kind of fault into suggestions."""
        self._doubted.add(code)

    def fork(self) -> "Report":
        """A copy on which to try one reading; `adopt` keeps its outcome."""
        twin = Report(repairing=self.repairing)
        twin.adopt(self)
        return twin

    def adopt(self, other: "Report") -> None:
        self.errors, self.syntax_errors, self._muted = other.errors, other.syntax_errors, set(other._muted)
        self._kept, self._counts = list(other._kept), other._counts.copy()
        self._splices = {code: list(splices) for code, splices in other._splices.items()}
        self._doubted, self._tallies, self._seen = set(other._doubted), dict(other._tallies), set(other._seen)

    def splices(self, ignore: Iterable[str] = ()) -> list[Splice]:
        skipped = self._doubted.union(ignore)
        return sorted(s for code, found in self._splices.items() if code not in skipped for s in found)

    def diagnostics(self) -> list[Diagnostic]:
        """What was found, in the order of the files and their lines."""
        files = list(dict.fromkeys(found.file for found in self._kept))
        shown: Counter[tuple[Severity, str]] = Counter()
        result = []
        for found in sorted(self._kept, key=lambda d: (files.index(d.file), d.line, d.column)):
            kind = found.severity, found.code
            shown[kind] += 1
            if self._counts[kind] > SHOWN_IN_FULL and shown[kind] >= SHOWN_OF_MANY:
                if shown[kind] > SHOWN_OF_MANY:
                    continue
                more = self._counts[kind] - SHOWN_OF_MANY
                found = replace(found, message=f"{found.message} (and {more:,} more like it)")
            if found.fix and found.code in self._doubted:
                found = replace(found, fix=replace(found.fix, safe=False))
            result.append(found)
        return result

    def settle(self) -> None:
        """Raise the errors, or else issue the warnings."""
        if self.errors:
            raise InvalidFile(self.diagnostics())
        for found in self.diagnostics():
            warnings.warn(FileWarning(found), stacklevel=3)

    def _count(self, severity: Severity, code: str, count: int) -> None:
        self._counts[severity, code] += count
        if severity == "error":
            self.errors += count
