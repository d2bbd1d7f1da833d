"""Looks for the one coefficient that takes a pair's sum away from 0."""

from dataclasses import replace

import numpy as np

from ovoparse.audit import margin_law, margins
from ovoparse.audit.margins import Members
from ovoparse.audit.rounding import Rounding
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model import Model

_MOST_VALUES = 1 << 23
"""Kernel values to hold at once."""
_LEAST_WITNESSES, _MOST_WITNESSES = 8, 400
_LEAD = 1.05
"""How many times larger the runner-up's error must be. Vectors that are alike explain a breach alike."""
_MOST_BOUNDS = 8


@light_dataclass
class Edit:
    vector: int
    row: int
    surplus: float
    right: float


def find_edit(model: Model, own: Members, surplus: float, rounding: Rounding) -> Edit | None:
    """The coefficient among one pair's members whose change by `surplus` restores all three laws there."""
    suspects = _with_zeros(model, own)
    place = _by_margins(model, own, suspects, surplus) if margin_law.can_measure(model) else None
    if place is None:
        place = _by_bounds(own, surplus)
    if place is None:
        return None
    right = float(suspects.weight[place]) - surplus
    if abs(right) < 1e-9 * abs(surplus):
        right = 0.0
    edit = Edit(vector=int(suspects.vector[place]), row=int(suspects.row[place]), surplus=surplus, right=right)
    return edit if _restores(model, edit, int(own.pair[0]), rounding) else None


def _restores(model: Model, edit: Edit, pair: int, rounding: Rounding) -> bool:
    """In a wrecked pair some coefficient is always the best suspect, so the repair is tried."""
    assert model.coefficients is not None
    coefficients = model.coefficients.copy()
    coefficients[edit.row, edit.vector] = edit.right
    repaired = replace(model, coefficients=coefficients)
    members = margins.members_of(repaired, coefficients)
    own = members[members.pair == pair]
    if (own.side * own.weight < 0).any():
        return False
    found = margin_law.first_look(repaired, own, rounding, deep=False)
    return found is None or margin_law.breaches(repaired, own, found, rounding) is None


def _with_zeros(model: Model, own: Members) -> Members:
    """The pair's members, and then the other vectors of its classes, whose coefficient may have been set to 0."""
    sizes, pair = model.class_sizes, own.pair[0]
    others = np.setdiff1d(np.arange(model.nb_svs), own.vector)
    rows = np.zeros(len(others), np.int64)
    if len(sizes) > 2:
        classes = np.repeat(np.arange(len(sizes)), sizes)
        first, row = classes[own.vector[0]], own.row[0]
        low, high = sorted((first, row + (row >= first)))
        others = others[np.isin(classes[others], (low, high))]
        rows = np.where(classes[others] == low, high - 1, low)
    zeros = np.zeros(len(others))
    return Members(
        vector=np.append(own.vector, others),
        row=np.append(own.row, rows),
        pair=np.full(len(own) + len(others), pair),
        side=np.append(own.side, zeros),
        free=np.append(own.free, zeros.astype(np.bool_)),
        weight=np.append(own.weight, zeros),
    )


def _by_margins(model: Model, own: Members, suspects: Members, surplus: float) -> int | None:
    """The suspect whose column of the kernel matrix, times the surplus, is what the vectors miss their margin by."""
    found = margins.measure(model, own)
    worst_first = np.lexsort((~own.free, -abs(found.miss) * found.wrong))
    room = np.clip(_MOST_VALUES // model.nb_svs, _LEAST_WITNESSES, _MOST_WITNESSES)
    places = np.sort(worst_first[:room])
    found = found[places]
    witnesses = found.members

    # A row for each witness, a column for each suspect.
    changes = -surplus * margins.gram(model, model.kernel, witnesses.vector)[:, suspects.vector]
    miss = found.miss[:, None] + changes
    off = np.where(witnesses.free[:, None], abs(miss), np.maximum(witnesses.side[:, None] * miss, 0))
    # A suspect is no witness for itself: it may have been at its bound, or have had the other sign.
    itself = np.arange(len(places)), places
    off[itself] = 0
    errors = np.log1p(off / found.slack[:, None]).mean(axis=0)

    best = int(errors.argmin())
    before = found[places != best]
    after = found.moved(changes[:, best])[places != best]
    restores = before.wrong.any() and after.error < 0.5 * before.error and not after.beyond.any()
    has_no_rival = np.delete(errors, best).min(initial=np.inf) > _LEAD * errors[best]
    if restores and has_no_rival and np.count_nonzero(after.on_margin) >= 2:
        return best

    # With a narrow kernel, an edit moves only its own vector off the margin, and leaves most others on it.
    alone = np.flatnonzero(found.wrong & (abs(miss[itself]) <= found.slack))
    if len(alone) == 1 and np.count_nonzero(found.wrong) <= 0.3 * len(places):
        return int(places[alone[0]])
    return None


def _by_bounds(own: Members, surplus: float) -> int | None:
    """The one coefficient that the surplus has taken off a bound that others share, or to the wrong sign."""
    magnitudes, times = np.unique(abs(own.weight), return_counts=True)
    shared = magnitudes[times > 1]
    restored = own.weight - surplus
    was_negated = (own.side * own.weight < 0) & np.isclose(restored, -own.weight, rtol=1e-5, atol=0)
    at_bound = np.isclose((own.side * restored)[:, None], shared[-_MOST_BOUNDS:], rtol=1e-7, atol=0).any(axis=1)
    was_at_bound = at_bound & ~np.isin(abs(own.weight), shared)
    found = np.flatnonzero(was_negated | was_at_bound)
    return int(found[0]) if len(found) == 1 else None
