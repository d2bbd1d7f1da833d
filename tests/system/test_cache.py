"""The cache of the shipped grammars saves time, and changes nothing else."""

import shutil

import pytest

from ovoparse.formats.rules import ROLES
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar import loading, storing
from ovoparse.syntax.parser.tables import Automaton
from ovoparse.system.cache import remembered

GRAMMARS = sorted(path for path in loading.builtin_folder().glob("*.lark") if "\nstart:" in path.read_text())


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("OVOPARSE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_result_is_computed_once_for_its_key(folder):
    assert remembered("name", "a", lambda: [1]) == [1]
    assert remembered("name", "a", lambda: [2]) == [1]
    assert remembered("name", "b", lambda: [3]) == [3]


def test_keys_with_the_same_checksum_are_told_apart(folder):
    assert remembered("name", "plumless", lambda: 1) == 1
    assert remembered("name", "buckeroo", lambda: 2) == 2
    assert len(list(folder.iterdir())) == 1


@pytest.mark.parametrize("damage", [lambda text: text[:-3], lambda text: text.replace("12345", "12346"), lambda _: "7"])
def test_a_damaged_file_is_not_believed(damage, folder):
    remembered("name", "a", lambda: 12345)
    (file,) = folder.iterdir()
    file.write_text(damage(file.read_text()))
    assert remembered("name", "a", lambda: "anew") == "anew"


def test_a_folder_that_cannot_be_made_is_no_fault(folder):
    folder.write_text("a file is in the way")
    assert remembered("name", "a", lambda: 1) == 1


def test_an_empty_setting_turns_it_off(tmp_path, monkeypatch):
    monkeypatch.setenv("OVOPARSE_CACHE", "")
    monkeypatch.chdir(tmp_path)
    assert [remembered("name", "a", lambda: 1), remembered("name", "a", lambda: 2)] == [1, 2]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("path", GRAMMARS, ids=lambda path: path.stem)
def test_a_cached_grammar_is_the_same_and_needs_no_lark(path, folder, monkeypatch):
    text = loading.read_grammar(path)
    loaded = loading.load(path, text)
    first = Grammar(path, text, ROLES)
    monkeypatch.setattr(loading, "load", None)
    monkeypatch.setattr(Automaton, "_lark", None)
    cached = storing.load_builtin(path, text)
    assert (cached.rules, repr(cached.terminals), cached.ignored) == (
        loaded.rules,
        repr(loaded.terminals),
        loaded.ignored,
    )
    assert Grammar(path, text, ROLES).automaton.table == first.automaton.table


def test_an_edit_to_an_imported_grammar_takes_effect(folder, tmp_path, monkeypatch):
    copy = shutil.copytree(loading.builtin_folder(), tmp_path / "grammars")
    monkeypatch.setattr(loading, "builtin_folder", lambda: copy)
    shared = copy / "ovoparse.lark"

    def patterns():
        ebnf = storing.load_builtin(copy / "ovo.lark", loading.read_grammar(copy / "ovo.lark"))
        return [terminal.regex for terminal in ebnf.terminals.values()]

    assert b"[0-7]+" not in patterns()
    shared.write_text(shared.read_text().replace("INTEGER: /[+-]?[0-9]+/", "INTEGER: /[0-7]+/"))
    assert b"[0-7]+" in patterns()
