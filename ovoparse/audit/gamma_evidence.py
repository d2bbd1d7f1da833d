"""What a model's own numbers say about a gamma that its file leaves out.

Each function takes the model with 1/nb_ins as its gamma.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ovoparse.audit import margins
from ovoparse.audit.gamma import GammaSearch, Tunable
from ovoparse.audit.margins import Margins, Members
from ovoparse.light_dataclass import light_dataclass
from ovoparse.model import Model
from ovoparse.model.kernels import Polynomial
from ovoparse.model.matrix import Floats, values_of

SAVER_GAMMA = 1.0
_MOST_BY_HAND = 12
"""Nobody types long numbers for more support vectors than this."""
_MOST_MEMBERS = 2000
"""The vectors of one pair of classes that are worth measuring in full."""
_CLEARLY = 3
"""How many times smaller one gamma's error must be than another's."""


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
    kernel = model.kernel
    assert isinstance(kernel, Polynomial)
    specified = Verdict(kernel.gamma)
    if kernel.degree == 0 or _is_by_hand(model):
        return specified
    evidence = _Evidence(model)
    if (gamma := evidence.proven()) is not None:
        return Verdict(gamma, f"the model's own margins prove {gamma:g}")
    if (gamma := evidence.centred()) is not None:
        return Verdict(gamma, f"the model's own intercepts prove {gamma:g}")
    if (gamma := evidence.favoured()) is not None:
        return Verdict(gamma, f"the model fits its own vectors far better with {gamma:g}")
    if kernel.gamma == SAVER_GAMMA or not evidence.is_from_solver():
        return specified
    return Verdict(None)


def labels_depend_on_gamma(model: Model) -> bool:
    """Without a constant in the kernel or an intercept, gamma only scales the values."""
    return not isinstance(model.kernel, Polynomial) or bool(model.kernel.coef0 or model.intercepts.any())


def _is_by_hand(model: Model) -> bool:
    """A few vectors with round numbers lie on their margin by chance too often to prove anything."""
    if model.coefficients is None or not model.coefficients.any() or model.task not in ("classification", "score"):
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
    magnitudes = np.unique(abs(numbers[numbers != 0][:5000])).tolist()
    return sum(float(f"{magnitude:.{digits}g}") != magnitude for magnitude in magnitudes)


class _Evidence:
    def __init__(self, model: Model) -> None:
        kernel = model.kernel
        assert model.coefficients is not None
        assert isinstance(kernel, Tunable)
        self._model, self._kernel = model, kernel
        self._members = margins.members_of(model, model.coefficients)
        self._conventions = tuple(dict.fromkeys((kernel.gamma, SAVER_GAMMA)))

    @cached_property
    def _search(self) -> GammaSearch:
        return GammaSearch(self._model, self._kernel, self._members)

    def proven(self) -> float | None:
        """In a converged model the free vectors lie on the margin, and only with the right gamma."""
        proven = [gamma for gamma in self._conventions if _is_proof(self._search.at(gamma))]
        if proven:
            return proven[0] if len(proven) == 1 else None
        gamma = self._search.proven()
        return gamma if gamma is not None and _is_proof(self._search.at(gamma)) else None

    def centred(self) -> float | None:
        """With every vector at its bound, a solver puts the intercept midway between the two outermost vectors."""
        members = self._members
        sizes = np.bincount(members.pair)
        nb_free = np.bincount(members.pair, members.free)
        pairs = np.flatnonzero((nb_free == 0) & (sizes > 2) & (sizes <= _MOST_MEMBERS))[:3]
        if not len(pairs):
            return None
        bounded = members[np.isin(members.pair, pairs)]
        centred = [gamma for gamma in self._conventions if self._is_centred(gamma, bounded)]
        return centred[0] if len(centred) == 1 else None

    def _is_centred(self, gamma: float, members: Members) -> bool:
        found = margins.measure(replace(self._model, kernel=replace(self._kernel, gamma=gamma)), members)
        for pair in np.unique(found.members.pair):
            own = found[found.members.pair == pair]
            side = own.members.side
            if own.beyond.any() or len(set(side.tolist())) < 2:
                continue
            values = own.miss + side
            highest, lowest = values[side > 0].max(), values[side < 0].min()
            # The solver holds its kernel values in 32 bits.
            if abs(highest + lowest) < 1e-4 * (highest - lowest):
                return True
        return False

    def favoured(self) -> float | None:
        """A model that was stopped early, or rounded, or edited, still has its free vectors near the margin."""
        if len(self._conventions) < 2 or np.count_nonzero(self._members.free) < 3:
            return None
        fits = {gamma: self._search.at(gamma) for gamma in self._conventions}
        best, other = sorted(fits, key=lambda gamma: _error(fits[gamma]))
        least = _error(fits[best])
        is_nearer = least < 0.5 and _CLEARLY * least < _error(fits[other])
        classifies_better = _accuracy(fits[best]) > 0.85 and _accuracy(fits[other]) < 0.65
        if not (is_nearer or classifies_better):
            return None
        # The better of the two is still wrong if the model was trained with a third value.
        steps = np.concatenate([np.linspace(-10, 10, 40), np.linspace(-1, 1, 20)])
        rivals = best * np.exp(steps / max(getattr(self._kernel, "degree", 1), 1))
        closest = min(_error(self._search.at(gamma)) for gamma in rivals.tolist())
        return best if least < 1.5 * closest else None

    def is_from_solver(self) -> bool:
        """Whether the coefficients obey the two laws that need no kernel: their signs, and their sums of 0."""
        members = self._members
        has_signs = np.mean(members.side * members.weight > 0) > 0.9
        sums = np.bincount(members.pair, members.weight)
        sizes = np.bincount(members.pair, abs(members.weight))
        is_balanced = (abs(sums) <= 0.02 * sizes).all()
        # One edit breaks a sum, but leaves a model that nobody made by hand.
        has_long_numbers = self._model.nb_svs > _MOST_BY_HAND and margins.looks_trained(members.weight)
        return bool(has_signs and (is_balanced or has_long_numbers))


def _is_proof(found: Margins) -> bool:
    """A gamma so small that the kernel vanishes leaves the intercepts, and one near ±1 puts a whole side on the margin.

    So the vectors on the margin must include both sides of one pair.
    """
    on_margin, members = found.on_margin, found.members
    above = members.pair[on_margin & (members.side > 0)]
    below = members.pair[on_margin & (members.side < 0)]
    return found.proves(2) and bool(np.isin(above, below).any())


def _accuracy(found: Margins) -> float:
    """The share of the free vectors that fall on their own side."""
    side = found.members.side
    is_right = side * (found.miss + side) > 0
    return float(is_right[found.members.free].mean())


def _error(found: Margins) -> float:
    """How near to their margin most free vectors are. The median would do with the vectors of one side."""
    misses = np.nan_to_num(abs(found.miss[found.members.free]), nan=1e300, posinf=1e300)
    return float(np.quantile(misses, 0.7)) if len(misses) else np.inf
