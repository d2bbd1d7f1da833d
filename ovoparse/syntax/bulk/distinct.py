"""Finds the few distinct texts among many tokens."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ovoparse.ast.arrays import Indices, Text
from ovoparse.syntax.bulk.arrow import _tokens


def distinct_tokens(text: Text, starts: Indices, ends: Indices) -> tuple[list[bytes], Indices]:
    """The texts that occur, and which each token has. `b a b` gives [b"b", b"a"] and [0, 1, 0]."""
    encoded = pc.dictionary_encode(_tokens(text, starts, ends, pa.large_binary()))
    _validity, codes = encoded.indices.buffers()
    every_second = np.frombuffer(codes, np.int32, len(encoded))[::2]
    return encoded.dictionary.to_pylist(), every_second.astype(np.int64)
