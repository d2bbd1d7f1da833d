"""A dialect imports a built-in grammar or copies it, and changes a little."""

from pathlib import Path

import numpy as np
import pytest

import ovoparse
from ovoparse.syntax.grammar.loading import builtin_folder
from tests.conftest import choose_way, forbid_token_path
from tests.formats.invented import saved
from tests.support import blobs, faults, libsvm_answers, libsvm_trained, run, svmlight_text

EXAMPLES = Path(__file__).parents[2] / "examples"
OVO, LIBSVM = ((EXAMPLES / name).read_text() for name in ("flowers.ovo", "flowers.model"))
X = np.array([[1.0, 2.9, 1.3, 0.7], [2.4, 3.5, 3.4, 2.5]])
EQUALS = '%override pair: index "=" value\n%import ovoparse (index, value)\n'


def decisions(text, **options):
    return ovoparse.load_model(text.encode(), **options).decision_function(X).tolist()


@pytest.mark.parametrize(
    ("grammar", "original", "old", "new"),
    [
        ('%import ovo (start, rbf, gamma)\n%extend rbf: "gaussian" gamma', OVO, "rbf", "gaussian"),
        ("%import ovo.start\n%ignore /%[^\\n]*/", OVO, "ovo 4", "% made by hand\novo 4"),
        ('%import ovo.start -> body\nstart: "v2" body', OVO, "ovo 4", "v2 ovo 4"),
        ('%import libsvm (start, gamma, NUMBER)\n%override gamma: "g" NUMBER', LIBSVM, "gamma", "g"),
        ('%import libsvm (start, key)\n%import ovoparse.WORD\n%extend key: "by" WORD', LIBSVM, "SV", "by us\nSV"),
        ("%import libsvm (start, NUMBER)\n%override NUMBER: /-?[0-9]+(,[0-9]+)?/", LIBSVM, ".", ","),
        ("%import libsvm (start, pair)\n" + EQUALS, LIBSVM, ":", "="),
    ],
)
def test_a_dialect_reads_what_the_original_refuses(grammar, original, old, new, tmp_path, either_way):
    text = original.replace(old, new)
    assert faults(text, format="ovo" if original is OVO else "libsvm")
    assert decisions(text, grammar=saved(tmp_path, grammar)) == decisions(original)


def test_an_override_takes_the_old_spelling_away(tmp_path):
    grammar = saved(tmp_path, '%import libsvm (start, gamma, NUMBER)\n%override gamma: "width" NUMBER')
    assert faults(LIBSVM, grammar=grammar)[0][1:] == (3, 1)


def test_a_dialect_of_a_dialect_in_another_folder(tmp_path, monkeypatch):
    (tmp_path / "far").mkdir()
    saved(tmp_path / "far", '%import ovo (start, rbf, gamma)\n%extend rbf: "g" gamma\n%ignore /;[^\\n]*/', "base.lark")
    saved(tmp_path / "far", '%import .base (start, rbf, gamma)\n%extend rbf: "h" gamma')
    monkeypatch.chdir(tmp_path)
    for word in ("rbf", "g", "h"):
        assert decisions("; note\n" + OVO.replace("rbf", word), grammar="far/mine.lark") == decisions(OVO)


@pytest.mark.parametrize("name", ["mine.lark", "libsvm.lark"])
def test_a_changed_copy_is_obeyed_in_bulk(name, tmp_path, monkeypatch):
    rows, y = blobs(1, rows=300, width=40, spread=0.2)
    reference, text = libsvm_trained(tmp_path, rows, y, "-g 0.02")
    copy = (builtin_folder() / "libsvm.lark").read_text().replace('"SV"', '"VECTORS"')
    copy = copy.replace("(coefficient+ pair* | pair+) _NL", '"sv" coefficient+ pair* _NL')
    grammar = saved(tmp_path, copy, name)
    head, body = text.split("SV\n")
    text = head + "VECTORS\n" + "".join(f"sv {line}" for line in body.splitlines(keepends=True))
    choose_way(monkeypatch, True, chunk=4096)
    assert faults(head + "VECTORS\n" + body, grammar=grammar)
    forbid_token_path(monkeypatch)
    model = ovoparse.load_model(text.encode(), grammar=grammar)
    np.testing.assert_allclose(model.decision_function(rows), libsvm_answers(reference, rows)[1], atol=1e-9)


@pytest.mark.parametrize("path", sorted(set(builtin_folder().glob("*.lark")) - {builtin_folder() / "ovoparse.lark"}))
def test_each_built_in_grammar_passes_as_a_users_own(path, tmp_path):
    for grammar in (path.read_text(), f"%import {path.stem}.start"):
        result = run("grammar", saved(tmp_path, grammar))
        assert result.exit_code == 0, result.output
        assert "  fast  " in result.output
        assert "  slow  " not in result.output


def test_a_dialect_of_data(tmp_path, either_way):
    rows, y = blobs(0)
    grammar = saved(tmp_path, "%import svmlight (start, pair)\n" + EQUALS)
    data = ovoparse.load_data(svmlight_text(rows, y).replace(":", "=").encode(), grammar=grammar)
    assert (data.X.toarray().tolist(), data.y.tolist()) == (rows.tolist(), y.tolist())


def test_an_edited_grammar_is_read_again(tmp_path):
    for word in ("one", "another"):
        grammar = saved(tmp_path, f'%import ovo (start, rbf, gamma)\n%override rbf: "{word}" gamma')
        assert faults(OVO.replace("rbf", word), grammar=grammar) == []


def test_the_example(either_way):
    folder = EXAMPLES / "dialect"
    assert decisions((folder / "sample.gaussian").read_text(), grammar=folder / "gaussian.lark") == decisions(OVO)
