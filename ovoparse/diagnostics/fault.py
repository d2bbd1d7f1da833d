"""A fault as a reader or a check finds it, in bytes, and how it becomes a diagnostic, in lines and columns."""

from ovoparse.diagnostics.code import Code
from ovoparse.diagnostics.record import Diagnostic, Edit, Fix, Related, Severity
from ovoparse.diagnostics.source import Span
from ovoparse.light_dataclass import light_dataclass


@light_dataclass
class Repair:
    """A proposal to put `text` in place of `span`.

    `safe` says that the text has no second reading. The repair must still pass its trial in `ovoparse.repairing`.
    """

    message: str
    span: Span
    text: str
    safe: bool = False

    def fix(self) -> Fix:
        edit = Edit(*_lines_and_columns(self.span), self.text)
        return Fix(self.message, self.safe, edits=(edit,))


@light_dataclass
class Fault:
    """The arguments of `Report.add`. Lines and columns take time to count, so only a few faults get a diagnostic."""

    code: Code
    span: Span
    message: str
    severity: Severity = Severity.ERROR
    help: str | None = None
    label: str = ""
    related: tuple[tuple[Span, str], ...] = ()
    repair: Repair | None = None

    @property
    def is_error(self) -> bool:
        return self.severity == Severity.ERROR

    @property
    def spans(self) -> list[Span]:
        """Its own span, and then the related ones."""
        return [self.span, *(span for span, _ in self.related)]

    def diagnostic(self) -> Diagnostic:
        return Diagnostic(
            self.span.source.name,
            *_lines_and_columns(self.span),
            # Users print, pickle and compare diagnostics, so these are plain text and not our enums.
            severity=str(self.severity),
            code=str(self.code),
            message=self.message,
            help=self.help,
            related=tuple(_related(span, note) for span, note in self.related),
            fix=self.repair.fix() if self.repair else None,
            label=self.label,
            excerpt=self.span.excerpt(),
        )


def _related(span: Span, note: str) -> Related:
    return Related(span.source.name, *_lines_and_columns(span), message=note, excerpt=span.excerpt())


def _lines_and_columns(span: Span) -> tuple[int, int, int, int]:
    """The line and column of a span's start, and those of its end."""
    return *span.source.position(span.start), *span.source.position(span.end)
