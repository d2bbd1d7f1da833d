"""Many tokens at once convert as each does alone."""

import re
from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ovoparse.formats import registry
from ovoparse.syntax.bulk import converting


def test_arrows_cast_takes_nothing_that_the_grammar_refuses():
    """A run of the shared NUMBER is checked by the cast alone."""
    terminals = registry.format_named("ovo").compiled_grammar().lexer.terminals
    assert converting.DECIMAL in [terminal.regex for terminal in terminals.values()]
    short = ("".join(signs) for size in range(1, 6) for signs in product("1+-.e", repeat=size))
    others = (f"{start}{chr(byte)}{end}" for byte in range(33, 256) for start in ("", "0", "1.") for end in ("", "1"))
    for word in (text.encode("latin-1") for text in (*short, *others, "nan(1)", "0x1p3", "infinit")):
        value = converting.decimals(np.frombuffer(word, np.uint8), np.array([0]), np.array([len(word)]))
        assert value is None or re.fullmatch(converting.DECIMAL, word)


SPELLINGS = st.one_of(
    st.floats(allow_nan=False, allow_infinity=False).map(repr),
    st.from_regex(r"\A[+-]?([0-9]{1,25}(\.[0-9]{0,25})?|\.[0-9]{1,25})([eE][+-]?[12]?[0-9]{1,2})?\Z"),
    st.sampled_from(["0", "1", "0.0", "7.0", "-0", "-.0", "+.0", "4.9e-324", "2.4703282292062327e-324", "1e-400"]),
)


@given(st.lists(SPELLINGS, min_size=1, max_size=30))
def test_values_are_those_of_float_to_the_bit(words):
    ends = np.cumsum([len(word) + 1 for word in words]) - 1
    starts, text = ends - [len(word) for word in words], np.frombuffer(" ".join(words).encode(), np.uint8)
    assert converting.floats(text, starts, ends).tobytes() == np.array(list(map(float, words))).tobytes()
