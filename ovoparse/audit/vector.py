"""Looks for the one value of one support vector whose change would put all the others back on their margin.

One step of matching pursuit: each likely (vector, feature) is ranked by the cosine between the misses and what a
change there would do to them. Golden-section search then finds the value for the best few.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ovoparse.audit import golden_section, kernel_argument, margins
from ovoparse.audit.gamma import LEAST_SPARE
from ovoparse.audit.kernel_argument import arguments_between
from ovoparse.audit.margins import Margins, Members
from ovoparse.audit.rounding import TINY
from ovoparse.model import Model
from ovoparse.model.matrix import Floats, Integers, Matrix, Sparse, to_dense

_MOST_DENSE = 1 << 24
"""Scaling makes the vectors dense, which is not worth more memory than this many values."""
_WITNESSES = 64
"""Vectors whose misses rank the candidates: half the worst, half spread over the rest."""
_BUDGET = 1.5e8
"""Kernel values to spend on ranking the candidates."""
_LEAST_CANDIDATES = 8
_MOST_CANDIDATES = 600

# The values to try for a feature, in units of its range among the witnesses.
_ACROSS_RANGE = np.linspace(-0.3, 1.3, 10)
"""From its least value: the right one is likely among the others', or just outside."""
_AROUND_OLD = np.array([-0.4, -0.15, -0.04, 0.04, 0.15, 0.4])
"""From its present value, for an edit too small for the coarse grid."""
_FAR_OUT = 3
"""Beyond both ends, to bracket the search."""
_LEAST_RANGE = 1e-9

_COLUMNS_PER_VECTOR = 2
_OWN_MISS_BONUS = 0.02
"""Small beside a cosine, so that it only decides between vectors that match alike."""
_REFINED = 24
"""The ranking tries a coarse grid of values, so the true edit is near the top but not always at it."""
# An error within this factor and this amount of the least is as good.
_AS_GOOD_FACTOR = 1.1
_AS_GOOD_AMOUNT = 1e-3


class VectorEdit(NamedTuple):
    """The value that seems edited, and about its `right` value."""

    vector: int
    column: int
    right: float


class _Guess(NamedTuple):
    """A value that may be the edited one. The score comes first, so that guesses sort by it."""

    score: float
    vector: int
    column: int
    grid: list[float]


class _Trial(NamedTuple):
    """A guess with its best value, and the margins with that."""

    edit: VectorEdit
    after: Margins
    oddness: float
    """How much further from the feature's mean the present value is than the right one, in standard deviations."""


def find_edit(model: Model, members: Members, measured: Margins) -> VectorEdit | None:
    """`measured` has the margins of all the members."""
    if not kernel_argument.has_one_argument(model.kernel):
        return None
    scaling = model.scaling
    if not scaling:
        return _Search(model, members, measured).best()
    if len(model.vectors) * model.nb_ins > _MOST_DENSE:
        return None

    # The kernel sees the scaled values, so the search is among those, and its result is scaled back.
    scaled = (to_dense(model.vectors)[:, scaling.columns] - scaling.mean) / scaling.deviation
    edit = _Search(replace(model, vectors=scaled, scaling=None), members, measured).best()
    if edit is None:
        return None
    right = edit.right * scaling.deviation[edit.column] + scaling.mean[edit.column]
    return VectorEdit(vector=edit.vector, column=int(scaling.columns[edit.column]), right=float(right))


