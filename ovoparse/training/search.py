"""The values of C that a search tries: by adding, by multiplying, or by golden section."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from ovoparse.training.outcome import Trial

Judge = Callable[[Sequence[float]], list[Trial]]

MOST_STEPS = 10_000
_GOLDEN = (math.sqrt(5) - 1) / 2
_MOST_SECTIONS = 40
"""They narrow the range to 4e-9 of its width, which ends a search that closes in on cmin 0."""


def nb_steps(settings: Mapping[str, Any]) -> int:
    """How many values there are to try at most, or one more than `MOST_STEPS`."""
    mode, low, high, step = (settings[name] for name in ("search_C", "cmin", "cmax", "cdelta"))
    if mode == "n" or low >= high:
        return 1
    if mode == "g":
        return _MOST_SECTIONS + 2
    reach = (high - low) / step if mode == "a" else (math.log(high) - math.log(low)) / math.log(step)
    # Rounding must not lose cmax: 0.1 + 0.1 + 0.1 is above 0.3.
    return int(min(reach + 1e-9, MOST_STEPS)) + 1


def is_adaptive(settings: Mapping[str, Any]) -> bool:
    """Whether the next C depends on the results so far."""
    return bool(settings["search_C"] == "g" or (settings["search_C"] != "n" and settings["search_stop"]))


def search(settings: Mapping[str, Any], judge: Judge) -> list[Trial]:
    """The trials in the order in which they were made."""
    if not is_adaptive(settings):
        return judge(list(_steps(settings)))
    trials: list[Trial] = []
    stepwise = (judge([C])[0] for C in _steps(settings))
    for trial in islice(_sections(settings, judge) if settings["search_C"] == "g" else stepwise, nb_steps(settings)):
        trials.append(trial)
        first_best = min(range(len(trials)), key=lambda place: trials[place].error)
        if 0 < settings["search_stop"] < len(trials) - first_best:
            break
    return trials


def best(trials: Sequence[Trial]) -> Trial:
    """Of equally good ones, that with the lowest C."""
    return min(trials, key=lambda trial: (trial.error, trial.C))


def _steps(settings: Mapping[str, Any]) -> Iterator[float]:
    C, step = settings["cmin"], settings["cdelta"]
    for _ in range(nb_steps(settings)):
        yield float(f"{C:.12g}")
        C = C + step if settings["search_C"] == "a" else C * step


def _sections(settings: Mapping[str, Any], judge: Judge) -> Iterator[Trial]:
    """Narrows the range until it is at most cdelta times its lower end."""
    low, high = settings["cmin"], settings["cmax"]
    yield (left := judge([high - _GOLDEN * (high - low)])[0])
    yield (right := judge([low + _GOLDEN * (high - low)])[0])
    while high - low > settings["cdelta"] * low:
        if left.error < right.error:
            high, right = right.C, left
            yield (left := judge([high - _GOLDEN * (high - low)])[0])
        else:
            low, left = left.C, right
            yield (right := judge([low + _GOLDEN * (high - low)])[0])
