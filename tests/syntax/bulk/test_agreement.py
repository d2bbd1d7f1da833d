"""The bulk path and the token path give the same AST and the same diagnostics, at any chunk size."""

import re
from dataclasses import fields, is_dataclass
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ovoparse
from ovoparse import api, pipeline
from ovoparse.ast import Numbers, Rows, bits
from ovoparse.diagnostics import InvalidFile, Report, Span
from ovoparse.formats import registry
from ovoparse.loading import load_files
from ovoparse.syntax.bulk import converting
from tests.conftest import choose_way
from tests.samples import NAMES, ruin, samples
from tests.support import as_bytes


def plain(node):
    """A node as nested lists, with the span of each of its numbers."""
    match node:
        case Span():
            return node.start, node.end
        case np.ndarray():
            return node.view(np.int64).tolist() if node.dtype == np.float64 else node.tolist()
        case Numbers():
            spans = [node.span(i) for i in range(0, len(node), 7)]
            return plain([node.values, node.unread, node.breaks, node.parts, spans])
        case Rows():
            spans = {role: node.span(role, len(c.values) - 1) for role, c in node.columns.items() if len(c.values)}
            return plain([node.starts, node.damaged, node.gaps, node.parts, dict(node.columns), spans])
        case dict():
            return {key: plain(value) for key, value in node.items()}
        case list() | tuple():
            return [plain(item) for item in node]
        case _ if is_dataclass(node):
            return {part.name: plain(getattr(node, part.name)) for part in fields(node)}
    return repr(node)


def outcome(text, fast, chunk=None, **options):
    with pytest.MonkeyPatch.context() as patch:
        choose_way(patch, fast, chunk)
        report, request = Report(), api.request_for("any", options)
        try:
            document = pipeline.parse(load_files([text], request, report), request, report)
        except InvalidFile:
            document = None
        return plain(document), ovoparse.check(text, **options)


@pytest.mark.parametrize("name", NAMES)
def test_sound_files(name):
    text = as_bytes(samples(1)[name])
    tree, diagnostics = outcome(text, fast=False)
    assert tree["format"] == repr(name.split("/")[0])
    assert diagnostics == []
    for chunk in (1, 17, 300, 1 << 20):
        assert outcome(text, True, chunk) == (tree, [])


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=25)
@given(seed=st.integers(0, 2**32), chunk=st.sampled_from([1, 5, 40, 200, 1 << 20]))
def test_damaged_files(name, seed, chunk):
    text = as_bytes(ruin(samples(seed % 3)[name], np.random.default_rng(seed)))
    assert outcome(text, True, chunk) == outcome(text, False)


def test_a_carriage_return_before_a_delimiter_is_a_blank():
    text = b"@examples\nformat xy\ndelimiter ','\n1,2,3\n1\r,3\n1 ,3\n"
    assert outcome(text, True) == outcome(text, False)
    assert outcome(text, False)[1] == []


@pytest.mark.parametrize("name", NAMES)
def test_the_bulk_path_is_taken(name, monkeypatch):
    """Otherwise the tests above would compare the token path with itself."""
    choose_way(monkeypatch, fast=True)
    monkeypatch.setattr("ovoparse.syntax.bulk.rows.run._Reading._read_line", None)
    monkeypatch.setattr("ovoparse.syntax.bulk.numbers.items.ItemReader.read", None)
    monkeypatch.setattr("ovoparse.formats.csv.reader.CsvReader._read_by_lines", None)
    assert ovoparse.check(as_bytes(samples(0)[name])) == []


@settings(max_examples=150)
@given(seed=st.integers(0, 2**32), chunk=st.sampled_from([9, 100, 1 << 20]), zero=st.sampled_from(["0", "0.0"]))
def test_files_full_of_zeros(seed, chunk, zero):
    rng = np.random.default_rng(seed)
    words = rng.choice([zero, "0.5", "10.0", "0.00", "-0", "0", "0.0"], (6, 40), p=[0.76] + [0.04] * 6)
    rows = rng.choice(["\n", "\r\n", " \n", "\n\n", "\n     "]).join(map(rng.choice([" ", "\t"]).join, words.tolist()))
    text = "ovo 40 2\nlinear\na 3\nb 3\n-1 -1 -1 1 1 1\n" + (ruin if seed % 3 else lambda t, _: t)(f"{rows}\n0", rng)
    assert outcome(as_bytes(text), True, chunk) == outcome(as_bytes(text), False)


def test_arrows_cast_takes_nothing_that_the_grammar_refuses():
    """A run of the shared NUMBER is checked by the cast alone."""
    terminals = registry.format_named("ovo").compiled_grammar().lexer.terminals
    assert converting.DECIMAL in [terminal.regex for terminal in terminals.values()]
    short = ("".join(signs) for size in range(1, 6) for signs in product("1+-.e", repeat=size))
    others = (f"{start}{chr(byte)}{end}" for byte in range(33, 256) for start in ("", "0", "1.") for end in ("", "1"))
    for word in (text.encode("latin-1") for text in (*short, *others, "nan(1)", "0x1p3", "infinit")):
        value = converting.decimals(np.frombuffer(word, np.uint8), np.array([0]), np.array([len(word)]))
        assert value is None or re.fullmatch(converting.DECIMAL, word)


@given(st.lists(st.integers(0, 3000), max_size=60))
def test_positions_are_those_of_flatnonzero(places):
    mask = np.isin(np.arange(3001), places)
    assert bits.positions(bits.packed(mask)).tolist() == np.flatnonzero(mask).tolist()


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
