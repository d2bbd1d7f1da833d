"""Numbers must be finite."""

from collections.abc import Callable

import numpy as np

from ovoparse.ast import Value
from ovoparse.diagnostics import Code, Report, Span
from ovoparse.diagnostics.wording import quote
from ovoparse.model.matrix import Floats


def check_finite(values: Floats, span: Callable[[int], Span], report: Report, help: str | None = None) -> bool:
    def add(place: int) -> None:
        found = span(place)
        spelt = found.text or str(values[place])
        why = "is not a finite number" if spelt.lstrip("+-")[:1].isalpha() else "is too large for a 64-bit float"
        report.add(Code.NOT_FINITE, found, f"{quote(spelt)} {why}", help=help)

    finite = np.isfinite(values)
    if not (sound := bool(finite.all())):
        report.each(Code.NOT_FINITE, np.flatnonzero(~finite), add)
    return sound


def check_finite_value(given: Value[float], report: Report) -> bool:
    return check_finite(np.array([given.value], np.float64), lambda _: given.span, report)
