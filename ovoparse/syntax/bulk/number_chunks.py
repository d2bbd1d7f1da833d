"""Reads a chunk of free numbers with array operations alone."""

import numpy as np

from ovoparse.ast import bits
from ovoparse.ast.arrays import Floats, Indices, indices, one_of
from ovoparse.ast.bits import Bits
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.bulk import arrow
from ovoparse.syntax.bulk.arrow import Text
from ovoparse.syntax.grammar.ebnf import Terminal

_Listing = tuple[Indices, Indices, Indices, Indices]
"""The starts, ends, slots and breaks of a chunk's listed tokens."""

_ZEROS = (b"0.0", b"0")
_IS_ODD = ~np.isin(np.arange(256), list(b"+-eE"))
_SAMPLE = 4096
_LISTED_EVERY = 256
"""In every so many words of flags, the zeros are listed too. After a fault, Lark reads on to a listed item."""


@light_dataclass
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
        self._zeros = _ZEROS if self._cast_checks else ()

    def read(self, data: bytes, start: int, end: int) -> Piece:
        text: Text = np.frombuffer(data, np.uint8, end - start, start)
        controls = bits.positions(bits.packed(text < 32))
        newlines = controls[text[controls] == 10]
        plain = max(self._separators) == 32 and self._is_blank[text[controls]].all()
        inside = bits.packed(text > 32 if plain else ~one_of(text, self._separators))
        words = data[(start + end) // 2 : min(end, (start + end) // 2 + _SAMPLE)].split()
        zero = next((zero for zero in self._zeros if 3 * words.count(zero) > len(words)), None)
        listing = _around_zeros(text, inside, zero, newlines) if zero else None
        firsts, lasts, slots, breaks = listing or _all(inside, newlines)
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


def _all(inside: Bits, newlines: Indices) -> _Listing:
    firsts, lasts = bits.edges(inside)
    return firsts, lasts, np.arange(len(firsts) + 1), np.searchsorted(firsts, newlines)


def _around_zeros(text: Text, inside: Bits, zero: bytes, newlines: Indices) -> _Listing | None:
    """Lists the tokens other than `zero`, which fills images.

    The zeros between two such tokens are counted from their distance. None if wide gaps make that wrong.
    """
    size, is_byte = len(zero) + 1, {byte: bits.packed(text == byte) for byte in set(zero)}
    opens, closes = bits.bounds(inside)
    found = opens & is_byte[zero[0]] & bits.ahead(closes, len(zero))
    for shift, byte in enumerate(zero[1:], 1):
        found &= bits.ahead(is_byte[byte], shift)
    found[_LISTED_EVERY::_LISTED_EVERY] = 0
    # The first token starts the count, and a last one may have no separator to be counted by.
    for place in (0, len(text) - len(zero)):
        found[place // 64] &= ~np.uint64(1 << place % 64)
    firsts = np.append(bits.positions(opens ^ found), len(text))
    lasts = bits.positions(closes ^ bits.behind(found, len(zero)))
    slots = np.zeros(len(firsts), np.int64)
    steps = firsts[1:] - lasts
    steps[-1:] = np.maximum(steps[-1:], 1)
    steps += size - 1
    steps //= size
    np.cumsum(steps, out=slots[1:])
    if firsts[0] or slots[-1] - len(lasts) != bits.count(found):
        return None
    following = np.searchsorted(firsts, newlines)
    return firsts[:-1], lasts, slots, slots[following] - (firsts[following] - newlines - 1) // size
