"""A grammar file as text, in which to find the place of a name. Lark's trees keep no places."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ovoparse.diagnostics import Source, Span
from ovoparse.diagnostics.source import decode
from ovoparse.syntax.grammar import loading

_STRING = rb'"(?:\\.|[^"\\\n])*"'
_COMMENT = rb"(?://|#)[^\n]*"
_REGEX = rb"/(?P<regex>(?:\\.|[^/\\\n])+)/"
_LITERAL = re.compile(b"|".join([_STRING, _COMMENT, _REGEX]))
_IMPORT = re.compile(rb"(?m)^[ \t]*%import[ \t]+(?P<dot>\.?)(?P<path>[\w.]+)(?:[ \t]*\((?P<names>[^)]*)\))?")
_NAME = re.compile(rb"\w+")
_WITHIN_RULE = rb"(?:.|\n\s*\|)*?"
"""A rule goes on in each line that opens with `|`."""


class Import(NamedTuple):
    span: Span
    file: Path
    names: list[Span]


class GrammarText:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.source = Source(str(path), path.read_bytes())
        self.code = _LITERAL.sub(lambda found: b" " * len(found[0]), self.source.data)
        """The text with blanks for its strings, patterns and comments, so that no name is found inside one."""
        self.imported: list[GrammarText] = []
        """The user's other files that it imports, once they have been checked."""

    def files(self) -> Iterator["GrammarText"]:
        yield self
        for other in self.imported:
            yield from other.files()

    def span(self, name: str, *, inside: str = "") -> Span:
        """Where a name is used `inside` a rule, or else defined, or else used, or else the top of the file."""
        word = _word(name)
        patterns = [_head(word), word]
        if inside:
            patterns.insert(0, _head(re.escape(inside.encode()) + rb"\b") + _WITHIN_RULE + word)
        return self._first_match(name, patterns)

    def first_use(self, name: str) -> Span:
        """For a name that nothing defines."""
        return self._first_match(name, [_word(name)])

    def _first_match(self, name: str, patterns: list[bytes]) -> Span:
        top = Span(self.source, self.source.start, self.source.start)
        if not name:
            return top
        for pattern in patterns:
            for file in self.files():
                if found := re.search(pattern, file.code):
                    return Span(file.source, *found.span("name"))
        return top

    def mentions(self, name: str) -> bool:
        span = self.span(name)
        return span.end > span.start

    def verbatim(self, piece: str) -> Span | None:
        """The first place of a text, be it in a string or a pattern."""
        wanted = piece.encode()
        for file in self.files():
            start = file.source.data.find(wanted)
            if start >= 0:
                return Span(file.source, start, start + len(wanted))
        return None

    def regexes(self) -> Iterator[tuple[Span, bytes]]:
        """Each regular expression's place with its slashes, and its pattern without them."""
        for file in self.files():
            for found in _LITERAL.finditer(file.source.data):
                if found["regex"]:
                    yield Span(file.source, *found.span()), found["regex"]

    def imports(self) -> Iterator[Import]:
        for found in _IMPORT.finditer(self.code):
            path = decode(found["path"]).split(".")
            if found["names"] is not None:
                names = self._names_between(*found.span("names"))
            elif len(path) > 1:
                # `%import a.b` takes the name b from the file a.
                names = self._names_between(*found.span("path"))[-1:]
                path.pop()
            else:
                names = []
            file = self._find("/".join(path) + ".lark", is_relative=bool(found["dot"]))
            yield Import(Span(self.source, *found.span("path")), file, names)

    def _names_between(self, start: int, end: int) -> list[Span]:
        return [Span(self.source, *name.span()) for name in _NAME.finditer(self.code, start, end)]

    def _find(self, name: str, *, is_relative: bool) -> Path:
        if is_relative:
            return loading.find_import(self.path, str(self.path.parent), name)
        file = loading.find_import(self.path, None, name)
        if not file.exists() and (loading.LARKS_FOLDER / name).exists():
            return loading.LARKS_FOLDER / name
        return file


def _word(name: str) -> bytes:
    return rb"\b(?P<name>" + re.escape(name.encode()) + rb")\b"


def _head(name_pattern: bytes) -> bytes:
    """A definition up to its colon: perhaps a directive, `?` or `!`, the name, and its parameters or priority."""
    return rb"(?m)^[ \t]*(?:%\w+[ \t]+)?[?!]*" + name_pattern + rb"[^:\n]*:"
