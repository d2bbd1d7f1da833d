"""The law of margins: no support vector lies beyond its margin, and one below its bound lies on it.

The bounds are not in the file, and with sample weights each vector has its own. So a vector inside its margin proves
nothing. A pair of classes breaks the law in two ways (`midway` has a third, for pairs with no free vector):

- a vector lies *beyond* its margin;
- the pair is *adrift*: it must have a vector below its bound, yet none of its vectors reaches the margin.
"""

import math
from dataclasses import replace
from enum import Enum, auto
from itertools import product

import numpy as np

from ovoparse.audit import margins
from ovoparse.audit.margins import Margins, Mask, Members
from ovoparse.audit.rounding import Rounding
from ovoparse.audit.scope import greatest_by_pair, nu_tolerances
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model import Model
from ovoparse.model.kernels import Linear, Polynomial, Precomputed, Rbf, UserKernel
from ovoparse.model.matrix import Floats, Integers, values_of

_LEAST_BREACH = 0.01
"""Ten times the tolerance at which solvers stop by default."""
_PLAIN_BREACH = 0.05
"""A smaller miss is a breach only where the pair's values lie so close together that it changes predictions."""
_SHARE_OF_SPREAD = 0.05
_LOOSE = 0.1
"""The loosest tolerance in common use. It is taken on trust where a pair is too large to test for it."""
_ARITHMETIC = 1e-6
"""The relative error of a kernel value in training: solvers cache them in float32, and files print gamma short."""
_TOO_COARSE = 0.02
"""Coefficients that lost this share have a digit or two left, and small ones are gone. Margins then say nothing."""
_EXACT = 1e-6
"""What an equation that the solver solved exactly may be off by, with an intercept printed to six digits."""
_LEAST_FIT = 3
_SHARE_UNFITTED = 0.01
"""A line through at least `_LEAST_FIT` points that misses none by more than this share of the largest is no chance."""

_PROBE_FROM = 1 << 17
"""From this many values in the vectors, a few vectors are measured before the sample is."""
_CHEAP_WORK = 2e8
"""Multiplications that take some hundredths of a second."""
_KERNEL_WORK = 20
"""The cost of a kernel's function, in multiplications."""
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


def can_measure(model: Model) -> bool:
    """Whether the file holds all that the kernel needs."""
    parts = list(model.kernel.walk())
    lacks_function = any(isinstance(part, UserKernel) and not part.function for part in parts)
    return not lacks_function and not any(isinstance(part, Precomputed) for part in parts)


def first_look(model: Model, members: Members, rounding: Rounding, *, deep: bool) -> Margins | None:
    """The margins of a sample, or with `deep` of all vectors. None if they show nothing wrong."""
    if not len(members) or not can_measure(model):
        return None
    chosen = members if deep else margins.sample(model, members)
    if not deep and values_of(model.vectors).size >= _PROBE_FROM:
        # Damage moves the value of every vector near it, so it shows in a few free vectors as well as in many.
        few = margins.probe(chosen)
        if len(few) < len(chosen) and not margins.measure(model, few).wrong.any():
            return None
    found = margins.measure(model, chosen)
    if not found.wrong.any():
        return None
    # A number that was only printed short must not be taken for an edited one.
    printing = printing_error(model, members, found, rounding)
    found = replace(found, slack=np.maximum(found.slack, printing / margins.BREACH))
    return found if found.wrong.any() else None


def breaches(model: Model, members: Members, found: Margins, rounding: Rounding) -> Missed | None:
    """The pairs that no solver would have left as they are. `found` has the margins of some of the `members`."""
    if not _is_surely_bound_by_margins(model):
        return None
    beyond, adrift = _judge(model, members, found, rounding)
    suspects = np.union1d(beyond, adrift)
    if not len(suspects):
        return None

    # A sample can prove that a vector is beyond, but not that none is on the margin, nor how the solver stopped.
    is_widespread = 2 * len(adrift) > len(np.unique(found.members.pair))
    closer = _second_look(model, members, found, suspects, at_any_price=bool(len(beyond)) or is_widespread)
    confirmed = np.union1d(*_judge(model, members, closer, rounding))
    if len(confirmed) and all(_is_as_solved(model, members, closer, pair, rounding) for pair in confirmed):
        return None
    pairs = np.union1d(beyond, confirmed).astype(np.int64)
    if not len(pairs):
        return None

    reach = np.maximum(_reach(model, found), _reach(model, closer))[pairs]
    has_whole_pair = len(closer.members) == np.count_nonzero(np.isin(members.pair, closer.members.pair))
    if not has_whole_pair and abs(reach).max() <= _LOOSE:
        return None
    if reach.max() > _LEAST_BREACH:
        return Missed(pairs=pairs, breach=Breach.BEYOND, worst=float(reach.max()))
    return Missed(pairs=pairs, breach=Breach.ADRIFT, worst=float(-reach.min()))


