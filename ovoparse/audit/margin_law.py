"""The law of margins: no support vector lies beyond its margin, and one below its bound lies on it.

The bounds are not in the file, and with sample weights each vector has its own. So a vector inside its margin proves
nothing. A pair of classes breaks the law in two ways (`midway` has a third, for pairs with no free vector):

- a vector lies *beyond* its margin;
- the pair is *adrift*: it must have a vector below its bound, yet none of its vectors reaches the margin.
"""

import math
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ovoparse.ast.vocabulary import Task
from ovoparse.audit import margins, sampling
from ovoparse.audit.allowances import LEAST_BREACH, nu_tolerances, printing_error, solver_error
from ovoparse.audit.margins import Margins, Members
from ovoparse.audit.rounding import Rounding
from ovoparse.audit.stopping import is_as_nu_solved, is_as_solved
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model import Model
from ovoparse.model.matrix import Floats, Integers, values_of

_LOOSE = 0.1
"""The loosest tolerance in common use. It is taken on trust where a pair is too large to test for it."""
_LEAST_FIT = 3
_SHARE_UNFITTED = 0.01
"""A line through at least `_LEAST_FIT` points that misses none by more than this share of the largest is no chance."""
_LEAST_DENOMINATOR = 10
_MOST_DENOMINATOR = 1000

_PROBE_FROM = 1 << 17
"""From this many values in the vectors, a few vectors are measured before the sample is."""
_WITNESSES = 1500
"""Vectors to measure at any price before a large model is blamed."""


class Breach(Enum):
    BEYOND = auto()
    ADRIFT = auto()
    OFF_CENTRE = auto()


@light_dataclass
class Missed:
    """The pairs that break the law, and the kind and size of the worst breach."""

    pairs: Integers
    breach: Breach
    worst: float


class _BrokenPairs(NamedTuple):
    beyond: Integers
    adrift: Integers

    def either(self) -> Integers:
        return np.union1d(self.beyond, self.adrift)


def first_look(model: Model, members: Members, rounding: Rounding, *, deep: bool) -> Margins | None:
    """The margins of a sample, or with `deep` of all vectors. None if they show nothing wrong."""
    if not len(members) or not model.can_evaluate_own_vectors:
        return None
    chosen = members
    if not deep:
        chosen = sampling.sample(model, members)
        if _passes_probe(model, chosen):
            return None
    measured = margins.measure(model, chosen)
    if not measured.wrong.any():
        return None
    # A number that was only printed short must not be taken for an edited one.
    printing = printing_error(model, members, measured, rounding)
    measured = replace(measured, slack=np.maximum(measured.slack, printing / margins.BREACH))
    return measured if measured.wrong.any() else None


def _passes_probe(model: Model, sample: Members) -> bool:
    """Damage moves the value of every vector near it, so it shows in a few free vectors as well as in many."""
    if values_of(model.vectors).size < _PROBE_FROM:
        return False
    few = sampling.probe(sample)
    return len(few) < len(sample) and not margins.measure(model, few).wrong.any()


def breaches(model: Model, members: Members, measured: Margins, rounding: Rounding) -> Missed | None:
    """The pairs that no solver would have left as they are. `measured` has the margins of some of the `members`."""
    if not _is_surely_bound_by_margins(model):
        return None
    at_first = _broken_pairs(model, members, measured, rounding)
    suspects = at_first.either()
    if not len(suspects):
        return None

    # A sample can prove that a vector is beyond, but not that none is on the margin, nor how the solver stopped.
    is_widespread = 2 * len(at_first.adrift) > len(np.unique(measured.members.pair))
    is_grave = len(at_first.beyond) > 0 or is_widespread
    closer = _second_look(model, members, measured, suspects, at_any_price=is_grave)
    confirmed = _broken_pairs(model, members, closer, rounding).either()
    if len(confirmed) and all(is_as_solved(model, members, closer.of_pair(pair), rounding) for pair in confirmed):
        return None
    pairs = np.union1d(at_first.beyond, confirmed).astype(np.int64)
    if not len(pairs):
        return None

    reach = np.maximum(_reach(model, measured), _reach(model, closer))[pairs]
    has_whole_pair = len(closer.members) == np.count_nonzero(np.isin(members.pair, closer.members.pair))
    if not has_whole_pair and abs(reach).max() <= _LOOSE:
        return None
    return _worst_breach(pairs, reach)


def _worst_breach(pairs: Integers, reach: Floats) -> Missed:
    if reach.max() > LEAST_BREACH:
        return Missed(pairs=pairs, breach=Breach.BEYOND, worst=float(reach.max()))
    return Missed(pairs=pairs, breach=Breach.ADRIFT, worst=float(-reach.min()))


