"""Finds the least of a function of one number."""

from collections.abc import Callable, Sequence

_GOLDEN = 0.381966


def least(cost: Callable[[float], float], grid: Sequence[float], tries: int = 1, steps: int = 30) -> float:
    """Golden-section search around the `tries` best dips on a rising grid."""
    costs = [cost(place) for place in grid]
    last = len(grid) - 1
    dips = [i for i in range(last + 1) if costs[i] <= min(costs[max(i - 1, 0)], costs[min(i + 1, last)])]
    found = []
    for dip in sorted(dips, key=costs.__getitem__)[:tries]:
        low, best, high, lowest = grid[max(dip - 1, 0)], grid[dip], grid[min(dip + 1, last)], costs[dip]
        for _ in range(steps):
            probe = best + _GOLDEN * (high - best if high - best > best - low else low - best)
            if (value := cost(probe)) < lowest:
                low, high = (best, high) if probe > best else (low, best)
                best, lowest = probe, value
            else:
                low, high = (low, probe) if probe > best else (probe, high)
        found.append((lowest, best))
    return min(found)[1] if found else grid[0]


def shortest(value: float, will_do: Callable[[float], bool]) -> float:
    """The value with the fewest digits that will do."""
    return next(
        (rounded for digits in range(1, 8) if will_do(rounded := float(f"{value:.{digits}g}"))), float(f"{value:.8g}")
    )
