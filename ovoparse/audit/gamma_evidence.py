"""What a model's own numbers say about a gamma that its file leaves out.

Each function takes the model with 1/nb_ins as its gamma.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ovoparse.audit import margins
from ovoparse.audit.gamma import GammaSearch, finite, gamma_of
from ovoparse.audit.margins import Margins, Members
from ovoparse.audit.midway import outermost_values
from ovoparse.audit.rounding import looks_trained
from ovoparse.audit.scope import may_classify
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model import Model
from ovoparse.model.matrix import Floats, values_of

SAVER_GAMMA = 1.0

_MOST_BY_HAND = 12
"""Nobody types long numbers for more support vectors than this."""
_EXAMINED = 5000

_MOST_MEMBERS = 2000
"""The vectors of one pair of classes that are worth measuring in full."""
_MOST_PAIRS = 3
_MIDWAY = 1e-4
"""The share of a pair's spread by which its boundary may be off the middle: solvers hold kernel values in 32 bits."""

_LEAST_FREE = 3
_NEAR = 0.5
"""Half of the way from the margin to the boundary."""
_CLEARLY = 3
"""How many times smaller one gamma's error must be than another's."""
_ACCURATE = 0.85
_GUESSING = 0.65
_RIVAL_LEAD = 1.5
"""A third gamma whose error is this many times smaller shows that neither convention holds."""
_MOST_FREE = 0.7
"""The quantile of the misses that stands for all. The median would do with the vectors of one side."""

# Loose, so that a model that was rounded or edited still counts as a solver's.
_SHARE_WITH_SIGN = 0.9
_SHARE_UNBALANCED = 0.02


@light_dataclass
class Verdict:
    """`gamma` is None if the numbers leave it open. `reason` is a clause for a message."""

    gamma: float | None
    reason: str = ""


def proven_gamma(model: Model) -> float | None:
    """The gamma that the margins prove, of any value."""
    if _is_by_hand(model):
        return None
    return _Evidence(model).proven()


def choose_convention(model: Model) -> Verdict:
    """A polynomial's gamma is 1/nb_ins by the specification, and 1 in SAVer; the exporter also drops any other."""
    specified = Verdict(gamma_of(model.kernel))
    is_constant = model.kernel.growth_degree == 0
    if is_constant or _is_by_hand(model):
        return specified
    # The strongest evidence goes first.
    evidence = _Evidence(model)
    if (gamma := evidence.proven()) is not None:
        return Verdict(gamma, f"the model's own margins prove {gamma:g}")
    if (gamma := evidence.centred()) is not None:
        return Verdict(gamma, f"the model's own intercepts prove {gamma:g}")
    if (gamma := evidence.favoured()) is not None:
        return Verdict(gamma, f"the model fits its own vectors far better with {gamma:g}")
    # Only a trained model has a true gamma that the specification's could contradict.
    if specified.gamma == SAVER_GAMMA or not evidence.is_from_solver():
        return specified
    return Verdict(None)


def labels_depend_on_gamma(model: Model) -> bool:
    """Of a polynomial. Without a constant in the kernel or an intercept, gamma only scales the values."""
    return bool(model.kernel.parameter_values["coef0"] or model.intercepts.any())


def _is_by_hand(model: Model) -> bool:
    """A few vectors with round numbers lie on their margin by chance too often to prove anything."""
    if model.coefficients is None or not model.coefficients.any() or not may_classify(model):
        return True
    solved = np.concatenate([model.coefficients.ravel(), model.intercepts])
    if not _count_longer(solved, digits=2):
        return True
    if model.nb_svs > _MOST_BY_HAND or _count_longer(solved, digits=4):
        return False
    # One 0.7071 may be typed. Many such numbers are a trained model's, printed short.
    all_numbers = np.concatenate([solved, values_of(model.vectors).ravel()])
    return not _count_longer(solved, digits=3) or _count_longer(all_numbers, digits=3) < 3


def _count_longer(numbers: Floats, *, digits: int) -> int:
    """How many different magnitudes have more significant digits than this, among the first few thousand."""
    magnitudes = np.unique(abs(numbers[numbers != 0][:_EXAMINED])).tolist()
    return sum(float(f"{magnitude:.{digits}g}") != magnitude for magnitude in magnitudes)


