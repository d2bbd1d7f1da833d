import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ovoparse.lsp.text import Text, to_bytes

TEXTS = st.text(st.sampled_from("a \n\r\x0c\u2028é猫😺\ufeff\ud83d"), max_size=14)
UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@pytest.mark.parametrize("encoding", UNITS)
@given(TEXTS)
def test_positions_agree_with_pythons_codecs(encoding, string):
    text, (codec, size) = Text.of(to_bytes(string), encoding), UNITS[encoding]
    for cut in range(len(string) + 1):
        if string[max(0, cut - 1) : cut + 1] != "\r\n" or not cut:
            lines = re.split("\r\n|\r|\n", string[:cut])
            position = len(lines) - 1, len(lines[-1].encode(codec, "surrogatepass")) // size
            assert text.position(len(to_bytes(string[:cut]))) == position
            assert text.offset(*position) == len(to_bytes(string[:cut]))


@given(TEXTS, TEXTS, TEXTS, TEXTS)
def test_an_edit_keeps_the_line_table_right(before, old, new, after):
    before, old, new, after = map(to_bytes, (before, old, new, after))
    edited = Text.of(before + old + after, "utf-16").edited(len(before), len(before + old), new)
    assert edited.data == before + new + after
    assert edited.starts.tolist() == [0, *(end.end() for end in re.finditer(rb"\r\n|\r|\n", edited.data))]


def test_positions_that_do_not_exist_go_to_the_nearest():
    text = Text.of("a😺\r\nb".encode(), "utf-16")
    assert [text.offset(0, 2), text.offset(0, 2**31 - 1), text.offset(7, 0)] == [1, 5, 8]
