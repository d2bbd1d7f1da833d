"""The language server, timed at the editor's end of the pipe, against `ovoparse.check` on the same text."""

from itertools import cycle

import numpy as np
import pytest
from sklearn.svm import SVC

import ovoparse
from tests.lsp.editor import editing, span
from tests.support import ovo_text, svmlight_text


@pytest.fixture(scope="module")
def images():
    """Sparse grey levels in ten classes, of which a model comes to about 4 MB."""
    rng = np.random.default_rng(0)
    y = np.arange(1000) % 10
    return ((rng.random((10, 784))[y] + rng.random((1000, 784))) * (rng.random((1000, 784)) < 0.4) / 2).round(4), y


@pytest.fixture(scope="module")
def model(images):
    return ovo_text(SVC(gamma=0.02).fit(*images))


@pytest.fixture(scope="module")
def editor():
    with editing() as running:
        yield running


def checking(text):
    data = text.encode()
    return lambda: ovoparse.check(data)


def size(text):
    return f"{len(text) / 1e6:.0f} MB"


@pytest.mark.parametrize("kind", ["model", "broken model", "data file"])
def test_edit_to_diagnostics(race, editor, model, images, kind):
    text = {"model": model, "broken model": model + "1\n", "data file": svmlight_text(*images) * 5}[kind]
    uri = editor.open(text)
    editor.diagnostics(uri)
    edits = cycle([(span(500, 0, 500, 0), " "), (span(500, 0, 500, 1), "")])

    def edit():
        editor.change(uri, next(edits))
        return editor.diagnostics(uri)

    found = race(
        f"From an edit to its diagnostics, {size(text)} {kind}", edit, {"check": (checking(text), 1 / 1.5)}, 15
    )
    assert [diagnostic.code for diagnostic in found] == [diagnostic.code for diagnostic in checking(text)()]


def test_hover(race, editor, model):
    """Each hover is at a new place, far from the last."""
    uri = editor.open(model)
    editor.diagnostics(uri)
    lines = iter(np.random.default_rng(0).integers(20, 900, 100).tolist())

    def hover():
        return editor.hover(uri, next(lines), 2000)

    found = race(f"Hover, {size(model)} model", hover, {"check": (checking(model), 10)}, 15)
    assert "of support vector" in found.contents.value
