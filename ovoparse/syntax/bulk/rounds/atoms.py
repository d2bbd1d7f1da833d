"""Cuts a text into atoms, with no regard to the grammar: each stretch of the bytes of numbers, and each other byte.

Blanks only part them. `<_> 1.5 -2</_>` has the atoms `<`, `_`, `>`, `1.5`, `-2`, `<`, `/`, `_` and `>`. A *numeral* is
an atom of the first sort, even if it is no number, as the `e` in `<Array type="real">` is not.
"""

from typing import NamedTuple

import numpy as np

from ovoparse.ast import bits
from ovoparse.ast.arrays import Indices, Text, one_of
from ovoparse.ast.bits import Bits
from ovoparse.diagnostics.source import NEWLINE
from ovoparse.syntax.bulk.ascii import SPACE, ZERO
from ovoparse.syntax.bulk.rounds.lexing import NUMBER_BYTES

NUMERAL = ZERO
"""The sign of every numeral. That of another atom is its byte."""

_SIGNS = bytes(NUMERAL if byte in NUMBER_BYTES else byte for byte in range(256))
_PLUS, _MINUS, _SLASH, _NINE, _EXPONENT = b"+-/9e"
_LOWER_CASE = 0x20
"""The bit that tells `e` from `E`."""


class Atoms(NamedTuple):
    starts: Indices
    signs: Text
    numeral_ends: Indices
    """One for each numeral, since any other atom ends a byte after its start."""


def atoms_in(text: Text, blanks: frozenset[int]) -> Atoms:
    in_numeral = _in_numeral(text)
    is_other = _is_no_blank(text, blanks) & ~in_numeral
    opens, closes = bits.bounds(in_numeral)
    starts = bits.positions(opens | is_other)
    signs = np.frombuffer(text.take(starts).tobytes().translate(_SIGNS), np.uint8)
    return Atoms(starts, signs, bits.positions(closes))


def _in_numeral(text: Text) -> Bits:
    """Each comparison is a pass over the text, so this makes few."""
    # `-`, `.`, `/` and the digits follow one another in ASCII. Bytes below them wrap around to high values.
    found = text - np.uint8(_MINUS) <= _NINE - _MINUS
    found &= text != _SLASH
    found |= text == _PLUS
    found |= text | _LOWER_CASE == _EXPONENT
    return bits.packed(found)


def _is_no_blank(text: Text, blanks: frozenset[int]) -> Bits:
    # Mostly the only blanks are spaces and newlines. Only they and control bytes are not above the space.
    are_usual = max(blanks) == SPACE and NEWLINE in blanks
    if are_usual and np.count_nonzero(text < SPACE) == np.count_nonzero(text == NEWLINE):
        return bits.packed(text > SPACE)
    return bits.packed(~one_of(text, blanks))


def text_between(data: bytes, start: int, end: int) -> Text:
    return np.frombuffer(data, np.uint8, count=end - start, offset=start)
