"""Looks for the one value of one support vector whose change would put all the others back on their margin.

One step of matching pursuit: each likely (vector, feature) is ranked by the cosine between the misses and what a
change there would do to them. Golden-section search then finds the value for the best few.
"""

from dataclasses import replace

import numpy as np

from ovoparse.audit import margins
from ovoparse.audit.gamma import base_values, from_base
from ovoparse.audit.margins import Margins, Members
from ovoparse.audit.search import least
from ovoparse.model import Model
from ovoparse.model.kernels import Linear, Polynomial, Rbf, Sigmoid
from ovoparse.model.matrix import Floats, Integers, Matrix, Sparse, to_dense

_WITNESSES = 64
"""Vectors whose misses rank the candidates: half the worst, half spread over the rest."""
_BUDGET = 1.5e8
"""Kernel values to spend on ranking the candidates."""
_REFINED = 24
"""The ranking tries a coarse grid of values, so the true edit is near the top but not always at it."""
_MOST_DENSE = 1 << 24
"""Scaling makes the vectors dense, which is not worth more memory than this many values."""


def find_edit(model: Model, members: Members, found: Margins) -> tuple[int, int, float] | None:
    """The vector, the column and about the right value."""
    if not isinstance(model.kernel, Linear | Rbf | Polynomial | Sigmoid):
        return None
    scaling = model.scaling
    if scaling:
        if len(model.vectors) * model.nb_ins > _MOST_DENSE:
            return None
        scaled = (to_dense(model.vectors)[:, scaling.columns] - scaling.mean) / scaling.deviation
        model = replace(model, vectors=scaled, scaling=None)
    edit = _Search(model, members, found).best()
    if edit is None or not scaling:
        return edit
    vector, column, value = edit
    return (vector, int(scaling.columns[column]), float(value * scaling.deviation[column] + scaling.mean[column]))


def _columns(vectors: Matrix, columns: Integers) -> Floats:
    if not isinstance(vectors, Sparse):
        return vectors[:, columns]
    slots = np.minimum(np.searchsorted(columns, vectors.indices), len(columns) - 1)
    return vectors.keep(columns[slots] == vectors.indices, slots, len(columns)).toarray()