def is_broken(model: Model, members: Members, found: Margins, rounding: Rounding) -> bool:
    """Whether `found` shows more than vectors inside their margin, which sample weights explain as well."""
    excess = found.members.side * found.miss
    is_beyond = found.beyond & ~(excess <= nu_tolerances(model, members)[found.members.pair])
    _, adrift = _judge(model, members, found, rounding)
    return bool(is_beyond.any() or len(adrift))


def is_least_squares(found: Margins) -> bool:
    """Whether each vector misses its margin by its coefficient over one C.

    That is the law of a least-squares SVM, such as PLSSVM saves in LIBSVM's format. It replaces signs and margins.
    """
    weights = found.members.weight / abs(found.members.weight).max()
    if np.count_nonzero(found.members.free) < _LEAST_FIT or not np.isfinite(found.miss).all():
        return False
    slope = -float(weights @ found.miss) / float(weights @ weights)
    residuals = found.miss + slope * weights
    return slope > 0 and bool(abs(residuals).max() <= _SHARE_UNFITTED * slope)


def _is_surely_bound_by_margins(model: Model) -> bool:
    """SVMlight's classifiers look like its regressions, and mySVM does not converge on a kernel that is indefinite."""
    if model.task != "classification":
        return False
    return bool(model.class_sizes) or isinstance(model.kernel, Linear | Rbf | Polynomial)


def _judge(model: Model, members: Members, found: Margins, rounding: Rounding) -> tuple[Integers, Integers]:
    """The pairs with a vector beyond its margin, and those that are adrift as far as `found` shows."""
    pair = found.members.pair
    excess = np.nan_to_num(found.members.side * found.miss, nan=np.inf)
    allowed = _solver_error(model, members, found) + printing_error(model, members, found, rounding)
    beyond = np.unique(pair[excess > allowed])
    short = np.setdiff1d(pair[found.members.free], pair[excess >= -allowed])
    adrift = [one for one in short if _needs_a_free_vector(found.members[pair == one], rounding)]
    return beyond, np.array(adrift, np.int64)


def _reach(model: Model, found: Margins) -> Floats:
    """For each pair, the greatest y·f − 1."""
    excess = np.nan_to_num(found.members.side * found.miss, nan=np.inf)
    return greatest_by_pair(found.members.pair, excess, len(model.intercepts))


def _solver_error(model: Model, members: Members, found: Margins) -> Floats:
    """How far from its margin a solver that has converged may leave each vector."""
    pairs, pair = len(model.intercepts), found.members.pair
    values = np.nan_to_num(found.miss + found.members.side, posinf=0, neginf=0)
    spread = greatest_by_pair(pair, values, pairs)[pair] + greatest_by_pair(pair, -values, pairs)[pair]
    error = np.clip(_SHARE_OF_SPREAD * spread, _LEAST_BREACH, _PLAIN_BREACH)
    return np.maximum(error, nu_tolerances(model, members)[pair])


def printing_error(model: Model, members: Members, found: Margins, rounding: Rounding) -> Floats:
    """How far rounded numbers may move each value f, which is b plus a sum of terms t.

    Relative errors of up to r in n terms move the sum by up to r·√n·‖t‖ (Cauchy-Schwarz), which those at one bound
    come close to. Independent ones stay within 3r·‖t‖.
    """
    pairs, pair = len(model.intercepts), found.members.pair
    counts = np.bincount(members.pair, minlength=pairs)[pair]
    total_error = np.bincount(members.pair, rounding.error(members.weight), pairs)[pair]
    total = np.bincount(members.pair, abs(members.weight), pairs)[pair]
    share = total_error / total
    of_coefficients = share * np.maximum(3, np.sqrt(counts))
    of_kernel = 3 * _kernel_error(model, rounding)
    error = (of_coefficients + of_kernel) * np.nan_to_num(found.size) + rounding.error(model.intercepts)[pair]
    return np.where(share < _TOO_COARSE, error, np.inf)


def _kernel_error(model: Model, rounding: Rounding) -> float:
    """The relative error of a kernel value, if the vectors are printed as the coefficients are."""
    values = abs(values_of(model.vectors[: margins.SAMPLE])).ravel()
    values = values[values > 0]
    if not len(values):
        return _ARITHMETIC
    errors = rounding.error(values)
    kernel = model.kernel
    if isinstance(kernel, Rbf):
        # exp(−gamma·d²) changes by a share of 2·gamma·d·error, and d is about 1/√gamma where the value counts.
        return _ARITHMETIC + 2 * math.sqrt(abs(kernel.gamma)) * float(errors.max())
    degree = kernel.degree if isinstance(kernel, Polynomial) else 1
    return _ARITHMETIC + degree * float(errors.max() / values.max())


