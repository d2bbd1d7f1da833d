"""A grammar file as text, in which to find the place of a name."""

import re
from collections.abc import Iterator
from pathlib import Path

import lark

from ovoparse.diagnostics import Source, Span
from ovoparse.diagnostics.source import decode
from ovoparse.syntax.grammar import loading

LITERAL = re.compile(rb'"(?:\\.|[^"\\\n])*"|(?://|#)[^\n]*|/(?:\\.|[^/\\\n])+/')
"""A string, a comment or a regular expression."""
LARKS_FOLDER = Path(lark.__file__).with_name("grammars")
_IMPORT = re.compile(rb"^[ \t]*%import[ \t]+(\.?)([\w.]+)(?:[ \t]*\(([^)]*)\))?", re.MULTILINE)
_NAME = re.compile(rb"\w+")


class GrammarText:
    """`code` is the text with blanks for its literals. `imported` has the user's other files that it imports."""

    def __init__(self, path: Path) -> None:
        self.path, self.source = path, Source(str(path), path.read_bytes())
        self.code = LITERAL.sub(lambda found: b" " * len(found[0]), self.source.data)
        self.imported: list[GrammarText] = []

    def files(self) -> Iterator["GrammarText"]:
        yield self
        for other in self.imported:
            yield from other.files()

    def span(self, name: str, defined: bool = True, inside: str = "") -> Span:
        """Where a name is used `inside` a rule, or else defined, or else used, or else the top of the file."""
        word = rb"\b(" + re.escape(name.encode()) + rb")\b"
        head = rb"(?m)^[ \t]*(?:%%\w+[ \t]+)?[?!]*%b[^:\n]*:"
        patterns = [head % (re.escape(inside.encode()) + rb"\b") + rb"(?:.|\n\s*\|)*?" + word] * bool(inside)
        for pattern in [*patterns, *[head % word] * defined, word] * bool(name):
            for file in self.files():
                if found := re.search(pattern, file.code):
                    return Span(file.source, *found.span(1))
        return Span(self.source, self.source.start, self.source.start)

    def verbatim(self, piece: str) -> Span | None:
        found = ((file.source, file.source.data.find(piece.encode())) for file in self.files())
        return next((Span(source, at, at + len(piece.encode())) for source, at in found if at >= 0), None)

    def mentions(self, name: str) -> bool:
        span = self.span(name)
        return span.end > span.start

    def imports(self) -> Iterator[tuple[Span, Path, list[Span]]]:
        """Each import's place, its file, and the names that it takes."""
        for found in _IMPORT.finditer(self.code):
            parts = decode(found[2]).split(".")
            if found[3] is not None:
                names = list(_NAME.finditer(self.code, *found.span(3)))
            else:
                parts, names = parts[:-1] or parts, list(_NAME.finditer(self.code, *found.span(2)))[1:][-1:]
            file = "/".join(parts) + ".lark"
            target = loading.find_import(self.path, str(self.path.parent) if found[1] else None, file)
            if not found[1] and not target.exists() and (LARKS_FOLDER / file).exists():
                target = LARKS_FOLDER / file
            yield Span(self.source, *found.span(2)), target, [Span(self.source, *name.span()) for name in names]
