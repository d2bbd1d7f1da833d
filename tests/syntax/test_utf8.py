"""Patterns with characters outside ASCII, against Lark itself."""

import random
import re

import lark
import pytest

import ovoparse
from ovoparse.syntax.grammar.utf8 import in_bytes
from tests.formats.invented import saved
from tests.support import run

# ruff: noqa: RUF001
CHARACTERS = "abZ1_-]^éèÉÿāабпряёАЯλΩ€中文字😀😎\U0010ffff"
TERMINALS = [
    "/[а-я]+/",
    "/[а-яё]+/i",
    "/[^é\\s,]+/",
    "/[^\\sа-я]{2}/",
    '("а".."я")+',
    '"é"+',
    '"яд"i | "éa"i',
    "/é+a?/",
    "/[a-zà-ÿ][0-9]?/",
    "/[\\u4e00-\\u9fff]{1,2}/",
    "/[é-😀]+/",
    "/[]é^-]+/",
    "/(?i:[α-ω])é?/",
    "/[aéя€]+(?<![a€])/",
]
SHARED = "\n%import ovoparse (NUMBER, BLANKS, _NL, value)\n%ignore BLANKS\n"


def words():
    rng = random.Random(0)
    return [*CHARACTERS, "ЯД", "Éa", "ééa", *("".join(rng.choices(CHARACTERS, k=2)) for _ in range(400))]


def lark_takes(parser, word):
    try:
        parser.parse(word)
    except lark.LarkError:
        return False
    return True


def data_grammar(folder, terminal):
    return saved(folder, f"start: example+\nexample: value+ class_name _NL\nclass_name: W\nW: {terminal}{SHARED}")


@pytest.mark.parametrize("terminal", TERMINALS)
def test_a_terminal_takes_what_it_takes_in_lark(terminal, tmp_path):
    parser = lark.Lark(f"start: W\nW: {terminal}", parser="lalr")
    path = data_grammar(tmp_path, terminal)
    # A word that starts with a digit could be a value.
    candidates = [word for word in words() if not re.match("-?1", word)]
    taken = [word for word in candidates if lark_takes(parser, word)]
    refused = [word for word in candidates if word not in taken][:40]
    assert taken
    assert refused
    # The longer file is read in bulk.
    for names in (taken, taken * (40_000 // len(taken))):
        text = "".join(f"0.125 0.375 0.625 0.875 {name}\n" for name in names)
        assert ovoparse.load_data(text.encode(), grammar=path).y.tolist() == names
        if "(?<" in terminal:
            break
    for word in refused:
        assert ovoparse.check(f"0.5 {word}\n".encode(), grammar=path), word


def test_the_bulk_path_takes_such_rows_and_refuses_others(tmp_path):
    path = data_grammar(tmp_path, "/[а-я]+/")
    assert "fast  example: rows" in run("grammar", path).stdout
    sound = "0.125 0.375 0.625 0.875 рысь\n" * 30_000
    faults = ovoparse.check(f"{sound}1 2 3 4 Рысь\n{sound}".encode(), grammar=path)
    assert [fault.line for fault in faults] == [30_001]


def test_any_range_takes_exactly_its_characters():
    rng = random.Random(1)
    edges = [0x80, 0x7FF, 0x800, 0xFFF, 0x1000, 0xD7FF, 0xE000, 0xFFFF, 0x10000, 0x3FFFF, 0x10FFFF]
    points = edges + [point for point in rng.sample(range(0x80, 0x20000), 200) if not 0xD7FF <= point <= 0xE000]
    for _ in range(25):
        first, last = sorted(rng.sample(points, 2))
        pattern = re.compile(in_bytes(f"[{chr(first)}-{chr(last)}]"))
        for point in points:
            assert bool(pattern.fullmatch(chr(point).encode())) == (first <= point <= last)


def test_a_class_of_blanks_may_have_some_outside_ascii(tmp_path):
    grammar = "start: weight+\nweight: NUMBER\n%import ovoparse.NUMBER\n%ignore /[ \\u00a0\\n]+/"
    model = ovoparse.load_model("1 2\u00a03\n".encode(), grammar=saved(tmp_path, grammar))
    assert model.decision_function([[1, 10, 100]]).tolist() == [321]