def _needs_a_free_vector(own: Members, rounding: Rounding) -> bool:
    """Whether one pair's coefficients cannot all be at their bounds.

    Bounds alone balance only if they are simple fractions of each other, as with whole-number sample weights.
    """
    from fractions import Fraction

    magnitudes = abs(own.weight)
    for place in np.flatnonzero(own.free):
        greatest = magnitudes[own.side == own.side[place]].max(keepdims=True)
        precision = 1e-12 + 2 * float(rounding.error(greatest)[0] / greatest[0])
        # About q² fractions have a denominator up to q, so one number in a hundred is this close to one by chance.
        denominator = int(np.clip(0.1 / math.sqrt(precision), 10, 1000))
        ratio = float(magnitudes[place] / greatest[0])
        nearest = Fraction(ratio).limit_denominator(denominator)
        if not nearest or abs(ratio - nearest) > precision:
            return True
    return False


def _second_look(model: Model, members: Members, found: Margins, suspects: Integers, *, at_any_price: bool) -> Margins:
    """The margins of as many whole suspect pairs as time allows, the smallest first; or of a part of one."""
    pairs = len(model.intercepts)
    counts = np.bincount(members.pair, minlength=pairs)[suspects]
    if (np.bincount(found.members.pair, minlength=pairs)[suspects] == counts).all():
        return found[np.isin(found.members.pair, suspects)]
    room = max(cheap_vectors(model), _WITNESSES) if at_any_price else cheap_vectors(model)
    whole = whole_pairs(model, members, suspects, room=room)
    if len(whole):
        return margins.measure(model, whole)
    if not at_any_price:
        return found[np.zeros(len(found.members), np.bool_)]
    # The smallest coefficients are the likeliest to be below their bounds.
    own = members[members.pair == suspects[counts.argmin()]]
    likeliest = np.lexsort((abs(own.weight), ~own.free))[:room]
    return margins.measure(model, own[np.sort(likeliest)])


def cheap_vectors(model: Model) -> int:
    """How many vectors can be measured in no time that a user would notice."""
    return int(_CHEAP_WORK / (values_of(model.vectors).size + _KERNEL_WORK * model.nb_svs))


def whole_pairs(model: Model, members: Members, pairs: Integers, *, room: int) -> Members:
    """The members of as many of the pairs, the smallest first, as have `room` vectors between them."""
    if room < model.nb_svs:
        counts = np.bincount(members.pair, minlength=len(model.intercepts))[pairs]
        by_size = np.argsort(counts, kind="stable")
        pairs = pairs[by_size[np.cumsum(counts[by_size]) <= room]]
    return members[np.isin(members.pair, pairs)]


def _is_as_solved(model: Model, members: Members, found: Margins, pair: int, rounding: Rounding) -> bool:
    """Whether a pair's intercept is the very one that LIBSVM computes from these vectors.

    However loose its tolerance, and however early it stops, LIBSVM sets the intercept so that the misses of the free
    vectors average 0. Damage does not keep that equation, so it tells a rough model from a wrecked one.
    """
    own = found[found.members.pair == pair]
    printing = printing_error(model, members, own, rounding)
    # The estimate of the arithmetic is generous, and errors cancel in a mean.
    precision = _EXACT * (1 + abs(model.intercepts[pair])) + 0.1 * float(printing.mean())
    if precision > 0.01 * abs(own.miss).max():
        return False
    for free in _free_sets(own.members):
        if np.count_nonzero(free) >= 2 and abs(own.miss[free].mean()) <= precision:
            return True
    # With no free vector, it is midway between the outermost vectors of the two sides.
    reaches = [(side * own.miss[own.members.side == side]).max(initial=-np.inf) for side in (1, -1)]
    return bool(np.isfinite(reaches).all() and abs(reaches[0] - reaches[1]) <= precision)


def _free_sets(own: Members) -> list[Mask]:
    """The ways in which one pair's members may be free: on each side, the greatest may be at the bound or not."""
    magnitudes = abs(own.weight)
    choices = []
    for side in (own.side > 0, own.side < 0):
        below_greatest = side & (magnitudes < magnitudes[side].max(initial=0))
        choices.append((below_greatest, side))
    return [positive | negative for positive, negative in product(*choices)]
