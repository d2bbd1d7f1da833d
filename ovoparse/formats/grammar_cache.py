"""Compiles each grammar once. A user's is compiled again when its text, or that of a file it imports, has changed."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from ovoparse.diagnostics import InvalidFile
from ovoparse.diagnostics.source import decode
from ovoparse.formats.rules import ROLES
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.loading import builtin_folder, read_grammar

_IMPORT = re.compile(r"%import([\w. \t]+)")

_Texts = tuple[tuple[Path, bytes], ...]


def compiled(path: Path, *, has_code: bool) -> Grammar:
    """`has_code` says that a transformer of its own goes with the grammar, so its rules may mean anything."""
    if path.parent == builtin_folder():
        return _builtin(path)
    return _users(path, _texts_with_imports(path), has_code)


@cache
def _builtin(path: Path) -> Grammar:
    # The tests lint our own grammars, so that a process need not.
    return Grammar(path, read_grammar(path), ROLES)


@lru_cache(16)
def _users(path: Path, _texts: _Texts, has_code: bool) -> Grammar:
    """`_texts` serves only as a part of the cache's key."""
    from ovoparse.formats.lint.building import check_grammar
    from ovoparse.formats.lint.text import GrammarText

    grammar, report = check_grammar(GrammarText(path), has_code=has_code)
    if grammar is None or report.errors:
        raise InvalidFile(report.diagnostics())
    return grammar


def _texts_with_imports(root: Path) -> _Texts:
    """A grammar and every file that it may import, directly or not, each with its text."""
    texts = {root.resolve(): root.read_bytes()}
    pending = [root]
    while pending:
        importer = pending.pop()
        for imported in _possible_imports(importer, texts[importer.resolve()], root):
            if imported.resolve() not in texts and imported.is_file():
                texts[imported.resolve()] = imported.read_bytes()
                pending.append(imported)
    return tuple(texts.items())


def _possible_imports(importer: Path, text: bytes, root: Path) -> Iterator[Path]:
    """`%import a.b.c` means the file a/b/c.lark or a name in a/b.lark, beside the importer or the first grammar."""
    for dotted in _IMPORT.findall(decode(text)):
        parts = re.findall(r"\w+", dotted)
        for folder in (importer.parent, root.parent):
            yield Path(folder, "/".join(parts) + ".lark")
            yield Path(folder, "/".join(parts[:-1]) + ".lark")