class _Search:
    def __init__(self, model: Model, members: Members, measured: Margins) -> None:
        self._model = model
        self._members = members
        self._measured = measured
        self._witnesses = _choose_witnesses(measured)
        # A row for each witness, a column for each vector.
        self._arguments = arguments_between(model, self._witnesses.members.vector)

    def best(self) -> VectorEdit | None:
        guesses = [guess for vector in self._candidates() for guess in self._guesses(vector)]
        guesses.sort(reverse=True)
        trials = map(self._refine, guesses[:_REFINED])
        return _oddest_of_best([trial for trial in trials if self._mends(trial.after)])

    def _mends(self, after: Margins) -> bool:
        before = self._measured
        nb_returned = np.count_nonzero(before.wrong & after.on_margin)
        return bool(after.proves(spare=LEAST_SPARE) and after.error < before.error / 2 and nb_returned >= LEAST_SPARE)

    # ---- Which vectors

    def _candidates(self) -> list[int]:
        """The vectors that are likeliest to be edited, by the best of their ranks under three signs of it."""
        measured = self._measured
        eligible = self._in_every_broken_pair()
        arguments = self._arguments[:, eligible]

        own_misses = np.bincount(measured.members.vector, abs(measured.miss) * measured.wrong, len(self._model.vectors))
        kernel_values = abs(self._model.kernel.of_argument(arguments))
        nearness_to_misses = abs(self._witnesses.miss) @ kernel_values / (np.linalg.norm(kernel_values, axis=0) + TINY)
        outlyingness = abs(arguments.mean(axis=0) - np.median(self._arguments))

        scores = (own_misses[eligible], nearness_to_misses, outlyingness)
        best_ranks = np.min([_ranks(score) for score in scores], axis=0)
        chosen: list[int] = eligible[np.argsort(best_ranks, kind="stable")[: self._room()]].tolist()
        return chosen

    def _in_every_broken_pair(self) -> Integers:
        """An edited vector can push others beyond their margin only in the pairs that it is a member of."""
        members = self._members
        nb_vectors = len(self._model.vectors)
        broken = np.unique(self._measured.members.pair[self._measured.beyond])
        nb_broken_pairs = np.bincount(members.vector, np.isin(members.pair, broken), nb_vectors)
        is_member = np.bincount(members.vector, minlength=nb_vectors) > 0
        return np.flatnonzero((nb_broken_pairs == len(broken)) & is_member)

    def _room(self) -> int:
        """How many candidates the budget pays for."""
        vectors = self._model.vectors
        nb_values = len(vectors.data) / len(vectors) if isinstance(vectors, Sparse) else vectors.shape[1]
        grid_size = len(_ACROSS_RANGE) + len(_AROUND_OLD)
        affordable = int(_BUDGET / (max(nb_values, 1) * _WITNESSES * grid_size))
        return max(_LEAST_CANDIDATES, min(_MOST_CANDIDATES, affordable))

    # ---- Which of a vector's values

    def _guesses(self, vector: int) -> list[_Guess]:
        """The columns in which a change best matches the pattern of the misses."""
        vectors = self._model.vectors
        own = vectors[vector : vector + 1]
        columns = own.indices if isinstance(own, Sparse) else np.arange(own.shape[1])
        is_other = self._witnesses.members.vector != vector
        if not len(columns) or not is_other.any():
            return []
        witnesses = self._witnesses[is_other]
        old = _dense_columns(own, columns)[0]
        theirs = _dense_columns(vectors[witnesses.members.vector], columns)

        low = theirs.min(axis=0)
        high = theirs.max(axis=0)
        extent = np.maximum(high - low, _LEAST_RANGE)
        grid = np.concatenate([low + _ACROSS_RANGE[:, None] * extent, old + _AROUND_OLD[:, None] * extent])

        # What each value of the grid would do to each witness: witnesses × grid × columns.
        kernel = self._model.kernel
        arguments = self._arguments[is_other, vector][:, None, None]
        edited = kernel_argument.after_edit(kernel, arguments, theirs[:, None], old=old, new=grid)
        kernel_changes = np.nan_to_num(kernel.of_argument(edited) - kernel.of_argument(arguments))
        changes = kernel_changes * self._coefficients(vector, witnesses.members.pair)[:, None, None]
        matches = _cosines(-witnesses.miss, changes).max(axis=0)

        bonus = self._own_miss_bonus(vector)
        guesses = []
        for slot in np.argsort(-matches)[:_COLUMNS_PER_VECTOR]:
            reach = _FAR_OUT * extent[slot]
            values = sorted([*grid[:, slot].tolist(), low[slot] - reach, high[slot] + reach])
            guesses.append(_Guess(float(matches[slot]) + bonus, vector, int(columns[slot]), values))
        return guesses

    def _own_miss_bonus(self, vector: int) -> float:
        """A vector that is off its own margin is the likelier one."""
        measured = self._measured
        own_misses = abs(measured.miss[(measured.members.vector == vector) & measured.wrong])
        return _OWN_MISS_BONUS * float(np.tanh(own_misses.max(initial=0)))

    def _coefficients(self, vector: int, pairs: Integers) -> Floats:
        """The vector's coefficient in each of these pairs, or 0 where it is no member."""
        start, stop = np.searchsorted(self._members.vector, [vector, vector + 1])
        own = self._members[np.arange(start, stop)]
        return np.asarray((pairs[:, None] == own.pair) @ own.coefficient)

    # ---- Which value is right

    def _refine(self, guess: _Guess) -> _Trial:
        model, measured, vector = self._model, self._measured, guess.vector
        kernel = model.kernel
        feature = _dense_columns(model.vectors, np.array([guess.column]))[:, 0]
        old = float(feature[vector])
        arguments = arguments_between(model, np.array([vector]))[0]
        old_kernel_values = kernel.of_argument(arguments)
        coefficients = self._coefficients(vector, measured.members.pair)
        is_own = measured.members.vector == vector
        own = measured.members[is_own]

        def margins_with(new: float) -> Margins:
            edited = kernel_argument.after_edit(kernel, arguments, feature, old=old, new=new)
            edited[vector] = kernel_argument.own_after_edit(kernel, arguments[vector], old=old, new=new)
            kernel_values = kernel.of_argument(edited)
            # For the other vectors one term of the sum changes. For the edited one all do.
            with np.errstate(all="ignore"):
                miss = measured.miss + coefficients * (kernel_values - old_kernel_values)[measured.members.vector]
            miss[is_own] = margins.margins_from(model, own, kernel_values[None], np.zeros(len(own), np.int64)).miss
            return replace(measured, miss=miss)

        right = golden_section.minimize(lambda new: margins_with(new).error, guess.grid, nb_dips=2, nb_steps=24)
        others = np.delete(feature, vector)
        oddness = (abs(old - others.mean()) - abs(right - others.mean())) / (others.std() + TINY)
        return _Trial(VectorEdit(vector, guess.column, right), after=margins_with(right), oddness=float(oddness))


