"""The text of one file that its grammar reads and does not use."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ovoparse.ast.vocabulary import ROWS, Role
from ovoparse.diagnostics import Report, Source, Span
from ovoparse.formats.lint.meaning.groups import names_in_rows
from ovoparse.formats.lint.unused.in_grammar import idle_keywords, is_unused
from ovoparse.formats.lint.unused.pieces import Piece, pieces_of
from ovoparse.formats.lint.unused.signs import dropped_signs
from ovoparse.formats.lint.unused.uses import is_punctuation, takes_numbers, using_rules
from ovoparse.syntax.compiled import Grammar
from ovoparse.syntax.grammar.ebnf import Ebnf, Term
from ovoparse.syntax.grammar.terminals import Terminal
from ovoparse.syntax.parser.parser import Parser

_NUMERAL = re.compile(r"[-+]?[0-9][-+0-9.e]*")


class Unused(NamedTuple):
    """The first of `nb_alike` stretches of text that differ only in their numbers."""

    span: Span
    nb_alike: int


def unused_text(source: Source, grammar: Grammar) -> list[Unused]:
    """It is empty for a file with syntax errors."""
    report = Report()
    tree = Parser(grammar, report).read(source)
    if tree is None or report.errors:
        return []
    has_comments = any(re.search(comment.regex, source.data) for comment in grammar.lexer.comments)
    enters_rows = has_comments or _rows_drop_text(grammar.written)
    pieces = list(pieces_of(tree, grammar, enters_rows=enters_rows))
    spans = [*_stretches(pieces, grammar.written), *_comments(pieces, source)]
    alike: dict[str, list[Span]] = {}
    for span in sorted(spans, key=lambda span: span.start):
        alike.setdefault(_NUMERAL.sub("0", span.text), []).append(span)
    return [Unused(group[0], len(group)) for group in alike.values()]


def _rows_drop_text(ebnf: Ebnf) -> bool:
    if Role.IGNORED in names_in_rows(ebnf):
        return True
    idle = _idle_literals(ebnf)
    using = ebnf.keys_of(using_rules(ebnf))
    nodes = (node for row in ROWS for node in ebnf.walk(ebnf.body_of(row), skipped=using))
    return any(isinstance(node, Term) and is_unused(ebnf.terminals[node.key], "", idle) for node in nodes)


def _idle_literals(ebnf: Ebnf) -> frozenset[Terminal]:
    return idle_keywords(ebnf) | {sign.terminal for sign in dropped_signs(ebnf)}


def _stretches(pieces: Iterable[Piece], ebnf: Ebnf) -> list[Span]:
    idle = _idle_literals(ebnf)
    joiner = _Joiner()
    for piece in pieces:
        terminal = piece.terminal
        if piece.rule == Role.IGNORED and (terminal is None or terminal.has_value):
            joiner.add_unused(piece.span, is_number=True)
        elif piece.is_used or terminal is None or terminal.is_newline:
            joiner.end()
        elif is_unused(terminal, piece.rule, idle):
            joiner.add_unused(piece.span, is_number=takes_numbers(terminal))
        elif is_punctuation(terminal):
            joiner.add_mark(piece)
        else:
            joiner.add_keyword(piece.span)
    return joiner.stretches


class _Joiner:
    """Joins a key and what follows it, such as `"C": 10` or `support 3 5 8`, into one stretch of text."""

    def __init__(self) -> None:
        self.stretches: list[Span] = []
        self._key: Span | None = None
        """A word that has had no value yet."""
        self._is_open = False
        """Whether the last stretch can go on."""

    def end(self) -> None:
        self._key = None
        self._is_open = False

    def add_keyword(self, span: Span) -> None:
        self.end()
        self._key = span

    def add_mark(self, mark: Piece) -> None:
        if mark.text == b"]" and self._is_open:
            self._extend(mark.span)
        elif mark.text in (b",", b";") and self._key:
            self.end()

    def add_unused(self, span: Span, *, is_number: bool) -> None:
        is_value = is_number or self._key is not None
        if is_value and self._is_open:
            self._extend(span)
        else:
            self.stretches.append((self._key or span).to(span))
        self._key = None if is_value else span
        self._is_open = True

    def _extend(self, span: Span) -> None:
        self.stretches[-1] = self.stretches[-1].to(span)


def _comments(pieces: list[Piece], source: Source) -> Iterator[Span]:
    """What `%ignore` skips leaves no token, so it is the text between the tokens."""
    starts = [source.start, *(piece.span.end for piece in pieces)]
    ends = [*(piece.span.start for piece in pieces), len(source.data)]
    text_of_line = re.compile(rb"\S(?:[^\n]*\S)?")
    for start, end in zip(starts, ends, strict=True):
        for found in text_of_line.finditer(source.data, start, end):
            yield Span(source, *found.span())
