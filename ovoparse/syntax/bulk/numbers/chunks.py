"""The bulk path for free numbers: reads a chunk with array operations alone."""

from typing import NamedTuple

import numpy as np

from ovoparse.ast import bits
from ovoparse.ast.arrays import Floats, Indices, Text, indices, one_of
from ovoparse.ast.bits import Bits
from ovoparse.diagnostics.source import NEWLINE
from ovoparse.light_dataclass import light_dataclass
from ovoparse.syntax.bulk import arrow, converting
from ovoparse.syntax.bulk.ascii import COMMA, POINT, SPACE, ZERO
from ovoparse.syntax.bulk.numbers.items import ItemSyntax
from ovoparse.syntax.bulk.numbers.listing import Listing, all_tokens, tokens_after_marks, tokens_between_zeros

_ZEROS = (b"0.0", b"0")
_SAMPLE = 4096
"""So many bytes from the middle of a chunk show whether zeros abound in it."""
_MIN_ZERO_SHARE = 1 / 3
_IS_SIGN_OR_EXPONENT = np.isin(np.arange(256), list(b"+-eE"))


@light_dataclass
class NumberChunk:
    """A chunk's values, and the places of its listed items. Zeros may stand between those (see `listing`)."""

    values: Floats
    starts: Indices
    """The offset in the file of each listed item."""
    slots: Indices
    """The index in `values` of each listed item, and at last the number of values."""
    end: int
    refused: Indices
    """Which of the listed items are left to the token path. Their values are 0."""
    breaks: Indices
    """The indices of the values that open a line."""


class _Converted(NamedTuple):
    values: Floats
    refused: Indices


class NumberChunkReader:
    """`item` is the pattern of one item with the blanks after it. Keeps no state, so that threads can share it."""

    def __init__(self, item: str, syntax: ItemSyntax) -> None:
        self._item = item
        self._mark = syntax.mark
        self._separators = syntax.separators
        self._has_decimal_comma = COMMA in syntax.terminal.alphabet
        self._is_blank = np.isin(np.arange(SPACE + 1), list(syntax.blanks))
        self._cast_is_check = not syntax.mark and syntax.terminal.regex == converting.DECIMAL
        """Whether the conversion takes just what the terminal does, so that a sound chunk needs no pattern."""

    def read(self, data: bytes, start: int, end: int) -> NumberChunk:
        text: Text = np.frombuffer(data, np.uint8, count=end - start, offset=start)
        controls = bits.positions(bits.packed(text < SPACE))
        newlines = controls[text[controls] == NEWLINE]
        in_token = self._in_token(text, controls)
        if self._mark:
            item_starts = np.flatnonzero(text == self._mark[0])
            listing = tokens_after_marks(in_token, item_starts, newlines)
        else:
            listing = self._unmarked_tokens(text, in_token, newlines)
            item_starts = listing.starts

        values, refused = self._by_cast_alone(text, listing) or self._by_pattern(text, item_starts, listing)
        nb_values = listing.slots[-1]
        if len(values) < nb_values:
            with_zeros = np.zeros(nb_values)
            with_zeros[listing.slots[:-1]] = values
            values = with_zeros
        return NumberChunk(
            values=values,
            starts=item_starts + start,
            slots=listing.slots,
            end=end,
            refused=refused,
            breaks=listing.breaks,
        )

    def _in_token(self, text: Text, controls: Indices) -> Bits:
        """A flag for each byte that is no separator."""
        # Mostly one comparison will do, in place of one for each kind of blank.
        if max(self._separators) == SPACE and self._is_blank[text[controls]].all():
            return bits.packed(text > SPACE)
        return bits.packed(~one_of(text, self._separators))

    def _unmarked_tokens(self, text: Text, in_token: Bits, newlines: Indices) -> Listing:
        # A zero that is skipped is never checked, so the terminal must be known to take it.
        zero = _abundant_zero(text) if self._cast_is_check else None
        if zero and (listing := tokens_between_zeros(text, in_token, zero, newlines)):
            return listing
        return all_tokens(in_token, newlines)

    def _by_cast_alone(self, text: Text, listing: Listing) -> _Converted | None:
        """Enough for a sound chunk, and for one whose faults all show as a byte that no finite number has."""
        if not self._cast_is_check:
            return None
        starts, ends = listing.starts, listing.ends
        values = converting.decimals(text, starts, ends)
        if values is not None:
            return _Converted(values, refused=indices())

        odd = _tokens_with_odd_bytes(text, starts)
        if not len(odd):
            return None
        # `nan` and `inf` have such bytes and are sound. Every second slot is the text between two odd tokens.
        edges = np.stack([starts[odd], ends[odd]], axis=1).ravel()
        if arrow.matches(self._item, text, edges, whole=False)[::2].any():
            return None
        values = converting.decimals(text, np.delete(starts, odd), np.delete(ends, odd))
        if values is None:
            return None
        sound_before = odd - np.arange(len(odd))
        return _Converted(np.insert(values, sound_before, 0), refused=odd)

    def _by_pattern(self, text: Text, item_starts: Indices, listing: Listing) -> _Converted:
        # Where the cast has failed, there is little hope that all items match.
        if not self._cast_is_check and arrow.all_match(self._item, text):
            is_sound = np.ones(len(item_starts), np.bool_)
        else:
            # Without marks, the slot up to the next listed item may hold skipped zeros, so only its start is matched.
            offsets = np.append(item_starts, len(text))
            is_sound = arrow.matches(self._item, text, offsets, whole=bool(self._mark))
        if self._has_decimal_comma:
            text = np.where(text == COMMA, np.uint8(POINT), text)
        while True:
            try:
                values = converting.floats(text, listing.starts, listing.ends, wanted=is_sound)
            except converting.Refused as refusal:
                is_sound &= ~np.isin(listing.starts, refusal.places)
            else:
                return _Converted(values, refused=np.flatnonzero(~is_sound))


def _abundant_zero(text: Text) -> bytes | None:
    """The spelling of zero that makes up much of the chunk, if one does."""
    middle = len(text) // 2
    words = text[middle : middle + _SAMPLE].tobytes().split()
    return next((zero for zero in _ZEROS if words.count(zero) > _MIN_ZERO_SHARE * len(words)), None)


def _tokens_with_odd_bytes(text: Text, starts: Indices) -> Indices:
    """Which tokens have a byte that no finite number has. In `1.5 O.5 2e3 1,5` those are [1, 3]."""
    # Comparisons rule out most bytes, so that few are left for the slower look-up.
    is_no_digit = text - np.uint8(ZERO) > 9
    suspects = np.flatnonzero(is_no_digit & (text > SPACE) & (text != POINT))
    odd_bytes = suspects[~_IS_SIGN_OR_EXPONENT[text[suspects]]]
    tokens = np.searchsorted(starts, odd_bytes, "right") - 1
    is_first_in_token = np.diff(tokens, prepend=-1) > 0
    return indices(tokens[is_first_in_token])