class _Evidence:
    """Three tests of the conventional gammas, which share one sample. Each gives None if it cannot decide."""

    def __init__(self, model: Model) -> None:
        assert model.coefficients is not None
        self._model = model
        self._members = margins.members_of(model, model.coefficients)
        # With one input the two are the same.
        self._conventions = tuple(dict.fromkeys((gamma_of(model.kernel), SAVER_GAMMA)))

    @cached_property
    def _search(self) -> GammaSearch:
        return GammaSearch(self._model, self._members)

    def proven(self) -> float | None:
        """In a converged model the free vectors lie on the margin, and only with the right gamma."""
        proven = [gamma for gamma in self._conventions if _is_proof(self._search.margins_at(gamma))]
        if proven:
            return _only(proven)
        gamma = self._search.proven()
        if gamma is None or not _is_proof(self._search.margins_at(gamma)):
            return None
        return gamma

    def centred(self) -> float | None:
        """With every vector at its bound, a solver puts the intercept midway between the two outermost vectors."""
        members = self._members
        nb_members = np.bincount(members.pair)
        nb_free = np.bincount(members.pair, members.free)
        is_usable = (nb_free == 0) & (nb_members > 2) & (nb_members <= _MOST_MEMBERS)
        pairs = np.flatnonzero(is_usable)[:_MOST_PAIRS]
        if not len(pairs):
            return None
        bounded = members[np.isin(members.pair, pairs)]
        return _only([gamma for gamma in self._conventions if self._has_centred_pair(gamma, bounded)])

    def _has_centred_pair(self, gamma: float, members: Members) -> bool:
        model = replace(self._model, kernel=self._model.kernel.with_parameters(gamma=gamma))
        measured = margins.measure(model, members)
        return any(_is_centred(measured.of_pair(pair)) for pair in np.unique(members.pair))

    def favoured(self) -> float | None:
        """A model that was stopped early, or rounded, or edited, still has its free vectors near the margin."""
        if len(self._conventions) < 2 or np.count_nonzero(self._members.free) < _LEAST_FREE:
            return None
        fits = {gamma: self._search.margins_at(gamma) for gamma in self._conventions}
        best, other = sorted(fits, key=lambda gamma: _error(fits[gamma]))
        least_error = _error(fits[best])
        is_nearer = least_error < _NEAR and _CLEARLY * least_error < _error(fits[other])
        classifies_better = _accuracy(fits[best]) > _ACCURATE and _accuracy(fits[other]) < _GUESSING
        if not (is_nearer or classifies_better):
            return None
        # The better of the two is still wrong if the model was trained with a third value.
        return best if least_error < _RIVAL_LEAD * self._least_error_around(best) else None

    def _least_error_around(self, gamma: float) -> float:
        # Logarithms of factors on the kernel's value: a wide, coarse grid, and a fine one close by.
        steps = np.concatenate([np.linspace(-10, 10, 40), np.linspace(-1, 1, 20)])
        rivals = gamma * np.exp(steps / max(self._model.kernel.growth_degree, 1))
        return min(_error(self._search.margins_at(rival)) for rival in rivals.tolist())

    def is_from_solver(self) -> bool:
        """Whether the coefficients obey the two laws that need no kernel: their signs, and their sums of 0."""
        members = self._members
        has_signs = np.mean(members.alpha > 0) > _SHARE_WITH_SIGN
        sums = np.bincount(members.pair, members.coefficient)
        sizes = np.bincount(members.pair, abs(members.coefficient))
        is_balanced = (abs(sums) <= _SHARE_UNBALANCED * sizes).all()
        # One edit breaks a sum, but leaves a model that nobody made by hand.
        has_long_numbers = self._model.nb_svs > _MOST_BY_HAND and looks_trained(members.coefficient)
        return bool(has_signs and (is_balanced or has_long_numbers))


def _only(gammas: list[float]) -> float | None:
    """A test that both conventions pass decides nothing."""
    return gammas[0] if len(gammas) == 1 else None


def _is_proof(measured: Margins) -> bool:
    """A gamma so small that the kernel vanishes leaves the intercepts, and one near ±1 puts a whole side on the margin.

    So the vectors on the margin must include both sides of one pair.
    """
    on_margin = measured.members[measured.on_margin]
    pairs_above = on_margin.pair[on_margin.side > 0]
    pairs_below = on_margin.pair[on_margin.side < 0]
    return measured.proves(spare=2) and bool(np.isin(pairs_above, pairs_below).any())


def _is_centred(own: Margins) -> bool:
    side = own.members.side
    if own.beyond.any() or side.min() == side.max():
        return False
    highest, lowest = outermost_values(own)
    return abs(highest + lowest) < _MIDWAY * (highest - lowest)


def _accuracy(measured: Margins) -> float:
    """The share of the free vectors that fall on their own side."""
    is_right = measured.members.side * measured.values > 0
    return float(is_right[measured.members.free].mean())


def _error(measured: Margins) -> float:
    """How near to their margin most free vectors are."""
    misses = finite(abs(measured.miss[measured.members.free]))
    return float(np.quantile(misses, _MOST_FREE)) if len(misses) else np.inf