def is_broken(model: Model, members: Members, measured: Margins, rounding: Rounding) -> bool:
    """Whether `measured` shows more than vectors inside their margin, which sample weights explain as well."""
    nu_explains = measured.excess <= nu_tolerances(model, members)[measured.members.pair]
    is_beyond = measured.beyond & ~nu_explains
    adrift = _broken_pairs(model, members, measured, rounding).adrift
    broken = np.union1d(measured.members.pair[is_beyond], adrift)
    return not all(is_as_nu_solved(model, members, measured.of_pair(pair), rounding) for pair in broken)


def is_least_squares(measured: Margins) -> bool:
    """Whether each vector misses its margin by its coefficient over one C.

    That is the law of a least-squares SVM, such as PLSSVM saves in LIBSVM's format. It replaces signs and margins.
    """
    members = measured.members
    if np.count_nonzero(members.free) < _LEAST_FIT or not np.isfinite(measured.miss).all():
        return False
    # A least-squares line through the origin. With the largest coefficient as 1, its slope is the largest miss.
    coefficients = members.coefficient / abs(members.coefficient).max()
    slope = -float(coefficients @ measured.miss) / float(coefficients @ coefficients)
    residuals = measured.miss + slope * coefficients
    return slope > 0 and bool(abs(residuals).max() <= _SHARE_UNFITTED * slope)


def _is_surely_bound_by_margins(model: Model) -> bool:
    """Whether a missed margin must be damage.

    A model without a stated task may be a regression. LIBSVM's solver, whose models have class sizes, converges with
    any kernel; others need one that is positive semi-definite.
    """
    if model.task != Task.CLASSIFICATION:
        return False
    return bool(model.class_sizes) or model.kernel.is_mercer


def _broken_pairs(model: Model, members: Members, measured: Margins, rounding: Rounding) -> _BrokenPairs:
    """The pairs with a vector beyond its margin, and those that are adrift as far as `measured` shows."""
    pair = measured.members.pair
    excess = np.nan_to_num(measured.excess, nan=np.inf)
    allowed = solver_error(model, members, measured) + printing_error(model, members, measured, rounding)
    with_free_vector = pair[measured.members.free]
    reaching_margin = pair[excess >= -allowed]
    falling_short = np.setdiff1d(with_free_vector, reaching_margin)
    adrift = [one for one in falling_short if _needs_a_free_vector(measured.members.of_pair(one), rounding)]
    return _BrokenPairs(beyond=np.unique(pair[excess > allowed]), adrift=np.array(adrift, np.int64))


def _reach(model: Model, measured: Margins) -> Floats:
    """For each pair, the greatest y·f − 1."""
    excess = np.nan_to_num(measured.excess, nan=np.inf)
    return margins.greatest_by_pair(measured.members.pair, excess, len(model.intercepts))


def _needs_a_free_vector(own: Members, rounding: Rounding) -> bool:
    """Whether one pair's coefficients cannot all be at their bounds.

    Bounds alone balance only if they are simple fractions of each other, as with whole-number sample weights.
    """
    from fractions import Fraction

    magnitudes = abs(own.coefficient)
    for place in np.flatnonzero(own.free):
        greatest = magnitudes[own.side == own.side[place]].max(keepdims=True)
        ratio = float(magnitudes[place] / greatest[0])
        # Both numbers of the ratio were rounded.
        precision = 1e-12 + 2 * float(rounding.error(greatest)[0] / greatest[0])
        # About q² fractions have a denominator up to q, so one number in a hundred is this close to one by chance.
        denominator = int(np.clip(0.1 / math.sqrt(precision), _LEAST_DENOMINATOR, _MOST_DENOMINATOR))
        nearest = Fraction(ratio).limit_denominator(denominator)
        if not nearest or abs(ratio - nearest) > precision:
            return True
    return False


def _second_look(
    model: Model, members: Members, measured: Margins, suspects: Integers, *, at_any_price: bool
) -> Margins:
    """The margins of as many whole suspect pairs as time allows, the smallest first; or of a part of one."""
    nb_pairs = len(model.intercepts)
    nb_members = np.bincount(members.pair, minlength=nb_pairs)[suspects]
    nb_measured = np.bincount(measured.members.pair, minlength=nb_pairs)[suspects]
    if (nb_measured == nb_members).all():
        return measured[np.isin(measured.members.pair, suspects)]

    room = sampling.cheap_vectors(model)
    if at_any_price:
        room = max(room, _WITNESSES)
    whole = sampling.whole_pairs(model, members, suspects, room=room)
    if len(whole):
        return margins.measure(model, whole)
    if not at_any_price:
        return measured.emptied()

    smallest_pair = members.of_pair(suspects[nb_members.argmin()])
    # The smallest coefficients are the likeliest to be below their bounds.
    likeliest = np.lexsort((abs(smallest_pair.coefficient), ~smallest_pair.free))[:room]
    return margins.measure(model, smallest_pair[np.sort(likeliest)])