def _choose_witnesses(measured: Margins) -> Margins:
    members = measured.members
    is_in_broken_pair = np.isin(members.pair, members.pair[measured.wrong])
    # One at its bound and inside its margin may lie anywhere, so its miss tells nothing.
    usable = np.flatnonzero(is_in_broken_pair & (members.free | measured.beyond))
    worst_first = usable[np.argsort(-abs(measured.miss[usable]), kind="stable")]
    half = _WITNESSES // 2
    worst, rest = worst_first[:half], worst_first[half:]
    step = len(rest) // half + 1
    return measured[np.concatenate([worst, rest[::step]])]


def _oddest_of_best(trials: list[_Trial]) -> VectorEdit | None:
    """Of changes that mend equally well, the edit is the one whose present value is the most unusual."""
    if not trials:
        return None
    least_error = min(trial.after.error for trial in trials)
    as_good = [trial for trial in trials if trial.after.error <= _AS_GOOD_FACTOR * least_error + _AS_GOOD_AMOUNT]
    return max(as_good, key=lambda trial: trial.oddness).edit


def _ranks(scores: Floats | Integers) -> Integers:
    """Each score's place among all, the highest first."""
    return np.argsort(np.argsort(-scores))


def _cosines(wanted: Floats, changes: Floats) -> Floats:
    """The cosine between one vector and each of those that run along the first axis. It is 0 for no change."""
    with np.errstate(all="ignore"):
        cosines: Floats = np.tensordot(wanted, changes, 1) / np.linalg.norm(changes, axis=0) / np.linalg.norm(wanted)
    return np.nan_to_num(cosines)


def _dense_columns(vectors: Matrix, columns: Integers) -> Floats:
    """Some columns, in rising order, without making the others dense."""
    if not isinstance(vectors, Sparse):
        return vectors[:, columns]
    slots = np.minimum(np.searchsorted(columns, vectors.indices), len(columns) - 1)
    is_wanted = columns[slots] == vectors.indices
    return vectors.keep(is_wanted, slots, len(columns)).toarray()
