"""The wording that all reports of a wrong count share."""

from collections.abc import Iterable

from ovoparse.ast import Value
from ovoparse.diagnostics import Code, Repair, Report, Severity, Span
from ovoparse.diagnostics.wording import counted

Note = tuple[Span, str]
"""A place that bears on a diagnostic, and what to say there."""

REPEATED_LINE = "this line repeats the one before"

_MOST_NOTES = 12
"""A model may have hundreds of class sizes, and a note on each would bury the message."""


def declarations(counts: Iterable[Value[int] | None]) -> list[Note]:
    """A note on each count that stands in the file. Of a long list, the first few and the last stand for all."""
    placed = [count for count in dict.fromkeys(counts) if count and count.span.end]
    if len(placed) > _MOST_NOTES:
        placed = [*placed[: _MOST_NOTES - 1], placed[-1]]
    return [(count.span, f"{count.name} is declared here") for count in placed]


def notes_besides(span: Span, notes: Iterable[Note]) -> list[Note]:
    """Leaves out the note on the place that the diagnostic itself marks."""
    return [(place, text) for place, text in notes if place != span]


def there_are(count: int, noun: str) -> str:
    verb = "is" if count == 1 else "are"
    return f"there {verb} {counted(count, noun)}"


def surplus(difference: int, noun: str = "value") -> str:
    """The number found less the number due, in words."""
    if difference == 1:
        return f"one {noun} too many"
    if difference == -1:
        return f"one {noun} is missing"
    if difference > 0:
        return f"{counted(difference, noun)} too many"
    return f"{counted(-difference, noun)} are missing"


def report_count(
    report: Report,
    code: Code,
    count: Value[int],
    right: int | None,
    but: str,
    *,
    related: Iterable[Note] = (),
    advisory: bool = False,
) -> None:
    """Reports a declared count that the content disagrees with, as "<count> is <value>, but <but>".

    `right` is the value to suggest, or None if no other value would put the file right.
    """
    repair = None
    # A count that was worked out, such as nb_ins+1, has the place of another number.
    is_worked_out = count.span.text.isdecimal() and count.span.text.lstrip("0") != str(count.value).lstrip("0")
    if right is not None and not is_worked_out:
        # Never a safe repair: the count may be right, and the content what was lost.
        repair = Repair(f"if nothing was lost or added, write {right}", count.span, str(right))
    report.add(
        code,
        count.span,
        f"{count.name} is {count.value}, but {but}",
        severity=Severity.WARNING if advisory else Severity.ERROR,
        related=related,
        repair=repair,
    )
