"""Looks for the one coefficient that takes a pair's sum away from 0."""

from dataclasses import replace

import numpy as np

from ovoparse.audit import margin_law, margins
from ovoparse.audit.margins import Margins, Members
from ovoparse.audit.rounding import Rounding
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model import Model
from ovoparse.model.matrix import Floats, Integers
from ovoparse.model.pairs import coefficient_row, opponent_in_row, vector_classes

_MOST_VALUES = 1 << 23
"""Kernel values to hold at once."""
_LEAST_WITNESSES = 8
_MOST_WITNESSES = 400
_LEAD = 1.05
"""How many times larger the runner-up's error must be. Vectors that are alike explain a breach alike."""
_FEW_WRONG = 0.3
"""The share of the witnesses that may be off their margin where an edit has only a local effect."""
_MOST_BOUNDS = 8
"""Of the magnitudes that coefficients share, so many of the greatest are taken for bounds."""
_CANCELLED = 1e-9
"""What is left of a coefficient less the surplus is rounding, if it is below this share of the surplus."""


@light_dataclass
class CoefficientEdit:
    """The coefficient that seems edited, by how much its pair's sum is off, and its `right` value."""

    vector: int
    row: int
    surplus: float
    right: float


def find_edit(
    model: Model, own: Members, surplus: float, rounding: Rounding, *, has_zeros: bool
) -> CoefficientEdit | None:
    """The coefficient among one pair's members whose change by `surplus` restores all three laws there.

    `has_zeros` says whether the file has a place for each coefficient of 0, which may then be the edited one.
    """
    suspects = _with_zeros(model, own) if has_zeros else own
    culprit = None
    if model.can_evaluate_own_vectors:
        culprit = _by_margins(model, own, suspects, surplus)
    if culprit is None:
        culprit = _by_bounds(own, surplus)
    if culprit is None:
        return None
    right = float(suspects.coefficient[culprit]) - surplus
    if abs(right) < _CANCELLED * abs(surplus):
        right = 0.0
    edit = CoefficientEdit(
        vector=int(suspects.vector[culprit]),
        row=int(suspects.row[culprit]),
        surplus=surplus,
        right=right,
    )
    return edit if _restores(model, edit, int(own.pair[0]), rounding) else None


def _restores(model: Model, edit: CoefficientEdit, pair: int, rounding: Rounding) -> bool:
    """In a wrecked pair some coefficient is always the best suspect, so the repair is tried."""
    assert model.coefficients is not None
    coefficients = model.coefficients.copy()
    coefficients[edit.row, edit.vector] = edit.right
    repaired = replace(model, coefficients=coefficients)
    own = margins.members_of(repaired, coefficients).of_pair(pair)
    if (own.alpha < 0).any():
        return False
    measured = margin_law.first_look(repaired, own, rounding, deep=False)
    return measured is None or margin_law.breaches(repaired, own, measured, rounding) is None


def _with_zeros(model: Model, own: Members) -> Members:
    """The pair's members, and then the other vectors of its classes, whose coefficient may have been set to 0."""
    others = np.setdiff1d(np.arange(model.nb_svs), own.vector)
    rows = np.zeros(len(others), np.int64)
    if len(model.class_sizes) > 2:
        classes = vector_classes(model.class_sizes)
        one = int(classes[own.vector[0]])
        opponent = opponent_in_row(one, int(own.row[0]))
        others = others[np.isin(classes[others], (one, opponent))]
        rows = np.where(classes[others] == one, coefficient_row(one, opponent), coefficient_row(opponent, one))
    zeros = np.zeros(len(others))
    return Members(
        vector=np.append(own.vector, others),
        row=np.append(own.row, rows),
        pair=np.full(len(own) + len(others), own.pair[0]),
        side=np.append(own.side, zeros),
        free=np.append(own.free, zeros.astype(np.bool_)),
        coefficient=np.append(own.coefficient, zeros),
    )


def _by_margins(model: Model, own: Members, suspects: Members, surplus: float) -> int | None:
    """The suspect whose column of the Gram matrix, times the surplus, is what the vectors miss their margin by."""
    measured = margins.measure(model, own)
    places = _witness_places(model, measured)
    witnesses = measured[places]

    # What taking the surplus off each suspect would do: a row for each witness, a column for each suspect.
    changes = -surplus * margins.gram(model, model.kernel, witnesses.members.vector)[:, suspects.vector]
    # The suspects start with the members, so a witness's place among those is its own column.
    itself = (np.arange(len(places)), places)
    errors = _errors_after(witnesses, changes, itself)

    best = int(errors.argmin())
    is_other = places != best
    has_no_rival = np.delete(errors, best).min(initial=np.inf) > _LEAD * errors[best]
    if has_no_rival and _is_mended(before=witnesses[is_other], after=witnesses.moved(changes[:, best])[is_other]):
        return best

    # With a narrow kernel, an edit moves only its own vector off the margin, and leaves most others on it.
    mends_itself = np.flatnonzero(witnesses.wrong & witnesses.moved(changes[itself]).on_margin)
    if len(mends_itself) == 1 and np.count_nonzero(witnesses.wrong) <= _FEW_WRONG * len(places):
        return int(places[mends_itself[0]])
    return None


def _witness_places(model: Model, measured: Margins) -> Integers:
    """The members that tell most, as many as there is memory for: the worst off, and then the free."""
    worst_first = np.lexsort((~measured.members.free, -abs(measured.miss) * measured.wrong))
    room = np.clip(_MOST_VALUES // model.nb_svs, _LEAST_WITNESSES, _MOST_WITNESSES)
    return np.sort(worst_first[:room])


def _errors_after(witnesses: Margins, changes: Floats, itself: tuple[Integers, Integers]) -> Floats:
    """`Margins.error` after each column of changes, for all columns at once."""
    members = witnesses.members
    miss = witnesses.miss[:, None] + changes
    excess = members.side[:, None] * miss
    violation = np.where(members.free[:, None], abs(miss), np.maximum(excess, 0))
    # A suspect is no witness for itself: it may have been at its bound, or have had the other sign.
    violation[itself] = 0
    errors: Floats = np.log1p(violation / witnesses.slack[:, None]).mean(axis=0)
    return errors


def _is_mended(*, before: Margins, after: Margins) -> bool:
    is_better = before.wrong.any() and after.error < before.error / 2
    return bool(is_better and not after.beyond.any() and np.count_nonzero(after.on_margin) >= 2)


def _by_bounds(own: Members, surplus: float) -> int | None:
    """The one coefficient that the surplus has taken off a bound that others share, or to the wrong sign."""
    magnitudes, times = np.unique(abs(own.coefficient), return_counts=True)
    shared = magnitudes[times > 1]
    restored = own.coefficient - surplus

    was_negated = (own.alpha < 0) & np.isclose(restored, -own.coefficient, rtol=1e-5, atol=0)
    restored_alpha = own.side * restored
    returns_to_bound = np.isclose(restored_alpha[:, None], shared[-_MOST_BOUNDS:], rtol=1e-7, atol=0).any(axis=1)
    was_at_bound = returns_to_bound & ~np.isin(abs(own.coefficient), shared)
    culprits = np.flatnonzero(was_negated | was_at_bound)
    return int(culprits[0]) if len(culprits) == 1 else None
