"""The form in which facts pass from those who gather them to the text, the JSON and the plot."""

from typing import Any

import numpy as np

from ovoparse.diagnostics.wording import quote
from ovoparse.model.matrix import Floats, Integers

Facts = dict[str, Any]
"""By name, as docs/inspecting.md lists them. The values are those of JSON, with arrays for long lists of numbers."""


def places_of_largest(numbers: Floats | Integers, count: int) -> Integers:
    """The places of the `count` numbers of greatest magnitude, the greatest first."""
    keys = -abs(numbers)
    if len(keys) <= count:
        return np.argsort(keys, kind="stable")
    # Of millions of weights, only the few that are shown need sorting.
    places = np.sort(np.argpartition(keys, count)[:count])
    return places[np.argsort(keys[places], kind="stable")]


def shown_name(name: str) -> str:
    """A name from a file as messages show it, printable and cut short, but without the quotes."""
    return quote(name)[1:-1]
