"""Places in a file that are faults only if a later window says so."""

from collections.abc import Callable
from functools import partial

from ovoparse.diagnostics import Code, Report, Severity, Source, Span
from ovoparse.diagnostics.folding import SHOWN_IN_FULL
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
        """These and some more. All are counted, but only those that a report has room for are kept."""
        room = max(0, SHOWN_IN_FULL - self.count)
        more = [partial(span_of, place) for place in places[:room].tolist()]
        return Suspects(self.count + len(places), self.held, (*self.pending, *more))

    def detached(self) -> "Suspects":
        """The same places, each with only its own line kept in memory."""
        return Suspects(self.count, (*self.held, *(_on_its_own_line(find()) for find in self.pending)))

    def report(self, report: Report, code: Code, message: str, severity: Severity = Severity.ERROR) -> None:
        spans = [*self.held, *(find() for find in self.pending)]

        def add(number: int) -> None:
            if number < len(spans):
                report.add(code, spans[number], message, severity=severity)

        report.each(code, range(self.count), add, severity)


def _on_its_own_line(span: Span) -> Span:
    """The same place, in a source of just its line, which does not keep the window's text alive."""
    source = span.source
    start = source.line_start(span.start)
    text = source.data[start : source.line_end(span.end)]
    line = Source(source.name, text, source.offset + start, source.line(start))
    return Span(line, span.start - start, span.end - start)
