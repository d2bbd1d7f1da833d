"""Finds the few distinct texts among many tokens."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ovoparse.ast.arrays import Indices, Text
from ovoparse.syntax.bulk.arrow import _tokens

_WORD = 8
"""The bytes of a 64-bit integer."""


def distinct_tokens(text: Text, starts: Indices, ends: Indices) -> tuple[list[bytes], Indices]:
    """The texts that occur, and which each token has. `b a b` gives [b"b", b"a"] and [0, 1, 0]."""
    lengths = ends - starts
    if lengths.max() < _WORD and starts[-1] + _WORD <= len(text):
        return _distinct_short(text, starts, lengths.astype(np.uint64))
    encoded = pc.dictionary_encode(_tokens(text, starts, ends, pa.large_binary()))
    _validity, codes = encoded.indices.buffers()
    every_second = np.frombuffer(codes, np.int32, len(encoded))[::2]
    return encoded.dictionary.to_pylist(), every_second.astype(np.int64)


def _distinct_short(text: Text, starts: Indices, lengths: NDArray[np.uint64]) -> tuple[list[bytes], Indices]:
    """A token of up to seven bytes fits in one integer together with its length, and integers hash twice as fast."""
    word_at = np.ndarray(len(text) - _WORD + 1, "<u8", text, strides=(1,))
    keys = word_at[starts]
    # The shift drops the bytes after the token, and frees the lowest byte for the length.
    keys <<= 8 * (_WORD - lengths)
    keys |= lengths
    encoded = pc.dictionary_encode(pa.Array.from_buffers(pa.uint64(), len(keys), [None, pa.py_buffer(keys)]))
    words = [key.to_bytes(_WORD, "little") for key in encoded.dictionary.to_pylist()]
    _validity, codes = encoded.indices.buffers()
    return [word[_WORD - word[0] :] for word in words], np.frombuffer(codes, np.int32, len(keys)).astype(np.int64)
