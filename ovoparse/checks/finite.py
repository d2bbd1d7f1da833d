"""Checks that numbers are finite."""

from collections.abc import Callable

import numpy as np

from ovoparse.ast import Value
from ovoparse.diagnostics import Code, Report, Span
from ovoparse.diagnostics.wording import quote
from ovoparse.model.matrix import Floats


def check_finite(values: Floats, span_of: Callable[[int], Span], report: Report, help: str | None = None) -> bool:
    """Returns whether all are. `span_of` finds a value in the file by its place in the array."""
    is_finite = np.isfinite(values)
    if is_finite.all():
        return True

    def add(place: int) -> None:
        span = span_of(place)
        text = span.text or str(values[place])
        # `inf` and `nan` are spelt with letters. Digits give an infinity only by overflow, as 1e999 does.
        is_word = text.lstrip("+-")[:1].isalpha()
        why = "is not a finite number" if is_word else "is too large for a 64-bit float"
        report.add(Code.NOT_FINITE, span, f"{quote(text)} {why}", help=help)

    report.each(Code.NOT_FINITE, np.flatnonzero(~is_finite), add)
    return False


def check_finite_value(given: Value[float], report: Report) -> bool:
    return check_finite(np.array([given.value], np.float64), lambda _: given.span, report)
