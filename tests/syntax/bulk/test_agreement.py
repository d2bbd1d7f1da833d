"""The bulk path and the token path give the same AST and the same diagnostics, at any chunk size."""

from dataclasses import fields, is_dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ovoparse
from ovoparse import api, pipeline
from ovoparse.ast import Numbers, Rows
from ovoparse.diagnostics import InvalidFile, Report, Span
from ovoparse.loading import load_files
from tests.conftest import choose_way, forbid_token_path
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
    forbid_token_path(monkeypatch)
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
