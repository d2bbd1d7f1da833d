"""The vote among the pairs of classes."""

import numpy as np

from ovoparse.model.matrix import Booleans, Floats, Integers
from ovoparse.model.pairs import class_pairs

UNSETTLED = -1
"""Stands for the class of a row that a short cut leaves to the full vote."""
_MOST_CLASSES_FOR_A_PRODUCT = 40
"""Counting by a matrix product costs classes³ for each row, and counting in a table classes²."""


class Votes:
    """Above 0 votes for the pair's first class and below 0 for its second, which gets 0 unless `zero_is_first`."""

    def __init__(self, nb_classes: int, *, zero_is_first: bool = False) -> None:
        self._nb_classes = nb_classes
        self._favours_first = np.greater_equal if zero_is_first else np.greater
        self._low, self._high = class_pairs(nb_classes)
        self._swing = None
        if nb_classes <= _MOST_CLASSES_FOR_A_PRODUCT:
            # Pairs × classes: 1 for the pair's first class and −1 for its second.
            classes = np.arange(nb_classes)
            self._swing = (self._low[:, None] == classes).astype(np.float32) - (self._high[:, None] == classes)

    def winners(self, values: Floats) -> Integers:
        """The class with the most votes, the lowest on a tie."""
        return np.asarray(self._count(self._favours_first(values, 0)).argmax(axis=1))

    def settled(self, values: Floats, slack: Floats) -> tuple[Integers, Booleans]:
        """Each row's winner, and whether it wins however the pairs within `slack` of 0 turn out."""
        winners = self.winners(values)
        # Negated, so that NaN leaves a pair open.
        is_open = ~(abs(values) > slack)
        is_sure = ~np.asarray(is_open.any(axis=1))
        rows = np.flatnonzero(~is_sure)
        if len(rows):
            is_sure[rows] = self._wins_anyway(winners[rows], values[rows] > 0, is_open[rows])
        return winners, is_sure

    def _wins_anyway(self, winners: Integers, first_wins: Booleans, is_open: Booleans) -> Booleans:
        """Whether the winner's fewest votes exceed every other class's most. All are counted double."""
        # A class has a sure vote in both of these counts, and an open one in just one of them.
        doubled = self._count(first_wins & ~is_open) + self._count(first_wins | is_open)
        open_pairs = self._count_open(is_open)
        of_winner = np.arange(len(winners)), winners
        fewest = (doubled - open_pairs)[of_winner]
        most = doubled + open_pairs
        most[of_winner] = -1
        return np.asarray(most.max(axis=1) < fewest)

    def _count(self, first_wins: Booleans) -> Floats:
        """Rows × classes. Class c starts with the c pairs in which it is second, and each first's win moves one."""
        count = self._nb_classes
        if self._swing is not None:
            return np.asarray(first_wins.astype(np.float32) @ self._swing + np.arange(count, dtype=np.float32))
        beats = np.zeros((len(first_wins), count, count), np.uint8)
        above_diagonal = np.triu(np.ones((count, count), np.bool_), 1)
        beats[:, above_diagonal] = first_wins
        won_as_first = beats.sum(axis=2, dtype=np.int32)
        lost_as_second = beats.sum(axis=1, dtype=np.int32)
        return np.asarray(won_as_first - lost_as_second + np.arange(count))

    def _count_open(self, is_open: Booleans) -> Integers:
        """Rows × classes: how many open pairs each class is in."""
        count = self._nb_classes
        rows, pairs = np.nonzero(is_open)
        cells = np.concatenate([rows * count + self._low[pairs], rows * count + self._high[pairs]])
        return np.bincount(cells, minlength=len(is_open) * count).reshape(-1, count)
