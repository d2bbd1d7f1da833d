"""Places in a file that are faults only if a later window says so."""

from collections.abc import Callable
from functools import partial

from ovoparse.diagnostics import Report, Source, Span
from ovoparse.diagnostics.record import Severity
from ovoparse.diagnostics.report import SHOWN_IN_FULL
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model.matrix import Integers


@light_dataclass
class Suspects:
    """How many there are, and where those are that a report would show."""

    count: int = 0
    held: tuple[Span, ...] = ()
    """Those of earlier windows."""
    pending: tuple[Callable[[], Span], ...] = ()
    """Those of this window. Finding a span parses its row again, which a sound file should be spared."""

    def plus(self, places: Integers, span_of: Callable[[int], Span]) -> "Suspects":
        room = max(0, SHOWN_IN_FULL - self.count)
        more = [partial(span_of, place) for place in places[:room].tolist()]
        return Suspects(self.count + len(places), self.held, (*self.pending, *more))

    def detached(self) -> "Suspects":
        """The same places, each with only its own line kept in memory."""
        return Suspects(self.count, (*self.held, *(_on_its_own_line(find()) for find in self.pending)))

    def report(self, report: Report, code: str, message: str, severity: Severity = "error") -> None:
        spans = [*self.held, *(find() for find in self.pending)]

        def add(number: int) -> None:
            if number < len(spans):
                report.add(code, spans[number], message, severity=severity)

        report.each(code, range(self.count), add, severity)


def _on_its_own_line(span: Span) -> Span:
    source = span.source
    start = source.line_start(span.start)
    text = source.data[start : source.line_end(span.end)]
    line = Source(source.name, text, source.offset + start, source.line(start))
    return Span(line, span.start - start, span.end - start)