class _Search:
    def __init__(self, model: Model, members: Members, found: Margins) -> None:
        self._model, self._members, self._found = model, members, found
        broken = np.isin(found.members.pair, found.members.pair[found.wrong])
        usable = np.flatnonzero(broken & (found.members.free | found.beyond))
        order = usable[np.argsort(-abs(found.miss[usable]), kind="stable")]
        half = _WITNESSES // 2
        rest = order[half:]
        self._witnesses = found[np.concatenate([order[:half], rest[:: len(rest) // half + 1]])]
        self._base = base_values(model, self._witnesses.members.vector)

    def best(self) -> tuple[int, int, float] | None:
        ranked = sorted((guess for vector in self._candidates() for guess in self._guesses(vector)), reverse=True)
        tried = [self._refine(vector, column, grid) for _, vector, column, grid in ranked[:_REFINED]]
        before = self._found
        # One value can put one or two vectors on their margin by chance, so three must return to it.
        sound = [
            (after.error, -oddness, edit)
            for after, oddness, edit in tried
            if after.proves(3)
            and after.error < 0.5 * before.error
            and np.count_nonzero(before.wrong & after.on_margin) >= 3
        ]
        if not sound:
            return None
        # Of changes that mend equally well, the edit is the one whose value is the most unusual now.
        floor = min(sound)[0]
        return min((entry for entry in sound if entry[0] <= 1.1 * floor + 1e-3), key=lambda entry: entry[1])[2]

    def _weights(self, vector: int, pairs: Integers) -> Floats:
        """The vector's coefficient in each of these pairs."""
        own = self._members[np.arange(*np.searchsorted(self._members.vector, [vector, vector + 1]))]
        return np.asarray((pairs[:, None] == own.pair) @ own.weight)

    def _candidates(self) -> list[int]:
        """Vectors that take part in every broken pair: the worst off first, then those near the trouble."""
        found, members, count = self._found, self._members, len(self._model.vectors)
        broken = np.unique(
            found.members.pair[found.beyond] if found.beyond.any() else found.members.pair[found.wrong][:0]
        )
        shares = np.bincount(members.vector, np.isin(members.pair, broken), count)
        inside = np.flatnonzero((shares == len(broken)) & (np.bincount(members.vector, minlength=count) > 0))
        own = np.bincount(found.members.vector, abs(found.miss) * found.wrong, count)[inside]
        values = abs(from_base(self._model.kernel, self._base[:, inside]))
        near = abs(self._witnesses.miss) @ values / (np.linalg.norm(values, axis=0) + 1e-300)
        unusual = abs(self._base[:, inside].mean(axis=0) - np.median(self._base))
        ranks = np.min([np.argsort(np.argsort(-score)) for score in (own, near, unusual)], axis=0)
        vectors = self._model.vectors
        width = len(vectors.data) / count if isinstance(vectors, Sparse) else vectors.shape[1]
        room = max(8, min(600, int(_BUDGET / (max(width, 1) * _WITNESSES * 16))))
        chosen: list[int] = inside[np.argsort(ranks, kind="stable")[:room]].tolist()
        return chosen

    def _rebased(self, base: Floats, others: Floats, old: Floats | float, new: Floats | float) -> Floats:
        """The base values against a vector once one of its values goes from `old` to `new`."""
        if isinstance(self._model.kernel, Rbf):
            return base + (others - old) ** 2 - (others - new) ** 2
        return base + others * (new - old)

    def _guesses(self, vector: int) -> list[tuple[float, int, int, list[float]]]:
        """The two columns in which a change best matches the pattern of the misses."""
        model, witnesses = self._model, self._witnesses
        own = model.vectors[vector : vector + 1]
        columns = own.indices if isinstance(own, Sparse) else np.arange(own.shape[1])
        others = witnesses.members.vector != vector
        if not len(columns) or not others.any():
            return []
        old, theirs = (_columns(own, columns)[0], _columns(model.vectors[witnesses.members.vector[others]], columns))
        low, high = theirs.min(axis=0), theirs.max(axis=0)
        reach = np.maximum(high - low, 1e-9)
        steps = np.array([-0.4, -0.15, -0.04, 0.04, 0.15, 0.4])
        grid = np.concatenate([low + np.linspace(-0.3, 1.3, 10)[:, None] * reach, old + steps[:, None] * reach])
        base, miss = self._base[others, vector], witnesses.miss[others]
        weights = self._weights(vector, witnesses.members.pair[others])
        values = from_base(model.kernel, self._rebased(base[:, None, None], theirs[:, None], old, grid))
        changes = np.nan_to_num(values - from_base(model.kernel, base)[:, None, None]) * weights[:, None, None]
        with np.errstate(all="ignore"):
            match = np.nan_to_num(
                -np.tensordot(miss, changes, 1) / np.linalg.norm(changes, axis=0) / np.linalg.norm(miss)
            )
        best = match.max(axis=0)
        # A vector that is off its own margin is the likelier one, where several match alike.
        bonus = 0.02 * float(
            np.tanh(abs(self._found.miss[(self._found.members.vector == vector) & self._found.wrong]).max(initial=0))
        )
        return [
            (
                float(best[j]) + bonus,
                vector,
                int(columns[j]),
                sorted([*grid[:, j].tolist(), low[j] - 3 * reach[j], high[j] + 3 * reach[j]]),
            )
            for j in np.argsort(-best)[:2]
        ]

    def _refine(self, vector: int, column: int, grid: list[float]) -> tuple[Margins, float, tuple[int, int, float]]:
        model, found = self._model, self._found
        feature = _columns(model.vectors, np.array([column]))[:, 0]
        base, old = base_values(model, np.array([vector]))[0], float(feature[vector])
        own = found.members.vector == vector
        weights, values = self._weights(vector, found.members.pair), from_base(model.kernel, base)

        def after(new: float) -> Margins:
            moved = self._rebased(base, feature, old, new)
            moved[vector] = 0 if isinstance(model.kernel, Rbf) else base[vector] - old * old + new * new
            now = from_base(model.kernel, moved)
            with np.errstate(all="ignore"):
                miss = found.miss + weights * (now - values)[found.members.vector]
            miss[own] = margins.margins_from(model, found.members[own], now[None], np.zeros(own.sum(), np.int64)).miss
            return replace(found, miss=miss)

        right = least(lambda new: after(new).error, grid, tries=2, steps=24)
        others = np.delete(feature, vector)
        oddness = (abs(old - others.mean()) - abs(right - others.mean())) / (others.std() + 1e-300)
        return after(right), float(oddness), (vector, column, right)
