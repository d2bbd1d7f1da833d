"""Golden-section search, for the minimum of a function of one number that may have several dips."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

Cost = Callable[[float], float]

_GOLDEN_SECTION = 0.381966
"""(3 − √5) / 2. A probe this far into the larger part shrinks the bracket by the same ratio, whatever it finds."""


class _Point(NamedTuple):
    """The cost comes first, so that the least of several points is the best."""

    cost: float
    at: float


def minimize(cost: Cost, grid: Sequence[float], *, nb_dips: int, nb_steps: int) -> float:
    """Where the cost is least. The deepest few dips on a rising grid are each narrowed for `nb_steps`."""
    costs = [cost(at) for at in grid]
    narrowed = []
    for dip in _dips(costs)[:nb_dips]:
        low = grid[max(dip - 1, 0)]
        high = grid[min(dip + 1, len(grid) - 1)]
        narrowed.append(_narrow(cost, low, _Point(costs[dip], grid[dip]), high, nb_steps))
    # Costs that are not numbers have no dip.
    return min(narrowed).at if narrowed else grid[0]


def _dips(costs: Sequence[float]) -> list[int]:
    """The places that are no higher than their neighbours, the deepest first."""
    before = [costs[0], *costs[:-1]]
    after = [*costs[1:], costs[-1]]
    dips = [place for place, cost in enumerate(costs) if cost <= min(before[place], after[place])]
    return sorted(dips, key=lambda place: costs[place])


def _narrow(cost: Cost, low: float, best: _Point, high: float, nb_steps: int) -> _Point:
    """Shrinks the bracket from `low` to `high`, which always holds the best point so far."""
    for _ in range(nb_steps):
        far_end = high if high - best.at > best.at - low else low
        at = best.at + _GOLDEN_SECTION * (far_end - best.at)
        probe = _Point(cost(at), at)
        is_above = probe.at > best.at
        if probe.cost < best.cost:
            # The old best becomes the bracket's end on its side.
            if is_above:
                low = best.at
            else:
                high = best.at
            best = probe
        elif is_above:
            high = probe.at
        else:
            low = probe.at
    return best
