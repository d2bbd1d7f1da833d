"""Reads a chunk of free numbers with array operations alone."""

import numpy as np
from numpy.typing import NDArray

from ovoparse.internal import internal
from ovoparse.syntax import arrow
from ovoparse.syntax.arrow import Text
from ovoparse.syntax.columns import Floats, Indices, indices, one_of, positions, token_bounds, token_edges
from ovoparse.syntax.ebnf import Terminal

_Listing = tuple[Indices, Indices, Indices, Indices]
"""The starts, ends, slots and breaks of a chunk's listed tokens."""

_ZEROS = (b"0.0", b"0")
_IS_ODD = ~np.isin(np.arange(256), list(b"+-eE"))
_SAMPLE = 4096
_LISTED_EVERY = 4099
"""Odd, so that it hits some zero in any long stretch of them. After a fault, Lark reads on to a listed item."""


@internal
class Piece:
    """A chunk's values. Listed item i starts at `starts[i]`, and its value is number `slots[i]`.

    Zeros may stand between listed items. `slots` ends with the number of values, `refused` counts listed items,
    and `breaks` has the numbers of the values that open a line.
    """

    values: Floats
    starts: Indices
    slots: Indices
    end: int
    refused: Indices
    breaks: Indices


class NumberChunks:
    """`item` is the pattern of one number with its `mark` before it and the `blanks` after it."""

    def __init__(self, item: str, terminal: Terminal, blanks: frozenset[int], mark: bytes) -> None:
        self._item, self._mark, self._separators = item, mark, frozenset({*blanks, *mark})
        self._has_commas = 44 in terminal.alphabet
        self._is_blank = np.isin(np.arange(33), list(blanks))
        self._cast_checks = not mark and terminal.regex == arrow.DECIMAL
        self._zeros = [zero for zero in _ZEROS if terminal.takes(zero)] if self._cast_checks else []

    def read(self, data: bytes, start: int, end: int) -> Piece:
        text: Text = np.frombuffer(data, np.uint8, end - start, start)
        controls = positions(text < 32)
        newlines = controls[text[controls] == 10]
        plain = max(self._separators) == 32 and self._is_blank[text[controls]].all()
        separator = text <= 32 if plain else one_of(text, self._separators)
        words = data[(start + end) // 2 : min(end, (start + end) // 2 + _SAMPLE)].split()
        zero = next((zero for zero in self._zeros if 3 * words.count(zero) > len(words)), None)
        firsts, lasts, slots, breaks = (zero and _around_zeros(text, separator, zero, newlines)) or _all(
            separator, newlines
        )
        starts = firsts
        if self._mark:
            starts = np.flatnonzero(text == self._mark[0])
            tokens = np.minimum(np.searchsorted(firsts, starts), len(firsts) - 1)
            firsts, lasts = (firsts[tokens], lasts[tokens]) if len(firsts) else (starts, starts)
            slots, breaks = np.arange(len(starts) + 1), np.searchsorted(firsts, newlines)
        values, refused = self._values(text, starts, firsts, lasts)
        if len(values) < slots[-1]:
            listed, values = values, np.zeros(slots[-1])
            values[slots[:-1]] = listed
        return Piece(values, starts + start, slots, end, refused, indices(breaks))

    def _values(self, text: Text, starts: Indices, firsts: Indices, lasts: Indices) -> tuple[Floats, Indices]:
        if self._cast_checks and (found := self._by_cast_alone(text, firsts, lasts)):
            return found
        sound = np.ones(len(starts), np.bool_)
        if self._cast_checks or not arrow.all_match(self._item, text):
            sound = arrow.matches(self._item, text, np.append(starts, len(text)), whole=bool(self._mark))
        if self._has_commas:
            text = np.where(text == 44, np.uint8(46), text)
        while True:
            try:
                return arrow.numbers("float", text, firsts, lasts, sound), np.flatnonzero(~sound)
            except arrow.Refused as more:
                sound &= ~np.isin(firsts, more.places)

    def _by_cast_alone(self, text: Text, firsts: Indices, lasts: Indices) -> tuple[Floats, Indices] | None:
        """Enough for a sound chunk, and for one whose slips all show as a byte that no finite number has."""
        if (values := arrow.decimals(text, firsts, lasts)) is not None:
            return values, indices()
        others = np.flatnonzero((text - np.uint8(48) > 9) & (text > 32) & (text != 46))
        odd = np.searchsorted(firsts, others[_IS_ODD[text[others]]], "right") - 1
        if not len(odd := odd[np.diff(odd, prepend=-1) > 0]):
            return None
        if arrow.matches(self._item, text, np.stack([firsts[odd], lasts[odd]], axis=1).ravel(), False)[::2].any():
            return None
        values = arrow.decimals(text, np.delete(firsts, odd), np.delete(lasts, odd))
        return None if values is None else (np.insert(values, odd - np.arange(len(odd)), 0), odd)


def _all(separator: NDArray[np.bool_], newlines: Indices) -> _Listing:
    firsts, lasts = token_edges(separator)
    return firsts, lasts, np.arange(len(firsts) + 1), np.searchsorted(firsts, newlines)


def _around_zeros(text: Text, separator: NDArray[np.bool_], zero: bytes, newlines: Indices) -> _Listing | None:
    """Lists the tokens other than `zero`, which fills images.

    The zeros between two such tokens are counted from their distance. None if wide gaps make that wrong.
    """
    size, room = len(zero) + 1, max(0, len(text) - len(zero) - 1)
    found, is_byte = separator[:room] & separator[size:], {byte: text == byte for byte in set(zero)}
    for shift, byte in enumerate(zero, 1):
        found &= is_byte[byte][shift : shift + room]
    found[::_LISTED_EVERY] = False
    opens, closes = token_bounds(separator)
    opens[1 : 1 + room] ^= found
    closes[size : size + room] ^= found
    opens[-1] = True
    firsts, lasts = positions(opens), positions(closes)
    slots = np.zeros(len(firsts), np.int64)
    steps = firsts[1:] - lasts
    steps[-1:] = np.maximum(steps[-1:], 1)
    steps += size - 1
    steps //= size
    np.cumsum(steps, out=slots[1:])
    if firsts[0] or slots[-1] - len(lasts) != np.count_nonzero(found):
        return None
    following = np.searchsorted(firsts, newlines)
    return firsts[:-1], lasts, slots, slots[following] - (firsts[following] - newlines - 1) // size
