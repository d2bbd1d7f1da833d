"""The values of C that a search tries: by adding, by multiplying, or by golden-section search."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from ovoparse.formats.mysvm.settings import Search
from ovoparse.training.outcome import Trial
from ovoparse.training.settings import SearchPlan

Judge = Callable[[Sequence[float]], list[Trial]]
"""Gives a trial for each C. Several at once are quicker, since they share each fold's kernel values."""

MOST_STEPS = 10_000
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2
_MOST_SECTIONS = 40
"""They narrow the range to 4e-9 of its width, which ends a search that closes in on cmin 0."""


def nb_steps(search: SearchPlan) -> int:
    """How many values there are to try at most, or one more than `MOST_STEPS`."""
    if not search.is_on or search.lowest >= search.highest:
        return 1
    if search.mode == Search.GOLDEN_SECTION:
        # It starts with two values, and each section adds one.
        return _MOST_SECTIONS + 2
    if search.mode == Search.ADD:
        steps = (search.highest - search.lowest) / search.step
    else:
        steps = (math.log(search.highest) - math.log(search.lowest)) / math.log(search.step)
    # Rounding must not lose cmax: 0.1 + 0.1 + 0.1 is above 0.3.
    return int(min(steps + 1e-9, MOST_STEPS)) + 1


def is_adaptive(search: SearchPlan) -> bool:
    """Whether the next C depends on the results so far."""
    return search.mode == Search.GOLDEN_SECTION or (search.is_on and search.patience > 0)


def run_search(search: SearchPlan, judge: Judge) -> list[Trial]:
    """The trials in the order in which they were made."""
    if not is_adaptive(search):
        return judge(list(_grid(search)))
    if search.mode == Search.GOLDEN_SECTION:
        candidates = _golden_sections(search, judge)
    else:
        candidates = (judge([C])[0] for C in _grid(search))
    trials: list[Trial] = []
    for trial in islice(candidates, nb_steps(search)):
        trials.append(trial)
        errors = [made.error for made in trials]
        nb_since_best = len(trials) - 1 - errors.index(min(errors))
        if search.patience and nb_since_best >= search.patience:
            break
    return trials


def best(trials: Sequence[Trial]) -> Trial:
    """Of equally good ones, that with the lowest C."""
    return min(trials, key=lambda trial: (trial.error, trial.C))


def _grid(search: SearchPlan) -> Iterator[float]:
    C = search.lowest
    for _ in range(nb_steps(search)):
        # Twelve digits drop what the steps have gathered in rounding, so that the table shows 0.3.
        yield float(f"{C:.12g}")
        if search.mode == Search.ADD:
            C += search.step
        else:
            C *= search.step


def _golden_sections(search: SearchPlan, judge: Judge) -> Iterator[Trial]:
    """Narrows the range until it is at most cdelta times its lower end.

    The two inner values divide the range in the golden ratio, so the one that is kept is an inner value of the
    narrower range too, and each step needs only one new trial.
    """
    low = search.lowest
    high = search.highest
    (left,) = judge([high - _GOLDEN_RATIO * (high - low)])
    yield left
    (right,) = judge([low + _GOLDEN_RATIO * (high - low)])
    yield right
    while high - low > search.step * low:
        if left.error < right.error:
            high = right.C
            right = left
            (left,) = judge([high - _GOLDEN_RATIO * (high - low)])
            yield left
        else:
            low = left.C
            left = right
            (right,) = judge([low + _GOLDEN_RATIO * (high - low)])
            yield right
