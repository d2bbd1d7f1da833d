"""Cuts a text into atoms, with no regard to the grammar: each stretch of the bytes of numbers, and each other byte.

Blanks only part them. `<_> 1.5 -2</_>` has the atoms `<`, `_`, `>`, `1.5`, `-2`, `<`, `/`, `_` and `>`. A *numeral* is
an atom of the first sort, even if it is no number, as the `e` in `<Array type="real">` is not.
"""

from typing import NamedTuple

import numpy as np

from ovoparse.ast import bits
from ovoparse.ast.arrays import Indices, Text, one_of
from ovoparse.syntax.bulk.ascii import POINT, ZERO
from ovoparse.syntax.bulk.rounds.lexing import NUMBER_BYTES

NUMERAL = ZERO
"""The sign of every numeral. That of another atom is its byte."""

_SIGNS = bytes(NUMERAL if byte in NUMBER_BYTES else byte for byte in range(256))
_NO_DIGITS = frozenset({POINT, *b"+-eE"})


class Atoms(NamedTuple):
    starts: Indices
    signs: Text
    numeral_ends: Indices
    """One for each numeral, since any other atom ends a byte after its start."""


def atoms_in(text: Text, blanks: frozenset[int]) -> Atoms:
    # Bytes below "0" wrap around, so that whatever is no digit ends up above 9.
    in_numeral = bits.packed(text - np.uint8(ZERO) <= 9) | bits.packed(one_of(text, _NO_DIGITS))
    is_other = bits.packed(~one_of(text, blanks)) & ~in_numeral
    opens, closes = bits.bounds(in_numeral)
    starts = bits.positions(opens | is_other)
    signs = np.frombuffer(text.take(starts).tobytes().translate(_SIGNS), np.uint8)
    return Atoms(starts, signs, bits.positions(closes))


def text_between(data: bytes, start: int, end: int) -> Text:
    return np.frombuffer(data, np.uint8, count=end - start, offset=start)
